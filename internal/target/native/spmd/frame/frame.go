// Package frame lays out the memory that one worker's code works in, which is all
// that the code is given:
//
//	words | table of regions | padding | local and private memory | roomy locals | slots | padding | temporaries
//
// The host fills the words and the table. A code generator may add to the end, and after
// that the host puts the tables of constants.
package frame

import (
	"math/bits"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/target/native/spmd/phase"
	"github.com/cleat-go/cleat/internal/target/native/spmd/routine"
)

// MaxLanes is the most lanes that a frame serves: one for each bit of a word.
const MaxLanes = 64

// The first words of a frame, by index. A name with three words has one for
// each dimension.
const (
	WordStop        = iota // set to all ones from outside, to make the code return
	WordFirst              // the first unit to run
	WordEnd                // the unit after the last
	WordSite               // 1 + the index of the Site that faulted, or 0
	WordLanes              // the lanes that faulted, as bits
	WordRegion             // the region that they accessed
	WordOffset             // the offset, if the Site is not a vector one
	WordTables             // the address of Layout.Tables, aligned to a cache line
	WordItem               // the four coordinates of lane 0; see OpItem
	WordGlobal      = WordItem + 4
	WordGlobalStart = WordGlobal + 3
	WordGroups      = WordGlobalStart + 3
	WordUnits       = WordGroups + 3 // units along each dimension
	WordTile        = WordUnits + 3  // the size of a tile
	WordLocal       = WordTile + 3   // the size of a full group
	WordArgs        = WordLocal + 3  // the argument words
)

// The words of an entry in the table of regions.
const (
	EntryBase     = iota
	EntryLen      // in bytes
	EntryWritable // EntryLen, or 0 if the region is read-only
	EntryAddress  // what the kernel sees as its address
	EntrySpace
	EntryStride // between the copies that work-items have of a private region
	EntryImage  // the ir.ImageFields
	EntryWords  = 16
)

const (
	// A temporary holds a vector while its lanes are visited one by one.
	tempSize = 8 * MaxLanes
	// Padding lets a vector reach beyond a region in the frame with its idle lanes.
	Padding = 2048
	// maxTable is the largest literal that is copied to the frame, where it has padding.
	maxTable = 256
	// maxScratch bounds a worker's local and private memory.
	maxScratch = 1 << 30
)

// Layout describes a frame.
type Layout struct {
	Table            int // in words
	Scratch, Cleared int // the bytes between them are zeroed for each launch
	Temps            int // in bytes, as is Size
	Size             int
	Homes            []Home  // by region
	SlotOffsets      []int64 // of the work-items' values, for each slot that is not shared
	Literals         []int   // the regions that are to be copied to their homes, after clearing
	Tables           []byte  // constants for the end of the frame; see WordTables

	named       int // the regions that an address can name; those after them are the compiler's
	tableRegion int // the region that is the table, or 0
}

// Home is the place of a region in the frame.
type Home struct {
	Offset int64 // 0 if the region is elsewhere
	Size   int64
	Stride int64 // private bytes for each work-item
	// Grain, if not zero, interleaves the lanes' copies in pieces of that many
	// bytes, so that one index in all lanes is one vector.
	Grain  int64
	Listed bool // it can be reached through the table, so its entry must be filled
	// Roomy says that it is a local argument whose length is in its entry, and is at
	// most Size. Only so much of it is zeroed for a launch.
	Roomy bool
}

// New returns the start of a layout for f: the words and the table.
func New(f *ir.Func) Layout {
	return Layout{Table: WordArgs + f.NumWords(), named: len(f.Regions)}
}

// Lender returns the region that the given one stands for now, which is itself
// unless it is borrowed.
func (l *Layout) Lender(words []uint64, region int) int {
	if region < l.named {
		return region
	}
	return int(words[l.Entry(region, EntryAddress)] >> ir.AddressShift)
}

// Entry returns the index of a word of the table.
func (l *Layout) Entry(region, word int) int { return l.Table + region*EntryWords + word }

