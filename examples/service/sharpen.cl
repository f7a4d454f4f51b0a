// An unsharp mask: moves each pixel away from the mean of those around it.
kernel void sharpen(global const uchar4 *in, global uchar4 *out, int width, int height, int radius, float amount) {
    int x = get_global_id(0), y = get_global_id(1);
    float4 sum = 0;
    for (int j = -radius; j <= radius; j++)
        for (int i = -radius; i <= radius; i++)
            sum += convert_float4(in[clamp(y + j, 0, height - 1) * width + clamp(x + i, 0, width - 1)]);
    float4 pixel = convert_float4(in[y * width + x]);
    float4 mean = sum / ((2 * radius + 1) * (2 * radius + 1));
    // The colors are premultiplied, so none may exceed alpha.
    float3 color = fmin(pixel.xyz + amount * (pixel.xyz - mean.xyz), pixel.w);
    out[y * width + x] = convert_uchar4_sat_rte((float4)(color, pixel.w));
}
