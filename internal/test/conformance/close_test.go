package conformance

import (
	"context"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

// endlessSource says that it has started, and never ends.
const endlessSource = `kernel void k(global volatile int *p) { for (;;) p[0] = 1; }`

func TestCloseStopsEndlessKernels(t *testing.T) {
	if runtime.GOARCH == "wasm" {
		t.Skip("WebAssembly has one thread, so nothing can call Close")
	}
	type launcher func(r *rig, ctx context.Context, started *atomic.Bool) error
	spin := func(w *cleat.Work, started *atomic.Bool) {
		started.Store(true)
		<-w.Context().Done()
	}
	inSource := func(items int) launcher {
		return func(r *rig, ctx context.Context, started *atomic.Bool) error {
			k, flag := r.kernel(endlessSource), Must(cleat.Alloc[int32](r.dev, 1))
			go flag.Map(r.ctx, func(p []int32) error {
				for atomic.LoadInt32(&p[0]) == 0 {
					runtime.Gosched()
				}
				started.Store(true)
				return nil
			})
			return k.Run(ctx, cleat.Grid(items), flag)
		}
	}
	for name, launch := range map[string]launcher{
		"one item":   inSource(1),
		"many items": inSource(1 << 16),
		"Go": func(r *rig, ctx context.Context, started *atomic.Bool) error {
			Check(r, r.dev.Register("spin", func(w *cleat.Work) { spin(w, started) }))
			return Must(r.program("").Kernel("spin")).Run(ctx, cleat.Grid(4))
		},
	} {
		t.Run(name, func(t *testing.T) {
			if raceDetector && name != "Go" {
				t.Skip("watching the flag is a race")
			}
			for _, ctx := range []context.Context{context.Background(), t.Context()} {
				r := builtinRig(t)
				var started atomic.Bool
				ended := make(chan error)
				go func() { ended <- launch(r, ctx, &started) }()
				for !started.Load() {
					runtime.Gosched()
				}
				Check(t, r.dev.Close())
				Is(t, <-ended, cleat.ErrClosed)
			}
		})
	}
}