// Temp returns the offset of temporary i, and makes room for it.
//
//go:noinline
func (l *Layout) Temp(i int) int64 {
	l.Size = max(l.Size, l.Temps+(i+1)*tempSize)
	return int64(l.Temps + i*tempSize)
}

// RoundUp returns the least multiple of unit that is at least n.
func RoundUp(n, unit int64) int64 { return (n + unit - 1) / unit * unit }

// Allocate places the local and private regions of k, its small literals and its
// slots, for groups of so many items. By region, written says which k may write, and
// rooms has the most bytes of each local argument whose size is not fixed.
func (l *Layout) Allocate(k *phase.Kernel, routines *routine.Set, written []bool, rooms map[int]int64, lanes int, items int64) error {
	copies := int64(lanes) // without a barrier, the next vector can have the same private memory
	if len(k.Phases) > 1 {
		copies = RoundUp(items, copies)
	}
	end := RoundUp(int64(8*l.Entry(len(k.Regions), 0)), 64) + Padding
	take := func(size int64) int64 {
		at := end
		end += RoundUp(size, 64)
		return at
	}
	l.Scratch, l.Homes = int(end), make([]Home, len(k.Regions))
	var roomy []*Home
	for i, grain := range grains(k, routines) {
		r, h := &k.Regions[i], &l.Homes[i]
		h.Size, h.Roomy = max(r.Size, rooms[i]), rooms[i] != 0
		smallLiteral := r.Origin == ir.Literal && r.Size <= maxTable && !written[i]
		switch {
		case i == l.tableRegion && i != 0:
			h.Offset = int64(8 * l.Table)
		case r.Origin == ir.Borrowed: // it has the form of what it stands for, but not the place
			*h = l.Homes[routines.Class(i)]
		case smallLiteral && grain != 0:
			h.Offset = take(r.Size)
			lists.Push(&l.Literals, i)
		case grain == 0 && !r.Pinned: // nothing reaches it
		case h.Roomy:
			h.Listed = r.Pinned
			lists.Push(&roomy, h)
		case r.Space == lang.Local:
			h.Offset, h.Listed = take(r.Size), r.Pinned
		case r.PerItem():
			h.Stride, h.Listed = RoundUp(r.Size, 4), r.Pinned
			h.Offset = take(h.Stride * copies)
			if lanes > 1 && !r.Pinned { // a pointer from the table expects the plain order
				h.Grain = max(grain, 0)
			}
		}
	}
	l.Cleared, l.SlotOffsets = int(end), make([]int64, len(k.Slots))
	for _, h := range roomy {
		h.Offset = take(h.Size)
	}
	for i, s := range k.Slots {
		if !s.Shared {
			l.SlotOffsets[i] = take(ir.CellOf(s.Type).Size() * copies)
		}
	}
	if end > maxScratch {
		return errs.Errorf("kernel is too large: a group needs %d bytes of local and private memory, and the limit is %d", end, maxScratch)
	}
	l.Temps = int(end + Padding)
	l.Size = l.Temps
	return nil
}

// grains returns for each region the size of all its accesses if they are
// alike and aligned, -1 if they are not, and 0 if there are none.
func grains(k *phase.Kernel, routines *routine.Set) []int64 {
	grains := make([]int64, len(k.Regions))
	var funcs []*ir.Func
	for _, p := range k.Phases {
		lists.Push(&funcs, p.Func)
	}
	for _, r := range routines.Routines {
		lists.Push(&funcs, r.Func)
	}
	for _, p := range funcs {
		var facts opt.Facts
		for _, b := range p.Blocks {
			for _, v := range b.Values {
				if p.RegionOf(v) == nil {
					continue
				}
				g, size := &grains[routines.Class(int(v.Args[0].Aux))], v.Cell().Size()
				alike := *g == 0 || *g == size
				*g = -1
				if alike && facts.Zeros(v.Args[1]) >= bits.TrailingZeros64(uint64(size)) {
					*g = size
				}
			}
		}
	}
	for i := range grains {
		grains[i] = grains[routines.Class(i)]
	}
	return grains
}
