// Package aot compiles a program ahead of time, into the parts of a bundle.
//
// [AMD] and [Driver] run a vendor's compiler in the calling process. The
// command gives each call a process of its own.
package aot

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/cleat-go/cleat/internal/device/cpu"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/device/opencl"
	"github.com/cleat-go/cleat/internal/front/clc"
	"github.com/cleat-go/cleat/internal/store/bundled"
	"github.com/cleat-go/cleat/internal/target/spirv"
)

// Prepare returns a program that holds only a source, with its includes. So
// that it is the same wherever it is built, a file is named from the source's
// folder or its include folder; paths maps those names back to the ones in fsys.
func Prepare(ctx context.Context, fsys fs.FS, name string, text []byte, includeDirs []string, o bundled.Options) (p *bundled.Program, paths map[string]string, err error) {
	switch {
	case bytes.HasPrefix(text, []byte("\xff\xfe")) || bytes.HasPrefix(text, []byte("\xfe\xff")):
		return nil, nil, errors.New("the file is UTF-16; save it as UTF-8")
	case bytes.IndexByte(bytes.TrimRight(text, "\x00"), 0) >= 0:
		return nil, nil, errors.New("the file has NUL bytes, so it is not OpenCL C")
	}
	opts := o.Driver()
	opts.IncludeDirs, paths = includeDirs, map[string]string{}
	flat, err := opencl.Flatten(&driver.Source{Name: name, Text: text, FS: fsys}, opts, func(file string) string {
		short := shortName(file, append([]string{path.Dir(name)}, includeDirs...))
		paths[short] = file
		return short
	})
	if err != nil {
		return nil, nil, err
	}
	p = &bundled.Program{Name: path.Base(name), Options: o, Source: []byte(flat)}
	// A source that only a vendor's compiler takes has no portable signatures.
	p.Signatures, _ = cpu.Signatures(ctx, &driver.Source{Name: p.Name, Text: p.Source}, o.Driver())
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

// FrontEnd returns a program's options for the built-in compiler.
func FrontEnd(p *bundled.Program) (clc.Options, error) {
	o := clc.Options{FastMath: p.Options.FastMath}
	for _, d := range p.Options.Defines {
		o.Defines = append(o.Defines, clc.Define{Name: d.Name, Value: d.Value})
	}
	if p.Options.Standard == "" {
		return o, nil
	}
	err := o.SetVersion(p.Options.Standard)
	return o, err
}

// errBuild is a failure that the log explains.
var errBuild = errors.New("build failed")

// SPIRV compiles a program's source to a module.
func SPIRV(p *bundled.Program) (module []byte, log string, err error) {
	o, err := FrontEnd(p)
	if err != nil {
		return nil, "", err
	}
	module, err = spirv.Compile(p.Name, string(p.Source), o)
	if e, ok := errors.AsType[*clc.Error](err); ok {
		return nil, e.Log(), errBuild
	}
	return module, "", err
}

// withDefines returns the source behind its defines, which therefore never pass
// through a compiler's command line.
func withDefines(p *bundled.Program) string {
	var text strings.Builder
	for _, d := range p.Options.Defines {
		fmt.Fprintf(&text, "#define %s %s\n", d.Name, d.Value)
	}
	return text.String() + string(p.Source)
}
