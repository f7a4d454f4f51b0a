package lib

import (
	"slices"

	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/builtin/mathgen"
)

// Value is a C value as IR: one value for each component of a scalar or vector,
// a pointer's region and offset, an image's region, or nothing for void. A bool
// or a sampler is an I32, and an event an I64.
type Value = []*ir.Value

// Env is what the calls in one kernel share.
type Env struct {
	B        *ir.Builder
	FastMath bool // infinities, NaNs and the signs of zeros need not be right

	SubGroupSize int // see IsSubGroupSize
	Meetings     int // counts the calls in which a sub-group meets

	Unexpanded int // the size that the operations of kind [ir.OpMath] will add

	exchange int // the local region of the work-group functions, once there is one
}

// Emit builds the call and returns its result. The arguments have the types in
// c.Params. It may end the builder's block and go on in another.
func (c *Call) Emit(e *Env, args []Value) Value {
	s := &site{Env: e, Call: c, args: args}
	if c.Scope == SubGroup {
		s.joinSubGroup()
	}
	result := table[c.Op].emitter.emit(s)
	if c.Result.Kind == types.Void {
		return nil
	}
	return result
}

// site is a call that is being emitted.
type site struct {
	*Env
	*Call
	args []Value
}

// An emitter writes the IR of a call. Each type of emitter takes care of what a
// family of functions shares, and leaves the rest to the value that a row gives it.
type emitter interface{ emit(s *site) Value }

// whole does everything itself.
type whole func(s *site) Value

func (f whole) emit(s *site) Value { return f(s) }

func nothing(*site) Value { return nil }

// lane returns component i of argument a, where a scalar stands for a vector of
// copies of it.
//
//go:noinline
func (s *site) lane(a, i int) *ir.Value {
	if len(s.args[a]) == 1 {
		return s.args[a][0]
	}
	return s.args[a][i]
}

// vector returns the first n components of argument a.
//
//go:noinline
func (s *site) vector(a, n int) Value {
	out := make(Value, n)
	for i := range out {
		out[i] = s.lane(a, i)
	}
	return out
}

// pointer returns argument a, which is a pointer.
//
//go:noinline
func (s *site) pointer(a int) ir.Pointer {
	return ir.Pointer{Region: s.args[a][0], Offset: s.args[a][1]}
}

// lanewise gives one component of the result from that component of every argument.
type lanewise func(s *site, x Value) *ir.Value

func (f lanewise) emit(s *site) Value {
	x, out := make(Value, len(s.args)), make(Value, s.n)
	for i := range out {
		for a := range x {
			x[a] = s.lane(a, i)
		}
		out[i] = f(s, x)
	}
	return out
}

// widened runs emit with half arguments as floats, and rounds a half result.
func (s *site) widened(emit func(*site) Value) Value {
	if s.kind != types.Half {
		return emit(s)
	}
	s.args = slices.Clone(s.args)
	for a, p := range s.Params {
		if p.Lane() == types.Half {
			s.args[a] = convertAll(s.B, s.args[a], types.Half, types.Float)
		}
	}
	if s.Result.Lane() != types.Half {
		return emit(s)
	}
	return convertAll(s.B, emit(s), types.Float, types.Half)
}

// floatwise emits f for each component, with halves as floats.
func (s *site) floatwise(f lanewise) Value { return s.widened(f.emit) }

// math returns the generator for the generic type, which is floating.
//
//go:noinline
func (s *site) math() mathgen.Gen {
	g := &mathgen.Generator{B: s.B, T: ir.F32, Fast: s.FastMath}
	if s.kind == types.Double {
		g.T = ir.F64
	}
	return g
}

// Types and Cells give each kind's form in the IR, as a value and in memory. For a
// pointer that is its address.
var (
	Types = [types.Image + 1]ir.Type{
		types.Bool: ir.I32, types.Char: ir.I32, types.UChar: ir.I32, types.Short: ir.I32, types.UShort: ir.I32,
		types.Int: ir.I32, types.UInt: ir.I32, types.Long: ir.I64, types.ULong: ir.I64,
		types.Half: ir.I32, types.Float: ir.F32, types.Double: ir.F64,
		types.Sampler: ir.I32, types.Event: ir.I64, types.Pointer: ir.I64, types.Image: ir.Reg,
	}
	Cells = [types.Image + 1]ir.Cell{
		types.Bool: ir.U8, types.Char: ir.S8, types.UChar: ir.U8, types.Short: ir.S16, types.UShort: ir.U16,
		types.Int: ir.B32, types.UInt: ir.B32, types.Long: ir.B64, types.ULong: ir.B64,
		types.Half: ir.U16, types.Float: ir.B32, types.Double: ir.B64,
		types.Sampler: ir.B32, types.Event: ir.B64, types.Pointer: ir.B64,
	}
)

//go:noinline
func bitsOf(k types.Kind) int64 { return 8 * int64(k.Size()) }

// natural returns the span of a k that is alone and aligned as its kind is.
//
//go:noinline
func natural(k types.Kind) ir.Span { return ir.Span{Align: int64(k.Size())} }

// asInt returns the bits of x as an integer.
func asInt(b *ir.Builder, x *ir.Value) *ir.Value { return b.Recast(x, x.Type.Int()) }

// truth returns the int that is 1 if c is true and else 0.
func truth(b *ir.Builder, c *ir.Value) Value {
	return Value{b.Select(c, b.Int(ir.I32, 1), b.Int(ir.I32, 0))}
}
