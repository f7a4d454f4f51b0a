package ir

import "cmp"

// A load or store of a word may stand for those of its bytes or shorts. So that a fault can
// blame the right one, its Aux has their size after the cell, and then how far the position
// of each further part is from its own, in 16 bits.

// MergedAux returns the Aux of the access that stands for the parts, if their positions are near enough.
func MergedAux(parts []*Value) (aux uint64, ok bool) {
	aux, ok = uint64(B32)|uint64(parts[0].Cell().Size())<<8, true
	for i, v := range parts[1:] {
		distance := v.Pos - parts[0].Pos
		aux, ok = aux|uint64(uint16(distance))<<(16+16*i), ok && distance == Pos(int16(distance))
	}
	return aux, ok
}

// PartSize returns the size of the accesses that v stands for, which may be just itself.
func (v *Value) PartSize() int64 {
	if size := int64(v.Aux >> 8 & 0xff); size != 0 && v.Op != OpAtomic {
		return size
	}
	return v.Cell().Size()
}

// PartPos returns the position of the part of the access v that starts at a byte.
func (v *Value) PartPos(at int64) Pos {
	if at == 0 {
		return v.Pos
	}
	return v.Pos + Pos(int16(v.Aux>>(16*(at/v.PartSize()))))
}

// CompareOffsets orders accesses by the constant parts of their offsets. But words that were
// made of parts may overlap, as in a filter, and then those of one alignment go together.
func CompareOffsets(v, w *Value) int {
	key := func(v *Value) (alignment, offset int64) {
		_, offset = v.Args[1].SplitConst()
		if v.PartSize() != v.Cell().Size() {
			alignment = offset & 3
		}
		return alignment, offset
	}
	a, m := key(v)
	b, n := key(w)
	return cmp.Or(int(a-b), cmp.Compare(m, n))
}
