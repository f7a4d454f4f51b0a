package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/cleat-go/cleat/internal/device/cpu"
	"github.com/cleat-go/cleat/internal/device/cpu/jit"
	"github.com/cleat-go/cleat/internal/device/gokernel"
	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/target/native/arm64"
	"github.com/cleat-go/cleat/internal/target/native/arm64/arm64text"
	"github.com/cleat-go/cleat/internal/target/native/x86"
	"github.com/cleat-go/cleat/internal/target/native/x86/x86text"
)

// An instructionSet is a target of the built-in compiler, with its disassembler.
type instructionSet struct {
	target jit.Target
	decode func(code []byte, offset int) (text string, size int, err error)
}

var instructionSets = map[string]instructionSet{
	"avx2":   {x86.AVX2, x86text.Decode},
	"avx512": {x86.AVX512, x86text.Decode},
	"neon":   {arm64.NEON{Atomics: true, Dots: true}, arm64text.Decode},
}

// launchFlags describe the launch that the built-in device's code is made for.
type launchFlags struct {
	set              *pflag.FlagSet
	grid, local      sizes
	simd             string
	values           map[string]int64
	lenient, remarks bool
}

func (l *launchFlags) register(to *pflag.FlagSet) {
	f := pflag.NewFlagSet("", pflag.ContinueOnError)
	f.VarP(&l.grid, "grid", "g", "builtin: work-items in the launch, such as 640x480")
	f.VarP(&l.local, "local", "l", "builtin: work-items in a group, such as 16x16")
	f.StringVar(&l.simd, "simd", "", "builtin: the `level`, on any machine: "+simdLevels())
	f.StringToInt64Var(&l.values, "arg", nil, "builtin: an integer argument, or the bytes of a local one, as `NAME=N`")
	f.BoolVar(&l.lenient, "lenient", false, "builtin: with lenient bounds")
	f.BoolVar(&l.remarks, "remarks", false, "builtin: print only the remarks on what is slow")
	f.Lookup("arg").DefValue = ""
	l.set = f
	to.AddFlagSet(f)
}

func simdLevels() string { return strings.Join(slices.Sorted(maps.Keys(instructionSets)), " or ") }

// refuse is for a target that has no use for the flags.
func (l *launchFlags) refuse() (err error) {
	l.set.VisitAll(func(f *pflag.Flag) {
		if f.Changed {
			err = usagef("--%s is for the built-in device's code", f.Name)
		}
	})
	return err
}

func (l *launchFlags) instructionSet() (instructionSet, error) {
	name := l.simd
	if name == "" {
		dev, err := cpu.New()
		if err != nil {
			return instructionSet{}, err
		}
		name = dev.Info().Engine
	}
	set, ok := instructionSets[name]
	if !ok {
		return set, usagef("there is no listing for %q; give --simd %s", name, simdLevels())
	}
	return set, nil
}

// gridFor returns the flags' sizes, or a large grid of the dimensions that f uses.
func (l *launchFlags) gridFor(f *ir.Func, used int) (global []int, err error) {
	local := l.local
	if local == nil && f.GroupSize[0] != 0 {
		local = f.GroupSize[:]
	}
	if global = l.grid; global == nil {
		dims := cmp.Or(len(l.local), used)
		for d := range min(dims, 3) {
			size := []int{1 << 20, 1024, 128}[min(dims, 3)-1]
			if d < len(local) && local[d] > 0 {
				size = (size + local[d] - 1) / local[d] * local[d]
			}
			global = append(global, size)
		}
	}
	if len(global) > 3 || l.local != nil && len(l.local) != len(global) || slices.Contains(slices.Concat(global, local), 0) {
		return nil, usagef("--grid and --local need the same one to three dimensions, and no zero")
	}
	for d, size := range local {
		if d < len(global) && global[d]%size != 0 || d >= len(global) && size != 1 {
			return nil, usagef("the grid %v is no multiple of %s's local size, %v", sizes(global), f.Name, local)
		}
	}
	return global, nil
}

func dimensions(f *ir.Func) int {
	dims := 1
	for d, size := range f.GroupSize {
		if size > 1 {
			dims = d + 1
		}
	}
	asked, _ := f.IDsUsed()
	return max(dims, asked)
}

// listBuiltin writes the built-in device's code for OpenCL C that includes
// nothing, or for SPIR-V.
func (d *disassembler) listBuiltin(ctx context.Context, src *lang.Source, options *lang.Options) error {
	set, err := d.launch.instructionSet()
	if err != nil {
		return err
	}
	p, err := front.CheckToRun(src, options)
	if err != nil {
		return err
	}
	if len(p.Kernels) == 0 {
		return fmt.Errorf("%s has no kernel", src.Name)
	}
	names, err := d.chosen(p.KernelNames())
	if err != nil {
		return err
	}
	unused, goLine := maps.Clone(d.launch.values), d.source.goLines()
	for _, name := range names {
		f, err := p.Lower(name, front.LowerOptions{})
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			d.tooLarge, unused = cmp.Or(d.tooLarge, err), nil // an --arg may have been for it
			continue
		}
		listing := machineListing{w: &d.out, f: f, decode: set.decode, line: p.Line}
		dims := dimensions(f)
		if listing.inGo = giveGoNames(f); listing.inGo {
			if d.launch.lenient {
				return errLenientGo
			}
			u, _ := goUsage(p, name)
			dims = max(u.dims, 1)
			listing.paths = d.build.asTyped(d.source)
			listing.line = func(pos ir.Pos) string { return goLine(f.Position(pos)) }
		}
		for _, param := range f.Params {
			if param.Kind == ir.ByValue || f.Regions[param.Region].Space == lang.Local {
				delete(unused, param.Name)
			}
		}
		if err := d.launch.list(listing, set.target, dims); err != nil {
			return err
		}
	}
	if len(unused) > 0 {
		return usagef("--arg: no number or local argument is named %q", slices.Min(slices.Collect(maps.Keys(unused))))
	}
	return nil
}

// giveGoNames renames a kernel and its memory, and reports whether it is from Go.
func giveGoNames(f *ir.Func) (inGo bool) {
	if f.Name, inGo = lang.GoName(f.Name, lang.GoKernelPrefix); !inGo {
		return false
	}
	for i := range f.Params {
		name, declared := lang.GoParamName(f.Params[i].Name)
		if !declared {
			name = ""
		}
		f.Params[i].Name = name
	}
	for i := range f.Regions {
		f.Regions[i].Name = gokernel.VariableName(f.Regions[i].Name)
	}
	return true
}

func (l *launchFlags) list(out machineListing, target jit.Target, dims int) error {
	w, f := out.w, out.f
	global, err := l.gridFor(f, dims)
	if err != nil {
		return err
	}
	preview := cpu.Preview{Compiler: jit.Compiler{Target: target}, Global: global, Local: l.local, Lenient: l.lenient, Values: l.values}
	code, err := preview.Compile(f)
	if err != nil {
		return err
	}
	out.code = code
	if l.remarks {
		out.remarks()
		return nil
	}
	if w.Len() > 0 {
		w.WriteByte('\n')
	}
	lane := "work-item"
	if code.Spread {
		lane = "iteration"
	}
	fmt.Fprintf(w, "%s: %s, %s at once, for a grid of %v\n", f.Name, code.Target.Name(), plural(code.Items, lane), sizes(global))
	out.remarks()
	return out.instructions()
}
