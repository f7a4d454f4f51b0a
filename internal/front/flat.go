package front

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/pp"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// A Flat is OpenCL C with its defines and includes written into it, for a
// compiler that cannot read them.
type Flat struct {
	*pp.Flat
	Name    string
	options lang.Options
}

// Flatten returns a source as one text. If rename is not nil, the text is for a
// bundle, and rename gives the name by which its #line directives call a file.
func Flatten(src *lang.Source, opts *lang.Options, rename func(path string) string) (*Flat, error) {
	flags, _ := compilerOptions(src, &lang.Options{DriverFlags: opts.DriverFlags}) // it fails only for a Standard
	flat, err := pp.Flatten(src.Name, string(src.Text), pp.FlatConfig{
		Config:  pp.Config{ReadFile: src.Read, IncludeDirs: opts.IncludeDirs},
		Defines: opts.Defines, Given: flags.Defines, Searches: len(flags.IncludeDirs) > 0, Stored: rename != nil, Rename: rename,
	})
	if err != nil {
		return nil, err
	}
	f := &Flat{Flat: flat, Name: src.Name, options: *opts}
	f.options.Defines = nil // they are in the text
	return f, nil
}

// ChooseIncludes returns the defines with which a stored text, flattened with those
// in built, means under opts what its source would. It fails if opts could choose
// a file that the text lacks. For deciding, see [pp.Flat].
func ChooseIncludes(deciding map[string]map[string]int, built []lang.Define, opts *lang.Options) ([]lang.Define, error) {
	all, _ := compilerOptions(&lang.Source{}, &lang.Options{Defines: opts.Defines, DriverFlags: opts.DriverFlags}) // it fails only for a Standard
	defines, chosen := slices.Clone(opts.Defines), map[string]int{}
	for _, d := range all.Defines {
		name := d.Macro()
		others, decides := deciding[name]
		if !decides {
			continue
		}
		number, served := 0, isAsBuilt(d, built)
		if !served && !d.Undefine && d.Name == name {
			number, served = others[strings.TrimSpace(d.Value)]
		}
		// Where a define and a flag disagree, compilers differ on which one counts.
		earlier, twice := chosen[name]
		if !served || twice && earlier != number {
			option := "-D " + d.Name + "=" + d.Value
			if d.Undefine {
				option = "-U " + name
			}
			return nil, errs.Errorf("%w: %s decides which file the source includes, and the bundle was built without %s; rebuild the bundle with that define", errors.ErrUnsupported, name, option)
		}
		chosen[name] = number
		if number != 0 && !twice {
			defines = append(defines, lang.Define{Name: pp.TagPrefix + name, Value: strconv.Itoa(number)})
		}
	}
	return defines, nil
}

// isAsBuilt reports whether d leaves its macro as the defines in built do.
func isAsBuilt(d lang.Define, built []lang.Define) bool {
	for _, b := range built {
		if b.Macro() == d.Macro() {
			return !d.Undefine && b.Name == d.Name && strings.TrimSpace(b.Value) == strings.TrimSpace(d.Value)
		}
	}
	return d.Undefine
}

// Sealed returns the text with each directive that would make a compiler read a
// file replaced by an #error with that message. Its lines keep their numbers.
func (f *Flat) Sealed(message string) string {
	var out bytes.Buffer
	done := 0
	for _, at := range f.Outside {
		out.WriteString(f.Text[done:at] + "#error " + message)
		done = at + strings.IndexByte(f.Text[at:], '\n')
	}
	return out.String() + f.Text[done:]
}

// A Reading is a flat source as a driver's compiler may see it. The vendor's own
// macros are not known. So the source is checked a second time with each of those
// flipped, and only what both times agree on is certain.
type Reading struct {
	usual   *Program // nil if only the vendor's compiler takes the source
	flipped *Program // the same as usual if that tells nothing more
	failure error    // the usual one's, if flipping does not mend it
}

