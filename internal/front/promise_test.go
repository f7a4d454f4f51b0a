package front_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/builtin/mathgen"
	"github.com/cleat-go/cleat/internal/ir/irtext"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/target/spirv"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

func kernelOf(body string) []byte {
	return []byte(`typedef struct { int a; short b, c; long d; } plain;
		typedef struct __attribute__((packed)) { char c; int i[2]; int2 v; plain in; } tight;
		typedef float4 __attribute__((aligned(4))) loose;
		long last(plain s) { return s.d; }
		__attribute__((noinline)) float apart(float x) { return sin(x); }
		kernel void k(global int *p, global float *f, global atomic_int *a, int n) {` + body + "}")
}

// forGPU returns the first kernel of a source as a target gets it, after all the passes.
func forGPU(text []byte, o lang.Options) *ir.Func {
	o.Standard = "CL3.0"
	p := Must(front.CheckToRun(&lang.Source{Name: "k.cl", Text: text}, &o))
	f := Must(p.Lower(p.KernelNames()[0], front.LowerOptions{KeepMath: true})).Clone()
	(&opt.Config{After: irtext.Verify}).Run(f, slices.Concat([]opt.Pass{opt.Tidy}, opt.Early, opt.Late)...)
	return f
}

func moduleOf(text []byte) []byte {
	return Must(spirv.Compile(&lang.Source{Name: "k.cl", Text: text}, &lang.Options{Standard: "CL3.0"}))
}

// described joins what describe says of each value, where that is not empty.
func described(f *ir.Func, describe func(*ir.Value) string) string {
	var all []string
	for _, g := range f.Funcs() {
		for v := range g.Values() {
			all = append(all, describe(v))
		}
	}
	return strings.Join(strings.Fields(strings.Join(all, " ")), " ")
}

func syncOf(v *ir.Value) string {
	if !v.Synchronises() {
		return ""
	}
	return v.Op.String() + strings.TrimPrefix(v.PromiseText(), "sync")
}

func TestOrdersAndScopes(t *testing.T) {
	for body, want := range map[string]string{
		"atomic_inc(p);":         "atomic.relaxed.device.none",
		"atomic_fetch_or(a, 1);": "atomic.seqcst.device.lg",
		"atomic_fetch_sub_explicit(a, n, memory_order_acq_rel, memory_scope_sub_group);":                                        "atomic.acqrel.subgroup.lg",
		"*p = atomic_load_explicit(a, memory_order_acquire, memory_scope_work_group);":                                          "load.acquire.group.lg",
		"atomic_store_explicit(a, 1, memory_order_release, memory_scope_all_devices);":                                          "atomic.release.all.lg",
		"atomic_flag_clear_explicit((global atomic_flag *)a, memory_order_release);":                                            "atomic.release.device.lg",
		"atomic_exchange_explicit(a, 1, n, memory_scope_work_item);":                                                            "atomic.seqcst.item.lg",
		"atomic_compare_exchange_weak_explicit(a, &n, 1, memory_order_release, memory_order_acquire, memory_scope_work_group);": "atomic.acqrel.group.lg",
		"atomic_fetch_add_explicit((global atomic_float *)f, 1.0f, memory_order_release);":                                      "load.relaxed.device.none atomic.release.device.lg",
		"atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_release, memory_scope_device);":                               "fence.release.device.i",
		"mem_fence(CLK_GLOBAL_MEM_FENCE);":                                                                                      "fence.acqrel.group.g",
		"read_mem_fence(CLK_LOCAL_MEM_FENCE);":                                                                                  "fence.acquire.group.l",
		"write_mem_fence(CLK_LOCAL_MEM_FENCE);":                                                                                 "fence.release.group.l",
		"barrier(0);":                                                                                                           "barrier.acqrel.group.none",
		"barrier(n);":                                                                                                           "barrier.acqrel.group.lgi",
		"sub_group_barrier(CLK_LOCAL_MEM_FENCE);":                                                                               "meet.acqrel.subgroup.l",
		"for (int i = 0; i < 2; i++) barrier(CLK_LOCAL_MEM_FENCE);":                                                             "barrier.acqrel.group.l barrier.acqrel.group.l",
	} {
		for kind, text := range map[string][]byte{"source": kernelOf(body), "module": moduleOf(kernelOf(body))} {
			if got := described(forGPU(text, lang.Options{}), syncOf); got != want {
				t.Errorf("as a %s, %s gave %q, want %q", kind, body, got, want)
			}
		}
	}
	wide := kernelOf("work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);")
	Equal(t, []string{described(forGPU(wide, lang.Options{}), syncOf)}, "barrier.acqrel.device.g")
}

func TestAtomicsOfGoOrderAllIfOneIsObserved(t *testing.T) {
	for body, want := range map[string]string{
		"atomic_add(p, 1); atomic_add(p + 1, 1);":        "atomic.relaxed.device.none atomic.relaxed.device.none",
		"atomic_add(p, 1); p[2] = atomic_add(p + 1, 1);": "atomic.seqcst.device.lg atomic.seqcst.device.lg",
	} {
		text := "kernel void " + lang.GoKernelPrefix + "K(global int *p) {" + body + "}"
		Equal(t, []string{described(forGPU([]byte(text), lang.Options{}), syncOf)}, want)
	}
}

