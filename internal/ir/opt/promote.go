package opt

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// maxPromoted is the largest private region, in bytes, that becomes values.
const maxPromoted = 2048

// pieces maps the offsets at which a region is cut to the variable that holds
// the bytes from there to the next cut, as an unsigned integer.
type pieces struct {
	cuts   []int
	vars   []ir.Var
	floats map[int]ir.Type // the offsets at which a float is accessed
}

// promote turns each private region whose accesses all have constant offsets
// into variables. The region is cut wherever an access starts or ends, so
// accesses of different widths, as through a union, can share it.
//
//	int p[2];  p[0] = x;  p[1] = p[0] + 1;   =>   p0 = x;  p1 = p0 + 1;
func promote(f *ir.Func, c *Config) bool {
	regions := promotable(f, c.Survey(f))
	if len(regions) == 0 {
		return false
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if f.RegionOf(v) == nil || regions[v.Args[0].Aux] == nil {
			return nil
		}
		p := regions[v.Args[0].Aux]
		if v.Op == ir.OpLoad {
			return p.load(b, v)
		}
		p.store(b, v)
		return b.Bool(false)
	})
	return true
}

// promotable returns the pieces of each region that can become variables.
func promotable(f *ir.Func, m *Memory) map[uint64]*pieces {
	regions, refused := map[uint64]*pieces{}, make([]bool, len(f.Regions))
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			r := f.RegionOf(v)
			if r == nil {
				continue
			}
			id, at := v.Args[0].Aux, int(v.Args[1].Int())
			suits := r.PerItem() && r.Size <= maxPromoted && v.Op != ir.OpAtomic
			if !suits || !fixedWithin(v, r) {
				refused[id] = true
				continue
			}
			if regions[id] == nil {
				regions[id] = &pieces{floats: map[int]ir.Type{}}
			}
			p := regions[id]
			lists.PushAll(&p.cuts, at, at+int(v.Cell().Size()))
			if v.Moved().IsFloat() {
				p.floats[at] = v.Moved()
			}
		}
	}
	lists.SortInts(m.Named)
	for _, id := range m.Named {
		if refused[id] || m.Escapes(id) {
			delete(regions, uint64(id))
		} else if p := regions[uint64(id)]; p != nil {
			p.declare(f)
		}
	}
	return regions
}

// declare makes the variables. One that is just a float is kept as that, so that
// it need not pass through an integer register.
func (p *pieces) declare(f *ir.Func) {
	lists.SortInts(p.cuts)
	p.cuts = slices.Compact(p.cuts)
	for i, at := range p.cuts[:len(p.cuts)-1] {
		size, t := p.bytes(i, i+1), p.floats[at]
		switch {
		case t.IsFloat() && ir.CellOf(t).Size() == size:
		case size > 4:
			t = ir.I64
		default:
			t = ir.I32
		}
		p.vars = append(p.vars, f.NewVar(t))
	}
}

// bytes returns the distance from cut i to cut j.
func (p *pieces) bytes(i, j int) int64 { return int64(p.cuts[j] - p.cuts[i]) }

// span returns the pieces that v covers.
func (p *pieces) span(v *ir.Value) (first, end int) {
	first, _ = slices.BinarySearch(p.cuts, int(v.Args[1].Int()))
	end, _ = slices.BinarySearch(p.cuts, int(v.Args[1].Int()+v.Cell().Size()))
	return first, end
}

func (p *pieces) load(b *ir.Builder, v *ir.Value) *ir.Value {
	first, end := p.span(v)
	whole := b.Int(v.Type.Int(), 0)
	for i := first; i < end; i++ {
		part := b.Recast(b.Get(p.vars[i]), whole.Type)
		whole = b.Op(ir.OpOr, whole, b.Imm(ir.OpShl, part, 8*p.bytes(first, i)))
	}
	if v.Cell().Signed() {
		whole = b.Extend(v.Cell(), whole)
	}
	return b.Recast(whole, v.Type)
}

func (p *pieces) store(b *ir.Builder, v *ir.Value) {
	first, end := p.span(v)
	whole := b.Recast(v.Args[2], v.Args[2].Type.Int())
	for i := first; i < end; i++ {
		part := b.Imm(ir.OpShrU, whole, 8*p.bytes(first, i))
		t := b.Func.VarType(p.vars[i])
		if size := p.bytes(i, i+1); size < ir.CellOf(t).Size() {
			part = b.Imm(ir.OpAnd, part, 1<<(8*size)-1)
		}
		b.Set(p.vars[i], b.Recast(part, t))
	}
}
