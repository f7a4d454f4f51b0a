package algo

import (
	"errors"
	"math"
	"sync/atomic"
	"unsafe"
	"weak"

	"github.com/cleat-go/cleat"
)

// These bound the memory and the builds of a caller whose lengths keep changing.
const (
	maxTables     = 256
	maxTableBytes = 64 << 20

	eagerTailored  = 8
	maxTailored    = 64
	worthTailoring = 1 << 18 // elements
)

// An fftCache is what an engine keeps for transforms. The engine's lock guards it.
type fftCache struct {
	tables   map[tableKey]*table
	bytes    int
	tailored map[string]bool // the recipes that may be built
}

type tableKind int

const (
	passTable tableKind = iota
	chirpTable
	realTable
)

type tableKey struct {
	kind          tableKind
	length, slabs int
	size          int // of a number
	readers       readers
}

// readers are the calls that share a table. A call that waits, and a run of a sequence,
// first wait for all queued work on their buffers and fail with it. So they must have no
// table that an unrelated queue has.
type readers struct {
	queued    bool
	recording weak.Pointer[cleat.Queue]
}

func (e *Engine) readers() readers {
	if e.q.Recording() {
		return readers{recording: e.user}
	}
	return readers{queued: e.queued}
}

// A table is constants on the device.
type table struct {
	*scratch
	used   uint64       // by the engine's clock
	served atomic.Int64 // the elements that have been transformed with it
}

func (t *fftCache) close() (err error) {
	for _, table := range t.tables {
		err = errors.Join(err, table.Close())
	}
	*t = fftCache{}
	return err
}

// table returns a table, which it makes from its contents if the engine has none.
func (f transform) table(key tableKey, contents func() []float64) *table {
	if f.err != nil {
		return nil
	}
	key.readers = f.readers()
	if t := f.cachedTable(key); t != nil {
		return t
	}
	s, err := cleat.Upload(f.dev, f.rounded(contents()))
	if err != nil {
		f.failf("a table of constants: %w", err)
		return nil
	}
	return f.keepTable(key, &table{scratch: s})
}

// rounded returns the bytes of some numbers in the transform's precision.
func (f transform) rounded(x []float64) []cleat.Raw {
	first := unsafe.Pointer(&x[0])
	if !f.part.double() {
		narrow := make([]float32, len(x))
		for i, v := range x {
			narrow[i] = float32(v)
		}
		first = unsafe.Pointer(&narrow[0])
	}
	return unsafe.Slice((*cleat.Raw)(first), len(x)*f.part.size)
}

func (f transform) cachedTable(key tableKey) *table {
	f.mu.Lock()
	defer f.mu.Unlock()
	t := f.fft.tables[key]
	if t != nil {
		f.clock++
		t.used = f.clock
	}
	return t
}

// keepTable caches t, and returns it or an equal that another call has just made.
// A table that it displaces may be in use, and so is left for the collector to close.
func (f transform) keepTable(key tableKey, t *table) *table {
	f.mu.Lock()
	defer f.mu.Unlock()
	cache := &f.fft
	if f.closed {
		f.fail(cleat.ErrClosed)
	}
	if other := cache.tables[key]; other != nil || f.closed {
		_ = t.Close()
		return other
	}
	if cache.tables == nil {
		cache.tables = map[tableKey]*table{}
	}
	f.clock++
	cache.tables[key], t.used = t, f.clock
	cache.bytes += t.Len()
	for len(cache.tables) > maxTables || cache.bytes > maxTableBytes {
		oldest := key
		for k, other := range cache.tables {
			if other.used < cache.tables[oldest].used {
				oldest = k
			}
		}
		if cache.tables[oldest].used > f.began {
			break // or a transform with large tables would make them anew each time
		}
		cache.bytes -= cache.tables[oldest].Len()
		delete(cache.tables, oldest)
	}
	return t
}

// mayTailor reports whether a pass gets a kernel of its own, once its table has
// served so many elements. The first few do, and then only those that have had
// enough work to be worth a build, up to a limit.
func (f transform) mayTailor(r *recipe, served int64) bool {
	limit := f.shape.fft.eager
	if served >= worthTailoring {
		limit = maxTailored
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.fft.tailored == nil {
		f.fft.tailored = map[string]bool{}
	}
	if len(f.fft.tailored) < limit {
		f.fft.tailored[string(r.text)] = true
	}
	return f.fft.tailored[string(r.text)]
}

// root returns exp(-2πi·k/n). It takes out quarter turns in integers, so those
// are exact, and the error of the rest does not grow with the angle.
func root(k, n int) complex128 {
	steps, quarter := 4*int64(k%n), int64(n) // steps of a 4n-th of a turn
	quarters := (steps + quarter/2) / quarter
	sin, cos := math.Sincos(math.Pi / 2 * (float64(steps-quarters*quarter) / float64(quarter)))
	switch quarters % 4 {
	case 1:
		return complex(-sin, -cos)
	case 2:
		return complex(-cos, sin)
	case 3:
		return complex(sin, cos)
	}
	return complex(cos, -sin)
}

// partsApart returns all the real parts and then the others, for look_up in fft_butterfly.cl.
func partsApart(z []complex128) []float64 {
	parts := make([]float64, 2*len(z))
	for i, v := range z {
		parts[i], parts[len(z)+i] = real(v), imag(v)
	}
	return parts
}
