// Package lower turns one kernel of a checked program into IR.
//
// Calls are inlined as they are met, unless a [plan] keeps them. A scalar, vector or
// pointer whose address is never taken lives in IR variables, one for each component;
// everything else lives in a region, which the copies of its function share if they
// are inlined in the same one.
package lower

import (
	"cmp"

	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/lib"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/lang"
)

// The limits on one kernel.
const (
	MaxValues       = 1 << 19   // IR values
	MaxSteps        = 1 << 23   // expressions and statements, in all the copies of their functions
	MaxDepth        = 50_000    // expressions and statements within each other, across calls
	MaxPrivateBytes = 4 << 20   // of all its private variables
	MaxStaticBytes  = 128 << 20 // of all its local, constant and global variables
)

// Config adjusts the IR.
type Config struct {
	FastMath      bool
	ExactDivision bool // even with FastMath
	// Uninitialised keeps each variable that has no initializer in memory,
	// where a checking engine can see it read before it is written.
	Uninitialised bool
	// Marks puts a mark before each statement; see [ir.Builder.Mark].
	Marks bool
	// Inline inlines every call, whatever that costs.
	Inline bool
}

// value is a C value as IR; see [lib.Value]. An aggregate's is its address.
type value = lib.Value

type lowerer struct {
	cfg    Config
	log    *source.Log
	kernel *ir.Func
	f      *ir.Func // the kernel, or the callee that is being built
	b      *ir.Builder
	env    lib.Env

	survey       *survey // nil but for CheckReach
	subGroupSize int     // that the kernel requires; 0 for any

	*frame
	dead  bool   // the current block cannot be reached
	old   *place // what ast.Old reads
	prior value  // what it read
	depth int
	steps int
	built int // the size of the functions that are finished
	callees

	regions                   map[*ast.Var]int
	private, staged           map[*ast.Var]int // of this function: its variables, and the arguments that it copies
	temporaries               map[*ast.Expr]int
	unfilled                  []*ast.Var // their regions still need their Init
	privateBytes, staticBytes int64
	slab                      value
}

// frame is one inlined call.
type frame struct {
	slots               []place // by Var.Index; without a type until first used
	result              place
	exit                *ir.Block // nil until a return needs it
	onBreak, onContinue *ir.Block
	meetings            int // those of env when the innermost loop began
	labels              map[*ast.Stmt]*ir.Block
}

// Kernel returns the finished IR of k. It must be called within log.Run; it
// reports only limits, which are fatal.
func Kernel(unit *ast.Unit, k *ast.Func, log *source.Log, cfg Config) *ir.Func {
	return build(unit, k, log, cfg, nil)
}

func build(unit *ast.Unit, k *ast.Func, log *source.Log, cfg Config, s *survey) *ir.Func {
	follow := func(p *plan) *lowerer {
		l := buildKernel(unit, k, log, cfg, s, callees{plan: p})
		if l.outgrown() {
			l = buildKernel(unit, k, log, cfg, s, callees{plan: p, large: true})
		}
		l.finish()
		return l
	}
	if cfg.Inline {
		return follow(nil).kernel
	}
	l := follow(newPlan(k, false))
	if callsMayExchange(l.kernel) {
		l = follow(newPlan(k, true))
	}
	if s == nil { // all that a survey looks for is inlined
		l.buildCallees()
	}
	return l.kernel
}

func buildKernel(unit *ast.Unit, k *ast.Func, log *source.Log, cfg Config, s *survey, c callees) *lowerer {
	f, set := ir.NewFunc(k.Name), log.Set
	f.GroupSize = k.WorkGroupSize
	f.Locate = func(p ir.Pos) lang.Position { return set.Position(source.Pos(p)) }
	l := &lowerer{cfg: cfg, log: log, kernel: f, callees: c, regions: map[*ast.Var]int{}, survey: s, subGroupSize: k.SubGroupSize}
	l.numbers = map[*ast.Func]uint64{}
	l.begin(f)
	l.placeStatics(unit)
	args := make([]value, len(k.Params))
	for i, v := range k.Params {
		args[i] = l.parameter(v)
	}
	l.inline(k, args, nil, place{})
	return l
}