// Read checks the text for a device of that OpenCL version, such as 200, and with
// those extensions.
func (units Units) Read(version int, extensions []string) *Reading {
	differ := false
	check := func(flip bool) (*Program, error) {
		return Check(units.Join(func(f *Flat) string {
			known, flipped := f.macros(version, extensions)
			differ = differ || flipped != ""
			if flip {
				known += flipped
			}
			return known + f.Text
		}), &units[0].options)
	}
	usual, err := check(false)
	if !differ || err != nil && len(units) == 1 {
		return &Reading{usual, usual, err}
	}
	other, _ := check(true) // nil tells of a failure
	if other != nil {
		err = nil
	}
	return &Reading{usual, cmp.Or(other, usual), err}
}

// macros returns directives for the macros that the text asks about: to set those that
// are known of such a device, and to flip the others.
func (f *Flat) macros(version int, extensions []string) (setting, flipping string) {
	var known, flipped bytes.Buffer
	for _, name := range f.Tested {
		switch {
		case name == "__OPENCL_VERSION__":
			fmt.Fprintf(&known, "#undef %s\n#define %[1]s %d\n", name, version)
		case suppliedIf(name) == "1": // as it is here
		case suppliedIf(name) != "":
			fmt.Fprintf(&flipped, "#undef %s\n", name)
		case lists.Contains(extensions, name):
			fmt.Fprintf(&known, "#undef %s\n#define %[1]s 1\n", name)
		case strs.HasPrefix(name, "cl_"):
			fmt.Fprintf(&known, "#undef %s\n", name)
		case strs.HasPrefix(name, "__has_") || name == "__FAST_RELAXED_MATH__" || name == "__cplusplus":
		case name == lang.GoChecksMacro || name == lang.GoLooseDivisionMacro: // no vendor's
		case strs.HasPrefix(name, "_") || strs.HasPrefix(name, "POCL_"):
			fmt.Fprintf(&flipped, "#ifdef %s\n#undef %[1]s\n#else\n#define %[1]s 1000000\n#endif\n", name)
		}
	}
	return known.String(), flipped.String()
}

// Signatures returns the kernels' parameters, or nil if they cannot be told. A type
// that depends on a vendor's macro is Unknown.
func (r *Reading) Signatures() lang.Signatures {
	if r.usual == nil {
		return nil
	}
	exact := r.usual.Signatures()
	if r.flipped == r.usual {
		return exact
	}
	for name, others := range r.flipped.Signatures() {
		params := exact[name]
		if len(params) != len(others) {
			delete(exact, name)
			continue
		}
		for i := range params {
			params[i].Accessors |= others[i].Accessors
			if !params[i].Type.Equal(others[i].Type) {
				params[i].Type = &lang.Type{Kind: lang.Unknown}
			}
		}
	}
	return exact
}

// Variables reports whether [Program.HasVariables] may hold, and whether it must.
func (r *Reading) Variables() (possibly, surely bool) {
	if r.usual == nil {
		return true, false
	}
	usual, flipped := r.usual.HasVariables(), r.flipped.HasVariables()
	return usual || flipped, usual && flipped
}

// Tokens returns a source after preprocessing, as far as that gets. It is for
// guesses about a source in a vendor's dialect.
func Tokens(src *lang.Source, opts *lang.Options) (tokens []string) {
	log := &source.Log{Set: new(source.Set)}
	log.Run(func() {
		p := pp.New(log, pp.Config{ReadFile: src.Read, IncludeDirs: opts.IncludeDirs})
		p.Define("__OPENCL_VERSION__", "120")
		for _, d := range opts.Defines {
			p.Define(d.Name, d.Value)
		}
		p.Start(src.Name, string(src.Text))
		for t := p.Next(); t.Kind != pp.EOF; t = p.Next() {
			lists.Push(&tokens, t.Text())
		}
	})
	return tokens
}
