// Package thin does arithmetic on bytes and shorts in lanes of their own size, where the
// IR has it in 32 bits. Only low bits matter to a sum or a product that is stored as a
// byte, and ranges tell which other operations give the same in fewer bits.
//
// There are two ways to fill a register so:
//
//   - [Words] packs the like components of one work-item, as of a uchar4, into an I32.
//     It runs before vectorising, and all later steps see ordinary words.
//   - [Lanes] runs on the vector form, where neighbouring work-items have neighbouring
//     bytes, and gives their vectors a half or a quarter of the registers.
//
// Both plan alike. For each [node] they find the cheapest way to have it in 8, 16 and 32
// bits, either by its operation or from another width. A node that has several users
// charges each a share of its cost. Then they build what the results need, beside the
// old code, which is left to die.
package thin

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// A width is the size of a lane. A narrow lane has the low bits of its number, and a
// Bool is all ones or all zeros in it.
type width uint8

const (
	bytes width = iota
	shorts
	whole
)

//go:noinline
func widthOf(c ir.Cell) width { return width(c.Size() / 2) }
func (w width) bits() int64   { return 8 << w }

// registers returns how many hold four numbers for each 32 bits. Costs count in these.
//
//go:noinline
func (w width) registers() cost { return cost(int(1) << w) }

// cell returns the unsigned cell. The signed one is the next.
func (w width) cell() ir.Cell { return ir.U8 + 2*ir.Cell(w) }

// cost is a number of instructions.
type cost float32

const never cost = 1e20

// values are the members of a node, or what holds them at some width. Unused places are nil.
type values [4]*ir.Value

// A node is the numbers that are to share registers: four scalars, or one vector.
type node struct {
	members values
	opt.Interval
	alike  bool      // one pure operation, or phis of one block, give all the members
	anchor *ir.Value // the last member; new code goes after it
	share  cost      // of its cost, what each user bears
	plain  cost      // of the old code

	ways  [whole]*way
	cost  [whole + 1]cost
	from  [whole + 1]width // the width that each is converted from, or itself
	forms [whole + 1]values
}

// A layout is how the members of a node lie in registers.
type layout interface {
	// isLeaf reports whether there is no use in looking at the arguments of n.
	isLeaf(n *node) bool
	// special returns the way that is the layout's own, if there is one, and buildSpecial takes it.
	special(n *node, w width) *way
	buildSpecial(how *way) values
	// conversion returns the cost of changing the width of n, and convert does it.
	conversion(n *node, from, to width) cost
	convert(n *node, x values, from, to width) values
	// rebuild returns n in 32 bits by its own operation.
	rebuild(n *node) values
	// holder returns the type of what holds a width, and how many of them it takes.
	holder(w width) (ir.Type, int)
}

// planner is the state of a pass.
type planner struct {
	ir.Builder
	layout    layout
	facts     *opt.Facts
	narrowest width
	uses      []int32 // by ID
	place     []int32 // by ID: a number that rises along every path of dominators
	taken     []bool  // by ID: it is a part of something that is dealt with
	nodes     map[values]*node
	added     [][2]*ir.Block // by ID: the new values before and after that one, for the time being
	first     ir.Block       // likewise, for the start of the function
	pending   []func()       // what is put off, so that building follows no cycle of phis
	replaced  []*ir.Value    // in pairs, old and new
}

func (p *planner) begin(f *ir.Func, l layout) {
	p.Builder, p.layout, p.facts, p.nodes = *ir.NewBuilder(f), l, opt.Hopeful(f), map[values]*node{}
	p.place, p.added = make([]int32, f.NumValues()), make([][2]*ir.Block, f.NumValues())
	p.taken = make([]bool, f.NumValues())
	var count int32
	for _, b := range f.Dominators().Order {
		for _, v := range b.Values {
			count++
			p.place[v.ID] = count
		}
	}
}

func (p *planner) placeOf(v *ir.Value) int32 {
	if v.Block == nil {
		return 0
	}
	return p.place[v.ID]
}

// before and after make new values go beside anchor, or at the start if it is in no block.
func (p *planner) before(anchor *ir.Value) { p.beside(anchor, 0) }

