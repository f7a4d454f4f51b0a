package lower

import (
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/lib"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/ir"
)

// An aggregate of up to maxLeaves scalars is copied or cleared one by one, which
// lets later passes keep it in registers. A larger one takes a loop.
const maxLeaves = 64

// leaf is a scalar within an aggregate.
type leaf struct {
	offset int64
	kind   types.Kind
}

// wordOf returns the widest unsigned kind, up to uint, that divides a size.
func wordOf(size int64) types.Kind {
	return [4]types.Kind{types.UInt, types.UChar, types.UShort, types.UChar}[size%4]
}

// leaves appends the scalars of a t at an offset, and stops after maxLeaves+1.
// A union is cut into words.
func leaves(out []leaf, t *types.Type, offset int64) []leaf {
	size := t.Size()
	switch {
	case size == 0 || len(out) > maxLeaves:
	case t.Kind == types.Struct:
		for _, f := range t.Record.Fields {
			out = leaves(out, f.Type, offset+f.Offset)
		}
	case t.Kind == types.Union:
		word := types.Scalar(wordOf(size))
		return leaves(out, types.ArrayOf(word, size/word.Size()), offset)
	case t.Kind == types.Array || t.Kind == types.Vector:
		for i := int64(0); i < t.Len && len(out) <= maxLeaves; i++ {
			out = leaves(out, t.Elem, offset+i*t.Elem.Size())
		}
	default:
		out = append(out, leaf{offset, t.Kind})
	}
	return out
}

// eachWord builds a loop over the words of an object of a size.
func (l *lowerer) eachWord(size int64, body func(k types.Kind, at func(ir.Pointer) ir.Pointer)) {
	b, k := l.b, wordOf(size)
	counter := b.Let(b.Int(ir.I64, 0))
	b.DoWhile(func() *ir.Value {
		i := b.Get(counter)
		body(k, func(p ir.Pointer) ir.Pointer { return b.Index(p, i, int64(k.Size())) })
		next := b.Imm(ir.OpAdd, i, 1)
		b.Set(counter, next)
		return b.Imm(ir.OpLtS, next, size/int64(k.Size()))
	})
}

// wordSpan returns that of any word in the loop of eachWord.
func (p *place) wordSpan(k types.Kind) ir.Span {
	return ir.Span{Align: ir.AlignAt(p.align, int64(k.Size()))}
}

func (p *place) leafSpan(part leaf) ir.Span {
	return p.span(part.offset, lib.Cells[part.kind].Size())
}

func (l *lowerer) copyAggregate(to *place, from place, flags ir.Flags) {
	b := l.b
	flags |= ir.Copy
	parts := leaves(nil, to.typ, 0)
	if len(parts) > maxLeaves {
		l.eachWord(to.typ.Size(), func(k types.Kind, at func(ir.Pointer) ir.Pointer) {
			target := at(to.pointer)
			word := b.LoadIn(from.wordSpan(k), lib.Types[k], lib.Cells[k], at(from.pointer), flags)
			b.StoreIn(to.wordSpan(k), lib.Cells[k], target, word, flags)
		})
		return
	}
	loaded := l.each(len(parts), func(i int) *ir.Value {
		part := parts[i]
		return b.LoadIn(from.leafSpan(part), lib.Types[part.kind], lib.Cells[part.kind], b.Advance(from.pointer, part.offset), flags)
	})
	for i, part := range parts {
		b.StoreIn(to.leafSpan(part), lib.Cells[part.kind], b.Advance(to.pointer, part.offset), loaded[i], flags)
	}
}

// initialize runs the initializer of a private aggregate.
func (l *lowerer) initialize(p *place, v *ast.Var) {
	b := l.b
	if l.f.Regions[l.region(v)].Origin == ir.Literal {
		return
	}
	if len(v.Inits) > maxLeaves && hasConstantInits(v) {
		r := describe(v.Name, v.Type, ir.Literal)
		r.Init = l.image(v)
		l.copyAggregate(p, wholeAt(v.Type, b.Base(l.addRegion(r))), 0)
		return
	}
	if len(v.Inits) != 1 || !types.Same(v.Inits[0].X.Type, v.Type) {
		l.clearRest(p, v.Inits)
	}
	for _, init := range v.Inits {
		x := l.value(init.X)
		part := place{typ: init.X.Type.Plain(), pointer: b.Advance(p.pointer, init.Offset), align: ir.AlignAt(p.align, init.Offset)}
		l.storeFrom(&part, x, init.X)
	}
}

// clearRest zeroes at least what the initializers leave out.
func (l *lowerer) clearRest(p *place, inits []ast.Init) {
	b := l.b
	parts := leaves(nil, p.typ, 0)
	if len(parts) > maxLeaves {
		l.eachWord(p.typ.Size(), func(k types.Kind, at func(ir.Pointer) ir.Pointer) {
			b.StoreIn(p.wordSpan(k), lib.Cells[k], at(p.pointer), b.Int(ir.I32, 0), 0)
		})
		return
	}
	for _, part := range parts {
		for len(inits) > 0 && inits[0].Offset+inits[0].X.Type.Size() <= part.offset {
			inits = inits[1:]
		}
		if len(inits) == 0 || !covers(inits[0], part) {
			b.StoreIn(p.leafSpan(part), lib.Cells[part.kind], b.Advance(p.pointer, part.offset), l.f.Const(lib.Types[part.kind], 0), 0)
		}
	}
}

func covers(init ast.Init, part leaf) bool {
	t := init.X.Type
	end := init.Offset + int64(t.Lanes()*t.Lane().Size()) // an aggregate, with its padding, covers nothing
	return init.Offset <= part.offset && part.offset+int64(part.kind.Size()) <= end
}
