package thin

import (
	"math"
	"math/bits"
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
)

// A field is source >> at & mask. If there is a window, that stands for the source.
type field struct {
	source *ir.Value
	window *window
	at     uint64
	mask   uint64
}

// fieldOf returns the low bits of v as a field of what they first came from.
//
//go:noinline
func fieldOf(v *ir.Value, w width) field { return field{source: v, mask: 1<<w.bits() - 1}.origin() }

func (f field) origin() field {
	for {
		v := f.source
		if len(v.Args) != 2 || v.Type != ir.I32 {
			return f
		}
		n, reach := v.Args[1].Aux, f.at+uint64(bits.Len64(f.mask))
		lacks := func(x *ir.Value) bool { return x.MayBeSet()>>f.at&f.mask == 0 }
		switch {
		case v.HasImm(ir.OpAnd):
			f.mask &= n >> f.at
		case v.HasImm(ir.OpShrU) && f.at+n < 32, v.HasImm(ir.OpShrS) && reach+n <= 32 && f.at+n < 32:
			f.at += n
			f.mask &= math.MaxUint32 >> f.at
		case v.HasImm(ir.OpShl) && f.at >= n:
			f.at -= n
		case v.Op == ir.OpOr && lacks(v.Args[1]):
		case v.Op == ir.OpOr && lacks(v.Args[0]):
			f.source = v.Args[1]
			continue
		default:
			return f
		}
		f.source = v.Args[0]
	}
}

// fieldsOf returns the fields of one of the words that hold the members at a width.
func (s *words) fieldsOf(members values, w width, word int) []field {
	fields := make([]field, len(members)>>w)
	for i := range fields {
		fields[i] = fieldOf(members[word+i<<w], w)
	}
	s.useWindows(fields)
	return fields
}

// inWords reports whether the members of n are mostly constants and parts of a few words,
// so that nothing need be computed for each.
func (s *words) inWords(n *node, w width) bool {
	var sources values
	for i, v := range n.members {
		sources[i] = fieldOf(v, w).source
	}
	var computed *ir.Value
	for i, source := range sources {
		isPart := source.IsConst() || source.Op == ir.OpLoad
		for j, v := range n.members {
			isPart = isPart || sources[j] == source && v != n.members[i]
		}
		if !isPart && computed != nil && computed != source {
			return false
		}
		if !isPart {
			computed = source
		}
	}
	return true
}

// A pick is the fields that one source gives to a word.
type pick struct {
	field        // its at is below 8, and its mask is of the word
	from  uint64 // as for ir.PackedPick
}

// picksOf sorts the fields of a word by source. It also returns the constant part.
func picksOf(fields []field) (picks []pick, constant uint64) {
	size := uint64(32 / len(fields))
	for i, f := range fields {
		to := uint64(i) * size
		if f.source.IsConst() {
			constant |= f.source.Aux >> f.at & f.mask << to
			continue
		}
		j := slices.IndexFunc(picks, func(p pick) bool { return p.source == f.source && p.window == f.window && p.at == f.at%8 })
		if j < 0 {
			j, picks = len(picks), append(picks, pick{field{f.source, f.window, f.at % 8, 0}, ir.PickNothing})
		}
		p := &picks[j]
		p.mask |= f.mask << to
		for k := uint64(0); f.mask>>k != 0; k += 8 {
			p.from = p.from&^(0xff<<(to+k)) | (f.at+k)/8<<(to+k)
		}
	}
	return picks, constant
}

// shift returns how far p moves its bytes to the left, in bits, if they all move alike.
func (p pick) shift() (by int64, alike bool) {
	for to := int64(0); to < 32; to += 8 {
		if from := int64(p.from >> to & 0xff); from < 4 {
			if alike && by != to-8*from {
				return 0, false
			}
			by, alike = to-8*from, true
		}
	}
	return by, true
}

func (s *words) gatherCost(members values, w width) (total cost) {
	for word := range 1 << w {
		picks, _ := picksOf(s.fieldsOf(members, w, word))
		for i, p := range picks {
			if p.from != 0x03020100 || p.at != 0 {
				total++
			}
			if p.mask != math.MaxUint32 {
				total++
			}
			if p.window == nil && p.source.Op == ir.OpLoad && p.source.Cell() < ir.B32 {
				total += 2 // it could have had a narrow lane among its neighbours
			}
			total += cost(min(i, 1)) + 0.5
		}
	}
	return total
}

// gather puts the low bits of the members together, after the anchor.
func (s *words) gather(members values, w width, anchor *ir.Value) (out values) {
	for word := range 1 << w {
		picks, constant := picksOf(s.fieldsOf(members, w, word))
		out[word] = s.Func.Const(ir.I32, constant)
		for _, p := range picks {
			if p.window != nil {
				p.source = s.load(p.window)
			}
			s.after(anchor)
			out[word] = s.Op(ir.OpOr, s.picked(p), out[word])
		}
	}
	return out
}

func (s *words) picked(p pick) *ir.Value {
	x, set := p.source, uint64(math.MaxUint32) // the bits of x that may be ones
	if r := s.facts.Range(x); r.Lo >= 0 {
		set = 1<<bits.Len64(uint64(r.Hi)) - 1
	}
	switch by, alike := p.shift(); {
	case alike && by >= int64(p.at):
		by -= int64(p.at)
		x, set = s.Imm(ir.OpShl, x, by), set<<by&math.MaxUint32
	case alike:
		by = int64(p.at) - by
		x, set = s.Imm(ir.OpShrU, x, by), set>>by
	default:
		x = s.Packed(ir.PackedPick, ir.U8, s.Imm(ir.OpShrU, x, int64(p.at)), s.Func.Const(ir.I32, p.from))
		set = x.Eval()(set>>p.at, p.from, 0)
	}
	if set&^p.mask != 0 {
		x = s.Imm(ir.OpAnd, x, int64(p.mask))
	}
	return x
}
