// Marks the places at which a pattern matches a text in all but a few characters.
// global: 524288
// args: u8[524352]=rand u8[40]=rand u8[524288]=0 i32=40 i32=38
kernel void text_find(global const char *text, constant char *pattern, global uchar *found, int length, int allowed) {
    size_t i = get_global_id(0);
    int misses = 0;
    for (int k = 0; k < length; k++) misses += text[i + k] != pattern[k];
    if (misses <= allowed) found[i] = 1 + misses;
}
