package spmd

import "github.com/cleat-go/cleat/internal/ir"

// A short private array whose lanes are interleaved has a vector for each
// element. An index that differs by lane then needs no gather or scatter: every
// element is visited, and counts in the lanes that name it.

// elements returns the length of the array that c is an element of, if visiting
// all of them is the faster way; else 0.
func (e *emitter) elements(c *cluster, p *place) int64 {
	const most = 16
	short := p.scale != 1 && p.length.Int() <= most*c.size
	wholeCell := c.size >= 4 && len(c.members) == 1
	suits := short && wholeCell && !e.spec.Lenient
	if !suits || e.Block.Cold {
		return 0
	}
	return p.length.Int() / c.size
}

// pick loads c from an array of n elements.
func (e *emitter) pick(c *cluster, p *place, n int64) (x *ir.Value) {
	offsets, _ := e.checkedOffsets(c, p)
	piece, _ := c.pieces()
	for at := int64(0); at < n*c.size; at += c.size {
		element := e.Read(piece.typ.Vector(), piece.cell, e.Imm(ir.OpAdd, p.base, at*p.scale), 0)
		if x != nil {
			element = e.Select(e.Imm(ir.OpEq, offsets, at), element, x)
		}
		x = element
	}
	return x
}

// deal stores c in an array of n elements.
func (e *emitter) deal(c *cluster, p *place, n int64) {
	offsets, lanes := e.checkedOffsets(c, p)
	offsets = e.Select(lanes, offsets, e.Int(offsets.Type, -1))
	x, cell := e.pack(c, e.vector)[0], c.cell()
	for at := int64(0); at < n*c.size; at += c.size {
		address := e.Imm(ir.OpAdd, p.base, at*p.scale)
		e.Write(cell, address, e.Select(e.Imm(ir.OpEq, offsets, at), x, e.Read(x.Type, cell, address, 0)), 0)
	}
}
