#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#include <shapes.h>

#ifdef VENDOR
#include "vendor.h"
#else
#define VENDOR_OFFSET 0
#endif

// The work-items in a group.
#define GROUP (2 * 2)
#define SHAPES_MAX 0xffffffffffffffffUL
#define TENTH 0.1f
#define NOT_A_NUMBER NAN
#define SQUARE(x) ((x) * (x))
constant int floor_level = -7;

// Moves each shape, and marks it.
kernel void move_shapes(global shape *shapes, float3 by, fill_t fill, struct header h) {
    global shape *s = &shapes[get_global_id(0)];
    s->center += by * SCALE;
    s->fill = fill;
    s->color[LAYERS - 1].w = h.version;
    s->range.hi = s->range.lo + VENDOR_OFFSET;
    s->sides.y = h.count;
    s->visible = !s->visible;
    s->weight *= 2;
}

// Adds up each group's numbers.
__attribute__((reqd_work_group_size(GROUP, 1, 1)))
kernel void sum(global const int *in, global int *out, local int *part) {
    part[get_local_id(0)] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        out[get_group_id(0)] = part[0] + part[1] + part[2] + part[3];
}

kernel void first_pixel(read_only image2d_t picture, sampler_t how, global void *out) {
    *(global float4 *)out = read_imagef(picture, how, (int2)(0, 0));
}
