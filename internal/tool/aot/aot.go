// Package aot compiles a program ahead of time, into the parts of a bundle.
//
// [AMD] and [Driver] run a vendor's compiler in the calling process. The
// command gives each call a process of its own.
package aot

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/store/bundled"
	"github.com/cleat-go/cleat/internal/target/spirv"
)

// Prepare returns a program that holds only a source, with its includes. So
// that it is the same wherever it is built, a file is named from the source's
// folder or its include folder; paths maps those names back to the ones in fsys.
// The files in linked are further translation units.
func Prepare(ctx context.Context, fsys fs.FS, name string, text []byte, includeDirs []string, o bundled.Options, linked ...string) (p *bundled.Program, paths map[string]string, err error) {
	if err := lang.CheckText(text); err != nil {
		return nil, nil, err
	}
	opts := o.ForBuild()
	opts.IncludeDirs, paths = append(slices.Clone(includeDirs), "."), map[string]string{}
	units := []*lang.Source{{Name: name, Text: text, Read: front.Reader(fsys)}}
	for _, file := range linked {
		text, err := fs.ReadFile(fsys, file)
		if err != nil {
			return nil, nil, err
		}
		units = append(units, &lang.Source{Name: file, Text: text, Read: front.Reader(fsys)})
	}
	flat, err := front.Link(units, opts, func(file string) string {
		short := shortName(file, append([]string{path.Dir(name)}, includeDirs...))
		paths[short] = file
		return short
	})
	if err != nil {
		return nil, nil, err
	}
	p = &bundled.Program{Name: path.Base(name), Options: o, IncludeMacros: flat.Deciding, Source: flat.Text}
	// A source that only a vendor's compiler takes has no portable signatures.
	if checked, err := front.Check(p.SourceEntry()); err == nil {
		p.Signatures = bundled.Signatures(checked.Signatures())
	}
	return p, paths, ctx.Err()
}

func shortName(file string, dirs []string) string {
	for _, dir := range dirs {
		if rest, ok := strings.CutPrefix(file, dir+"/"); ok {
			return rest
		}
	}
	relative, _ := filepath.Rel(dirs[0], file) // both are clean and relative
	return filepath.ToSlash(relative)
}

// errBuild is a failure that the log explains.
var errBuild = errors.New("build failed")

// SPIRV compiles a program's source to a module.
func SPIRV(p *bundled.Program) (module []byte, log string, err error) {
	source, opts := p.SourceEntry()
	if p.HasGoKernels() && !opts.FastMath {
		// The module may meet a device that cannot round as Go does.
		opts.Defines = append(opts.Defines, lang.Define{Name: lang.GoLooseDivisionMacro, Value: "1"})
	}
	module, err = spirv.Compile(source, opts)
	if e, ok := errors.AsType[*lang.BuildError](err); ok {
		return nil, e.Log, errBuild
	}
	return module, "", err
}
