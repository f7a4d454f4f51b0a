package spmd

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/target/native/spmd/frame"
	"github.com/cleat-go/cleat/internal/target/native/spmd/phase"
)

// driver builds the loops around the phases: over units, and over the
// work-items of a unit, a vector at a time.
type driver struct {
	ir.Builder
	*Kernel
	item      [4]*ir.Value // the coordinates of lane 0
	exit      *ir.Block
	shared    []ir.Var    // by slot
	restore   []*ir.Value // the shared slots when the phase began
	reached   ir.Var      // the barrier that the vectors so far have come to, or -1
	unrolled  int         // see maxUnrolledVisits
	memory    *opt.Memory // of the kernel or routine at hand
	inRoutine bool
}

// emit builds the function, which runs the units from frame.WordFirst up to frame.WordEnd.
func (k *Kernel) emit() {
	k.varying, k.remarks = make([][]bool, len(k.bodies)), map[Remark]bool{}
	d := k.newDriver(k.Phases[0].Name, k.memory)
	k.Func = d.Func
	d.count(d.word(frame.WordFirst), d.word(frame.WordEnd), 1, func(unit *ir.Value) {
		if k.Grouped {
			d.group(unit)
		} else {
			d.tile(unit)
		}
		d.poll()
	})
	k.Func.Finish()
	k.emitRoutines()
}

func (k *Kernel) newDriver(name string, memory *opt.Memory) *driver {
	f := ir.NewFunc(name)
	f.Lanes, f.Locate = k.Lanes, k.Phases[0].Locate
	if k.packing != nil { // even one item has vectors
		f.Lanes = k.packing.Lanes
	}
	d := &driver{Kernel: k, Builder: *ir.NewBuilder(f), exit: f.NewBlock(), memory: memory}
	d.exit.Cold = true
	return d
}

//go:noinline
func (d *driver) word(i int) *ir.Value { return frame.Word(d.Func, ir.I64, i, 0) }

// inFrame returns the address of a byte of the frame.
func (d *driver) inFrame(offset int64) *ir.Value {
	return d.Imm(ir.OpAdd, d.Func.Frame(), offset)
}

// inTemp returns the address of temporary i.
//
//go:noinline
func (d *driver) inTemp(i int) *ir.Value { return d.inFrame(d.Temp(i)) }

// saveItem writes the coordinates of lane 0 to the frame.
func (d *driver) saveItem() {
	for i, x := range d.item {
		d.setWord(frame.WordItem+i, x)
	}
}

func (d *driver) setWord(i int, x *ir.Value) {
	d.Write(ir.B64, d.inFrame(int64(8*i)), d.Recast(x, ir.I64), 0)
}

// poll returns from the function if the launch has been stopped.
func (d *driver) poll() {
	d.require(d.Imm(ir.OpEq, d.Read(ir.I32, ir.B32, d.inFrame(8*frame.WordStop), ir.Volatile), 0), d.exit)
}

// count runs body at least once, for the numbers from first up to end.
func (d *driver) count(first, end *ir.Value, step int, body func(i *ir.Value)) {
	once := first.IsConst() && end.IsConst() && end.Int()-first.Int() <= int64(step)
	if once {
		body(first)
		return
	}
	x := d.Let(first)
	d.DoWhile(func() *ir.Value {
		i := d.Get(x)
		body(i)
		i = d.Imm(ir.OpAdd, i, int64(step))
		d.Set(x, i)
		return d.Op(ir.OpLtS, i, end)
	})
}

// Axes returns the dimensions in the order in which units are numbered.
//
//go:noinline
func (p *Program) Axes() [3]int { return [...][3]int{{0, 1, 2}, {1, 0, 2}, {2, 0, 1}}[p.Axis] }

// locate returns the position of a unit in each dimension.
func (d *driver) locate(unit *ir.Value) (at [3]*ir.Value) {
	for i, axis := range d.Axes() {
		here := unit
		if i+1 < d.spec.Dims {
			n := d.word(frame.WordUnits + axis)
			here, unit = d.Op(ir.OpRemU, unit, n), d.Op(ir.OpDivU, unit, n)
		} else {
			unit = d.Int(ir.I64, 0)
		}
		at[axis] = d.Recast(here, d.idType())
	}
	return at
}

// tile runs a box of the grid, row by row.
func (d *driver) tile(unit *ir.Value) {
	var first, end [3]*ir.Value
	for axis, at := range d.locate(unit) {
		size := d.gridWord(&d.Builder, frame.WordTile+axis, 31)
		first[axis] = d.Op(ir.OpMul, at, size)
		end[axis] = d.Op(ir.OpMinS, d.Op(ir.OpAdd, first[axis], size), d.globalSize(&d.Builder, axis))
		if axis >= d.spec.Dims {
			end[axis] = d.Int(d.idType(), 1)
		}
	}
	axes := d.Axes()
	x, y, z := axes[0], axes[1], axes[2]
	d.item[z], d.item[ir.InGroup] = first[z], d.Int(ir.I32, 0)
	even := d.spec.Even[x] && d.spec.Lanes[x] >= d.Items
	d.count(first[y], end[y], 1, func(row *ir.Value) {
		d.item[y] = row
		d.sweep(d.Phases[0], first[x], end[x], even)
	})
}