// begin starts on the kernel or a callee.
func (l *lowerer) begin(f *ir.Func) {
	l.f, l.b, l.dead = f, ir.NewBuilder(f), false
	l.env = lib.Env{B: l.b, FastMath: l.cfg.FastMath, SubGroupSize: cmp.Or(l.subGroupSize, lib.DefaultSubGroupSize)}
	l.private, l.staged, l.temporaries = map[*ast.Var]int{}, map[*ast.Var]int{}, map[*ast.Expr]int{}
}

func (l *lowerer) finish() {
	l.built = l.size()
	l.fillRegions()
	l.f.Finish()
}

// size returns how much IR the kernel and its callees have so far.
func (l *lowerer) size() int { return l.built + l.f.NumValues() + l.f.NumBlocks() + l.env.Unexpanded }

// parameter adds a kernel parameter and returns its value.
func (l *lowerer) parameter(v *ast.Var) (arg value) {
	l.at(v.Pos)
	t, param := v.Type, ir.Param{Name: v.Name}
	region := ir.Region{Name: v.Name, Space: lang.Global, Origin: ir.Argument, Param: len(l.f.Params), ElemSize: 1}
	switch {
	case t.Kind == types.Pointer:
		region.Space, region.ElemSize = t.Elem.Space, max(t.Elem.Size(), 1)
		param.Kind, param.Region = ir.Memory, l.addRegion(region)
		arg = l.pointerValue(l.b.Base(param.Region))
	case t.IsRecord():
		region.Space = lang.Constant
		param.Kind, param.Region = ir.Memory, l.addRegion(region)
		arg = l.pointerValue(l.b.Base(param.Region))
	case t.Kind == types.Image:
		param.Kind, param.Region = ir.Image, l.addRegion(region)
		arg = l.one(l.b.Base(param.Region).Region)
	default:
		if t.Kind == types.Sampler {
			param.Kind = ir.Sampler
		}
		param.Cell, param.Word, param.Count = lib.Cells[t.Lane()], l.f.NumWords(), t.Lanes()
		arg = l.each(param.Count, func(i int) *ir.Value {
			return l.b.Emit(ir.OpArg, lib.Types[t.Lane()], uint64(param.Word+i))
		})
	}
	l.f.Params = append(l.f.Params, param)
	return arg
}

func (l *lowerer) builtin(e *ast.Expr) value {
	// Only these functions show how wide a sub-group is. A survey speaks for the
	// whole program, whose other kernels can still run.
	if e.Builtin.Scope == lib.SubGroup && !lib.IsSubGroupSize(l.env.SubGroupSize) {
		if l.survey == nil {
			l.log.Limitf(e.Pos, "kernel '%s' requires sub-groups of %d work-items, and this device has those of 8, 16, 32 and 64", l.kernel.Name, l.subGroupSize)
		}
		l.env.SubGroupSize = lib.DefaultSubGroupSize
	}
	return e.Builtin.Emit(&l.env, l.arguments(e))
}

func (l *lowerer) intrinsic(e *ast.Expr) value {
	b, args := l.b, l.arguments(e)
	switch x := args[0][0]; e.Val {
	case ast.GoCheck:
		b.Check(lang.GoSite(e.Var.Text), args[1][0], args[2][0], b.Imm(ir.OpNe, x, 0))
	case ast.GoIndex:
		b.Check(lang.GoSite(e.Var.Text), x, args[1][0], b.Op(ir.OpLtU, x, args[1][0]))
	case ast.GoLen:
		return l.one(b.Imm(ir.OpDivU, b.Emit(ir.OpRegionLen, ir.I64, 0, x), max(e.Args[0].Type.Elem.Size(), 1)))
	case ast.GoZero:
		if !x.IsConst() || l.f.Regions[x.Aux].Space != lang.Local {
			l.log.Fatalf(e.Pos, "only a local variable, or a local argument at the start of its kernel, can be zeroed")
		}
		l.f.Regions[x.Aux].Zeroed = true
	}
	return nil
}

