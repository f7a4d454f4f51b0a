package conformance

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

func goDeviceRig(t *testing.T) *rig { return builtinRig(t, cleat.Select("go")) }

// withProbes returns the kernels on the go device, and on the built-in one.
func withProbes(t *testing.T) (r *rig, original, translated *probes) {
	r = goDeviceRig(t)
	return r, Must(newProbes(r.ctx, r.dev)), Must(newProbes(r.ctx, builtinRig(t).dev))
}

func TestGoDeviceIsOnlyChosenByName(t *testing.T) {
	for selection, want := range map[string]string{"go": "go", " GO ,builtin": "go", "cleat": "builtin", "nothing,go": "go"} {
		Equal(t, []string{builtinRig(t, cleat.Select(selection)).info.Name}, want)
	}
	isGo := func(d cleat.DeviceInfo) bool { return d.Name == "go" }
	if slices.ContainsFunc(Must(cleat.Devices()), isGo) {
		t.Error("Devices lists it")
	}
	for selection, want := range map[string]bool{"go": true, "g": false, "cpu": false, "cleat": false} {
		pool := Must(cleat.OpenPool(cleat.Select(selection)))
		if slices.ContainsFunc(pool.Status(), func(s cleat.PoolStatus) bool { return isGo(s.Device) }) != want {
			t.Errorf("the pool for %q is %v", selection, pool.Status())
		}
		pool.Close()
	}
}

func TestGoDeviceRefuses(t *testing.T) {
	r := goDeviceRig(t)
	_, err := r.dev.Compile(r.ctx, cleat.Text(addSource))
	Is(t, err, errors.ErrUnsupported)
	Refused(t, err, "only calls Go functions")
	Is(t, Second(newProbes(r.ctx, r.dev, cleat.NonUniformGroups())), errors.ErrUnsupported)
	for _, binder := range []any{nil, 1, func([]int32) {}, func([]int8) func(int) { return nil }} {
		p := Must(r.dev.Compile(r.ctx, cleat.Translated("probes_test.go", _probesText, map[string]any{"overrun": binder})))
		Refused(t, Second(p.Kernel("overrun")), "run go generate")
	}
}

func TestGoDeviceHasTheSameGrid(t *testing.T) {
	r, original, translated := withProbes(t)
	items := func(k *probes, grid cleat.Range) []whereabouts {
		out := make([]whereabouts, 48)
		Check(t, k.Locate(r.ctx, grid, cleat.InOut([]int32{0}), cleat.Out(out)))
		slices.SortFunc(out, func(a, b whereabouts) int { return slices.Compare(a.Global[:], b.Global[:]) })
		return out
	}
	for _, grid := range []cleat.Range{
		cleat.Grid(48).Local(6).Offset(7), cleat.Grid(7, 6).Local(4, 2).RoundUp(), cleat.Grid(4, 6, 2).Local(2, 3, 1).Offset(1, 2, 3),
	} {
		Equal(t, items(original, grid), items(translated, grid)...)
	}
	// Each device chooses its own groups.
	got, want := items(original, cleat.Grid(3, 16)), items(translated, cleat.Grid(3, 16))
	if !slices.EqualFunc(got, want, func(a, b whereabouts) bool { return a.Global == b.Global && a.GlobalSize == b.GlobalSize }) {
		t.Errorf("got %v, want the items of %v", got, want)
	}
}

func TestGoDeviceGroupsAndQueues(t *testing.T) {
	r, k, _ := withProbes(t)
	x, sums, q := Must(cleat.Upload(r.dev, iota32(260))), Must(cleat.Alloc[int32](r.dev, 64)), Must(r.dev.NewQueue())
	Check(t, k.QueueOverrun(q, cleat.Grid(260), x))
	Check(t, k.QueueGroupSums(q, cleat.Grid(256).Local(4), cleat.Local[int32](5), Must(x.Slice(4, 260)), sums))
	Check(t, q.Wait(r.ctx))
	for group, sum := range read(r, sums) {
		Equal(t, []int32{sum}, int32(504000+16*group+26))
	}
}

func TestGoDeviceHasTheSameFaults(t *testing.T) {
	r, original, translated := withProbes(t)
	fault := func(err error) cleat.Fault {
		f, ok := errors.AsType[*cleat.Fault](err)
		if !ok {
			t.Fatalf("got %v, want a fault", err)
		}
		return *f
	}
	for way, want := range []string{"index out of range [2] with length 2", "integer divide by zero", "it was asked for", "empty list (called from probes_test.go:", "barrier"} {
		for _, item := range []int{0, 13, 31} {
			launch := func(k *probes) cleat.Fault {
				return fault(k.Mishap(r.ctx, cleat.Grid(32).Local(8), int32(way), int32(item), cleat.InOut(make([]int32, 2))))
			}
			got, same := launch(original), launch(translated)
			if got.Kind == cleat.DivergentBarrier { // any item of the group may be named
				got.WorkItem[0], same.WorkItem[0] = got.WorkItem[0]/8, same.WorkItem[0]/8
			}
			if got != same || !strings.Contains(got.Detail, want) {
				t.Errorf("got %v, want %v, with %q", &got, &same, want)
			}
		}
	}
	first := fault(original.Overrun(r.ctx, cleat.Grid(1000), cleat.InOut(make([]int32, 137))))
	Equal(t, first.WorkItem[:], 137, 0, 0)
	wantNoItemRunning(t)
}

// wantNoItemRunning fails if a goroutine is still in a kernel.
func wantNoItemRunning(t *testing.T) {
	stacks := make([]byte, 1<<20)
	if text := string(stacks[:runtime.Stack(stacks, true)]); strings.Contains(text, "probes_test.go") {
		t.Errorf("items are left:\n%s", text)
	}
}

func TestGoDeviceStops(t *testing.T) {
	for _, want := range []error{context.Canceled, cleat.ErrClosed} {
		t.Run(fmt.Sprint(want), func(t *testing.T) {
			r, k, _ := withProbes(t)
			ctx, cancel := context.WithCancel(r.ctx)
			defer cancel()
			rounds := make([]int32, 1)
			go func() {
				for atomic.LoadInt32(&rounds[0]) < 100 {
					runtime.Gosched()
				}
				if errors.Is(want, context.Canceled) {
					cancel()
				} else {
					r.dev.Close()
				}
			}()
			Is(t, k.Endless(ctx, cleat.Grid(1<<20).Local(8), cleat.InOut(rounds)), want)
			wantNoItemRunning(t)
		})
	}
}
