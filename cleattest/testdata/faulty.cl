kernel void race(global int *v) {
    v[0] += get_global_id(0) + 1;
}

kernel void overrun(global int *v) {
    v[get_global_id(0) + 1] = 1;
}

kernel void uninitialised(global int *v) {
    local int part[4];
    v[get_global_id(0)] = part[2];
}