func (l *lowerer) arguments(e *ast.Expr) []value {
	args := make([]value, len(e.Args))
	for i, a := range e.Args {
		args[i] = l.value(a)
	}
	l.at(e.Pos)
	return args
}

// inline builds a function's body, for the values of exprs if a call gives them. An
// aggregate result goes to the given place.
func (l *lowerer) inline(fn *ast.Func, args []value, exprs []*ast.Expr, result place) value {
	const frameSteps = 12 // it takes as long to make
	l.steps += frameSteps
	if fn.Oversized {
		l.log.Limitf(fn.Pos, "%s", fn.TooLarge())
	}
	caller := l.frame
	l.frame = &frame{slots: make([]place, fn.Locals), result: result}
	defer func() { l.frame = caller }()
	for i, v := range fn.Params {
		var e *ast.Expr
		if i < len(exprs) {
			e = exprs[i]
		}
		if l.canShare(v, args[i], e) {
			l.slots[i] = aggregate(v.Type, args[i], e)
		} else {
			l.storeFrom(new(l.variable(v)), args[i], e)
		}
	}
	t, list := fn.Type.Elem, fn.Body.List
	if !t.IsRecord() {
		l.result = l.newVariables(t)
	}
	for i, s := range list {
		// A function with one way out needs no block to return to.
		if i == len(list)-1 && s.Kind == ast.Return && s.X != nil && !t.IsRecord() && !l.dead {
			l.mark(s)
			v := l.value(s.X)
			if l.exit == nil {
				return v
			}
			l.store(&l.result, v)
			break
		}
		l.stmt(s)
	}
	if l.exit != nil {
		l.enterBlock(l.exit)
	}
	return l.load(&l.result)
}

// canShare reports whether a parameter can be its argument, with no copy made.
func (l *lowerer) canShare(param *ast.Var, arg value, e *ast.Expr) bool {
	unchanged := param.Type.IsRecord() && param.Changes == 0 && l.isReadOnly(arg[0])
	return unchanged && aggregate(param.Type, arg, e).align >= param.Type.Align()
}

// isReadOnly reports whether a region is known never to change.
func (l *lowerer) isReadOnly(region *ir.Value) bool {
	return region.IsConst() && l.f.Regions[region.Aux].Space == lang.Constant
}

//go:noinline
func (l *lowerer) at(p source.Pos) { l.b.Pos = ir.Pos(p) }

// descend counts one level of nesting; the caller lowers l.depth after.
func (l *lowerer) descend(at source.Pos) {
	if l.depth++; l.depth > MaxDepth {
		l.log.Limitf(at, "with its calls inlined, kernel '%s' exceeds the limit of %d levels of nesting", l.kernel.Name, MaxDepth)
	}
	if l.steps++; l.steps > MaxSteps {
		l.log.Limitf(at, "with its calls inlined, kernel '%s' exceeds the limit of %d operations", l.kernel.Name, MaxSteps)
	}
	if l.size() > MaxValues {
		l.log.Limitf(at, "with its calls inlined, kernel '%s' exceeds the limit of %d instructions", l.kernel.Name, MaxValues)
	}
}

// each returns the value whose n components f gives.
//
//go:noinline
func (l *lowerer) each(n int, f func(i int) *ir.Value) value {
	if len(l.slab) < n {
		l.slab = make(value, 128)
	}
	v := l.slab[:n:n]
	l.slab = l.slab[n:]
	for i := range v {
		v[i] = f(i)
	}
	return v
}

//go:noinline
func (l *lowerer) one(x *ir.Value) value { return l.each(1, func(int) *ir.Value { return x }) }

//go:noinline
func (l *lowerer) pointerValue(p ir.Pointer) value {
	return l.each(2, func(i int) *ir.Value { return [...]*ir.Value{p.Region, p.Offset}[i] })
}

//go:noinline
func pointerOf(v value) ir.Pointer { return ir.Pointer{Region: v[0], Offset: v[1]} }

// components returns the number of IR values that hold a value of type t.
//
//go:noinline
func components(t *types.Type) int {
	switch t.Kind {
	case types.Void:
		return 0
	case types.Pointer:
		return 2
	}
	return t.Lanes()
}
