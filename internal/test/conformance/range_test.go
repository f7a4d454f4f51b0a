package conformance

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

// shapeSource has the last work-item report its id and the sizes.
const shapeSource = `ATTRIBUTE kernel void k(global int *out) {
	for (int d = 0; d < 3; d++)
		if (get_global_id(d) != get_global_offset(d) + get_global_size(d) - 1) return;
	for (int d = 0; d < 3; d++) {
		out[d] = get_global_id(d);
		out[3 + d] = get_local_size(d);
	}
	out[6] = get_work_dim();
}`

func TestRanges(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k, out := r.kernel(shapeSource, cleat.Define("ATTRIBUTE", "")), make([]int32, 7)
		r.run(k, cleat.Grid(4, 6, 2).Local(2, 3, 1).Offset(10, 20, 30), out)
		Equal(r, out, 13, 25, 31, 2, 3, 1, 3)
		r.run(k, cleat.Grid(5, 3).RoundUp().Local(4, 2), out)
		Equal(r, out, 7, 3, 0, 4, 2, 1, 2)
		r.run(k, cleat.Grid(13).RoundUp(), out)
		Equal(r, out[:3], 12, 0, 0)

		most := k.Info().MaxGroupSize
		for _, c := range []struct {
			grid  cleat.Range
			words []string
		}{
			{cleat.Grid(1000).Local(64), []string{"kernel k", "1000", "64", "RoundUp"}},
			{cleat.Grid(8, 9).Local(4, 4), []string{"8x9", "4x4"}},
			{cleat.Range{}, []string{"1 to 3 dimensions"}},
			{cleat.Grid(1, 1, 1, 1), []string{"not 4"}},
			{cleat.Grid(-1), []string{"negative"}},
			{cleat.Grid(4).Local(0), []string{"not positive"}},
			{cleat.Grid(4, 4).Local(4), []string{"2 dimensions", "has 1"}},
			{cleat.Grid(4).Offset(1, 1), []string{"offset has 2"}},
			{cleat.Grid(4).Offset(-1), []string{"negative"}},
			{cleat.Grid(most, 2).Local(most, 2), []string{"limit of " + fmt.Sprint(most)}},
			{cleat.Grid(math.MaxInt, 2), []string{"too large"}},
			{cleat.Grid(math.MaxInt).Local(2).RoundUp(), []string{"too large"}},
		} {
			Refused(r, k.Run(r.ctx, c.grid, out), c.words...)
		}
	})
}

func TestLargestGroup(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k := r.kernel(addSource)
		n := min(k.Info().MaxGroupSize, r.info.MaxLocalSize[0])
		v := make([]int32, n)
		r.run(k, cleat.Grid(n).Local(n), v, 1)
		Equal(r, v[n-1:], 1)
	})
}

func TestRequiredGroupSize(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k := r.kernel(shapeSource, cleat.Define("ATTRIBUTE", "__attribute__((reqd_work_group_size(4, 2, 1)))"))
		if got := k.Info().RequiredLocal; got != [3]int{4, 2, 1} {
			r.Errorf("RequiredLocal is %v", got)
		}
		out := make([]int32, 7)
		r.run(k, cleat.Grid(8, 8), out)
		Equal(r, out, 7, 7, 0, 4, 2, 1, 2)
		r.run(k, cleat.Grid(5, 1).RoundUp(), out)
		Equal(r, out, 7, 1, 0, 4, 2, 1, 2)
		Refused(r, k.Run(r.ctx, cleat.Grid(6, 2), out), "6x2", "4x2")
		Refused(r, k.Run(r.ctx, cleat.Grid(8, 8).Local(2, 2), out), "2x2", "reqd_work_group_size 4x2x1")
		Refused(r, k.Run(r.ctx, cleat.Grid(8), out), "too few dimensions")
	})
}

func TestNonUniformGroups(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		p, err := r.dev.Compile(r.ctx, cleat.Text(shapeSource), cleat.Define("ATTRIBUTE", ""), cleat.NonUniformGroups())
		if errors.Is(err, errors.ErrUnsupported) && r.info.Kind != cleat.Builtin {
			r.Skip(err)
		}
		out := make([]int32, 7)
		r.run(Must(Must(p, err).Kernel("k")), cleat.Grid(10).Local(4), out)
		Equal(r, out, 9, 0, 0, 2, 1, 1, 1)
	})
}
