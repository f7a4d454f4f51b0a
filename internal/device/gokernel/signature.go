package gokernel

import (
	"errors"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

var errNotOurs = errors.New("its parameters are not as cleat gen writes them; run that again")

// Params returns the parameters that a kernel has in Go, given those that it has in
// OpenCL C. Their types are [lang.Type.Go].
func Params(c []lang.Param) ([]lang.Param, error) {
	params := []lang.Param{}
	for len(c) > 1 {
		p, ok := c[0], false
		prefix := lang.GoParamPrefix
		if strs.HasPrefix(p.Name, lang.GoSamplerPrefix) {
			prefix, p.Type = lang.GoSamplerPrefix, &lang.Type{Kind: lang.Sampler}
		}
		if p.Name, ok = lang.GoName(p.Name, prefix); !ok {
			return nil, errNotOurs
		}
		c = c[1:]
		if p.Type.Kind == lang.Pointer {
			if p.Type.Elem.Size == 0 || !strs.HasPrefix(c[0].Name, lang.GoLengthPrefix) {
				return nil, errNotOurs
			}
			c = c[1:]
		}
		p.Type = goType(p.Type)
		params = append(params, p)
	}
	if len(c) == 0 || c[0].Name != lang.GoFaultParam && c[0].Name != lang.GoNoFaultParam {
		return nil, errNotOurs
	}
	return params, nil
}

// VariableName returns the name in Go of a parameter or a variable of the text.
func VariableName(name string) string {
	stem := strings.TrimRight(name, "0123456789")
	if param, ok := lang.GoName(name, lang.GoParamPrefix); ok && stem != lang.GoParamPrefix { // that is a variable called g
		return param
	}
	name, _ = lang.GoName(strs.TrimSuffix(stem, "_"), "")
	return name
}

var numberNames = [...]string{
	lang.Char: "int8", lang.UChar: "uint8", lang.Short: "int16", lang.UShort: "uint16", lang.Int: "int32", lang.UInt: "uint32",
	lang.Long: "int64", lang.ULong: "uint64", lang.Float: "float32", lang.Double: "float64",
}

// goType undoes the translation of a type, as far as its layout tells.
func goType(c *lang.Type) *lang.Type {
	t := *c
	t.Go = true
	switch t.Kind {
	case lang.Pointer:
		t.Elem = goType(c.Elem)
		if t.Name = "[]" + t.Elem.Name; t.Space == lang.Local {
			t.Name = "kern.Local[" + t.Elem.Name + "]"
		}
	case lang.Array:
		t.Elem = goType(c.Elem)
		t.Name = "[" + strconv.Itoa(t.Len) + "]" + t.Elem.Name
	case lang.Struct:
		return goStruct(&t)
	case lang.Image:
		if t.Name = "kern.Image"; t.Shape == lang.Image3D {
			t.Name = "kern.Image3D"
		}
	case lang.Sampler:
		t.Name = "kern.Sampler"
	default:
		if t.Kind.IsArithmetic() {
			t.Name = numberNames[t.Kind]
		}
	}
	return &t
}

// goStruct finishes a struct, which may stand for an array or a complex number.
func goStruct(t *lang.Type) *lang.Type {
	fields := t.Fields
	t.Fields, t.Name = nil, ""
	for _, f := range fields {
		name, isField := lang.GoName(f.Name, "f_")
		switch {
		case f.Name == "e":
			return goType(f.Type)
		case f.Name == "re":
			t.Kind, t.Elem, t.Len, t.Name = lang.Vector, goType(f.Type), 2, "complex"+strconv.Itoa(8*t.Size)
			return t
		case isField: // the rest are padding
			f.Name, f.Type = name, goType(f.Type)
			t.Fields, t.Name = append(t.Fields, f), t.Name+"; "+name+" "+f.Type.Name
		}
	}
	t.Name = "struct{" + strs.TrimPrefix(t.Name, "; ") + "}"
	return t
}
