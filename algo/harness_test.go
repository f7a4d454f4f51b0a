package algo

import (
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/cleat-go/cleat"
	_ "github.com/cleat-go/cleat/internal/test/testenv" // turns the disk cache off
)

var allTypes = flag.Bool("types", false, "test every type on every device; a driver builds each for about a second")

// A target is an engine to test. Besides each device with its own shape, the
// built-in device takes the shapes of the others, with and without its race check.
type target struct {
	name  string
	e     *Engine
	slow  bool // it interprets
	types int  // how many of a test's types to run
}

// small makes short inputs span several chunks, slabs and blocks.
func small(s shape) shape {
	s.chunks, s.sortChunks, s.minChunk, s.maxBins = 3, 2, min(s.minChunk, 4096), 1000
	s.packed.slab, s.packed.depth, s.packed.down, s.packed.across = 50, 16, 2, 2
	return s
}

var targets = sync.OnceValue(func() (all []target) {
	add := func(name string, dev *cleat.Device, reshape func(shape) shape) {
		e := New(dev)
		e.shape = reshape(e.shape)
		slow := e.info.Kind == cleat.Simulator || strings.HasPrefix(name, "checking") || e.info.Engine == "interpreter"
		if slow {
			e.shape = small(e.shape)
		}
		types := math.MaxInt
		switch {
		case *allTypes:
		case slow || e.info.Kind != cleat.Builtin:
			types = 1
		case e.shape.sortTiled:
			types = 3
		}
		all = append(all, target{name, e, slow, types})
	}
	own := func(s shape) shape { return s }
	if name := os.Getenv("CLEAT_DEVICE"); name != "" {
		add(name, must(cleat.Open()), own)
		return all
	}
	for _, info := range must(cleat.Devices()) {
		label, _, _ := strings.Cut(info.Platform, " ")
		add(strings.TrimSuffix(label, "(R)"), must(cleat.Open(cleat.Select(fmt.Sprint(info.Index)))), own)
	}
	add("gpu-shape", must(cleat.Open(cleat.Select("builtin"))), func(shape) shape { return small(gpuShape(1, 48<<10)) })
	checking := must(cleat.Open(cleat.Select("builtin"), cleat.Checking()))
	add("checking", checking, own)
	add("checking-gpu-shape", checking, func(shape) shape { return gpuShape(1, 32<<10) })
	add("checking-serial-shape", checking, func(shape) shape { return serialShape })
	return all
})

// A rig is a test on a target, with seeded random numbers.
type rig struct {
	*testing.T
	target
	ctx context.Context
	rnd *rand.Rand
}

func onEveryTarget(t *testing.T, test func(r *rig)) {
	for _, target := range targets() {
		t.Run(target.name, func(t *testing.T) {
			t.Parallel()
			test(&rig{t, target, t.Context(), rand.New(rand.NewPCG(1, 2))})
		})
	}
}

// onBuiltin makes a rig with a device and an engine of its own.
func onBuiltin(t *testing.T) *rig {
	dev := must(cleat.Open(cleat.Select("builtin")))
	t.Cleanup(func() { dev.Close() })
	return &rig{t, target{e: New(dev)}, t.Context(), rand.New(rand.NewPCG(1, 2))}
}

// typed runs instances of a generic test. Where builds or runs are slow, only
// the first are run.
func typed(t *testing.T, tests ...func(*rig)) {
	onEveryTarget(t, func(r *rig) {
		for _, test := range tests[:min(len(tests), r.types)] {
			test(r)
		}
	})
}

// lengths returns the edges of runs, groups, tiles and chunks, and some others.
func (r *rig) lengths() []int {
	if r.slow {
		return []int{0, 1, 259, 3*4096 + 1 + r.rnd.IntN(1000)}
	}
	long := 40_000 + r.rnd.IntN(20_000)
	if r.e.info.Kind == cleat.GPU {
		long += r.e.shape.chunks * r.e.shape.minChunk
	}
	return []int{0, 1, 2, 3, 31, 256, 1025, 4095, 4096, 16385, r.rnd.IntN(10_000), long}
}

// anyNumbers returns numbers of any bits, mixed with repeats and special values.
func anyNumbers[T Number](r *rig, n int) []T {
	t := typeOf[T]()
	special := []T{0, 1, fromOrdered[T](0), fromOrdered[T](math.MaxUint64)}
	if t.floating {
		for _, f := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), math.SmallestNonzeroFloat32} {
			special = append(special, T(f))
		}
	}
	x := make([]T, n)
	for i := range x {
		switch r.rnd.IntN(8) {
		case 0:
			x[i] = special[r.rnd.IntN(len(special))]
		case 1:
			x[i] = x[r.rnd.IntN(i+1)]
		default:
			x[i] = fromOrdered[T](r.rnd.Uint64())
		}
	}
	return x
}

// exactNumbers returns numbers whose sums are the same in any order.
func exactNumbers[T Number](r *rig, n int) []T {
	if !typeOf[T]().floating {
		return anyNumbers[T](r, n)
	}
	return tabulate(n, func(int) T { return T(r.rnd.IntN(9) - 4) })
}

func tabulate[T any](n int, f func(i int) T) []T {
	x := make([]T, n)
	for i := range x {
		x[i] = f(i)
	}
	return x
}

func upload[T any](r *rig, x []T) *cleat.Buffer[T] {
	b := must(cleat.Upload(r.e.dev, x))
	r.Cleanup(func() { b.Close() })
	return b
}

// dirty returns an output that does not start as zeros.
func dirty[T Number](r *rig, n int) *cleat.Buffer[T] {
	return upload(r, tabulate(n, func(int) T { return 77 }))
}

func download[T any](r *rig, b *cleat.Buffer[T]) []T {
	x := make([]T, b.Len())
	r.check(b.Read(r.ctx, x))
	return x
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(fmt.Sprintf("%+v", err))
	}
	return v
}

func second[T any](_ T, err error) error { return err }

func (r *rig) check(err error) {
	if err != nil {
		r.Helper()
		r.Fatalf("%+v", err)
	}
}

// bitsOf tells the zeros and the NaNs apart.
func bitsOf[T Number](x T) uint64 {
	switch x := any(x).(type) {
	case float32:
		return uint64(math.Float32bits(x))
	case float64:
		return math.Float64bits(x)
	}
	return uint64(x)
}

func isNaN[T Number](x T) bool { return math.IsNaN(float64(x)) }

func sameBits[T Number](a, b T) bool { return bitsOf(a) == bitsOf(b) }

// sameValue allows one NaN for another, as arithmetic may change their bits.
func sameValue[T Number](a, b T) bool { return sameBits(a, b) || isNaN(a) && isNaN(b) }

func equal[T comparable](a, b T) bool { return a == b }

func expect[T any](r *rig, what string, got, want []T, same func(a, b T) bool) {
	r.Helper()
	if len(got) != len(want) {
		r.Fatalf("%s of %T has %d elements, want %d", what, want, len(got), len(want))
	}
	for i := range got {
		if !same(got[i], want[i]) {
			r.Fatalf("%s of %T: element %d of %d is %v, want %v", what, want, i, len(want), got[i], want[i])
		}
	}
}

func expectOne[T Number](r *rig, what string, n int, got, want T) {
	r.Helper()
	if !sameValue(got, want) {
		r.Fatalf("%s of %d elements is %T(%[3]v), want %v", what, n, got, want)
	}
}
