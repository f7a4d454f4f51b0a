package lower

import (
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/ir"
)

// alignDepth bounds the search through an expression, which is made at each of its levels.
const alignDepth = 32

// alignOf returns the alignment that the source promises for the object or the aggregate
// value that e gives. In a packed struct that is less than its type's.
func alignOf(e *ast.Expr, depth int) int64 {
	switch {
	case depth == alignDepth:
		return 1
	case e.Op == ast.Member:
		return ir.AlignAt(alignOf(e.X, depth+1), int64(e.Val))
	case e.Op == ast.Deref:
		return alignBehind(e.X, depth+1)
	case e.Op == ast.Comma, e.Op == ast.Assign: // an aggregate's value is where it came from
		return alignOf(e.Y, depth+1)
	case e.Op == ast.Convert, e.Op == ast.Statements:
		return alignOf(e.X, depth+1)
	}
	return e.Type.Align()
}

// alignBehind is alignOf for what the pointer e points to.
func alignBehind(e *ast.Expr, depth int) int64 {
	switch {
	case depth == alignDepth:
		return 1
	case e.Op == ast.AddrOf:
		return alignOf(e.X, depth+1)
	case e.Op == ast.PtrAdd:
		return ir.AlignAt(alignBehind(e.X, depth+1), int64(e.Val))
	}
	return e.Type.Elem.Align()
}

// span returns that of size bytes at an offset in the place's object.
//
//go:noinline
func (p *place) span(offset, size int64) ir.Span {
	return ir.SpanOf(offset, size, p.typ.Size(), p.align)
}

// componentSpan returns that of component i of a scalar or a vector.
func (p *place) componentSpan(i int) ir.Span {
	size := p.typ.Lane().Size()
	return p.span(int64(i*size), int64(size))
}
