//go:build linux

package faulty

import (
	"context"
	"errors"
	"fmt"
	"os"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cl"
)

func openPool() *cleat.Pool { return must(cleat.OpenPool(cleat.Select("pocl"))) }

func warmUp(t *testing.T, pool *cleat.Pool) {
	check(t, pool.Do(t.Context(), func(ctx context.Context, dev *cleat.Device) error {
		_, err := compiled(ctx, dev)
		return err
	}))
}

var faults = []struct {
	status  cl.Error
	forever bool
}{
	{cl.MEM_OBJECT_ALLOCATION_FAILURE, false},
	{cl.OUT_OF_RESOURCES, true},
	{cl.DEVICE_NOT_AVAILABLE, false},
}

// TestFaultAtEveryCall fails the first driver call of a job, then the second,
// and so on until the job makes no more. The pool has the built-in device to
// fall back on, so every result must be right.
func TestFaultAtEveryCall(t *testing.T) {
	jobs := []struct {
		name string
		run  job
	}{
		{"opening and building", nil},
		{"small slices", onSlices(items)},
		{"large slices", onSlices(1 << 20)},
		{"queue", onQueue},
		{"image", onImage},
		{"tiles", inTiles(24, 20, 3000, nil)},
		{"tiles in place", inPlace},
	}
	onFixture(t, func(t *testing.T, f fixture) {
		// PoCL starts LLVM anew whenever it has had no context.
		defer must(cleat.Open(cleat.Select("pocl"))).Close()
		anchored := f.objects()
		functions, runs := map[string]bool{}, 0
		for j, job := range jobs {
			// The first job covers building, so the others may load a binary.
			if j == 1 {
				t.Setenv("CLEAT_CACHE", t.TempDir())
				pool := openPool()
				for _, job := range jobs[1:] {
					check(t, job.run(t.Context(), pool))
				}
				check(t, pool.Close())
			}
			if job.run == nil && os.Getenv("FAULTY_DISCRETE") == "" && !*all {
				continue // a GPU makes the same calls
			}
			for at := 1; ; at++ {
				// Between its first probe and its seams, the check of a stream makes
				// the same few calls over and over.
				repeats := job.name == "tiles" && 50 < at && at < 280
				if repeats && at%13 != 0 && !*all {
					continue
				}
				// The faults take turns, or with -all each has every call.
				var name string
				for i, fault := range faults {
					if !*all && i != (at+j)%len(faults) {
						continue
					}
					name = withFault(t, f, anchored, job.run, func() { f.fail(at, fault.status, fault.forever) }, fmt.Sprintf("%s, %v at call %d", job.name, fault.status, at))
					functions[name], runs = true, runs+1
				}
				if name == "" {
					t.Logf("%s: %d calls", job.name, at-1)
					break
				}
			}
		}
		t.Logf("%d runs, with faults in %d functions", runs, len(functions)-1)
		if len(functions) < 20 {
			t.Errorf("faults reached only %v", functions)
		}
	})
}

// withFault runs a job on a new pool, and names the function that failed. For
// a nil job, the fault is armed before the pool is opened.
func withFault(t *testing.T, f fixture, objects int, run job, arm func(), when string) (function string) {
	var pool *cleat.Pool
	if run == nil {
		arm()
		pool, run = openPool(), onSlices(items)
	} else {
		pool = openPool()
		warmUp(t, pool)
		arm()
	}
	err := run(t.Context(), pool)
	status := pool.Status()
	check(t, pool.Close())
	f.wantObjects(t, objects, when)
	function = f.heal()
	if err != nil {
		t.Fatalf("%s (%s): %v", when, function, err)
	}
	if function == "" && (status[0].Failed > 0 || status[1].Done > 0) {
		t.Fatalf("with no fault, the driver did not do the job: %+v", status[0].LastError)
	}
	return function
}

func TestFullDevice(t *testing.T) {
	onFixtureAs(t, "gpu", func(t *testing.T, f fixture) {
		pool := openPool()
		f.limit(1 << 20)
		check(t, onSlices(1<<18)(t.Context(), pool))
		if s := pool.Status(); !errors.Is(s[0].LastError, cleat.ErrOutOfMemory) || s[1].Done != 1 {
			t.Errorf("a job over the device's memory: %+v", s)
		}
		// Each fits only once the spare buffers of the one before have gone.
		for n := 1 << 16; n < 1<<16+4*items; n += items {
			check(t, onSlices(n)(t.Context(), pool))
		}
		// There is room for some of the slots.
		check(t, inTiles(512, 1024, 2<<20, nil)(t.Context(), pool))
		if s := pool.Status(); s[1].Done != 1 {
			t.Errorf("jobs that fit fell back: %v", s[0].LastError)
		}
		check(t, pool.Close())
		f.wantObjects(t, 0, "at the end")
	})
}
