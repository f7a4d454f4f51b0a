package ir

import "github.com/cleat-go/cleat/internal/sys/lists"

// Carriers take variables through a block where many ways meet and part again. If each
// way had variables of its own, all of those would need phis there, and be live on every
// other way. But only those of one way are wanted at a time, so the ways can share.
type Carriers struct{ byType [2 * vectorBit][]Var }

// Reserve makes room for a list of variables. All lists come before the first Pack.
func (c *Carriers) Reserve(f *Func, own []Var) {
	var wanted [len(c.byType)]int
	for _, x := range own {
		t := f.vars[x]
		if wanted[t]++; wanted[t] > len(c.byType[t]) {
			c.byType[t] = append(c.byType[t], f.NewVar(t))
		}
	}
}

// Pack copies the variables to carriers. It clears the other carriers, which would
// otherwise be live on all the ways here, and need phis wherever those meet.
func (c *Carriers) Pack(b *Builder, own []Var) {
	free := c.byType
	for _, x := range own {
		b.Set(lists.Pop(&free[b.Func.vars[x]]), b.Get(x))
	}
	for t, rest := range free {
		for _, carrier := range rest {
			b.Set(carrier, b.Func.Const(Type(t), 0))
		}
	}
}

// Unpack gives the variables what Pack took from the same list.
func (c *Carriers) Unpack(b *Builder, own []Var) {
	free := c.byType
	for _, x := range own {
		b.Set(x, b.Get(lists.Pop(&free[b.Func.vars[x]])))
	}
}

// DemoteAll is [Func.Demote] for all blocks. It also returns, by block ID, the variables of its phis.
func (f *Func) DemoteAll() (values map[*Value]Var, phis [][]Var) {
	before := make([][]*Value, f.numBlocks)
	for _, b := range f.Blocks {
		lists.PushAll(&before[b.ID], b.Phis()...)
	}
	values, phis = f.Demote(func(*Block) bool { return true }), make([][]Var, f.numBlocks)
	for id := range before {
		for _, phi := range before[id] {
			phis[id] = append(phis[id], Var(phi.Aux))
		}
	}
	return values, phis
}
