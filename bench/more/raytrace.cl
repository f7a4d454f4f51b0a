// global: 768,512
// args: f32[128]=rand f32[1572864]=0 i32=32 i32=768
typedef struct { float3 from, along; } Ray;
static float hit(Ray r, float4 ball) {
    float3 to = ball.xyz - r.from;
    float b = dot(to, r.along), d = b * b - dot(to, to) + ball.w * ball.w;
    if (d < 0) return -1;
    return b - sqrt(d);
}
kernel void raytrace(global const float4 *balls, global float4 *out, int count, int w) {
    int x = get_global_id(0), y = get_global_id(1);
    const float4 scale = (float4)(8, 6, 6, 0.7f), shift = (float4)(-4, -3, 4, 0.3f);
    Ray r = {(float3)(0), normalize((float3)((x - 384) / 512.0f, (y - 256) / 512.0f, 1))};
    float3 colour = 0, weight = 1;
    for (int bounce = 0; bounce < 4; bounce++) {
        float nearest = 1e9f;
        int which = -1;
        for (int i = 0; i < count; i++) {
            float t = hit(r, balls[i] * scale + shift);
            if (t > 1e-2f && t < nearest) { nearest = t; which = i; }
        }
        if (which < 0) {
            colour += weight * (0.6f + 0.4f * r.along.y);
            break;
        }
        r.from += nearest * r.along;
        float3 normal = normalize(r.from - (balls[which] * scale + shift).xyz);
        colour += weight * fmax(normal.y, 0.1f) * 0.3f;
        weight *= balls[which].xyz;
        r.along -= 2 * dot(r.along, normal) * normal;
    }
    out[y * w + x] = (float4)(colour, 1);
}
