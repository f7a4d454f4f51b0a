package turns_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/device/cpu/jit"
	"github.com/cleat-go/cleat/internal/device/cpu/sched"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/target/spirv"
	. "github.com/cleat-go/cleat/internal/test/expect"
	"github.com/cleat-go/cleat/internal/test/kernelgen"
	"github.com/cleat-go/cleat/internal/test/kerneltest"
)

var kernels = flag.Uint64("kernels", 12, "random kernels to arrange")

// source makes a kernel of a body. The buffers m and out start as zeros.
func source(body string) string {
	return `
bool try_lock(volatile global int *p) { return atomic_cmpxchg(p, 0, 1) == 0; }
void fold(volatile local int *t, int l) { for (int s = 16; s; s >>= 1) if (l % 32 < s) t[l] += t[l + s]; }
#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define LOCAL(T) volatile local T t[256]; t[l] = 0; SYNC
kernel void k(volatile global int *m, global int *out) {
	int l = get_local_id(1) * get_local_size(0) + get_local_id(0), size = get_local_size(0) * get_local_size(1);
	int g = get_group_id(0), groups = get_num_groups(0), id = g * size + l, n = groups * size;
	` + body + "\n}"
}

// onEngines runs test on the built-in device with each engine that the processor has.
func onEngines(t *testing.T, test func(*testing.T, *cleat.Device), options ...cleat.Option) {
	for _, level := range []string{"off", "neon", "avx2", "avx512"} {
		t.Setenv("CLEAT_SIMD", level)
		dev := Must(cleat.Open(append(options, cleat.Select("builtin"), kerneltest.Verified(jit.Compiler{}))...))
		if level == "off" || dev.Info().Engine == level {
			t.Run(level, func(t *testing.T) { test(t, dev) })
		}
		dev.Close()
	}
}

func build(t *testing.T, dev *cleat.Device, body string) *cleat.Kernel {
	return Must(Must(dev.Compile(t.Context(), cleat.Text(source(body)), cleat.Standard("2.0"))).Kernel("k"))
}

// launch runs so many groups of x by y items, and returns out.
func launch(t *testing.T, k *cleat.Kernel, groups, x, y int) ([]int32, error) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute) // ends a hang
	defer cancel()
	out := make([]int32, groups*x*y)
	return out, k.Run(ctx, cleat.Grid(groups*x, y).Local(x, y), make([]int32, 2*len(out)+64), out)
}

const count = "out[0] += 1;"

// In each of these, every item adds one to out[0] when its turn has come.
var waits = map[string]string{
	"ticket":         "int me = atomic_inc(m); while (atomic_add(m + 1, 0) != me) {}" + count + "atomic_inc(m + 1);",
	"ticket, read":   "int me = atomic_inc(m); SYNC; while (m[1] != me) {}" + count + "mem_fence(CLK_GLOBAL_MEM_FENCE); m[1] = me + 1;",
	"bit":            "while (atomic_or(m, 1) & 1) {}" + count + "atomic_and(m, ~1);",
	"owner's id":     "while (atomic_cmpxchg(m, g - g, id + 1)) {}" + count + "atomic_xchg(m, 0);",
	"semaphore":      "while (atomic_inc(m) > 0) { atomic_dec(m); while (*m) {} }" + count + "atomic_dec(m);",
	"test, then set": "for (;;) { int old = *m; if (!old && atomic_cmpxchg(m, old, 1) == old) break; }" + count + "atomic_xchg(m, 0);",
	"in a helper":    "while (!try_lock(m)) {}" + count + "atomic_xchg(m, 0);",
	"section inside": "for (bool done = false; !done;) if (try_lock(m)) {" + count + "atomic_xchg(m, 0); done = true; }",
	"through memory": "int got[9] = {0}; while (!got[l % 9]) if (try_lock(m)) got[l % 9] = 1;" + count + "atomic_xchg(m, 0);",
	"by goto":        "if (l & 1) goto b; a: if (try_lock(m)) goto c; b: if (!try_lock(m)) goto a; c:" + count + "atomic_xchg(m, 0);",
	"in a loop":      "for (int i = -l % 3; i <= 0; i++) { while (!try_lock(m)) {} out[0] += !i; atomic_xchg(m, 0); }",
	"between barriers": "for (int i = 0; i < size; i += 40) { SYNC; if (l / 40 == i / 40) { while (!try_lock(m)) {}" + count +
		"atomic_xchg(m, 0); } SYNC; }",
	"flag": "global atomic_flag *f = (global atomic_flag *)m; while (atomic_flag_test_and_set(f)) {}" + count + "atomic_flag_clear(f);",
	"exchange": "global atomic_int *a = (global atomic_int *)m; int e = 0; while (!atomic_compare_exchange_weak(a, &e, 1)) e = 0;" + count +
		"atomic_store(a, 0);",
	"earlier item": "global atomic_int *a = (global atomic_int *)m; while (atomic_load(a) != id) {}" + count + "atomic_store(a, id + 1);",
	"chain":        "if (id) while (!m[id - 1]) {}" + count + "mem_fence(CLK_GLOBAL_MEM_FENCE); m[id] = 1;",
	"later item":   "LOCAL(int); while (t[0] != size - 1 - l) {} atomic_inc(out); t[0] += 1;",
	"later group":  "while (m[0] != n - 1 - id) {}" + count + "atomic_inc(m);",
	"inner loop":   "m[id] = 1; for (int seen = 0; seen < size;) for (int i = seen = 0; i < size; i++) seen += m[g * size + i]; atomic_inc(out);",
	"local lock":   "LOCAL(int); while (atomic_xchg(t, 1)) {} t[1] += 1; atomic_xchg(t, 0); SYNC; if (!l) atomic_add(out, t[1]);",
	"whole grid":   "SYNC; if (!l) { atomic_inc(m); while (*m < groups) {} } SYNC; atomic_add(out, *m == groups);",
	"look back":    "LOCAL(int); if (!l) { if (g) while (!(t[0] = m[g - 1])) {} m[g] = t[0] + size; } SYNC; if (id == n - 1) out[0] = t[0] + size;",
	"group's turn": "local int turn; do { SYNC; if (!l) turn = *m; SYNC; } while (turn != g); if (!l) { out[0] += size; atomic_inc(m); }",
	"warp, lock":   "LOCAL(int); t[l] = 1; fold(t, l); int x = l % 32 ? 0 : t[l]; while (!try_lock(m)) {} out[0] += x; atomic_xchg(m, 0);",
	"lock, warp":   "LOCAL(int); while (!try_lock(m)) {} m[1] += 1; atomic_xchg(m, 0); t[l] = 1; fold(t, l); if (l % 32 == 0) atomic_add(out, t[l]);",
	"in turn, twice": "LOCAL(int); for (int i = 0; i < 2; i++) { t[l] = 1; fold(t, l); int x = l % 32 ? 0 : t[l];" +
		"for (bool done = false; !done;) if (try_lock(m)) { out[0] += i * x; atomic_xchg(m, 0); done = true; } }",
	"warp looks back": "LOCAL(int); if (l < 32) { int x = 0; if (l < g) while (!(x = m[l])) {} t[l] = x; fold(t, l);" +
		"if (!l) { m[g] = size; if (g == groups - 1) out[0] = t[0] + size; } }",
}

