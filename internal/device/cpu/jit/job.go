package jit

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/launch"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/target/native/spmd/frame"
)

// job is a launch of a variant. Each goroutine that runs a part of it borrows a
// seat, whose frame is prepared once for the launch.
type job struct {
	kernel *kernel
	*variant
	launch      *launch.Launch
	tile, units [3]int64

	// A pool keeps a seat with the core that last had it, and takes no lock.
	seats   sync.Pool
	serial  uint64 // counts launches
	stopped atomic.Bool
	frames  atomic.Pointer[space] // the frames prepared for this launch, as a list
	seated  []*seat               // combineShares keeps its room
}

// seat is the frames of one goroutine, for the programs that it has run.
type seat struct {
	frames []*space
	shares [][]uint64 // by tally
	serial uint64     // of the launch that the shares are for
}

// space is the memory of a frame, aligned to a cache line.
type space struct {
	*program
	words  []uint64
	serial uint64 // of the launch that it is prepared for
	next   *space
	seat   *seat // if the launch has shares
}

func (f *space) address() uint64 { return uint64(uintptr(unsafe.Pointer(&f.words[0]))) }

func (f *space) bytes() []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&f.words[0])), 8*len(f.words))
}

func (j *job) begin(l *launch.Launch) {
	j.launch, j.tile = l, l.Local
	j.serial++
	j.stopped.Store(false)
	if p := j.best.Load(); !p.Grouped {
		j.tile = chooseTile(p, &l.Global, j.kernel.cores)
	}
	for d, size := range j.tile {
		j.units[d] = 1
		if size < l.Global[d] { // a short launch would feel the division
			j.units[d] = (l.Global[d] + size - 1) / size
		}
	}
}

// chooseTile cuts the grid into enough units to balance the cores.
func chooseTile(p *program, g *[3]int64, cores int64) (tile [3]int64) {
	const unitsPerCore, mostItems, fewestItems = 64, 4096, 256
	axes, lanes := p.Axes(), int64(p.TileLanes)
	items := min(g[0]*g[1]*g[2]/(unitsPerCore*cores), mostItems)
	if !p.Looping {
		items = max(items, fewestItems)
	}
	tile[axes[0]] = max(items&-lanes, lanes)
	tile[axes[1]] = max(tile[axes[0]]/max(g[axes[0]], lanes), 1)
	tile[axes[2]] = 1
	return tile
}

func (j *job) Units() int64 { return j.units[0] * j.units[1] * j.units[2] }

func (j *job) Run(lo, hi int64) error {
	s, _ := j.seats.Get().(*seat)
	if s == nil {
		s = new(seat)
	}
	defer j.seats.Put(s)
	if !j.tuner.done.Load() && j.Units() > 1 {
		return j.tune(s, lo, hi)
	}
	return j.runIn(j.frameFor(s, j.best.Load()), lo, hi)
}