// sweep runs p for the work-items from first up to end, a vector at a time.
func (d *driver) sweep(p *phase.Phase, first, end *ir.Value, even bool) {
	before, along, step := d.Block, d.along, d.Items
	if d.Spread { // the lanes are a loop's, so the items go one by one
		along, step, even = d.Axis, 1, true
	}
	d.count(first, end, step, func(i *ir.Value) {
		d.item[along] = i
		e := d.newEmitter(p)
		e.before, e.entry = before, e.fullMask()
		switch left := d.Recast(d.Op(ir.OpSub, end, i), ir.I64); {
		case d.Items < d.Lanes && even:
			e.entry = e.firstLanes(d.Int(ir.I64, int64(d.Items)))
		case d.Items < d.Lanes:
			e.entry = e.firstLanes(d.Imm(ir.OpMinS, left, int64(d.Items)))
		case !even && d.Lanes > 1:
			e.entry = e.firstLanes(left)
		}
		e.run()
		if len(d.Phases) > 1 && !p.Agrees {
			e.checkArrival()
		}
		e.finish()
		if p.Size() > 256 { // a unit of such vectors could take long
			d.poll()
		}
	})
}

// group runs the phases of a group in turn.
func (d *driver) group(unit *ir.Value) {
	f := d.Func
	size := d.Int(ir.I32, 1)
	for axis, at := range d.locate(unit) {
		d.item[axis] = at
		size = d.Op(ir.OpMul, size, d.Recast(d.groupSize(&d.Builder, axis, at), ir.I32))
	}
	d.zeroLocals()
	even := size.IsConst() && size.Int()%int64(d.Items) == 0
	if len(d.Phases) == 1 {
		d.sweep(d.Phases[0], d.Int(ir.I32, 0), size, even)
		return
	}
	d.shared, d.restore = make([]ir.Var, len(d.Slots)), make([]*ir.Value, len(d.Slots))
	for _, i := range d.Shared {
		d.shared[i] = d.Let(f.Const(laneType(d.Slots[i].Type), 0))
	}
	starts := make([]*ir.Block, len(d.Phases))
	for i := range starts {
		starts[i] = f.NewBlock()
	}
	d.Jump(starts[0])
	end := f.NewBlock()
	for i, p := range d.Phases {
		d.Block = starts[i]
		d.Switch(d.runPhase(p, size, even), p.Next, func(barrier int) *ir.Block {
			switch next := d.Barriers[barrier].Phase; {
			case barrier == 0:
				return end
			case next <= i: // the phases form a loop
				return d.pollBefore(starts[next])
			default:
				return starts[next]
			}
		})
	}
	d.Block = end
}

// zeroLocals clears the regions that ask for it: by vectors, and what is left by words.
func (d *driver) zeroLocals() {
	for i := range d.Homes {
		h := &d.Homes[i]
		if h.Offset == 0 || !d.Regions[i].Zeroed {
			continue
		}
		if h.Roomy { // zeros that reach past its length fall in its room
			zero := d.Int(ir.I32, 0)
			if d.Lanes > 1 {
				zero = d.Splat(zero)
			}
			d.fill(h.Offset, d.Int(ir.I64, 0), d.localLength(d.Func, i), zero)
			continue
		}
		var whole int64
		if d.Lanes > 1 {
			whole = h.Size &^ int64(4*d.Lanes-1)
		}
		if whole > 0 {
			d.fill(h.Offset, d.Int(ir.I64, 0), d.Int(ir.I64, whole), d.Int(ir.I32.Vector(), 0))
		}
		if whole < h.Size {
			d.fill(h.Offset, d.Int(ir.I64, whole), d.Int(ir.I64, h.Size), d.Int(ir.I32, 0))
		}
	}
}

// fill writes the words of x over a range of the bytes that start at an offset of the frame.
func (d *driver) fill(offset int64, from, to, x *ir.Value) {
	step := 4
	if x.Type.IsVector() {
		step *= d.Lanes
	}
	d.count(from, to, step, func(at *ir.Value) { d.Write(ir.B32, d.Op(ir.OpAdd, d.inFrame(offset), at), x, 0) })
}

func (d *driver) pollBefore(target *ir.Block) *ir.Block {
	here, first := d.Block, d.NewBlock()
	d.Block = first
	d.poll()
	d.Jump(target)
	d.Block = here
	return first
}

// runPhase sweeps the group, checks that all of it got to the same place, and
// returns the number of that place.
func (d *driver) runPhase(p *phase.Phase, size *ir.Value, even bool) *ir.Value {
	for _, i := range d.Shared {
		d.restore[i] = d.Get(d.shared[i])
	}
	d.reached = d.Let(d.Int(ir.I32, -1))
	d.sweep(p, d.Int(ir.I32, 0), size, even)
	return d.Get(d.shared[phase.NextSlot])
}

// checkArrival tests that the vector has come to the same barrier as those before it.
func (e *emitter) checkArrival() {
	before, now := e.Get(e.reached), e.Get(e.shared[phase.NextSlot])
	passed := e.faultsUnless(e.Op(ir.OpOr, e.Op(ir.OpEq, before, now), e.Imm(ir.OpLtS, before, 0)))
	e.trapDivergence(e.Int(ir.I64, 1), e.Op(ir.OpMaxS, before, now))
	e.Block = passed
	e.Set(e.reached, now)
}

// remark notes something slow at the current position, unless it is seldom run.
//
//go:noinline
func (d *driver) remark(text string) {
	r := Remark{d.Pos, text}
	if !d.Block.Cold && !d.remarks[r] {
		d.remarks[r] = true
		d.Remarks = append(d.Remarks, r)
	}
}
