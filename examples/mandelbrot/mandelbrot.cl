// Draws the Mandelbrot set. The picture is span wide, around center.
kernel void mandelbrot(global uchar4 *out, float2 center, float span, int limit) {
    int x = get_global_id(0), y = get_global_id(1);
    int width = get_global_size(0), height = get_global_size(1);
    float2 c = center + span / width * (float2)(x + 0.5f - 0.5f * width, 0.5f * height - y - 0.5f);

    float2 z = 0;
    int n = 0;
    for (; n < limit && dot(z, z) < 256; n++)
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;

    float3 color = 0;
    if (n < limit) {
        // A fractional count of steps avoids bands of color.
        float steps = max(n + 2 - log2(log2(dot(z, z))), 0.0f);
        color = 0.5f - 0.5f * cos(0.9f * sqrt(steps) + (float3)(-1.0f, -0.5f, 0.1f));
    }
    out[y * width + x] = convert_uchar4_sat_rte((float4)(color, 1) * 255);
}
