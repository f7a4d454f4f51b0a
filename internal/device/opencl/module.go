package opencl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/dynlib"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// symbol returns the driver's name for a kernel.
func (p *program) symbol(name string) (string, error) {
	var err error
	if p.translated != nil {
		name, err = p.translated.Symbols[name], p.translated.Errors[name]
	}
	return cmp.Or(p.symbols[name], name), err
}

// buildModule gives the module to the driver if it can, and else, or if the
// driver then fails, gives it OpenCL C.
func (d *Device) buildModule(ctx context.Context, m *front.Module, opts *lang.Options) (driver.Program, error) {
	if d.narrow {
		return nil, errNarrowModule
	}
	// Drivers crash on modules that make no sense, so this is also a check.
	translated, err := m.Translate()
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return nil, err
	}
	if m.Strict {
		strict := *opts
		strict.FastMath, opts = false, &strict
	}
	if m.Denormals && !d.keepsDenormals(m) {
		return nil, errs.Errorf("%w: the module has the execution mode DenormPreserve, and the device flushes denormal numbers to zero", errors.ErrUnsupported)
	}

	var p *program
	var refusal error
	if d.takesIL(m.Version) && d.hasInstructions(m) && !m.NeedsTranslation() {
		p, refusal = d.cached(ctx, m.Name, string(m.Bytes()), opts, func() (*program, error) { return d.buildIL(ctx, m, opts) })
	}
	if p == nil && err == nil && ctx.Err() == nil {
		p, err = d.buildTranslation(ctx, m, translated, *opts)
	}
	if refusal != nil && errors.Is(err, errors.ErrUnsupported) && p == nil {
		refusal = errs.Errorf("%w; nor does the driver take the module: %s", err, refusal.Error())
	}
	if p == nil {
		return nil, errs.First(ctx.Err(), refusal, err)
	}
	if refusal != nil {
		p.log += fmt.Sprintf("\n%s: note: built as OpenCL C, since the driver refused the module: %v", m.Name, refusal)
	}
	p.private = translated == nil || translated.Variables
	p.names, p.stored = m.KernelNames(), m.Signatures()
	return driver.Initialize(ctx, p, m.InitializerNames())
}

func (d *Device) takesIL(version int) bool {
	if d.version < 210 && !lists.Contains(d.Info().Extensions, "cl_khr_il_program") {
		return false
	}
	versions, _ := cl.InfoString(cl.GetDeviceInfo, d.id, cl.DEVICE_IL_VERSION)
	return lists.Contains(strings.Fields(versions), fmt.Sprintf("SPIR-V_%d.%d", version/100, version%100/10))
}

// hasInstructions reports whether the driver has the extensions that a module uses,
// among those that a translation does without.
func (d *Device) hasInstructions(m *front.Module) bool {
	return !lists.Any(m.Capabilities, func(c string) bool {
		return strs.HasPrefix(c, "DotProduct") && !lists.Contains(d.Info().Extensions, "cl_khr_integer_dot_product") ||
			strs.HasPrefix(c, "AtomicFloat") && !lists.Contains(d.Info().Extensions, "cl_ext_float_atomics")
	})
}

func (d *Device) buildIL(ctx context.Context, m *front.Module, opts *lang.Options) (*program, error) {
	flags, err := d.moduleFlags(opts)
	if err != nil {
		return nil, err
	}
	p := &program{d: d, source: m.Name}
	return p.await(ctx, func() (cl.Program, error) { return d.createWithIL(m.Bytes()) }, func() error {
		if err := p.build(nil, flags); err != nil {
			return err
		}
		for _, name := range slices.Concat(m.KernelNames(), m.InitializerNames()) {
			if !lists.Contains(p.names, name) {
				return &lang.BuildError{Source: m.Name, Log: fmt.Sprintf("error: the driver took the module, but did not build its kernel %s\n%s", name, p.log)}
			}
		}
		return nil
	})
}

func (d *Device) createWithIL(il []byte) (cl.Program, error) {
	if d.version >= 210 {
		return cl.CreateProgramWithIL(d.context, pointer(il), uint(len(il)))
	}
	create, err := cl.GetExtensionFunctionAddressForPlatform(d.platform, "clCreateProgramWithILKHR")
	if err != nil {
		return 0, err
	}
	var handle uintptr
	var code cl.Error
	dynlib.KeepSignals(func() {
		handle = create.Call(uintptr(d.context), uintptr(unsafe.Pointer(&il[0])), uintptr(len(il)), uintptr(unsafe.Pointer(&code)))
	})
	if code != 0 {
		return 0, code
	}
	return cl.Program(handle), nil
}

// keepsDenormals reports whether the device has denormal numbers in each of the
// module's types. It must have them in double.
func (d *Device) keepsDenormals(m *front.Module) bool {
	keeps := func(precision cl.DeviceInfo) bool {
		config, _ := cl.InfoValue[uint64](cl.GetDeviceInfo, d.id, precision)
		return config&cl.FP_DENORM != 0
	}
	return keeps(cl.DEVICE_SINGLE_FP_CONFIG) && (!lists.Contains(m.Capabilities, "Float16") || keeps(cl.DEVICE_HALF_FP_CONFIG))
}

// optional gives the extensions that capabilities need.
var optional = map[string]string{"Float16": "cl_khr_fp16", "Float64": "cl_khr_fp64", "Int64Atomics": "cl_khr_int64_base_atomics"}

func (d *Device) buildTranslation(ctx context.Context, m *front.Module, t *front.Translation, opts lang.Options) (*program, error) {
	for _, c := range m.Capabilities {
		if extension, ok := optional[c]; ok && !lists.Contains(d.Info().Extensions, extension) {
			return nil, errs.Errorf("%w: the module needs the capability %s, and the device lacks %s", errors.ErrUnsupported, c, extension)
		}
	}
	if t.Variables && d.losesVariables() {
		return nil, errNoVariables
	}
	// The warnings would be about text that the user never wrote.
	opts.Constants, opts.Standard, opts.DriverFlags = nil, "", append([]string{"-w"}, opts.DriverFlags...)
	if t.Modern && d.version >= 300 {
		opts.Standard = "CL3.0"
	} else if t.Modern && d.version >= 200 {
		opts.Standard = "CL2.0"
	}
	p, err := d.buildText(ctx, &lang.Source{Name: m.Name + " as OpenCL C", Text: []byte(t.Text)}, &opts)
	if err != nil {
		return nil, err
	}
	p.translated, p.log = t, strings.TrimSpace(m.Warnings(t)+p.log)
	return p, nil
}