//go:noinline
func (p *planner) after(anchor *ir.Value) { p.beside(anchor, 1) }

//go:noinline
func (p *planner) beside(anchor *ir.Value, side int) {
	if anchor.Block == nil {
		p.Block = &p.first
		return
	}
	if p.added[anchor.ID][side] == nil {
		p.added[anchor.ID][side] = new(ir.Block)
	}
	p.Block, p.Pos = p.added[anchor.ID][side], anchor.Pos
}

//go:noinline
func (p *planner) replace(v, with *ir.Value) { lists.PushAll(&p.replaced, v, with) }

// catchUp does what has been put off.
//
//go:noinline
func (p *planner) catchUp() {
	for len(p.pending) > 0 {
		lists.Pop(&p.pending)()
	}
}

// commit moves the new values into their blocks, and reports whether any replaces an old one.
func (p *planner) commit() bool {
	p.catchUp()
	for i, b := range p.Func.Blocks {
		var all arrangement
		if i == 0 {
			all.addNew(b, &p.first)
		}
		for _, v := range b.Values {
			all.addNew(b, p.added[v.ID][0])
			all.add(v)
			all.addNew(b, p.added[v.ID][1])
		}
		lists.PushAll(&all.phis, all.rest...)
		b.Values = all.phis
	}
	for r := p.replaced; len(r) > 0; r = r[2:] {
		if r[0] != r[1].Resolve() {
			r[0].ReplaceWith(r[1])
		}
	}
	p.Func.Sweep()
	return len(p.replaced) > 0
}

// An arrangement is the values of a block, old and new.
type arrangement struct{ phis, rest []*ir.Value }

func (a *arrangement) add(v *ir.Value) {
	list := &a.rest
	if v.Op == ir.OpPhi {
		list = &a.phis
	}
	lists.Push(list, v)
}

// addNew moves the values of added, which may be nil, to b.
//
//go:noinline
func (a *arrangement) addNew(b, added *ir.Block) {
	for i := 0; added != nil && i < len(added.Values); i++ {
		added.Values[i].Block = b
		a.add(added.Values[i])
	}
}

// node returns the node of the members, planned. Within a cycle it may cost nothing yet.
func (p *planner) node(members values) *node {
	if n := p.nodes[members]; n != nil {
		return n
	}
	first := members[0]
	n := &node{members: members, Interval: p.facts.Range(first), anchor: first, share: 1}
	if first.Block != nil {
		n.share /= cost(max(p.uses[first.ID], 1))
	}
	// The tuples of a function can far outnumber its values.
	n.alike = first.Block != nil && (first.Op.Pure() || first.Op == ir.OpPhi) && len(p.nodes) < 2*len(p.place)
	for _, v := range members[1:] {
		if v == nil {
			break
		}
		r := p.facts.Range(v)
		n.Interval = opt.Interval{Lo: min(n.Lo, r.Lo), Hi: max(n.Hi, r.Hi)}
		n.alike = n.alike && v.Block == first.Block && sameOperation(v, first)
		if p.placeOf(v) > p.placeOf(n.anchor) {
			n.anchor = v
		}
	}
	if n.isBool() {
		n.Interval = opt.Interval{Lo: -1}
	}
	p.nodes[members] = n
	n.alike = n.alike && !p.layout.isLeaf(n)
	p.plan(n)
	return n
}

func sameOperation(v, w *ir.Value) bool {
	sameTypes := func(x, y *ir.Value) bool { return x.Type == y.Type }
	return v.Op == w.Op && v.Aux == w.Aux && v.Type == w.Type && slices.EqualFunc(v.Args, w.Args, sameTypes)
}

// arg returns the node of the members' argument i.
//
//go:noinline
func (p *planner) arg(n *node, i int) *node {
	var args values
	for j, v := range n.members {
		if v != nil {
			args[j] = v.Args[i]
		}
	}
	return p.node(args)
}

//go:noinline
func (n *node) isBool() bool { return n.members[0].Type.Elem() == ir.Bool }

//go:noinline
func (n *node) isNumber() bool { return n.members[0].Type.Elem() == ir.I32 }