func (j *job) runIn(f *space, lo, hi int64) error {
	if j.stopped.Load() { // Stop may have missed a frame that had just joined the list
		return nil
	}
	f.words[frame.WordFirst], f.words[frame.WordEnd], f.words[frame.WordSite] = uint64(lo), uint64(hi), 0
	f.code.call(&f.words[0])
	runtime.KeepAlive(j.launch) // the frame has only the addresses of its memory
	if f.words[frame.WordSite] == 0 {
		return nil
	}
	trap, k := f.Fault(f.words, &j.launch.Grid, j.regionLength), j.kernel
	if isBet := trap.Kind == lang.Panic && trap.Site >= len(k.f.Sites); !isBet {
		return trap
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.lost = max(k.lost, j.key.lost+1)
	return launch.ErrAgain
}

func (j *job) regionLength(region int) (length int64, readOnly bool) {
	switch r, m := &j.kernel.f.Regions[region], &j.launch.Regions[region]; {
	case r.Origin == ir.Scratch:
		return r.Size, false
	case r.Space == lang.Local:
		return m.Size, false
	default:
		return int64(len(m.Data)), m.ReadOnly
	}
}

// frameFor returns the seat's frame for p, prepared for this launch.
func (j *job) frameFor(s *seat, p *program) *space {
	i := slices.IndexFunc(s.frames, func(f *space) bool { return f.program == p })
	if i < 0 {
		best := j.best.Load()
		s.frames = lists.DeleteFunc(s.frames, func(f *space) bool { return f.program != best && p != best })
		lists.Push(&s.frames, j.newFrame(p))
		i = len(s.frames) - 1
	}
	f := s.frames[i]
	if f.serial != j.serial {
		j.prepare(f)
		if j.key.shared != 0 {
			j.takeShares(s, f)
		}
		f.serial, f.next = j.serial, j.frames.Load()
		for !j.frames.CompareAndSwap(f.next, f) {
			f.next = j.frames.Load()
		}
	}
	return f
}

func (j *job) newFrame(p *program) *space {
	const line = 64
	tables := int(frame.RoundUp(int64(p.Size), line))
	f := &space{program: p, words: make([]uint64, (tables+len(p.Tables)+4*line)/8)} // a vector may reach past the last table
	f.words = f.words[-f.address()%line/8:]
	f.words[frame.WordTables] = f.address() + uint64(tables)
	copy(f.bytes()[tables:], p.Tables)
	for i := range j.kernel.f.Regions {
		r, entry := &j.kernel.f.Regions[i], f.words[f.Entry(i, 0):]
		entry[frame.EntryAddress], entry[frame.EntrySpace] = uint64(i)<<ir.AddressShift, uint64(r.Space)
		if h := &p.Homes[i]; h.Listed {
			entry[frame.EntryBase], entry[frame.EntryStride] = f.address()+uint64(h.Offset), uint64(h.Stride)
			entry[frame.EntryLen], entry[frame.EntryWritable] = uint64(h.Size), uint64(h.Size)
		}
	}
	return f
}

func (j *job) prepare(f *space) {
	l, words := j.launch, f.words
	words[frame.WordStop] = 0
	for d := range 3 {
		words[frame.WordGlobal+d], words[frame.WordGlobalStart+d] = uint64(l.Global[d]), uint64(l.Offset[d])
		words[frame.WordUnits+d], words[frame.WordTile+d] = uint64(j.units[d]), uint64(j.tile[d])
		if j.kernel.traits.UsesGroups {
			words[frame.WordGroups+d] = uint64(l.Groups(d))
		}
		words[frame.WordLocal+d] = uint64(l.Local[d])
	}
	copy(words[frame.WordArgs:], l.Words)
	for _, r := range j.kernel.outside {
		m, entry := &l.Regions[r], words[f.Entry(r, 0):]
		entry[frame.EntryBase], entry[frame.EntryAddress] = addressOf(m.Data), uint64(m.Number)<<ir.AddressShift
		entry[frame.EntryLen], entry[frame.EntryWritable] = uint64(len(m.Data)), uint64(len(m.Data))
		if m.ReadOnly {
			entry[frame.EntryWritable] = 0
		}
		for i, x := range m.Image {
			entry[frame.EntryImage+i] = uint64(x)
		}
	}
	clear(words[f.Scratch/8 : f.Cleared/8])
	for _, r := range j.kernel.locals {
		h, size, entry := &f.Homes[r], l.Regions[r].Size, words[f.Entry(r, 0):]
		if h.Roomy {
			entry[frame.EntryLen], entry[frame.EntryWritable] = uint64(size), uint64(size)
		}
		if h.Roomy && h.Offset != 0 {
			clear(words[h.Offset/8:][:(size+7)/8])
		}
	}
	for _, r := range f.Literals {
		copy(f.bytes()[f.Homes[r].Offset:], l.Regions[r].Data)
	}
}

func (j *job) Stop() {
	j.stopped.Store(true)
	for f := j.frames.Load(); f != nil; f = f.next {
		atomic.StoreUint64(&f.words[frame.WordStop], ^uint64(0))
	}
}

func (j *job) Release() {
	if j.key.shared != 0 {
		j.combineShares()
	}
	j.launch = nil
	j.frames.Store(nil)
	j.kernel.mu.Lock()
	defer j.kernel.mu.Unlock()
	lists.Push(&j.jobs, j)
	j.drop()
}
