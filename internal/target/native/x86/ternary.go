package x86

import (
	"slices"

	"golang.org/x/sys/cpu"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/isel"
	"github.com/cleat-go/cleat/internal/target/native/regalloc"
)

// A cut is at most three values of which another is a bitwise function, so that
// one vpternlog computes it.
type cut struct {
	leaves [3]*ir.Value
	n      int
	cost   int // the instructions for those leaves that only this logic needs
}

// with returns the leaves of both cuts, and whether they fit.
func (c cut) with(other cut) (cut, bool) {
	c.cost += other.cost
	for _, v := range other.leaves[:other.n] {
		if slices.Contains(c.leaves[:c.n], v) {
			continue
		}
		if c.n == len(c.leaves) {
			return c, false
		}
		c.leaves[c.n], c.n = v, c.n+1
	}
	return c, true
}

// cutsOf returns the ways in which a logical operation can take its argument v.
func (s *selector) cutsOf(v *ir.Value, room *[3]cut) []cut {
	if v.Is(-1) {
		return append(room[:0], cut{})
	}
	cuts := append(room[:0], cut{leaves: [3]*ir.Value{v}, n: 1})
	folds := v.Op.Is(ir.Logic) && v.Block == s.Block && (s.uses[v.ID] == 1 || v.IsNot())
	if folds && s.optional(v).cuts != nil {
		cuts = append(cuts, s.optional(v).cuts...)
		cuts[0].cost = cuts[1].cost + 1
	}
	return cuts
}

// ternary lowers a logical operation at AVX-512, with as many of those before it as fit.
func (s *selector) ternary(v *ir.Value) []vreg {
	if parts := s.funnel(v); parts != nil {
		return parts
	}
	var best, smallest cut // the second leaves room for a user
	var left, right [3]cut
	for _, x := range s.cutsOf(v.Args[0], &left) {
		for _, y := range s.cutsOf(v.Args[1], &right) {
			c, fits := x.with(y)
			if fits && (best.n == 0 || c.cost < best.cost) {
				best = c
			}
			if fits && (smallest.n == 0 || c.n < smallest.n || c.n == smallest.n && c.cost < smallest.cost) {
				smallest = c
			}
		}
	}
	s.optional(v).cuts = []cut{best, smallest}

	leaves := best.leaves[:best.n]
	table := truthTable(v, leaves)
	xs, ys, zs := s.Parts(leaves[0]), s.Parts(leaves[min(1, best.n-1)]), s.Parts(leaves[best.n-1])
	return isel.Each(len(xs), func(i int) vreg {
		switch table { // these overwrite no input
		case 0xf0 & 0xcc:
			return s.symmetric(vpand, xs[i], ys[i])
		case 0xf0 | 0xcc:
			return s.symmetric(vpor, xs[i], ys[i])
		case 0xf0 ^ 0xcc:
			return s.symmetric(vpxor, xs[i], ys[i])
		case 0xcc &^ 0xf0:
			return s.binary(vpandn, 0, xs[i], ys[i])
		case 0xf0 &^ 0xcc:
			return s.binary(vpandn, 0, ys[i], xs[i])
		}
		return s.Emit(regalloc.Vector, opOf(formTernary, vpternlogd).with(int64(table)), first|second|third, xs[i], ys[i], zs[i])
	})
}

func truthTable(v *ir.Value, leaves []*ir.Value) uint8 {
	if i := slices.Index(leaves, v); i >= 0 {
		return [...]uint8{0xf0, 0xcc, 0xaa}[i]
	}
	if v.IsConst() { // all ones
		return 0xff
	}
	return uint8(v.Op.Eval(ir.I32)(uint64(truthTable(v.Args[0], leaves)), uint64(truthTable(v.Args[1], leaves)), 0))
}

// funnel matches x << n | y >> (width - n), which VBMI2 does at once.
func (s *selector) funnel(v *ir.Value) []vreg {
	x, y := v.Args[0], v.Args[1]
	if y.Op == ir.OpShl {
		x, y = y, x
	}
	shifts := v.Op != ir.OpAnd && x.HasImm(ir.OpShl) && y.HasImm(ir.OpShrU) && s.Near(x) && s.Near(y)
	if !shifts || x.Args[1].Aux+y.Args[1].Aux != uint64(v.Type.Bits()) || !cpu.X86.HasAVX512VBMI2 {
		return nil
	}
	xs, ys := s.Parts(x.Args[0]), s.Parts(y.Args[0])
	return isel.Each(len(xs), func(i int) vreg { return s.binary(vpshld|sizeOf(v.Type), x.Args[1].Int(), xs[i], ys[i]) })
}
