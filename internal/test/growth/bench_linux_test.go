package growth

import (
	"flag"
	"runtime"
	"runtime/metrics"
	"syscall"
	"testing"
	"time"

	. "github.com/cleat-go/cleat/internal/test/expect"
)

var repeats = flag.Int("repeats", 200, "the repetitions in the smaller kernel of BenchmarkGrowth")

// cost is what a compilation takes.
type cost struct {
	time            time.Duration // of the processor, with the collector's
	allocated, peak uint64        // in bytes; the peak is of the heap, with its garbage
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func metric(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func measure(work func()) (c cost) {
	const heap, allocated = "/memory/classes/heap/objects:bytes", "/gc/heap/allocs:bytes"
	runtime.GC()
	done, tick := make(chan struct{}), time.NewTicker(2*time.Millisecond)
	defer tick.Stop()
	before := cost{time: processorTime(), allocated: metric(allocated)}
	go func() {
		defer close(done)
		work()
	}()
	for {
		select {
		case <-tick.C:
			c.peak = max(c.peak, metric(heap))
		case <-done:
			return cost{processorTime() - before.time, metric(allocated) - before.allocated, max(c.peak, metric(heap))}
		}
	}
}

// BenchmarkGrowth reports what each shape costs with ten times the repetitions, and
// how many times more that is. It keeps the fastest run of each size.
func BenchmarkGrowth(b *testing.B) {
	for _, s := range shapes {
		b.Run(s.name, func(b *testing.B) {
			texts := [2]string{s.source(b, *repeats), s.source(b, 10**repeats)}
			var best [2]cost
			for b.Loop() {
				for i, text := range texts {
					if c := measure(func() { Must(compile(text)) }); best[i].time == 0 || c.time < best[i].time {
						best[i] = c
					}
				}
			}
			small, large := best[0], best[1]
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(large.time.Milliseconds()), "ms")
			b.ReportMetric(float64(large.peak>>20), "MiB")
			b.ReportMetric(float64(large.time)/float64(small.time), "x-time")
			b.ReportMetric(float64(large.peak)/float64(small.peak), "x-peak")
			b.ReportMetric(float64(large.allocated)/float64(small.allocated), "x-allocated")
		})
	}
}
