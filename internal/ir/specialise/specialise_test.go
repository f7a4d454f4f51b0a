package specialise_test

import (
	"testing"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/irtext"
	"github.com/cleat-go/cleat/internal/ir/specialise"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

const asks = `
region 1: local argument "t"
entry:
	n:i64 = arg.0
	other:i64 = arg.1
	x:i64 = globalid.0
	y:i64 = globalid.1
	size:i64 = localsize.0
	start:i64 = globaloffset.0
	store.b64 1:region x n
	store.b64 1:region y other
	store.b64 1:region size start`

func TestApply(t *testing.T) {
	keep := func(*ir.Builder, *ir.Value) *ir.Value { return nil }
	args := specialise.Args{Words: map[specialise.Quantity]uint64{{Op: ir.OpArg}: 8}, LocalSizes: map[int]int64{1: 256}}
	f := irtext.Read(t, asks)
	specialise.Apply(f, specialise.Grid{Dims: 1, Local: [3]int64{64, 1, 1}}, args, keep)
	irtext.Want(t, f, `
region 1: local argument size 256 "t"
entry:
	other:i64 = arg.1
	x:i64 = globalid.0
	store.b64 1:region x 8:i64
	store.b64 1:region 0:i64 other
	store.b64 1:region 64:i64 0:i64`)

	// A ragged grid with offsets fixes none of them.
	f = irtext.Read(t, asks)
	specialise.Apply(f, specialise.Grid{Dims: 2, Local: [3]int64{8, 8, 1}, Ragged: true, Offset: true}, specialise.Args{}, keep)
	irtext.Want(t, f, asks)
}

func TestTraits(t *testing.T) {
	for text, want := range map[string]specialise.Traits{
		"a:\n x:i64 = globalid.0": {},
		"a:\n x:i64 = groupid.0":  {UsesGroups: true},
		"a:\n barrier":            {Grouped: true, Barriers: true},
		"kernel k step 32\na:":    {Grouped: true},
		asks:                      {Grouped: true, UsesGroups: true},
	} {
		if got := specialise.TraitsOf(irtext.Read(t, text)); got != want {
			t.Errorf("%s\nhas %+v", text, got)
		}
	}
}

func TestWords(t *testing.T) {
	words := specialise.WordsOf(irtext.Read(t, `
entry:
	plain:i32 = arg.0
	bound:i32 = arg.1
	divisor:i32 = arg.2
	q:i32 = divu plain divisor
	jump loop
loop: from [entry loop]
	i:i32 = phi 0:i32 next
	next:i32 = add i 1:i32
	more:bool = lts next bound
	if more loop end
end:`))
	if len(words) != 2 || words[0].Index != 1 || words[1].Index != 2 {
		t.Fatalf("got %+v", words)
	}
	bound, divisor := &words[0], &words[1]
	Equal(t, []bool{bound.Fix(1000), bound.Fix(32)}, false, true)
	// The fourth value ends it, for the earlier ones too.
	Equal(t, []bool{divisor.Fix(1000), divisor.Fix(2), divisor.Fix(3), divisor.Fix(2), divisor.Fix(4), divisor.Fix(2)}, true, true, true, true, false, false)
}
