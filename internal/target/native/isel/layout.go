package isel

import (
	"encoding/binary"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/target/native/regalloc"
)

// Layout places the blocks of allocated functions. The number after the last
// block's stands for the code that returns.
type Layout[Op any] []regalloc.Block[Op]

// Append adds the blocks of one more function, and returns the number of its first.
// A block that has no successor leaves the code, in whichever function it is.
func (l *Layout[Op]) Append(blocks []regalloc.Block[Op]) (entry int) {
	entry, *l = len(*l), append(*l, blocks...)
	for n := entry; n < len(*l); n++ {
		b := &(*l)[n]
		for i := range b.Succs {
			b.Succs[i] += entry
		}
		if b.Loop >= 0 {
			b.Loop += entry
		}
	}
	return entry
}

// Order returns the blocks that have code, then the return. The first hot ones
// are not cold.
func (l Layout[Op]) Order() (order []int, hot int) {
	order = []int{0}
	for _, cold := range []bool{false, true} {
		hot = len(order)
		for b := 1; b < len(l); b++ {
			if l[b].Cold == cold && l.target(b) == b {
				lists.Push(&order, b)
			}
		}
	}
	lists.Push(&order, len(l))
	return order, hot
}

// Exits says how to leave block b, which next follows. Unless taken is
// negative, a branch goes there if the block's condition holds or, if negate is
// set, if it fails. Otherwise control goes on to last.
func (l Layout[Op]) Exits(b, next int) (taken int, negate bool, last int) {
	switch succs := l[b].Succs; len(succs) {
	case 0:
		return -1, false, len(l)
	case 1:
		return -1, false, l.target(succs[0])
	default:
		taken, last = l.target(succs[0]), l.target(succs[1])
	}
	if taken == next || last != next && l.likelier(last, taken) {
		return last, true, taken
	}
	return taken, false, last
}

// target follows a jump through empty blocks. Every loop polls or counts, so none is empty.
func (l Layout[Op]) target(b int) int {
	for len(l[b].Code) == 0 {
		if len(l[b].Succs) == 0 {
			return len(l)
		}
		b = l[b].Succs[0]
	}
	return b
}

// likelier guesses whether a branch goes to block b more often than to other.
func (l Layout[Op]) likelier(b, other int) bool {
	cold := func(b int) bool { return b == len(l) || l[b].Cold }
	if cold(b) != cold(other) {
		return cold(other)
	}
	return b < other
}

// Marks are the source positions of code.
type Marks []regalloc.Mark

// Add gives pos to the code from offset on.
//
//go:noinline
func (m *Marks) Add(offset int, pos ir.Pos) {
	if n := len(*m); n == 0 || (*m)[n-1].Pos != pos {
		*m = append(*m, regalloc.Mark{Offset: offset, Pos: pos})
	}
}

// Pool holds the constants, each aligned to its size.
type Pool struct {
	Bytes   []byte
	offsets map[string]int
}

// NewPool returns an empty pool.
func NewPool() *Pool { return &Pool{offsets: map[string]int{}} }

// Add returns the offset of a copy of data.
//
//go:noinline
func (p *Pool) Add(data []byte) int32 {
	at, ok := p.offsets[string(data)]
	if !ok {
		p.Bytes = append(p.Bytes, make([]byte, -len(p.Bytes)&(len(data)-1))...)
		at = len(p.Bytes)
		p.Bytes, p.offsets[string(data)] = append(p.Bytes, data...), at
	}
	return int32(at)
}

// Scalar returns the word at an offset.
func (p *Pool) Scalar(at int32) uint64 { return binary.LittleEndian.Uint64(p.Bytes[at:]) }
