package algo

import (
	"math/bits"
	"strconv"
)

// passRecipe starts a recipe for fft_pass.cl, whose tile has that many elements
// in that much room.
func (f transform) passRecipe(elements, room int) *recipe {
	s := f.shape.fft
	if s.lanes > 0 {
		// The real and imaginary parts of an element must not share a cache's set.
		return f.recipe(s.lanes).flag("LANES", true).number("ROOM", roundUp(room, 32)|16)
	}
	group := min(max(1<<bits.Len(uint((elements-1)/s.radix)), 64), 256) // an item for each butterfly
	return f.recipe(group).flag("LANES", false).number("ROOM", room)
}

// generalRecipe also returns the depth of a tile. That kernel has only the tile's
// columns to fill a vector with, and is faster without one if they are few.
func (f transform) generalRecipe(p pass) (r *recipe, depth int) {
	s := f.shape.fft
	room := s.maxTile / f.bytes(1)
	r = f.passRecipe(room, room)
	if columns := p.sheets * p.slabs * p.columns; columns < s.lanes/2 {
		r.group = 1
	}
	return r, max(p.depth, min(s.lanes, room/p.length)/p.width)
}

// tailoredRecipe has the macros that fft_tailored.cl describes.
func (f transform) tailoredRecipe(p pass) *recipe {
	middle := ""
	for i := 1; i < len(p.radices)-1; i++ {
		middle += "f(" + strconv.Itoa(p.radices[i]) + ") "
	}
	l := f.tileLayout(p)
	r := f.passRecipe(p.depth*p.length*p.width, p.depth*l.slab)
	r.number("LENGTH", p.length).number("WIDTH", p.width).number("DEPTH", p.depth)
	r.number("FIRST", p.radices[0]).number("LAST", p.radices[len(p.radices)-1]).define("MIDDLE(f)", middle)
	r.number("PITCH", l.pitch).number("SKEW", l.skew).number("SLAB", l.slab).flag("PADDED", l.padded)
	return r.flag("RAGGED", p.columns%p.width != 0).flag("TWIDDLED", p.twiddled()).flag("TURNED", p.turned())
}

// A tileLayout says how a tile lies in local memory.
type tileLayout struct {
	pitch, slab int  // the elements from one row, or slab, to the next
	skew        int  // the empty rows after each block of the last stage
	padded      bool // a row is whole vectors
}

func (f transform) tileLayout(p pass) tileLayout {
	const banks = 16 // of a GPU's local memory, for elements of 8 bytes
	s := f.shape.fft
	rows, columns := p.length, p.width
	if p.turned() {
		rows, columns = p.length/p.radices[0], p.radices[0]
	}

	l := tileLayout{pitch: columns, skew: 1}
	// Neighbouring items of a turned first stage write down a column, or across the
	// slabs. On a GPU those must fall in different banks.
	banked := p.turned() && s.lanes == 0
	switch {
	case banked:
		l.pitch, l.skew = columns|1, 0
	case s.lanes > 1 && len(p.radices) > 1:
		l.pitch, l.padded = roundUp(columns, s.lanes), true
	}
	blocks := rows / p.radices[len(p.radices)-1]
	l.slab = (rows + blocks*l.skew) * l.pitch
	if banked && p.twiddled() {
		l.slab = roundUp(l.slab, banks) + ceilDiv(banks, p.depth)
	}

	if f.bytes(p.depth*l.slab) > s.maxTile+s.maxTile/4 {
		return tileLayout{pitch: columns, slab: rows * columns}
	}
	return l
}
