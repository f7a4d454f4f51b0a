package main

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/device/gokernel"
	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/store/bundled"
)

// usage is what a kernel's code says about it and its signature does not.
type usage struct {
	// params has the use of each parameter. It is nil if the built-in compiler
	// does not take the kernel.
	params []ir.Use
	roles  []ir.Role
	asked  [3]ir.Dimension
	dims   int  // how many dimensions of the grid it asks about
	groups bool // it asks for local ids or those of groups
	// images has the accessors of each image by its name. Those under "" stand for
	// an image that has no entry.
	images map[string]lang.Accessors
	// goTypes has the type of each parameter. It is nil unless the kernel is known to be in Go.
	goTypes []*goType
}

func (u usage) known() bool { return u.params != nil }

// of returns the use and the role of parameter i, or else all that its type allows.
func (u usage) of(i int, p cleat.Param) (ir.Use, ir.Role) {
	switch {
	case p.Kind != cleat.BufferParam && p.Kind != cleat.ImageParam:
		return ir.Use{}, ir.Role{}
	case u.known():
		return u.params[i], u.roles[i]
	}
	return ir.Use{Reads: !p.WriteOnly, Writes: !p.ReadOnly, Reach: ir.Moving}, ir.Role{Consumed: true}
}

// usageOf studies a kernel of a file.
func (b *buildFlags) usageOf(file *sourceFile, k *cleat.Kernel) usage {
	options, err := b.options()
	if err != nil {
		return usage{}
	}
	text := file.text
	var signature []lang.Param // if it is a bundle's kernel from Go
	if held, err := bundled.Parse(text); err == nil {
		options.Defines = slices.Concat(held.Options.Defines, options.Defines)
		options.Standard = cmp.Or(options.Standard, held.Options.Standard)
		text, signature = held.Source, held.Signatures[goSymbol(k.Name())]
		if len(text) == 0 {
			text, options.Defines = held.SPIRV, nil
		}
	}
	src := onDisk(file.path, text)
	u, ok := compiledUsage(src, options, k)
	if !ok {
		u = findUsage(functionBodies(src, options), k.Name())
	}
	if file.translation != nil {
		u.goTypes = declaredTypes(file.translation, k.Name())
	} else if params, err := gokernel.Params(signature); err == nil {
		u.goTypes = compiledTypes(params)
	}
	return u
}

// compiledUsage asks the built-in compiler. It fails if only a driver takes the kernel.
func compiledUsage(src *lang.Source, options *lang.Options, k *cleat.Kernel) (u usage, ok bool) {
	p, err := front.CheckToRun(src, options)
	if err != nil {
		return u, false
	}
	if symbol := goSymbol(k.Name()); slices.Contains(p.KernelNames(), symbol) {
		return goUsage(p, symbol)
	}
	// A driver's own macros may have given it another kernel of that name.
	if !slices.Contains(p.KernelNames(), k.Name()) || len(p.Params(k.Name())) != len(k.Params()) {
		return u, false
	}
	f, err := p.Lower(k.Name(), front.LowerOptions{Inline: true})
	if err != nil {
		return u, false
	}
	simplify(f)
	return study(f, p.Params(k.Name())), true
}

func simplify(f *ir.Func) {
	(&opt.Config{Aliased: true}).Run(f, append([]opt.Pass{opt.Tidy}, opt.Early...)...)
}

func study(f *ir.Func, params []lang.Param) (u usage) {
	u.params, u.images = f.Uses(), map[string]lang.Accessors{}
	u.dims, u.groups = f.IDsUsed()
	flow := f.Flow()
	u.roles, u.asked = flow.Roles(), flow.Dimensions()
	for _, param := range params {
		u.images[param.Name] = param.Accessors
	}
	return u
}

// goUsage studies a kernel from Go, apart from what its translation adds.
func goUsage(p *front.Program, symbol string) (u usage, ok bool) {
	f, err1 := p.Lower(symbol, front.LowerOptions{Inline: true})
	params, err2 := gokernel.Params(p.Params(symbol))
	if err1 != nil || err2 != nil {
		return u, false
	}

	// The report of a panic has the work-item's ids in all dimensions.
	simplify(f)
	record := f.Params[len(f.Params)-1]
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool {
			return v.Op == ir.OpStore && record.Name == lang.GoFaultParam && v.Args[0].Is(int64(record.Region))
		})
	}
	simplify(f)
	u = study(f, params)
	u.goTypes = compiledTypes(params)

	// So has the clearing of local memory, though only the local ones.
	if clears := u.asked[1].Local && u.asked[2].Local; clears {
		for ; u.dims > 1 && !u.asked[u.dims-1].Global; u.dims-- {
			u.asked[u.dims-1].Local = false
		}
	}

	// Lengths and the record are no parameters in Go.
	uses, roles := u.params, u.roles
	u.params, u.roles = []ir.Use{}, nil
	for i, param := range f.Params {
		if _, declared := lang.GoParamName(param.Name); declared {
			u.params, u.roles = append(u.params, uses[i]), append(u.roles, roles[i])
		}
	}
	return u, true
}

var (
	idCall    = regexp.MustCompile(`^get_(global|local|group)_id$`)
	imageCall = regexp.MustCompile(`^(?:read|write)_image(f|h|i|ui)$`)
	accessors = map[string]lang.Accessors{"f": lang.FloatAccessors, "h": lang.FloatAccessors, "i": lang.SignedAccessors, "ui": lang.UnsignedAccessors}

	anyDimensions = [3]ir.Dimension{{Global: true}, {Global: true}, {Global: true}}
)

// findUsage reads the text of the kernel and of the functions that it calls,
// which serves for any compiler's dialect.
func findUsage(bodies map[string][]string, kernel string) usage {
	u := usage{images: map[string]lang.Accessors{}}
	seen := map[string]bool{kernel: true}
	for queue := []string{kernel}; len(queue) > 0; queue = queue[1:] {
		body := bodies[queue[0]]
		for i := 0; i+3 < len(body); i++ {
			name, first, after := body[i], body[i+2], body[i+3]
			if body[i+1] != "(" {
				continue
			}
			if m := imageCall.FindStringSubmatch(name); m != nil {
				u.images[""] |= accessors[m[1]]
				if queue[0] == kernel {
					u.images[first] |= accessors[m[1]]
				}
			} else if idCall.MatchString(name) {
				dim, err := strconv.ParseUint(strings.TrimRight(first, "uUlL"), 0, 64)
				if err != nil || after != ")" {
					u.dims, u.asked = 3, anyDimensions
					continue
				}
				dim = min(dim, 2)
				u.dims, u.asked[dim] = max(u.dims, int(dim)+1), ir.Dimension{Global: true, Needed: true}
			} else if strings.HasSuffix(name, "_linear_id") {
				u.asked = anyDimensions
			} else if bodies[name] != nil && !seen[name] {
				seen[name] = true
				queue = append(queue, name)
			}
		}
	}
	return u
}

// functionBodies returns the tokens of each function in a source, by name.
func functionBodies(src *lang.Source, options *lang.Options) map[string][]string {
	bodies := map[string][]string{}
	var name, previous string
	braces, parens := 0, 0
	for _, token := range front.Tokens(src, options) {
		if braces > 0 {
			bodies[name] = append(bodies[name], token)
		}
		switch token {
		case "{":
			braces++
		case "}":
			braces--
		case "(":
			if braces == 0 && parens == 0 && previous != "__attribute__" {
				name = previous
			}
			parens++
		case ")":
			parens--
		}
		previous = token
	}
	return bodies
}