func TestWaitsEnd(t *testing.T) {
	onEngines(t, func(t *testing.T, dev *cleat.Device) {
		for name, body := range waits {
			k := build(t, dev, body)
			for _, s := range [][3]int{{1, 64, 1}, {3, 37, 1}, {3, 8, 5}} {
				if out, err := launch(t, k, s[0], s[1], s[2]); err != nil || int(out[0]) != len(out) {
					t.Errorf("%s, %d groups of %dx%d: %d of %d items had their turn (%v)", name, s[0], s[1], s[2], out[0], len(out), err)
				}
			}
		}
	})
}

func TestTooManyGroupsWait(t *testing.T) {
	if testing.Short() {
		t.Skip("the device waits for seconds before it gives up")
	}
	dev := Must(cleat.Open(cleat.Select("builtin")))
	defer dev.Close()
	_, err := launch(t, build(t, dev, waits["whole grid"]), int(sched.MaxWaiting())+1, 1, 1)
	if f, ok := errors.AsType[*cleat.Fault](err); !ok || f.Pos.Line != 9 || !strings.Contains(f.Error(), "groups all wait") {
		t.Errorf("got %v", err)
	}
}

// Each of these leaves in out[id] what want gives for an item and the size of its group.
type warpCase struct {
	body string
	want func(l, size int) int
}

func rest(l, size int) int { return min(32, size-l&^31) }
func upTo(l, _ int) int    { return l%32 + 1 }
func scan(typ string) string {
	return "LOCAL(" + typ + "); t[l] = 1; for (int s = 1; s < 32; s *= 2) if (l % 32 >= s) t[l] += t[l - s];"
}

var warps = map[string]warpCase{
	"sum":          {"LOCAL(int); t[l] = 1; fold(t, l); out[id] = t[l & ~31];", rest},
	"sum, global":  {"volatile global int *t = m + 2 * g * size; t[l] = 1; for (int s = 1; s < 32; s *= 2) if (l % 32 >= s) t[l] += t[l - s]; out[id] = t[l];", upTo},
	"scan":         {scan("int") + "out[id] = t[l];", upTo},
	"scan, uchar":  {scan("uchar") + "out[id] = t[l];", upTo},
	"scan, short":  {scan("short") + "out[id] = t[l];", upTo},
	"scan, double": {scan("double") + "out[id] = t[l];", upTo},
	"scan, float4": {scan("float4") + "out[id] = t[l].w;", upTo},
	"scan, fenced": {"local int t[256]; t[l] = 1; for (int s = 1; s < 32; s *= 2) { mem_fence(CLK_LOCAL_MEM_FENCE); if (l % 32 >= s) t[l] += t[l - s]; } out[id] = t[l];", upTo},
	"ballot":       {"LOCAL(int); atomic_or(t + l / 32, 1 << l % 32); out[id] = popcount(t[l / 32]);", rest},
	"broadcast":    {"LOCAL(int); if (l % 32 == 31 || l == size - 1) t[l / 32] = l % 32 + 1; out[id] = t[l / 32];", rest},
	"uneven loop":  {"LOCAL(int); for (int i = 0; i <= l % 32; i++) t[l] += 1; out[id] = t[min(l | 31, size - 1)];", rest},
	"tagged count": {"LOCAL(int); int x; do { x = l << 8 | ((t[l / 32] & 255) + 1); t[l / 32] = x; } while (t[l / 32] != x); out[id] = t[l / 32] & 255;", rest},
}

