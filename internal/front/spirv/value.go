package spirv

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"github.com/cleat-go/cleat/internal/front/clc/constant"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/spv"
)

// value is the result of an instruction, as C.
type value struct {
	typ  *types.Type
	text string // needs no parentheses once it is bound to an ID
	id   spv.ID
	err  error // why a constant cannot be used

	init  string   // a constant as part of an initializer, if that differs from text
	needs []spv.ID // the kernel's variables that a constant points to

	object      string // the variable that a pointer is the address of
	declaration string // of a variable that each kernel declares for itself
	shared      string // what a local variable starts as
	subGroups   bool   // it is a built-in variable that tells of sub-groups
	start       spv.ID // the variable whose first byte a pointer points to
	specific    *value // a generic pointer, in the space where it is known to be
	held        *value // the image or sampler that a variable holds

	sampler string // of a sampled image
	product string // the two factors, if the value may be fused into a sum
}

// written returns the value that is just a text.
//
//go:noinline
func written(t *types.Type, text string) *value { return &value{typ: t, text: text} }

//go:noinline
func (v *value) initializer() string { return cmp.Or(v.init, v.text) }

// spell names the C type with t's lanes and components of kind k.
func spell(k types.Kind, t *types.Type) string {
	if t.Kind != types.Vector {
		return k.String()
	}
	if k == types.Bool {
		k = types.Int
	}
	return k.String() + strconv.Itoa(t.Lanes())
}

//go:noinline
func plain(t *types.Type) string { return spell(t.Lane(), t) }

//go:noinline
func isInteger(t *types.Type) bool { return t.Lane().IsInteger() && t.Lane() != types.Bool }

// reinterpret returns text, an integer of t's shape, with components of kind k.
func reinterpret(k types.Kind, t *types.Type, text string) string {
	if t.Kind == types.Vector {
		return "as_" + spell(k, t) + "(" + text + ")"
	}
	return "((" + k.String() + ")(" + text + "))"
}

// signed returns v as a signed integer, if it is an integer.
func (v *value) signed() string {
	if !isInteger(v.typ) {
		return v.text
	}
	return reinterpret(v.typ.Lane().Signed(), v.typ, v.text)
}

// result returns text, which may have either sign, as a t.
func result(t *types.Type, text string) *value {
	if isInteger(t) {
		text = reinterpret(t.Lane(), t, text)
	}
	return written(t, text)
}

// truth returns the comparison of two values of the type of as a bool or a
// vector of them.
func truth(t, of *types.Type, text string) *value {
	if t.Kind == types.Vector && of.Lane().Size() != 4 && of.Lane() != types.Bool {
		text = "convert_" + plain(t) + "(" + text + ")"
	}
	return written(t, text)
}

//go:noinline
func component(i uint64) string { return ".s" + strconv.FormatUint(i, 16) }

// selector returns what follows a composite to name its part i.
func selector(t *types.Type, i uint64) string {
	switch t.Kind {
	case types.Struct:
		return ".m" + strconv.FormatUint(i, 10)
	case types.Array:
		return ".e[" + strconv.FormatUint(i, 10) + "]"
	}
	return component(i)
}

func vector(t *types.Type, parts []string) *value {
	return written(t, "(("+plain(t)+")("+list(parts)+"))")
}

// aggregate returns an array or struct from the initializers of its parts.
func aggregate(t *types.Type, parts []string) *value {
	init := "{" + list(parts) + "}"
	if t.Kind == types.Array {
		init = "{" + init + "}"
	}
	return &value{typ: t, text: "((" + t.Name + ")" + init + ")", init: init}
}

func zero(t *types.Type) *value {
	switch {
	case t.IsAggregate() && t.Size() == 0:
		return aggregate(t, nil)
	case t.IsAggregate():
		return aggregate(t, []string{"0"})
	case t.Kind == types.Vector:
		return vector(t, []string{"0"})
	case !t.Kind.IsScalar():
		lacks("a null or undefined %v", t.Kind)
	}
	return written(t, "(("+t.Name+")0)")
}

func number(t *types.Type, bits uint64) *value {
	v := written(t, strconv.FormatUint(bits, 10))
	switch t.Kind {
	case types.UInt:
		v.text += "u"
	case types.ULong:
		v.text += "ul"
	case types.Bool, types.UChar, types.UShort:
		v.text, v.init = "(("+plain(t)+")"+v.text+")", v.text
	case types.Half, types.Float, types.Double:
		v.text, v.init = floatText(t.Kind, unsigned(t.Kind, bits))
	default:
		damaged("a constant of the type %v is given as a number", t.Kind)
	}
	return v
}

// floatText keeps a NaN's bits, except in an initializer, which cannot. On NVIDIA's
// driver, INFINITY and NAN are not constants.
func floatText(k types.Kind, bits uint64) (text, init string) {
	f, sign := math.Float64frombits(constant.FromBits(k, bits)), ""
	if math.Signbit(f) {
		sign = "-"
	}
	switch text = strconv.FormatFloat(math.Abs(f), 'x', -1, 64); {
	case math.IsNaN(f):
		return fmt.Sprintf("as_%v((%v)%#xul)", k, k.Unsigned(), bits), fmt.Sprintf(`((%v)%s__builtin_nanf(""))`, k, sign)
	case math.IsInf(f, 0):
		text = "__builtin_inff()"
	case k != types.Double:
		text += "f"
	}
	return fmt.Sprintf("((%v)%s%s)", k, sign, text), ""
}
