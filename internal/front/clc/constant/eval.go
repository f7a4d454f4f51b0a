package constant

import (
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/types"
)

// Eval returns the value of a scalar, vector or pointer expression, or nil if
// it is not constant. The result must not be changed.
func Eval(e *ast.Expr) *ast.Value {
	switch e.Op {
	case ast.Const:
		return scalar(e.Val)
	case ast.Ref:
		return e.Var.Value
	case ast.Literal:
		if len(e.Var.Inits) == 1 && !e.Type.IsAggregate() {
			return Eval(e.Var.Inits[0].X)
		}
	case ast.AddrOf:
		return address(e.X)
	case ast.Vector:
		return concatenate(e.Args)
	case ast.Cond:
		return choose(e)
	case ast.Convert, ast.Bitcast, ast.Swizzle, ast.Neg, ast.Complement:
		if x := Eval(e.X); x != nil {
			return unary(e, x)
		}
	default:
		if e.Op >= ast.Mul && e.Op <= ast.PtrDiff {
			return binary(e)
		}
	}
	return nil
}

func scalar(v uint64) *ast.Value { return &ast.Value{Lanes: []uint64{v}} }

func moved(p *ast.Value, by uint64) *ast.Value {
	return &ast.Value{Lanes: []uint64{p.Lanes[0] + by}, Base: p.Base}
}

func address(e *ast.Expr) *ast.Value {
	switch e.Op {
	case ast.Ref, ast.Literal:
		if e.Var.Static() {
			return &ast.Value{Lanes: []uint64{0}, Base: e.Var}
		}
	case ast.Deref:
		return Eval(e.X)
	case ast.Member:
		if p := address(e.X); p != nil {
			return moved(p, e.Val)
		}
	}
	return nil
}

func concatenate(parts []*ast.Expr) *ast.Value {
	v := &ast.Value{}
	for _, part := range parts {
		x := Eval(part)
		if x == nil {
			return nil
		}
		v.Lanes = append(v.Lanes, x.Lanes...)
	}
	return v
}

func choose(e *ast.Expr) *ast.Value {
	c := Eval(e.X)
	switch {
	case c == nil:
		return nil
	case len(c.Lanes) == 1:
		return Eval(e.Args[1-c.Lanes[0]])
	}
	both := concatenate(e.Args)
	if both == nil {
		return nil
	}
	n := len(c.Lanes)
	for i, lane := range c.Lanes {
		if int64(Wrap(e.X.Type.Lane().Signed(), lane)) >= 0 {
			both.Lanes[i] = both.Lanes[n+i]
		}
	}
	both.Lanes = both.Lanes[:n]
	return both
}

func unary(e *ast.Expr, x *ast.Value) *ast.Value {
	to, from := e.Type.Lane(), e.X.Type.Lane()
	switch {
	case to == types.Pointer && from == types.Pointer:
		return x
	case x.Base != nil || to == types.Void:
		return nil
	case e.Op == ast.Bitcast:
		return bitcast(e.Type, from, x)
	}
	v := &ast.Value{Lanes: make([]uint64, e.Type.Lanes())}
	for i := range v.Lanes {
		switch e.Op {
		case ast.Convert:
			v.Lanes[i] = Convert(to, from, x.Lanes[i%len(x.Lanes)])
		case ast.Swizzle:
			v.Lanes[i] = x.Lanes[e.Component(i)%len(x.Lanes)]
		default:
			v.Lanes[i] = Unary(e.Op, to, x.Lanes[i])
		}
	}
	return v
}

func bitcast(to *types.Type, from types.Kind, x *ast.Value) *ast.Value {
	bytes := make([]byte, to.Size())
	put(bytes, from, x.Lanes)
	v := &ast.Value{Lanes: make([]uint64, to.Lanes())}
	size := to.Lane().Size()
	for i := range v.Lanes {
		v.Lanes[i] = FromBits(to.Lane(), Load(bytes[i*size:][:size]))
	}
	return v
}

// Load returns the bits of the scalar that fills b.
func Load(b []byte) (bits uint64) {
	for i, c := range b {
		bits |= uint64(c) << (8 * i)
	}
	return bits
}

// Bytes returns the first bytes of a variable with a constant initializer; the
// others are zero. For each part that is set, locate gives the address of the
// variable that it points into, or 0 if that is nil.
func Bytes(v *ast.Var, locate func(offset int64, base *ast.Var) uint64) []byte {
	var end int64
	for _, init := range v.Inits {
		end = max(end, init.Offset+init.X.Type.Size())
	}
	data := append([]byte(v.Text), make([]byte, end)...)
	for _, init := range v.Inits {
		c := &ast.Value{Lanes: []uint64{init.X.Val}} // tables are long, and this is not allocated
		if init.X.Op != ast.Const {
			c = Eval(init.X)
		}
		if address := locate(init.Offset, c.Base); address != 0 {
			c = moved(c, address)
		}
		put(data[init.Offset:], init.X.Type.Lane(), c.Lanes)
	}
	return data
}

// put stores lanes of kind k at the start of dst, as the device holds them.
func put(dst []byte, k types.Kind, lanes []uint64) {
	size := k.Size()
	for i, lane := range lanes {
		bits := Bits(k, lane)
		for j := range size {
			dst[i*size+j] = byte(bits >> (8 * j))
		}
	}
}

func binary(e *ast.Expr) *ast.Value {
	x := Eval(e.X)
	if x == nil {
		return nil
	}
	y := Eval(e.Y)
	switch {
	case y == nil:
		return nil
	case e.Op == ast.PtrAdd:
		return moved(x, y.Lanes[0]*e.Val)
	case x.Base != y.Base:
		return nil
	case e.Op == ast.PtrDiff:
		return scalar(uint64(int64(x.Lanes[0]-y.Lanes[0]) / int64(e.Val)))
	}
	v := &ast.Value{Lanes: make([]uint64, len(x.Lanes))}
	for i := range v.Lanes {
		lane, ok := Binary(e.Op, e.X.Type.Lane(), x.Lanes[i], y.Lanes[i])
		if !ok {
			return nil
		}
		if e.Op >= ast.Less && len(v.Lanes) > 1 {
			lane = -lane
		}
		v.Lanes[i] = lane
	}
	return v
}
