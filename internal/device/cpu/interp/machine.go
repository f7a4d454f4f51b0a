package interp

import (
	"cmp"
	"math"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/launch"
	"github.com/cleat-go/cleat/internal/lang"
)

// machine runs one work-group at a time.
type machine struct {
	*program
	launch  *launch.Launch
	stopped *atomic.Bool
	checker monitor // nil outside the checking mode
	fault   *launch.Trap
	polls   uint16

	regs  []uint64
	saved []uint64 // each item's kept registers, while it waits at a barrier

	regions []region
	private []int // the regions of which each item has its own
	// scratch is the group's local memory, then a frame of private memory for
	// each item or, if there is no barrier, one for all.
	scratch   []byte
	frameSize int64

	group  int64    // its number in the launch
	size   [3]int64 // of this group
	first  [3]int64 // the global id of its first item
	places []place  // of the items that run in step
	place  *place   // the running item's
	item   int64    // the running item's number in the group
}

// Where an item is, besides at an instruction.
const (
	returned = -1
	halted   = -2 // by a fault or a stop
)

func newMachine(p *program) *machine {
	return &machine{program: p, regs: slices.Clone(p.registers), regions: make([]region, len(p.fn.Regions))}
}

func (m *machine) bind(l *launch.Launch, stopped *atomic.Bool) {
	m.launch, m.stopped = l, stopped
	copy(m.regs[regWords:m.keptFrom], l.Words)
	m.answer(ir.OpWorkDim, 0, int64(l.Dims))
	frames := int64(1)
	for d := range 3 {
		m.answer(ir.OpGlobalSize, d, l.Global[d])
		m.answer(ir.OpEnqueuedSize, d, l.Local[d])
		m.answer(ir.OpNumGroups, d, l.Groups(d))
		m.answer(ir.OpGlobalOffset, d, l.Offset[d])
		if m.barriers {
			frames *= min(l.Local[d], l.Global[d])
		}
	}
	m.saved = resize(m.saved, frames*int64(m.keptTo-m.keptFrom))
	m.bindRegions(frames)
}

// unbind lets go of the caller's memory.
func (m *machine) unbind() {
	clear(m.regions)
	m.launch, m.stopped, m.checker, m.fault = nil, nil, nil, nil
}

func resize[T any](s []T, n int64) []T { return slices.Grow(s[:0], int(n))[:n] }

func (m *machine) answer(op ir.Op, dim int, n int64) { m.regs[queryRegister(op, dim)] = uint64(n) }

// unflatten returns the coordinates of the nth point of a box, x first.
func unflatten(n int64, size [3]int64) [3]int64 {
	if n < size[0] {
		return [3]int64{n, 0, 0}
	}
	rows := n / size[0]
	return [3]int64{n % size[0], rows % size[1], rows / size[1]}
}

// locate returns the id, the size and the first global id of a group.
func locate(g *launch.Grid, group int64) (id, size, first [3]int64) {
	id = unflatten(group, [3]int64{g.Groups(0), g.Groups(1), g.Groups(2)})
	for d := range 3 {
		size[d] = min(g.Local[d], g.Global[d]-id[d]*g.Local[d])
		first[d] = g.Offset[d] + id[d]*g.Local[d]
	}
	return id, size, first
}

func globalID(g *launch.Grid, group, item int64) [3]int64 {
	_, size, first := locate(g, group)
	id := unflatten(item, size)
	return [3]int64{first[0] + id[0], first[1] + id[1], first[2] + id[2]}
}

func (m *machine) runGroup(group int64) *launch.Trap {
	var id [3]int64
	id, m.size, m.first = locate(&m.launch.Grid, group)
	m.group = group
	for d := range 3 {
		m.answer(ir.OpGroupID, d, id[d])
		m.answer(ir.OpLocalSize, d, m.size[d])
	}
	clear(m.scratch)
	if m.checker != nil {
		m.checker.startGroup()
	}
	for pc := 0; pc >= 0; {
		pc = m.runPhase(pc)
		if m.checker != nil && pc > 0 && m.barrierBefore(pc).Aux != ir.Unordered {
			m.checker.passBarrier()
		}
	}
	return m.fault
}

func (m *machine) barrierBefore(pc int) *ir.Value { return m.code[pc-1].value }

