// global: 65536
// args: f32[131072]=rand f32[131072]=rand f32[262144]=0
// A long chain of maths functions: distance, bearing, a projection and a gain.
kernel void great_circle(global const float2 *from, global const float2 *to, global float4 *out) {
    int i = get_global_id(0);
    float2 a = from[i], b = to[i], d = b - a;
    float h = pown(sin(d.x / 2), 2) + cos(a.x) * cos(b.x) * pow(sin(d.y / 2), 2.0f);
    float distance = 2 * asin(sqrt(h));
    float bearing = atan2(sin(d.y) * cos(b.x), cos(a.x) * sin(b.x) - sin(a.x) * cos(b.x) * cos(d.y));
    float north = log(tan(M_PI_4_F + a.x / 2) * pow((1 - 0.08f * sin(a.x)) / (1 + 0.08f * sin(a.x)), 0.04f));
    float gain = tanh(exp(-distance) * log10(2 + h)) + erf(north) * cbrt(h) + fmod(bearing + 7, 1.5f);
    out[i] = (float4)(distance, bearing, north, gain);
}
