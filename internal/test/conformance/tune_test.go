package conformance

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

// tunable adds 1 to each element. WAY 0 is right but wastes time, 1 is right,
// 2 is wrong, 3 does not compile, and 4 is off by a rounding error.
const tunable = `#include "step.h"
#if WAY == 3
#error no such way
#endif
kernel void k(global float *v, global uint *seed, int rounds) {
	size_t i = get_global_id(0);
	uint x = seed[i];
	for (int n = 0; n < (WAY == 0 ? rounds : 0); n++) x = (x ^ (x >> 7)) * 1664525u;
	v[i] += WAY == 2 ? 2 : WAY == 4 ? STEP + 1e-4f : STEP + (x != 0);
}`

func tunableFiles(step string) fstest.MapFS {
	return fstest.MapFS{"k.cl": {Data: []byte(tunable)}, "step.h": {Data: []byte("#define STEP " + step)}}
}

func TestTune(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		if r.simulated() {
			r.Skip("it is too slow")
		}
		dir := r.TempDir()
		dev := r.open(cleat.CacheDir(dir))
		v, seed := make([]float32, 64), Must(cleat.Alloc[uint32](dev, 64))
		failures := map[string]error{}
		spec := cleat.TuneSpec{
			Source: cleat.File(tunableFiles("1"), "k.cl"), Kernel: "k",
			Locals: [][]int{{48}, {16}}, Defines: map[string][]any{"WAY": {0, 1, 2, 3}},
			Launch: func(cleat.Candidate) (cleat.Range, []any) { return cleat.Grid(len(v)), []any{v, seed, 200_000} },
			Report: func(t cleat.Trial) { failures[t.Candidate.String()] = t.Err },
		}
		tuned := Must(dev.Tune(r.ctx, spec))
		if tuned.String() != "WAY=1 local=16" || tuned.Cached || tuned.Time <= 0 || len(failures) != 8 {
			r.Fatalf("got %v in %v after %v", tuned, tuned.Time, failures)
		}
		Refused(r, failures["WAY=0 local=48"], "not a multiple")
		Refused(r, failures["WAY=2 local=16"], "v differs", "WAY=0 local=16", "element 0 has 2, not 1")
		Refused(r, failures["WAY=3 local=16"], "no such way")
		Equal(r, v, make([]float32, 64)...)
		r.run(tuned.Kernel, tuned.Range, v, seed, 0)
		Equal(r, v[62:], 1, 1)

		clear(failures)
		dev = r.open(cleat.CacheDir(dir))
		seed = Must(cleat.Alloc[uint32](dev, 64))
		again := Must(dev.Tune(r.ctx, spec))
		if !again.Cached || again.String() != tuned.String() || again.Time != tuned.Time || len(failures) > 0 {
			r.Errorf("the second time got %+v after %v", again, failures)
		}
		r.run(again.Kernel, again.Range, v, seed, 0)
		Equal(r, v[62:], 2, 2)
	})
}

func TestTuningIsForOneProblem(t *testing.T) {
	r := builtinRig(t, cleat.CacheDir(t.TempDir()))
	n := 64
	spec := cleat.TuneSpec{
		Source: cleat.File(tunableFiles("1"), "k.cl"), Kernel: "k", Defines: map[string][]any{"WAY": {0, 4}},
		Launch: func(cleat.Candidate) (cleat.Range, []any) {
			return cleat.Grid(n), []any{cleat.Out(make([]float32, n)), make([]uint32, n), 200_000}
		},
	}
	for _, step := range []struct {
		what   string
		change func()
		want   string
	}{
		{"first", func() {}, "WAY=0 false"},
		{"second", func() {}, "WAY=0 true"},
		{"tolerance", func() { spec.Tolerance = 1e-3 }, "WAY=4 false"},
		{"size", func() { n = 128 }, "WAY=4 false"},
		{"header", func() { spec.Source = cleat.File(tunableFiles("3"), "k.cl") }, "WAY=4 false"},
		{"nothing", func() {}, "WAY=4 true"},
		{"choices", func() { spec.Defines["WAY"] = []any{0, 1} }, "WAY=1 false"},
		{"force", func() { spec.Force = true }, "WAY=1 false"},
	} {
		step.change()
		tuned := Must(r.dev.Tune(r.ctx, spec))
		if got := fmt.Sprint(tuned, " ", tuned.Cached); got != step.want {
			t.Errorf("%s: got %s, want %s", step.what, got, step.want)
		}
	}
}

