// Package turns prepares kernels whose work-items depend on each other between
// barriers. OpenCL promises nothing of those, but GPUs run them and people write
// them. There are two kinds, and a kernel can be both:
//
//   - Warp-style code hands values on through volatile memory, and counts on 32
//     neighbours running in step. Such a function is marked; see [ir.Func.InStep].
//   - A loop waits until another item changes a volatile or atomic value. It is
//     rewritten so that the rest of the group gets its turn; see [rounds].
//
// The result is ordinary IR, so every engine runs it.
package turns

import (
	"cmp"
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// warp is how many items a GPU runs in step.
const warp = 32

// Waiting describes a kernel that may wait.
type Waiting struct {
	Pos ir.Pos // of a loop that waits
	// Pulse is the region that each launch must bind to a [launch.Pulse].
	Pulse int
	// Stays is set if a sub-group that waits cannot give the rest of its group a turn.
	Stays bool
}

// Arrange returns the function to run for the kernel f, which it only reads.
// For most kernels that is f itself, and the other result is nil.
//
// The checking mode wants every access kept, and its items one after another.
func Arrange(f *ir.Func, checking bool) (*ir.Func, *Waiting) {
	if f.SubGroup != 0 {
		f = f.Clone()
		fixLoops(f)
	}
	if !communicates(f) {
		return f, nil
	}
	g, passes := f.Clone(), []opt.Pass{opt.Tidy, opt.Reduce}
	if !checking {
		passes = append(passes, opt.Promote, opt.Select, opt.Hoist) // the tests for loops that cannot wait see only values
	}
	new(opt.Config).Run(g, passes...)
	k := survey(g)
	waits := k.waits()
	exchanges := k.exchanges(len(waits) > 0)
	switch {
	case checking:
	case len(exchanges) > 0:
		g.InStep = cmp.Or(g.SubGroup, warp)
	case len(k.barriers) == 0 && g.SubGroup == 0 && lists.Any(waits, func(w *wait) bool { return w.lock }):
		g.InStep = 1 // of the lanes that try for a lock, all but one would fail
	}
	if len(waits) == 0 {
		if g.InStep == 0 {
			g = f
		}
		return g, nil
	}
	waiting := &Waiting{Pos: waits[0].reads[0].Pos}
	waiting.Pulse, waiting.Stays = k.rounds(waits, exchanges)
	return g, waiting
}

// communicates reports whether f has a sign that items may talk between barriers.
func communicates(f *ir.Func) bool {
	uses := f.CountUses()
	isSign := func(v *ir.Value) bool {
		return isFence(v) || isPlainVolatile(v) || v.Flags&ir.Atomic != 0 && uses[v.ID] > 0
	}
	return lists.Any(f.Blocks, func(b *ir.Block) bool { return lists.Any(b.Values, isSign) })
}

func isFence(v *ir.Value) bool { return v.Op == ir.OpFence && !v.IsMark() }

// kernel is a function whose entry is empty, in which each barrier has a block of
// its own and each write to shared memory ends its block.
type kernel struct {
	f        *ir.Func
	nest     *ir.Nest
	memory   *opt.Memory
	barriers map[*ir.Block]bool
	shared   []*ir.Value // the accesses to memory that other items may reach
	calls    []*ir.Value
	// Two blocks have the same stretch if items may be in both with no barrier between.
	stretch map[*ir.Block]*ir.Block
	inside  map[*ir.Block]bool // the blocks of the [rounds]

	signalled map[watched][]*ir.Value // see [wait.signals]
}

// watched is a region that loops in a stretch wait on.
type watched struct {
	stretch *ir.Block
	region  *ir.Value
}

func survey(f *ir.Func) *kernel {
	k := &kernel{f: f, memory: new(opt.Config).Survey(f), barriers: map[*ir.Block]bool{}, stretch: map[*ir.Block]*ir.Block{}}
	k.signalled = map[watched][]*ir.Value{}
	for _, b := range lists.Clone(f.Blocks) {
		for at, v := range slices.Backward(b.Values) {
			switch {
			case v.Op == ir.OpBarrier:
				f.SplitBlock(b, at+1)
				k.barriers[f.SplitBlock(b, at)] = true
			case v.Op == ir.OpCall:
				lists.Push(&k.calls, v)
			case v.Op.IsAccess() && !k.f.InSpace(v, lang.Private):
				lists.Push(&k.shared, v)
				if v.Op != ir.OpLoad {
					f.SplitBlock(b, at+1)
				}
			}
		}
	}
	f.SplitBlock(f.Blocks[0], 0)
	k.nest = f.NormalLoops()
	for _, first := range f.Blocks {
		neighbours := func(b *ir.Block) []*ir.Block { return lists.Concat(b.Preds, b.Succs) }
		isNew := func(b *ir.Block) bool { return k.stretch[b] == nil && !k.barriers[b] }
		for b := range flood([]*ir.Block{first}, neighbours, isNew) {
			k.stretch[b] = first
		}
	}
	return k
}

// flood returns the blocks that can be reached from work through open ones.
func flood(work []*ir.Block, next func(*ir.Block) []*ir.Block, open func(*ir.Block) bool) map[*ir.Block]bool {
	reached := map[*ir.Block]bool{}
	for work = slices.Clip(work); len(work) > 0; work = work[1:] {
		if b := work[0]; !reached[b] && open(b) {
			reached[b], work = true, append(work, next(b)...)
		}
	}
	return reached
}

func preds(b *ir.Block) []*ir.Block { return b.Preds }
func succs(b *ir.Block) []*ir.Block { return b.Succs }

func samePlace(v, w *ir.Value) bool { return v.Args[0] == w.Args[0] && v.Args[1] == w.Args[1] }

// exchanges returns the accesses that may meet a store of another item with no
// barrier between, where the kernel shows that this is meant: one of the two is
// volatile, or they are in local memory and a fence is near.
//
// In a kernel that waits, a place in global memory that is read and written back
// does not count: that is what the wait protects.
func (k *kernel) exchanges(waits bool) (found []*ir.Value) {
	fenced := map[*ir.Block]bool{}
	for b, stretch := range k.stretch {
		fenced[stretch] = fenced[stretch] || lists.Any(b.Values, isFence)
	}
	// Two writes of each kind stand for the rest, which keeps the work linear.
	type kind struct {
		stretch *ir.Block
		region  *ir.Value
		flags   ir.Flags
	}
	seen, writes := map[kind]int{}, map[*ir.Block][]*ir.Value{}
	for _, v := range k.shared {
		key := kind{k.stretch[v.Block], v.Args[0], v.Flags}
		if v.Op != ir.OpLoad && seen[key] < 2 {
			seen[key]++
			writes[key.stretch] = append(writes[key.stretch], v)
		}
	}
	for _, v := range k.shared {
		stretch, global := k.stretch[v.Block], k.f.InSpace(v, lang.Global)
		meets := func(w *ir.Value) bool {
			if w == v || !k.memory.MayAlias(v.Args[0], w.Args[0]) {
				return false
			}
			volatile := isPlainVolatile(v) || isPlainVolatile(w)
			atomic := (v.Flags|w.Flags)&ir.Atomic != 0
			if global { // where atomics are for talking to other groups
				return volatile && !atomic && !(waits && samePlace(v, w))
			}
			return volatile || fenced[stretch] && k.f.InSpace(v, lang.Local)
		}
		if lists.Any(writes[stretch], meets) {
			lists.Push(&found, v)
		}
	}
	return found
}

func isPlainVolatile(v *ir.Value) bool { return v.Flags&(ir.Volatile|ir.Atomic) == ir.Volatile }
