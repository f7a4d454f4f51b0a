package opt

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// speculationBudget is the most that an arm may cost and still be computed by
// the work-items that do not need it.
const speculationBudget = 12

// convertBranches turns branches around a little arithmetic into selects, and
// the chains of branches that && and || make into one.
//
//	if (c) x = x + 1;         =>  x = c ? x + 1 : x;
//	if (a) { if (b) f(); }    =>  if (a & b) f();
func convertBranches(f *ir.Func, _ *Config) (changed bool) {
	b := ir.NewBuilder(f)
	for again := true; again; changed = changed || again {
		again = false
		f.Prune()
		for _, block := range slices.Backward(f.Blocks) {
			b.Block, b.Pos = block, block.Pos
			for block.Cond != nil && (speculate(b, 0) || speculate(b, 1)) {
				again = true
			}
		}
		removeTrivialPhis(f)
		f.Sweep()
		straighten(f)
	}
	f.Prune()
	return changed
}

// cheap reports whether b may be run by items that would not have reached it.
func cheap(b *ir.Block) bool {
	cost := 0
	for _, v := range b.Values {
		switch {
		case !v.Op.Pure() && !isCheck(v), v.Pair != 0, v.Op == ir.OpMath && v.Math().Accuracy != ir.Native:
			return false
		case v.Op.Is(ir.Division), v.Op == ir.OpFDiv, v.Op == ir.OpSqrt, v.Op == ir.OpMath:
			cost += 6
		default:
			cost++
		}
	}
	return cost <= speculationBudget && len(b.Preds) == 1
}

// speculate merges successor i of the builder's block into it, if that
// successor is cheap and can go where the other successor is or goes.
func speculate(b *ir.Builder, i int) bool {
	head := b.Block
	arm, other := head.Succs[i], head.Succs[1-i]
	if !cheap(arm) || arm.Cold != head.Cold {
		return false
	}
	// With one of two arms lifted, an if with an else is an if without.
	diamond := len(arm.Succs) == 1 && slices.Equal(arm.Succs, other.Succs)
	if diamond && cheap(other) && other.Cold == head.Cold {
		join := other.Succs[0]
		lift(b, other, i == 1)
		join.PhisFrom(other)
		head.Redirect(other, join)
		other.Unlink(join)
		other = join
	}
	if !slices.Contains(arm.Succs, other) {
		return false
	}
	lift(b, arm, i == 0)
	toArm := head.Cond
	if i == 1 {
		toArm = b.Not(toArm)
	}
	for _, phi := range other.Phis() {
		direct := other.PredIndex(head)
		phi.Args[direct] = b.Select(toArm, phi.Args[other.PredIndex(arm)], phi.Args[direct])
	}
	if len(arm.Succs) == 1 {
		head.Unlink(arm)
		arm.Unlink(other)
		return true
	}
	// The arm branches too, so the head goes past it only if both conditions hold.
	onward := arm.Cond
	if arm.Succs[0] == other {
		onward = b.Not(onward)
	}
	arm.Unlink(other)
	next := arm.Succs[0]
	next.Preds[next.PredIndex(arm)] = head
	arm.Preds, arm.Succs = nil, nil
	head.Cond, head.Succs[0], head.Succs[1] = b.Op(ir.OpAnd, toArm, onward), next, other
	return true
}

// lift moves the values of arm to the end of the builder's block, which goes there
// if its condition is as given. Otherwise the arm's checks pass.
func lift(b *ir.Builder, arm *ir.Block, given bool) {
	head := b.Block
	for _, v := range arm.Values {
		if isCheck(v) {
			passesBy := head.Cond
			if given {
				passesBy = b.Not(passesBy)
			}
			v.Args[2] = b.Op(ir.OpOr, passesBy, v.Args[2])
		}
		v.Block = head
		lists.Push(&head.Values, v)
	}
	arm.Values = nil
}
