package spirv

import (
	"slices"

	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/constant"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/spv"
)

func (w *writer) label(s *ast.Stmt) *block {
	if w.labels[s] == nil {
		w.labels[s] = w.newBlock()
	}
	return w.labels[s]
}

func (w *writer) stmt(s *ast.Stmt) {
	w.pos = s.Pos
	switch s.Kind {
	case ast.Block:
		for _, inner := range s.List {
			w.stmt(inner)
		}
	case ast.Eval:
		w.value(s.X)
	case ast.Declare:
		w.declare(s.Var)
	case ast.If:
		w.ifElse(s.X, func() { w.stmt(s.Body) }, func() {
			if s.Else != nil {
				w.stmt(s.Else)
			}
		})
	case ast.While, ast.Do:
		w.loop(s)
	case ast.Switch:
		w.switchOn(s)
	case ast.Case, ast.Default, ast.Label:
		w.enter(w.label(s))
	case ast.Goto:
		w.jump(w.label(s.Body))
	case ast.Break:
		w.jump(w.onBreak)
	case ast.Continue:
		w.jump(w.onContinue)
	case ast.Return:
		w.returnFrom(s.X)
	}
}

func (w *writer) returnFrom(x *ast.Expr) {
	switch {
	case x == nil:
	case x.Type.IsRecord():
		w.assign(w.result, x)
	case w.result.typ.Kind == types.Void:
		w.value(x)
	default:
		w.end(spv.OpReturnValue, []id{w.value(x)})
	}
	w.leave()
}

func (w *writer) ifElse(c *ast.Expr, then, otherwise func()) {
	yes, no, end := w.newBlock(), w.newBlock(), w.newBlock()
	w.branchOn(c, yes, no)
	w.block = yes
	then()
	w.jump(end)
	w.block = no
	otherwise()
	w.enter(end)
}

func (w *writer) branchOn(e *ast.Expr, yes, no *block) {
	for e.Op == ast.Convert && e.Type.Kind == types.Bool {
		e = e.X
	}
	if e.Op != ast.AndAnd && e.Op != ast.OrOr {
		w.branch(w.test(e), yes, no)
		return
	}
	right := w.newBlock()
	if e.Op == ast.OrOr {
		w.branchOn(e.X, yes, right)
	} else {
		w.branchOn(e.X, right, no)
	}
	w.block = right
	w.branchOn(e.Y, yes, no)
}

func (w *writer) loop(s *ast.Stmt) {
	test, body, next, end := w.newBlock(), w.newBlock(), w.newBlock(), w.newBlock()
	if s.Kind == ast.Do {
		w.jump(body)
	}
	w.enter(test)
	if s.X != nil {
		w.branchOn(s.X, body, end)
	}
	w.enter(body)
	outerBreak, outerContinue := w.onBreak, w.onContinue
	w.onBreak, w.onContinue = end, next
	w.stmt(s.Body)
	w.onBreak, w.onContinue = outerBreak, outerContinue
	w.enter(next)
	if s.Post != nil {
		w.value(s.Post)
	}
	w.jump(test)
	w.block = end
}

func (w *writer) switchOn(s *ast.Stmt) {
	const mostCases = 16383 // in one instruction
	x, t, end := w.value(s.X), s.X.Type, w.newBlock()
	otherwise := end
	// OpSwitch has no ranges, so those are tested first.
	var singles []*ast.Stmt
	for _, c := range s.List {
		switch {
		case c.Kind == ast.Default:
			otherwise = w.label(c)
		case c.X.Val == c.Post.Val:
			singles = append(singles, c)
		default:
			next, offset := w.newBlock(), w.op(spv.OpISub, w.typ(t), x, w.integer(t, c.X.Val))
			w.branch(w.op(spv.OpULessThanEqual, w.boolType(t), offset, w.integer(t, c.Post.Val-c.X.Val)), w.label(c), next)
			w.block = next
		}
	}
	// The default of each instruction leads to the next.
	for cases := range slices.Chunk(singles, mostCases) {
		next := w.newBlock()
		args, targets := []uint32{x, next.label}, []*block{next}
		for _, c := range cases {
			args, targets = append(append(args, spv.Literal(c.X.Val, t.Kind.Size())...), w.label(c).label), append(targets, w.label(c))
		}
		w.end(spv.OpSwitch, args, targets...)
		w.block = next
	}
	w.jump(otherwise)
	outer := w.onBreak
	w.onBreak = end
	w.stmt(s.Body)
	w.onBreak = outer
	w.enter(end)
}

// declare runs a variable's declaration.
func (w *writer) declare(v *ast.Var) {
	const few = 16
	t := v.Type
	varies := func(init ast.Init) bool { return init.X.Type.IsAggregate() || constant.Eval(init.X) == nil }
	switch {
	case t.Space > lang.Private || !v.Initialised:
	case t.Kind == types.Sampler || t.Kind == types.Image:
		w.slots[v] = place{typ: t, held: w.value(v.Inits[0].X)}
	case len(v.Inits) > few && t.Size() < spv.MaxOperands-2 && !slices.ContainsFunc(v.Inits, varies):
		w.copy(w.slot(v), objectAt(w.static(v), t, lang.Constant))
	case len(v.Inits) == 1 && types.Same(v.Inits[0].X.Type, t):
		w.assign(w.slot(v), v.Inits[0].X)
	default:
		p := w.slot(v)
		w.clear(p)
		for _, init := range v.Inits {
			w.assign(w.part(p, init.X.Type.Plain(), init.Offset), init.X)
		}
	}
}

// clear copies zeros, since LLVM takes a store of a large null value apart.
func (w *writer) clear(p place) {
	w.copy(p, objectAt(w.static(&ast.Var{Type: p.typ}), p.typ, lang.Constant))
}
