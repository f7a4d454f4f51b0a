package spmd

import (
	"fmt"
	"math/bits"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
)

// The first words of a frame, by index. A name with three words has one for
// each dimension.
const (
	WordStop        = iota // set from outside to make the code return
	WordFirst              // the first unit to run
	WordEnd                // the unit after the last
	WordSite               // 1 + the index of the Site that faulted, or 0
	WordLanes              // the lanes that faulted, as bits
	WordRegion             // the region that they accessed
	WordOffset             // the offset, if the Site is not a vector one
	WordItem               // the four coordinates of lane 0; see OpItem
	WordGlobal      = WordItem + 4
	WordGlobalStart = WordGlobal + 3
	WordGroups      = WordGlobalStart + 3
	WordUnits       = WordGroups + 3 // units along each dimension
	WordTile        = WordUnits + 3  // the size of a tile
	WordArgs        = WordTile + 3   // the argument words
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
	// padding lets a vector reach beyond a region in the frame with its idle lanes.
	padding = 2048
	// maxTable is the largest literal that is copied to the frame, where it has padding.
	maxTable = 256
	// maxScratch bounds a worker's local and private memory.
	maxScratch = 1 << 30
)

// Layout describes a frame, the memory that one worker's code works in. It has
// the words above, the table of regions, local and private memory, and
// temporaries. A code generator may add to its end.
type Layout struct {
	Table            int // in words
	Scratch, Cleared int // the bytes between them are zeroed for each launch
	Temps            int // in bytes, as is Size
	Size             int
	// Inside lists the regions in the frame that are reached through the table.
	Inside []Inside
	// Tables lists the literals that are to be copied into it, after clearing.
	Tables []Inside
}

// Inside is a region that lies in the frame.
type Inside struct {
	Region               int
	Offset, Size, Stride int64
}

func newLayout(f *ir.Func) Layout {
	table := WordArgs + f.NumWords()
	return Layout{Table: table, Size: 8 * (table + EntryWords*len(f.Regions))}
}

// Entry returns the index of a word of the table.
func (l *Layout) Entry(region, word int) int { return l.Table + region*EntryWords + word }

// Temp returns the offset of temporary i, and makes room for it.
func (l *Layout) Temp(i int) int64 {
	l.Size = max(l.Size, l.Temps+(i+1)*tempSize)
	return int64(l.Temps + i*tempSize)
}

// home is the place of a local or private region in the frame.
type home struct {
	offset int64 // 0 if the region is elsewhere
	stride int64 // private bytes for each work-item
	// grain, if not zero, interleaves the lanes' copies in pieces of that many
	// bytes, so that one index in all lanes is one vector.
	grain int64
}

func roundUp(n, unit int64) int64 { return (n + unit - 1) / unit * unit }

// copies returns how many work-items need private memory at the same time.
func (k *kernel) copies() int64 {
	if len(k.phases) == 1 {
		return int64(k.lanes)
	}
	return roundUp(k.spec.Local[0]*k.spec.Local[1]*k.spec.Local[2], int64(k.lanes))
}

// allocate places local and private regions, and slots, in the frame.
func (k *kernel) allocate() error {
	end := roundUp(int64(k.Size), 64) + padding
	take := func(size int64) int64 {
		at := end
		end += roundUp(size, 64)
		return at
	}
	k.Scratch = int(end)
	grains := k.grains()
	k.homes = make([]home, len(k.regions))
	for i, r := range k.regions {
		h := &k.homes[i]
		switch {
		case i == k.table && i != 0:
			h.offset = int64(8 * k.Table)
			continue
		case r.Origin == ir.Literal && r.Size <= maxTable && grains[i] != 0 && !k.memory.Written[i]:
			h.offset = take(r.Size)
			k.Tables = append(k.Tables, Inside{Region: i, Offset: h.offset})
			continue
		case r.Space < ir.Local || r.Origin != ir.Scratch && r.Space != ir.Local:
			continue
		case grains[i] == 0 && !k.memory.Escapes[i]:
			continue
		case r.Space == ir.Local:
			h.offset = take(r.Size)
		default:
			h.stride = roundUp(r.Size, 4)
			if !k.memory.Escapes[i] && grains[i] > 0 && k.lanes > 1 {
				h.grain = grains[i]
			}
			h.offset = take(h.stride * k.copies())
		}
		if k.memory.Escapes[i] {
			k.Inside = append(k.Inside, Inside{i, h.offset, r.Size, h.stride})
		}
	}
	k.Cleared = int(end)
	for i := range k.slots {
		if s := &k.slots[i]; !s.shared {
			s.offset = take(ir.CellOf(s.typ).Size() * k.copies())
		}
	}
	if end > maxScratch {
		return fmt.Errorf("%w: a group needs %d bytes of local and private memory, and the limit is %d", ErrTooLarge, end, maxScratch)
	}
	k.Temps = int(end + padding)
	k.Size = k.Temps
	return nil
}

// grains returns for each region the size of all its accesses if they are
// alike and aligned, -1 if they are not, and 0 if there are none.
func (k *kernel) grains() []int64 {
	grains := make([]int64, len(k.regions))
	for _, p := range k.phases {
		var facts opt.Facts
		for _, b := range p.Blocks {
			for _, v := range b.Values {
				if !v.Op.IsAccess() || !v.Args[0].IsConst() {
					continue
				}
				g, size := &grains[v.Args[0].Aux], v.Cell().Size()
				if (*g == 0 || *g == size) && facts.Zeros(v.Args[1]) >= bits.TrailingZeros64(uint64(size)) {
					*g = size
				} else {
					*g = -1
				}
			}
		}
	}
	return grains
}
