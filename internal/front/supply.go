package front

import (
	"cmp"
	_ "embed"

	"github.com/cleat-go/cleat/internal/front/clc"
	"github.com/cleat-go/cleat/internal/front/clc/lib"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// This file supplies two extensions to drivers that lack them, as text before a
// source. Each function gets a name of cleat's own, with a macro that leads to it,
// since to declare an overload of a built-in function hides the others from clang.
var (
	//go:embed supply_common.cl
	commonText string
	//go:embed supply_dots.cl
	dotsText string
	//go:embed supply_atomics.cl
	atomicsText string
)

// A Driver is what decides the text that a driver's compiler is given.
type Driver struct {
	Version    int // of OpenCL, such as 200
	Extensions []string
	// HasAtomic reports whether it has its own form of a function. It is nil if it has none.
	HasAtomic func(FloatAtomic) bool
	// OldAtomicsIf is the condition, for #if, under which it has only the atomic
	// functions of OpenCL C 1.2. It may be empty.
	OldAtomicsIf string
}

// A FloatAtomic is a function of cl_ext_float_atomics.
type FloatAtomic struct {
	Double, MinMax bool
	Global, Local  bool // the memory that its pointer may lead to
}

// Supply adds what the units use of cl_khr_integer_dot_product and cl_ext_float_atomics.
// The driver's own functions stay wherever it has them, and so do the source's.
func (units Units) Supply(d *Driver) {
	needed := units.needs(d)
	for _, f := range units {
		var wanted []*lib.Func
		if needed != nil {
			wanted = f.calledNames(d, needed)
		}
		if text := f.supplied(d, wanted); text != "" {
			f.Prepend("#ifndef __CLEAT__\n" + commonText + text + "#endif\n")
		}
	}
}

// supplied returns the definitions of functions, and of the macros that f tests.
func (f *Flat) supplied(d *Driver, wanted []*lib.Func) string {
	macros, atomicsIf := "", "__OPENCL_C_VERSION__ >= 200"
	for _, name := range f.Tested {
		condition := suppliedIf(name)
		if condition != "" {
			macros += under("!defined("+name+") && "+condition, "#define "+name+" 1\n")
		}
		// A source that asks may have its own functions for where the extension is missing.
		if strs.HasPrefix(condition, hasAllAtomics) {
			atomicsIf = hasAllAtomics
		}
	}

	var dots, atomics string
	for _, fn := range wanted {
		undefine := "#undef " + fn.Name + "\n"
		rename := "#define " + fn.Name + " __cleat_" + fn.Name + "\n"
		if fn.Ordered {
			atomics += undefine + rename
			continue
		}
		if fn.Op == lib.Dot {
			rename = renameDot
		}
		// The feature's macro alone does not tell: clang's header defines it for some
		// drivers that have no such functions.
		missing := "1"
		if lists.Contains(d.Extensions, clc.DotExtension) {
			missing = "!defined(__opencl_c_integer_dot_product_input_4x8bit)"
		}
		dots += under(missing, undefine+rename)
	}
	if dots != "" {
		dots = dotsText + dots
	}
	if atomics != "" {
		atomics = under(atomicsIf, under(cmp.Or(d.OldAtomicsIf, "0"), "#define __cleat_old_atomics 1\n")+atomicsText+atomics)
	}
	return dots + atomics + macros // the macros last, since the rest asks for the driver's own
}

// renameDot has parameters, since a variable may be called dot. Only a variadic macro
// takes a literal in braces; older compilers, such as NVIDIA's, rename the variable too.
const renameDot = `#if __clang_major__ >= 10
#define dot(...) __cleat_dot(__VA_ARGS__)
#else
#define dot __cleat_dot
#endif
`

//go:noinline
func under(condition, lines string) string { return "#if " + condition + "\n" + lines + "#endif\n" }

const hasAllAtomics = "__cleat_all_atomics"

// suppliedIf returns the condition under which a driver gets one of the extensions'
// macros, or "" for any other name.
func suppliedIf(macro string) string {
	switch word := " " + macro + " "; {
	case strs.Contains(" "+clc.DotExtension+" "+clc.DotFeatures+" ", word):
		return "1"
	case !strs.Contains(" "+clc.AtomicsExtension+" "+clc.AtomicsFeatures+" ", word):
		return ""
	case strs.Contains(macro, "fp64"):
		return hasAllAtomics + " && __cleat_long_atomics && defined(cl_khr_fp64)"
	}
	return hasAllAtomics // or else a source that asks is better off with its own way
}

// needs returns a test of whether the units may need cleat's form of a function, or nil
// if they need none.
func (units Units) needs(d *Driver) func(*lib.Func) bool {
	mentions := units.Mention
	mayHaveDots := mentions("dot_acc_sat") || mentions("4x8packed") || mentions("dot") && mentions("char")
	mayHaveAtomics := mentions("atomic_fetch_") && (mentions("float") || mentions("double"))
	if !mayHaveDots && !mayHaveAtomics {
		return nil
	}

	// Only types tell dot(uchar4, uchar4) from dot(float4, float4). For a source in a
	// vendor's dialect there are none, and other words must do.
	r := units.Read(d.Version, d.Extensions)
	if r.usual == nil {
		return func(fn *lib.Func) bool {
			if fn.Ordered {
				return d.HasAtomic == nil && (mentions("atomic_float") || mentions("atomic_double"))
			}
			return fn.Op != lib.Dot || mentions("integer_dot_product")
		}
	}
	calls := map[string]bool{}
	for _, p := range [...]*Program{r.usual, r.flipped} {
		for _, c := range p.Builtins {
			if c.FromExtension() && !d.hasOwn(c) {
				calls[c.Name] = true
			}
		}
	}
	if len(calls) == 0 {
		return nil
	}
	return func(fn *lib.Func) bool { return calls[fn.Name] }
}

// hasOwn reports whether c is an atomic function that the driver has.
func (d *Driver) hasOwn(c *lib.Call) bool {
	if !c.Ordered || d.HasAtomic == nil {
		return false
	}
	space := c.Params[0].Elem.Space
	return d.HasAtomic(FloatAtomic{
		Double: c.Result.Kind == types.Double, MinMax: c.Op == lib.AtomicMin || c.Op == lib.AtomicMax,
		Global: space != lang.Local, Local: space != lang.Global,
	})
}

// calledNames returns those of the needed functions whose names f has, but never outside
// a function and before a parenthesis. That holds for the vendor's macros either way.
func (f *Flat) calledNames(d *Driver, needed func(*lib.Func) bool) (found []*lib.Func) {
	flags, _ := compilerOptions(&lang.Source{}, &lang.Options{DriverFlags: f.options.DriverFlags}) // it fails only for a Standard
	opts := &lang.Options{Defines: append(flags.Defines, lang.Define{Name: "__OPENCL_C_VERSION__", Value: "200"})}
	known, flipped := f.macros(d.Version, d.Extensions)
	supplied := ""
	for _, name := range f.Tested {
		if suppliedIf(name) != "" {
			supplied += "#undef " + name + "\n#define " + name + " 1\n"
		}
	}
	called, declared := map[string]bool{}, map[string]bool{}
	for _, macros := range [...]string{known, known + flipped} {
		depth, previous := 0, ""
		for _, word := range Tokens(&lang.Source{Name: f.Name, Text: []byte(macros + supplied + f.Sealed("unread"))}, opts) {
			switch {
			case word == "{":
				depth++
			case word == "}":
				depth--
			case word == "(" && depth == 0:
				declared[previous] = true
			case word == "(":
				called[previous] = true
			}
			previous = word
		}
	}

	// A name may also be called in a branch that neither reading takes.
	for _, op := range lib.Extended {
		for _, fn := range op.Funcs() {
			named := called[fn.Name] || strs.Contains(f.Text, fn.Name)
			if named && !declared[fn.Name] && !fn.IsLegacyArithmetic() && needed(fn) {
				found = append(found, fn)
			}
		}
	}
	return found
}
