#pragma once

// How a shape is drawn.
typedef enum { FILL_NONE, FILL_SOLID = 4, FILL_HATCHED } fill_t;

enum { LAYERS = 3 };

/*
 * A shape in space. Its color is `linear`.
 */
typedef struct {
    char tag;
    float3 center;
    fill_t fill;
    uchar4 color[LAYERS];
    struct { short lo, hi; } range;
    union { float radius; int2 sides; };
    bool visible;
    double weight;
} shape;

struct __attribute__((packed)) header {
    uchar version;
    uint count;
    short gain;
};
