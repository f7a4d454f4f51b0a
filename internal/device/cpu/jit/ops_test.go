package jit_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/cleat-go/cleat/internal/device/cpu/jit"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/launch"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/target/native/spmd"
)

// A signature is an operation with the types of its result and arguments.
type signature struct {
	op     ir.Op
	result ir.Type
	args   []ir.Type
	aux    uint64
}

// signatures returns all that the verifier accepts and the evaluator defines, so
// a new operation is tested without a word here.
func signatures() (all []signature) {
	types := []ir.Type{ir.Bool, ir.I32, ir.I64, ir.F32, ir.F64}
	for op := ir.OpSelect; op <= ir.OpToHalf; op++ {
		if op == ir.OpMath {
			continue // it is expanded before an engine sees it
		}
		for _, result := range types {
			for _, t := range types {
				for _, args := range [][]ir.Type{{t}, {t, t}, {t, t, t}, {ir.Bool, t, t}}[:3+min(t-ir.Bool, 1)] {
					f := ir.NewFunc("probe")
					v := f.NewValue(op, result, 0)
					for _, arg := range args {
						v.Args = append(v.Args, f.Undef(arg))
					}
					v.Block, f.Blocks[0].Values = f.Blocks[0], []*ir.Value{v}
					if f.Verify() == nil {
						all = append(all, signature{op: op, result: result, args: args})
					}
				}
			}
		}
	}
	return all
}

