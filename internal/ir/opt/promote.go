package opt

import (
	"maps"
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
)

// maxPromoted is the largest private region, in bytes, that becomes values.
const maxPromoted = 2048

// pieces maps the offsets at which a region is cut to the variable that holds
// the bytes from there to the next cut, as an unsigned integer.
type pieces struct {
	cuts []int64
	vars []ir.Var
}

// promote turns each private region whose accesses all have constant offsets
// into variables. The region is cut wherever an access starts or ends, so
// accesses of different widths, as through a union, can share it.
func promote(f *ir.Func, c *Config) bool {
	regions := promotable(f, surveyMemory(f, c))
	if len(regions) == 0 {
		return false
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if !v.Op.IsAccess() || !v.Args[0].IsConst() || regions[v.Args[0].Aux] == nil {
			return nil
		}
		if p := regions[v.Args[0].Aux]; v.Op == ir.OpLoad {
			return p.load(b, v)
		}
		regions[v.Args[0].Aux].store(b, v)
		return b.Bool(false)
	})
	return true
}

func promotable(f *ir.Func, m *Memory) map[uint64]*pieces {
	regions := map[uint64]*pieces{}
	refused := m.Escapes
	floats := map[[2]int64]ir.Type{}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if !v.Op.IsAccess() || !v.Args[0].IsConst() {
				continue
			}
			id, at, size := v.Args[0].Aux, v.Args[1], v.Cell().Size()
			r := &f.Regions[id]
			if r.Space != ir.Private || r.Origin != ir.Scratch || r.Size > maxPromoted || v.Op == ir.OpAtomic ||
				!at.IsConst() || at.Int() < 0 || at.Int() > r.Size-size {
				refused[id] = true
				continue
			}
			if regions[id] == nil {
				regions[id] = &pieces{}
			}
			regions[id].cuts = append(regions[id].cuts, at.Int(), at.Int()+size)
			if t := AccessType(v); t.IsFloat() {
				floats[[2]int64{int64(id), at.Int()}] = t
			}
		}
	}
	maps.DeleteFunc(regions, func(id uint64, _ *pieces) bool { return refused[id] })
	for _, id := range slices.Sorted(maps.Keys(regions)) {
		p := regions[id]
		slices.Sort(p.cuts)
		p.cuts = slices.Compact(p.cuts)
		for i, at := range p.cuts[:len(p.cuts)-1] {
			size, t := p.cuts[i+1]-at, floats[[2]int64{int64(id), at}]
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
	return regions
}

// AccessType returns the type of the value that v loads, stores or updates.
func AccessType(v *ir.Value) ir.Type {
	if v.Op == ir.OpStore {
		return v.Args[2].Type
	}
	return v.Type
}

// span returns the pieces that v covers.
func (p *pieces) span(v *ir.Value) (first, end int) {
	first, _ = slices.BinarySearch(p.cuts, v.Args[1].Int())
	end, _ = slices.BinarySearch(p.cuts, v.Args[1].Int()+v.Cell().Size())
	return first, end
}

func (p *pieces) load(b *ir.Builder, v *ir.Value) *ir.Value {
	first, end := p.span(v)
	whole := b.Int(v.Type.Int(), 0)
	for i := first; i < end; i++ {
		part := Recast(b, b.Get(p.vars[i]), whole.Type)
		whole = b.Op(ir.OpOr, whole, b.Imm(ir.OpShl, part, 8*(p.cuts[i]-p.cuts[first])))
	}
	if v.Cell().Signed() {
		whole = b.Extend(v.Cell(), whole)
	}
	return Recast(b, whole, v.Type)
}

func (p *pieces) store(b *ir.Builder, v *ir.Value) {
	first, end := p.span(v)
	whole := Recast(b, v.Args[2], v.Args[2].Type.Int())
	for i := first; i < end; i++ {
		part := b.Imm(ir.OpShrU, whole, 8*(p.cuts[i]-p.cuts[first]))
		t := b.Func.VarType(p.vars[i])
		if size := p.cuts[i+1] - p.cuts[i]; size < ir.CellOf(t).Size() {
			part = b.Imm(ir.OpAnd, part, 1<<(8*size)-1)
		}
		b.Set(p.vars[i], Recast(b, part, t))
	}
}

// Recast returns the bits of x as a t, cut or extended with zeros.
func Recast(b *ir.Builder, x *ir.Value, t ir.Type) *ir.Value {
	t = t.Like(x.Type)
	if x.Type == t {
		return x
	}
	if !x.Type.IsInt() {
		x = b.Convert(ir.OpBitcast, x.Type.Int(), x)
	}
	switch {
	case x.Type.Wide() && !t.Wide():
		x = b.Convert(ir.OpTrunc, ir.I32, x)
	case !x.Type.Wide() && t.Wide():
		x = b.Convert(ir.OpZExt, ir.I64, x)
	}
	if !t.IsInt() {
		x = b.Convert(ir.OpBitcast, t, x)
	}
	return x
}
