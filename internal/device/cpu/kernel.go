package cpu

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/cleat-go/cleat/internal/device/cpu/sched"
	"github.com/cleat-go/cleat/internal/device/cpu/turns"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/launch"
	"github.com/cleat-go/cleat/internal/ir/specialise"
	"github.com/cleat-go/cleat/internal/lang"
)

type kernel struct {
	program *program
	fn      *ir.Func
	sig     driver.Signature
	// seesGroups is false if nothing that it does depends on the local size.
	seesGroups bool
	special    []int          // the image and sampler parameters
	waiting    *turns.Waiting // nil unless its items may wait for each other

	variants atomic.Pointer[variant] // a list that grows at its head
	loading  sync.Mutex
	loaded   int // the variants so far
}

func newKernel(p *program, f *ir.Func, params []lang.Param) *kernel {
	k := &kernel{program: p, sig: driver.Signature{
		Name: f.Name, Params: params, RequiredLocal: f.GroupSize, MaxGroupSize: maxGroupSize, PreferredGroup: preferredMultiple}}
	var private int64
	for _, r := range f.Regions {
		if r.Origin == ir.Scratch && r.Space == lang.Local {
			k.sig.LocalMemory += int(r.Size)
		} else if r.Origin == ir.Scratch {
			private += r.Size
		}
	}
	traits := specialise.TraitsOf(f)
	k.seesGroups = traits.Grouped || traits.UsesGroups
	k.fn, k.waiting = turns.Arrange(f, p.checking)
	if specialise.TraitsOf(k.fn).Barriers {
		k.sig.MaxGroupSize = int(min(max(maxGroupPrivate/max(private, 1), 1), maxGroupSize))
	}
	for i, p := range f.Params {
		if p.Kind == ir.Image || p.Kind == ir.Sampler {
			k.special = append(k.special, i)
		}
	}
	return k
}

func (k *kernel) Signature() *driver.Signature { return &k.sig }

func (k *kernel) Run(ctx context.Context, l *driver.Launch) error {
	v, err := k.variantFor(l.Args)
	if err != nil {
		return err
	}
	b := v.bindings.Get().(*binding)
	defer v.bindings.Put(b)
	defer b.unbind(v.fn)
	b.setGrid(k, l)
	b.bind(v.fn, l.Args)
	return k.runBound(ctx, l.Life, v, v.code, b)
}

// runBound runs b with code, which is v's or stands for that.
func (k *kernel) runBound(ctx, life context.Context, v *variant, code launch.Kernel, b *binding) error {
	var pulse *launch.Pulse
	if k.waiting != nil {
		pulse = new(launch.Pulse)
		b.Regions[k.waiting.Pulse].Data = pulse.Bytes()
	}
	job, err := code.Start(ctx, &b.Launch)
	if err != nil {
		return err
	}
	if pulse == nil {
		err = sched.Run(ctx, life, job, b.Global[0]*b.Global[1]*b.Global[2], &v.pace)
	} else {
		err = sched.RunWaiting(ctx, life, job, pulse, k.starves(b.Local))
	}
	job.Release()
	if errors.Is(err, launch.ErrAgain) {
		return k.runBound(ctx, life, v, code, b)
	}
	// What was printed before a fault helps to explain it.
	printErr := b.print(k.program.settings.Output)
	if errors.Is(err, sched.ErrStuck) {
		return &lang.Fault{Kind: lang.OtherFault, Kernel: v.fn.Name, Access: lang.Access{Pos: v.fn.Position(k.waiting.Pos)},
			Detail: k.whyStuck(b.Local)}
	}
	if err != nil {
		return describeFault(v.fn, err)
	}
	return printErr
}

// starves reports whether, in groups of that size, a sub-group that waits holds up others.
func (k *kernel) starves(local [3]int64) bool {
	return k.waiting.Stays && local[0]*local[1]*local[2] > int64(k.fn.SubGroup)
}

func (k *kernel) whyStuck(local [3]int64) string {
	if k.starves(local) {
		return fmt.Sprintf("this loop waits in vain: with a sub-group function in it or after it, the later sub-groups of its group get no turn; "+
			"put a barrier in the loop or before it, or wait only for earlier sub-groups and groups, of which %d run at once", sched.MaxWaiting())
	}
	return fmt.Sprintf("%d groups all wait, and no more can run at once; launch fewer groups, or wait only for earlier ones", sched.MaxWaiting())
}

func (k *kernel) close() {
	for v := k.variants.Swap(nil); v != nil; v = v.next {
		v.code.Close()
	}
}