// edges returns the values at which an operation on a t is likeliest to go wrong.
func edges(t ir.Type) (values []uint64) {
	switch {
	case t == ir.Bool:
		return []uint64{0, 1}
	case t.IsInt():
		for _, x := range []uint64{0, 1, 2, 3, 7, 31, 32, 33, 63, 64, 0x3ff, 0x7c00, 0x7e01, 0x8000, 1<<24 + 1, 1<<31 - 1, 1 << 31, 1<<31 + 0x81,
			1<<32 - 1, 1 << 32, 1<<53 + 1, 1<<60 + 1<<36 + 1, 1<<63 - 1, 1 << 63, 1<<63 + 1<<39 + 1, 1<<63 + 0x401, 0x9e3779b97f4a7c15} {
			values = append(values, x&t.Mask(), -x&t.Mask())
		}
	default:
		for _, x := range []float64{0, 0.49999997, 0.5, 1, 1 + 0x1p-11, 1 + 0x1p-23, 1.5, 2.5, math.Pi, 65504, 65520, 0x1p-14, 0x1p-25, 0x3p-25, 0x1p23 + 1,
			0x1p31 - 128, 0x1p31, 0x1p32 - 256, 0x1p32 - 0.5, 0x1p52 + 1, 0x1p63 - 0x1p39, 0x1p63, 0x1p64 - 0x1p40, 0x1p-149, 0x1p-126,
			math.MaxFloat32, 0x1p-1074, math.MaxFloat64, math.Inf(1), math.NaN()} {
			bits := math.Float64bits(x)
			if t == ir.F32 {
				bits = uint64(math.Float32bits(float32(x)))
			}
			values = append(values, bits, bits|1<<(t.Bits()-1))
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

func asFloat(t ir.Type, bits uint64) float64 {
	if t == ir.F32 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// defined reports whether the IR says what the result for these arguments is.
func (s *signature) defined(x [3]uint64) bool {
	switch s.op {
	case ir.OpFToS:
		v, limit := math.Trunc(asFloat(s.args[0], x[0])), math.Ldexp(1, s.result.Bits()-1)
		return v >= -limit && v < limit
	case ir.OpFToU:
		v := asFloat(s.args[0], x[0])
		return v > -1 && v < math.Ldexp(1, s.result.Bits())
	}
	return true
}

// matches compares bits, but for what the IR leaves open: which NaN arithmetic
// gives, and the last two places of a reciprocal square root.
func (s *signature) matches(got, want uint64) bool {
	switch {
	case got == want:
		return true
	case s.op == ir.OpToHalf:
		return got&0x7fff > 0x7c00 && want&0x7fff > 0x7c00 && got < 1<<16
	case !s.result.IsFloat() || slices.Contains([]ir.Op{ir.OpSelect, ir.OpBitcast, ir.OpFNeg, ir.OpFAbs}, s.op):
		return false
	case math.IsNaN(asFloat(s.result, got)) || math.IsNaN(asFloat(s.result, want)):
		return math.IsNaN(asFloat(s.result, got)) && math.IsNaN(asFloat(s.result, want))
	}
	return s.op == ir.OpRSqrt && max(got, want)-min(got, want) <= 2
}

// A form says how the arguments reach an operation.
type form struct {
	uniform bool // all work-items loop over the rows; otherwise each takes one
	lanes   int
}

// A use is one instance of an operation, with some arguments constant.
type use map[int]uint64

// rowsFor returns every pair of edge values, and a random third. Their number is
// odd, to leave the last vector partly filled.
func (s *signature) rowsFor(random *rand.Rand) (rows [][3]uint64) {
	var values [3][]uint64
	for i := range values {
		if values[i] = []uint64{0}; i < len(s.args) {
			values[i] = edges(s.args[i])
		}
	}
	for _, x := range values[0] {
		for _, y := range values[1] {
			rows = append(rows, [3]uint64{x, y, values[2][random.IntN(len(values[2]))]})
		}
	}
	for extra := 0; extra < 300 || len(rows)%2 == 0; extra++ {
		var row [3]uint64
		for i, t := range s.args {
			row[i] = random.Uint64() & t.Mask() >> (random.IntN(t.Bits()) * (extra % 2))
		}
		rows = append(rows, row)
	}
	return rows
}

// kernel returns a function over columns of n words: regions 1 to 3 have the
// arguments, and region 4 gets a column for each use.
func (s *signature) kernel(uniform bool, uses []use, n int) *ir.Func {
	f := ir.NewFunc(s.op.String())
	for i := range 4 {
		region := f.AddRegion(ir.Region{Space: lang.Global, Origin: ir.Argument, Param: i, ElemSize: 8})
		f.Params = append(f.Params, ir.Param{Kind: ir.Memory, Region: region})
	}
	b := ir.NewBuilder(f)
	body := func(row *ir.Value) {
		var loaded []*ir.Value
		for i, t := range s.args {
			if at := b.Index(b.Base(1+i), row, 8); t == ir.Bool {
				loaded = append(loaded, b.Imm(ir.OpNe, b.Load(ir.I32, ir.B32, at, 0), 0))
			} else {
				loaded = append(loaded, b.Load(t, ir.CellOf(t), at, 0))
			}
		}
		for column, u := range uses {
			args := slices.Clone(loaded)
			for i, bits := range u {
				args[i] = f.Const(s.args[i], bits)
			}
			v := b.Emit(s.op, s.result, s.aux, args...)
			if v.Type == ir.Bool {
				v = b.Select(v, b.Int(ir.I32, 1), b.Int(ir.I32, 0))
			}
			b.Store(ir.CellOf(v.Type), b.Index(b.Advance(b.Base(4), int64(8*n*column)), row, 8), v, 0)
		}
	}
	if row := f.NewVar(ir.I64); uniform {
		b.DoWhile(func() *ir.Value {
			body(b.Get(row))
			b.Set(row, b.Imm(ir.OpAdd, b.Get(row), 1))
			return b.Imm(ir.OpLtS, b.Get(row), int64(n))
		})
	} else {
		body(b.Emit(ir.OpGlobalID, ir.I64, 0))
	}
	f.Finish()
	return f
}

// runFunc runs a function whose first regions are its parameters.
func runFunc(load func(*ir.Func) (launch.Kernel, error), f *ir.Func, items int64, regions ...[]uint64) error {
	l := &launch.Launch{Grid: launch.Grid{Dims: 1, Global: [3]int64{items, 1, 1}, Local: [3]int64{items, 1, 1}}, Regions: make([]launch.Memory, 1)}
	for i, words := range regions {
		l.Regions = append(l.Regions, launch.Memory{Number: 1 + i, Data: unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 8*len(words))})
	}
	for i := len(l.Regions); i < len(f.Regions); i++ {
		l.Regions = append(l.Regions, launch.Memory{Number: i, Data: f.Regions[i].Init})
	}
	k := must(load(f))
	defer k.Close()
	job, err := k.Start(context.Background(), l)
	if err != nil {
		return err
	}
	defer job.Release()
	return job.Run(0, job.Units())
}

// results runs each use on each row. It returns a column for each use.
func (s *signature) results(target jit.Target, how form, uses []use, rows [][3]uint64) ([]uint64, error) {
	n, items := len(rows), int64(len(rows))
	if how.uniform {
		items = 64
	}
	columns := [][]uint64{make([]uint64, n), make([]uint64, n), make([]uint64, n), make([]uint64, n*len(uses))}
	for i, row := range rows {
		columns[0][i], columns[1][i], columns[2][i] = row[0], row[1], row[2]
	}
	return columns[3], runFunc(compiler(target, how.lanes).Load, s.kernel(how.uniform, uses, n), items, columns...)
}

// check returns the first difference of the results from the evaluator's.
func (s *signature) check(target jit.Target, how form, uses []use, rows [][3]uint64) error {
	results, err := s.results(target, how, uses, rows)
	if err != nil {
		return fmt.Errorf("%v, %+v: %w", *s, how, err)
	}
	eval := (&ir.Value{Op: s.op, Aux: s.aux, Type: s.result, Args: []*ir.Value{{Type: s.args[0]}}}).Eval()
	for column, u := range uses {
		for i, x := range rows {
			for arg, bits := range u {
				x[arg] = bits
			}
			if got, want := results[column*len(rows)+i], eval(x[0], x[1], x[2]); s.defined(x) && !s.matches(got, want) {
				return fmt.Errorf("%v %v%v of %#x is %#x, want %#x (%+v, constants %#x)", s.result, s.op, s.args, x[:len(s.args)], got, want, how, u)
			}
		}
	}
	return nil
}

func forms(target jit.Target) []form {
	width := target.Machine().Width
	all := []form{{uniform: true, lanes: width}, {lanes: 1}}
	for lanes := width; lanes <= spmd.MaxLanes; lanes *= 2 {
		all = append(all, form{lanes: lanes})
	}
	return all
}

func TestOperations(t *testing.T) {
	all := signatures()
	for op := ir.OpSelect; op <= ir.OpToHalf; op++ {
		if op == ir.OpMath {
			continue // it is expanded before an engine sees it
		}
		if !slices.ContainsFunc(all, func(s signature) bool { return s.op == op }) {
			t.Errorf("%v is not tested", op)
		}
	}
	onTargets(t, func(t *testing.T, target jit.Target) {
		random := rand.New(rand.NewPCG(1, 2))
		for _, s := range all {
			rows := s.rowsFor(random)
			for _, how := range forms(target) {
				if err := s.check(target, how, []use{nil}, rows); err != nil {
					t.Error(err)
				}
			}
		}
	})
}

// The tuner changes lanes between launches, and an integer argument is a constant
// in some of them. That must not show, even where the IR leaves the result open.
func TestWaysGiveTheSameBits(t *testing.T) {
	onTargets(t, func(t *testing.T, target jit.Target) {
		random := rand.New(rand.NewPCG(1, 2))
		for _, s := range signatures() {
			rows := s.rowsFor(random)
			scalar := must(s.results(target, form{lanes: 1}, []use{nil}, rows))
			vector := must(s.results(target, form{lanes: target.Machine().Width}, []use{nil}, rows))
			var open []int // the rows whose results are the machine's choice
			for i, x := range rows {
				if scalar[i] != vector[i] && (s.op == ir.OpRSqrt || !s.matches(vector[i], scalar[i])) {
					t.Errorf("%v %v%v of %#x is %#x alone and %#x in a vector", s.result, s.op, s.args, x, scalar[i], vector[i])
					break
				}
				if !s.defined(x) || s.op == ir.OpRSqrt && !math.IsNaN(asFloat(s.result, scalar[i])) {
					open = append(open, i)
				}
			}
			for i := 0; i < len(open); i += 1 + len(open)/8 {
				x, last := rows[open[i]], len(s.args)-1
				if got := must(s.results(target, form{lanes: 1}, []use{{last: x[last]}}, [][3]uint64{x}))[0]; got != scalar[open[i]] {
					t.Errorf("%v %v%v of %#x is %#x, but %#x with a constant", s.result, s.op, s.args, x, scalar[open[i]], got)
				}
			}
		}
	})
}

// checkUses takes the uses a few to a kernel. Each kernel is tried as a scalar and
// in one vector form, or with -long in all.
func (s *signature) checkUses(t *testing.T, target jit.Target, uses []use, rows [][3]uint64, random *rand.Rand) {
	for some := range slices.Chunk(uses, 16) {
		ways := forms(target)
		if !*long {
			ways = []form{ways[0], ways[2+random.IntN(len(ways)-2)]}
		}
		for _, how := range ways {
			if err := s.check(target, how, some, rows); err != nil {
				t.Error(err)
				return
			}
		}
	}
}

// TestOperationsOnConstants reaches the identities of the folder, and immediates.
// Without -long it takes the zeros, the ones and a sample of the other edges.
func TestOperationsOnConstants(t *testing.T) {
	onTargets(t, func(t *testing.T, target jit.Target) {
		random := rand.New(rand.NewPCG(3, 4))
		for _, s := range signatures() {
			if len(s.args) == 1 {
				continue
			}
			var uses []use
			var rows [][3]uint64
			for i, arg := range s.args {
				for _, x := range edges(arg) {
					if size := math.Abs(asFloat(arg, x)); *long || x < 3 || x == arg.Mask() || size == 0 || size == 1 || random.IntN(6) == 0 {
						uses = append(uses, use{i: x})
					}
					rows = append(rows, [3]uint64{x & s.args[0].Mask(), x & s.args[1].Mask(), x & s.args[len(s.args)-1].Mask()})
				}
			}
			mixed := s.rowsFor(random)
			s.checkUses(t, target, uses, append(rows, mixed[len(mixed)-51:]...), random)
		}
	})
}

func TestDivisionByConstants(t *testing.T) {
	onTargets(t, func(t *testing.T, target jit.Target) {
		random := rand.New(rand.NewPCG(5, 6))
		for _, s := range signatures() {
			if !s.op.Is(ir.Division) {
				continue
			}
			for some := range slices.Chunk(divisors(s.result, random), 16) {
				var uses []use
				var rows [][3]uint64
				for _, x := range edges(s.result) {
					rows = append(rows, [3]uint64{x})
				}
				// A reciprocal errs first next to the largest multiples.
				for _, d := range some {
					uses = append(uses, use{1: d})
					mask := s.result.Mask()
					size := min(d, -d&mask)
					for _, m := range []uint64{d, mask / d * d, mask / 2 / size * size, -((mask/2 + 1) / size * size), random.Uint64() & mask / d * d} {
						rows = append(rows, [3]uint64{(m - 1) & mask}, [3]uint64{m & mask}, [3]uint64{(m + 1) & mask})
					}
				}
				s.checkUses(t, target, uses, rows, random)
			}
		}
	})
}

func divisors(t ir.Type, random *rand.Rand) (list []uint64) {
	small, step := uint64(20), 7
	if *long {
		small, step = 1000, 1
	}
	for d := range small {
		list = append(list, d, -d)
	}
	for shift := t.Bits() - 1; shift > 4; shift -= step {
		list = append(list, 1<<shift-1, 1<<shift, 1<<shift+1, -(1 << shift), random.Uint64()>>(63-shift), -(random.Uint64() >> (63 - shift)))
	}
	list = append(list, 60, 100, 255, 641, 1000, 86400, 6700417, 1000000007)
	for i := range list {
		list[i] &= t.Mask()
	}
	return slices.DeleteFunc(list, func(d uint64) bool { return d == 0 })
}
