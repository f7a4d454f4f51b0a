package aot

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/amd"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/device/opencl"
	"github.com/cleat-go/cleat/internal/device/traits"
	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/store/bundled"
)

// amdExtensions are those that clang defines for all of AMD's GPUs.
var amdExtensions = strings.Fields(`cl_khr_fp64 cl_khr_fp16 cl_khr_byte_addressable_store cl_khr_3d_image_writes
	cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics
	cl_khr_local_int32_extended_atomics cl_khr_int64_base_atomics cl_khr_int64_extended_atomics cl_khr_subgroups
	cl_khr_mipmap_image cl_khr_mipmap_image_writes cl_amd_media_ops cl_amd_media_ops2 cl_clang_storage_class_specifiers`)

// AMD compiles a program's source to a code object.
func AMD(p *bundled.Program, target string) (b bundled.Binary, log string, err error) {
	compiler, err := amd.Load()
	if err != nil {
		return b, "", err
	}
	var flags []string
	if p.Options.Standard != "" {
		flags = append(flags, "-cl-std="+p.Options.Standard)
	}
	if p.Options.FastMath {
		flags = append(flags, "-cl-fast-relaxed-math", "-cl-denorms-are-zero")
	} else if p.HasGoKernels() {
		flags = append(flags, lang.ExactDivisionFlag)
	}
	// The defines are written into the text, and never pass through a command line.
	source, opts := p.SourceEntry()
	units, err := front.FlattenUnits(source, opts, nil)
	if err != nil {
		return b, "", err
	} else if len(units) > 1 {
		return b, "", fmt.Errorf("%w: a program of several units cannot be compiled for AMD ahead of time; build it for the device, or as SPIR-V", errors.ErrUnsupported)
	}
	version := 200
	if p.Options.Standard == "CL3.0" {
		version = 300
	}
	units.Supply(&front.Driver{Version: version, Extensions: amdExtensions})
	code, log, err := compiler.Compile(target, []byte(units[0].Text), amd.Source, amd.Executable, flags...)
	if errors.Is(err, amd.ErrCompile) {
		err = errBuild
	}
	if err != nil {
		return b, log, err
	}
	object, err := amd.Parse(code)
	if err != nil {
		return b, log, err
	}
	// AMD's compiler passes over a required size, and nothing at run time would tell.
	reading := units.Read(version, amdExtensions)
	for _, k := range object.Kernels {
		if size := reading.SubGroupSize(k.Name); size != 0 && size != k.WavefrontSize {
			return b, log, fmt.Errorf("%w: kernel %s requires sub-groups of %d work-items, and those of %s have %d",
				errors.ErrUnsupported, k.Name, size, target, k.WavefrontSize)
		}
	}
	return bundled.Binary{
		Section: strings.ReplaceAll(object.Target, ":", "_"), Code: code,
		Kind: bundled.AMD, Target: object.Target, Version: compiler.Version(),
		Signatures: bundled.Signatures(reading.Signatures()),
	}, log, nil
}

// Driver compiles a program's source with the driver of the selected device.
func Driver(ctx context.Context, p *bundled.Program, selection string) (b bundled.Binary, log string, err error) {
	opencl.EnableLinking()
	dev, err := openDriver(selection)
	if err != nil {
		return b, "", err
	}
	defer dev.Close()
	info := dev.Info()
	source, opts := p.SourceEntry()
	b = bundled.Binary{
		Section: sectionName(info), Kind: bundled.Driver, Target: info.Name, Platform: info.Platform, Version: info.DriverVersion,
	}
	if b.PTX() {
		opts.DriverFlags = []string{"-cl-nv-verbose"}
	}
	built, err := dev.Build(ctx, source, opts, driver.Settings{})
	if e, ok := errors.AsType[*lang.BuildError](err); ok {
		return b, e.Log, errBuild
	} else if err != nil {
		return b, "", err
	}
	defer built.Close()
	b.Usage, log = parsePTXLog(built.Log())
	if !strings.Contains(log, "warning") {
		log = "" // some drivers narrate every build
	}
	if b.Code, err = built.(driver.BinaryProgram).Binary(); err != nil {
		return b, log, err
	}
	if b.PTX() {
		completeUsage(b.Usage, b.Code, built.KernelNames(), func(ptx []byte) string {
			part, err := dev.(driver.BinaryEngine).BuildBinary(ctx, ptx, opts, nil)
			if err != nil {
				return ""
			}
			defer part.Close()
			return part.Log()
		})
	}
	return b, log, describe(&b, built)
}

// describe records each kernel's signature, which a driver may forget in its binary.
func describe(b *bundled.Binary, built driver.Program) error {
	b.Signatures = bundled.Signatures{}
	for _, name := range built.KernelNames() {
		k, err := built.Kernel(name)
		if err != nil {
			return fmt.Errorf("kernel %s: %w", name, err)
		}
		usage, sig := b.Usage[name], k.Signature()
		if usage.RequiredLocal = sig.RequiredLocal; usage.Registers == 0 {
			usage.LocalMemory = sig.LocalMemory
		}
		b.Signatures[name], b.Usage[name] = sig.Params, usage
	}
	return nil
}

// openDriver opens the back end's side of the device that a selection names.
func openDriver(selection string) (driver.Device, error) {
	dev, err := cleat.Open(cleat.Select(selection))
	if err != nil {
		return nil, err
	}
	defer dev.Close()
	id, _, ok := dev.OpenCL()
	if !ok && dev.Info().Kind == cleat.Simulator {
		return nil, errors.New("the go device takes no binary: it calls the Go functions that a program was built with")
	} else if !ok {
		return nil, errors.New("the built-in device takes no binary: it compiles a bundle's SPIR-V or source when it starts")
	}
	return opencl.AdapterOf(id).Open()
}

var notInName = regexp.MustCompile(`\((r|tm)\)|[^a-z0-9]`)

// sectionName spells a device's name as a section's, behind its platform's. It
// always has a hyphen, so it is neither a fixed section nor a plain target.
func sectionName(info *driver.Info) string {
	words := func(text string) []string {
		return strings.Fields(notInName.ReplaceAllString(strings.ToLower(text), " "))
	}
	maker := append(words(traits.Nickname(info.Platform)), "driver")[0]
	name := maker + "-" + strings.TrimPrefix(strings.Join(words(info.Name), "-"), maker+"-")
	return name[:min(len(name), 100)]
}
