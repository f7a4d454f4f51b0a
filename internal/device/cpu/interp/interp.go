// Package interp is the reference engine of the built-in device. It runs a
// kernel's IR one work-item at a time, in portable Go.
//
// A unit of work is a work-group. Its items run in order, each up to its next
// barrier, until all have returned; but see [ir.Func.InStep]. Local and private memory are zeroed for
// every group, so a result does not depend on which worker ran what before.
//
// An access is checked first for its bounds, then for a write to read-only
// memory, then for the alignment of an atomic. A lenient launch forgives only
// the first.
package interp

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/launch"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/errs"
)

// maxSaved bounds the bytes of registers that a group saves at a barrier.
const maxSaved = 256 << 20

// New returns a kernel that interprets f, which must be finished and have its
// image operations expanded. It only reads f.
func New(f *ir.Func) (launch.Kernel, error) { return newKernel(f, nil, nil) }

// NewChecking is like [New], but data races and reads of uninitialised local or
// private memory are faults too. A launch of its kernel is a single unit.
func NewChecking(f *ir.Func) (launch.Kernel, error) { return newKernel(f, newChecker, nil) }

// A Counter returns where to count the runs of the statement at a position.
type Counter func(lang.Position) *atomic.Int64

// NewCounting is like [NewChecking], and also counts each mark that is reached.
func NewCounting(f *ir.Func, counter Counter) (launch.Kernel, error) {
	return newKernel(f, newChecker, counter)
}

type kernel struct {
	*program
	newChecker func(*machine) monitor // nil outside the checking mode
	jobs       sync.Pool
	machines   sync.Pool
}

func newKernel(f *ir.Func, newChecker func(*machine) monitor, counter Counter) (launch.Kernel, error) {
	p, err := assemble(f, counter)
	if err != nil {
		return nil, err
	}
	k := &kernel{program: p, newChecker: newChecker}
	k.jobs.New = func() any { return &job{kernel: k} }
	k.machines.New = func() any { return newMachine(p) }
	return k, nil
}

func (k *kernel) Start(_ context.Context, l *launch.Launch) (launch.Job, error) {
	if need := 8 * int64(k.keptTo-k.keptFrom) * l.Local[0] * l.Local[1] * l.Local[2]; need > maxSaved {
		return nil, errs.Errorf("a group's values take %d bytes at a barrier, over the limit of %d; use smaller groups", need, maxSaved)
	}
	j := k.jobs.Get().(*job)
	j.launch, j.groups = l, l.Groups(0)*l.Groups(1)*l.Groups(2)
	j.stopped.Store(false)
	return j, nil
}

func (k *kernel) Close() {}

type job struct {
	kernel  *kernel
	launch  *launch.Launch
	groups  int64
	stopped atomic.Bool
}

func (j *job) Units() int64 {
	if j.kernel.newChecker != nil {
		return 1
	}
	return j.groups
}

func (j *job) Run(lo, hi int64) error {
	m := j.kernel.machines.Get().(*machine)
	defer j.kernel.machines.Put(m)
	m.bind(j.launch, &j.stopped)
	defer m.unbind()
	if j.kernel.newChecker != nil {
		m.checker = j.kernel.newChecker(m)
		lo, hi = lo*j.groups, hi*j.groups
	}
	for g := lo; g < hi && !j.stopped.Load(); g++ {
		if f := m.runGroup(g); f != nil {
			return f
		}
	}
	return nil
}

func (j *job) Stop() { j.stopped.Store(true) }

func (j *job) Release() {
	j.launch = nil
	j.kernel.jobs.Put(j)
}
