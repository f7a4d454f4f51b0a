package bindgen

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/lang"
)

// A Program is what a Go file embeds and describes.
type Program struct {
	lang.Options        // that the bindings are made for, and pass on
	Name         string // a slash-separated path: one of Files, or the binary's
	Warnings     string

	Files  map[string]string // a source and its includes
	Linked []string          // those of them that are further translation units

	LinkedBundle bool // it is a bundle whose source has several units

	Binary []byte // or else a module or a bundle
	Embed  bool   // go:embed can reach it
	Digest string

	Go *goFile // or else kernels in Go

	unit *ast.Unit
}

// Load reads the program in a file, for bindings in the folder dir. A fault in
// a source is a [*lang.BuildError]. Files are read through read. Those in linked are
// further translation units.
func Load(file, dir string, o lang.Options, read func(string) ([]byte, error), linked ...string) (*Program, error) {
	data, err := read(file)
	if err != nil {
		return nil, err
	}
	p := &Program{Options: o}
	if isBinary(data) && len(linked) == 0 {
		err = p.loadBinary(file, dir, data)
	} else {
		err = p.loadSource(append([]string{file}, linked...), dir, data, read)
	}
	switch {
	case errors.As(err, new(*lang.BuildError)):
		return nil, err
	case err == nil && len(p.unit.Kernels) == 0:
		err = errors.New("it has no kernels")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return p, nil
}

// Verify compiles the program on the built-in device as the generated
// constructor will, with only the embedded files to include.
func (p *Program) Verify(ctx context.Context) error {
	src := cleat.Files(p.Files, p.Name)
	for _, name := range p.Linked {
		src = cleat.Link(src, cleat.Files(p.Files, name))
	}
	if p.Go != nil {
		src = cleat.Translated(p.Go.Name, p.Go.Text, nil)
	} else if p.Files == nil {
		return nil
	}
	var options []cleat.BuildOption
	for _, dir := range p.IncludeDirs {
		options = append(options, cleat.IncludeDir(dir))
	}
	for _, d := range p.Defines {
		options = append(options, cleat.Define(d.Name, d.Value))
	}
	if p.Standard != "" {
		options = append(options, cleat.Standard(strings.TrimPrefix(p.Standard, "CL")))
	}
	if p.FastMath {
		options = append(options, cleat.FastMath())
	}
	dev, err := cleat.Open(cleat.Select("builtin"))
	if err != nil {
		return err
	}
	defer dev.Close()
	if _, err := dev.Compile(ctx, src, options...); err != nil {
		return fmt.Errorf("it does not build once embedded: %v", err) // not a fault in the files as they lie
	}
	return nil
}
