kernel void saxpy(float a, global const float *x, global float *y, int n) {
    int i = get_global_id(0);
    if (i < n) y[i] += a * x[i];
}

kernel void copy(global const float *in, global float *out) { out[get_global_id(0)] = in[get_global_id(0)]; }

kernel void copy_long(global const long *in, global long *out) { out[get_global_id(0)] = in[get_global_id(0)]; }

kernel void shift3(global const float3 *in, float3 by, global float3 *out) { out[get_global_id(0)] = in[get_global_id(0)] + by; }

#define ROW get_global_id(1)
int place(void) { return ROW * get_global_size(0) + get_global_id(0); }

kernel void rows(global int *out) { out[place()] = ROW; }

kernel void invert(global const uchar4 *in, global uchar4 *out) { out[place()] = (uchar4)((uchar)255 - in[place()].xyz, in[place()].w); }

kernel void sums(global const int *in, global int *out, local int *tile) {
    tile[get_local_id(0)] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    int sum = 0;
    for (int i = 0; i < get_local_size(0); i++) sum += tile[i];
    if (get_local_id(0) == 0) out[get_group_id(0)] = sum;
}

kernel void ids(global int *out) { out[get_global_id(0) - get_global_offset(0)] = get_global_id(0); }

typedef struct { int whole; float part; } Mixed;

kernel void fields(Mixed m, global float *out) { out[0] = m.whole + m.part; }

kernel void copy_image(read_only image2d_t in, write_only image2d_t out) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, read_imagef(in, at));
}

kernel void levels(read_only image2d_t in, write_only image2d_t out) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imageui(out, at, read_imageui(in, at) + (uint4)(1, 1, 1, 0));
}

kernel void sample(read_only image2d_t in, sampler_t s, float2 at, global float4 *out) { out[0] = read_imagef(in, s, at); }

kernel void voxel(read_only image3d_t in, int4 at, global float4 *out) { out[0] = read_imagef(in, at); }

kernel void race(global int *out) { out[0] = get_global_id(0); }
