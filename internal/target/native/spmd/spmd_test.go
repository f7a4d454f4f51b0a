package spmd_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/irtext"
	"github.com/cleat-go/cleat/internal/ir/launch"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/ir/specialise"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/target/native/spmd"
	"github.com/cleat-go/cleat/internal/target/native/spmd/cost"
	"github.com/cleat-go/cleat/internal/target/native/spmd/frame"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

// vectorise compiles a body for whole vectors of 8 lanes. It may use id, and own,
// the offset of the item's word.
func vectorise(t *testing.T, header, body string) *spmd.Program {
	f := irtext.Read(t, header+`
region 1: global argument "a"
region 2: global argument "b"
entry:
	id:i64 = globalid.0
	own:i64 = shl id 2:i64
`+body)
	kind := spmd.Kind{Grid: specialise.Grid{Dims: 1, Local: [3]int64{64, 1, 1}}, Lanes: [3]int{8}, Even: [3]bool{true}}
	k := Must(spmd.Prepare(f, &spmd.Spec{Kind: kind, Odd: make([]bool, 3), Own: make([]bool, 3)}, 8, opt.Config{After: irtext.Verify}))
	return Must(k.Vectorise(spmd.Machine{Processor: cost.Processor{Width: 8, Registers: 16}, Gathers: true, Lanes: 8}))
}

// hot counts the accesses of the fast path, leaving out those to the frame's fixed places.
func hot(f *ir.Func) map[string]int {
	counts := map[string]int{}
	for v := range f.Values() {
		if !v.Op.Is(ir.Direct) || v.Block.Cold {
			continue
		}
		if base, _ := v.Args[0].SplitConst(); base.Op == ir.OpFrame {
			continue
		}
		name := v.Op.String()
		if v.Type.IsVector() || v.Op == ir.OpWrite && v.Args[1].Type.IsVector() {
			name = "<" + name + ">"
		}
		counts[name]++
	}
	return counts
}

func TestAccesses(t *testing.T) {
	const store = "\nstore.b32 1:region own x"
	for _, c := range []struct {
		body   string
		want   map[string]int
		remark string
	}{
		{"x:i32 = load.b32 2:region own" + store, map[string]int{"<read>": 1, "<write>": 1}, ""},
		{"x:i32 = load.b32 2:region 0:i64" + store, map[string]int{"read": 1, "<write>": 1}, ""},
		{"n:i64 = arg.0\nat:i64 = mins own n\nx:i32 = load.b32 2:region at" + store, map[string]int{"<read>": 1, "<write>": 1}, ""},
		{"at:i64 = mul own id\nx:i32 = load.b32 2:region at" + store, map[string]int{"<gather>": 1, "<write>": 1}, "gather"},
		{"at:i64 = shl id 3:i64\nnext:i64 = add at 4:i64\nstore.b32 1:region at 1:i32\nstore.b32 1:region next 2:i32", map[string]int{"writerows": 1}, ""},
		{"old:i32 = atomic.4 1:region 0:i64 1:i32 volatile atomic", map[string]int{"update": 1}, ""},
	} {
		p, remark := vectorise(t, "", c.body), ""
		for _, r := range p.Remarks {
			remark, _, _ = strings.Cut(r.Text, ":")
		}
		if got := hot(p.Func); !maps.Equal(got, c.want) || remark != c.remark {
			t.Errorf("%s\ngot %v and the remark %q", c.body, got, remark)
		}
	}
}

func TestOnlyABranchThatVariesNeedsAMask(t *testing.T) {
	for offset, want := range map[string]bool{"0:i64": false, "own": true} {
		p := vectorise(t, "", "x:i32 = load.b32 2:region "+offset+"\nc:bool = eq x 0:i32\nif c then end\nthen:\nstore.b32 1:region own x\njump end\nend:")
		if got := strings.Contains(p.Func.Listing(), "= any "); got != want {
			t.Errorf("a branch on the word at %s:\n%v", offset, p.Func.Listing())
		}
	}
}

func TestItemsInStepFixTheLanes(t *testing.T) {
	if p := vectorise(t, "kernel k step 32", "store.b32 1:region own 0:i32 volatile"); p.Lanes != 32 || !p.Grouped {
		t.Errorf("got %d lanes, and grouped is %v", p.Lanes, p.Grouped)
	}
}

func TestFaultNamesTheLane(t *testing.T) {
	p := vectorise(t, "", "store.b32 1:region own 0:i32")
	words := make([]uint64, p.Size/8)
	words[frame.WordSite], words[frame.WordRegion], words[frame.WordOffset] = 1, 1, 76
	words[frame.WordItem], words[frame.WordLanes] = 16, 0b11111000
	got := p.Fault(words, &launch.Grid{Offset: [3]int64{100}}, func(int) (int64, bool) { return 76, false })
	if want := (launch.Trap{Kind: lang.OutOfBounds, Item: [3]int64{119}, Region: 1, Offset: 76, Size: 4, Length: 76, Write: true}); *got != want {
		t.Errorf("got %+v", *got)
	}
}
