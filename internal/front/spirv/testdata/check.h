// Each kernel runs in one group of four. It leaves the line of a failed check
// in out[0], and counts its checks in out[1]. ZERO is 0, but only at run time.
#define TEST(name) kernel void name(global int *out)
#define CHECK(...) do { atomic_inc(out + 1); if (!(__VA_ARGS__)) atomic_xchg(out, __LINE__); } while (0)
#define ZERO out[2]
#define MEMORY (out + 4)
