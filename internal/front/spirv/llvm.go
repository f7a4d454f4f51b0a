package spirv

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/spv"
)

// LLVM has two writers of SPIR-V: Khronos's translator, and its own back end.
// This file reads what they write against the specification.

// The numbers that Khronos has given them.
const (
	llvmTranslator = 6
	llvmBackEnd    = 43
)

func (m *Module) generator() uint32 { return m.binary.Generator >> 16 }

// mendNulls drops the second copy of its type that the back end gives some null
// constants.
func mendNulls(b *spv.Binary) {
	for i, in := range b.Instructions {
		if in.Op == spv.OpConstantNull && slices.Equal(in.Args, []uint32{in.Type}) {
			b.Instructions[i].Args = nil
		}
	}
}

// countsBytes reports whether a constant is an access chain whose last index is
// an offset in bytes. LLVM holds &array[1] so, and its writers may leave out the
// cast of the base. The back end also puts a zero first. In a valid module such
// a chain would have another type.
func (m *Module) countsBytes(in *spv.Instruction) bool {
	if in.Op != spv.OpSpecConstantOp || !isStepped(spv.Op(in.Args[0])) {
		return false
	}
	base, result, indices := m.types[m.def(in.Args[1]).Type], m.typeOf(in.Type), in.Args[2:]
	if base == nil || base.Kind != types.Pointer || result.Kind != types.Pointer || result.Elem.Kind != types.UChar {
		return false
	}
	from := base.Elem
	first, known := m.numbers[indices[0]]
	switch {
	case len(indices) == 1:
		return from.Kind != types.UChar
	case len(indices) > 2 || !known || first != 0:
		return false
	case from.Kind != types.Struct:
		return from.Elem == nil || from.Elem.Kind != types.UChar
	}

	// In a struct, the offset may happen to be the index of a byte elsewhere.
	n, fields := m.numbers[indices[1]], from.Record.Fields
	if n >= uint64(len(fields)) || fields[n].Type.Kind != types.UChar {
		return true
	}
	if index := m.defs[in.Result]; fields[n].Offset != int64(n) && m.generator() == llvmBackEnd {
		m.refuse(index, unsupported("line %d could mean member %d of a struct or byte %[2]d, since LLVM's back end writes both alike; "+
			"make the module with llvm-spirv", spv.Line(index), n))
	}
	return false
}

// retyped returns v as a t, if both are pointers. The writers guess what each
// pointer points to, and do not always cast where two guesses meet.
//
//go:noinline
func retyped(t *types.Type, v *value) *value {
	if t.Kind != types.Pointer || v.typ.Kind != types.Pointer || t.Name == v.typ.Name {
		return v
	}
	return written(t, "(("+t.Name+")"+v.text+")")
}

// isMaskOf reports whether mask is an integer with one bit for each of a vector's
// bools. LLVM's optimiser casts between the two.
func isMaskOf(mask, bools *types.Type) bool {
	return bools.Lane() == types.Bool && mask.Kind.IsInteger() && 8*mask.Size() == int64(bools.Lanes())
}

func packMask(t *types.Type, bools *value) *value {
	bits := make([]string, bools.typ.Lanes())
	for i := range bits {
		bits[i] = fmt.Sprintf("(%s%s & %d)", bools.text, component(uint64(i)), 1<<i)
	}
	return result(t, strings.Join(bits, " | "))
}

func unpackMask(t *types.Type, mask *value) *value {
	lanes := make([]string, t.Lanes())
	for i := range lanes {
		lanes[i] = fmt.Sprintf("-(%s >> %d & 1)", mask.text, i)
	}
	return vector(t, lanes)
}

// refuseConstructorList fails on the back end's form of initializers.
func (m *Module) refuseConstructorList(id spv.ID) {
	if name, _ := m.imports(id); name == "llvm.global_ctors" {
		fail(unsupported("the module lists its constructors in llvm.global_ctors, where nothing runs them; " +
			"make it with llvm-spirv, which gives them the execution mode Initializer"))
	}
}
