// A step of a search for shortest paths: atomics lower the neighbours' distances and mark them.
// global: 32768
// args: u32[32768]=rand u32[524288]=rand u32[65536]=0 u32[2048]=0 u32=65535
kernel void frontier(global const uint *queue, global const uint *edges, volatile global uint *nearness,
                     volatile global uint *marked, uint mask) {
    uint entry = queue[get_global_id(0)], v = entry & 32767, first = v * 16, last = first + 1 + (entry >> 28);
    for (uint e = first; e < last; e++) {
        uint u = edges[e] & mask, offer = (entry >> 16 & 255) + (edges[e] >> 24) + 1;
        if (atomic_max(&nearness[u], offer) < offer) atomic_or(&marked[u >> 5], 1u << (u & 31));
    }
}
