package front

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/pp"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/lang"
)

// A Flat is OpenCL C with its defines and includes written into it, for a
// compiler that cannot read them.
type Flat struct {
	*pp.Flat
	Name    string
	options lang.Options
}

// Flatten returns a source as one text. If rename is not nil, it gives the name
// by which the text's #line directives call a file.
func Flatten(src *lang.Source, opts *lang.Options, rename func(path string) string) (*Flat, error) {
	searches := slices.ContainsFunc(opts.DriverFlags, func(flag string) bool { return strings.Contains(" "+flag, " -I") })
	flat, err := pp.Flatten(src.Name, string(src.Text), pp.FlatConfig{
		Config:  pp.Config{ReadFile: src.Read, IncludeDirs: opts.IncludeDirs},
		Defines: opts.Defines, Searches: searches, Rename: rename,
	})
	if err != nil {
		return nil, err
	}
	f := &Flat{Flat: flat, Name: src.Name, options: *opts}
	f.options.Defines = nil // they are in the text
	return f, nil
}

// Sealed returns the text with each directive that would make a compiler read a
// file replaced by an #error with that message. Its lines keep their numbers.
func (f *Flat) Sealed(message string) string {
	var out strings.Builder
	done := 0
	for _, at := range f.Outside {
		out.WriteString(f.Text[done:at] + "#error " + message)
		done = at + strings.IndexByte(f.Text[at:], '\n')
	}
	return out.String() + f.Text[done:]
}

// Signatures returns the kernels' parameters as a device of that OpenCL version,
// such as 200, and with those extensions sees them. It returns nil for a source
// that only a vendor's compiler takes.
//
// The vendor's own macros are not known. So the source is read a second time with
// each of those flipped, and a type that changes is Unknown.
func (f *Flat) Signatures(version int, extensions []string) lang.Signatures {
	var known, flipped strings.Builder
	for _, name := range f.Tested {
		switch {
		case name == "__OPENCL_VERSION__":
			fmt.Fprintf(&known, "#undef %s\n#define %[1]s %d\n", name, version)
		case slices.Contains(extensions, name):
			fmt.Fprintf(&known, "#undef %s\n#define %[1]s 1\n", name)
		case strings.HasPrefix(name, "cl_"):
			fmt.Fprintf(&known, "#undef %s\n", name)
		case strings.HasPrefix(name, "__has_") || name == "__FAST_RELAXED_MATH__" || name == "__cplusplus":
		case strings.HasPrefix(name, "_") || strings.HasPrefix(name, "POCL_"):
			fmt.Fprintf(&flipped, "#ifdef %s\n#undef %[1]s\n#else\n#define %[1]s 1000000\n#endif\n", name)
		}
	}
	read := func(prelude string) lang.Signatures {
		p, err := Check(&lang.Source{Name: f.Name, Text: []byte(prelude + f.Text)}, &f.options)
		if err != nil {
			return nil
		}
		return p.Signatures()
	}
	exact := read(known.String())
	if exact == nil || flipped.Len() == 0 {
		return exact
	}
	// Keep only what the two readings agree on.
	for name, others := range read(known.String() + flipped.String()) {
		params := exact[name]
		if len(params) != len(others) {
			delete(exact, name)
			continue
		}
		for i := range params {
			params[i].Accessors |= others[i].Accessors
			if !reflect.DeepEqual(params[i].Type, others[i].Type) {
				params[i].Type = &lang.Type{Kind: lang.Unknown}
			}
		}
	}
	return exact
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
			tokens = append(tokens, t.Text())
		}
	})
	return tokens
}
