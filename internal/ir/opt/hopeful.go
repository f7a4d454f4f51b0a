package opt

import (
	"math"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// cellEnds are the ends to which the hope for a phi is widened, in turn.
var cellEnds = [...]Interval{{0, math.MaxInt8}, {math.MinInt8, math.MaxUint8}, {math.MinInt16, math.MaxInt16}, {math.MinInt32, math.MaxUint16}, Int32}

// Hopeful returns facts that also know which numbers stay bytes or shorts around a loop. A
// phi's undefined arguments count for nothing.
//
//	for (m = 255; ...) m = min(m, bytes[i]);   =>   m is from 0 to 255
func Hopeful(f *ir.Func) *Facts {
	const maxRounds = 8
	order, hopes := f.Dominators().Order, make([]*Interval, f.NumValues())
	for range maxRounds {
		k := &Facts{places: make([]int32, f.NumValues())}
		var hoped []*ir.Value
		for _, b := range order {
			for _, phi := range b.Phis() {
				hope := hopes[phi.ID]
				if phi.Type.Elem() != ir.I32 || hope != nil && *hope == Int32 {
					continue
				}
				r := k.arriving(phi, false)
				if hope != nil {
					r = r.union(*hope)
				}
				*k.entry(phi) = fact{Interval: r}
				lists.Push(&hoped, phi)
			}
		}
		borneOut := true
		for _, phi := range hoped {
			if r, in := k.Range(phi), k.arriving(phi, true); !in.Within(r) {
				hopes[phi.ID], borneOut = new(widerHope(phi, r, in)), false
			}
		}
		if borneOut {
			return k
		}
	}
	return new(Facts)
}

// arriving returns the range of what comes to phi from earlier blocks or, with all, from any.
func (k *Facts) arriving(phi *ir.Value, all bool) Interval {
	r := Interval{math.MaxInt64, math.MinInt64}
	for i, x := range phi.Args {
		if x.Op != ir.OpUndef && (all || phi.Block.Preds[i].ID < phi.Block.ID) {
			r = r.union(k.Range(x))
		}
	}
	if r.Lo > r.Hi {
		return Interval{}
	}
	return r
}

// widerHope extends r to hold in. There is no hope for a sum, which would only pass each end in turn.
func widerHope(phi *ir.Value, r, in Interval) Interval {
	for _, x := range phi.Args {
		if x.Op == ir.OpAdd && (x.Args[0] == phi || x.Args[1] == phi) {
			return Int32
		}
	}
	for _, ends := range cellEnds {
		if in.Lo < r.Lo {
			r.Lo = min(r.Lo, ends.Lo)
		}
		if in.Hi > r.Hi {
			r.Hi = max(r.Hi, ends.Hi)
		}
	}
	if r.Lo < math.MinInt16 || r.Hi > math.MaxUint16 {
		return Int32
	}
	return r
}
