package jit

import (
	"context"

	"github.com/cleat-go/cleat/internal/ir/launch"
)

// A repeater is a kernel that is given the same launch every time. A key depends on
// nothing that a launch's buffers hold, so it need not describe the launch again.
type repeater struct {
	*kernel
	last *variant // which has its code, and so stays listed until the kernel is closed
}

// Repeater returns k for use by one goroutine at a time, with one launch whose grid,
// values and memory never change. It is not to be closed.
func (k *kernel) Repeater() launch.Kernel { return &repeater{kernel: k} }

func (r *repeater) Start(ctx context.Context, l *launch.Launch) (launch.Job, error) {
	if j := r.lastJob(); j != nil {
		j.begin(l)
		return j, nil
	}
	j, err := r.kernel.Start(ctx, l)
	if err == nil {
		r.last = j.(*job).variant
	}
	return j, err
}

// lastJob returns a job of the last variant, or nil if there is none or it has lost a bet.
func (r *repeater) lastJob() *job {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.last == nil || r.last.key.lost != r.lost {
		return nil
	}
	return r.jobOf(r.last)
}
