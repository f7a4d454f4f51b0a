package opencl

import (
	"context"
	"errors"
	"runtime"
	"unsafe"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// BuildBinary implements [driver.BinaryEngine].
func (d *Device) BuildBinary(ctx context.Context, binary []byte, opts *lang.Options, params lang.Signatures) (driver.Program, error) {
	if params.HasGoKernels() {
		opts = d.optionsForGo(opts, nil)
	}
	return d.buildBinary(ctx, binary, opts, params)
}

func (d *Device) buildBinary(ctx context.Context, binary []byte, opts *lang.Options, params lang.Signatures) (*program, error) {
	flags, err := d.buildFlags(opts)
	if err != nil {
		return nil, err
	}
	if strs.Contains(string(binary), "printf") {
		d.mayPrint.Store(true)
	}
	p := &program{d: d, exact: func() lang.Signatures { return params }, stored: params}
	create := func() (cl.Program, error) {
		return cl.CreateProgramWithBinary(d.context, []cl.DeviceID{d.id}, [][]byte{binary}, nil)
	}
	return p.await(ctx, create, func() error {
		err := p.build(nil, flags)
		if err == nil && len(p.names) == 0 && len(params) > 0 {
			return errors.New("the driver found no kernels in the binary")
		}
		return err
	})
}

// Binary implements [driver.BinaryProgram].
func (p *program) Binary() (binary []byte, err error) {
	err = p.d.call(func() error {
		size, err := cl.InfoValue[uint](cl.GetProgramInfo, p.handle, cl.PROGRAM_BINARY_SIZES)
		if err != nil {
			return err
		}
		if size == 0 {
			return errors.New("the driver gives no binary")
		}
		binary = make([]byte, size)
		var pin runtime.Pinner
		defer pin.Unpin()
		first := &binary[0]
		pin.Pin(first)
		return cl.GetProgramInfo(p.handle, cl.PROGRAM_BINARIES, uint(unsafe.Sizeof(first)), unsafe.Pointer(&first), nil)
	})
	return binary, err
}

// complete reports whether stored parameters leave nothing to ask the driver.
// An Unknown type without a name is one that depends on a vendor's macro.
func complete(params []lang.Param, n uint32) bool {
	return len(params) == int(n) &&
		!lists.Any(params, func(p lang.Param) bool { return p.Type.Kind == lang.Unknown && p.Type.Name == "" })
}
