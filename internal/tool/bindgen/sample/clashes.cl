// Names that Go, the bindings or go vet have other uses for.
typedef struct { int type, Type, _, get_x; } pair;
typedef struct __attribute__((packed)) { char get_x; int x; } Pair;
#define PAIR 2

// +build ignore
//go:generate false
kernel void close(global int *func, int range, int ctx, int grid, int p, int q, int cleat, int int32, int _) {
    *func = range + ctx + grid + p + q + cleat + int32 + _;
}

kernel void step_one(global pair *v) { v->Type = 1; }
kernel void stepOne(global Pair *v) { v->x = 2; }
kernel void queue_step_one(global int *v) { *v = 3; }
kernel void read_byte(void) {}
