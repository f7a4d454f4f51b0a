package spmd

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
)

// driver builds the loops around the phases: over units, and over the
// work-items of a unit, a vector at a time.
type driver struct {
	*kernel
	*ir.Builder
	item     [4]*ir.Value // the coordinates of lane 0
	exit     *ir.Block
	shared   []ir.Var    // by slot
	restore  []*ir.Value // the shared slots when the phase began
	remarks  map[Remark]bool
	unrolled int // see maxUnrolledVisits
}

func (k *kernel) emit() {
	source := k.phases[0]
	f := ir.NewFunc(source.Name)
	f.Lanes, f.Locate = k.lanes, source.Locate
	k.Program.Func, k.Lanes = f, k.lanes
	d := &driver{kernel: k, Builder: ir.NewBuilder(f), exit: f.NewBlock(), remarks: map[Remark]bool{}}
	d.exit.Cold = true
	d.count(d.word(WordFirst), d.word(WordEnd), 1, func(unit *ir.Value) {
		if k.Grouped {
			d.group(unit)
		} else {
			d.tile(unit)
		}
		d.poll()
	})
	f.Finish()
}

func (d *driver) word(i int) *ir.Value { return d.Builder.Func.Field(ir.I64, int64(8*i), 0) }

// frame returns the address of a byte of the frame.
func (d *driver) frame(offset int64) *ir.Value {
	return d.Imm(ir.OpAdd, d.Builder.Func.Frame(), offset)
}

func (d *driver) read(t ir.Type, c ir.Cell, address *ir.Value, flags ir.Flags) *ir.Value {
	return d.EmitFlags(ir.OpRead, t, uint64(c), flags, address)
}

func (d *driver) write(c ir.Cell, address, x *ir.Value, flags ir.Flags) {
	d.EmitFlags(ir.OpWrite, ir.Void, uint64(c), flags, address, x)
}

func (d *driver) setWord(i int, x *ir.Value) {
	d.write(ir.B64, d.frame(int64(8*i)), opt.Recast(d.Builder, x, ir.I64), 0)
}

func (d *driver) coldBlock() *ir.Block {
	b := d.NewBlock()
	b.Cold = true
	return b
}

// require goes on if c is true, and otherwise to the block fail.
func (d *driver) require(c *ir.Value, fail *ir.Block) {
	if !c.Is(1) {
		next := d.NewBlock()
		d.Branch(c, next, fail)
		d.Block = next
	}
}

// poll returns from the function if the launch has been stopped.
func (d *driver) poll() {
	d.require(d.Imm(ir.OpEq, d.read(ir.I32, ir.B32, d.frame(8*WordStop), ir.Volatile), 0), d.exit)
}

// count runs body at least once, for the numbers from first up to end.
func (d *driver) count(first, end *ir.Value, step int, body func(i *ir.Value)) {
	if first.IsConst() && end.IsConst() && end.Int()-first.Int() <= int64(step) {
		body(first)
		return
	}
	x := d.Builder.Func.NewVar(first.Type)
	d.Set(x, first)
	d.DoWhile(func() *ir.Value {
		i := d.Get(x)
		body(i)
		i = d.Imm(ir.OpAdd, i, int64(step))
		d.Set(x, i)
		return d.Op(ir.OpLtS, i, end)
	})
}

// Axes returns the dimensions in the order in which units are numbered.
func (p *Program) Axes() [3]int { return [...][3]int{{0, 1, 2}, {1, 0, 2}, {2, 0, 1}}[p.Axis] }

// locate returns the position of a unit in each dimension.
func (d *driver) locate(unit *ir.Value) (at [3]*ir.Value) {
	for i, axis := range d.Axes() {
		here := unit
		if i+1 < d.spec.Dims {
			n := d.word(WordUnits + axis)
			here, unit = d.Op(ir.OpRemU, unit, n), d.Op(ir.OpDivU, unit, n)
		} else {
			unit = d.Int(ir.I64, 0)
		}
		at[axis] = opt.Recast(d.Builder, here, d.idType())
	}
	return at
}

