// Relaxes a cloth: each float3 point is drawn towards its four neighbours.
// global: 256,128
// args: f32[131072]=rand f32[131072]=rand f32[131072]=0 i32=256 i32=128 f32=0.1
kernel void cloth3(global const float3 *now, global const float3 *before, global float3 *next, int w, int h, float pull) {
    int x = get_global_id(0), y = get_global_id(1), i = y * w + x;
    float3 p = now[i], sum = now[y * w + max(x - 1, 0)] + now[y * w + min(x + 1, w - 1)];
    sum += now[max(y - 1, 0) * w + x] + now[min(y + 1, h - 1) * w + x];
    float3 q = 2 * p - before[i] + pull * (sum - 4 * p) + (float3)(0, -0.01f, 0);
    vstore4((float4)(q, 0), i, (global float *)next);
}
