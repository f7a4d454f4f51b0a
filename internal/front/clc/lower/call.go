package lower

import (
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// A function that stays a call is built once, after the kernel. An aggregate goes to
// it as a pointer, and so does the place for an aggregate result, which comes last. A
// pointer comes back as an address, since a callee may have its own name for the region.

// callees are the functions of one kernel that stay calls.
type callees struct {
	plan    *plan // nil if all are inlined
	large   bool  // the kernel is
	numbers map[*ast.Func]uint64
	sources []*ast.Func // by number
}

// outgrown reports whether a kernel that was taken for small has proved not to be.
// What is built of it is then thrown away.
func (l *lowerer) outgrown() bool {
	const stepsPerValue = 8
	over := l.size() > smallKernel || l.steps > stepsPerValue*smallKernel
	return over && l.plan != nil && l.plan.saves && !l.large
}

func (l *lowerer) call(e *ast.Expr) value {
	args := l.arguments(e)
	l.surveyCall(e)
	var result place
	if e.Type.IsRecord() {
		result = l.temporary(e)
	}
	if l.plan != nil && (l.plan.calls(e.Func, l.large) || l.outgrown()) {
		return l.callOut(e, args, result)
	}
	return l.inline(e.Func, args, e.Args, result)
}

// callOut builds a call that stays one.
func (l *lowerer) callOut(e *ast.Expr, args []value, result place) value {
	fn := e.Func
	number, known := l.numbers[fn]
	if !known {
		_, number = l.kernel.NewCallee(fn.Name)
		l.numbers[fn] = number
		lists.Push(&l.sources, fn)
	}
	var passed value
	for i, v := range fn.Params {
		if v.Type.IsRecord() {
			args[i] = l.stage(v, aggregate(v.Type, args[i], e.Args[i]))
		}
		passed = append(passed, args[i]...)
	}
	switch t := fn.Type.Elem; {
	case t.IsRecord():
		l.b.Call(number, append(passed, l.load(&result)...), nil)
		return l.load(&result)
	case t.Kind == types.Pointer:
		return l.pointerValue(l.b.PointerAt(l.b.Call(number, passed, []ir.Type{ir.I64})[0]))
	default:
		return l.b.Call(number, passed, componentTypes(t))
	}
}

// stage copies an aggregate argument to a place that is kept for its parameter. All
// calls then look alike to an engine, and the original can stay in registers.
func (l *lowerer) stage(param *ast.Var, from place) value {
	t := param.Type.Plain()
	if len(leaves(nil, t, 0)) > maxLeaves && l.isWhole(from.pointer, t) && from.align >= t.Align() {
		return l.pointerValue(from.pointer)
	}
	if l.staged[param] == 0 {
		l.staged[param] = l.addRegion(describe(param.Name, t, ir.Scratch))
	}
	to := l.b.Base(l.staged[param])
	l.copyAggregate(new(wholeAt(t, to)), from, 0)
	return l.pointerValue(to)
}

// isWhole reports whether p is known to point at a variable that is just a t.
func (l *lowerer) isWhole(p ir.Pointer, t *types.Type) bool {
	return p.Region.IsConst() && p.Offset.Is(0) && l.f.Regions[p.Region.Aux].Size == t.Size()
}

func componentTypes(t *types.Type) []ir.Type {
	all := make([]ir.Type, components(t))
	for i := range all {
		all[i] = componentType(t, i)
	}
	return all
}

// buildCallees builds the functions that are called, and those that they call.
func (l *lowerer) buildCallees() {
	for i := 0; i < len(l.sources); i++ {
		g := l.kernel.Callees[i]
		l.kernel.Within(g, func() {
			l.begin(g)
			l.callee(l.sources[i])
			l.finish()
		})
	}
	l.kernel.ShareRegions()
}

func (l *lowerer) callee(fn *ast.Func) {
	l.at(fn.Pos)
	var count uint64
	receive := func(t *types.Type) value {
		parts := []ir.Type{ir.Reg, ir.I64}
		if !t.IsRecord() {
			parts = componentTypes(t)
		}
		return l.each(len(parts), func(i int) *ir.Value {
			count++
			return l.b.Emit(ir.OpParam, parts[i], count-1)
		})
	}
	args := make([]value, len(fn.Params))
	for i, v := range fn.Params {
		args[i] = receive(v.Type)
	}
	t := fn.Type.Elem
	if t.IsRecord() {
		l.inline(fn, args, nil, wholeAt(t, pointerOf(receive(t))))
		return
	}
	result := l.inline(fn, args, nil, place{})
	if t.Kind == types.Pointer {
		result = l.one(l.b.Address(pointerOf(result)))
	}
	l.b.Emit(ir.OpReturn, ir.Void, 0, result...)
}
