package spirv

import (
	"errors"
	"slices"

	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/spv"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// Module is a module whose structure has been checked. It is safe for
// concurrent use.
type Module struct {
	Version      int // 140 for SPIR-V 1.4
	Capabilities []string
	Extensions   []string
	Kernels      []*ast.Func // without bodies
	Constants    []Constant
	// Initializers must be launched in this order, each on one work-item, once
	// for a built program and before any of its Kernels.
	Initializers []*ast.Func
	// Strict is set if an execution mode forbids fast math, and Denormals if one
	// also needs denormal numbers.
	Strict, Denormals bool

	binary       *spv.Binary
	size         int            // in bytes
	defs         map[spv.ID]int // the index of each result's instruction
	names        map[spv.ID]string
	memberNames  map[[2]uint32]string
	decorations  map[target][][]uint32 // each is a decoration and its operands
	refusals     map[int]error         // by instruction, why it cannot be translated
	refusal      error                 // why nothing can be
	types        map[spv.ID]*types.Type
	depths       map[spv.ID]int    // of types
	numbers      map[spv.ID]uint64 // the integer and bool constants
	byteChains   map[spv.ID]bool   // see countsBytes
	globals      []int             // the instructions that define something outside functions
	functions    map[spv.ID]*function
	entries      []*entry // in the order of Kernels
	initializers []*entry
}

// entry is an entry point.
type entry struct {
	name     string
	function spv.ID
	modes
}

// function is a function's instructions, by their indices.
type function struct {
	def    int
	params []int
	blocks []*block // none if it is imported

	searched bool // for printf
}

// block runs from its label to before end.
type block struct{ label, end int }

// Parse reads a module with the Kernel capability. The error for a valid
// module of another sort wraps [errors.ErrUnsupported].
func Parse(data []byte) (*Module, error) {
	b, err := spv.Decode(data)
	if err != nil {
		return nil, err
	}
	if b.Version < 100 || b.Version > 160 {
		return nil, unsupported("the module is SPIR-V %d.%d, and only 1.0 to 1.6 are supported", b.Version/100, b.Version%100/10)
	}
	mendNulls(b)
	m := &Module{
		Version: b.Version, binary: b, size: len(data), defs: map[spv.ID]int{}, names: map[spv.ID]string{},
		memberNames: map[[2]uint32]string{}, decorations: map[target][][]uint32{}, refusals: map[int]error{}, types: map[spv.ID]*types.Type{},
		depths: map[spv.ID]int{}, numbers: map[spv.ID]uint64{}, byteChains: map[spv.ID]bool{}, functions: map[spv.ID]*function{},
	}
	if err := m.checkIDs(); err != nil {
		return nil, err
	}
	if err := try(m.read); err != nil {
		return nil, err
	}
	return m, nil
}

//go:noinline
func (m *Module) at(index int) *spv.Instruction { return &m.binary.Instructions[index] }

// def returns the instruction that defines id, or an OpNop.
//
//go:noinline
func (m *Module) def(id spv.ID) *spv.Instruction {
	if i, ok := m.defs[id]; ok {
		return m.at(i)
	}
	return &spv.Instruction{}
}

// checkIDs holds each instruction to the grammar, and checks that each ID is
// defined once. It notes the terms that are refused.
func (m *Module) checkIDs() error {
	known := true // an unknown instruction may define anything
	for i, in := range m.binary.Instructions {
		known = known && in.Op.Known()
		if _, again := m.defs[in.Result]; again {
			return errs.Errorf("the module is damaged: it defines %%%d twice", in.Result)
		} else if in.Result != 0 {
			m.defs[in.Result] = i
		}
	}
	return m.binary.Walk(func(i int, operands []spv.Operand) error {
		op := m.at(i).Op
		m.refuse(i, judge(operands))
		for _, o := range operands {
			if !o.Kind.IsID() || !known || op == spv.OpName || op == spv.OpDecorate {
				continue
			}
			if _, ok := m.defs[o.Words[0]]; !ok {
				return errs.Errorf("the module is truncated or damaged: nothing defines the %%%d of the %v on line %d", o.Words[0], op, spv.Line(i))
			}
		}
		return nil
	})
}

// preamble lists the instructions outside functions that other steps read, or
// that are only for debuggers.
var preamble = []spv.Op{
	spv.OpCapability, spv.OpExtension, spv.OpExtInstImport, spv.OpMemoryModel, spv.OpEntryPoint, spv.OpExecutionMode, spv.OpExecutionModeId,
	spv.OpDecorate, spv.OpDecorateId, spv.OpDecorateString, spv.OpMemberDecorate, spv.OpMemberDecorateString,
	spv.OpDecorationGroup, spv.OpGroupDecorate, spv.OpGroupMemberDecorate,
	spv.OpNop, spv.OpString, spv.OpSource, spv.OpSourceContinued, spv.OpSourceExtension, spv.OpModuleProcessed,
	spv.OpLine, spv.OpNoLine, spv.OpExtInst,
}

func (m *Module) read() {
	m.readHeader()
	m.readDecorations()
	for i := 0; i < len(m.binary.Instructions); i++ {
		switch in := m.at(i); in.Op {
		case spv.OpFunction:
			i = m.readFunction(i)
		case spv.OpName:
			m.names[in.Args[0]], _ = spv.CutString(in.Args[1:])
		case spv.OpMemberName:
			m.memberNames[[2]uint32(in.Args)], _ = spv.CutString(in.Args[2:])
		case spv.OpTypeForwardPointer:
			m.readGlobal(i)
		default:
			if slices.Contains(preamble, in.Op) {
				continue
			} else if in.Result != 0 {
				m.readGlobal(i)
			} else if m.refusal == nil {
				m.refusal = unsupported("the instruction %v is not supported on this device", in.Op)
			}
		}
	}
	m.readEntries()
}

// readHeader refuses what is not for a 64-bit OpenCL device.
func (m *Module) readHeader() {
	var model []uint32
	for i, in := range m.binary.Instructions {
		switch in.Op {
		case spv.OpCapability:
			m.refusal = errs.First(m.refusal, m.refusals[i])
			lists.Push(&m.Capabilities, spv.KindCapability.Name(in.Args[0]))
		case spv.OpExtension:
			name, _ := spv.CutString(in.Args)
			lists.Push(&m.Extensions, name)
			if !knownExtensions.has(name) {
				m.refusal = errs.First(m.refusal, unsupported("the extension %q is not supported on this device", name))
			}
		case spv.OpMemoryModel:
			model = in.Args
		}
	}
	switch {
	case model == nil:
		fail(errors.New("the module is truncated or damaged: it has no memory model"))
	case model[1] != spv.MemoryModelOpenCL || !lists.Contains(m.Capabilities, "Kernel"):
		fail(unsupported("the module is a shader for Vulkan or OpenGL, not a kernel for OpenCL"))
	case model[0] != spv.AddressingModelPhysical64:
		fail(unsupported("the module's addressing is %s, and only Physical64 is supported; compile it for spir64",
			spv.KindAddressingModel.Name(model[0])))
	}
}

func (m *Module) readGlobal(i int) {
	if in := m.at(i); in.Type == 0 {
		m.readType(in)
	} else {
		m.readConstant(in)
		if m.countsBytes(in) {
			m.byteChains[in.Result] = true
		}
	}
	m.refuseConstructorList(m.at(i).Result)
	lists.Push(&m.globals, i)
}

// readFunction returns the index of the function's end.
func (m *Module) readFunction(start int) int {
	f := &function{def: start}
	var open *block
	for i := start + 1; i < len(m.binary.Instructions); i++ {
		switch op := m.at(i).Op; {
		case op == spv.OpFunctionEnd && open == nil:
			m.functions[m.at(start).Result] = f
			return i
		case op == spv.OpFunctionParameter && f.blocks == nil:
			lists.Push(&f.params, i)
		case op == spv.OpLabel && open == nil:
			open = &block{label: i}
			f.blocks = append(f.blocks, open)
		case op == spv.OpLine || op == spv.OpNoLine || op == spv.OpExtInst:
		case open == nil || op == spv.OpLabel || op == spv.OpFunction || op == spv.OpFunctionEnd:
			damaged("the %v on line %d is out of place", op, spv.Line(i))
		case op >= spv.OpBranch && op <= spv.OpUnreachable:
			open.end, open = i+1, nil
		}
	}
	fail(errors.New("the module is truncated: it ends within a function"))
	return 0
}

// text returns the string that id names.
func (m *Module) text(id spv.ID) string {
	if in := m.def(id); in.Op == spv.OpString || in.Op == spv.OpExtInstImport {
		s, _ := spv.CutString(in.Args)
		return s
	}
	return ""
}
