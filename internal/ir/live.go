package ir

// LiveIn returns, by block ID, the values that are live on entry to each
// block, not counting its phis. It walks back from each use to the definition.
func (f *Func) LiveIn() [][]*Value {
	users := make([][]*Block, f.numValues)
	use := func(v *Value, b *Block) {
		elsewhere := v.Block != nil && v.Block != b
		if elsewhere && !EndsIn(users[v.ID], b) {
			users[v.ID] = append(users[v.ID], b)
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
	live := make([][]*Value, f.numBlocks)
	for v := range f.Values() {
		for work := users[v.ID]; len(work) > 0; {
			if b := Pop(&work); b != v.Block && !EndsIn(live[b.ID], v) {
				live[b.ID] = append(live[b.ID], v)
				work = append(work, b.Preds...)
			}
		}
	}
	return live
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
