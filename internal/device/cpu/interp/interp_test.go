package interp

import (
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/launch"
	"github.com/cleat-go/cleat/internal/lang"
)

// The regions of a test's kernel, each of eight ints.
const (
	out = iota + 1
	table
	local
	private
)

type builder struct{ *ir.Builder }

func (b builder) id(op ir.Op) *ir.Value { return b.Emit(op, ir.I64, 0) }
func (b builder) i64(n int64) *ir.Value { return b.Int(ir.I64, n) }
func (b builder) barrier()              { b.Emit(ir.OpBarrier, ir.Void, 0) }

func (b builder) at(region int, i *ir.Value) ir.Pointer { return b.Index(b.Base(region), i, 4) }

func (b builder) get(region int, i *ir.Value) *ir.Value {
	return b.Convert(ir.OpSExt, ir.I64, b.Load(ir.I32, ir.B32, b.at(region, i), 0))
}

func (b builder) put(region int, i, x *ir.Value) {
	b.Store(ir.B32, b.at(region, i), b.Convert(ir.OpTrunc, ir.I32, x), 0)
}

func prepare(t *testing.T, body func(builder), global int64) (*ir.Func, *launch.Launch) {
	t.Helper()
	f := ir.NewFunc("k")
	f.AddRegion(ir.Region{Space: lang.Global, Origin: ir.Argument})
	f.AddRegion(ir.Region{Origin: ir.Argument, Space: lang.Constant})
	f.AddRegion(ir.Region{Origin: ir.Scratch, Space: lang.Local, Size: 32})
	f.AddRegion(ir.Region{Origin: ir.Scratch, Space: lang.Private, Size: 32})
	body(builder{ir.NewBuilder(f)})
	f.Finish()
	if err := f.Verify(); err != nil {
		t.Fatal(err)
	}
	return f, &launch.Launch{
		Grid: launch.Grid{Dims: 1, Global: [3]int64{global, 1, 1}, Local: [3]int64{4, 1, 1}},
		Regions: []launch.Memory{{}, {Number: out, Data: make([]byte, 32)},
			{Number: table, Data: make([]byte, 32), ReadOnly: true}, {Number: local}, {Number: private}},
	}
}

func start(t *testing.T, f *ir.Func, l *launch.Launch, checking bool) launch.Job {
	t.Helper()
	load := New
	if checking {
		load = NewChecking
	}
	k, err := load(f)
	if err != nil {
		t.Fatal(err)
	}
	j, err := k.Start(t.Context(), l)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(j.Release)
	return j
}

func TestResults(t *testing.T) {
	tests := []struct {
		name string
		body func(builder)
		want []int32
	}{
		{"a smaller last group is reversed through local memory", func(b builder) {
			gid, lid := b.id(ir.OpGlobalID), b.id(ir.OpLocalID)
			b.put(local, lid, gid)
			b.put(private, b.i64(3), b.Imm(ir.OpMul, gid, 10))
			other := b.Imm(ir.OpAdd, b.Op(ir.OpSub, b.id(ir.OpLocalSize), lid), -1)
			b.barrier()
			b.put(out, gid, b.Op(ir.OpAdd, b.get(local, other), b.get(private, b.i64(3))))
		}, []int32{3, 12, 21, 30, 46, 55, 64, 0}},
		{"phis swap at once", func(b builder) {
			x, y, i := b.Func.NewVar(ir.I64), b.Func.NewVar(ir.I64), b.Func.NewVar(ir.I64)
			b.Set(y, b.i64(1))
			b.DoWhile(func() *ir.Value {
				oldX, oldY, oldI := b.Get(x), b.Get(y), b.Get(i)
				b.Set(x, oldY)
				b.Set(y, oldX)
				b.Set(i, b.Imm(ir.OpAdd, oldI, 1))
				return b.Op(ir.OpLtS, oldI, b.id(ir.OpGlobalID))
			})
			b.put(out, b.id(ir.OpGlobalID), b.Get(x))
		}, []int32{1, 0, 1, 0, 1, 0, 1, 0}},
		{"atomics", func(b builder) {
			x := b.Convert(ir.OpTrunc, ir.I32, b.id(ir.OpGlobalID))
			b.Atomic(ir.AtomicAdd, b.at(out, b.i64(0)), x)
			b.Atomic(ir.AtomicMinS, b.at(out, b.i64(1)), b.Not(x))
			b.Atomic(ir.AtomicCmpXchg, b.at(out, b.i64(2)), b.Int(ir.I32, 9), x)
		}, []int32{21, -7, 9, 0, 0, 0, 0, 0}},
		{"an address before its region comes back", func(b builder) {
			p := b.PointerAt(b.Address(b.at(out, b.Imm(ir.OpAdd, b.id(ir.OpGlobalID), -9))))
			b.Store(ir.B32, b.Advance(p, 36), b.Int(ir.I32, 1), 0)
		}, []int32{1, 1, 1, 1, 1, 1, 1, 0}},
		{"lenient", func(b builder) {
			gid := b.id(ir.OpGlobalID)
			b.put(out, b.Imm(ir.OpMul, gid, 2), b.Imm(ir.OpAdd, b.get(table, b.Not(gid)), 5))
		}, []int32{5, 0, 5, 0, 5, 0, 5, 0}},
	}
	for _, test := range tests {
		for _, checking := range []bool{false, true} {
			f, l := prepare(t, test.body, 7)
			l.Lenient = test.name == "lenient"
			l.Regions[out].Data = make([]byte, 33)[1:] // even atomics must work at an odd address
			j := start(t, f, l, checking)
			got := make([]int32, 8)
			err := j.Run(0, j.Units())
			if err == nil {
				_, err = binary.Decode(l.Regions[out].Data, binary.LittleEndian, got)
			}
			if err != nil || !slices.Equal(got, test.want) {
				t.Errorf("%s, checking %v: got %v, %v; want %v", test.name, checking, got, err, test.want)
			}
		}
	}
}

