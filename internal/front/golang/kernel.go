package golang

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/cleat-go/cleat/internal/front/golang/code"
	"github.com/cleat-go/cleat/internal/lang"
)

// A kernel is the state of one kernel's translation.
type kernel struct {
	*translator
	out   *code.Func
	block []*code.Stmt // being written
	pos   token.Pos    // being translated
	frame *frame
	loop  *loop
	// returning is set while a return statement assigns its results.
	returning *results

	names, size int
	tags        int64
	active      map[ast.Node]int // how often each function is among the calls that led here
	tables      map[*types.Var]value
	functions   map[*types.Func]*target

	objects, writes []*node
	byteArguments   []*node
	safeViews       map[ast.Expr]bool
	later           []func()

	mixes       bool // its bases are mixed
	needsMixing bool

	// What proofs go by; see proof.go.
	terms       map[string]term
	memories    map[string]*node       // of each variable
	firsts      map[*types.Var]operand // what each integer variable last started as
	counters    *counter
	indexChecks map[*code.Stmt]*indexCheck
	loopsAlone  map[*code.Stmt]loopAlone

	locals      []groupMemory
	barriers    []barrier // so far
	stopsGroups bool      // a barrier is in a loop that a panic could make endless
	recasts     bool      // a slice has become a pointer to an array
	// atBuildTime says that this computes a table, so it keeps to what Go computes on amd64.
	atBuildTime bool
}

// groupMemory is local memory, which must start as zeros.
type groupMemory struct {
	address, count string
	elem           types.Type
}

// abandoned is the panic that ends a kernel's translation, after a refusal.
type abandoned struct{}

func (t *translator) newKernel(name string, pos token.Pos) *kernel {
	return &kernel{
		translator: t, out: &code.Func{Pos: t.program.Position(pos)}, pos: pos, frame: newFrame(name),
		active: map[ast.Node]int{}, tables: map[*types.Var]value{}, functions: map[*types.Func]*target{},
		safeViews: map[ast.Expr]bool{}, terms: map[string]term{}, firsts: map[*types.Var]operand{}, memories: map[string]*node{}, indexChecks: map[*code.Stmt]*indexCheck{}, loopsAlone: map[*code.Stmt]loopAlone{},
	}
}

// translate returns what write makes of a new kernel, with mixed bases if it needs them.
func (t *translator) translate(name string, pos token.Pos, write func(*kernel)) *code.Func {
	k := t.newKernel(name, pos)
	k.attempt(write)
	if k.needsMixing {
		k = t.newKernel(name, pos)
		k.mixes = true
		k.attempt(write)
	}
	return k.out
}

// attempt runs a translation. What follows a refusal may not make sense, and then fails quietly.
func (k *kernel) attempt(write func(*kernel)) {
	before := k.refusals
	defer func() {
		if p := recover(); p != nil && k.refusals == before && !k.needsMixing && k.ctx.Err() == nil {
			k.refuse("cleat failed to translate this, which is a bug of cleat's: %v", p)
		}
	}()
	write(k)
}

func (t *translator) kernel(decl *ast.FuncDecl, fn *types.Func) *code.Func {
	return t.translate(decl.Name.Name, decl.Name.Pos(), func(k *kernel) {
		if !k.isKernel(decl, fn) {
			return
		}
		var args []value
		var params []func() string
		for i := range fn.Signature().Params().Len() {
			arg, declare := k.parameter(fn.Signature().Params(), i)
			args, params = append(args, arg), append(params, declare)
		}
		lengths := k.block
		k.block = nil
		k.frame.node = decl
		k.run(decl, fn.Signature(), args)
		k.resolveFlow()
		diverges := k.mayDiverge()
		k.block = k.proveLoops(k.block)
		k.pos = decl.Name.Pos()
		switch {
		case diverges:
			k.stopsGroups = false
			k.meetAtOneBarrier(onDrivers)
		case len(k.barriers) > 0:
			k.meetAtOneBarrier(onPoCL)
		}
		k.finish(decl.Name.Name, params, lengths, decl.Body.Rbrace)
	})
}

// isKernel refuses a marked function that cannot be launched.
func (k *kernel) isKernel(decl *ast.FuncDecl, fn *types.Func) bool {
	if fn == nil || decl.Name.Name == "_" || decl.Name.Name == "init" {
		k.refuse("a kernel needs a name of its own")
		return false
	}
	if !k.reach(fn) {
		return false
	}
	switch sig := fn.Signature(); {
	case sig.Recv() != nil:
		k.refuse("a method cannot be a kernel; mark a function that takes the receiver as a parameter and calls it")
	case sig.TypeParams().Len() > 0:
		k.refuse("a kernel has no type parameters; mark a function for each type, which calls this one")
	case sig.Results().Len() > 0:
		k.refuse("a kernel has no results; write them to a slice")
	case sig.Params().Len() == 0 || KernName(sig.Params().At(0).Type()) != "Item":
		k.refuse("a kernel's first parameter is a kern.Item")
	case sig.Variadic():
		k.refuse("a kernel cannot be variadic; take a slice")
	case decl.Body == nil:
		k.refuse("a kernel needs a body")
	default:
		return true
	}
	return false
}