// tile runs a box of the grid, row by row.
func (d *driver) tile(unit *ir.Value) {
	var first, end [3]*ir.Value
	for axis, at := range d.locate(unit) {
		size := d.gridWord(d.Builder, WordTile+axis, 31)
		first[axis] = d.Op(ir.OpMul, at, size)
		end[axis] = d.Op(ir.OpMinS, d.Op(ir.OpAdd, first[axis], size), d.globalSize(d.Builder, axis))
		if axis >= d.spec.Dims {
			end[axis] = d.Int(d.idType(), 1)
		}
	}
	x, y, z := d.Axes()[0], d.Axes()[1], d.Axes()[2]
	d.item[z], d.item[inGroup] = first[z], d.Int(ir.I32, 0)
	extent := d.spec.Extents[x]
	d.count(first[y], end[y], 1, func(row *ir.Value) {
		d.item[y] = row
		d.sweep(d.phases[0], first[x], end[x], extent.Even && extent.Lanes >= d.lanes, func(*emitter) {})
	})
}

// sweep runs p for the work-items from first up to end, and then after, for each vector of them.
func (d *driver) sweep(p *phase, first, end *ir.Value, even bool, after func(*emitter)) {
	before, along, step := d.Block, d.along, d.lanes
	if d.Spread {
		along, step, even = d.Axis, 1, true
	}
	d.count(first, end, step, func(i *ir.Value) {
		d.item[along] = i
		e := d.newEmitter(p)
		e.before, e.entry = before, e.fullMask()
		if !even && d.lanes > 1 {
			e.entry = e.firstLanes(opt.Recast(d.Builder, d.Op(ir.OpSub, end, i), ir.I64))
		}
		e.run()
		after(e)
		e.finish()
		if p.Size() > 256 {
			d.poll()
		}
	})
}

// group runs the phases of a group in turn.
func (d *driver) group(unit *ir.Value) {
	f := d.Builder.Func
	size := d.Int(ir.I32, 1)
	for axis, at := range d.locate(unit) {
		d.item[axis] = at
		size = d.Op(ir.OpMul, size, opt.Recast(d.Builder, d.groupSize(d.Builder, axis, at), ir.I32))
	}
	even := size.IsConst() && size.Int()%int64(d.lanes) == 0
	if len(d.phases) == 1 {
		d.sweep(d.phases[0], d.Int(ir.I32, 0), size, even, func(*emitter) {})
		return
	}
	for _, s := range d.slots {
		d.shared = append(d.shared, f.NewVar(laneType(s.typ)))
		d.Set(d.shared[len(d.shared)-1], f.Const(laneType(s.typ), 0))
	}
	starts := make([]*ir.Block, len(d.phases))
	for i := range starts {
		starts[i] = f.NewBlock()
	}
	d.Jump(starts[0])
	end := f.NewBlock()
	for i, p := range d.phases {
		d.Block = starts[i]
		next := d.runPhase(p, size, even)
		for j, n := range p.next {
			target := starts[n]
			if n == 0 {
				target = end
			} else if n <= i {
				target = d.pollBefore(target)
			}
			other := f.NewBlock()
			d.Branch(d.Op(ir.OpOr, d.Bool(j == len(p.next)-1), d.Imm(ir.OpEq, next, int64(n))), target, other)
			d.Block = other
		}
	}
	d.Block = end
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
func (d *driver) runPhase(p *phase, size *ir.Value, even bool) *ir.Value {
	d.restore = d.restore[:0]
	for _, x := range d.shared {
		d.restore = append(d.restore, d.Get(x))
	}
	reached := d.Builder.Func.NewVar(ir.I32)
	d.Set(reached, d.Int(ir.I32, -1))
	d.sweep(p, d.Int(ir.I32, 0), size, even, func(e *emitter) {
		if !p.agrees {
			before, now := d.Get(reached), d.Get(d.shared[nextSlot])
			same := d.Op(ir.OpOr, d.Op(ir.OpEq, before, now), d.Imm(ir.OpLtS, before, 0))
			e.divergesUnless(same, func() (_, _ *ir.Value) { return d.Int(ir.I64, 1), d.Op(ir.OpMaxS, before, now) })
			d.Set(reached, now)
		}
	})
	return d.Get(d.shared[nextSlot])
}

// remark notes something slow at the current position, unless it is seldom run.
func (d *driver) remark(text string) {
	if r := (Remark{d.Pos, text}); !d.Block.Cold && !d.remarks[r] {
		d.remarks[r] = true
		d.Remarks = append(d.Remarks, r)
	}
}
