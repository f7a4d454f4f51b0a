package cleat_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cleat-go/cleat"
)

// poolKernel builds, on any device, a source whose kernel is named k.
func poolKernel(source string) func(context.Context, *cleat.Device) (*cleat.Kernel, error) {
	return cleat.OncePerDevice(func(ctx context.Context, dev *cleat.Device) (*cleat.Kernel, error) {
		p, err := dev.Compile(ctx, cleat.Text(source))
		if err != nil {
			return nil, err
		}
		defer p.Close()
		return p.Kernel("k")
	})
}

// pool returns a pool of the rig's device and the built-in one.
func (r *rig) pool() *cleat.Pool {
	p := must(cleat.OpenPool(cleat.Select(fmt.Sprint(r.info.Index))))
	r.Cleanup(func() { p.Close() })
	return p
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
		for _, s := range cleat.MockPool(t, selection, 2, nil).Status() {
			got = append(got, s.Device.Index)
		}
		equal(t, got, want...)
	}
}

func TestPoolRetriesFromFirstValues(t *testing.T) {
	p, add := cleat.MockPool(t, "", 2, nil), poolKernel(addSource)
	v, out := []int32{1, 2}, []int32{7}
	check(t, p.Do(t.Context(), func(ctx context.Context, dev *cleat.Device) error {
		k := must(add(ctx, dev))
		check(t, errors.Join(k.Run(ctx, cleat.Grid(2), v, 10), k.Run(ctx, cleat.Grid(1), out, 5), dev.Close()))
		if index(dev) != 0 {
			return fmt.Errorf("wrapped: %w", cleat.ErrOutOfMemory)
		}
		return nil
	}, cleat.InOut(v), cleat.Out(out)))
	equal(t, append(v, out...), 11, 12, 5)
	s := p.Status()
	equal(t, []int{s[0].Failed, s[1].Failed, s[2].Done, s[0].Running}, 1, 1, 1, 0)
	is(t, s[0].LastError, cleat.ErrOutOfMemory)
	equal(t, must(visits(t, p, nil)), 1) // a job's Close did not close it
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
			return second(cleat.Alloc[[1 << 20]byte](d, 1<<30))
		}},
		"group": {2, func(ctx context.Context, k *cleat.Kernel, _ *cleat.Device) error {
			return k.Run(ctx, cleat.Grid(1<<20).Local(1<<20), []int32{0}, 1)
		}},
		"build": {2, func(ctx context.Context, _ *cleat.Kernel, d *cleat.Device) error {
			return second(d.Compile(ctx, cleat.Text("?")))
		}},
	} {
		p, calls := cleat.MockPool(t, "", 1, nil), 0
		for range 4 {
			err := p.Do(t.Context(), func(ctx context.Context, dev *cleat.Device) error {
				calls++
				return c.job(ctx, must(add(ctx, dev)), dev)
			})
			refused(t, err)
		}
		if aside := p.Status()[0].SetAside; calls != 4*c.calls || aside {
			t.Errorf("%s: %d calls, want %d; set aside: %v", name, calls, 4*c.calls, aside)
		}
	}
}

func TestPoolSetsAside(t *testing.T) {
	var broken atomic.Bool
	p := cleat.MockPool(t, "", 1, &broken)
	for range 3 {
		equal(t, must(visits(t, p, cleat.ErrOutOfMemory)), 1, 0)
	}
	equal(t, must(visits(t, p, nil)), 0)
	equal(t, []bool{p.Status()[0].SetAside}, true)

	p.EndRests()
	equal(t, must(visits(t, p, cleat.ErrOutOfMemory)), 1, 0) // one failed trial is enough
	equal(t, must(visits(t, p, nil)), 0)
	p.EndRests()
	equal(t, must(visits(t, p, nil)), 1)
	equal(t, []bool{p.Status()[0].SetAside}, false)

	// A lost device is set aside at once, and opened again when it can be.
	broken.Store(true)
	equal(t, must(visits(t, p, cleat.ErrDeviceLost)), 1, 0)
	for p.EndRests(); errors.Is(p.Status()[0].LastError, cleat.ErrDeviceLost); time.Sleep(time.Millisecond) {
		equal(t, must(visits(t, p, nil)), 0)
	}
	broken.Store(false)
	for p.EndRests(); must(visits(t, p, nil))[0] != 1; {
		time.Sleep(time.Millisecond)
	}
	equal(t, []bool{p.Status()[0].SetAside}, false)
}

