package opt_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/cleat-go/cleat/internal/device/cpu/interp"
	"github.com/cleat-go/cleat/internal/front/clc"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/irtext"
	"github.com/cleat-go/cleat/internal/ir/launch"
	"github.com/cleat-go/cleat/internal/ir/opt"
)

// A measure counts something in a function.
type measure func(*ir.Func) int

func values(match func(v *ir.Value, depth int) bool) measure {
	return func(f *ir.Func) (n int) {
		nest := f.Loops()
		for _, b := range f.Blocks {
			for _, v := range b.Values {
				if match(v, nest.Depth(b)) {
					n++
				}
			}
		}
		return n
	}
}

func count(op ir.Op) measure { return values(func(v *ir.Value, _ int) bool { return v.Op == op }) }

func inLoops(op ir.Op) measure {
	return values(func(v *ir.Value, depth int) bool { return v.Op == op && depth > 0 })
}

func mostPreds(f *ir.Func) (most int) {
	for _, b := range f.Blocks {
		most = max(most, len(b.Preds))
	}
	return most
}

func loops(f *ir.Func) int { return len(f.Loops().Loops) }

var (
	loads    = count(ir.OpLoad)
	paired   = values(func(v *ir.Value, _ int) bool { return v.Pair != 0 })
	widePhis = values(func(v *ir.Value, _ int) bool { return v.Op == ir.OpPhi && v.Type == ir.I64 })
	proved   = values(func(v *ir.Value, _ int) bool { return v.Flags&ir.InBounds != 0 })
)

func branches(f *ir.Func) (n int) {
	for _, b := range f.Blocks {
		n += len(b.Succs) / 2
	}
	return n
}

// farUses counts the products and exclusive ors that are used over 24 values later.
func farUses(f *ir.Func) (n int) {
	list := f.Blocks[0].Values
	for i, v := range list {
		isArg := func(w *ir.Value) bool { return slices.Contains(w.Args, v) }
		if (v.Op == ir.OpMul || v.Op == ir.OpXor) && slices.ContainsFunc(list[min(i+25, len(list)):], isArg) {
			n++
		}
	}
	return n
}

// bases counts the offsets that differ by more than a constant.
func bases(f *ir.Func) int {
	seen := map[*ir.Value]bool{}
	values(func(v *ir.Value, _ int) bool {
		if v.Op == ir.OpLoad {
			if v = v.Args[1]; v.HasImm(ir.OpAdd) {
				v = v.Args[0]
			}
			seen[v] = true
		}
		return false
	})(f)
	return len(seen)
}

