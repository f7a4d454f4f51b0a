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

	block int
	pos   int32
	held  state
	free  [numClasses]uint32
	code  []Instr[Op]
}

func registerLoc(c Class, n int) Loc { return Loc{InRegister, c, int32(n)} }

// memory returns where r is when it is in no register. Until slots are
// assigned, a slot is the negated virtual register.
func (a *allocator[Op]) memory(r Reg) Loc {
	if a.constant(r) {
		return a.Homes[r]
	}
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

func (a *allocator[Op]) evict(r Reg) {
	if v := &a.values[r]; !a.constant(r) && !v.early {
		if slot := a.memory(r); a.rarer(a.block, r) {
			a.copy(slot, registerLoc(slot.Class, int(v.reg-1)))
		} else {
			v.early = true
		}
	}
	a.release(r)
}

func (a *allocator[Op]) copy(to, from Loc) {
	a.code = append(a.code, Instr[Op]{Traits: Copy, OutLoc: to, InLoc: [MaxInputs]Loc{from}})
}

// take finds a register for r, outside the set avoid.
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
			if d > farthest {
				victim, farthest = w, d
			}
		}
		a.evict(victim)
	}
	choice := a.free[c] &^ avoid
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
	a.begin(b)
	info.entry = a.held
	a.code = make([]Instr[Op], 0, len(block.Code)+len(block.Code)/8)
	for i := range block.Code {
		a.pos++
		a.allocateInstr(&block.Code[i])
	}
	block.Code, info.exit, info.done = a.code, a.held, true
}

func (a *allocator[Op]) allocateInstr(c *Instr[Op]) {
	var busy [numClasses]uint32
	for _, r := range c.In {
		if n := a.values[r].reg - 1; n >= 0 {
			busy[a.Homes[r].Class] |= 1 << n
		}
	}
	inMemory := false
	for i := MaxInputs - 1; i >= 0; i-- {
		r := c.In[i]
		class := a.Homes[r].Class
		switch n := int(a.values[r].reg - 1); {
		case r == 0:
		case n >= 0:
			c.InLoc[i] = registerLoc(class, n)
		case !inMemory && c.Traits&FromMemory(i) != 0 && !a.worthLoading(r):
			c.InLoc[i], inMemory = a.memory(r), true
		default:
			c.InLoc[i] = a.take(r, busy[class], 0)
			busy[class] |= 1 << c.InLoc[i].At
			a.copy(c.InLoc[i], a.memory(r))
		}
	}
	if c.Temp != 0 {
		c.TempLoc = a.take(c.Temp, busy[a.Homes[c.Temp].Class], 0)
		busy[c.TempLoc.Class] |= 1 << c.TempLoc.At
	}
	var prefer uint32
	class := a.Homes[c.Out].Class
	for i, r := range c.In {
		if n := a.values[r].reg - 1; c.dies>>i&1 != 0 && n >= 0 {
			if a.release(r); a.Homes[r].Class == class && c.Traits&Distinct == 0 {
				busy[class] &^= 1 << n
				prefer = cmp.Or(prefer, 1<<n)
			}
		}
	}
	if c.Out != 0 {
		a.pos++ // the inputs have been read
		if c.Traits&Distinct == 0 && c.Temp == 0 {
			busy[class] = 0
		}
		c.OutLoc = a.take(c.Out, busy[class], prefer)
		a.pos--
	}
	a.code = append(a.code, *c)
	a.release(c.Temp)
	if c.dies>>MaxInputs != 0 {
		a.release(c.Out)
	}
}

// worthLoading reports whether r, which could be read from memory, is about to
// be used again and there is a register to spare.
func (a *allocator[Op]) worthLoading(r Reg) bool {
	return bits.OnesCount32(a.free[a.Homes[r].Class]) > 2 && a.usesBetween(r, a.pos, min(a.pos+8, a.info[a.block].last)) > 2
}

