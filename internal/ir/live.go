package ir

import "github.com/cleat-go/cleat/internal/sys/lists"

// Live returns, by block ID, the values that are live on entry to each block, not
// counting its phis. It walks back from each use to the definition.
//
// So that the work does not grow with values times blocks, a block has room for only
// some hundreds of values, the latest first. Those that are crowded out may be live in
// more blocks than list them.
func (f *Func) Live() (live [][]*Value, crowded []*Value) {
	const blockRoom, funcRoom = 256, 1 << 18
	most := max(blockRoom, funcRoom/len(f.Blocks))
	users := make([][]*Block, f.numValues)
	use := func(v *Value, b *Block) {
		elsewhere := v.Block != nil && v.Block != b
		if elsewhere && !lists.EndsIn(users[v.ID], b) {
			lists.Push(&users[v.ID], b)
		}
	}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			for i, a := range v.Args {
				if v.Op == OpPhi { // it takes its argument at the end of the predecessor
					use(a, b.Preds[i])
				} else {
					use(a, b)
				}
			}
		}
		if b.Cond != nil {
			use(b.Cond, b)
		}
	}
	live = make([][]*Value, f.numBlocks)
	for i := len(f.Blocks) - 1; i >= 0; i-- {
		home := f.Blocks[i]
		for j := len(home.Values) - 1; j >= 0; j-- {
			v := home.Values[j]
			for work := users[v.ID]; len(work) > 0; {
				b := lists.Pop(&work)
				if b == home || lists.EndsIn(live[b.ID], v) {
					continue
				}
				if len(live[b.ID]) == most {
					lists.Push(&crowded, v)
					break
				}
				lists.Push(&live[b.ID], v)
				lists.PushAll(&work, b.Preds...)
			}
		}
	}
	return live, crowded
}

// CountUses returns, by value ID, how many times each value is used.
//
//go:noinline
func (f *Func) CountUses() []int32 {
	uses := make([]int32, f.numValues)
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			for _, a := range v.Args {
				uses[a.ID]++
			}
		}
		if b.Cond != nil {
			uses[b.Cond.ID]++
		}
	}
	return uses
}