func TestSpans(t *testing.T) {
	// Only the loads are shown, as align.width.at, or as align if alone.
	spanOf := func(v *ir.Value) string {
		if v.Op != ir.OpLoad {
			return ""
		}
		if v.Promise == 0 {
			return "1"
		}
		return strings.TrimPrefix(v.PromiseText(), "span.")
	}
	for _, c := range []struct {
		body, want string
		inModule   bool // which has it alike
	}{
		{"*f = p[n];", "4", true},
		{"*(global int4 *)f = ((global int4 *)p)[n];", "16.16.0 16.16.4 16.16.8 16.16.12", true},
		{"*(global float4 *)f = ((global loose *)p)[n];", "4.16.0 4.16.4 4.16.8 4.16.12", true},
		{"*(global float2 *)f = (*(global loose *)(global float4 *)p).xy;", "4.16.0 4.16.4", false},
		{"*(global float4 *)f = *(global loose *)(global float4 *)p;", "4.16.0 4.16.4 4.16.8 4.16.12", true},
		{"*(global long4 *)f = ((global long4 *)p)[n];", "32.16.0 32.16.8 16.16.0 16.16.8", true},
		{"*(global int3 *)f = vload3(n, p);", "4.16.0 4.16.4 4.16.8", true},
		{"*(global float2 *)f = vloada_half2(n, (global half *)p);", "4.4.0 4.4.2", true},
		{"*(global float2 *)f = vload_half2(n, (global half *)p);", "2.4.0 2.4.2", true},
		{"*f = ((global int4 *)p)[n].z;", "16.16.8", false},
		{"*f = (*(global int4 *)p)[n];", "4", false},
		{"*(global plain *)f = ((global plain *)p)[n];", "8.16.0 8.16.4 8.16.6 8.16.8", false},
		{"global plain *s = (global plain *)p; *f = s->a + s->b + s->c;", "8 4 2", false},
		{"*f = ((global tight *)p)->i[n];", "1", false},
		{"*f = ((global tight *)p)->v.y;", "1.8.4", false},
		{"plain s = ((global tight *)p)->in; *f = s.d;", "1.16.0 1.16.4 1.16.6 1.16.8", false},
		{"*f = last((n++, ((global tight *)p)->in));", "1.16.0 1.16.4 1.16.6 1.16.8", false},
		{"for (int i = 0; i < 2; i++) ((global int2 *)f)[i] = ((global int2 *)p)[n + i];", "8.8.0 8.8.4 8.8.0 8.8.4", true},
	} {
		texts := [][]byte{kernelOf(c.body)}
		if c.inModule {
			texts = append(texts, moduleOf(texts[0]))
		}
		for _, text := range texts {
			if got := described(forGPU(text, lang.Options{}), spanOf); got != c.want {
				t.Errorf("%s gave %q, want %q (module: %v)", c.body, got, c.want, front.IsModule(text))
			}
		}
	}
}

func mathOf(v *ir.Value) string {
	if v.Op != ir.OpMath {
		return ""
	}
	return v.Math().Function.String() + "." + v.Math().Accuracy.String()
}

func TestMathStaysUntilExpanded(t *testing.T) {
	const body = "f[1] = exp(*f) + exp(*f) + cos(2.0f) + sqrt(*f) + native_recip(*f) + half_log(*f) + pown(*f, n) + apart(*f);"
	for fast, want := range map[bool]string{
		false: "exp.precise divide.native log.half pown.precise sin.precise",
		true:  "exp.fast sqrt.fast divide.native log.fast pown.fast sin.fast",
	} {
		text := kernelOf(strings.ReplaceAll(body, "*f", "(float)n"))
		f := forGPU(text, lang.Options{FastMath: fast})
		Equal(t, []string{described(f, mathOf)}, want)

		mathgen.Expand(f, func(v *ir.Value) bool { return v.Math().Accuracy == ir.Native })
		Equal(t, []string{described(f, mathOf)}, "divide.native")
		for _, g := range f.Funcs() {
			Check(t, g.Verify())
		}
	}
	module := forGPU(moduleOf(kernelOf("f[1] = native_sin(*f) + pow(*f, f[2]);")), lang.Options{})
	Equal(t, []string{described(module, mathOf)}, "sin.native pow.precise")
}

func TestMathCountsTowardsTheLimit(t *testing.T) {
	text := kernelOf("float16 x = n;" + strings.Repeat("x = tgamma(x);", 1000) + "*f = x.s0;")
	p := Must(front.Check(&lang.Source{Name: "k.cl", Text: text}, &lang.Options{}))
	Refused(t, Second(p.Lower("k", front.LowerOptions{})), "limit", "instructions")
}
