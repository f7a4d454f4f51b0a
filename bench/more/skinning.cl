// Moves each vertex by a blend of four matrices from a table.
// global: 262144
// args: f32[786432]=rand u8[1048576]=rand f32[1048576]=rand f32[1024]=rand f32[786432]=0
kernel void skinning(global const float *at, global const uchar4 *bones, global const float4 *weights, constant float16 *poses, global float *out) {
    int i = get_global_id(0);
    uchar4 b = bones[i] & (uchar)63;
    float4 w = weights[i], p = (float4)(vload3(i, at), 1);
    float16 m = poses[b.x] * w.x + poses[b.y] * w.y + poses[b.z] * w.z + poses[b.w] * w.w;
    vstore3((float3)(dot(m.s0123, p), dot(m.s4567, p), dot(m.s89ab, p)), i, out);
}