func TestFaults(t *testing.T) {
	tests := []struct {
		name string
		body func(builder)
		want launch.Trap
	}{
		{"past the end", func(b builder) { b.put(out, b.Imm(ir.OpAdd, b.id(ir.OpGlobalID), 3), b.i64(1)) },
			launch.Trap{Kind: lang.OutOfBounds, Item: [3]int64{5}, Region: out, Offset: 32, Size: 4, Length: 32, Write: true}},
		{"read-only", func(b builder) { b.put(table, b.i64(1), b.i64(1)) },
			launch.Trap{Kind: lang.ReadOnlyWrite, Region: table, Offset: 4, Size: 4, Length: 32, Write: true}},
		{"misaligned", func(b builder) { b.Atomic(ir.AtomicOr, b.Advance(b.Base(out), 2), b.Int(ir.I32, 1)) },
			launch.Trap{Kind: launch.Misaligned, Region: out, Offset: 2, Size: 4, Length: 32, Write: true}},
		{"some items return", func(b builder) { b.Pos = 7; b.If(b.Imm(ir.OpLtS, b.id(ir.OpGlobalID), 6), b.barrier) },
			launch.Trap{Kind: lang.DivergentBarrier, Pos: 7, Item: [3]int64{6}}},
		{"two barriers", func(b builder) { b.IfElse(b.Imm(ir.OpEq, b.id(ir.OpLocalID), 2), b.barrier, b.barrier) },
			launch.Trap{Kind: lang.DivergentBarrier, Item: [3]int64{2}}},
		{"a race between groups", func(b builder) {
			b.Pos = 1
			x := b.get(out, b.id(ir.OpLocalID))
			b.barrier()
			b.Pos = 2
			b.put(out, b.id(ir.OpLocalID), x)
		}, launch.Trap{Kind: lang.DataRace, Pos: 1, Item: [3]int64{4}, Region: out, Size: 4, Length: 32, OtherPos: 2, OtherWrite: true}},
		{"uninitialised", func(b builder) {
			b.If(b.Imm(ir.OpLtS, b.id(ir.OpGlobalID), 1), func() { b.put(private, b.i64(0), b.i64(1)) })
			b.get(private, b.i64(0))
		}, launch.Trap{Kind: lang.Uninitialized, Item: [3]int64{1}, Region: private, Size: 4, Length: 32}},
		{"undefined bytes pass through a copy", func(b builder) {
			to := b.at(local, b.id(ir.OpLocalID))
			b.Store(ir.U8, b.Base(private), b.Int(ir.I32, 1), 0)
			b.Store(ir.B32, to, b.Load(ir.I32, ir.B32, b.Base(private), ir.Copy), ir.Copy)
			b.Load(ir.I32, ir.U8, to, 0)
			b.Load(ir.I32, ir.U8, b.Advance(to, 1), 0)
		}, launch.Trap{Kind: lang.Uninitialized, Region: local, Offset: 1, Size: 1, Length: 32}},
	}
	for _, test := range tests {
		f, l := prepare(t, test.body, 8)
		j := start(t, f, l, test.want.Kind >= lang.DataRace)
		if got, ok := errors.AsType[*launch.Trap](j.Run(0, j.Units())); !ok {
			t.Errorf("%s: no fault", test.name)
		} else if *got != test.want {
			t.Errorf("%s:\n got %+v\nwant %+v", test.name, *got, test.want)
		}
	}
}

func TestStopEndsAnEndlessLoop(t *testing.T) {
	f, l := prepare(t, func(b builder) { b.DoWhile(func() *ir.Value { return b.Bool(true) }) }, 8)
	j := start(t, f, l, false)
	time.AfterFunc(time.Millisecond, j.Stop)
	if err := j.Run(0, j.Units()); err != nil {
		t.Fatal(err)
	}
}

func TestShortcutsMatchTheOpTable(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, key := range shortcuts {
		m := machine{program: &program{code: []instr{{op: key.code, dst: 2, b: 1}, {op: opReturn}}}}
		for range 2000 {
			// With a bit of the exponent clear there is no NaN, whose payload may differ.
			x, y := random.Uint64()&key.arg.Mask()&^(1<<23), random.Uint64()&key.arg.Mask()&^(1<<23)
			m.regs = []uint64{x, y, 0}
			m.execute(0)
			if want := key.op.Eval(key.arg)(x, y, 0); m.regs[2] != want {
				t.Fatalf("%v %v %#x %#x = %#x, want %#x", key.op, key.arg, x, y, m.regs[2], want)
			}
		}
	}
}
