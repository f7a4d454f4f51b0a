package main

import (
	"path/filepath"
	"regexp"

	"github.com/cleat-go/cleat/internal/front/clc/pp"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/store/bundled"
)

// usage is what a kernel's text says about it and its signature does not. It
// only supplies defaults, and is empty if the text cannot be followed.
type usage struct {
	dims int // how many dimensions of the grid it asks about
	// images maps the name of an image, or "" for all, to the suffixes of the
	// functions that access it: f, h, i or ui.
	images map[string]map[string]bool
}

var (
	idCall    = regexp.MustCompile(`^get_(global|local|group)_id$`)
	imageCall = regexp.MustCompile(`^(?:read|write)_image(f|h|i|ui)$`)
)

// findUsage reads the kernel and the functions that it calls.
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
	if held, err := bundled.Parse(text); err == nil {
		var own buildFlags
		for _, d := range held.Options.Defines {
			own.defines = append(own.defines, d.Name+"="+d.Value)
		}
		b, text = &buildFlags{defines: append(own.defines, b.defines...)}, held.Source
	}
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
