kernel void scale(float by, global const float *in, global float4 *out) {
    out[get_global_id(0)] = by * in[get_global_id(0)];
}

__attribute__((reqd_work_group_size(8, 8, 1)))
kernel void mirror(read_only image2d_t image, global float4 *out, local int *extra) {
    local float4 tile[1024];
    int i = get_local_id(0) * get_local_id(1);
    tile[i] = read_imagef(image, (int2)(i, 0));
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[1023 - extra[i]];
}
