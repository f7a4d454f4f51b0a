package spmd

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/target/native/spmd/shape"
)

// mask is a set of lanes. If it follows from comparing ids with uniform
// values, it is known as the bits of a scalar, and is only made a vector where
// one is needed, which is often just on a slow path.
type mask struct {
	bits   *ir.Value
	vector *ir.Value
	build  func() *ir.Value // makes the vector, if that is nil
	depth  int              // the conditions that this takes
}

const maxMaskDepth = 8

//go:noinline
func (e *emitter) allBits() *ir.Value { return e.Func.Const(ir.I64, ^uint64(0)>>(64-e.Lanes)) }

func (e *emitter) fullMask() *mask {
	return &mask{bits: e.allBits(), vector: e.Func.Const(ir.Bool.Vector(), 1)}
}

// lowBits returns the bits of the lanes below the I64 n, which can be any number.
func (e *emitter) lowBits(n *ir.Value) *ir.Value {
	some := e.Imm(ir.OpAdd, e.Op(ir.OpShl, e.Int(ir.I64, 1), e.Imm(ir.OpMaxS, n, 0)), -1)
	return e.Select(e.Imm(ir.OpLtS, n, int64(e.Lanes)), some, e.allBits())
}

// firstLanes returns the lanes below the positive I64 n.
func (e *emitter) firstLanes(n *ir.Value) *mask {
	return &mask{bits: e.lowBits(n), build: func() *ir.Value {
		n := e.Convert(ir.OpTrunc, ir.I32, e.Imm(ir.OpMinS, n, MaxLanes))
		return e.Op(ir.OpLtS, e.Func.Ramp(ir.I32.Vector(), 1), e.Splat(n))
	}}
}

//go:noinline
func (e *emitter) lanesOf(m *mask) *ir.Value {
	if m.vector != nil {
		return m.vector
	}
	return m.build()
}

func (e *emitter) bitsOf(m *mask) *ir.Value {
	if m.bits != nil {
		return m.bits
	}
	return e.laneBits(m.vector)
}

// laneBits is bitsOf, and anyLane is any, for a vector.
//
//go:noinline
func (e *emitter) laneBits(lanes *ir.Value) *ir.Value { return e.Emit(ir.OpMaskBits, ir.I64, 0, lanes) }

//go:noinline
func (e *emitter) anyLane(lanes *ir.Value) *ir.Value { return e.Emit(ir.OpAny, ir.Bool, 0, lanes) }

func (e *emitter) any(m *mask) *ir.Value {
	if m.bits != nil {
		return e.Imm(ir.OpNe, m.bits, 0)
	}
	return e.anyLane(m.vector)
}

func (e *emitter) all(m *mask) *ir.Value {
	if m.bits != nil {
		return e.Op(ir.OpEq, m.bits, e.allBits())
	}
	return e.Emit(ir.OpAll, ir.Bool, 0, m.vector)
}

// narrowed returns the lanes of m in which the source value c is want.
func (e *emitter) narrowed(m *mask, c *ir.Value, want bool) *mask {
	if m.bits != nil && m.depth < maxMaskDepth {
		if bits := e.truthBits(c, 3); bits != nil {
			if !want {
				bits = e.Op(ir.OpXor, bits, e.allBits())
			}
			return &mask{bits: e.Op(ir.OpAnd, m.bits, bits), build: func() *ir.Value { return e.within(m, e.vector(c), want) }, depth: m.depth + 1}
		}
	}
	return &mask{vector: e.within(m, e.truthLanes(c), want)}
}

// within returns the lanes of m in which the vector c is want.
func (e *emitter) within(m *mask, c *ir.Value, want bool) *ir.Value {
	if !want {
		c = e.Not(c)
	}
	return e.Op(ir.OpAnd, e.lanesOf(m), c)
}

// truthLanes returns the vector of c. It compares long indices only if scalars cannot
// tell that all lanes agree.
func (e *emitter) truthLanes(c *ir.Value) *ir.Value {
	longs := c.Op.Is(ir.Order) && c.Args[0].Type.Wide()
	if !longs || e.an.Shape(c).Kind != shape.Guarded {
		return e.vector(c)
	}
	lanes := e.Func.NewVar(ir.Bool.Vector())
	e.IfElse(e.form(c).guard, func() { e.Set(lanes, e.Splat(e.base(c))) }, func() { e.Set(lanes, e.vector(c)) })
	return e.Get(lanes)
}

// truthBits returns the lanes in which c is true, if scalars can tell; else nil.
func (e *emitter) truthBits(c *ir.Value, depth int) *ir.Value {
	switch {
	case e.an.Uniform(c):
		return e.Select(e.base(c), e.allBits(), e.Int(ir.I64, 0))
	case c.Op.Is(ir.Logic) && depth > 0:
		if x, y := e.truthBits(c.Args[0], depth-1), e.truthBits(c.Args[1], depth-1); x != nil && y != nil {
			return e.Op(c.Op, x, y)
		}
	case c.Op.Is(ir.IntTest):
		return e.comparisonBits(c)
	}
	return nil
}

// comparisonBits handles an id that is compared with a uniform bound: the lanes
// below the bound are the low bits. For any other comparison it returns nil.
func (e *emitter) comparisonBits(c *ir.Value) *ir.Value {
	const far = 1 << 60
	x, u := c.Args[0], c.Args[1]
	swapped := e.an.Uniform(x)
	if swapped {
		x, u = u, x
	}
	unsigned := c.Op.Is(ir.Natural)
	s := e.an.Shape(x)
	counts := s.Kind == shape.Exact && s.Stride == 1 && e.an.Uniform(u)
	if !counts || !e.an.SafeFromWrap(x, unsigned) || !e.an.Facts.Range(x).Within(opt.Interval{Lo: -far / 2, Hi: far / 2}) {
		return nil
	}
	// In 64 bits, and with the bound brought near, the gap between them cannot overflow.
	first, bound := e.base(x), e.base(u)
	switch {
	case x.Type.Wide() && unsigned:
		bound = e.Imm(ir.OpMinU, bound, far)
	case x.Type.Wide():
		bound = e.Imm(ir.OpMaxS, e.Imm(ir.OpMinS, bound, far), -far)
	case unsigned:
		first, bound = e.Convert(ir.OpSExt, ir.I64, first), e.Convert(ir.OpZExt, ir.I64, bound)
	default:
		first, bound = e.Convert(ir.OpSExt, ir.I64, first), e.Convert(ir.OpSExt, ir.I64, bound)
	}
	gap := e.Op(ir.OpSub, bound, first)
	below, upTo := e.lowBits(gap), e.lowBits(e.Imm(ir.OpAdd, gap, 1))
	switch strict := c.Op.Strict(); {
	case c.Op == ir.OpEq:
		return e.Op(ir.OpXor, below, upTo)
	case c.Op == ir.OpNe:
		return e.Op(ir.OpXor, e.Op(ir.OpXor, below, upTo), e.allBits())
	case swapped && strict:
		return e.Op(ir.OpXor, upTo, e.allBits())
	case swapped:
		return e.Op(ir.OpXor, below, e.allBits())
	case strict:
		return below
	}
	return upTo
}
