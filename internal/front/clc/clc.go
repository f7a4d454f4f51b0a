// Package clc is the OpenCL C compiler's front end.
//
// [Compile] preprocesses, parses and checks a whole program, which is enough
// for diagnostics and for its kernels' signatures. [Program.Lower] then builds
// the IR of one kernel. No header is parsed: built-in functions, types and
// macros are looked up when the source first names them.
package clc

import (
	"slices"

	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/lower"
	"github.com/cleat-go/cleat/internal/front/clc/parse"
	"github.com/cleat-go/cleat/internal/front/clc/pp"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/builtin/mathgen"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// Program is a checked program. It is safe for concurrent use.
type Program struct {
	*ast.Unit
	Warnings string // drawn as clang does
	Included []pp.Included

	name    string
	set     *source.Set
	options Options
	// unchecked has, by kernel, the limit that kept [lower.CheckReach] from looking into it.
	unchecked []error
}

// Compile checks the program in text. Its name is a slash-separated path, from
// which includes are found. The text may be that of [lang.JoinUnits].
// An error is a [*lang.BuildError].
func Compile(name, text string, o Options) (*Program, error) {
	log := &source.Log{Set: &source.Set{}, NoWarnings: o.NoWarnings, WarningsAsErrors: o.WarningsAsErrors, Pedantic: o.Pedantic, Restate: o.Restate}
	var units []*pp.Preprocessor
	var unit *ast.Unit
	var unchecked []error
	log.Run(func() {
		if o.refusal != "" {
			log.Fatalf(0, "%s", o.refusal)
		}
		for _, u := range lang.SplitUnits(name, text) {
			tokens := pp.New(log, pp.Config{ReadFile: o.ReadFile, IncludeDirs: o.IncludeDirs, Predefined: o.predefined, TooNew: o.tooNew, Has: has})
			tokens.Start(u.Name, u.Text)
			for _, d := range o.Defines {
				tokens.Obey(d)
			}
			units = append(units, tokens)
		}
		unit = parse.Program(units, log, parse.Config{
			Version: o.version(), Mixed: o.Version == 0, SingleConstants: o.SingleConstants, Macros: o.Macros,
			NoContract: o.noContract, FastMath: o.FastMath, GoChecks: o.GoChecks, ToRun: o.GoChecks,
		})
		checked := log.Errors == 0
		unchecked = make([]error, len(unit.Kernels))
		for i, k := range unit.Kernels {
			if checked && k.Suspect {
				limits := &source.Log{Set: log.Set, Restate: o.Restate}
				lower.CheckReach(unit, k, log, limits, o.FastMath)
				unchecked[i] = limits.Err(name)
			}
		}
	})
	if err := log.Err(name); err != nil {
		return nil, err
	}
	return &Program{Unit: unit, Warnings: log.String(), name: name, Included: units[0].Included, set: log.Set, options: o, unchecked: unchecked}, nil
}

// Unchecked returns the error of the first kernel that is too large to tell whether it
// reaches recursion, assembly or something undefined. No code may be made for that one.
func (p *Program) Unchecked() error { return errs.First(p.unchecked...) }

// has answers __has_builtin and its kin.
func has(query, name string) bool {
	switch query {
	case "__has_builtin":
		return parse.HasBuiltin(name)
	case "__has_attribute":
		return parse.HasAttribute(name)
	}
	return lists.Contains([]string{
		"attribute_overloadable", "attribute_ext_vector_type",
		"c_static_assert", "c_generic_selections", "c_alignas", "c_alignof",
	}, name)
}

// Kernel returns the kernel with a name, or nil.
func (p *Program) Kernel(name string) *ast.Func {
	if i := slices.IndexFunc(p.Kernels, func(k *ast.Func) bool { return k.Name == name }); i >= 0 {
		return p.Kernels[i]
	}
	return nil
}

// Position decodes the position of one of the program's declarations.
func (p *Program) Position(pos source.Pos) lang.Position { return p.set.Position(pos) }

// ErrorAt returns a [*lang.BuildError] about a place in the program.
func (p *Program) ErrorAt(pos source.Pos, message string) error {
	log := &source.Log{Set: p.set}
	log.Errorf(pos, "%s", message)
	return log.Err(p.name)
}

// Line returns the text of the line at a position in the IR of one of its kernels.
func (p *Program) Line(pos ir.Pos) string { return p.set.Line(source.Pos(pos)) }

// LowerOptions adjust the IR.
type LowerOptions struct {
	// Uninitialised keeps each variable that has no initializer in memory,
	// where a checking engine can see it read before it is written.
	Uninitialised bool
	// Marks puts a mark before each statement; see [ir.Builder.Mark].
	Marks bool
	// Inline inlines every call, for an analysis that must see the kernel whole.
	Inline bool
	// KeepMath leaves the operations of kind [ir.OpMath], for a target that has its own way
	// with some. Otherwise [mathgen.Expand] has replaced them all, as the engines need.
	KeepMath bool
}

// Lower returns the IR of one of the program's kernels. It fails, with a
// [*lang.BuildError], only if the kernel exceeds a limit.
func (p *Program) Lower(k *ast.Func, o LowerOptions) (*ir.Func, error) {
	if i := slices.Index(p.Kernels, k); i >= 0 && p.unchecked[i] != nil {
		return nil, p.unchecked[i]
	}
	log := &source.Log{Set: p.set, Restate: p.options.Restate}
	var f *ir.Func
	log.Run(func() {
		f = lower.Kernel(p.Unit, k, log, lower.Config{
			FastMath: p.options.FastMath, ExactDivision: p.options.exactDivision, Uninitialised: o.Uninitialised, Marks: o.Marks, Inline: o.Inline,
		})
	})
	if err := log.Err(p.name); err != nil {
		return nil, err
	}
	if !o.KeepMath {
		mathgen.Expand(f, nil)
	}
	return f, nil
}
