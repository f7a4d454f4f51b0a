// The logarithm of the sum of each row's exponentials, in one pass with a running greatest.
// global: 512
// args: f32[512]=0 f32[524288]=rand u32=1024
kernel void online_softmax(global float *out, global const float *in, uint n) {
    size_t row = get_global_id(0);
    float top = -MAXFLOAT, sum = 0;
    for (size_t i = 0; i < n; i++) {
        float x = in[row * n + i];
        if (x > top) {
            sum *= exp(top - x);
            top = x;
        }
        sum += exp(x - top);
    }
    out[row] = top + log(sum);
}
