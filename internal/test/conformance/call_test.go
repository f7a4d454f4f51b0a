package conformance

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

const called = "#define CALLED __attribute__((noinline))\n"

// onBothEngines runs a test on the interpreter, and on machine code if there is any.
func onBothEngines(t *testing.T, test func(r *rig), options ...cleat.Option) {
	t.Run("compiled", func(t *testing.T) { test(builtinRig(t, options...)) })
	t.Run("interpreted", func(t *testing.T) {
		t.Setenv("CLEAT_SIMD", "off")
		test(builtinRig(t, options...))
	})
}

// callTree returns functions up to fN, each of which calls the one before it twice.
func callTree(leaf, attribute string, depth int) string {
	text := fmt.Sprintf("%s uint f0(uint x) { %s }\n", attribute, leaf)
	for i := range depth {
		text += fmt.Sprintf("%s uint f%d(uint x) { return f%d(f%[3]d(x)); }\n", attribute, i+1, i)
	}
	return text
}

func TestKernelTooLargeToInline(t *testing.T) {
	const depth = 18
	onEveryDevice(t, func(r *rig) {
		if r.info.Kind != cleat.Builtin {
			r.Skip("a driver may inline it all")
		}
		v := []uint32{1, 2, 3}
		r.run(r.kernel(callTree("return x * 3 + 1;", "", depth)+
			fmt.Sprintf("kernel void k(global uint *v) { v[get_global_id(0)] = f%d(v[get_global_id(0)]); }", depth)), cleat.Grid(3), v)
		want := []uint32{1, 2, 3}
		for i := range want {
			for range 1 << depth {
				want[i] = want[i]*3 + 1
			}
		}
		Equal(r, v, want...)
	})
}

func TestLargeKernelLeavesTheOthers(t *testing.T) {
	r := builtinRig(t)
	p := r.program(callTree("return x * x + 1;", "__attribute__((always_inline))", 40) +
		"kernel void large(global uint *v) { *v = f40(*v); } kernel void small(global uint *v) { *v = f1(*v); }" +
		"void missing(void); kernel void suspect(global uint *v) { *v = f40(*v); if (*v) missing(); }")
	// Generated bindings ask for all kernels, and fail if one is not to be had.
	v := []uint32{2}
	for _, name := range []string{"large", "suspect"} {
		err := Must(p.Kernel(name)).Run(r.ctx, cleat.Grid(1), v)
		Refused(r, err, "'"+name+"'", "limit")
		if _, ok := errors.AsType[*cleat.BuildError](err); !ok {
			t.Errorf("%s gave a %T", name, err)
		}
	}
	r.run(Must(p.Kernel("small")), cleat.Grid(1), v)
	Equal(r, v, 26)
}

func TestFaultsInCallees(t *testing.T) {
	const source = called + `CALLED void put(int *p, int i) {
		p[i] = 1; }
		CALLED void pass(int *p, int i) { put(p, i); }
		kernel void k(global int *out, int a, int b, int c) {
			int first[4] = {0}, second[4] = {0}, id = get_global_id(0), last = id == 37;
			pass(first, last * a); pass(second, last * b); put(out, last * c + id);
			out[id] += first[0] + second[0];
		}`
	onBothEngines(t, func(r *rig) {
		k := r.kernel(source)
		for _, c := range []struct {
			a, b, c int
			want    string
		}{{4, 0, 0, "first[4] of 4"}, {0, -1, 0, "second[-1] of 4"}, {0, 0, 30, "out[67] of 64"}} {
			f, ok := errors.AsType[*cleat.Fault](k.Run(r.ctx, cleat.Grid(64), make([]int32, 64), c.a, c.b, c.c))
			if !ok || fmt.Sprintf("%s[%d] of %d", f.Name, f.Index, f.Len) != c.want || f.Pos.Line != 3 || f.WorkItem[0] != 37 || !f.Write {
				r.Errorf("got %v, want a write of %s on line 3 by item 37", f, c.want)
			}
		}
	})
}

func TestCancelInCallees(t *testing.T) {
	onBothEngines(t, func(r *rig) {
		for _, functions := range []string{
			callTree("return x * x + 1;", "", 60), // which has no loop
			called + "CALLED uint f60(uint x) { while (x != 1) x *= 2; return x; }",
		} {
			k := r.kernel(functions + "kernel void k(global uint *v) { if (*v) v[1] = f60(*v); }")
			r.run(k, cleat.Grid(1), []uint32{0, 0}) // so that it is compiled
			Is(r, k.Run(soon(r), cleat.Grid(1), []uint32{2, 0}), context.DeadlineExceeded)
		}
	})
}

