// global: 1024
// args: u8[32768]=rand f32[576]=rand f32[384]=rand i32[32768]=0 i32=24 i32=32
// The likeliest path through a hidden Markov model, a sequence to an item.
kernel void viterbi(global const uchar *seen, global const float *moves, global const float *emits, global int *path, int states, int steps) {
    int id = get_global_id(0);
    float score[2][32];
    uchar from[32][32];
    for (int s = 0; s < states; s++) score[0][s] = 0;
    for (int t = 0; t < steps; t++) {
        int symbol = seen[id * steps + t] & 15;
        for (int s = 0; s < states; s++) {
            float most = -INFINITY;
            int which = 0;
            for (int p = 0; p < states; p++) {
                float x = score[t & 1][p] + moves[p * states + s];
                if (x > most) { most = x; which = p; }
            }
            score[(t + 1) & 1][s] = most + emits[s * 16 + symbol];
            from[t][s] = which;
        }
    }
    int state = 0;
    for (int t = steps - 1; t >= 0; t--) path[id * steps + t] = state = from[t][state];
}