// Each case is the body of a kernel with arrays a and b of 64 ints, an int n,
// and id. Some are for a pass to leave alone.
var cases = []struct {
	pass, body    string
	measure       measure
	before, after int
	config        opt.Config
}{
	{pass: "simplify", body: "a[id] = id * n + n * id;", measure: count(ir.OpMul), before: 2, after: 1},
	{pass: "simplify", body: "int x = 3; if (n) x = 3; if (x != 3) a[id] = b[0];", measure: loads, before: 1, after: 0},
	{pass: "simplify", body: "a[id] = as_int(as_float(b[id]) + 0.0f);", measure: count(ir.OpFAdd), before: 1, after: 1},
	{pass: "reduce", body: "if (id & 1) goto y; x: a[id]++; y: if (++a[id] < 99) goto x;", measure: loops, before: 0, after: 1},
	{pass: "literals", body: "constant short t[] = {1, -2, 3, 0}; a[id] = t[1] * t[2] + t[3] + t[id & 3];", measure: loads, before: 4, after: 1},
	{pass: "promote", body: "int p[2]; p[0] = id; p[1] = n; if (id & 1) p[0] += p[1]; a[id] = p[0];", measure: loads, before: 3, after: 0},
	{pass: "promote", body: "int p[2]; p[0] = id; p[1] = n; a[id] = p[id & 1];", measure: loads, before: 1, after: 1},
	{pass: "select", body: "int x = n; if (id & 1) x += id; a[id] = x;", measure: branches, before: 1, after: 0},
	{pass: "select", body: "int x = n; if (id < 2) x = b[id * 50]; a[id] = x;", measure: branches, before: 1, after: 1},
	{pass: "unroll", body: "int s = 0; for (int i = 0; i < 4; i++) s = s * n + id; a[id] = s;", measure: loops, before: 1, after: 0},
	{pass: "unroll", body: "int s = 0; for (int i = 0; i < n; i++) s = s * n + id; a[id] = s;", measure: loops, before: 1, after: 1},
	{pass: "unroll", body: "for (int i = id & 15; i < 60; i += 16) a[i] = n;", measure: count(ir.OpStore), before: 1, after: 4},
	{pass: "unroll", body: "for (int i = id; i < 60; i += 16) a[i] = n;", measure: loops, before: 1, after: 1},
	{pass: "unroll", body: "for (int s = 2; s < 9; s *= 2) for (int d = s / 2; d; d >>= 1) { barrier(0); a[id] += d; }", measure: count(ir.OpBarrier), before: 1, after: 6},
	{pass: "widen", body: "int p[64]; for (int i = 0; i < n; i++) p[i] = b[i]; a[id] = p[id];", measure: loops, before: 1, after: 2},
	{pass: "widen", body: "int p[64]; for (int i = 0, end = id + 1; i < end; i++) p[i] = b[i]; a[id] = p[id];", measure: loops, before: 1, after: 1},
	{pass: "swaps", body: "int x[9] = {0}, y[9] = {0}, *p = x, *q = y; for (int i = 0; i < n; i++) { p[i % 9] = q[id % 9] + 1; int *t = p; p = q; q = t; } a[id] = p[id % 9];",
		measure: values(func(v *ir.Value, _ int) bool { return v.Op.IsAccess() && !v.Args[0].IsConst() }), before: 3, after: 0},
	{pass: "thread", body: `__builtin_cleat_index(id, 64, ""); int t = id > 3; if (t) t = b[id] & 1; if (t) a[id] = 0;`, measure: count(ir.OpPhi), before: 1, after: 0},
	{pass: "sink", body: `__builtin_cleat_index(id, 64, ""); if (b[id] & 1) a[id + n] = 1; else a[id + n] = n;`, measure: count(ir.OpStore), before: 2, after: 1},
	{pass: "sink", body: `__builtin_cleat_index(id, 64, ""); if (b[id] & 1) a[id + n] = 1; else a[id * 2] = n;`, measure: count(ir.OpStore), before: 2, after: 2},
	{pass: "prove", body: `long s = 0; for (long i = 0; i < (n & 63); i++) s += b[i] & 7; __builtin_cleat_index(s, 500, ""); a[id] = s / n;`, measure: widePhis, before: 3, after: 0},
	{pass: "rotate", body: `for (long i = 0;; i++) { if (i >= n) break; __builtin_cleat_index(i, 64, ""); a[id] += b[i]; }`, measure: branches, before: 1, after: 2},
	{pass: "prove", body: `for (long i = 0; i < n; i++) { __builtin_cleat_index(i, n, ""); a[id] += b[i]; }`, measure: count(ir.OpCheck), before: 1, after: 0},
	{pass: "prove", body: `for (long i = 0; i <= n; i++) { __builtin_cleat_index(i, n, ""); a[id] += b[i]; }`, measure: count(ir.OpCheck), before: 1, after: 1},
	{pass: "prove", body: `long i = b[id]; __builtin_cleat_index(i, __builtin_cleat_len(a), ""); a[i] = 1;`, measure: paired, before: 0, after: 2},
	{pass: "prove", body: `long i = (long)n << 62; __builtin_cleat_index(i, __builtin_cleat_len(a), ""); a[i] = 1;`, measure: paired, before: 0, after: 0},
	{pass: "peel", body: `for (long i = 0; i < n; i++) { __builtin_cleat_index(i, 64, ""); a[id] = i + b[0]; }`, measure: inLoops(ir.OpLoad), before: 1, after: 0},
	{pass: "narrow", body: "a[id] = (b[id] & 1023) / n + (b[id] & 7) / (n & 7);", measure: count(ir.OpDivS), before: 2, after: 1},
	{pass: "narrow", body: "a[id] = min(b[id] & 15, 15) + min(n & 31, 30);", measure: count(ir.OpMinS), before: 2, after: 1},
	{pass: "bounds", body: "int p[8]; p[id & 7] = n; a[id] = p[id & 7];", measure: proved, before: 0, after: 2},
	{pass: "bounds", body: "int p[7]; p[id & 7] = n; a[id] = p[id & 7];", measure: proved, before: 0, after: 0},
	{pass: "hoist", body: "for (int i = 0; i < n; i++) a[id] += i + (id ^ n);", measure: inLoops(ir.OpXor), before: 1, after: 0},
	{pass: "hoist", body: "for (int i = 0; i < n; i++) a[id] = i + b[0];", measure: inLoops(ir.OpLoad), before: 1, after: 0},
	{pass: "hoist", body: "for (int i = 0; i < n; i++) a[id] = i + b[0];", measure: inLoops(ir.OpLoad), before: 1, after: 1, config: opt.Config{Aliased: true}},
	{pass: "hoist", body: "for (int i = 0; i < n; i++) if (i > 99) a[id] = b[99];", measure: inLoops(ir.OpLoad), before: 1, after: 1},
	{pass: "widen", body: "int s = 0; for (int i = 0; i < n + id; i++) s += b[id + i]; a[id] = s;", measure: loads, before: 1, after: 5},
	{pass: "widen", body: "int s = 0; for (int i = 0; i < n; i++) s += ((volatile global int *)b)[id + i]; a[id] = s;", measure: loads, before: 1, after: 1},
	{pass: "widen", body: `for (long i = 0; i < n; i++) { __builtin_cleat_index(i, __builtin_cleat_len(b), ""); a[id] += b[i]; }`, measure: proved, before: 0, after: 4},
	{pass: "offsets", body: "int i = id + n; a[id] = b[i - 1] + b[i] + b[i + 1];", measure: bases, before: 3, after: 1},
	{pass: "offsets", body: "b += id; for (int i = 0; i < 50000; i += 99) a[id] += b[i] + b[i + 1] + b[i + 2] + b[i + 3];", measure: bases, before: 5, after: 2},
	{pass: "relay", measure: mostPreds, before: 2, after: 3, body: `if (n == 1) goto x; a[1] = 1; if (a[2] == 2) goto y; a[3] = 3; if (a[4] == 4) goto z;
		x: a[5]++; y: a[6]++; z: a[7]++;`},
	{pass: "chase", body: "uint p = b[id] & 63; for (int i = 0; i < n && b[p] & 6; i++) p = b[p] >> 3 & 63; a[id] = p;", measure: inLoops(ir.OpLoad), before: 2, after: 1},
	{pass: "moves", body: "a[id] = as_int(as_uchar4(b[id]).wzyx);", measure: count(ir.OpOr), before: 3, after: 0},
	{pass: "schedule", body: `int v[40], s = 0; for (int i = 0; i < 40; i++) v[i] = (id + i) * n;
		for (int i = 0; i < 40; i++) v[i] ^= v[i] >> 3; for (int i = 0; i < 40; i++) s = s * n + v[i]; a[id] = s;`, measure: farUses, before: 80, after: 0},
	{pass: "forward", body: "a[id] = n; b[id] = a[id];", measure: loads, before: 1, after: 0},
	{pass: "forward", body: "int x = b[id]; a[0] = n; a[id] = x + b[id];", measure: loads, before: 2, after: 2, config: opt.Config{Aliased: true}},
	{pass: "forward", body: "a[id * 9] = n; b[id] = a[id * 9];", measure: loads, before: 1, after: 1, config: opt.Config{Lenient: true}},
}

