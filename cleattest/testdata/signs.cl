#include "signs.h"

kernel void signs(global int *v) {
    int i = get_global_id(0);
    if (v[i] > 100) return;
    else if (v[i] < 0)
        v[i] = -1;
    else
        v[i] = positive(v[i]);
}

kernel void unused(global int *v) {
    *v = 0;
}
