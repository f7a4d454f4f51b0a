package lib

import (
	"math"
	"math/rand/v2"
)

// The sizes of every launch. A group fills no whole number of vectors.
const (
	GroupSize = 20
	Items     = 2 * GroupSize
	Inputs    = Items + 16
	Share     = 5 // the elements of each writable buffer that an item has to itself
	Tile      = GroupSize * Share
)

// A Record has padding within it and at its end.
type Record struct {
	On  bool
	N   int
	Few [3]uint16
	Z   complex64
	Part
	K int32
}

// A Part is embedded in a Record.
type Part struct {
	X   float32
	Tag int8
}

// Data holds a kernel's arguments.
type Data struct {
	N       int16
	X       float32
	R       Record
	In      []uint64
	Reals   []float64
	Bytes   []uint8
	Ints    []int32
	Floats  []float32
	Records []Record
	Out     []uint64
}

type source struct{ *rand.Rand }

// integer is often 0, -1, or the least or greatest of some type.
func (s source) integer() uint64 {
	edge := uint64(1) << [...]int{7, 8, 15, 16, 31, 32, 63, 63}[s.IntN(8)]
	return [...]uint64{0, 1, math.MaxUint64, edge, edge - 1, -edge, s.Uint64N(8), s.Uint64N(70), -s.Uint64N(9), s.Uint64(), s.Uint64(), s.Uint64() >> s.IntN(64)}[s.IntN(12)]
}

func (s source) real() float64 {
	special := [...]float64{0, 0, 1, 0.5, math.NaN(), math.Inf(1), math.MaxFloat32, math.MaxFloat64, 1e-42, 1e-310, 1 << 31, 1 << 63}
	x := [...]float64{special[s.IntN(len(special))], float64(s.IntN(20)) / 2, s.Float64() * 100, math.Ldexp(s.Float64(), s.IntN(100)-30)}[s.IntN(4)]
	if s.IntN(3) == 0 {
		return -x
	}
	return x
}

func (s source) single() float32 { return float32(s.real()) }

func (s source) record() Record {
	few := [3]uint16{uint16(s.integer()), uint16(s.integer()), 3}
	return Record{s.IntN(2) == 0, int(s.integer()), few, complex(s.single(), s.single()), Part{s.single(), int8(s.integer())}, int32(s.integer())}
}

func fill[T any](n int, next func() T) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = next()
	}
	return s
}

// NewData returns the arguments for a seed.
func NewData(seed uint64) *Data {
	s := source{rand.New(rand.NewPCG(seed, 0x64617461))}
	return &Data{
		N: int16(s.integer()), X: s.single(), R: s.record(),
		In:      fill(Inputs, s.integer),
		Reals:   fill(Inputs, s.real),
		Bytes:   fill(Items*Share, func() uint8 { return uint8(s.integer()) }),
		Ints:    fill(Items*Share, func() int32 { return int32(s.integer()) }),
		Floats:  fill(Items*Share, s.single),
		Records: fill(Items*Share, s.record),
		Out:     make([]uint64, Items),
	}
}

// Results returns the bits of each buffer that a kernel may write, with all NaNs alike.
func (d *Data) Results() map[string][]uint64 {
	results := map[string][]uint64{"out": d.Out}
	add := func(name string, bits ...uint64) { results[name] = append(results[name], bits...) }
	for i, r := range d.Records {
		add("bytes", uint64(d.Bytes[i]))
		add("ints", uint64(d.Ints[i]))
		add("floats", Bits(d.Floats[i]))
		add("records", Bit(r.On), uint64(r.N), uint64(r.Few[0]), uint64(r.Few[1]), uint64(r.Few[2]),
			Bits(real(r.Z)), Bits(imag(r.Z)), Bits(r.X), uint64(r.Tag), uint64(r.K))
	}
	return results
}