// parameter returns the argument for a kernel's parameter. Its declaration in C is known
// only once the kernel has been walked.
func (k *kernel) parameter(params *types.Tuple, i int) (arg value, declare func() string) {
	v := params.At(i)
	t, name, none := v.Type(), v.Name(), func() string { return "" }
	if name == "" || name == "_" {
		name = fmt.Sprint("arg", i)
		for taken := true; taken; {
			taken = false
			for other := range params.Variables() {
				if other.Name() == name {
					name, taken = name+"_", true
				}
			}
		}
	}
	k.pos = v.Pos()
	c := lang.GoParamPrefix + lang.EscapeGoName(name)
	_, isSlice := t.Underlying().(*types.Slice)
	switch {
	case i == 0:
		return k.zero(t), none
	case isHandle(t):
		return k.handleParameter(t, name, c)
	case KernName(t) == "Sampler":
		c = lang.GoSamplerPrefix + lang.EscapeGoName(name)
		fallthrough
	case k.isPlain(t):
		return value{typ: t, c: c, stable: true}, func() string { return k.ctype(t) + " " + c + ", " }
	case isSlice && k.isPlain(elemOf(t)):
		return k.sliceParameter(t, name, c)
	case !k.supports(t):
	case isSlice:
		k.refuse("%s has elements of type %s, which holds pointers or is empty; pass one flat slice, and indices into it", name, k.typeName(elemOf(t)))
	default:
		k.refuse("%s is passed by value, and its type %s holds pointers or is empty; %s", name, k.typeName(t), insteadOfParameter(t))
	}
	return k.zero(t), none
}

func insteadOfParameter(t types.Type) string {
	switch t.Underlying().(type) {
	case *types.Pointer:
		return "pass what it points to, or a slice of one element"
	case *types.Signature:
		return "mark a kernel for each function, which passes it to a helper"
	case *types.Basic:
		return "pass a []byte"
	}
	return "pass each slice as a parameter of its own, and put them together in the kernel"
}

func (k *kernel) sliceParameter(t types.Type, name, c string) (value, func() string) {
	elem, where := elemOf(t), global
	if KernName(t) == "Local" {
		where = local
	}
	memory, given := k.newMemory(name, where), lang.GoLengthPrefix+lang.EscapeGoName(name)
	length := k.stableAs(name+"_len", expression(intType, fmt.Sprintf("GO_LEN(%s, %s)", c, given)))
	k.memories[c] = memory
	if where == global && alignOf(elem) == 1 {
		k.byteArguments = append(k.byteArguments, memory)
	}
	if _, isNumber := elem.Underlying().(*types.Basic); where == global && (!isNumber || is(elem, types.IsComplex)) {
		k.effect("GO_ALIGNED(%s)", c)
	}
	if where == local {
		k.locals = append(k.locals, groupMemory{c, length.c, elem})
	}
	base := value{typ: elem, c: c, stable: true, points: memory}
	return sliceOf(t, base, boolValue(true), length, length), func() string {
		return fmt.Sprintf("%s%s, long %s, ", k.pointerType(memory, elem), c, given)
	}
}

// finish puts the block that was written between what starts and ends every kernel.
func (k *kernel) finish(name string, params []func() string, lengths []*code.Stmt, end token.Pos) {
	var header strings.Builder
	for _, declare := range params {
		header.WriteString(declare())
	}
	k.out.Header = fmt.Sprintf("kernel void %s%s(%sGO_FAULT_PARAM)", lang.GoKernelPrefix, lang.EscapeGoName(name), &header)

	body := k.block
	k.block = lengths
	begin := k.effect("GO_BEGIN")
	if k.stopsGroups {
		k.effect("GO_BEGIN_GROUP")
	}
	for _, m := range k.locals {
		word := map[int64]string{1: "uchar", 2: "ushort", 4: "uint", 8: "ulong"}[alignOf(m.elem)]
		k.effect("GO_ZERO_LOCAL(%s, %s, %s * %d)", word, m.address, m.count, sizeOf(m.elem))
	}
	if len(k.locals) > 0 {
		k.effect("GO_ZEROED")
	}
	k.block = append(k.block, body...)
	k.pos = end
	k.effect("go_end:; GO_END(%s)", code.Quote(name))
	k.out.Body = k.block
	k.out.Prune()
	begin.Text = "GO_BEGIN(" + k.awaited() + ")"
	k.out.Body = settleChecks(k.out.Body)
}