// Each of these gives every item its own number, plus one.
func TestCalleesWorkWithTheRest(t *testing.T) {
	var manySizes strings.Builder // more kinds of call than a callee gets versions for
	for n := 1; n <= 60; n++ {
		fmt.Fprintf(&manySizes, "int a%d[%[1]d] = {0}; put(a%[1]d + %d, id); sum += a%[1]d[%[2]d] - id;", n, n-1)
	}
	const put = "CALLED void put(int *p, int x) { *p = x; }"
	for name, c := range map[string]struct{ functions, body string }{
		"a pointer comes back": {"CALLED int *larger(int *a, int *b) { return *a > *b ? a : b; }",
			"int x = id, y = 20; *larger(&x, &y) += 1; out[id] = x + y - 20;"},
		"a pointer is kept": {"CALLED void keep(int **at, int *p) { *at = p; } CALLED void bump(int **at, int *p) { *p += 1; **at += 1; *p -= 1; }",
			"int x = id, *p; keep(&p, &x); bump(&p, &x); out[id] = *p;"},
		"pointers are compared": {"CALLED int same(int *a, int *b) { return a == b; }",
			"int x, y, *p = id > 99 ? &y : &x; out[id] = id + same(&x, p) + same(&x, &y);"},
		"many kinds of call":     {put, "int sum = 1;" + manySizes.String() + "out[id] = id + sum;"},
		"idle lanes keep theirs": {put, "int x = id + 1; if (id % 3 == 0) { x = 0; put(&x, id + 1); } out[id] = x;"},
		"a variable of the program": {"global int all[64]; CALLED void set(int i) { all[i] = i + 1; }",
			"all[id] = 0; set(id); out[id] = all[id];"},
		"across barriers": {put, "local int t[64]; int x; put(&x, 1); put(t + 63 - id, 63 - id); barrier(CLK_LOCAL_MEM_FENCE); put(out + id, t[id] + x);"},
		"a barrier in a function": {"CALLED int swap(local int *t, int i) { t[63 - i] = 64 - i; barrier(CLK_LOCAL_MEM_FENCE); return t[i]; }",
			"local int t[64]; out[id] = swap(t, id);"},
		"a warp": {"CALLED int peek(local int *t, int i) { return t[i]; }",
			"local int t[64]; ((volatile local int *)t)[id ^ 1] = (id ^ 1) + 1; out[id] = peek(t, id);"},
		"a wait that ends through a callee": {put, `local int turn; turn = 0; barrier(CLK_LOCAL_MEM_FENCE);
			int seen; do put(&seen, atomic_or(&turn, 0)); while (seen != 63 - id);
			put(&turn, 64 - id); out[id] = id + 1;`},
		"fields of many sizes": {`typedef struct { long w[2]; char c; uchar u[2]; short s; int i; } S;
			CALLED void fill(S *p, int x) { p->w[x & 1] = -5L << 32 | x; p->c = -3; p->u[x & 1] = 200; p->s = -300; }`,
			"S s = {{0}, 9, {7, 7}, 9, 1}; fill(&s, id); out[id] = s.w[0] + s.w[1] + (5L << 32) + s.c + s.u[0] + s.u[1] + s.s + s.i + 96;"},
		"a tally": {"CALLED int peek(global int *p) { return *p; }", "atomic_add(out + id, 1); atomic_add(out + id, id * peek(out + id));"},
	} {
		t.Run(name, func(t *testing.T) {
			onBothEngines(t, func(r *rig) {
				k := r.kernel(called+c.functions+"kernel void k(global int *out) { int id = get_global_id(0);"+c.body+"}", cleat.Standard("2.0"))
				out := make([]int32, 64)
				r.run(k, cleat.Grid(64).Local(64), out)
				Equal(r, out, iota32(65)[1:]...)
			})
		})
	}
}

func TestCalleesPrintAndReadImages(t *testing.T) {
	var printed bytes.Buffer
	onBothEngines(t, func(r *rig) {
		printed.Reset()
		k := r.kernel(called + `CALLED void show(read_only image2d_t in, sampler_t s, int x) {
			printf("%d:%.1f ", x, read_imagef(in, s, (int2)(x, 0)).x); }
			kernel void k(read_only image2d_t a, read_only image2d_t b) {
				sampler_t s = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
				if (get_global_id(0) == 5) { show(a, s, 1); show(b, s, 9); }
			}`)
		a := Must(cleat.UploadImage(r.dev, cleat.ImageSpec{Width: 2, Height: 1}, []float32{0, 0, 0, 0, 2.5, 0, 0, 0}))
		b := Must(cleat.UploadImage(r.dev, cleat.ImageSpec{Width: 1, Height: 1}, []uint8{255, 0, 0, 0}))
		r.run(k, cleat.Grid(16), a, b)
		Equal(r, []string{printed.String()}, "1:2.5 9:1.0 ")
	}, cleat.Output(&printed))
}

func TestCheckingModeInCallees(t *testing.T) {
	r := builtinRig(t, cleat.Checking())
	const functions = called + "CALLED int get(int *p) { return *p; }\nCALLED void put(int *p) { *p = get_global_id(0); }\n"
	Refused(r, r.kernel(functions+"kernel void k(global int *out) { int unset; *out = get(&unset); }").Run(r.ctx, cleat.Grid(1), []int32{0}), ":2:", "unset")
	Refused(r, r.kernel(functions+"kernel void k(global int *out) { put(out); }").Run(r.ctx, cleat.Grid(2), []int32{7}), ":3:", "race")
}
