package conformance

import (
	"errors"
	"math/bits"
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
	"github.com/cleat-go/cleat/kern"
)

//go:generate go tool cleat gen --name lanes lanes_test.go

type laneReport struct {
	SubGroup, Lane, Lanes, Next, Rounds int64
	Odd                                 uint64
	Sum, Before                         float32
}

//cleat:kernel
func askLanes(it kern.Item, x []float32, out []laneReport) {
	i := it.Global(0)
	r := laneReport{SubGroup: int64(it.SubGroup()), Lane: int64(it.Lane()), Lanes: int64(it.Lanes()), Odd: it.Ballot(i%2 == 1)}
	next := kern.Shuffle(it, i, it.Lane()+1)
	if it.Lane()%2 == 0 { // all must have shuffled, though only some use it
		r.Next = int64(next)
	}
	it.Barrier()
	for it.Ballot(r.Rounds < r.Lane) != 0 {
		r.Rounds++
	}
	r.Sum, r.Before = kern.SubGroupSum(it, x[i]), kern.SubGroupPrefix(it, x[i])
	out[i] = r
}

func (r *rig) askLanes(x []float32) []laneReport {
	out := make([]laneReport, len(x))
	Check(r, Must(newLanes(r.ctx, r.dev)).AskLanes(r.ctx, cleat.Grid(len(x)).Local(len(x)/2), cleat.In(x), cleat.Out(out)))
	return out
}

func TestSubGroupsInGo(t *testing.T) {
	// Sums that round come out alike in plain Go and on the built-in device.
	fractions := make([]float32, 2*75)
	for i := range fractions {
		fractions[i] = 1 / float32(i+3)
	}
	Equal(t, builtinRig(t).askLanes(fractions), goDeviceRig(t).askLanes(fractions)...)

	onEveryDevice(t, func(r *rig) {
		if !r.hasAllSubGroups() {
			r.Skip("it lacks some of the extensions")
		}
		for i, got := range r.askLanes(slices.Repeat([]float32{1}, 2*64)) {
			i, n := int64(i), got.Lanes
			want := laneReport{SubGroup: i % 64 / n, Lane: i % n, Lanes: n, Rounds: n - 1, Sum: float32(n), Before: float32(i % n)}
			want.Odd = bits.RotateLeft64(0x5555555555555555, 1) & (1<<n - 1)
			if i%2 == 0 {
				want.Next = i + 1
			}
			Equal(r, []laneReport{got}, want)
		}
	})
}

//cleat:kernel
func partOfLanes(it kern.Item, call int32, out []int32) {
	i := it.Global(0)
	switch {
	case i%4 == 3:
	case call == 0:
		out[i] = kern.SubGroupSum(it, int32(1))
	case call == 1:
		out[i] = kern.Shuffle(it, int32(i), i+1)
	default:
		out[i] = int32(it.Ballot(true))
	}
}

func TestAPartOfASubGroupFaultsInGo(t *testing.T) {
	check := func(r *rig) {
		kernels := Must(newLanes(r.ctx, r.dev))
		for call := range int32(3) {
			err := kernels.PartOfLanes(r.ctx, cleat.Grid(64).Local(64), call, cleat.Out(make([]int32, 64)))
			f, ok := errors.AsType[*cleat.Fault](err)
			if !ok || f.Kind != cleat.DivergentBarrier || f.Pos.File != "lanes_test.go" || !strings.Contains(f.Detail, "sub-group") {
				r.Errorf("call %d gives %v", call, err)
			}
		}
	}
	check(goDeviceRig(t))
	onEveryDevice(t, func(r *rig) {
		if !r.hasAllSubGroups() {
			r.Skip("it lacks some of the extensions")
		}
		check(r)
	})
}
