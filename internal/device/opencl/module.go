package opencl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/front/spirv"
	"github.com/cleat-go/cleat/internal/sys/dynlib"
)

// A module is what a program from SPIR-V knows beyond the driver's answers.
type module struct {
	translated *spirv.Translation // nil if the driver took the module
}

// symbol returns the driver's name for a kernel.
func (m *module) symbol(name string) (string, error) {
	if m == nil || m.translated == nil {
		return name, nil
	}
	return m.translated.Symbols[name], m.translated.Errors[name]
}

// buildModule gives the module to the driver if it can, and else, or if the
// driver then fails, gives it OpenCL C.
func (d *Device) buildModule(ctx context.Context, m *spirv.Module, src *driver.Source, opts *driver.Options) (driver.Program, error) {
	// Drivers crash on modules that make no sense, so this is also a check.
	translated, err := m.Translate()
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return nil, driver.ModuleError(src, err)
	}
	if m.Strict {
		strict := *opts
		strict.FastMath, opts = false, &strict
	}
	if m.Denormals && !d.keepsDenormals(m) {
		return nil, fmt.Errorf("%w: the module has the execution mode DenormPreserve, and the device flushes denormal numbers to zero", errors.ErrUnsupported)
	}

	var p *program
	var refusal error
	if d.takesIL(m.Version) && !m.NeedsTranslation() {
		if p, refusal = d.cachedIL(ctx, src.Name, m, opts); refusal == nil {
			translated, err = nil, nil
		}
	}
	if p == nil && err == nil && ctx.Err() == nil {
		if p, err = d.buildTranslation(ctx, m, translated, src, *opts); err == nil && refusal != nil {
			p.log += fmt.Sprintf("\n%s: note: built as OpenCL C, since the driver refused the module: %v", src.Name, refusal)
		}
	}
	switch {
	case p == nil && ctx.Err() != nil:
		return nil, ctx.Err()
	case p == nil && refusal != nil && errors.Is(err, errors.ErrUnsupported):
		return nil, fmt.Errorf("%w; nor does the driver take the module: %s", err, refusal.Error())
	case p == nil && refusal != nil:
		return nil, refusal
	case p == nil:
		return nil, err
	}
	p.module, p.names = &module{translated: translated}, nil
	for _, k := range m.Kernels {
		p.names = append(p.names, k.Name)
	}
	if p.stored, err = d.frontEnd(ctx, src, opts); err != nil {
		p.Close()
		return nil, err
	}
	return driver.Initialize(ctx, p, m)
}

func (d *Device) takesIL(version int) bool {
	if d.version < 210 && !slices.Contains(d.Info().Extensions, "cl_khr_il_program") {
		return false
	}
	versions, _ := cl.InfoString(cl.GetDeviceInfo, d.id, cl.DEVICE_IL_VERSION)
	return slices.Contains(strings.Fields(versions), fmt.Sprintf("SPIR-V_%d.%d", version/100, version%100/10))
}

func (d *Device) cachedIL(ctx context.Context, name string, m *spirv.Module, opts *driver.Options) (*program, error) {
	built, err := d.cached(ctx, name, string(m.Bytes()), opts, func() (driver.Program, error) { return d.buildIL(ctx, m, opts) })
	if err != nil {
		return nil, err
	}
	return built.(*program), nil
}

func (d *Device) buildIL(ctx context.Context, m *spirv.Module, opts *driver.Options) (*program, error) {
	flags, err := d.buildFlags(opts)
	if err != nil {
		return nil, err
	}
	p := &program{d: d}
	if err := d.call(func() (err error) { p.handle, err = d.createWithIL(m.Bytes()); return err }); err != nil {
		return nil, err
	}
	_, err = p.await(ctx, func() error {
		if err := p.build(nil, strings.TrimPrefix(flags, argInfoFlag)); err != nil {
			return err
		}
		for _, k := range slices.Concat(m.Kernels, m.Initializers) {
			if !slices.Contains(p.names, k.Name) {
				return &driver.BuildError{Log: fmt.Sprintf("error: the driver took the module, but did not build its kernel %s\n%s", k.Name, p.log)}
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return p, nil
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
func (d *Device) keepsDenormals(m *spirv.Module) bool {
	keeps := func(precision cl.DeviceInfo) bool {
		config, _ := cl.InfoValue[uint64](cl.GetDeviceInfo, d.id, precision)
		return config&cl.FP_DENORM != 0
	}
	return keeps(cl.DEVICE_SINGLE_FP_CONFIG) && (!slices.Contains(m.Capabilities, "Float16") || keeps(cl.DEVICE_HALF_FP_CONFIG))
}

// hasVariables reports whether kernels can share variables at program scope.
func (d *Device) hasVariables() bool {
	size, err := cl.InfoValue[uint](cl.GetDeviceInfo, d.id, cl.DEVICE_MAX_GLOBAL_VARIABLE_SIZE)
	return d.version >= 200 && err == nil && size > 0
}

// optional gives the extensions that capabilities need.
var optional = map[string]string{"Float16": "cl_khr_fp16", "Float64": "cl_khr_fp64", "Int64Atomics": "cl_khr_int64_base_atomics"}

func (d *Device) buildTranslation(ctx context.Context, m *spirv.Module, t *spirv.Translation, src *driver.Source, opts driver.Options) (*program, error) {
	for _, c := range m.Capabilities {
		if extension, ok := optional[c]; ok && !slices.Contains(d.Info().Extensions, extension) {
			return nil, fmt.Errorf("%w: the module needs the capability %s, and the device lacks %s", errors.ErrUnsupported, c, extension)
		}
	}
	if t.Variables && !d.hasVariables() {
		return nil, fmt.Errorf("%w: the module has writable variables at program scope, and the device has no such variables", errors.ErrUnsupported)
	}
	// The warnings would be about text that the user never wrote.
	opts.Constants, opts.Standard, opts.DriverFlags = nil, "", append([]string{"-w"}, opts.DriverFlags...)
	if t.Modern && d.version >= 300 {
		opts.Standard = "CL3.0"
	} else if t.Modern && d.version >= 200 {
		opts.Standard = "CL2.0"
	}
	built, err := d.Build(ctx, &driver.Source{Name: src.Name + " as OpenCL C", Text: []byte(t.Text)}, &opts)
	if err != nil {
		return nil, err
	}
	p := built.(*program)
	p.log = strings.TrimSpace(driver.ModuleLog(src, t) + p.log)
	return p, nil
}
