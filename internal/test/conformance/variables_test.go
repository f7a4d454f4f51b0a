package conformance

import (
	"errors"
	"testing"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

func TestProgramsKeepTheirOwnVariables(t *testing.T) {
	const counter = `kernel void k(global int *out, global int *seen) { static global int count = 10; *out = 1; if (*seen) *seen = count; count++; }`
	onEveryDevice(t, func(r *rig) {
		modern := cleat.Standard("2.0")
		if _, err := r.dev.Compile(r.ctx, cleat.Text(counter), modern); errors.Is(err, errors.ErrUnsupported) {
			r.Skip("the device has no variables at program scope")
		}
		next := func(k *cleat.Kernel) int32 {
			seen := []int32{1}
			r.run(k, cleat.Grid(1), []int32{0}, seen)
			return seen[0]
		}
		first, second := r.kernel(counter, modern), r.kernel(counter, modern)
		Equal(r, []int32{next(first), next(first), next(second)}, 10, 11, 10)

		tuned := Must(r.dev.Tune(r.ctx, cleat.TuneSpec{
			Source: cleat.Text(counter), Kernel: "k", Options: []cleat.BuildOption{modern},
			Launch: func(cleat.Candidate) (cleat.Range, []any) { return cleat.Grid(1), []any{[]int32{0}, []int32{0}} },
		}))
		Equal(r, []int32{next(tuned.Kernel)}, 10)
	})
}
