package front

import (
	"errors"
	"fmt"
	"maps"

	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/parse"
	"github.com/cleat-go/cleat/internal/front/clc/pp"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// A Linked is the text of a program whose units have their includes written into them.
// It holds no defines, and means what its sources do if it is built with the same.
type Linked struct {
	*lang.Source
	Deciding map[string]map[string]int // see [pp.Flat]
}

// EnableLinking lets [Check] take a source from [Link]; see [lang.ErrNoLinker].
func EnableLinking() { parse.EnableLinking() }

// Link makes one source of translation units in OpenCL C, under the first one's name. Any
// of them may have been linked before. For rename, which may be nil, see [Flatten].
//
// It only gathers them. [Check] joins their names, or else a driver does.
func Link(sources []*lang.Source, opts *lang.Options, rename func(path string) string) (*Linked, error) {
	EnableLinking()
	if rename == nil {
		rename = func(path string) string { return path }
	}
	all, _ := compilerOptions(&lang.Source{}, &lang.Options{IncludeDirs: opts.IncludeDirs, DriverFlags: opts.DriverFlags}) // it fails only for a Standard
	searching := *opts
	searching.IncludeDirs = all.IncludeDirs

	var units []lang.Unit
	deciding, size := map[string]map[string]int{}, 0
	for _, src := range sources {
		if len(sources) > 1 && (IsModule(src.Text) || lang.HasGoKernels(src.Text) || lang.CheckText(src.Text) != nil) {
			return nil, errs.Errorf("cannot link %s: only OpenCL C text can be linked, not SPIR-V, a bundle or kernels in Go", src.Name)
		}
		flats, err := FlattenUnits(src, &searching, rename)
		if err != nil {
			return nil, err
		}
		for _, f := range flats {
			units, size = append(units, lang.Unit{Name: rename(f.Name), Text: f.Text[f.Body:]}), size+len(f.Text)
			for name, served := range f.Deciding {
				// One tag chooses for all the units, so they must agree on its numbers.
				if earlier, known := deciding[name]; known && !maps.Equal(earlier, served) {
					served = map[string]int{}
				}
				deciding[name] = served
			}
		}
		if len(units) > lang.MaxUnits || size > pp.MaxFlatBytes {
			return nil, errs.Errorf("the units are over the limit of %d, or with their includes over that of %d MiB", lang.MaxUnits, pp.MaxFlatBytes>>20)
		}
	}
	return &Linked{&lang.Source{Name: sources[0].Name, Text: []byte(lang.JoinUnits(units))}, deciding}, nil
}

// Units are the translation units of a program, each flat.
type Units []*Flat

// FlattenUnits is [Flatten] for a source that may come from [Link].
func FlattenUnits(src *lang.Source, opts *lang.Options, rename func(path string) string) (Units, error) {
	var flats Units
	for _, u := range lang.SplitUnits(src.Name, string(src.Text)) {
		f, err := Flatten(&lang.Source{Name: u.Name, Text: []byte(u.Text), Read: src.Read}, opts, rename)
		if err != nil {
			return nil, err
		}
		flats = append(flats, f)
	}
	return flats, nil
}

// Join returns the program whose units have the texts that text gives.
func (units Units) Join(text func(*Flat) string) *lang.Source {
	parts := make([]lang.Unit, len(units))
	for i, f := range units {
		parts[i] = lang.Unit{Name: f.Name, Text: text(f)}
	}
	return &lang.Source{Name: units[0].Name, Text: []byte(lang.JoinUnits(parts))}
}

// Mention reports whether a word is anywhere in the text of the units.
//
//go:noinline
func (units Units) Mention(word string) bool {
	return lists.Any(units, func(f *Flat) bool { return strs.Contains(f.Text, word) })
}

// Imports says what a driver needs for the variables that a unit takes from another.
type Imports struct {
	Defined bool // each unit gets a weak definition of them
	Sized   bool // an array without a length is refused
}

// ForLinker readies the units for a driver that compiles each and links them. It fails
// if they are sure not to go together: drivers compare no types, and some find a
// definition missing only when it is called.
func (units Units) ForLinker(version int, extensions []string, imports Imports) error {
	r := units.Read(version, extensions)
	if isUnjoined(r.failure) {
		return r.failure
	}
	for i, f := range units {
		var linkage ast.Linkage
		if r.usual != nil {
			linkage = r.usual.Linkages[i]
		}
		if imports.Sized && len(linkage.Unsized) > 0 {
			return errs.Errorf("%w: this driver cannot link an extern array without a length; give %s one in %s", errors.ErrUnsupported, linkage.Unsized[0], f.Name)
		}
		// PoCL and Intel's runtime take an inline definition for an external one, and so a
		// header's for a duplicate. Others may call it, and miss the external one.
		before := "#undef inline\n#define inline inline __attribute__((always_inline))\n"
		for _, name := range linkage.Inline {
			before += fmt.Sprintf("#define %s __cleat_unit%d_%[1]s\n", name, i)
		}
		f.Prepend("#ifndef __CLEAT__\n" + before + "#endif\n")
		for _, name := range linkage.Imported {
			if imports.Defined {
				f.Text += fmt.Sprintf("#ifndef __CLEAT__\n__attribute__((weak)) __typeof__(%s) %[1]s = {0};\n#endif\n", name)
			}
		}
	}
	return nil
}

// isUnjoined reports whether an error of [Check] is one that no driver could mend. A
// name that starts with two underscores may be defined in the vendor's library.
func isUnjoined(err error) bool {
	failed, ok := errors.AsType[*lang.BuildError](err)
	isMissing := func(d lang.Diagnostic) bool {
		return strs.HasSuffix(d.Message, "is declared but never defined") && !strs.Contains(d.Message, "'__")
	}
	_, conflicts := errors.AsType[source.LinkError](err)
	return ok && (conflicts || lists.Any(failed.Diagnostics, isMissing))
}
