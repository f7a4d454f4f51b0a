package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/cleat-go/cleat/internal/front/golang"
	"github.com/cleat-go/cleat/internal/lang"
)

// A sourceFile is the file of kernels that a command line names.
type sourceFile struct {
	path string
	text []byte // of a Go file, its translation; under --link, that of all the units
	// translation is nil unless it is a Go file.
	translation *golang.Translation
}

func isGoFile(path string) bool { return filepath.Ext(path) == ".go" }

// goSymbol returns the name that a kernel in Go has in compiled code.
func goSymbol(kernel string) string { return lang.GoKernelPrefix + lang.EscapeGoName(kernel) }

// read reads a file of any kind, and translates it if it is in Go.
func (b *buildFlags) read(ctx context.Context, path string) (*sourceFile, error) {
	if !isGoFile(path) {
		text, err := readFile(path)
		if err != nil || len(b.links) == 0 {
			return &sourceFile{path: path, text: text}, err
		}
		options, err := b.options()
		if err != nil {
			return nil, err
		}
		whole, err := b.linked(path, text, options)
		if err != nil {
			return nil, err
		}
		return &sourceFile{path: path, text: whole.Text}, nil
	}
	if err := b.refuseForGo(); err != nil {
		return nil, err
	}
	return b.translate(ctx, path)
}

// refuseForGo refuses the flags that are for OpenCL C alone.
func (b *buildFlags) refuseForGo() error {
	switch {
	case len(b.defines) > 0:
		return usagef("-D is for OpenCL C, and Go has no macros; use a constant or a parameter")
	case len(b.includes) > 0:
		return usagef("-I is for OpenCL C; in Go, import the package")
	case len(b.links) > 0:
		return errLinkGo
	case b.standard != "":
		return usagef("--std is for OpenCL C; the version of Go is that in go.mod")
	}
	return nil
}

var errLinkGo = usagef("--link is for OpenCL C; in Go, import the package")

var errLenientGo = usagef("--lenient is for OpenCL C: in Go, an index out of range always panics; test it against len")

// A refusal is all that is wrong with a Go file, in the form of a compiler's log.
type refusal string

func (r refusal) Error() string { return string(r) }

func (b *buildFlags) translate(ctx context.Context, path string) (*sourceFile, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, fileError(path, err)
	}
	t, err := golang.Translate(ctx, path)
	if refused, ok := errors.AsType[*lang.BuildError](err); ok {
		var names pathNames
		for _, d := range refused.Diagnostics {
			names = append(names, goNameAsTyped(path, d.Pos.File)...)
		}
		return nil, refusal(names.Replace(strings.TrimSuffix(refused.Log, "\n")))
	} else if err != nil {
		return nil, err
	}
	if b.files != nil {
		for _, read := range t.Read {
			b.files.reads(read, "a Go file that the kernels are read from")
		}
	}
	return &sourceFile{path, []byte(t.Text), t}, nil
}

// goNameAsTyped leads from the name that a translation has for a file to its path from
// here. It is empty for a file of another module, which is named by its import path.
func goNameAsTyped(kernels, name string) pathNames {
	path := filepath.Join(filepath.Dir(kernels), name)
	if _, err := os.Stat(path); err != nil || name == "" {
		return nil
	}
	return pathNames{name + ":", path + ":"}
}

// goLines returns a function that gives the text of a line of Go, or "".
func (s *sourceFile) goLines() func(lang.Position) string {
	files := map[string][]string{}
	if s.translation != nil {
		for name, path := range s.translation.Files {
			text, _ := os.ReadFile(path) // a listing is of use without its source
			files[name] = strings.Split(string(text), "\n")
		}
	}
	return func(pos lang.Position) string {
		if lines := files[pos.File]; 0 < pos.Line && pos.Line <= len(lines) {
			return lines[pos.Line-1]
		}
		return ""
	}
}