// runPhase runs every item from pc, and returns where they all got to.
func (m *machine) runPhase(pc int) int {
	items, together := m.size[0]*m.size[1]*m.size[2], int64(max(m.fn.InStep, m.fn.SubGroup, 1))
	reached := returned
	for first := int64(0); first < items; first += together {
		m.places = resize(m.places, min(together, items-first))
		if !m.runInStep(first, pc) {
			return halted
		}
		for i, at := range m.places {
			m.item = first + int64(i)
			if m.item > 0 && at.pc != reached {
				m.fault = m.newFault(lang.DivergentBarrier, m.barrierBefore(cmp.Or(max(reached, 0), at.pc)))
				return halted
			}
			reached = at.pc
		}
	}
	return reached
}

// resume runs an item from pc, and returns where it got to.
func (m *machine) resume(item int64, pc int) int {
	if m.mustStop() {
		return halted
	}
	m.enter(item)
	kept := m.regs[m.keptFrom:m.keptTo]
	if pc > 0 {
		copy(kept, m.saved[int(item)*len(kept):])
	}
	next := m.execute(pc)
	if next > 0 {
		copy(m.saved[int(item)*len(kept):], kept)
	}
	return next
}

// mustStop also yields now and then: while every processor runs a kernel, the
// goroutines that cancel it would each wait some 20 ms to preempt one. In
// WebAssembly nothing else runs until it does, not even a timer.
func (m *machine) mustStop() bool {
	m.polls++
	if m.polls == 0 || runtime.GOARCH == "wasm" && m.polls%1024 == 0 {
		runtime.Gosched()
	}
	return m.stopped.Load()
}

func (m *machine) enter(item int64) {
	m.item = item
	m.answer(ir.OpLocalIndex, 0, item)
	for d, id := range unflatten(item, m.size) {
		m.answer(ir.OpLocalID, d, id)
		m.answer(ir.OpGlobalID, d, m.first[d]+id)
	}
	switch {
	case m.barriers:
		m.useFrame(item)
	case m.checker != nil:
		m.checker.forgetFrame()
	}
}

func (m *machine) newFault(kind lang.FaultKind, v *ir.Value) *launch.Trap {
	return &launch.Trap{Kind: kind, Pos: v.Pos, Item: globalID(&m.launch.Grid, m.group, m.item)}
}

func f32(bits uint64) float32 { return math.Float32frombits(uint32(bits)) }
func b32(x float32) uint64    { return uint64(math.Float32bits(x)) }

// execute runs the current item from pc, and returns the place after the
// barrier that it reached, or returned, or halted.
func (m *machine) execute(pc int) int {
	code, r := m.code, m.regs
	for {
		in := &code[pc]
		pc++
		x, y := r[in.a], r[in.b]
		switch in.op {
		case opEval:
			r[in.dst] = in.eval(x, y, r[in.c])
		case opMove:
			r[in.dst] = x
		case opJump:
			if m.mustStop() {
				return halted
			}
			pc = int(in.dst)
		case opSkip:
			if x == 0 {
				pc = int(in.dst)
			}
		case opQuery:
			r[in.dst] = m.query(in.value, x, y)
		case opAccess:
			if !m.access(in) {
				return halted
			}
		case opCheck:
			if !in.value.Passes(x, y, r[in.c]) {
				m.fault = m.newFault(lang.Panic, in.value)
				m.fault.Site, m.fault.A, m.fault.B = int(in.value.Aux), int64(x), int64(y)
				return halted
			}
		case opBarrier:
			m.place.args = [2]uint64{x, y}
			return pc
		case opTake:
			if in.value.Type != ir.Void {
				r[in.dst] = m.place.result
			}
		case opReturn:
			return returned
		case opCall:
			if m.mustStop() {
				return halted
			}
			r[in.c], pc = uint64(pc), int(in.dst)
		case opBack:
			pc = int(x)
		case opCount:
			m.counts[in.dst].Add(1)
		// The rest are opEval without its call.
		case opAdd32:
			r[in.dst] = uint64(uint32(x + y))
		case opAdd64:
			r[in.dst] = x + y
		case opMul32:
			r[in.dst] = uint64(uint32(x * y))
		case opMul64:
			r[in.dst] = x * y
		case opLess32:
			r[in.dst] = uint64(int64(int32(x))-int64(int32(y))) >> 63
		case opSExt:
			r[in.dst] = uint64(int32(x))
		case opFAdd32:
			r[in.dst] = b32(f32(x) + f32(y))
		case opFSub32:
			r[in.dst] = b32(f32(x) - f32(y))
		case opFMul32:
			r[in.dst] = b32(f32(x) * f32(y))
		}
	}
}
