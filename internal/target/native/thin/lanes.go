package thin

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// Lanes returns the pass for a function in vector form, whose registers have so many 32-bit
// lanes. With dots, the machine multiplies shorts faster as a dot product than as I32s.
//
//	write.u8(min(read.u8(p) + 9, 255))   =>   write(addsat.u8(read(p), 9))   in a quarter of the registers
func Lanes(registerLanes int, dots bool) opt.Pass {
	return opt.Pass{Name: "thin", Run: func(f *ir.Func, _ *opt.Config) bool {
		if f.Lanes < registerLanes || !hasNarrowAccess(f) {
			return false
		}
		l := &lanes{needed: make([]bool, f.NumValues()), dots: dots}
		l.begin(f, l)
		l.uses = hotUses(f)
		for l.narrowest < whole && f.Lanes < registerLanes*int(whole.registers()/l.narrowest.registers()) {
			l.narrowest++
		}
		l.run()
		return l.commit()
	}}
}

// lanes is the layout in which a node is one vector, and a narrow one takes fewer registers.
type lanes struct {
	planner
	needed []bool // by ID: in its old form
	dots   bool
}

func hasNarrowAccess(f *ir.Func) bool {
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Op.HasCell() && v.Cell() < ir.B32 && f.Lanes > 1 {
				return true
			}
		}
	}
	return false
}

// hotUses counts the uses of each value, but for those on slow paths.
func hotUses(f *ir.Func) []int32 {
	uses := make([]int32, f.NumValues())
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			for i := 0; i < len(v.Args) && !v.Block.Cold; i++ {
				uses[v.Args[i].ID]++
			}
		}
	}
	return uses
}

//go:noinline
func (l *lanes) of(v *ir.Value) *node { return l.node(values{v}) }

func (l *lanes) run() {
	var writes []*ir.Value
	for _, b := range l.Func.Blocks {
		if b.Cond != nil && !b.Cold {
			l.need(b.Cond)
		}
		for _, v := range b.Values {
			switch {
			case l.isNarrowWrite(v):
				lists.Push(&writes, v)
			case !b.Cold && !v.Op.Pure() && v.Op != ir.OpPhi:
				l.need(v)
			}
		}
	}
	for _, v := range writes {
		l.write(v)
	}
	l.catchUp()
	l.serveSlowPaths()
}

func (l *lanes) isNarrowWrite(v *ir.Value) bool {
	return v.Op == ir.OpWrite && v.Args[1].Type == ir.I32.Vector() && l.narrowest <= widthOf(v.Cell()) && v.Cell() < ir.B32
}

// write gives the narrow write v its value as whole words, and its mask likewise.
func (l *lanes) write(v *ir.Value) {
	w := widthOf(v.Cell())
	args := values{v.Args[0]}
	for i, x := range v.Args[1:] {
		args[1+i] = l.get(l.of(x), w)[0]
	}
	aux := uint64(ir.B32)
	if len(v.Args) > 2 {
		aux = v.Aux
	}
	l.after(v)
	l.replace(v, l.EmitFlags(ir.OpWrite, ir.Void, aux, v.Flags, args[:len(v.Args)]...))
}

// need notes that v is wanted in its old form, and finds the best way to that.
func (l *lanes) need(v *ir.Value) {
	if l.needed[v.ID] || v.Block == nil || v.Block.Cold {
		return
	}
	l.needed[v.ID] = true
	better := v
	switch {
	case v.Op.Is(ir.LaneTest) || v.Op == ir.OpMaskBits:
		better = l.test(v, l.of(v.Args[0]))
	case v.Type.IsVector() && l.of(v).from[whole] != whole:
		better = l.get(l.of(v), whole)[0]
	case v.Op == ir.OpMul && v.Type == ir.I32.Vector() && l.dots:
		better = l.product(v, v.Args[0], v.Args[1])
	}
	if better != v {
		l.replace(v, better)
		return
	}
	for _, x := range v.Args {
		if v.Op == ir.OpPhi {
			lists.Push(&l.pending, func() { l.need(x) })
		} else {
			l.need(x)
		}
	}
}

// test returns something better than v, which asks about the lanes of the Bool c; or v.
func (l *lanes) test(v *ir.Value, c *node) *ir.Value {
	w := whole
	for other := l.narrowest; other < whole; other++ {
		suits := v.Op != ir.OpMaskBits || other == bytes
		if suits && c.cost[other]+2*other.registers() < c.cost[w]+w.registers() {
			w = other
		}
	}
	if w == whole {
		return v
	}
	x := l.get(c, w)[0]
	l.after(v)
	switch v.Op {
	case ir.OpAny:
		x = l.Imm(ir.OpNe, x, 0)
	case ir.OpAll:
		x = l.Imm(ir.OpEq, x, -1)
	}
	return l.Emit(v.Op, v.Type, 0, x)
}

// product returns the dot product that equals v, which is x times y; or v. The high half of one
// factor must be zero.
func (l *lanes) product(v, x, y *ir.Value) *ir.Value {
	if !l.of(x).fits(ir.S16) || !l.of(y).fits(ir.S16) {
		return v
	}
	if l.of(x).Lo >= 0 || x.Op == ir.OpSplat {
		x, y = y, x
	}
	a, b := l.get(l.of(x), whole)[0], l.get(l.of(y), whole)[0]
	l.after(v)
	switch {
	case l.of(y).Lo >= 0:
	case y.Op == ir.OpSplat:
		b = l.Splat(l.Extend(ir.U16, y.Args[0]))
	default:
		b = l.Extend(ir.U16, b)
	}
	return l.Packed(ir.PackedDot, ir.S16, a, b)
}

