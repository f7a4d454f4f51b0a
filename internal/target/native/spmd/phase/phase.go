// Package phase cuts a kernel at its barriers. One thread can then run a group:
// each phase for all of its items, before the next.
//
//	x = a[id];                 phase 0:  x = a[id];  t[l] = x;  keep x;  keep next = 1
//	t[l] = x;            =>
//	barrier;                   phase 1:  restore x;  b[id] = x + t[0];  keep next = 0
//	b[id] = x + t[0];
//
// What is alive at a barrier waits in a slot, unless it is cheap to compute again.
package phase

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/target/native/spmd/shape"
)

// Kernel is a kernel that is cut into phases.
type Kernel struct {
	Phases   []*Phase
	Barriers []Barrier // counted from 1, as 0 stands for the start and for the end
	Slots    []Slot
	Shared   []int // the slots that are
	Regions  []ir.Region
}

// Barrier is a place where a kernel is cut.
type Barrier struct {
	Pos   ir.Pos
	Phase int // the one that follows it
}

// Phase is the code from the start of the kernel, or from a barrier, to the next
// barrier or the end. If there are several, its last act is to keep in NextSlot the
// barrier that it reached, or 0. One that follows several barriers begins by reading that.
type Phase struct {
	*ir.Func
	Nest   *ir.Nest // its loops, which are closed
	Next   []int    // what it may keep in NextSlot
	Agrees bool     // all of the group is sure to get to the same place

	analyses []*shape.Analysis
}

// Analyse is [shape.Analyse], done once for all the steps and ways that ask for it.
// Whoever changes the phase afterwards calls [Phase.Changed].
func (p *Phase) Analyse(lanes, along int) *shape.Analysis {
	for _, a := range p.analyses {
		if a.IsFor(lanes, along) {
			return a
		}
	}
	a := shape.Analyse(p.Func, p.Nest, lanes, along)
	lists.Push(&p.analyses, a)
	return a
}

// Changed forgets the analyses.
func (p *Phase) Changed() { p.analyses = nil }

// Split cuts f, which it consumes.
func Split(f *ir.Func, c *opt.Config) *Kernel {
	k := &Kernel{Regions: f.Regions}
	starts := k.cutAtBarriers(f)
	if len(starts) == 1 {
		k.Phases = []*Phase{{Func: f, Nest: shape.CloseLoops(f)}}
		return k
	}
	rebaseCounters(f, shape.AcrossGroup(f))
	recompute(f, shape.AcrossGroup(f))
	cut := k.newCutter(f, starts)
	for i, entries := range cut.entries() {
		p := cut.phase(entries)
		c.Run(p.Func, opt.Tidy, opt.Reduce, opt.Hoist, opt.Pass{Name: "slots", Run: k.tidySlots})
		p.Nest = shape.CloseLoops(p.Func)
		p.Agrees = len(p.Next) == 1 || p.settlesNext()
		lists.Push(&k.Phases, p)
		for _, n := range entries {
			k.Barriers[n].Phase = i
		}
	}
	return k
}

// settlesNext reports whether the way out of a phase follows from shared values
// alone. Memory does not count, since it can change between vectors.
func (p *Phase) settlesNext() bool {
	a := shape.Analyse(p.Func, p.Nest, shape.WholeGroup, ir.InGroup)
	for _, b := range p.Blocks {
		for _, v := range b.Values {
			trustsMemory := v.Op == ir.OpLoad && a.Uniform(v)
			nextVaries := v.Op == ir.OpKeep && v.Aux == NextSlot && !a.Uniform(v.Args[0])
			if trustsMemory || nextVaries {
				return false
			}
		}
	}
	return true
}

// cutAtBarriers replaces each barrier by an edge. It returns the entry and the
// block after each barrier.
func (k *Kernel) cutAtBarriers(f *ir.Func) (starts []*ir.Block) {
	starts = lists.Concat(f.Blocks[:1], f.SplitAtBarriers())
	k.Barriers = make([]Barrier, len(starts))
	for i, after := range starts[1:] {
		k.Barriers[1+i].Pos = lists.Pop(&after.Preds[0].Values).Pos
	}
	return starts
}