func checkWarps(t *testing.T, name string, k *cleat.Kernel, groups, x, y int) {
	out, err := launch(t, k, groups, x, y)
	Check(t, err)
	for id, got := range out {
		if want := warps[name].want(id%(x*y), x*y); int(got) != want {
			t.Fatalf("%s, in groups of %dx%d: item %d has %d, want %d", name, x, y, id, got, want)
		}
	}
}

func TestWarpsRunInStep(t *testing.T) {
	onEngines(t, func(t *testing.T, dev *cleat.Device) {
		for name, c := range warps {
			k := build(t, dev, c.body)
			for _, local := range [][2]int{{2, 1}, {128, 1}, {45, 1}, {8, 8}, {3, 23}} {
				checkWarps(t, name, k, 3, local[0], local[1])
			}
		}
	})
}

func TestWarpsFromSPIRV(t *testing.T) {
	onEngines(t, func(t *testing.T, dev *cleat.Device) {
		module := Must(spirv.Compile(&lang.Source{Name: "k.cl", Text: []byte(source(warps["sum"].body))}, &lang.Options{}))
		checkWarps(t, "sum", Must(Must(dev.Compile(t.Context(), cleat.Bytes("k.spv", module))).Kernel("k")), 3, 64, 1)
	})
}

// A wait that ends by itself, and a warp that hands on nothing, must not change
// what a random kernel computes.
func TestArrangingKeepsResults(t *testing.T) {
	const wait = "{ volatile global ulong *left = sums + id; *left = id % 150; while (*left) --*left; }\n"
	const warp = "local volatile int same; same = 1; if (same != 1) sum++;\n"
	onEngines(t, func(t *testing.T, dev *cleat.Device) {
		for seed := range *kernels {
			c := kernelgen.New(seed, kernelgen.Options{Builtin: true})
			text := strings.Replace(c.Source(), "sums[id] = sum;\n}\n", wait+"sums[id] = sum;\n}\n", 1)
			first := []string{"", wait, warp, wait + warp}[seed%4]
			text = strings.Replace(text, "ulong sum = 0;\n", "ulong sum = 0;\n"+first, 1)
			want, got := Must(c.Run(t.Context(), dev, 1)), Must(c.RunFrom(t.Context(), dev, cleat.Text(text), 1))
			if err := c.Compare(got[0], want[0]); err != nil || text == c.Source() {
				t.Errorf("seed %d: %v", seed, err)
			}
		}
	})
}

func TestWaitsBesideImages(t *testing.T) {
	onEngines(t, func(t *testing.T, dev *cleat.Device) {
		k := Must(Must(dev.Compile(t.Context(), cleat.Text(`kernel void k(read_only image2d_t in, sampler_t s, volatile global int *m) {
			int l = get_local_id(0);
			while (m[0] != 7 - l) {}
			m[1] = 10 * m[1] + read_imagei(in, s, (int2)(l, 0)).x;
			m[0] += 1;
		}`))).Kernel("k"))
		var pixels []int32
		for x := range int32(8) {
			pixels = append(pixels, x+1, 0, 0, 0)
		}
		image := Must(cleat.UploadImage(dev, cleat.ImageSpec{Width: 8, Height: 1, Integer: true}, pixels))
		m := make([]int32, 2)
		Check(t, k.Run(t.Context(), cleat.Grid(8).Local(8), image, cleat.Sampler{}, m))
		Equal(t, m, 8, 87654321)
	})
}

func TestCheckingMode(t *testing.T) {
	dev := Must(cleat.Open(cleat.Select("builtin"), cleat.Checking()))
	defer dev.Close()
	const later = "local int turn; if (!l) turn = 0; SYNC; while (atomic_add(&turn, 0) != size - 1 - l) {} %s atomic_inc(&turn);"
	for body, races := range map[string]bool{
		warps["sum"].body:                      true,
		fmt.Sprintf(later, count):              true, // only barriers order accesses
		fmt.Sprintf(later, "atomic_inc(out);"): false,
	} {
		out, err := launch(t, build(t, dev, body), 2, 40, 1)
		f, _ := errors.AsType[*cleat.Fault](err)
		if races && (f == nil || f.Kind != cleat.DataRace) || !races && (err != nil || slices.Max(out) != 80) {
			t.Errorf("%s: got %d, %v", body, out[0], err)
		}
	}
}
