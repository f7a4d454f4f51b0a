package spirv

import (
	"slices"

	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/constant"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/spv"
)

// integer returns the scalar with the given bits, or a vector of copies of it.
func (w *writer) integer(t *types.Type, bits uint64) id {
	if t.Kind == types.Vector {
		return w.global(spv.OpConstantComposite, w.typ(t), slices.Repeat([]id{w.integer(t.Elem, bits)}, t.Lanes())...)
	}
	return w.global(spv.OpConstant, w.typ(t), spv.Literal(bits, t.Kind.Size())...)
}

func (w *writer) word(n uint32) id { return w.integer(intType, uint64(n)) }

func (w *writer) null(t *types.Type) id { return w.global(spv.OpConstantNull, w.typ(t)) }

// constant returns a value whose lanes are encoded as in an [ast.Const].
func (w *writer) constant(t *types.Type, lanes ...uint64) id {
	switch k := t.Kind; {
	case k == types.Vector:
		parts := make([]id, len(lanes))
		for i, lane := range lanes {
			parts[i] = w.constant(t.Elem, lane)
		}
		return w.global(spv.OpConstantComposite, w.typ(t), parts...)
	case k == types.Sampler:
		const linear = 0x20
		w.need(spv.CapabilityLiteralSampler)
		return w.global(spv.OpConstantSampler, w.typ(t), min(uint32(lanes[0]>>1&7), 4), uint32(lanes[0]&1), uint32(lanes[0]&linear/linear))
	case k == types.Pointer && lanes[0] != 0:
		return w.global(spv.OpSpecConstantOp, w.typ(t), uint32(spv.OpConvertUToPtr), w.integer(sizeType, lanes[0]))
	case k == types.Pointer || k == types.Event:
		return w.null(t)
	case k.IsFloat():
		return w.integer(t, constant.Bits(k, lanes[0]))
	}
	return w.integer(t, lanes[0])
}

// static returns the variable for one that is not private, or that holds the
// constant initializer of one that is.
func (w *writer) static(v *ast.Var) id {
	if known, ok := w.statics[v]; ok {
		if known == 0 {
			return w.fail("SPIR-V cannot express an initializer that leads back to '%s'", v.Name)
		}
		return known
	}
	w.statics[v] = 0
	space := v.Type.Space
	if space <= lang.Private {
		space = lang.Constant
	}
	args := []uint32{classes[space]}
	if space != lang.Local {
		args = append(args, w.initializer(v))
	}
	result := w.variable(w.pointerType(v.Type, space), args...)
	w.statics[v] = result
	w.decorate(result, spv.DecorationAlignment, uint32(v.Type.Align()))
	if space == lang.Constant {
		w.decorate(result, spv.DecorationConstant)
	}
	if !v.IsString {
		w.name(result, v.Name)
	}
	return result
}

func (w *writer) variable(pointer id, args ...uint32) id {
	result := w.newID(pointer)
	w.globals.add(spv.OpVariable, pointer, result, args...)
	w.variables = append(w.variables, result)
	return result
}

// image is the first bytes of a variable. The addresses in it have their
// offsets there, and their variables here.
type image struct {
	data  []byte
	bases map[int64]*ast.Var
}

func (w *writer) initializer(v *ast.Var) id {
	m := image{bases: map[int64]*ast.Var{}}
	m.data = constant.Bytes(v, func(offset int64, base *ast.Var) uint64 {
		m.bases[offset] = base // even a number replaces an address
		if base == nil {
			delete(m.bases, offset)
		}
		return 0
	})
	result := w.decode(m, v.Type, 0)
	if len(m.bases) > 0 {
		w.fail("SPIR-V cannot express the address within a union in the initializer of '%s'", v.Name)
	}
	return result
}

// decode returns the constant at an offset, and takes the addresses that it
// uses out of m.
func (w *writer) decode(m image, t *types.Type, at int64) id {
	var parts []id
	switch {
	case at >= int64(len(m.data)) && t.IsAggregate() || t.Size() == 0:
		return w.null(t)
	case t.IsRecord():
		for _, f := range w.record(t.Record).fields {
			parts = append(parts, w.decode(m, f.Type, at+f.Offset))
		}
	case t.Len > spv.MaxOperands-2:
		return w.fail("an initialised array exceeds SPIR-V's limit of %d elements", spv.MaxOperands-2)
	case t.Kind == types.Array || t.Kind == types.Vector:
		for i := range t.Len {
			parts = append(parts, w.decode(m, t.Elem, at+i*t.Elem.Size()))
		}
	default:
		end := int64(len(m.data))
		bits := constant.Load(m.data[min(at, end):min(at+t.Size(), end)])
		if base := m.bases[at]; base != nil && t.Kind == types.Pointer {
			delete(m.bases, at)
			return w.addressConstant(t, base, bits)
		} else if t.Kind.IsArithmetic() {
			return w.integer(t, bits)
		}
		return w.constant(t, bits)
	}
	return w.global(spv.OpConstantComposite, w.typ(t), parts...)
}

func (w *writer) addressConstant(t *types.Type, base *ast.Var, offset uint64) id {
	p, space := w.static(base), base.Type.Space
	step := func(op spv.Op, typ id, more ...id) {
		if w.typeOf[p] != typ || more != nil {
			p = w.global(spv.OpSpecConstantOp, typ, append([]uint32{uint32(op), p}, more...)...)
		}
	}
	if offset != 0 {
		step(spv.OpBitcast, w.pointerType(byteType, space))
		step(spv.OpPtrAccessChain, w.pointerType(byteType, space), w.integer(sizeType, offset))
	}
	step(spv.OpBitcast, w.pointerType(t.Elem, space))
	step(spv.OpPtrCastToGeneric, w.typ(t))
	return p
}
