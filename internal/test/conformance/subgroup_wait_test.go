package conformance

import (
	"errors"
	"slices"
	"testing"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

func TestWaitingForALaterSubGroup(t *testing.T) {
	source := func(loop string) string {
		return `kernel void k(global int *out) {
			local int flag;
			if (get_local_id(0) == 0) flag = 0;
			barrier(CLK_LOCAL_MEM_FENCE);
			if (get_sub_group_id() == 1) atomic_xchg(&flag, 7);
			` + loop + `
			out[get_global_id(0)] = flag;
		}`
	}
	const wait = "while (!sub_group_all(atomic_add(&flag, 0))) {}"
	r, out := builtinRig(t), make([]int32, 128)

	// The cure that the message gives.
	r.run(r.kernel(source("barrier(CLK_LOCAL_MEM_FENCE);"+wait)), cleat.Grid(128).Local(64), out)
	Equal(r, out, slices.Repeat([]int32{7}, 128)...)

	if testing.Short() {
		t.Skip("the device waits for seconds before it gives up")
	}
	t.Parallel()
	err := r.kernel(source(wait)).Run(r.ctx, cleat.Grid(64).Local(64), out)
	Refused(r, err, "later sub-groups", "put a barrier")
	if f, ok := errors.AsType[*cleat.Fault](err); !ok || f.Pos.Line != 6 {
		t.Errorf("got %v, want a fault at line 6", err)
	}
}
