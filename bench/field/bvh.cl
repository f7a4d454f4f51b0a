// Rays walk a tree of boxes with a private stack, nearer child first.
// global: 128,64
// args: f32[65536]=rand f32[8192]=0 i32=4096
typedef struct { float4 centre, extent; } Node;
static float enter(global const Node *nodes, int i, float3 from, float3 inverse, float best) {
    Node n = nodes[i];
    float3 size = 0.17f + 0.2f * n.extent.xyz;
    float3 a = (n.centre.xyz - size - from) * inverse, b = (n.centre.xyz + size - from) * inverse;
    float3 lo = fmin(a, b), hi = fmax(a, b);
    float near = fmax(fmax(lo.x, lo.y), lo.z), far = fmin(fmin(hi.x, hi.y), fmin(hi.z, best));
    return near <= far ? near : -1;
}
kernel void bvh(global const Node *nodes, global float *depth, int leaves) {
    int x = get_global_id(0), y = get_global_id(1);
    float3 from = (float3)(0.1f + (x * 37 & 127) / 160.0f, 0.1f + (y * 11 + x * 5 & 63) / 80.0f, -1);
    float3 inverse = (float3)(x & 1 ? 16 : -16, y & 1 ? 32 : -32, 1);
    int stack[32], top = 0;
    float best = 100;
    for (int i = 8; i < 16; i++) stack[top++] = i;
    while (top > 0) {
        int node = stack[--top];
        if (node >= leaves) {
            best = fmin(best, 1.5f + nodes[node].centre.w);
            continue;
        }
        int left = 2 * node, right = left + 1;
        float l = enter(nodes, left, from, inverse, best), r = enter(nodes, right, from, inverse, best);
        if (l >= 0 && r >= 0) {
            stack[top++] = l < r ? right : left;
            stack[top++] = l < r ? left : right;
        } else if (l >= 0) stack[top++] = left;
        else if (r >= 0) stack[top++] = right;
    }
    depth[y * get_global_size(0) + x] = best;
}
