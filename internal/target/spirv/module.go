// Package spirv writes a checked OpenCL C program as a SPIR-V 1.4 module.
//
// It works from the typed tree, not the IR, so that a driver gets the vectors,
// functions and built-in calls of the source. It does not optimise: each
// variable lives in memory, as in the output of clang -O0.
package spirv

import (
	"encoding/binary"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc"
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/spv"
)

type id = spv.ID

type section []spv.Instruction

func (s *section) add(op spv.Op, typ, result id, args ...uint32) {
	*s = append(*s, spv.Instruction{Op: op, Type: typ, Result: result, Args: args})
}

type writer struct {
	program  *clc.Program
	fastMath bool
	widest   types.Kind // of the device's floating kinds
	exact    bool       // somewhere the source forbids fusing operations
	pos      source.Pos // for errors
	err      error

	capabilities                               map[uint32]bool
	strings, names, decorations, globals, code section

	typeOf    []id // by value; its length is the next ID
	interned  map[string]id
	records   map[*types.Record]*record
	statics   map[*ast.Var]id
	builtIns  map[uint32]id
	variables []id // outside functions
	callees   map[*ast.Func]id
	pending   []*ast.Func
	std       id

	*frame
}

// write returns the program's kernels, and all that they use, as a module.
// What SPIR-V cannot express is a [*lang.BuildError].
func write(p *clc.Program, fastMath bool, widest types.Kind) (*spv.Binary, error) {
	w := &writer{
		program: p, fastMath: fastMath, widest: widest, typeOf: []id{0}, capabilities: map[uint32]bool{}, interned: map[string]id{},
		records: map[*types.Record]*record{}, statics: map[*ast.Var]id{}, builtIns: map[uint32]id{}, callees: map[*ast.Func]id{},
	}
	w.need(spv.CapabilityAddresses, spv.CapabilityKernel, spv.CapabilityLinkage)
	w.std = w.newID(0)
	entries := make([]id, len(p.Kernels))
	for i, k := range p.Kernels {
		entries[i] = w.newID(0)
		w.function(k, entries[i], true)
		w.describeParams(k)
		if k.SubGroupSize != 0 {
			w.need(spv.CapabilitySubgroupDispatch)
		}
	}
	for i := 0; i < len(w.pending); i++ {
		w.function(w.pending[i], w.callees[w.pending[i]], false)
	}
	b := spv.Binary{Version: 140, Instructions: slices.Concat(w.header(entries), w.strings, w.names, w.decorations, w.globals, w.code)}
	b.Bound = id(len(w.typeOf))
	if b.Bound > spv.MaxID || slices.ContainsFunc(b.Instructions, func(in spv.Instruction) bool { return len(in.Args)+2 > spv.MaxOperands }) {
		w.fail("the program exceeds SPIR-V's limits of %d results, and of %d operands or bytes of a name in one instruction", spv.MaxID, spv.MaxOperands)
	}
	if w.err != nil {
		return nil, w.err
	}
	return &b, nil
}

// fail notes the first error. The caller goes on with any ID.
func (w *writer) fail(format string, args ...any) id {
	if w.err == nil {
		w.err = w.program.ErrorAt(w.pos, fmt.Sprintf(format, args...))
	}
	return 0
}

