package interp

import (
	"sync/atomic"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

type opcode uint8

const (
	opEval  opcode = iota // dst = eval(a, b, c)
	opMove                // dst = a
	opJump                // to dst
	opSkip                // to dst unless a
	opQuery               // a question about a region or an address
	opAccess
	opCheck
	opBarrier
	opTake // dst = the item's result of a collective operation
	opReturn
	opCall  // to dst, with the place to return to in c
	opBack  // to a
	opCount // adds one to counts[dst]

	// The commonest cases of opEval, which are worth sparing a call.
	opAdd32
	opAdd64
	opMul32
	opMul64
	opLess32
	opSExt
	opFAdd32
	opFSub32
	opFMul32
)

var shortcuts = [...]struct {
	op   ir.Op
	arg  ir.Type
	code opcode
}{
	{ir.OpAdd, ir.I32, opAdd32}, {ir.OpAdd, ir.I64, opAdd64},
	{ir.OpMul, ir.I32, opMul32}, {ir.OpMul, ir.I64, opMul64},
	{ir.OpLtS, ir.I32, opLess32}, {ir.OpSExt, ir.I32, opSExt},
	{ir.OpFAdd, ir.F32, opFAdd32}, {ir.OpFSub, ir.F32, opFSub32}, {ir.OpFMul, ir.F32, opFMul32},
}

// evalCode returns the instruction that computes v.
func evalCode(v *ir.Value) opcode {
	for _, s := range &shortcuts {
		if s.op == v.Op && s.arg == v.Args[0].Type {
			return s.code
		}
	}
	return opEval
}

// instr is an instruction. Its operands are registers, which hold a value's
// bits, zero-extended.
type instr struct {
	op              opcode
	dst, a, b, c, d int32
	eval            ir.EvalFunc
	value           *ir.Value
}

// The first registers hold the answers to the work-item functions. The
// argument words follow.
const (
	regZero = iota
	regQueries
	regWords = regQueries + 3*int32(ir.NumOps)
)

func queryRegister(op ir.Op, dim int) int32 { return regQueries + 3*int32(op) + int32(dim) }

// program is a function as a flat list of instructions.
type program struct {
	fn        *ir.Func
	code      []instr
	registers []uint64 // their first contents: the constants
	barriers  bool
	counts    []*atomic.Int64
	// Registers from keptFrom up to keptTo may be alive at a barrier.
	keptFrom, keptTo int32
}

type assembler struct {
	program
	register []int32 // by value; 0 until it has one
	jumps    []int   // instructions whose dst is still a block's ID
	counter  Counter // may be nil
	link     int32   // see [callee]; 0 in the kernel
	passed   []int32 // see passing
}

func assemble(f *ir.Func, counter Counter) (*program, error) {
	f, resumes := withStops(f)
	a := &assembler{counter: counter, register: make([]int32, f.NumValues())}
	a.barriers = len(resumes) > 0
	a.fn, a.registers = f, make([]uint64, int(regWords)+f.NumWords())
	a.keptFrom = int32(len(a.registers))
	if len(resumes) > 0 { // what is alive there gets its registers first, so that one copy saves it all
		live, crowded := f.Live()
		for _, v := range crowded {
			a.reg(v)
		}
		for _, b := range resumes {
			for _, v := range live[b.ID] {
				a.reg(v)
			}
		}
	}
	a.keptTo = int32(len(a.registers))

	if err := a.function(f); err != nil {
		return nil, err
	}
	err := a.callees()
	p := a.program
	return &p, err
}

// function adds the code of the kernel or of a callee.
func (a *assembler) function(f *ir.Func) error {
	starts := make([]int32, f.NumBlocks())
	for i, b := range f.Blocks {
		starts[b.ID] = int32(len(a.code))
		for _, v := range b.Values {
			if err := a.value(v); err != nil {
				return err
			}
		}
		var next *ir.Block
		if i+1 < len(f.Blocks) {
			next = f.Blocks[i+1]
		}
		a.terminator(b, next)
	}
	for _, i := range a.jumps {
		a.code[i].dst = starts[a.code[i].dst]
	}
	a.jumps = nil
	return nil
}

//go:noinline
func (a *assembler) fresh(bits uint64) int32 {
	a.registers = append(a.registers, bits)
	return int32(len(a.registers) - 1)
}

// reg returns the register of v. That of a copying load is followed by one
// with a bit for each byte that is undefined.
func (a *assembler) reg(v *ir.Value) int32 {
	switch {
	case v.Op == ir.OpArg:
		return regWords + int32(v.Aux)
	case isWorkItemQuery(v.Op):
		return queryRegister(v.Op, int(v.Aux))
	case a.register[v.ID] != 0:
	case v.IsConst():
		a.register[v.ID] = a.fresh(v.Aux)
	default:
		a.register[v.ID] = a.fresh(0)
		if isCopyingLoad(v) {
			a.fresh(0)
		}
	}
	return a.register[v.ID]
}

func isWorkItemQuery(op ir.Op) bool  { return op == ir.OpWorkDim || op.Is(ir.GridQuery) }
func isCopyingLoad(v *ir.Value) bool { return v.Op == ir.OpLoad && v.Flags&ir.Copy != 0 }

func (a *assembler) value(v *ir.Value) error {
	in := instr{value: v, eval: v.Eval()}
	ready := v.Op == ir.OpPhi || v.Op == ir.OpArg || isWorkItemQuery(v.Op) // its register is set elsewhere
	switch {
	case v.IsMark() && a.counter != nil:
		in.op, in.dst = opCount, int32(len(a.counts))
		a.counts = append(a.counts, a.counter(a.fn.Position(v.Pos)))
	case ready || v.Op == ir.OpFence:
		return nil
	case v.Op == ir.OpCall, v.Op == ir.OpResult, v.Op == ir.OpParam, v.Op == ir.OpReturn:
		a.pass(v)
		return nil
	case in.eval != nil:
		in.op = evalCode(v)
	case v.Op.IsAccess():
		in.op = opAccess
	case v.Op == ir.OpCheck:
		in.op = opCheck
	case v.Op == ir.OpBarrier:
		in.op = opBarrier
	case ir.IsCollective(v):
		in.op = opTake
	case v.Op.Is(ir.RegionQuery):
		in.op = opQuery
	default:
		return errs.Errorf("%s: cannot interpret the operation %v", a.fn.Name, v.Op)
	}
	var args [4]int32
	for i, arg := range v.Args {
		args[i] = a.reg(arg)
	}
	in.a, in.b, in.c, in.d = args[0], args[1], args[2], args[3]
	if v.Type != ir.Void {
		in.dst = a.reg(v)
	}
	a.emit(in)
	return nil
}

func (a *assembler) terminator(b, next *ir.Block) {
	switch len(b.Succs) {
	case 0:
		end := instr{op: opReturn}
		if a.link != 0 {
			end = instr{op: opBack, a: a.link}
		}
		a.emit(end)
	case 1:
		a.edge(b, b.Succs[0], next)
	default:
		skip := len(a.code)
		a.emit(instr{op: opSkip, a: a.reg(b.Cond)})
		a.edge(b, b.Succs[0], nil)
		a.code[skip].dst = int32(len(a.code))
		a.edge(b, b.Succs[1], next)
	}
}

// edge sets the phis of s as if at once, and goes there. Only opJump goes
// backwards, so opSkip need not look for a stop.
func (a *assembler) edge(b, s, next *ir.Block) {
	var late [][2]int32
	if phis := s.Phis(); len(phis) > 0 {
		i := s.PredIndex(b)
		for _, phi := range phis {
			arg := phi.Args[i]
			if arg == phi {
				continue
			}
			src := a.reg(arg)
			if arg.Op == ir.OpPhi && arg.Block == s {
				src = a.fresh(0)
				a.move(src, a.reg(arg))
			}
			late = append(late, [2]int32{a.reg(phi), src})
		}
	}
	for _, m := range late {
		a.move(m[0], m[1])
	}
	if s != next {
		lists.Push(&a.jumps, len(a.code))
		a.emit(instr{op: opJump, dst: s.ID})
	}
}

//go:noinline
func (a *assembler) emit(in instr) { a.code = append(a.code, in) }
