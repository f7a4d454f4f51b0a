package cleat_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

// perDevice is OncePerDevice for jobs that take its result for granted, though the failure
// of another tile may end their context at any time.
func perDevice[T any](build func(context.Context, *cleat.Device) (T, error)) func(context.Context, *cleat.Device) (T, error) {
	once := cleat.OncePerDevice(build)
	return func(ctx context.Context, dev *cleat.Device) (T, error) { return once(context.WithoutCancel(ctx), dev) }
}

// poolKernel builds, on any device, a source whose kernel is named k.
func poolKernel(source string) func(context.Context, *cleat.Device) (*cleat.Kernel, error) {
	return perDevice(func(ctx context.Context, dev *cleat.Device) (*cleat.Kernel, error) {
		p, err := dev.Compile(ctx, cleat.Text(source))
		if err != nil {
			return nil, err
		}
		defer p.Close()
		return p.Kernel("k")
	})
}

func index(dev *cleat.Device) int { return dev.Info().Index }

// visits runs a job that fails on device 1, and returns where it ran.
func visits(t *testing.T, p *cleat.Pool, failure error) (seen []int, err error) {
	err = p.Do(t.Context(), func(_ context.Context, dev *cleat.Device) error {
		if seen = append(seen, index(dev)); index(dev) == 1 {
			return failure
		}
		return nil
	})
	return seen, err
}

func TestPoolOrder(t *testing.T) {
	for selection, want := range map[string][]int{"": {1, 2, 0}, "2": {2, 0}, "builtin,gpu": {0, 1, 2}, "nothing,2,gpu": {2, 1, 0}} {
		var got []int
		for _, s := range cleat.MockPool(t, selection, 2).Status() {
			got = append(got, s.Device.Index)
		}
		Equal(t, got, want...)
	}
}

func TestPoolRetriesFromFirstValues(t *testing.T) {
	p, add := cleat.MockPool(t, "", 2), poolKernel(addSource)
	v, out := []int32{1, 2}, []int32{7}
	Check(t, p.Do(t.Context(), func(ctx context.Context, dev *cleat.Device) error {
		k := Must(add(ctx, dev))
		Check(t, errors.Join(k.Run(ctx, cleat.Grid(2), v, 10), k.Run(ctx, cleat.Grid(1), out, 5), dev.Close()))
		if index(dev) != 0 {
			return fmt.Errorf("wrapped: %w", cleat.ErrOutOfMemory)
		}
		return nil
	}, cleat.InOut(v), cleat.Out(out)))
	Equal(t, append(v, out...), 11, 12, 5)
	s := p.Status()
	Equal(t, []int{s[0].Failed, s[1].Failed, s[2].Done, s[0].Running}, 1, 1, 1, 0)
	Is(t, s[0].LastError, cleat.ErrOutOfMemory)
	Equal(t, Must(visits(t, p, nil)), 1) // a job's Close did not close it
}

func TestPoolBlame(t *testing.T) {
	add := poolKernel(addSource)
	for name, c := range map[string]struct {
		calls int
		job   func(context.Context, *cleat.Kernel, *cleat.Device) error
	}{
		"argument": {1, func(ctx context.Context, k *cleat.Kernel, _ *cleat.Device) error {
			return k.Run(ctx, cleat.Grid(1), 1, 1)
		}},
		"fault": {1, func(ctx context.Context, k *cleat.Kernel, _ *cleat.Device) error {
			return k.Run(ctx, cleat.Grid(9), []int32{0}, 1)
		}},
		"own error": {1, func(context.Context, *cleat.Kernel, *cleat.Device) error { return errors.New("mine") }},
		"size": {2, func(_ context.Context, _ *cleat.Kernel, d *cleat.Device) error {
			return Second(cleat.Alloc[[1 << 20]byte](d, 1<<30))
		}},
		"group": {2, func(ctx context.Context, k *cleat.Kernel, _ *cleat.Device) error {
			return k.Run(ctx, cleat.Grid(1<<20).Local(1<<20), []int32{0}, 1)
		}},
		"build": {2, func(ctx context.Context, _ *cleat.Kernel, d *cleat.Device) error {
			return Second(d.Compile(ctx, cleat.Text("?")))
		}},
	} {
		p, calls := cleat.MockPool(t, "", 1), 0
		for range 4 {
			err := p.Do(t.Context(), func(ctx context.Context, dev *cleat.Device) error {
				calls++
				return c.job(ctx, Must(add(ctx, dev)), dev)
			})
			Refused(t, err)
		}
		if aside := p.Status()[0].SetAside; calls != 4*c.calls || aside {
			t.Errorf("%s: %d calls, want %d; set aside: %v", name, calls, 4*c.calls, aside)
		}
	}
}

func TestPoolSharesEquals(t *testing.T) {
	p := cleat.MockPool(t, "", 2)
	Check(t, p.Do(t.Context(), func(_ context.Context, dev *cleat.Device) error {
		Equal(t, append(Must(visits(t, p, nil)), index(dev)), 2, 1)
		return nil
	}))
}

func TestPoolClose(t *testing.T) {
	p := cleat.MockPool(t, "", 1)
	var kept *cleat.Device
	Check(t, p.Do(t.Context(), func(_ context.Context, dev *cleat.Device) error {
		kept = dev
		return errors.Join(p.Close(), p.Close(), Second(cleat.Alloc[int32](dev, 1)))
	}))
	Is(t, Second(cleat.Alloc[int32](kept, 1)), cleat.ErrClosed)
	Is(t, Second(visits(t, p, nil)), cleat.ErrClosed)
	Is(t, Second(visits(t, new(cleat.Pool), nil)), cleat.ErrClosed)
}

func TestPoolRefuses(t *testing.T) {
	p := cleat.MockPool(t, "", 1)
	dev := Must(cleat.Open(cleat.Select("builtin")))
	defer dev.Close()
	never := func(context.Context, *cleat.Device) error { panic("the job ran") }
	Refused(t, p.Do(t.Context(), nil), "job is nil")
	Refused(t, p.Do(t.Context(), never, nil), "not a slice")
	Refused(t, p.Do(t.Context(), never, Must(cleat.Alloc[int32](dev, 1))), "Buffer", "not a slice")
	Refused(t, p.Do(t.Context(), never, cleat.InOut([]*int{nil})), "pointer")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	Is(t, p.Do(ctx, never), context.Canceled)
}

func TestOncePerDevice(t *testing.T) {
	var calls atomic.Int32
	get := cleat.OncePerDevice(func(context.Context, *cleat.Device) (int32, error) {
		if n := calls.Add(1); n > 1 {
			return n, nil
		}
		return 0, cleat.ErrOutOfMemory
	})
	a, b := Must(cleat.Open(cleat.Select("builtin"))), Must(cleat.Open(cleat.Select("builtin")))
	defer b.Close()
	Is(t, Second(get(t.Context(), a)), cleat.ErrOutOfMemory)
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() { Equal(t, []int32{Must(get(t.Context(), a))}, 2) })
	}
	wg.Wait()
	Equal(t, []int32{Must(get(t.Context(), b))}, 3)
	a.Close()
	Is(t, Second(get(t.Context(), a)), cleat.ErrClosed)
}

const addSource = `kernel void k(global int *v, int add) { v[get_global_id(0)] += add; }`