func TestPoolSharesEquals(t *testing.T) {
	p := cleat.MockPool(t, "", 2, nil)
	check(t, p.Do(t.Context(), func(_ context.Context, dev *cleat.Device) error {
		equal(t, append(must(visits(t, p, nil)), index(dev)), 2, 1)
		return nil
	}))
}

func TestPoolClose(t *testing.T) {
	p := cleat.MockPool(t, "", 1, nil)
	var kept *cleat.Device
	check(t, p.Do(t.Context(), func(_ context.Context, dev *cleat.Device) error {
		kept = dev
		return errors.Join(p.Close(), p.Close(), second(cleat.Alloc[int32](dev, 1)))
	}))
	is(t, second(cleat.Alloc[int32](kept, 1)), cleat.ErrClosed)
	is(t, second(visits(t, p, nil)), cleat.ErrClosed)
	is(t, second(visits(t, new(cleat.Pool), nil)), cleat.ErrClosed)
}

func TestPoolRefuses(t *testing.T) {
	p := cleat.MockPool(t, "", 1, nil)
	dev := must(cleat.Open(cleat.Select("builtin")))
	defer dev.Close()
	never := func(context.Context, *cleat.Device) error { panic("the job ran") }
	refused(t, p.Do(t.Context(), nil), "job is nil")
	refused(t, p.Do(t.Context(), never, nil), "not a slice")
	refused(t, p.Do(t.Context(), never, must(cleat.Alloc[int32](dev, 1))), "Buffer", "not a slice")
	refused(t, p.Do(t.Context(), never, cleat.InOut([]*int{nil})), "pointer")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	is(t, p.Do(ctx, never), context.Canceled)
}

func TestOncePerDevice(t *testing.T) {
	var calls atomic.Int32
	get := cleat.OncePerDevice(func(context.Context, *cleat.Device) (int32, error) {
		if n := calls.Add(1); n > 1 {
			return n, nil
		}
		return 0, cleat.ErrOutOfMemory
	})
	a, b := must(cleat.Open(cleat.Select("builtin"))), must(cleat.Open(cleat.Select("builtin")))
	defer b.Close()
	is(t, second(get(t.Context(), a)), cleat.ErrOutOfMemory)
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() { equal(t, []int32{must(get(t.Context(), a))}, 2) })
	}
	wg.Wait()
	equal(t, []int32{must(get(t.Context(), b))}, 3)
	a.Close()
	is(t, second(get(t.Context(), a)), cleat.ErrClosed)
}

func TestGPUFullFallsBack(t *testing.T) {
	onGPUs(t, func(r *rig) {
		p, add, v := r.pool(), poolKernel(addSource), iota32(4)
		job := func(ctx context.Context, dev *cleat.Device) error {
			if err := must(add(ctx, dev)).Run(ctx, cleat.Grid(4), v, 1); err != nil || index(dev) == 0 {
				return err
			}
			scratch, err := cleat.Alloc[cleat.Raw](dev, int(r.info.MaxAlloc))
			return errors.Join(err, scratch.Close())
		}
		// Another context takes so much that the scratch cannot fit.
		var held []*cleat.Buffer[cleat.Raw]
		for left := r.info.GlobalMemory; left >= r.info.MaxAlloc*3/4; left -= r.info.MaxAlloc / 2 {
			held = append(held, must(cleat.Alloc[cleat.Raw](r.dev, int(r.info.MaxAlloc/2))))
		}
		r.Logf("holding %d of %d bytes", int64(len(held))*r.info.MaxAlloc/2, r.info.GlobalMemory)
		check(r, p.Do(r.ctx, job, cleat.InOut(v)))
		r.Log(p.Status()[0].LastError)
		is(r, p.Status()[0].LastError, cleat.ErrOutOfMemory)
		for _, b := range held {
			check(r, b.Close())
		}
		check(r, p.Do(r.ctx, job, cleat.InOut(v)))
		s := p.Status()
		equal(r, []int{s[0].Done, s[1].Done}, 1, 1)
		equal(r, v, 2, 3, 4, 5)
	})
}
