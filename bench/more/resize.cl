// global: 1920,1080
// args: u8[3686400]=rand u8[8294400]=0 i32=1280 i32=720
kernel void resize(global const uchar4 *in, global uchar4 *out, int w, int h) {
    int x = get_global_id(0), y = get_global_id(1);
    float u = x * (w - 1.0f) / get_global_size(0), v = y * (h - 1.0f) / get_global_size(1);
    int left = u, top = v, i = top * w + left;
    float4 above = mix(convert_float4(in[i]), convert_float4(in[i + 1]), u - left);
    float4 below = mix(convert_float4(in[i + w]), convert_float4(in[i + w + 1]), u - left);
    out[y * get_global_size(0) + x] = convert_uchar4_sat_rte(mix(above, below, v - top));
}
