package kernelgen

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/cleat-go/cleat"
)

// An Outcome is what a launch left behind.
type Outcome struct {
	Fault *cleat.Fault
	data  [][]byte // by argument
}

// Run compiles c and launches it several times, each from the same arguments,
// since an engine may specialise a kernel that it has seen before.
func (c *Case) Run(ctx context.Context, dev *cleat.Device, launches int) ([]Outcome, error) {
	return c.RunFrom(ctx, dev, cleat.Text(c.Source()), launches)
}

// RunFrom is Run with c's source in another form.
func (c *Case) RunFrom(ctx context.Context, dev *cleat.Device, source cleat.Source, launches int) ([]Outcome, error) {
	var options []cleat.BuildOption
	if c.Modern {
		options = append(options, cleat.Standard("2.0"), cleat.NonUniformGroups())
	}
	if c.FastMath {
		options = append(options, cleat.FastMath())
	}
	if c.Lenient {
		options = append(options, cleat.LenientBounds())
	}
	program, err := dev.Compile(ctx, source, options...)
	if err != nil {
		return nil, err
	}
	defer program.Close()
	k, err := program.Kernel("k")
	if err != nil {
		return nil, err
	}
	defer k.Close()
	outcomes := make([]Outcome, launches)
	for i := range outcomes {
		if err := c.launch(ctx, k, &outcomes[i]); err != nil {
			return nil, err
		}
	}
	return outcomes, nil
}

func (c *Case) launch(ctx context.Context, k *cleat.Kernel, o *Outcome) error {
	var args []any
	for _, a := range c.Args {
		data := slices.Clone(a.Data)
		o.data = append(o.data, data)
		if a.LocalBytes > 0 {
			args = append(args, cleat.Local[cleat.Raw](a.LocalBytes))
		} else {
			args = append(args, unsafe.Slice((*cleat.Raw)(unsafe.SliceData(data)), len(data)))
		}
	}
	err := k.Run(ctx, cleat.Grid(c.Global...).Local(c.Local...).Offset(c.Offset...), args...)
	if errors.As(err, &o.Fault) {
		return nil
	}
	return err
}

// Compare returns nil if two outcomes agree, and else their first difference.
// Engines may find different faults in one launch, so only the kind must agree.
func (c *Case) Compare(got, want Outcome) error {
	switch {
	case got.Fault != nil && want.Fault != nil && got.Fault.Kind == want.Fault.Kind:
		return nil
	case got.Fault != nil || want.Fault != nil:
		return fmt.Errorf("got the fault %v, want %v", got.Fault, want.Fault)
	}
	for i, a := range c.Args {
		if bytes.Equal(got.data[i], want.data[i]) {
			continue
		}
		size := max(a.floatSize, 1)
		for at := 0; at < len(a.Data); at += size {
			x, y := got.data[i][at:], want.data[i][at:]
			if !bytes.Equal(x[:size], y[:size]) && !(isNaN(x[:size]) && isNaN(y[:size])) {
				n := min(len(x), 16)
				return fmt.Errorf("from byte %d, %s holds %x, want %x", at, a.Name, x[:n], y[:n])
			}
		}
	}
	return nil
}

func isNaN(b []byte) bool {
	switch len(b) {
	case 4:
		return math.IsNaN(float64(math.Float32frombits(binary.LittleEndian.Uint32(b))))
	case 8:
		return math.IsNaN(math.Float64frombits(binary.LittleEndian.Uint64(b)))
	}
	return false
}
