package ir

// LiveIn returns, by block ID, the values that are live on entry to each
// block, not counting its phis. It walks back from each use to the definition.
func (f *Func) LiveIn() [][]*Value {
	users := make([][]*Block, f.numValues)
	use := func(v *Value, b *Block) {
		if u := users[v.ID]; v.Block != nil && v.Block != b && (len(u) == 0 || u[len(u)-1] != b) {
			users[v.ID] = append(u, b)
		}
	}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			for i, a := range v.Args {
				if v.Op == OpPhi {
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
	for _, def := range f.Blocks {
		for _, v := range def.Values {
			for work := users[v.ID]; len(work) > 0; {
				b := work[len(work)-1]
				work = work[:len(work)-1]
				if in := live[b.ID]; b != def && (len(in) == 0 || in[len(in)-1] != v) {
					live[b.ID] = append(in, v)
					work = append(work, b.Preds...)
				}
			}
		}
	}
	return live
}

// CountUses returns, by value ID, how many times each value is used.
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
