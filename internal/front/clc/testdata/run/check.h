// Each kernel is one test. It leaves the line of its first failed check in
// out[0] and counts its checks in out[1]. ZERO is 0, but only at run time.
#define TEST(name) kernel void name(global int *out)
#define CHECK(...) do { out[1]++; if (!(__VA_ARGS__) && !out[0]) out[0] = __LINE__; } while (0)
#define ZERO out[2]
#define SAME(a, ...) CHECK(all((a) == (__VA_ARGS__)))
