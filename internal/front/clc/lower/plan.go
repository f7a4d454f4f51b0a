package lower

import (
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// The cost model. A kernel that is small with all its calls inlined has them all
// inlined. In any other, a function is inlined if it is tiny, or if its copies add little.
const (
	smallKernel = 1 << 17 // in IR values

	// These are in the operations of the tree, by weight.
	tinyFunction  = 120
	largeFunction = 8000 // even one copy would make its caller slow to optimise
	mostGrowth    = 1000
	callWeight    = 8
	hugeWeight    = 1 << 30 // where sums stop growing
)

// A plan says which of the functions that a kernel reaches stay calls.
type plan struct {
	funcs  map[*ast.Func]*study
	order  []*study // each after those that it calls
	inStep bool     // see callsMayExchange
	saves  bool     // some function is too dear to inline
}

// A study is what a plan knows of one function.
type study struct {
	*ast.Func
	callees    []*study // one for each call
	weight     int      // with the functions that are inlined in it
	copies     int      // that inlining it would make
	cooperates bool     // it reaches a barrier, an atomic, a fence, a volatile access or a check
	shares     bool     // it may reach memory that other work-items write
	dear       bool
}

func newPlan(kernel *ast.Func, inStep bool) *plan {
	p := &plan{funcs: map[*ast.Func]*study{}, inStep: inStep}
	p.study(kernel).copies = 1
	for i := len(p.order) - 1; i >= 0; i-- {
		s := p.order[i]
		copies := 1 // if there were many, it would be called
		if p.mustInline(s) {
			copies = s.copies
		}
		for _, callee := range s.callees {
			callee.copies = min(callee.copies+copies, hugeWeight)
		}
	}
	for _, s := range p.order[:len(p.order)-1] {
		for _, callee := range s.callees {
			if !p.calls(callee.Func, true) {
				s.weight = min(s.weight+callee.weight, hugeWeight)
			}
		}
		grows := int64(s.weight)*int64(s.copies-1) > mostGrowth
		s.dear = !p.mustInline(s) && (s.weight > largeFunction || s.weight > tinyFunction && grows)
		p.saves = p.saves || s.dear
	}
	return p
}

// calls reports whether fn stays a call. Unless the kernel is large, only its
// attribute makes it one.
func (p *plan) calls(fn *ast.Func, large bool) bool {
	s := p.funcs[fn]
	return !p.mustInline(s) && (fn.Inlining == ast.NeverInline || large && s.dear)
}

// mustInline keeps in the kernel all that the analyses of its work-items look at.
// A function that may reach a stand-in is an error unless inlining shows that it does not.
func (p *plan) mustInline(s *study) bool {
	return s.Inlining == ast.AlwaysInline || s.Suspect || s.cooperates || p.inStep && s.shares
}

func (p *plan) study(fn *ast.Func) *study {
	if s := p.funcs[fn]; s != nil {
		return s
	}
	s, volatile := &study{Func: fn}, 0
	p.funcs[fn] = s
	ast.Walk(fn.Body, func(e *ast.Expr) {
		s.weight = min(s.weight+weigh(e), hugeWeight)
		s.shares = s.shares || isShared(e.Type) || e.Type.Kind == types.Pointer && isShared(e.Type.Elem)
		switch e.Op {
		case ast.Call:
			callee := p.study(e.Func)
			s.callees = append(s.callees, callee)
			s.cooperates, s.shares = s.cooperates || callee.cooperates, s.shares || callee.shares
		case ast.Builtin:
			s.cooperates = s.cooperates || e.Builtin.Cooperates()
		case ast.Intrinsic:
			s.cooperates = true
		case ast.Ref, ast.Deref, ast.Member:
			volatile += volatility(e)
		case ast.AddrOf: // what it names is not accessed, as in atomic_inc(&p->n)
			x := e.X
			for ; x.Op == ast.Member; x = x.X {
				volatile -= volatility(x)
			}
			if x.Op == ast.Ref || x.Op == ast.Deref {
				volatile -= volatility(x)
			}
		}
	})
	s.cooperates = s.cooperates || volatile > 0
	p.order = append(p.order, s)
	return s
}

// callsMayExchange reports whether a callee may reach memory through which the items
// of the kernel f seem to talk: what it accesses as volatile or, if it has a fence, local
// memory. Whether they must run in step can then be told only from all accesses together.
func callsMayExchange(f *ir.Func) bool {
	isSign := func(v *ir.Value) bool {
		return v.Op == ir.OpFence && !v.IsMark() || v.Flags&(ir.Volatile|ir.Atomic) == ir.Volatile && !f.InSpace(v, lang.Private)
	}
	hasSign := func(b *ir.Block) bool { return lists.Any(b.Values, isSign) }
	if len(f.Callees) == 0 || !lists.Any(f.Blocks, hasSign) {
		return false
	}
	f = f.Clone()
	c := new(opt.Config)
	c.Run(f, opt.Tidy, opt.Promote) // which show where pointers point
	memory := c.Survey(f)
	hasLocal := lists.Any(f.Regions, func(r ir.Region) bool { return r.Space == lang.Local })
	for _, block := range f.Blocks {
		for _, v := range block.Values {
			switch {
			case !isSign(v):
			case v.Op == ir.OpFence:
				if hasLocal {
					return true
				}
			case !v.Args[0].IsConst() || memory.Escapes(int(v.Args[0].Aux)):
				return true
			}
		}
	}
	return false
}

func isShared(t *types.Type) bool { return t.Space > lang.Private && t.Space != lang.Constant }

// volatility is 1 for a volatile object in shared memory, and otherwise 0.
func volatility(e *ast.Expr) int {
	if isShared(e.Type) && e.Type.Qual&(types.Volatile|types.Atomic) != 0 {
		return 1
	}
	return 0
}

// weigh guesses at the IR that one operation becomes.
func weigh(e *ast.Expr) int {
	const mathWeight = 16
	switch {
	case e.Op == ast.Call:
		return callWeight + len(e.Args)
	case e.Type.IsRecord():
		return int(min(e.Type.Size()/4, maxLeaves)/4 + 1) // it may be copied
	case e.Type.IsAggregate():
		return 1
	case e.Op == ast.Builtin && e.Type.Lane().IsFloat():
		return mathWeight * e.Type.Lanes()
	}
	return max(e.Type.Lanes(), 1)
}
