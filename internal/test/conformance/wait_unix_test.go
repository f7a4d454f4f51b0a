//go:build unix

package conformance

import (
	"context"
	"syscall"
	"testing"
	"time"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

func processTime() time.Duration {
	var u syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &u)
	return time.Duration(u.Utime.Nano() + u.Stime.Nano())
}

// BenchmarkWait measures, for a kernel of one second on the device that
// CLEAT_DEVICE selects, the share of a core that the whole process uses, and
// how long cancelling and closing take.
func BenchmarkWait(b *testing.B) {
	r := &rig{TB: b, ctx: b.Context(), dev: Must(cleat.Open())}
	defer r.dev.Close()
	k, rounds := r.slowKernel(time.Second)
	b.Run("sleep", func(b *testing.B) {
		out, before := Must(cleat.Alloc[uint32](r.dev, 1)), processTime()
		for b.Loop() {
			r.run(k, cleat.Grid(1), out, rounds)
		}
		b.ReportMetric(100*float64(processTime()-before)/float64(b.Elapsed()), "%core")
	})
	b.Run("cancel", func(b *testing.B) {
		var late time.Duration
		for b.Loop() {
			out := Must(cleat.Alloc[uint32](r.dev, 1))
			ctx, cancel := context.WithCancel(r.ctx)
			cancelled := make(chan time.Time, 1)
			time.AfterFunc(50*time.Millisecond, func() { cancelled <- time.Now(); cancel() })
			Is(b, k.Run(ctx, cleat.Grid(1), out, rounds), context.Canceled)
			Check(b, out.Close())
			late = max(late, time.Since(<-cancelled))
			r.run(k, cleat.Grid(1), []uint32{0}, 1)
		}
		b.ReportMetric(float64(late.Microseconds()), "worst-µs-to-return")
	})
}
