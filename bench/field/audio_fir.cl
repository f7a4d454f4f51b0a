// A filter of 32 taps on 16-bit samples, one sample to an item.
// global: 262144
// args: u8[524352]=rand u8[64]=rand u8[524288]=0 i32=32
kernel void audio_fir(global const short *in, constant short *taps, global short *out, int count) {
    int i = get_global_id(0), sum = 1 << 14;
    for (int k = 0; k < count; k++) sum += in[i + k] * (taps[k] >> 4);
    out[i] = clamp(sum >> 15, -32768, 32767);
}
