// Each item runs an automaton from its own place in a text, until it fails.
// global: 131072
// args: u8[131200]=rand i32[65536]=rand i32[131072]=0 i32=131200
kernel void automaton(global const uchar *text, global const int *next, global int *matches, int length) {
    int start = get_global_id(0), state = 0, match = 0;
    for (int at = start; at < length; at++) {
        int entry = next[state * 256 + text[at]];
        if ((entry & 0x300) == 0) break;
        state = entry & 255;
        if (state < 40) match = state + 1;
    }
    matches[start] = match;
}
