package gofunc

import (
	"context"
	"encoding/binary"
	"math"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/kern"
)

type kernel struct {
	sig     *driver.Signature
	visible []int // the parameters of sig that the Go function has
	binder  reflect.Value
	files   fileNames
}

func (k *kernel) Signature() *driver.Signature { return k.sig }

// Run stops between items and at barriers. Nothing can stop Go code elsewhere.
func (k *kernel) Run(ctx context.Context, l *driver.Launch) error {
	stopped, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if l.Life != nil {
		if l.Life.Err() != nil {
			return context.Cause(l.Life)
		}
		defer context.AfterFunc(l.Life, func() { stop(context.Cause(l.Life)) })()
	}
	r := newRun(k, l, stopped.Done())
	args, written := k.arguments(l.Args)

	// The race detector sees no order between workers that share no counter, so each
	// takes every nth group. There are two even on one core.
	var workers sync.WaitGroup
	n := min(max(runtime.GOMAXPROCS(0), 2), r.groups)
	for first := range n {
		workers.Go(func() { r.work(args, first, n) })
	}
	workers.Wait()

	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case stopped.Err() != nil:
		return context.Cause(stopped)
	case r.fault != nil:
		return r.fault
	}
	for _, m := range written {
		m.store()
	}
	return nil
}

// arguments returns the arguments in their Go types, and the images that the kernel
// may write. Local memory is left to each worker.
func (k *kernel) arguments(given []driver.Arg) (args []reflect.Value, written []*image) {
	args = make([]reflect.Value, len(k.visible))
	for n, i := range k.visible {
		a, t := &given[i], k.binder.Type().In(n)
		data := unsafe.Pointer(unsafe.SliceData(a.Data))
		switch {
		case a.Kind == driver.ArgLocal:
		case a.Kind == driver.ArgValue:
			args[n] = reflect.NewAt(t, data).Elem()
		case a.Image != nil:
			m := loadImage(a.Image, a.Data)
			args[n] = imageTypes()[t](m)
			if a.Writable {
				written = append(written, m)
			}
		default:
			args[n] = reflect.SliceAt(t.Elem(), data, len(a.Data)/int(t.Elem().Size()))
		}
	}
	return args, written
}

// A run is one launch.
type run struct {
	*kernel
	given         []driver.Arg
	grid          kern.Group
	groups, items int // items is for one group

	// The fault that is reported is the first in the order of the items, whatever
	// the timing. limit is its turn, and later items need not start.
	limit atomic.Int64
	mu    sync.Mutex
	fault *lang.Fault
}

func newRun(k *kernel, l *driver.Launch, done <-chan struct{}) *run {
	r := &run{kernel: k, given: l.Args, grid: kern.Group{Size: l.Local, Offset: l.Offset, Done: done}, groups: 1, items: 1}
	if l.Local[0] == 0 {
		r.grid.Size = chooseLocal(l.Global, min(64, k.sig.MaxGroupSize))
	}
	for dim, size := range r.grid.Size {
		r.grid.Count[dim] = l.Global[dim] / size
		r.groups *= r.grid.Count[dim]
		r.items *= size
	}
	r.limit.Store(math.MaxInt64)
	return r
}

// chooseLocal returns a size of at most that many items which divides the grid.
func chooseLocal(global [3]int, most int) (local [3]int) {
	for dim := range local {
		local[dim] = most
		for global[dim]%local[dim] != 0 {
			local[dim]--
		}
		most /= local[dim]
	}
	return local
}

// work runs the groups first, first+step and so on.
func (r *run) work(shared []reflect.Value, first, step int) {
	args := slices.Clone(shared)
	var locals []reflect.Value
	for n, i := range r.visible {
		if r.given[i].Kind == driver.ArgLocal {
			length := int(binary.LittleEndian.Uint64(r.given[i+1].Data)) // the hidden parameter
			args[n] = reflect.MakeSlice(r.binder.Type().In(n), length, length)
			locals = append(locals, args[n])
		}
	}
	call := r.binder.Call(args)[0].Interface().(func(kern.Item))

	g := r.grid
	for index := first; index < r.groups && r.wanted(r.turn(index, 0)); index += step {
		for _, local := range locals {
			local.Clear()
		}
		g.Index = [3]int{index % g.Count[0], index / g.Count[0] % g.Count[1], index / g.Count[0] / g.Count[1]}
		g.Run(func(it kern.Item) { r.item(call, index, it) })
	}
}

// turn orders faults. A group has twice as many turns as items, the later ones for
// barriers that failed, since a panic in the group fails those too.
func (r *run) turn(group, place int) int64 { return 2*int64(group)*int64(r.items) + int64(place) }

func (r *run) wanted(turn int64) bool {
	select {
	case <-r.grid.Done:
		return false
	default:
		return turn < r.limit.Load()
	}
}

// item calls the kernel for one item.
func (r *run) item(call func(kern.Item), group int, it kern.Item) {
	turn := r.turn(group, (it.Local(2)*r.grid.Size[1]+it.Local(1))*r.grid.Size[0]+it.Local(0))
	if !r.wanted(turn) {
		return
	}
	defer func() {
		if p := recover(); p != nil {
			r.fail(turn, r.files.fault(p, it))
		}
	}()
	call(it)
}

func (r *run) fail(turn int64, f *lang.Fault) {
	if f.Kind == lang.DivergentBarrier {
		turn += int64(r.items)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if turn < r.limit.Load() {
		r.fault = f
		r.limit.Store(turn)
	}
}
