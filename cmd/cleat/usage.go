package main

import (
	"path/filepath"
	"regexp"
	"slices"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/pp"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/store/bundled"
)

// usage is what a kernel's code says about it and its signature does not.
type usage struct {
	// params has the use of each parameter. It is nil if the built-in compiler
	// does not take the kernel.
	params []ir.Use
	dims   int  // how many dimensions of the grid it asks about
	groups bool // it asks for local ids or those of groups
	// images maps the name of an image, or "" for all, to the suffixes of the
	// functions that access it: f, h, i or ui.
	images map[string]map[string]bool
}

func (u usage) known() bool { return u.params != nil }

// of returns the use of parameter i, or else all that its type allows.
func (u usage) of(i int, p cleat.Param) ir.Use {
	switch {
	case p.Kind != cleat.BufferParam && p.Kind != cleat.ImageParam:
		return ir.Use{}
	case u.known():
		return u.params[i]
	}
	return ir.Use{Reads: !p.WriteOnly, Writes: !p.ReadOnly, Reach: ir.Moving}
}

// usageOf studies a kernel of the file that holds text.
func (b *buildFlags) usageOf(file string, text []byte, k *cleat.Kernel) usage {
	if held, err := bundled.Parse(text); err == nil {
		b, text = b.within(held), held.Source
		if len(text) == 0 {
			text = held.SPIRV
		}
	}
	u := findUsage(b.functionBodies(file, text), k.Name())
	if f := b.lower(file, text, k); f != nil {
		u.params = f.Uses()
		u.dims, u.groups = f.IDsUsed()
	}
	return u
}

// within returns the flags that a bundle's program is built with.
func (b *buildFlags) within(held *bundled.Program) *buildFlags {
	own := &buildFlags{standard: held.Options.Standard}
	for _, d := range held.Options.Defines {
		own.defines = append(own.defines, d.Name+"="+d.Value)
	}
	own.defines = append(own.defines, b.defines...)
	return own
}

// lower returns a kernel's IR, or nil if only a driver can compile it.
func (b *buildFlags) lower(file string, text []byte, k *cleat.Kernel) *ir.Func {
	options, err := b.frontEnd()
	if err != nil {
		return nil
	}
	p, err := checkProgram(filepath.ToSlash(file), text, options)
	if err != nil {
		return nil
	}
	// A driver's own macros may have given it another kernel of that name.
	i := slices.IndexFunc(p.kernels, func(f *ast.Func) bool { return f.Name == k.Name() && len(f.Params) == len(k.Params()) })
	if i < 0 {
		return nil
	}
	f, err := p.lower(p.kernels[i])
	if err != nil {
		return nil
	}
	_ = (&opt.Config{Aliased: true}).Run(f, append([]opt.Pass{opt.Tidy}, opt.Early...)...) // only verifying fails
	return f
}

var (
	idCall    = regexp.MustCompile(`^get_(global|local|group)_id$`)
	imageCall = regexp.MustCompile(`^(?:read|write)_image(f|h|i|ui)$`)
)

// findUsage reads the text of the kernel and of the functions that it calls,
// which serves for any compiler's dialect.
func findUsage(bodies map[string][]string, kernel string) usage {
	u := usage{images: map[string]map[string]bool{}}
	note := func(image, suffix string) {
		if u.images[image] == nil {
			u.images[image] = map[string]bool{}
		}
		u.images[image][suffix] = true
	}
	seen := map[string]bool{kernel: true}
	for queue := []string{kernel}; len(queue) > 0; queue = queue[1:] {
		body := bodies[queue[0]]
		for i := 0; i+3 < len(body); i++ {
			name, first, after := body[i], body[i+2], body[i+3]
			if body[i+1] != "(" {
				continue
			}
			if m := imageCall.FindStringSubmatch(name); m != nil {
				note("", m[1])
				if queue[0] == kernel {
					note(first, m[1])
				}
			} else if idCall.MatchString(name) {
				dim, err := pp.ParseInteger(first)
				if err != nil || after != ")" {
					dim.Value = 2
				}
				u.dims = max(u.dims, int(min(dim.Value, 2))+1)
			} else if bodies[name] != nil && !seen[name] {
				seen[name] = true
				queue = append(queue, name)
			}
		}
	}
	return u
}

// functionBodies returns the tokens of each function in a file, by name.
func (b *buildFlags) functionBodies(file string, text []byte) map[string][]string {
	log := &source.Log{Set: new(source.Set)}
	bodies := map[string][]string{}
	log.Run(func() {
		p := pp.New(log, pp.Config{ReadFile: readSource, IncludeDirs: b.includes})
		p.Define("__OPENCL_VERSION__", "120")
		for name, value := range b.macros {
			p.Define(name, value)
		}
		p.Start(filepath.ToSlash(file), string(text))
		var name, previous string
		braces, parens := 0, 0
		for t := p.Next(); t.Kind != pp.EOF; t = p.Next() {
			if braces > 0 {
				bodies[name] = append(bodies[name], t.Text())
			}
			switch t.Kind {
			case pp.LBrace:
				braces++
			case pp.RBrace:
				braces--
			case pp.LParen:
				if braces == 0 && parens == 0 && previous != "__attribute__" {
					name = previous
				}
				parens++
			case pp.RParen:
				parens--
			}
			previous = t.Text()
		}
	})
	return bodies
}
