package jit_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	"github.com/cleat-go/cleat/internal/device/cpu/jit"
	"github.com/cleat-go/cleat/internal/front/clc"
	"github.com/cleat-go/cleat/internal/ir/launch"
	"github.com/cleat-go/cleat/internal/target/native/regalloc"
	"github.com/cleat-go/cleat/internal/target/native/spmd"
)

// A heldTarget generates code only once it is let go.
type heldTarget struct {
	jit.Target
	arrived   func()
	proceed   chan struct{}
	generated atomic.Int32
}

func (h *heldTarget) Generate(p *spmd.Program) *regalloc.Code {
	h.arrived()
	<-h.proceed
	h.generated.Add(1)
	return h.Target.Generate(p)
}

func TestCancellingDoesNotWaitForTheCompiler(t *testing.T) {
	onTargets(t, func(t *testing.T, target jit.Target) {
		program := must(clc.Compile("k.cl", "kernel void k(global uchar *p) { p[0] = 7; }", clc.Options{}))
		f := must(program.Lower(program.Kernels[0], clc.LowerOptions{}))
		ctx, cancel := context.WithCancel(t.Context())
		held := &heldTarget{Target: target, arrived: cancel, proceed: make(chan struct{})}
		k := must(jit.Compiler{Target: held}.Load(f))
		defer k.Close()
		one, p := [3]int64{1, 1, 1}, []byte{0}
		l := &launch.Launch{Grid: launch.Grid{Dims: 1, Global: one, Local: one}, Regions: []launch.Memory{{}, {Data: p, Number: 1}}}
		for range 2 { // the launch that starts the compiler, and one that finds it running
			if _, err := k.Start(ctx, l); !errors.Is(err, context.Canceled) {
				t.Fatalf("got %v", err)
			}
		}
		close(held.proceed)
		job := must(k.Start(t.Context(), l))
		err := job.Run(0, job.Units())
		if job.Release(); err != nil || p[0] != 7 || held.generated.Load() != 1 {
			t.Errorf("the kernel wrote %d (%v), after %d compilations", p[0], err, held.generated.Load())
		}
	})
}
