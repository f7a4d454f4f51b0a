package interp

import (
	"encoding/binary"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/launch"
	"github.com/cleat-go/cleat/internal/lang"
)

// region is a region as the running item sees it.
type region struct {
	data     []byte
	readOnly bool
	scratch  bool  // it lies in the machine's scratch memory,
	at       int64 // at this offset,
	home     int64 // which is this one in the first frame
	size     int64
}

// bindRegions points the regions at the launch's memory, and lays out the rest.
func (m *machine) bindRegions(frames int64) {
	var end int64
	place := func(i int, size int64) {
		m.regions[i] = region{scratch: true, at: end, home: end, size: size}
		end += (size + 7) &^ 7
	}
	m.private = m.private[:0]
	for i := range m.fn.Regions {
		switch r, given := &m.fn.Regions[i], &m.launch.Regions[i]; {
		case r.PerItem():
			m.private = append(m.private, i)
		case r.Origin == ir.Scratch:
			place(i, r.Size)
		case r.Origin == ir.Argument && r.Space == lang.Local:
			place(i, given.Size)
		default:
			m.regions[i] = region{data: given.Data, readOnly: given.ReadOnly}
		}
	}
	local := end // private memory follows, since it repeats for each frame
	for _, i := range m.private {
		place(i, m.fn.Regions[i].Size)
	}
	m.frameSize = end - local
	m.scratch = resize(m.scratch, local+frames*m.frameSize)
	for i := range m.regions {
		if r := &m.regions[i]; r.scratch {
			r.data = m.scratch[r.at:][:r.size]
		}
	}
}

func (m *machine) useFrame(frame int64) {
	for _, i := range m.private {
		r := &m.regions[i]
		r.at = r.home + frame*m.frameSize
		r.data = m.scratch[r.at:][:r.size]
	}
}

func (m *machine) query(v *ir.Value, x, y uint64) uint64 {
	switch v.Op {
	case ir.OpAddress:
		return uint64(m.launch.Regions[x].Number)<<ir.AddressShift + y
	case ir.OpRegionOf:
		// A negative offset has borrowed from the region's number.
		if n := (x + 1<<(ir.AddressShift-1)) >> ir.AddressShift; n < uint64(len(m.regions)) {
			return n
		}
		return 0
	case ir.OpRegionLen:
		return uint64(len(m.regions[x].data))
	case ir.OpRegionSpace:
		return uint64(m.fn.Regions[x].Space)
	}
	return uint64(m.launch.Regions[x].Image[v.Aux])
}

// access does a load, a store or an atomic update, or sets m.fault and returns false.
func (m *machine) access(in *instr) bool {
	v, r := in.value, m.regs
	reg, offset, size := &m.regions[r[in.a]], int64(r[in.b]), v.Cell().Size()
	isAtomic := v.Flags&ir.Atomic != 0 || v.Op == ir.OpAtomic
	switch { // in the order that the package promises
	case offset < 0 || offset > int64(len(reg.data))-size:
		if !m.launch.Lenient {
			return m.fail(lang.OutOfBounds, in)
		}
		r[in.dst] = 0
		if isCopyingLoad(v) {
			r[in.dst+1] = 0
		}
		return true
	case reg.readOnly && v.Op != ir.OpLoad:
		return m.fail(lang.ReadOnlyWrite, in)
	case isAtomic && offset&(size-1) != 0:
		return m.fail(launch.Misaligned, in)
	}
	cell := reg.data[offset : offset+size]
	if m.checker != nil && !m.checker.access(in, cell, isAtomic) {
		return false
	}
	switch {
	case isAtomic && size >= 4:
		if old := update(v, cell, r[in.c], r[in.d]); v.Op != ir.OpStore {
			r[in.dst] = old
		}
	case v.Op == ir.OpLoad:
		r[in.dst] = v.Cell().Load(cell)
	default:
		store(cell, r[in.c])
	}
	return true
}

func (m *machine) fail(kind lang.FaultKind, in *instr) bool {
	f := m.newFault(kind, in.value)
	f.Region, f.Offset, f.Size = int(m.regs[in.a]), int64(m.regs[in.b]), in.value.Cell().Size()
	f.Length, f.Write = int64(len(m.regions[f.Region].data)), in.value.Op != ir.OpLoad
	m.fault = f
	return false
}

// store is hidden from Go's race detector, as [ir.Cell.Load] is.
//
//go:norace
func store(b []byte, x uint64) {
	switch len(b) {
	case 1:
		b[0] = byte(x)
	case 2:
		binary.LittleEndian.PutUint16(b, uint16(x))
	case 4:
		binary.LittleEndian.PutUint32(b, uint32(x))
	default:
		binary.LittleEndian.PutUint64(b, x)
	}
}

// unaligned guards atomics on a slice that itself starts at an odd address,
// where the processor's own would trap.
var unaligned sync.Mutex

// update does an atomic access of 4 or 8 bytes and returns what they held.
func update(v *ir.Value, cell []byte, x, expected uint64) uint64 {
	p := unsafe.Pointer(&cell[0])
	if uintptr(p)%uintptr(len(cell)) != 0 {
		unaligned.Lock()
		defer unaligned.Unlock()
		old := v.Cell().Load(cell)
		if next := updated(v, old, x, expected); next != old {
			store(cell, next)
		}
		return old
	}
	if len(cell) == 4 {
		for word := (*atomic.Uint32)(p); ; {
			old := word.Load()
			if next := uint32(updated(v, uint64(old), x, expected)); next == old || word.CompareAndSwap(old, next) {
				return uint64(old)
			}
		}
	}
	for word := (*atomic.Uint64)(p); ; {
		old := word.Load()
		if next := updated(v, old, x, expected); next == old || word.CompareAndSwap(old, next) {
			return old
		}
	}
}

func updated(v *ir.Value, old, x, expected uint64) uint64 {
	switch a := v.AtomicOp(); {
	case v.Op == ir.OpLoad, a == ir.AtomicCmpXchg && old != expected:
		return old
	case v.Op == ir.OpStore, a.Op() == ir.OpInvalid:
		return x
	default:
		return a.Op().Eval(v.Type)(old, x, 0)
	}
}
