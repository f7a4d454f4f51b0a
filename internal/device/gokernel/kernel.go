package gokernel

import (
	"context"
	"encoding/binary"
	"slices"
	"sync"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/kern"
)

type kernel struct {
	inner   driver.Kernel
	d       *Device
	sig     driver.Signature
	reports bool // it takes a fault record; otherwise the back end makes Go's checks
}

func (k *kernel) Signature() *driver.Signature { return &k.sig }

func (k *kernel) Run(ctx context.Context, l *driver.Launch) error {
	if !k.reports {
		full := k.complete(l, nil)
		defer full.release()
		return inGoTerms(k.inner.Run(ctx, &full.Launch))
	}
	r, err := k.d.takeRecord()
	if err != nil {
		return err
	}
	full := k.complete(l, r)
	defer full.release()
	source := r.buffer
	if r.mirror != nil {
		full.Mirror, source = r.mirror, r.mirror
	}
	if err = inGoTerms(k.inner.Run(ctx, &full.Launch)); err == nil {
		err = r.read(ctx, source)
	}
	if err != nil {
		r.close() // it has a fault, or a kernel that is still running may yet write one
		return err
	}
	k.d.putRecord(r)
	return nil
}

// A fullLaunch has the arguments that the back end's kernel takes. They are
// pooled, so that a launch allocates nothing.
type fullLaunch struct {
	driver.Launch
	values []byte // backs the lengths and the samplers
}

var fullLaunches = sync.Pool{New: func() any { return new(fullLaunch) }}

var noFault [4]byte

// complete adds the lengths and the record, which is nil unless the kernel reports.
func (k *kernel) complete(l *driver.Launch, r *record) *fullLaunch {
	full := fullLaunches.Get().(*fullLaunch)
	args, values := full.Args, slices.Grow(full.values[:0], 8*len(l.Args))
	for i := range l.Args {
		a, t := &l.Args[i], k.sig.Params[i].Type
		if t.Kind == lang.Sampler {
			start := len(values)
			values = appendSampler(values, a.Sampler)
			args = append(args, driver.Arg{Kind: driver.ArgValue, Data: values[start:]})
			continue
		}
		if args = append(args, *a); t.Kind != lang.Pointer {
			continue
		}
		bytes := max(len(a.Data), a.Size) // a slice has the one, and other memory the other
		values = binary.LittleEndian.AppendUint64(values, uint64(bytes/t.Elem.Size))
		args = append(args, driver.Arg{Kind: driver.ArgValue, Data: values[len(values)-8:]})
	}
	last := driver.Arg{Kind: driver.ArgValue, Data: noFault[:]}
	if r != nil {
		last = driver.Arg{Kind: driver.ArgMemory, Writable: true, Region: whole(r.buffer)}
	}
	full.Launch = *l
	full.Args, full.values = append(args, last), values
	return full
}

// appendSampler appends the bytes of a [kern.Sampler].
func appendSampler(to []byte, s driver.Sampler) []byte {
	var normalized, linear byte
	if s.Normalized {
		normalized = 1
	}
	if s.Linear {
		linear = 1
	}
	address := [...]kern.Addressing{
		driver.AddressNone: kern.NoAddressing, driver.AddressClampToEdge: kern.ClampToEdge, driver.AddressClamp: kern.ClampToBorder,
		driver.AddressRepeat: kern.Repeat, driver.AddressMirroredRepeat: kern.MirroredRepeat,
	}
	return append(to, normalized, linear, byte(address[s.Address]))
}

//go:noinline
func (l *fullLaunch) release() {
	clear(l.Args)
	l.Launch = driver.Launch{Args: l.Args[:0]}
	fullLaunches.Put(l)
}
