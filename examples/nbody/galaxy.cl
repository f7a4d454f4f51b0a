// The work-items in a group, and the bodies that it holds in local memory.
#define TILE 64

// Keeps the force finite when two bodies meet.
#define SOFTENING 0.05f

typedef struct {
    float3 position;
    float3 velocity;
    float mass;
} body;

// Moves n bodies on by the time dt, each pulled by all the others.
__attribute__((reqd_work_group_size(TILE, 1, 1)))
kernel void advance(global const body *in, global body *out, int n, float dt) {
    local float4 tile[TILE];
    int i = get_global_id(0), lane = get_local_id(0);
    body me = in[min(i, n - 1)];

    float3 pull = 0;
    for (int first = 0; first < n; first += TILE) {
        int j = first + lane;
        tile[lane] = j < n ? (float4)(in[j].position, in[j].mass) : (float4)(0);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++) {
            float3 d = tile[k].xyz - me.position;
            float inverse = rsqrt(dot(d, d) + SOFTENING * SOFTENING);
            pull += tile[k].w * inverse * inverse * inverse * d;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    me.velocity += dt * pull;
    me.position += dt * me.velocity;
    if (i < n) out[i] = me;
}

// Counts the bodies in each pixel of a square picture that is span wide.
kernel void plot(global const body *bodies, global uint *counts, int size, float span) {
    int2 at = convert_int2_sat_rtn((bodies[get_global_id(0)].position.xy / span + 0.5f) * size);
    if (all(at >= 0) && all(at < size)) atomic_inc(&counts[at.y * size + at.x]);
}

// The number of colors in the palette.
#define SHADES 8

// Turns the counts into a palette's indices, and clears them for the next frame.
kernel void shade(global uint *counts, global uchar *pixels) {
    size_t i = get_global_id(0);
    pixels[i] = min(counts[i], SHADES - 1u);
    counts[i] = 0;
}
