package interp

import (
	"bytes"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/lang"
)

// A monitor is a *checker. As an interface, it lets only a program that asks for the
// checking mode link it.
type monitor interface {
	startGroup()
	passBarrier()
	forgetFrame()
	access(in *instr, cell []byte, isAtomic bool) bool
	meet(v *ir.Value, first int64, absent int) bool
}

// checker finds data races and reads of uninitialised memory.
//
// Two accesses by different items are concurrent unless the items share a group
// or a sub-group, and a barrier of that lies between the accesses. They race if
// they overlap, one of
// them writes and one is not atomic, except that items may all store one value.
//
// Groups run in order, and so do items between barriers. So it is enough to
// remember one access of each kind to a byte, and to keep it for as long as it
// is concurrent with the running item. The items of a sub-group take turns, though,
// so the one that is remembered may come back after others. They leave a second record.
type checker struct {
	m          *machine
	phase      uint32 // barriers so far: the group's, and those of each sub-group in turn
	groupPhase uint32 // the phase after the last of the group's
	stride     int64  // the items in a full group
	defined    []bool // for each byte of scratch memory
	history    [][numKinds]history
}

// The kinds of access are sets of these bits.
const (
	kindWrite = 1 << iota
	kindAtomic
	kindSecond
	numKinds
)

func newChecker(m *machine) monitor {
	local := m.launch.Local
	return &checker{m: m, stride: local[0] * local[1] * local[2],
		defined: make([]bool, len(m.scratch)), history: make([][numKinds]history, len(m.regions))}
}

func (c *checker) startGroup() {
	c.phase, c.groupPhase = 0, 0
	clear(c.defined)
	for i, r := range c.m.regions {
		for at := r.at; c.m.fn.Regions[i].Zeroed && at < r.at+r.size; at++ {
			c.defined[at] = true
		}
	}
}

// passBarrier orders what the group has done before all that it does next.
func (c *checker) passBarrier() {
	c.phase++
	c.groupPhase = c.phase
}

// forgetFrame makes undefined the one frame that items without barriers share.
func (c *checker) forgetFrame() { clear(c.defined[int64(len(c.defined))-c.m.frameSize:]) }

// access sees a valid access to cell before it happens, and reports whether it may.
func (c *checker) access(in *instr, cell []byte, isAtomic bool) bool {
	m := c.m
	n, offset := m.regs[in.a], int64(m.regs[in.b])
	reg, declared := &m.regions[n], &m.fn.Regions[n]
	shared := !reg.readOnly && declared.Space != lang.Private && declared.Origin != ir.Output
	if shared && !c.checkRace(in, cell, isAtomic) {
		return false
	}
	if reg.scratch {
		return c.checkDefined(in, c.defined[reg.at+offset:][:len(cell)])
	}
	if isCopyingLoad(in.value) {
		m.regs[in.dst+1] = 0
	}
	return true
}

func (c *checker) checkDefined(in *instr, defined []bool) bool {
	v, regs := in.value, c.m.regs
	var undefined uint64
	if v.Op == ir.OpStore || v.Op == ir.OpAtomic && v.AtomicOp() == ir.AtomicXchg {
		if isCopyingLoad(v.Args[2]) {
			undefined = regs[in.c+1]
		}
		for i := range defined {
			defined[i] = undefined>>i&1 == 0
		}
		return true
	}
	for i, ok := range defined {
		if !ok {
			undefined |= 1 << i
		}
	}
	if isCopyingLoad(v) {
		regs[in.dst+1] = undefined
	} else if undefined != 0 {
		c.m.fail(lang.Uninitialized, in)
		c.m.fault.Write = false
		return false
	}
	return true
}

// concurrent reports whether a is concurrent with the running item. Local
// memory is new in each group.
func (c *checker) concurrent(a record, local bool) bool {
	first := c.m.group*c.stride + 1
	if a.item < first {
		return a.item != 0 && !local
	}
	if size := int64(c.m.fn.SubGroup); size != 0 && (a.item-first)/size != c.m.item/size {
		return a.phase >= c.groupPhase
	}
	return a.phase == c.phase && a.item != first+c.m.item
}

func (c *checker) checkRace(in *instr, cell []byte, isAtomic bool) bool {
	m, v := c.m, in.value
	n, offset, size := int(m.regs[in.a]), int64(m.regs[in.b]), int64(len(cell))
	local := m.regions[n].scratch
	kinds := &c.history[m.launch.Regions[n].Number]
	kind := 0
	if v.Op != ir.OpLoad {
		kind |= kindWrite
	}
	if isAtomic {
		kind |= kindAtomic
	}
	kept := kindSecond
	if m.fn.SubGroup != 0 {
		kept = numKinds
	}
	for other := range kept {
		bothRead, bothAtomic := (kind|other)&kindWrite == 0, kind&other&kindAtomic != 0
		sameValue := kind == kindWrite && other&^kindSecond == kindWrite && holds(cell, m.regs[in.c])
		if bothRead || bothAtomic || sameValue {
			continue
		}
		for at := offset; at < offset+size; at++ {
			if a := kinds[other].at(at); c.concurrent(a, local) {
				m.fail(lang.DataRace, in)
				m.fault.OtherPos, m.fault.OtherWrite = a.pos, other&kindWrite != 0
				m.fault.OtherItem = globalID(&m.launch.Grid, (a.item-1)/c.stride, (a.item-1)%c.stride)
				return false
			}
		}
	}
	// A record that is still concurrent stays: this item may come back with a write.
	now := record{m.group*c.stride + m.item + 1, c.phase, v.Pos}
	isSecond := false
	kinds[kind].update(offset, size, func(a *record) {
		if c.concurrent(*a, local) {
			isSecond = true
		} else {
			*a = now
		}
	})
	if isSecond && kept == numKinds {
		kinds[kind|kindSecond].update(offset, size, func(a *record) { *a = now })
	}
	return true
}

func holds(cell []byte, x uint64) bool {
	var b [8]byte
	store(b[:len(cell)], x)
	return bytes.Equal(cell, b[:len(cell)])
}