func (w *writer) header(entries []id) section {
	var s, modes section
	capabilities := slices.Sorted(maps.Keys(w.capabilities))
	for _, c := range capabilities {
		s.add(spv.OpCapability, 0, 0, c)
	}
	s.declareExtensions(capabilities)
	s.add(spv.OpExtInstImport, 0, w.std, spv.AppendString(nil, spv.OpenCLStd)...)
	s.add(spv.OpMemoryModel, 0, 0, spv.AddressingModelPhysical64, spv.MemoryModelOpenCL)
	for i, k := range w.program.Kernels {
		s.add(spv.OpEntryPoint, 0, 0, append(spv.AppendString([]uint32{spv.ExecutionModelKernel, entries[i]}, k.Name), w.variables...)...)
		for mode, size := range [...][3]int{spv.ExecutionModeLocalSize: k.WorkGroupSize, spv.ExecutionModeLocalSizeHint: k.WorkGroupSizeHint} {
			if size[0] != 0 {
				modes.add(spv.OpExecutionMode, 0, 0, entries[i], uint32(mode), uint32(size[0]), uint32(size[1]), uint32(size[2]))
			}
		}
		if k.SubGroupSize != 0 {
			modes.add(spv.OpExecutionMode, 0, 0, entries[i], spv.ExecutionModeSubgroupSize, uint32(k.SubGroupSize))
		}
		if w.exact {
			modes.add(spv.OpExecutionMode, 0, 0, entries[i], spv.ExecutionModeContractionOff)
		}
	}
	// Drivers look up built-in functions by the version of the language.
	version := uint32(102000)
	if w.capabilities[spv.CapabilityGenericPointer] || w.capabilities[spv.CapabilityGroups] || w.capabilities[spv.CapabilityGroupNonUniform] {
		version = 200000
	}
	modes.add(spv.OpSource, 0, 0, spv.SourceLanguageOpenCL_C, version)
	return append(s, modes...)
}

// describeParams keeps the signs of a kernel's integers, and const, in the
// strings that Khronos's LLVM translator uses for them.
func (w *writer) describeParams(k *ast.Func) {
	var names, qualifiers strings.Builder
	for _, p := range k.Params {
		t, star := p.Type, ""
		if t.Kind == types.Pointer {
			t, star = t.Elem, "*"
			if t.Qual&types.Const != 0 {
				qualifiers.WriteString("const")
			}
		}
		name := t.Plain().String()
		if t.Kind == types.Image {
			name = t.Shape.String()
		}
		names.WriteString(name + star + ",")
		qualifiers.WriteString(",")
	}
	if len(k.Params) > 0 {
		w.text("kernel_arg_type." + k.Name + "." + names.String())
		w.text("kernel_arg_type_qual." + k.Name + "." + qualifiers.String())
	}
}

func (w *writer) need(capabilities ...uint32) {
	for _, c := range capabilities {
		w.capabilities[c] = true
	}
}

func (w *writer) newID(typ id) id {
	w.typeOf = append(w.typeOf, typ)
	return id(len(w.typeOf) - 1)
}

// intern returns the result of an instruction that a section needs only once.
func (w *writer) intern(s *section, op spv.Op, typ id, args ...uint32) id {
	key := binary.LittleEndian.AppendUint64(nil, uint64(op)<<32|uint64(typ))
	for _, a := range args {
		key = binary.LittleEndian.AppendUint32(key, a)
	}
	result, ok := w.interned[string(key)]
	if !ok {
		result = w.newID(typ)
		w.interned[string(key)] = result
		s.add(op, typ, result, args...)
	}
	return result
}

func (w *writer) global(op spv.Op, typ id, args ...uint32) id {
	return w.intern(&w.globals, op, typ, args...)
}

func (w *writer) text(s string) id {
	return w.intern(&w.strings, spv.OpString, 0, spv.AppendString(nil, s)...)
}

func (w *writer) name(target id, name string) {
	if name != "" {
		w.names.add(spv.OpName, 0, 0, spv.AppendString([]uint32{target}, name)...)
	}
}

func (w *writer) decorate(target id, decoration ...uint32) {
	w.decorations.add(spv.OpDecorate, 0, 0, append([]uint32{target}, decoration...)...)
}

// line ties what follows to a place in the source, for the messages of faults.
// The file's folder stays out of the module.
func (w *writer) line(pos source.Pos) {
	if pos != 0 && pos != w.block.pos {
		p := w.program.Position(pos)
		w.block.pos = pos
		w.do(spv.OpLine, w.text(path.Base(p.File)), uint32(p.Line), uint32(p.Column))
	}
}
