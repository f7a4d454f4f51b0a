package regalloc

import (
	"cmp"
	"math/bits"
	"slices"
)

// state says which value each register holds.
type state [numClasses][32]Reg

type allocator[Op any] struct {
	*Func[Op]
	*Target
	values []value
	info   []blockInfo
	spare  [2]int32 // slots for shuffling

	block   int
	current int32 // the position of the instruction at hand
	pos     int32 // that, or the next once the inputs have been read
	held    state
	free    [numClasses]uint32
	code    []Instr[Op]
}

func registerLoc(c Class, n int) Loc { return Loc{InRegister, c, int32(n)} }

// memory returns where r is when it is in no register. Until slots are
// assigned, a slot is the negated virtual register.
//
//go:noinline
func (a *allocator[Op]) memory(r Reg) Loc {
	if a.constant(r) {
		return a.Homes[r]
	}
	r = cmp.Or(a.values[r].slotOf, r)
	a.values[r].needsSlot = true
	return Loc{InFrame, a.Homes[r].Class, -int32(r)}
}

func (a *allocator[Op]) hold(r Reg, n int) Loc {
	c := a.Homes[r].Class
	a.held[c][n], a.values[r].reg = r, int8(n+1)
	a.free[c] &^= 1 << n
	return registerLoc(c, n)
}

func (a *allocator[Op]) release(r Reg) {
	if n, c := a.values[r].reg-1, a.Homes[r].Class; n >= 0 {
		a.held[c][n], a.values[r].reg = 0, 0
		a.free[c] |= 1 << n
	}
}

//go:noinline
func (a *allocator[Op]) eachHeld(visit func(Reg)) {
	for c := range numClasses {
		for m := a.Allowed[c] &^ a.free[c]; m != 0; m &= m - 1 {
			visit(a.held[c][bits.TrailingZeros32(m)])
		}
	}
}

// rarer reports whether block b runs less often than r is defined.
func (a *allocator[Op]) rarer(b int, r Reg) bool {
	here, def := &a.Blocks[b], &a.Blocks[a.values[r].block]
	if here.Cold != def.Cold {
		return here.Cold
	}
	return here.Depth < def.Depth
}

// evict takes r out of its register. It is stored here if that runs less often
// than its definition, and otherwise there.
func (a *allocator[Op]) evict(r Reg) {
	disowned := a.disown(r)
	v, phi := &a.values[r], a.heir(r)
	stored := a.constant(r) || v.early || v.slotOf != 0
	if !stored && phi != 0 {
		v.slotOf, a.values[phi].last = phi, max(a.values[phi].last, v.last)
	}
	switch slot := a.memory(r); {
	case stored:
	case disowned && a.rarer(a.block, r): // the edge into the loop stores it
	case phi != 0 || a.rarer(a.block, r):
		a.copy(slot, registerLoc(slot.Class, int(v.reg-1)))
	default:
		v.early = true
	}
	a.release(r)
}

//go:noinline
func (a *allocator[Op]) copy(to, from Loc) {
	a.code = append(a.code, Instr[Op]{Traits: Copy, OutLoc: to, InLoc: [MaxInputs]Loc{from}})
}

// take finds a register for r, outside the set avoid, and evicts if it must.
func (a *allocator[Op]) take(r Reg, avoid, prefer uint32) Loc {
	c := a.Homes[r].Class
	if a.free[c]&^avoid == 0 {
		victim, farthest := Reg(0), int32(-1)
		for m := a.Allowed[c] &^ avoid; m != 0; m &= m - 1 {
			w := a.held[c][bits.TrailingZeros32(m)]
			d := a.nextUse(w)
			if a.constant(w) && d < cold {
				d += 8 // it costs no store
			}
			if d >= farthest && a.heir(w) != 0 {
				d++ // it saves a copy
			}
			if d > farthest {
				victim, farthest = w, d
			}
		}
		a.evict(victim)
	}
	choice := a.free[c] &^ avoid
	// In the register of the phi that it feeds, it will need no move.
	if phi := a.values[a.values[r].feeds].phiLoc; phi.Where == InRegister && choice>>phi.At&1 != 0 {
		return a.hold(r, int(phi.At))
	}
	if choice&prefer != 0 {
		choice &= prefer
	}
	return a.hold(r, bits.TrailingZeros32(choice))
}