// serveSlowPaths makes them widen for themselves what only they need in 32 bits.
func (l *lanes) serveSlowPaths() {
	for _, b := range l.Func.Blocks {
		for i := len(b.Phis()); b.Cold && i < len(b.Values); i++ {
			v := b.Values[i]
			for j, x := range v.Args {
				if n := l.nodes[values{x}]; n != nil && !l.needed[x.ID] && x.Block != nil && !x.Block.Cold {
					l.serve(v, j, n)
				}
			}
		}
	}
}

// serve takes argument j of v from a narrow form of n, if there is one.
func (l *lanes) serve(v *ir.Value, j int, n *node) {
	for w := l.narrowest; w < whole; w++ {
		if _, exact := cellFor(w, n, n); exact && n.forms[w][0] != nil {
			l.before(v)
			v.Args[j] = l.change(n, n.forms[w], w, whole)[0]
			return
		}
	}
}

func (l *lanes) isLeaf(n *node) bool { return n.is(ir.OpSplat) }

func (l *lanes) holder(w width) (ir.Type, int) { return ir.I32.Vector().Shortened(int(whole - w)), 1 }

func (l *lanes) rebuild(n *node) values {
	l.need(n.members[0])
	return n.members
}

func (l *lanes) special(n *node, w width) *way {
	switch v := n.members[0]; {
	case v.Op == ir.OpUndef || v.IsConst() || v.Op == ir.OpSplat:
		return n.costing(w, 0, byLayout)
	case v.Op == ir.OpRead && widthOf(v.Cell()) <= w && v.Flags&ir.Volatile == 0:
		return n.costing(w, w.registers(), byLayout)
	}
	// Shortening clamps x by itself.
	x, c, ok := l.clamped(n, w)
	if !ok {
		return noWay
	}
	from := clampedFrom(x, w)
	how := n.costing(w, x.share*x.cost[from]+from.registers(), byLayout)
	how.args[0], how.cell, how.source = x, c, from
	return how
}

// clampedFrom returns the best width from which to shorten x to another.
func clampedFrom(x *node, to width) width {
	if to == bytes && x.fits(ir.S16) && x.cost[shorts] < x.cost[whole]+whole.registers() {
		return shorts
	}
	return whole
}

func (l *lanes) buildSpecial(how *way) values {
	v, w := how.node.members[0], how.width
	if x := how.args[0]; x != nil {
		wide := l.get(x, how.source)[0]
		l.after(v)
		return values{l.shorten(wide, how.source, how.cell)}
	}
	t, _ := l.holder(w)
	l.after(v)
	switch v.Op {
	case ir.OpUndef:
		return values{l.Func.Undef(t)}
	case ir.OpRead:
		cell := v.Cell()
		if widthOf(cell) == w {
			cell = ir.B32
		}
		return values{l.Read(t, cell, v.Args[0], v.Flags)}
	}
	return values{l.Emit(ir.OpSplat, t, 0, l.repeated(v, w))}
}

// repeated returns a word that is full of v, which is the same in all lanes.
func (l *lanes) repeated(v *ir.Value, w width) *ir.Value {
	x := l.Func.Const(v.Type.Elem(), v.Aux)
	if !v.IsConst() {
		x = v.Args[0]
	}
	if x.Type == ir.Bool {
		return l.fill(x)
	}
	return l.Imm(ir.OpMul, l.Extend(w.cell(), x), w.cell().Repeat(1))
}

// shorten returns the numbers nearest to the signed ones in x that c holds.
func (l *lanes) shorten(x *ir.Value, from width, c ir.Cell) *ir.Value {
	if from == whole && widthOf(c) == bytes {
		x = l.Emit(ir.OpShorten, x.Type.Shortened(1), uint64(ir.S16), x)
	}
	return l.Emit(ir.OpShorten, x.Type.Shortened(1), uint64(c), x)
}

func (l *lanes) conversion(n *node, from, to width) cost {
	total := 1.5 * (2*to.registers() - 2*from.registers())
	if from > to {
		total = from.registers()
		if _, exact := cellFor(to, n, n); !exact {
			total *= 2
		}
	}
	if n.isBool() && max(from, to) == whole {
		total += whole.registers()
	}
	return total
}

func (l *lanes) convert(n *node, in values, from, to width) values {
	x := in[0]
	c, exact := cellFor(min(from, to), n, n)
	if from > to {
		if !exact {
			c = to.cell()
			mask := int64(1)<<to.bits() - 1
			if from == shorts {
				mask = ir.U16.Repeat(mask)
			}
			x = l.Imm(ir.OpAnd, x, mask)
		}
		return values{l.shorten(x, from, c)}
	}
	for w := from; w < to; w, c = w+1, c+2 {
		t, _ := l.holder(w + 1)
		x = l.Emit(ir.OpWiden, t, uint64(c), x)
	}
	return values{x}
}
