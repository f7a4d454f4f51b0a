// The cosine of a query and each stored vector, with a pitch and a guard.
// global: 2048
// args: f32[2048]=0 f32[786432]=rand f32[384]=rand i32=2000 i32=384
kernel void cosine(global float *score, global const float *base, global const float *query, int count, int dim) {
    size_t id = get_global_id(0);
    if (id >= count) return;
    global const float *v = base + id * dim;
    float both = 0, own = 0, other = 0;
    for (int i = 0; i < dim; i++) {
        both += v[i] * query[i];
        own += v[i] * v[i];
        other += query[i] * query[i];
    }
    score[id] = both / (sqrt(own) * sqrt(other) + 1e-8f);
}