func (a *allocator[Op]) allocateBlock(b int) {
	block, info := &a.Blocks[b], &a.info[b]
	a.block, a.pos = b, info.first
	info.entry = a.snapshot(a.begin(b))
	a.startCode(block)
	for i := range block.Code {
		a.pos++
		a.current = a.pos
		a.allocateInstr(&block.Code[i])
	}
	a.endCode(block)
	info.exit = a.snapshot(info.entry)
}

// snapshot returns what the registers hold now, which is often the same as earlier.
func (a *allocator[Op]) snapshot(earlier *state) *state {
	if a.held == *earlier {
		return earlier
	}
	return new(a.held)
}

// startCode empties a.code, for the new code of a block.
func (a *allocator[Op]) startCode(block *Block[Op]) {
	a.code = slices.Grow(a.code[:0], len(block.Code)+len(block.Code)/4)
}

// endCode gives that code to the block, in the memory of the old if it fits.
func (a *allocator[Op]) endCode(block *Block[Op]) {
	if len(a.code) > cap(block.Code) {
		block.Code = nil
	}
	block.Code = append(block.Code[:0], a.code...)
}

// allocateInstr places the inputs of c, then its temporary, then its result.
func (a *allocator[Op]) allocateInstr(c *Instr[Op]) {
	if c.Traits&Clobbers != 0 {
		a.eachHeld(a.evict)
	}
	busy := a.placeInputs(c)
	if c.Temp != 0 {
		c.TempLoc = a.take(c.Temp, busy[a.Homes[c.Temp].Class], 0)
		busy[c.TempLoc.Class] |= 1 << c.TempLoc.At
	}
	// Inputs that die free their registers. The result prefers the first of those,
	// which spares a copy where the instruction overwrites an input.
	var prefer uint32
	class, mayShare := a.Homes[c.Out].Class, c.Traits&Distinct == 0
	for i, r := range c.In {
		n := a.values[r].reg - 1
		if c.dies>>i&1 == 0 || n < 0 {
			continue
		}
		a.release(r)
		if mayShare && a.Homes[r].Class == class {
			busy[class] &^= 1 << n
			prefer = cmp.Or(prefer, 1<<n)
		}
	}
	if c.Out != 0 {
		a.pos++ // the inputs have been read, so even one that lives on may be evicted
		if mayShare && c.Temp == 0 {
			busy[class] = 0
		}
		c.OutLoc = a.take(c.Out, busy[class], prefer)
		a.pos--
	}
	a.code = append(a.code, *c)
	a.release(c.Temp)
	if c.dies>>MaxInputs != 0 { // nothing uses the result
		a.release(c.Out)
	}
}

// placeInputs loads the inputs of c that need it, and returns the registers of all.
func (a *allocator[Op]) placeInputs(c *Instr[Op]) (busy [numClasses]uint32) {
	for _, r := range c.In { // loading one must not evict another
		if n := a.values[r].reg - 1; n >= 0 {
			busy[a.Homes[r].Class] |= 1 << n
		}
	}
	fromMemory := c.Traits // until one input has been left there
	for i, r := range slices.Backward(c.In[:]) {
		class := a.Homes[r].Class
		switch n := int(a.values[r].reg - 1); {
		case r == 0:
		case n >= 0:
			c.InLoc[i] = registerLoc(class, n)
		case fromMemory&FromMemory(i) != 0 && !a.worthLoading(r):
			c.InLoc[i], fromMemory = a.memory(r), 0
		default:
			c.InLoc[i] = a.take(r, busy[class], 0)
			busy[class] |= 1 << c.InLoc[i].At
			a.copy(c.InLoc[i], a.memory(r))
		}
	}
	return busy
}

// worthLoading reports whether r, which could be read from memory, is about to
// be used again and there is a register to spare.
func (a *allocator[Op]) worthLoading(r Reg) bool {
	return bits.OnesCount32(a.free[a.Homes[r].Class]) > 2 && a.usesBetween(r, a.pos, min(a.pos+8, a.info[a.block].last)) > 2
}
