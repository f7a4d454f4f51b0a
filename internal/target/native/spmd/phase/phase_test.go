package phase_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/ir/irtext"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/target/native/spmd/phase"
)

// head defines l, the number of an item in a group of 64.
const head = `
region 1: global argument "a"
entry:
	l:i64 = item.0x103
`

func split(t *testing.T, body string) *phase.Kernel {
	return phase.Split(irtext.Read(t, head+body), &opt.Config{After: irtext.Verify})
}

func TestALoadWaitsInASlotAndAnIndexIsRecomputed(t *testing.T) {
	k := split(t, `
	at:i64 = shl l 2:i64
	x:i32 = load.b32 1:region at
	first:i32 = load.b32 1:region 0:i64
	barrier
	sum:i32 = add x first
	store.b32 1:region at sum`)
	irtext.Want(t, k.Phases[0].Func, head+`
	at:i64 = shl l 2:i64
	x:i32 = load.b32 1:region at
	first:i32 = load.b32 1:region 0:i64
	keep.1 x
	keep.2 first
	keep.0 1:i32`)
	irtext.Want(t, k.Phases[1].Func, `
region 1: global argument "a"
entry:
	x:i32 = restore.1
	first:i32 = restore.2 shared
	sum:i32 = add x first
	l:i64 = item.0x103
	at:i64 = shl l 2:i64
	store.b32 1:region at sum
	keep.0 0:i32`)
}

func TestAValueThatSomeItemsChangeIsKeptOnlyByThose(t *testing.T) {
	k := split(t, `
	x:i32 = load.u8 1:region l
	barrier
	few:bool = lts l 9:i64
	if few change join
change:
	y:i32 = load.u8 1:region l
	z:i32 = add x y
	jump join
join: from [entry change]
	w:i32 = phi x z
	barrier
	store.u8 1:region l w`)
	irtext.Want(t, k.Phases[1].Func, head+`
	few:bool = lts l 9:i64
	if few change join
change:
	y:i32 = load.u8 1:region l
	x:i32 = restore.1
	z:i32 = add x y
	keep.1 z
	jump join
join:
	keep.0 2:i32`)
}

func TestACounterIsSharedThoughItStartsAtTheItem(t *testing.T) {
	k := split(t, `
	jump loop
loop: from [entry loop]
	i:i64 = phi l next
	round:i32 = phi 0:i32 later
	barrier
	store.u8 1:region i round
	next:i64 = add i 64:i64
	later:i32 = add round 1:i32
	more:bool = lts later 9:i32
	if more loop end
end:`)
	if len(k.Slots) != 3 || !k.Slots[1].Shared || !k.Slots[2].Shared {
		t.Errorf("the slots are %+v", k.Slots)
	}
	if p := k.Phases[1]; len(p.Next) != 2 || !p.Agrees {
		t.Errorf("the loop may go on to %v, and agrees is %v", p.Next, p.Agrees)
	}
}

func TestBarriersThatCanBeSkippedShareAPhaseIfTheyAreMany(t *testing.T) {
	for barriers, phases := range map[int]int{4: 5, 100: 2} {
		var body strings.Builder
		body.WriteString("n:i64 = arg.0\n")
		for i := range barriers {
			fmt.Fprintf(&body, "c%d:bool = eq n %[1]d:i64\nif c%[1]d wait%[1]d on%[1]d\nwait%[1]d:\nbarrier\njump on%[1]d\non%[1]d:\n", i)
		}
		if k := split(t, body.String()); len(k.Phases) != phases || len(k.Barriers) != barriers+1 {
			t.Errorf("%d barriers make %d phases, want %d", barriers, len(k.Phases), phases)
		}
	}
}

func TestWhetherTheGroupAgrees(t *testing.T) {
	for x, want := range map[string]bool{"arg.0": true, "abs l": false, "load.b64 1:region 0:i64": false} {
		k := split(t, "x:i64 = "+x+"\nc:bool = eq x 5:i64\nif c wait end\nwait:\nbarrier\njump end\nend:")
		if k.Phases[0].Agrees != want {
			t.Errorf("a branch on %s: got %v", x, !want)
		}
	}
}