func lower(t *testing.T, body string) *ir.Func {
	p, err := clc.Compile("k.cl", "kernel void k(global int *a, global int *b, int n) { int id = get_global_id(0);"+body+"}", clc.Options{GoChecks: true})
	if err != nil {
		t.Fatal(err)
	}
	f, err := p.Lower(p.Kernels[0], clc.LowerOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// interpret returns both arrays after 16 work-items, or nil if they fault.
func interpret(t *testing.T, f *ir.Func, c opt.Config) []int32 {
	memory := make([]int32, 128)
	for i := range memory {
		memory[i] = int32(i*i) - 1000
	}
	size := [3]int64{16, 1, 1}
	l := &launch.Launch{Grid: launch.Grid{Dims: 1, Global: size, Local: size}, Words: []uint64{13}, Lenient: c.Lenient}
	for i, r := range f.Regions {
		m := launch.Memory{Number: i, Data: r.Init}
		if at := 64 * r.Param; r.Origin == ir.Argument {
			if c.Aliased {
				at = 0
			}
			m.Data = unsafe.Slice((*byte)(unsafe.Pointer(&memory[at])), 4*64)
		}
		l.Regions = append(l.Regions, m)
	}
	k, err := interp.New(f)
	if err != nil {
		t.Fatal(err)
	}
	defer k.Close()
	job, err := k.Start(t.Context(), l)
	if err != nil {
		t.Fatal(err)
	}
	defer job.Release()
	if err := job.Run(0, job.Units()); errors.As(err, new(*launch.Trap)) {
		return nil
	} else if err != nil {
		t.Fatal(err)
	}
	return memory
}

// TestPipeline runs the pipeline up to a pass, and measures on both sides of it.
func TestPipeline(t *testing.T) {
	pipeline, tested := slices.Concat([]opt.Pass{opt.Tidy}, opt.Early, opt.Late), map[string]bool{}
	opt.LowerRelays(t)
	for _, c := range cases {
		config, f := c.config, lower(t, c.body)
		config.After, config.Small, tested[c.pass] = irtext.Verify, func(int) bool { return true }, true
		want := interpret(t, f.Clone(), config)
		run := func(passes ...opt.Pass) int {
			config.Run(f, passes...)
			if got := interpret(t, f.Clone(), config); !slices.Equal(got, want) {
				t.Errorf("%s\ngave %v\nwant %v", c.body, got, want)
			}
			return c.measure(f)
		}
		i := slices.IndexFunc(pipeline, func(p opt.Pass) bool { return p.Name == c.pass })
		if before, after := run(pipeline[:i]...), run(pipeline[i]); before != c.before || after != c.after {
			t.Errorf("%s took %s from %d to %d, want from %d to %d:\n%v", c.pass, c.body, before, after, c.before, c.after, f.Listing())
		}
		run(pipeline[i+1:]...)
	}
	for _, p := range pipeline {
		if !tested[p.Name] {
			t.Errorf("the pass %s has no case", p.Name)
		}
	}
}

func TestVerifyingNamesThePass(t *testing.T) {
	spoil := opt.Pass{Name: "spoil", Run: func(f *ir.Func, _ *opt.Config) bool {
		f.Blocks[0].Values[0].Op = ir.OpInvalid
		return false
	}}
	defer func() {
		if text, _ := recover().(string); !strings.HasPrefix(text, "after spoil: ") {
			t.Errorf("got %q", text)
		}
	}()
	(&opt.Config{After: irtext.Verify}).Run(lower(t, "a[id] = n;"), opt.Tidy, spoil)
}
