package opt

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// Bet returns the pass which bets that the floats that become indices have at most so
// many bits before the point. Nothing else could show that those indices fit 32 bits.
// A bet is a check with a new site, and if it fails the launch must be run again without
// it. So the pass leaves alone a kernel that may read what it has written.
//
//	a[convert_long_sat(x)]   =>   i = (int)x;  check(-32768 <= i && i < 32768);  a[i]
func Bet(bits int) Pass {
	return withChecks("bet", func(f *ir.Func, c *Config) bool {
		memory := c.Survey(f)
		for i, r := range f.Regions {
			lasts := r.Origin != ir.Scratch && r.Space != lang.Local
			if lasts && memory.Read(i) && memory.Written(i) {
				return false
			}
		}
		floats := indexFloats(f)
		if len(floats) == 0 {
			return false
		}
		f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
			if floats[v] == nil {
				return nil
			}
			// What is too large for an I32 becomes one of its ends, and a NaN that or zero.
			low, zero := b.Convert(ir.OpFToS, ir.I32, floats[v].Resolve()), b.Int(ir.I64, 0)
			b.Check("", zero, zero, b.Imm(ir.OpLeU, b.Imm(ir.OpAdd, low, 1<<bits), 2<<bits-1))
			return b.Convert(ir.OpSExt, ir.I64, low)
		})
		return true
	})
}

// indexFloats returns the conversions that checked numbers follow from, and their floats.
func indexFloats(f *ir.Func) map[*ir.Value]*ir.Value {
	floats, seen := map[*ir.Value]*ir.Value{}, make([]bool, f.NumValues())
	var work []*ir.Value
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if isCheck(v) {
				lists.Push(&work, v.Args[0])
			}
		}
	}
	for len(work) > 0 {
		v := lists.Pop(&work)
		if seen[v.ID] || v.Type != ir.I64 {
			continue
		}
		seen[v.ID] = true
		if x := saturated(v); x != nil {
			floats[v] = x
		} else if v.Op.Pure() || v.Op == ir.OpPhi {
			lists.PushAll(&work, v.Args...)
		}
	}
	return floats
}

// saturated returns x if v is how convert_long_sat(x) is lowered, and else nil:
//
//	y = max(x == x ? x : 0, -2^63);  v = y < 2^63 ? (long)y : LONG_MAX
func saturated(v *ir.Value) *ir.Value {
	if v.Op != ir.OpSelect || v.Args[1].Op != ir.OpFToS {
		return nil
	}
	test, y := v.Args[0], v.Args[1].Args[0]
	below := test.HasImm(ir.OpFLt) && test.Args[0] == y && test.Args[1].Float() == 0x1p63
	above := y.HasImm(ir.OpFMax) && y.Args[1].Float() == -0x1p63 && y.Args[0].Op == ir.OpSelect
	if !below || !above {
		return nil
	}
	isNumber, x, otherwise := y.Args[0].Args[0], y.Args[0].Args[1], y.Args[0].Args[2]
	if isNumber.Op != ir.OpFEq || isNumber.Args[0] != x || isNumber.Args[1] != x || !otherwise.Is(0) {
		return nil
	}
	return x
}
