package jit

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/launch"
	"github.com/cleat-go/cleat/internal/target/native/spmd"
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
	frames  atomic.Pointer[frame] // the frames prepared for this launch, as a list
	seated  []*seat               // combineShares keeps its room
}

// seat is the frames of one goroutine, for the programs that it has run.
type seat struct {
	frames []*frame
	shares [][]uint64 // by tally
	serial uint64     // of the launch that the shares are for
}

// frame is the memory that a spmd.Layout describes, aligned to a cache line.
type frame struct {
	*program
	words  []uint64
	serial uint64 // of the launch that it is prepared for
	next   *frame
	seat   *seat // if the launch has shares
}

func (f *frame) address() uint64 { return uint64(uintptr(unsafe.Pointer(&f.words[0]))) }

func (j *job) begin(l *launch.Launch) {
	j.launch, j.tile = l, l.Local
	j.serial++
	j.stopped.Store(false)
	if p := j.best.Load(); !p.Grouped {
		j.tile = chooseTile(p, &l.Global, j.kernel.cores)
	}
	for d, size := range j.tile {
		if j.units[d] = 1; size < l.Global[d] {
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

func (j *job) runIn(f *frame, lo, hi int64) error {
	if j.stopped.Load() { // Stop may have missed a frame that had just joined the list
		return nil
	}
	f.words[spmd.WordFirst], f.words[spmd.WordEnd], f.words[spmd.WordSite] = uint64(lo), uint64(hi), 0
	f.code.call(&f.words[0])
	runtime.KeepAlive(j.launch) // the frame has only the addresses of its memory
	if f.words[spmd.WordSite] != 0 {
		return f.Fault(f.words, &j.launch.Grid, j.regionLength)
	}
	return nil
}

func (j *job) regionLength(region int) (length int64, readOnly bool) {
	switch r, m := &j.kernel.f.Regions[region], &j.launch.Regions[region]; {
	case r.Origin == ir.Scratch:
		return r.Size, false
	case r.Space == ir.Local:
		return m.Size, false
	default:
		return int64(len(m.Data)), m.ReadOnly
	}
}

// frameFor returns the seat's frame for p, prepared for this launch.
func (j *job) frameFor(s *seat, p *program) *frame {
	i := slices.IndexFunc(s.frames, func(f *frame) bool { return f.program == p })
	if i < 0 {
		best := j.best.Load()
		s.frames = append(slices.DeleteFunc(s.frames, func(f *frame) bool { return f.program != best && p != best }), j.newFrame(p))
		i = len(s.frames) - 1
	}
	f := s.frames[i]
	if f.serial != j.serial {
		if j.prepare(f); j.key.fixed.shared != 0 {
			j.takeShares(s, f)
		}
		f.serial, f.next = j.serial, j.frames.Load()
		for !j.frames.CompareAndSwap(f.next, f) {
			f.next = j.frames.Load()
		}
	}
	return f
}

func (j *job) newFrame(p *program) *frame {
	const line = 64
	f := &frame{program: p, words: make([]uint64, (p.Size+2*line)/8)}
	f.words = f.words[-f.address()%line/8:]
	for i, r := range j.kernel.f.Regions {
		entry := f.words[f.Entry(i, 0):]
		entry[spmd.EntryAddress], entry[spmd.EntrySpace] = uint64(i)<<ir.AddressShift, uint64(r.Space)
	}
	for _, in := range p.Inside {
		entry := f.words[f.Entry(in.Region, 0):]
		entry[spmd.EntryBase], entry[spmd.EntryStride] = f.address()+uint64(in.Offset), uint64(in.Stride)
		entry[spmd.EntryLen], entry[spmd.EntryWritable] = uint64(in.Size), uint64(in.Size)
	}
	return f
}

func (j *job) prepare(f *frame) {
	l, words := j.launch, f.words
	words[spmd.WordStop] = 0
	for d := range 3 {
		words[spmd.WordGlobal+d], words[spmd.WordGlobalStart+d] = uint64(l.Global[d]), uint64(l.Offset[d])
		words[spmd.WordUnits+d], words[spmd.WordTile+d] = uint64(j.units[d]), uint64(j.tile[d])
		if j.kernel.traits.UsesGroups {
			words[spmd.WordGroups+d] = uint64(l.Groups(d))
		}
	}
	copy(words[spmd.WordArgs:], l.Words)
	for _, r := range j.kernel.outside {
		m, entry := &l.Regions[r], words[f.Entry(r, 0):]
		entry[spmd.EntryBase], entry[spmd.EntryAddress] = addressOf(m.Data), uint64(m.Number)<<ir.AddressShift
		if entry[spmd.EntryLen], entry[spmd.EntryWritable] = uint64(len(m.Data)), uint64(len(m.Data)); m.ReadOnly {
			entry[spmd.EntryWritable] = 0
		}
		for i, x := range m.Image {
			entry[spmd.EntryImage+i] = uint64(x)
		}
	}
	clear(words[f.Scratch/8 : f.Cleared/8])
	for _, t := range f.Tables {
		copy(unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 8*len(words))[t.Offset:], l.Regions[t.Region].Data)
	}
}

func (j *job) Stop() {
	j.stopped.Store(true)
	for f := j.frames.Load(); f != nil; f = f.next {
		atomic.StoreUint64(&f.words[spmd.WordStop], 1)
	}
}

func (j *job) Release() {
	if j.key.fixed.shared != 0 {
		j.combineShares()
	}
	j.launch = nil
	j.frames.Store(nil)
	j.kernel.mu.Lock()
	defer j.kernel.mu.Unlock()
	j.jobs = append(j.jobs, j)
	j.drop()
}
