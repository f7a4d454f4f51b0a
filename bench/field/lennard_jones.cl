// Forces on each atom from a list of its neighbours, whose places are float4 records.
// global: 8192
// args: f32[32768]=rand u32[524288]=rand f32[32768]=0 i32=64 i32=8192 f32=0.6
kernel void lennard_jones(global const float4 *position, global const uint *list, global float4 *force, int neighbours, int atoms, float cutoff) {
    int i = get_global_id(0);
    float4 p = position[i], f = 0;
    for (int j = 0; j < neighbours; j++) {
        float4 d = p - position[list[j * atoms + i] & 8191];
        float r2 = d.x * d.x + d.y * d.y + d.z * d.z + 0.1f;
        if (r2 < cutoff) {
            float inv = 1.0f / r2, inv6 = inv * inv * inv, size = inv * inv6 * (1.5f * inv6 - 2.0f);
            f.x += d.x * size;
            f.y += d.y * size;
            f.z += d.z * size;
        }
    }
    force[i] = f;
}