// begin sets up the registers at the start of b.
func (a *allocator[Op]) begin(b int) {
	a.reset()
	block := &a.Blocks[b]
	from := -1
	for i, p := range block.Preds {
		if a.info[p].done && (from < 0 || a.better(p, block.Preds[from])) {
			from = i
		}
	}
	if from < 0 {
		return
	}
	exit := &a.info[block.Preds[from]].exit
	for c := range numClasses {
		for n, r := range exit[c] {
			if r == 0 {
				continue
			}
			if _, live := slices.BinarySearch(a.info[b].liveIn, r); live || a.constant(r) && a.nextUse(r) < cold {
				a.hold(r, n)
			}
		}
	}
	var wanted []Reg
	if block.Loop == b {
		wanted = a.enterLoop(b)
	}
	a.placePhis(block, from, exit)
	for _, r := range wanted {
		if c := a.Homes[r].Class; a.values[r].reg == 0 && a.free[c] != 0 {
			a.hold(r, 31-bits.LeadingZeros32(a.free[c]))
		}
	}
}

// reset empties the registers.
func (a *allocator[Op]) reset() {
	for c := range numClasses {
		for _, r := range a.held[c] {
			a.values[r].reg = 0
		}
	}
	a.held, a.free = state{}, a.Allowed
}

// better reports whether block p is a better one to continue from than q.
func (a *allocator[Op]) better(p, q int) bool {
	x, y := &a.Blocks[p], &a.Blocks[q]
	switch {
	case x.Cold != y.Cold:
		return y.Cold
	case (len(x.Code) == 0) != (len(y.Code) == 0):
		return len(y.Code) == 0
	}
	return p > q
}

// drop takes r out of its register at the start of a block. The edges store it.
func (a *allocator[Op]) drop(r Reg) {
	if a.memory(r); !a.constant(r) && !a.rarer(a.block, r) {
		a.values[r].early = true
	}
	a.release(r)
}

// placePhis keeps each phi where its input from one predecessor is, if it can.
func (a *allocator[Op]) placePhis(block *Block[Op], from int, exit *state) {
	var rest []Reg
	for _, phi := range block.Phis {
		c := a.Homes[phi.Out].Class
		if n := slices.Index(exit[c][:], phi.In[from]); phi.In[from] != 0 && n >= 0 && a.free[c]>>n&1 != 0 {
			a.values[phi.Out].phiLoc = a.hold(phi.Out, n)
		} else {
			rest = append(rest, phi.Out)
		}
	}
	for _, r := range rest {
		v := &a.values[r]
		if a.free[a.Homes[r].Class] != 0 {
			v.phiLoc = a.take(r, 0, 0)
		} else {
			v.phiLoc, v.early = a.memory(r), true
		}
	}
}

// enterLoop decides which values from outside a loop stay in registers during
// it: the most used, as far as the loop's own values leave room. It drops the
// others, and returns those that it wants.
func (a *allocator[Op]) enterLoop(header int) (wanted []Reg) {
	end := a.Blocks[header].LoopEnd
	first, last := a.info[header].first, a.info[end-1].last
	var room [numClasses]int
	type candidate struct {
		r    Reg
		uses int
	}
	var candidates []candidate
	consider := func(r Reg) {
		if v := &a.values[r]; v.seen != -int32(header) {
			v.seen = -int32(header)
			if n := a.usesBetween(r, first, last); n > 0 || v.reg != 0 {
				candidates = append(candidates, candidate{r, 2*n + int(min(v.reg, 1))})
			}
		}
	}
	inner := true
	for b := header; b < end; b++ {
		if block := &a.Blocks[b]; !block.Cold || a.Blocks[header].Cold {
			inner = inner && block.Loop == header
			for c, n := range a.info[b].pressure {
				room[c] = min(room[c], -n)
			}
			a.eachConstant(block, consider)
		}
	}
	for _, r := range a.info[header].liveIn {
		room[a.Homes[r].Class]++
		consider(r)
	}
	a.eachHeld(consider)
	for c := range room {
		room[c] += bits.OnesCount32(a.Allowed[c]) - 1
	}
	slices.SortStableFunc(candidates, func(x, y candidate) int { return y.uses - x.uses })
	for _, x := range candidates {
		c, held := a.Homes[x.r].Class, a.values[x.r].reg != 0
		if room[c] > 0 && (held || inner) {
			room[c]--
			wanted = append(wanted, x.r)
		} else if held {
			a.drop(x.r)
		}
	}
	return wanted
}

func (a *allocator[Op]) eachConstant(block *Block[Op], visit func(Reg)) {
	for i := range block.Code {
		for _, r := range block.Code[i].In {
			if a.constant(r) {
				visit(r)
			}
		}
	}
}
