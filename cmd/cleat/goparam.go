package main

import (
	"errors"
	"fmt"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cmd/cleat/internal/array"
	"github.com/cleat-go/cleat/internal/front/golang"
	"github.com/cleat-go/cleat/internal/front/golang/load"
	"github.com/cleat-go/cleat/internal/lang"
)

// A goType is the type of a parameter in Go, seen as the numbers in a value or an element.
type goType struct {
	name    string
	numbers []number
	complex bool
}

// A number is a part of a Go value.
type number struct {
	offset int
	kind   lang.Kind
	name   string // of its type
}

// mostNumbers bounds the work on a type. One that has more is given as bytes.
const mostNumbers = 1 << 16

// declaredTypes returns the types of a kernel's parameters, as its Go file has them.
func declaredTypes(t *golang.Translation, kernel string) []*goType {
	i := slices.IndexFunc(t.Kernels, func(k golang.Kernel) bool { return k.Name == kernel })
	qualify := func(p *types.Package) string {
		if p == t.Package {
			return ""
		}
		return p.Name()
	}
	list := []*goType{}
	for _, param := range slices.Collect(t.Kernels[i].Func.Signature().Params().Variables())[1:] { // the first is the work-item
		g, data := &goType{name: types.TypeString(param.Type(), qualify)}, param.Type()
		if slice, ok := data.Underlying().(*types.Slice); ok {
			data = slice.Elem()
		}
		basic, ok := data.Underlying().(*types.Basic)
		g.complex = ok && basic.Info()&types.IsComplex != 0
		if load.Sizes.Sizeof(data) <= mostNumbers {
			g.addDeclared(data, 0)
		}
		list = append(list, g)
	}
	return list
}

var kindsOfGo = map[types.BasicKind]lang.Kind{
	types.Bool: lang.UChar, types.Int: lang.Long, types.Uint: lang.ULong, types.Uintptr: lang.ULong,
	types.Int8: lang.Char, types.Int16: lang.Short, types.Int32: lang.Int, types.Int64: lang.Long,
	types.Uint8: lang.UChar, types.Uint16: lang.UShort, types.Uint32: lang.UInt, types.Uint64: lang.ULong,
	types.Float32: lang.Float, types.Float64: lang.Double,
}

func (g *goType) addDeclared(t types.Type, offset int) {
	if types.Unalias(t).String() == "github.com/cleat-go/cleat/kern.Half" {
		g.numbers = append(g.numbers, number{offset, lang.Half, "kern.Half"})
		return
	}
	size := int(load.Sizes.Sizeof(t))
	switch t := t.Underlying().(type) {
	case *types.Basic:
		if t.Info()&types.IsComplex != 0 {
			part := map[int]types.BasicKind{8: types.Float32, 16: types.Float64}[size]
			g.addDeclared(types.NewArray(types.Typ[part], 2), offset)
		} else {
			g.numbers = append(g.numbers, number{offset, kindsOfGo[t.Kind()], t.Name()})
		}
	case *types.Array:
		for at := 0; at < size; at += size / int(t.Len()) {
			g.addDeclared(t.Elem(), offset+at)
		}
	case *types.Struct:
		fields := slices.Collect(t.Fields())
		for i, at := range load.Sizes.Offsetsof(fields) {
			if fields[i].Name() != "_" {
				g.addDeclared(fields[i].Type(), offset+int(at))
			}
		}
	}
}

// compiledTypes returns the types of a compiled kernel's parameters, as far as their
// layout tells: there a bool is a uint8, and a kern.Half a uint16.
func compiledTypes(params []lang.Param) []*goType {
	list := []*goType{}
	for _, p := range params {
		g, data := &goType{name: p.Type.String()}, p.Type
		if data.Kind == lang.Pointer {
			data = data.Elem
		}
		g.complex = data.Kind == lang.Vector
		if data.Size <= mostNumbers {
			g.addCompiled(data, 0)
		}
		list = append(list, g)
	}
	return list
}

func (g *goType) addCompiled(t *lang.Type, offset int) {
	if t.Kind.IsArithmetic() {
		g.numbers = append(g.numbers, number{offset, t.Kind, t.Name})
	}
	for i := range t.Len {
		g.addCompiled(t.Elem, offset+i*t.Elem.Size)
	}
	for _, f := range t.Fields {
		g.addCompiled(f.Type, offset+f.Offset)
	}
}

// setGoType makes an array or a struct count as a vector, if it is filled with numbers
// of one type. So a []color.RGBA takes a picture, and a [][3]float32 an array of rows.
func (p *param) setGoType(g *goType) {
	p.Type = g.name
	if p.Kind == cleat.ImageParam || p.Kind == cleat.SamplerParam || len(g.numbers) == 0 {
		return
	}
	p.inGo = g
	kind := g.numbers[0].kind
	mixed := slices.ContainsFunc(g.numbers, func(n number) bool { return n.kind != kind })
	if !mixed && len(g.numbers)*kind.Size() == p.Size {
		p.Scalar, p.Lanes = kind.String(), len(g.numbers)
	}
}

// plainNumbers rewrites a list with Go's literals, such as true and 1+2i, as one of
// real numbers. It leaves any other text as it is.
func (g *goType) plainNumbers(text string) string {
	fields := strings.Split(text, ",")
	imaginary := g.complex && slices.ContainsFunc(fields, func(f string) bool { return strings.HasSuffix(strings.TrimSuffix(f, ")"), "i") })
	for i, field := range fields {
		switch z, err := strconv.ParseComplex(field, 128); {
		case field == "false":
			fields[i] = "0"
		case field == "true":
			fields[i] = "1"
		case imaginary && err == nil:
			fields[i] = fmt.Sprint(real(z), ",", imag(z))
		}
	}
	return strings.Join(fields, ",")
}

// goValue returns the bytes of a value that is given as a list of its numbers.
func (p *param) goValue(text string) ([]byte, error) {
	fields, numbers := strings.Split(strings.TrimSuffix(text, ","), ","), p.inGo.numbers
	if len(fields) != len(numbers) {
		return nil, usagef("it needs %s, and %s has %d", plural(len(numbers), "number"), text, len(fields))
	}
	data := make([]byte, p.Size)
	for i, n := range numbers {
		a, err := array.Parse(fields[i], array.Type(n.kind))
		if err == nil && a.Len() != 1 {
			err = fmt.Errorf("%q is not a number", fields[i])
		}
		if err != nil {
			return nil, usageError{n.named(err)}
		}
		copy(data[n.offset:], a.Data)
	}
	return data, nil
}

// named gives an error, which may be nil, the number's type in Go.
func (n number) named(err error) error {
	if unfit, ok := errors.AsType[*array.UnfitError](err); ok {
		unfit.Type = n.name
	}
	return err
}

// named gives an error from filling p's elements the type that their numbers have in Go.
func (p *param) named(err error) error {
	if p.inGo == nil || p.Scalar == "" {
		return err
	}
	return p.inGo.numbers[0].named(err)
}

// checkBools refuses data for p in which a bool is neither false nor true.
func (p *param) checkBools(data []byte) error {
	if p.inGo == nil {
		return nil
	}
	for _, n := range p.inGo.numbers {
		for at := n.offset; n.name == "bool" && at < len(data); at += p.Size {
			if data[at] > 1 {
				return fmt.Errorf("a bool is 0 or 1, not %d", data[at])
			}
		}
	}
	return nil
}