// is reports whether op gives all members of n.
//
//go:noinline
func (n *node) is(op ir.Op) bool { return n.alike && n.members[0].Op == op }

// fixed reports whether all members of n are one number, which is n.Lo.
//
//go:noinline
func (n *node) fixed() bool { return n.isNumber() && n.Lo == n.Hi }

// fits reports whether c holds every number that n can be.
//
//go:noinline
func (n *node) fits(c ir.Cell) bool {
	lo, hi := c.Limits()
	return (n.isNumber() || n.isBool()) && lo <= n.Lo && n.Hi <= hi
}

// cellFor returns a cell of width w that holds all of x and y, if there is one.
func cellFor(w width, x, y *node) (ir.Cell, bool) {
	c := w.cell()
	if !x.fits(c) || !y.fits(c) {
		c++
	}
	return c, x.fits(c) && y.fits(c)
}

// plan finds the cheapest way to each width.
func (p *planner) plan(n *node) {
	n.from = [...]width{bytes, shorts, whole}
	costs := [...]cost{never, never, p.price(n)}
	if !n.isNumber() && !n.isBool() {
		n.cost = costs
		return
	}
	for w := p.narrowest; w < whole; w++ {
		n.ways[w] = cheaper(p.layout.special(n, w), p.direct(n, w))
		costs[w] = n.ways[w].cost
	}
	// A conversion costs something, so these choices make no cycle.
	for _, step := range [...][2]width{{bytes, shorts}, {bytes, whole}, {shorts, whole}, {whole, shorts}, {whole, bytes}, {shorts, bytes}} {
		from, to := step[0], step[1]
		if min(from, to) < p.narrowest {
			continue
		}
		exact := from > to
		if !exact {
			_, exact = cellFor(from, n, n)
		}
		if total := costs[from] + p.layout.conversion(n, from, to); exact && total < costs[to] {
			costs[to], n.from[to] = total, from
		}
	}
	n.cost = costs
}

// price sets the cost of n's old code, and returns that of its last operation with the best arguments.
func (p *planner) price(n *node) (best cost) {
	v := n.members[0]
	switch {
	case v.Op == ir.OpPhi, v.Block == nil, v.Op == ir.OpSplat:
	case v.Op.Is(ir.Division):
		best = 6 * whole.registers()
	case v.Op == ir.OpMul:
		best = 1.5 * whole.registers()
	default:
		best = whole.registers()
	}
	n.plain = best
	for i := 0; n.alike && i < len(v.Args); i++ {
		if v.Op == ir.OpPhi && v.Block.Preds[i].Cold {
			continue
		}
		x := p.arg(n, i)
		best, n.plain = best+x.share*x.cost[whole], n.plain+x.share*x.plain
	}
	return best
}

// get builds n at a width, once.
func (p *planner) get(n *node, w width) values {
	if n.forms[w][0] != nil {
		return n.forms[w]
	}
	for _, v := range n.members {
		if v != nil && n.alike && n.from[w] < whole {
			p.taken[v.ID] = true
		}
	}
	switch from := n.from[w]; {
	case from != w:
		x := p.get(n, from)
		p.after(n.anchor)
		n.forms[w] = p.change(n, x, from, w)
	case w == whole:
		n.forms[w] = p.layout.rebuild(n)
	default:
		n.forms[w] = p.build(n.ways[w])
	}
	return n.forms[w]
}

// change converts x, which is n at one width, to another. The layout sees Bools as numbers.
func (p *planner) change(n *node, x values, from, to width) values {
	for i, v := range x {
		if v != nil && n.isBool() && from == whole {
			x[i] = p.fill(v)
		}
	}
	x = p.layout.convert(n, x, from, to)
	for i, v := range x {
		if v != nil && n.isBool() && to == whole {
			x[i] = p.Imm(ir.OpLtS, v, 0)
		}
	}
	return x
}

// fill returns an I32 that is all ones if the Bool c is true.
func (p *planner) fill(c *ir.Value) *ir.Value {
	t := ir.I32.Like(c.Type)
	return p.Select(c, p.Int(t, -1), p.Int(t, 0))
}
