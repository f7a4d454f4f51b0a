package conformance

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/target/spirv"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

// asTextAndModule runs a test on a source's kernel k, and on that of its SPIR-V.
func asTextAndModule(r *rig, text, standard string, test func(k *cleat.Kernel)) {
	r.Helper()
	options, own := lang.Options{}, []cleat.BuildOption{}
	if standard != "" && r.info.Kind != cleat.Builtin && !r.simulated() && lang.OpenCLVersion(r.info.Version) < 200 {
		r.Skip("it has only OpenCL C 1.2")
	}
	if standard != "" {
		options.Standard, own = "CL"+standard, append(own, cleat.Standard(standard))
	}
	test(r.kernel(text, own...))
	module, err := spirv.Compile(&lang.Source{Name: "k.cl", Text: []byte(text)}, &options)
	Check(r, err)
	p, err := r.dev.Compile(r.ctx, cleat.Bytes("k.spv", module))
	if err != nil {
		r.Fatalf("%+v", err)
	}
	test(Must(p.Kernel("k")))
}

const dotsSource = `
#if !defined(cl_khr_integer_dot_product) || !defined(__opencl_c_integer_dot_product_input_4x8bit) || !defined(__opencl_c_integer_dot_product_input_4x8bit_packed)
#error a macro is missing
#endif
#define ALL(X, Y, SIGNS, R) \
	*out++ = dot(as_##X(a), as_##Y(b)); *out++ = dot_4x8packed_##SIGNS##_##R(a, b); \
	*out++ = dot_acc_sat(as_##X(a), as_##Y(b), (R)c); *out++ = dot_acc_sat_4x8packed_##SIGNS##_##R(a, b, (R)c);
kernel void k(global const uint *in, global uint *out) {
	size_t i = get_global_id(0);
	uint a = in[3 * i], b = in[3 * i + 1], c = in[3 * i + 2];
	out += 17 * i;
	ALL(uchar4, uchar4, uu, uint) ALL(uchar4, char4, us, int) ALL(char4, uchar4, su, int) ALL(char4, char4, ss, int)
	float dot2 = dot((float2)(a & 7, 0.5f), (float2){2, 6});
	*out = dot2;
}`

func wantedDots(a, b, c uint32) (want []uint32) {
	for _, signed := range [][2]bool{{false, false}, {false, true}, {true, false}, {true, true}} {
		var sum int64
		for shift := 0; shift < 32; shift += 8 {
			x := [2]int64{int64(uint8(a >> shift)), int64(uint8(b >> shift))}
			for i := range x {
				if signed[i] {
					x[i] = int64(int8(x[i]))
				}
			}
			sum += x[0] * x[1]
		}
		total := min(sum+int64(c), math.MaxUint32)
		if signed[0] || signed[1] {
			total = max(min(sum+int64(int32(c)), math.MaxInt32), math.MinInt32)
		}
		want = append(want, uint32(sum), uint32(sum), uint32(total), uint32(total))
	}
	return append(want, 2*(a&7)+3)
}

func TestIntegerDotProducts(t *testing.T) {
	var in, want []uint32
	random := rand.New(rand.NewPCG(1, 8))
	for _, a := range []uint32{0x80808080, 0xffffffff, 0x7f7f7f7f, random.Uint32(), random.Uint32()} {
		for _, b := range []uint32{0x80808080, 0xffffffff, random.Uint32()} {
			for _, c := range []uint32{0, math.MaxInt32 - 9, 1<<31 + 9, math.MaxUint32 - 9} {
				in, want = append(in, a, b, c), append(want, wantedDots(a, b, c)...)
			}
		}
	}
	onEveryDevice(t, func(r *rig) {
		for _, standard := range []string{"", "2.0"} {
			asTextAndModule(r, dotsSource, standard, func(k *cleat.Kernel) {
				out := make([]uint32, len(want))
				r.run(k, cleat.Grid(len(in)/3), in, out)
				Equal(r, out, want...)
			})
		}
	})
}

