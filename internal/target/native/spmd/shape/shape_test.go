package shape

import (
	"slices"
	"testing"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/irtext"
)

// analyse takes 8 lanes along x. The text may use id, which is below 1024, and n.
func analyse(t *testing.T, body string) (*Analysis, map[string]*ir.Value) {
	text := `
region 1: global argument "a"
region 2: private scratch size 16 "p"
entry:
	id:i32 = item.0x1000
	n:i32 = arg.0
` + body
	f := irtext.Read(t, text)
	names := irtext.Named(f, text)
	return Analyse(f, CloseLoops(f), 8, 0), names
}

func TestShapes(t *testing.T) {
	for body, want := range map[string]Shape{
		"x:i32 = mul n n":                       {Kind: Exact},
		"x:i32 = item.0x1001":                   {Kind: Exact},
		"x:i32 = sub n id":                      {Kind: Exact, Stride: -1},
		"y:i32 = shl id 2:i32\nx:i32 = add y n": {Kind: Exact, Stride: 4},
		"x:i32 = mul id n":                      {Kind: Varying},
		"x:i32 = mins id n":                     {Kind: Guarded, Rule: Unclamped, Stride: 1},
		"x:bool = lts id n":                     {Kind: Guarded, Rule: Constant},
		"x:i32 = remu id n":                     {Kind: Guarded, Rule: Steady, Stride: 1},
		"x:i32 = and id 63:i32":                 {Kind: Exact, Stride: 1},
		"x:i32 = shru id 3:i32":                 {Kind: Exact},
		"x:i32 = shru id 1:i32":                 {Kind: Varying},
		"x:i64 = sext id":                       {Kind: Exact, Rule: Signed, Stride: 1},
		"y:i32 = add id n\nx:i64 = sext y":      {Kind: Guarded, Rule: Unwrapped, Stride: 1},
		"x:i32 = load.b32 1:region 0:i64":       {Kind: Exact},
		"x:i32 = load.b32 2:region 0:i64":       {Kind: Varying},
		"x:i32 = restore.1 shared":              {Kind: Exact},
		"x:i32 = restore.1":                     {Kind: Varying},
	} {
		a, names := analyse(t, body)
		got := a.Shape(names["x"])
		got.Zeros, got.Depth = 0, 0
		if got != want {
			t.Errorf("%s\nis %+v, want %+v", body, got, want)
		}
	}
}

func TestLanesPartAndMeet(t *testing.T) {
	for operand, parts := range map[string]bool{"n": false, "id": true} {
		a, names := analyse(t, "c:bool = eq "+operand+` 3:i32
	if c then join
then:
	jump join
join: from [entry then]
	x:i32 = phi 1:i32 2:i32`)
		entry, then, join := a.Order[0], a.Order[1], a.Order[2]
		waits := slices.Contains(a.Flow(then).Waiting, a.Place(join))
		if a.Parts(entry) != parts || waits != parts || a.Uniform(names["x"]) == parts || a.Flow(join).Owner != entry {
			t.Errorf("on %s: then has %+v and join %+v", operand, a.Flow(then), a.Flow(join))
		}
	}
}

func loop(test string) string {
	return `jump loop
loop: from [entry loop]
	i:i32 = phi 0:i32 next
	next:i32 = add i 1:i32
	short:bool = lts next n
	own:bool = ne next id
	both:bool = and short own
	if ` + test + ` loop end
end:
	x:i32 = abs next`
}

func TestCounterVariesOnlyAfterADivergentLoop(t *testing.T) {
	for test, divergent := range map[string]bool{"short": false, "own": true} {
		a, names := analyse(t, loop(test))
		if a.Divergent[a.Loops[0]] != divergent || !a.Uniform(names["i"]) || a.Uniform(names["x"]) == divergent {
			t.Errorf("on %s: the counter is %+v, and then %+v", test, a.Shape(names["i"]), a.Shape(names["x"]))
		}
	}
}

func TestSplitExits(t *testing.T) {
	a, names := analyse(t, loop("both"))
	l := SplitExits(a.f, a.Nest, 8, 0).Loops[0]
	if l.Header.Cond != names["short"] || l.Header.Succs[0].Cond != names["own"] || a.f.Verify() != nil {
		t.Errorf("got\n%v", a.f.Listing())
	}
}

func TestOnlyOffsetsAreDeferred(t *testing.T) {
	a, names := analyse(t, `square:i32 = mul id id
	index:i64 = sext square
	at:i64 = shl index 3:i64
	data:i64 = zext square
	store.b64 1:region at data`)
	deferred := a.Deferred()
	for name, v := range names {
		if deferred[v.ID] != (name == "index" || name == "at") {
			t.Errorf("%s: deferred is %v", name, deferred[v.ID])
		}
	}
}
