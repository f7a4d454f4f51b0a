package cost_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/ir/irtext"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/target/native/spmd/cost"
	"github.com/cleat-go/cleat/internal/target/native/spmd/phase"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

func phases(t *testing.T, body string) []*phase.Phase {
	return phase.Split(irtext.Read(t, `
region 1: global argument "a"
entry:
	x:i64 = item.0x1000
	y:i64 = item.0x1001
`+body), new(opt.Config)).Phases
}

// byRows reads at row*1000 + column.
func byRows(row, column string) string {
	return fmt.Sprintf("start:i64 = mul %s 1000:i64\nat:i64 = add start %s\nv:i32 = load.u8 1:region at", row, column)
}

func TestAxis(t *testing.T) {
	Equal(t, []int{
		cost.Axis(phases(t, byRows("y", "x")), 8, []int{64, 64}),
		cost.Axis(phases(t, byRows("x", "y")), 8, []int{64, 64}),
		cost.Axis(phases(t, byRows("y", "x")), 8, []int{1, 64}), // x would fill one lane
	}, 0, 1, 1)
}

func TestLoopsCountMoreAndColdBlocksNothing(t *testing.T) {
	got := cost.Count(phases(t, `c:bool = arg.0
	jump loop
loop:
	store.u8 1:region x 0:i32
	if c loop rare
rare: cold
	store.u8 1:region x 0:i32`), 8, 0)
	if got.Accesses != 16 || got.Scattered != 0 {
		t.Errorf("got %+v", got)
	}
}

// holding has n vectors alive at once.
func holding(n int) string {
	var loads, stores strings.Builder
	for i := range n {
		fmt.Fprintf(&loads, "v%d:i32 = load.u8 1:region x\n", i)
		fmt.Fprintf(&stores, "store.u8 1:region x v%d\n", i)
	}
	return loads.String() + stores.String()
}

func TestChoose(t *testing.T) {
	avx2 := cost.Processor{Width: 8, Registers: 16}
	const groupRow = "column:i64 = remu x 16:i64\nv:i32 = load.u8 1:region column"
	for _, c := range []struct {
		body   string
		limits cost.Limits
		want   cost.Choice
	}{
		{holding(1), cost.Limits{Most: 64}, cost.Choice{Lanes: 64, MostLanes: 64, Orderly: true}},
		{holding(1), cost.Limits{Most: 16}, cost.Choice{Lanes: 16, MostLanes: 16, Orderly: true}},
		{holding(40), cost.Limits{Most: 64}, cost.Choice{Lanes: 8, MostLanes: 64, Orderly: true}},
		{holding(40), cost.Limits{Most: 64, Wanted: 32}, cost.Choice{Lanes: 32, MostLanes: 64, Orderly: true}},
		{holding(60), cost.Limits{Most: 64}, cost.Choice{Lanes: 8, MostLanes: 64, Orderly: true, Crowded: true}},
		{groupRow, cost.Limits{Most: 64, Row: 16}, cost.Choice{Lanes: 16, MostLanes: 16, Orderly: true}},
		{byRows("x", "y"), cost.Limits{Most: 8}, cost.Choice{Lanes: 8, MostLanes: 8, Wasteful: true}},
	} {
		if got := avx2.Choose(phases(t, c.body), c.limits); got != c.want {
			t.Errorf("with %+v: got %+v, want %+v, for\n%s", c.limits, got, c.want, c.body)
		}
	}
}