// Each item's ticket is the sum before its own share, so no two are the same.
const floatAtomicsSource = `
#if !defined(cl_ext_float_atomics) || !defined(__opencl_c_ext_fp32_global_atomic_add)
#error a macro is missing
#elif defined(cl_khr_fp64) && !defined(__opencl_c_ext_fp64_local_atomic_min_max)
#error a macro for doubles is missing
#endif
void lower(volatile ANY atomic_T *anywhere, T x) { atomic_fetch_sub(anywhere, x); }
kernel void k(global atomic_T *all, global T *tickets, global atomic_int *count) {
	local atomic_T group;
	int i = get_global_id(0);
	if (get_local_id(0) == 0) *(local T *)&group = 0;
	barrier(CLK_LOCAL_MEM_FENCE);
	tickets[i] = atomic_fetch_add(&all[0], (T)0.5f);
	lower(&all[1], 0.25f);
	T x = i % 3 ? (T)(i - 20) : (T)NAN;
	atomic_fetch_min_explicit(&all[2], x, memory_order_relaxed);
	atomic_fetch_max_explicit(&all[3], x, memory_order_relaxed, memory_scope_device);
	atomic_fetch_add_explicit(&group, (T)i, memory_order_relaxed, memory_scope_work_group);
	atomic_fetch_add(count, 2);
	barrier(CLK_LOCAL_MEM_FENCE);
	if (get_local_id(0) == 0) atomic_fetch_add(&all[4], *(local T *)&group);
}`

func floatAtomics[T float32 | float64](r *rig, name, standard string) {
	const n = 256
	space := ""
	if r.traits().OldAtomicsIf != "" { // nor has it generic pointers
		space = "global"
	}
	text := strings.NewReplacer("ANY", space, "_T ", "_"+name+" ", "T ", name+" ", "(T)", "("+name+")").Replace(floatAtomicsSource)
	asTextAndModule(r, text, standard, func(k *cleat.Kernel) {
		all, tickets, count := []T{0, 0, T(math.NaN()), 0, 0}, make([]T, n), []int32{0}
		r.run(k, cleat.Grid(n).Local(32), all, tickets, count)
		Equal(r, all, n/2, -n/4, -19, n-22, n*(n-1)/2)
		Equal(r, count, 2*n)
		slices.Sort(tickets)
		for i, ticket := range tickets {
			if ticket != T(i)/2 {
				r.Fatalf("ticket %d is %v", i, ticket)
			}
		}
	})
}

func TestFloatAtomics(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		floatAtomics[float32](r, "float", "2.0")
		standard := "3.0"
		if r.simulated() {
			standard = "2.0"
		}
		if r.info.Has("cl_khr_fp64") {
			floatAtomics[float64](r, "double", standard)
		}
	})
	floatAtomics[float32](builtinRig(t, cleat.Checking()), "float", "")
}

func TestSuppliedFunctionsGiveWayToTheSources(t *testing.T) {
	const call = "kernel void k(global int *out) { out[0] = dot_acc_sat_4x8packed_ss_int(2u, 3u, 1) + dot_4x8packed_ss_int(2u, 5u); }"
	onEveryDevice(t, func(r *rig) {
		if r.info.Platform != "cleat" && slices.Contains(r.info.Extensions, "cl_khr_integer_dot_product") {
			r.Skip("the names are the driver's")
		}
		for _, own := range []string{
			"int dot_acc_sat_4x8packed_ss_int(uint a, uint b, int c) { return 100; }\n",
			"#define dot_acc_sat_4x8packed_ss_int(a, b, c) 100\n",
		} {
			out := []int32{0}
			r.run(r.kernel(own+call), cleat.Grid(1), out)
			Equal(r, out, 110)
		}
	})
}

func TestSuppliedFunctionsKeepLineNumbers(t *testing.T) {
	const text = "kernel void k(global int *out) {\n\tout[0] = dot_4x8packed_ss_int(1u, 2u);\n\tout[1] = missing;\n}"
	onEveryDevice(t, func(r *rig) {
		_, err := r.dev.Compile(r.ctx, cleat.Text(text))
		failed, ok := errors.AsType[*cleat.BuildError](err)
		if !ok {
			r.Fatalf("got %v, want a BuildError", err)
		}
		Equal(r, []string{fmt.Sprint(failed.Diagnostics[0].Pos)}, "source.cl:3:11")
	})
}

func TestOnlyC11AtomicsTakeFloats(t *testing.T) {
	r := builtinRig(t)
	_, err := r.dev.Compile(r.ctx, cleat.Text("kernel void k(global float *x) { atomic_add(x, 1.0f); }"))
	Refused(t, err, "no matching function")
}