func TestTuneComparesEveryKindOfOutput(t *testing.T) {
	const source = `typedef struct { uchar tag; float3 at; } P;
	kernel void k(global P *p, global int *a, global const int *same, write_only image2d_t picture) {
		if (WAY == 1) ((global int *)p)[1] = ((global int *)p)[7] = 7; // padding
		p->at.x = WAY == 1 ? -NAN : NAN;
		p->tag += WAY == 2;
		a[0] += 1;
		a[1] = WAY == 1 ? 6 : same[0] + (WAY == 3);
		write_imagef(picture, (int2)(0), (float4)(WAY == 4 ? 1 : 0));
	}`
	type P struct {
		Tag uint8
		_   [15]byte
		At  cleat.Float3
	}
	r := builtinRig(t)
	whole := Must(cleat.Upload(r.dev, []int32{0, 5, 0}))
	view, picture := Must(whole.Slice(1, 3)), Must(cleat.AllocImage[float32](r.dev, cleat.ImageSpec{Width: 1, Height: 1}))
	var failures []error
	Must(r.dev.Tune(r.ctx, cleat.TuneSpec{
		Source: cleat.Text(source), Kernel: "k", Defines: map[string][]any{"WAY": {0, 1, 2, 3, 4, 5}},
		Launch: func(c cleat.Candidate) (cleat.Range, []any) {
			if c.Defines["WAY"] == 5 {
				return cleat.Grid(0), nil
			}
			return cleat.Grid(1), []any{[]P{{}}, view, view, picture}
		},
		Report: func(t cleat.Trial) { failures = append(failures, t.Err) },
	}))
	Equal(t, failures[:len(failures)-3], nil, nil)
	Refused(t, failures[2], "p differs")
	Refused(t, failures[3], "a differs", "element 1")
	Refused(t, failures[4], "picture differs")
	Equal(t, read[int32](r, whole), 0, 5, 0)
	Equal(t, read[float32](r, picture), 0, 0, 0, 0)
}

func TestTuneRefuses(t *testing.T) {
	r := builtinRig(t)
	base := cleat.TuneSpec{Source: cleat.Text(addSource), Kernel: "k", Launch: func(cleat.Candidate) (cleat.Range, []any) {
		return cleat.Grid(4), []any{make([]int32, 4), 1}
	}}
	many := make([]any, 1000)
	for want, change := range map[string]func(*cleat.TuneSpec){
		"no Launch":       func(s *cleat.TuneSpec) { s.Launch = nil },
		"tolerance":       func(s *cleat.TuneSpec) { s.Tolerance = -1 },
		"A has no values": func(s *cleat.TuneSpec) { s.Defines = map[string][]any{"A": {}} },
		"define A":        func(s *cleat.TuneSpec) { s.Defines = map[string][]any{"A": {1, nil}} },
		"more than 10000": func(s *cleat.TuneSpec) { s.Defines = map[string][]any{"A": many, "B": many, "C": many, "D": many} },
		`no kernel "j"`:   func(s *cleat.TuneSpec) { s.Kernel = "j" },
		"not a multiple":  func(s *cleat.TuneSpec) { s.Locals = [][]int{{3}} },
	} {
		spec := base
		change(&spec)
		Refused(t, Second(r.dev.Tune(r.ctx, spec)), want)
	}

	// A fault rules out its candidate alone.
	base.Defines, base.Source = map[string][]any{"AT": {9, 0}}, cleat.Text(`kernel void k(global int *v, int n) { v[AT] = n; }`)
	var fault *cleat.Fault
	base.Report = func(t cleat.Trial) { errors.As(t.Err, &fault) }
	if tuned := Must(r.dev.Tune(r.ctx, base)); tuned.String() != "AT=0" || fault == nil || fault.Index != 9 {
		t.Errorf("got %v after the fault %v", tuned, fault)
	}

	ctx, cancel := context.WithCancel(r.ctx)
	base.Report = func(cleat.Trial) { cancel() }
	Is(t, Second(r.dev.Tune(ctx, base)), context.Canceled)
}
