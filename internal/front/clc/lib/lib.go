// Package lib is OpenCL C's library of built-in functions: their names, their
// overloads, and the IR that a call becomes.
//
// The checker calls [Lookup] and [Func.Resolve]. Lowering converts the
// arguments to [Call.Params] and calls [Call.Emit], which inlines the function
// one component at a time.
package lib

import (
	"slices"
	"sync"

	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/builtin/mathgen"
)

// Value is a C value as IR: one value for each component of a scalar or vector,
// a pointer's region and offset, an image's region, or nothing for void. A bool
// or a sampler is an I32, and an event an I64.
type Value = []*ir.Value

// Func is a built-in function with all its overloads.
type Func struct {
	name  string
	forms []form
	// derive, if set, gives the forms of a function whose signature follows
	// from its arguments.
	derive func(args []*types.Type) []form
}

// Lookup returns the built-in function with the given name, or nil.
func Lookup(name string) *Func {
	if f := named()[name]; f != nil {
		return f
	}
	for _, decode := range [...]func(string) []form{conversionForms, vectorAccessForms} {
		if forms := decode(name); forms != nil {
			return &Func{name: name, forms: forms}
		}
	}
	return nil
}

// table holds the functions whose names have no variable parts.
type table map[string]*Func

var named = sync.OnceValue(func() table {
	t := make(table, 400)
	t.addWorkItem()
	t.addGroup()
	t.addInteger()
	t.addCommon()
	t.addGeometric()
	t.addRelational()
	t.addMath()
	t.addAtomic()
	t.addMemory()
	t.addImage()
	t.addPrintf()
	return t
})

// add gives a function the overloads of sig for each of the kinds.
func (t table) add(name, sig string, kinds kindSet, emit emitter) {
	t.addForm(name, form{sig: sig, kinds: kinds, emit: emit})
}

func (t table) addForm(name string, f form) {
	if t[name] == nil {
		t[name] = &Func{name: name}
	}
	t[name].forms = append(t[name].forms, f)
}

// Call is one overload of a function.
type Call struct {
	Name   string
	Params []*types.Type
	Result *types.Type
	// Ambiguous is set if no overload was best for every argument, so that a
	// driver's compiler would refuse the call. This one is then the likeliest.
	Ambiguous bool

	emit emitter
	kind types.Kind // of the generic type's components
	n    int        // their number
}

// Env is what the calls in one kernel share.
type Env struct {
	B        *ir.Builder
	FastMath bool // infinities, NaNs and the signs of zeros need not be right

	exchange int // the local region of the work-group functions, once there is one
}

// Emit builds the call and returns its result. The arguments have the types in
// c.Params. It may end the builder's block and go on in another.
func (c *Call) Emit(e *Env, args []Value) Value {
	return c.emit(&site{Env: e, Call: c, args: args})
}

// site is a call that is being emitted.
type site struct {
	*Env
	*Call
	args []Value
}

type emitter func(s *site) Value

// lane returns component i of argument a, where a scalar stands for a vector of
// copies of it.
func (s *site) lane(a, i int) *ir.Value {
	if len(s.args[a]) == 1 {
		return s.args[a][0]
	}
	return s.args[a][i]
}

// vector returns the first n components of argument a.
func (s *site) vector(a, n int) Value {
	out := make(Value, n)
	for i := range out {
		out[i] = s.lane(a, i)
	}
	return out
}

// pointer returns argument a, which is a pointer.
func (s *site) pointer(a int) ir.Pointer {
	return ir.Pointer{Region: s.args[a][0], Offset: s.args[a][1]}
}

// each returns the vector of f's results for the generic type's components.
func (s *site) each(f func(i int) *ir.Value) Value {
	out := make(Value, s.n)
	for i := range out {
		out[i] = f(i)
	}
	return out
}

// lanewise emits f for each component, on that component of every argument.
func lanewise(f func(s *site, x Value) *ir.Value) emitter {
	return func(s *site) Value {
		x := make(Value, len(s.args))
		return s.each(func(i int) *ir.Value {
			for a := range x {
				x[a] = s.lane(a, i)
			}
			return f(s, x)
		})
	}
}

// widened runs f with half arguments as floats, and rounds a half result.
func widened(f emitter) emitter {
	return func(s *site) Value {
		if s.kind != types.Half {
			return f(s)
		}
		s.args = slices.Clone(s.args)
		for a, p := range s.Params {
			if p.Lane() == types.Half {
				s.args[a] = convertAll(s.B, s.args[a], types.Half, types.Float)
			}
		}
		if s.Result.Lane() != types.Half {
			return f(s)
		}
		return convertAll(s.B, f(s), types.Float, types.Half)
	}
}

// math returns the generator for the generic type, which is floating.
func (s *site) math() mathgen.Gen {
	g := mathgen.Gen{B: s.B, T: ir.F32, Fast: s.FastMath}
	if s.kind == types.Double {
		g.T = ir.F64
	}
	return g
}

// irType returns the type that holds a scalar of kind k.
func irType(k types.Kind) ir.Type {
	switch k {
	case types.Long, types.ULong:
		return ir.I64
	case types.Float:
		return ir.F32
	case types.Double:
		return ir.F64
	}
	return ir.I32
}

// cell returns the form in memory of a scalar of kind k.
func cell(k types.Kind) ir.Cell {
	switch k {
	case types.Char:
		return ir.S8
	case types.UChar:
		return ir.U8
	case types.Short:
		return ir.S16
	case types.UShort, types.Half:
		return ir.U16
	}
	return ir.CellOf(irType(k))
}

func bitsOf(k types.Kind) int64 { return 8 * int64(k.Size()) }

// asInt returns the bits of x as an integer.
func asInt(b *ir.Builder, x *ir.Value) *ir.Value { return as(b, x.Type.Int(), x) }

// as returns the bits of x as a t.
func as(b *ir.Builder, t ir.Type, x *ir.Value) *ir.Value {
	if x.Type == t {
		return x
	}
	return b.Convert(ir.OpBitcast, t, x)
}

// truth returns the int that is 1 if c is true and else 0.
func truth(b *ir.Builder, c *ir.Value) Value {
	return Value{b.Select(c, b.Int(ir.I32, 1), b.Int(ir.I32, 0))}
}
