package opt

import (
	"math/bits"

	"github.com/cleat-go/cleat/internal/ir"
)

// valueKey identifies a pure value by its operation and arguments.
type valueKey struct {
	aux  uint64
	args [3]int32
	kind uint32
}

func keyOf(v *ir.Value) valueKey {
	k := valueKey{aux: v.Aux, kind: uint32(v.Op)<<8 | uint32(v.Type)}
	for i, a := range v.Args {
		k.args[i] = a.ID
	}
	if isCheck(v) { // it cannot fail after another of the same condition
		k.aux = 0
		if v.Pair == 0 {
			k.args[0], k.args[1] = -1, -1
		}
	}
	if v.Op.Commutes() && k.args[0] > k.args[1] {
		k.args[0], k.args[1] = k.args[1], k.args[0]
	}
	return k
}

// A valueSet holds one value for each key. It is the compiler's busiest table, and has
// no copies of the keys, so it takes a fifth of a map's memory.
type valueSet struct {
	places []*ir.Value // a power of two of them, at most half in use
	used   int
}

func newValueSet(size int) *valueSet {
	return &valueSet{places: make([]*ir.Value, 2<<bits.Len(uint(size|7)))}
}

func (s *valueSet) clear() {
	if s.used > 0 {
		clear(s.places)
	}
	s.used = 0
}

// find returns the place of the value with v's key. If there is none, the caller fills it.
func (s *valueSet) find(v *ir.Value) **ir.Value {
	if 2*s.used >= len(s.places) {
		old := s.places
		s.places, s.used = make([]*ir.Value, 2*len(old)), 0
		for _, w := range old {
			if w != nil {
				*s.find(w) = w
			}
		}
	}
	const golden = 0x9e3779b97f4a7c15
	key := keyOf(v)
	hash := (key.aux*golden + uint64(key.kind)<<32 + uint64(uint32(key.args[2]))) * golden
	hash = (hash ^ hash>>32 + uint64(key.args[0])<<32 + uint64(uint32(key.args[1]))) * golden
	last := len(s.places) - 1
	for i := int(hash >> (64 - bits.Len(uint(last)))); ; i = (i + 1) & last {
		switch w := s.places[i]; {
		case w == nil:
			s.used++
			return &s.places[i]
		case w.Op == v.Op && keyOf(w) == key:
			return &s.places[i]
		}
	}
}
