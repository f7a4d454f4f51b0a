// Look-ups in a hash table with linear probing; a quarter of the slots are empty.
// global: 131072
// args: u32[131072]=rand u32[131072]=rand u32[131072]=0 u32=65535
typedef struct { uint key, value; } Slot;
kernel void probe(global const Slot *table, global const uint *keys, global uint *found, uint mask) {
    uint id = get_global_id(0), key = keys[id], h = key;
    h = (h ^ h >> 16) * 0x85ebca6b;
    h = (h ^ h >> 13) & mask;
    while (true) {
        uint k = table[h].key;
        if ((k & 15) == (key & 15)) {
            found[id] = table[h].value;
            return;
        }
        if (k >> 30 == 0) {
            found[id] = ~0u;
            return;
        }
        h = (h + 1) & mask;
    }
}
