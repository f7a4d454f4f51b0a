package routine

import (
	"testing"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/lang"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

// caller returns a kernel that passes each of so many buffers to one callee.
func caller(buffers int) *ir.Func {
	f := ir.NewFunc("k")
	callee, number := f.NewCallee("clear")
	b := ir.NewBuilder(callee)
	b.Store(ir.B32, ir.Pointer{Region: b.Emit(ir.OpParam, ir.Reg, 0), Offset: b.Emit(ir.OpParam, ir.I64, 1)}, b.Int(ir.I32, 0), 0)
	b = ir.NewBuilder(f)
	for range buffers {
		p := b.Base(f.AddRegion(ir.Region{Space: lang.Global, Origin: ir.Argument}))
		b.Call(number, []*ir.Value{p.Region, p.Offset}, nil)
	}
	f.ShareRegions()
	return f
}

func TestLaterCallsShareAVersion(t *testing.T) {
	s := Must(Fit(caller(200), func(*ir.Func) {}))
	if len(s.Routines) != 2*manyVersions+1 || !s.Routines[2*manyVersions].Passes(0) {
		t.Errorf("there are %d versions, want %d and one that is given its region", len(s.Routines), 2*manyVersions)
	}
}

func TestVersionsAreLimited(t *testing.T) {
	const fitting = 4
	// This stands for unrolling, and makes each version just a quarter of the limit.
	versions := 0
	swell := func(f *ir.Func) {
		versions++
		entry := f.Blocks[0]
		for range maxCode/fitting - f.Size() {
			entry.Values = append(entry.Values, entry.Values[0])
		}
	}
	Check(t, Second(Fit(caller(fitting), swell)))

	versions = 0
	Refused(t, Second(Fit(caller(40), swell)), "too large", "1048576")
	Equal(t, []int{versions}, fitting+1)
}
