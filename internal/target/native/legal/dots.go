package legal

import "github.com/cleat-go/cleat/internal/ir"

// x86 multiplies unsigned bytes by signed ones. So a signed byte is taken as an unsigned one
// less a bias, which a quantised number often is already. In a long sum of such products the
// biases are best added up apart: they need only the other side, which the lanes often share.
//
//	dot(a - 8, x) + dot(b - 8, y)   =>   (dot(a, x) + dot(b, y)) - (dot(8, x) + dot(8, y))
//
// Without VNNI, small products are also added as shorts for as long as those can hold them.

// A pile is a sum of products of bytes. Either of its parts may be nil.
type pile struct {
	words, shorts *ir.Value
	most          uint64 // that a short can be away from zero
}

// A dotSum is rest + plus - minus.
type dotSum struct {
	rest        *ir.Value
	plus, minus pile
}

type dotGrouper struct {
	b    *ir.Builder
	vnni bool
}

func isByteDot(v *ir.Value) bool {
	return v.Type.IsVector() && (v.IsPacked(ir.PackedMixedDot) || v.IsPacked(ir.PackedDot) && v.Cell() == ir.S8)
}

// groupDots does that to all the sums of f.
func (t Target) groupDots(f *ir.Func) {
	found := false
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			found = found || isByteDot(v)
		}
	}
	if !found || !t.Does(ir.PackedPairs, ir.U8) {
		return
	}
	// A value that only a sum uses is part of that one.
	uses, added := f.CountUses(), make([]bool, f.NumValues())
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Op == ir.OpAdd {
				added[v.Args[0].ID], added[v.Args[1].ID] = true, true
			}
		}
	}
	g, parts := dotGrouper{vnni: t.Does(ir.PackedMixedDot, ir.U8)}, make([]*dotSum, f.NumValues())
	partOf := func(v *ir.Value) *dotSum {
		if int(v.ID) < len(parts) && parts[v.ID] != nil {
			return parts[v.ID]
		}
		return &dotSum{rest: v}
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		g.b = b
		var sum *dotSum
		if isByteDot(v) {
			sum = g.split(v)
		} else if v.Op == ir.OpAdd && v.Type == ir.I32.Vector() {
			sum = g.add(partOf(v.Args[0]), partOf(v.Args[1]))
		}
		switch {
		case sum == nil:
			return nil
		case uses[v.ID] == 1 && added[v.ID]:
			parts[v.ID] = sum
			return nil
		}
		total := g.total(sum.plus)
		if minus := g.total(sum.minus); minus != nil {
			total = b.Op(ir.OpSub, total, minus)
		}
		return g.plus(sum.rest, total)
	})
}

// split returns the dot product v as a sum, or nil if it has no cheap form with a bias.
func (g dotGrouper) split(v *ir.Value) *dotSum {
	x, y := v.Args[0], v.Args[1]
	if v.IsPacked(ir.PackedMixedDot) {
		return &dotSum{plus: g.product(x, y)}
	}
	if _, bias := unbiased(x); bias == nil {
		if _, other := unbiased(y); other != nil || alike(x) {
			x, y = y, x
		}
	}
	natural, bias := unbiased(x)
	switch {
	case bias != nil:
		return &dotSum{plus: g.product(natural, y), minus: g.product(g.b.Int(x.Type, *bias), y)}
	case g.vnni:
		top := g.b.Int(x.Type, topBits)
		return &dotSum{plus: g.product(g.b.Op(ir.OpXor, x, top), y), minus: g.product(top, y)}
	}
	return nil
}

// unbiased matches signed bytes that are plainly some below 128, less a constant that is no more than that.
func unbiased(x *ir.Value) (natural *ir.Value, bias *int64) {
	if belowTop(x) {
		return x, new(int64)
	}
	adds := x.IsPacked(ir.PackedAdd)
	if !adds && !x.IsPacked(ir.PackedSub) || x.Cell().Size() != 1 || !x.Args[1].IsConst() || !belowTop(x.Args[0]) {
		return nil, nil
	}
	n := x.Args[1].Int()
	each := n & 0xff
	if adds {
		each = -each & 0xff
	}
	if uint32(n) != uint32(ir.U8.Repeat(n)) || each > 128 {
		return nil, nil
	}
	return x.Args[0], new(ir.U8.Repeat(each))
}

// product returns that of the unsigned bytes x and the signed bytes y.
func (g dotGrouper) product(x, y *ir.Value) pile {
	bits := x.MayBeSet()
	most := 128 * max(bits&0xff+bits>>8&0xff, bits>>16&0xff+bits>>24&0xff)
	switch {
	case most == 0:
		return pile{words: g.b.Int(x.Type, 0)}
	case g.vnni || most >= 1<<15:
		return pile{words: g.b.Packed(ir.PackedMixedDot, ir.U8, x, y)}
	}
	return pile{shorts: g.b.Packed(ir.PackedPairs, ir.U8, x, y), most: most}
}

// add returns nil if neither x nor y has products.
func (g dotGrouper) add(x, y *dotSum) *dotSum {
	if x.plus == (pile{}) && y.plus == (pile{}) {
		return nil
	}
	return &dotSum{g.plus(x.rest, y.rest), g.heap(x.plus, y.plus), g.heap(x.minus, y.minus)}
}

func (g dotGrouper) heap(x, y pile) pile {
	if x.most+y.most >= 1<<15 {
		x = pile{words: g.total(x)}
	}
	sum := pile{g.plus(x.words, y.words), x.shorts, x.most + y.most}
	if x.shorts == nil {
		sum.shorts = y.shorts
	} else if y.shorts != nil {
		sum.shorts = g.b.Packed(ir.PackedAdd, ir.S16, x.shorts, y.shorts)
	}
	return sum
}

// total returns p as words, or nil if it is empty.
func (g dotGrouper) total(p pile) *ir.Value {
	if p.shorts == nil {
		return p.words
	}
	return g.plus(p.words, g.b.Packed(ir.PackedDot, ir.S16, p.shorts, g.b.Int(p.shorts.Type, shortOnes)))
}

// plus adds two values, either of which may be nil.
//
//go:noinline
func (g dotGrouper) plus(x, y *ir.Value) *ir.Value {
	switch {
	case x == nil:
		return y
	case y == nil:
		return x
	}
	return g.b.Op(ir.OpAdd, x, y)
}
