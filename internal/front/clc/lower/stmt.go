package lower

import (
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/ir"
)

// start goes on in a block that no later edge will enter, unless from a loop
// that it begins.
//
//go:noinline
func (l *lowerer) start(block *ir.Block) {
	l.b.Block, l.dead = block, len(block.Preds) == 0
}

// fallInto ends the current block with a jump, if it can be reached.
func (l *lowerer) fallInto(block *ir.Block) {
	if !l.dead {
		l.b.Jump(block)
	}
}

//go:noinline
func (l *lowerer) enterBlock(block *ir.Block) {
	l.fallInto(block)
	l.start(block)
}

// leaveFor jumps away, which makes what follows unreachable.
func (l *lowerer) leaveFor(block *ir.Block) {
	// Items that leave a loop in different iterations do not meet on their way out.
	met := l.onContinue != nil && l.env.Meetings > l.meetings
	if met && block != l.onContinue && !l.dead {
		l.b.Tether(l.onContinue)
	}
	l.fallInto(block)
	l.start(l.b.NewBlock())
}

func (l *lowerer) label(s *ast.Stmt) *ir.Block {
	if l.labels == nil {
		l.labels = map[*ast.Stmt]*ir.Block{}
	}
	if l.labels[s] == nil {
		l.labels[s] = l.b.NewBlock()
	}
	return l.labels[s]
}

func (l *lowerer) stmt(s *ast.Stmt) {
	if l.dead && !s.HasLabel {
		return
	}
	l.descend(s.Pos)
	l.at(s.Pos)
	if s.Kind != ast.If {
		l.mark(s)
	}
	switch s.Kind {
	case ast.Block:
		for _, inner := range s.List {
			l.stmt(inner)
		}
	case ast.Eval:
		l.value(s.X)
	case ast.Declare:
		l.declare(s.Var)
	case ast.If:
		l.ifChain(s)
	case ast.While, ast.Do:
		l.loop(s)
	case ast.Switch:
		l.switchOn(s)
	case ast.Case, ast.Default:
		l.enterBlock(l.label(s))
	case ast.Label:
		l.enterBlock(l.label(s))
		l.dead = false // a later goto may come here
	case ast.Goto:
		l.leaveFor(l.label(s.Body))
	case ast.Break:
		l.leaveFor(l.onBreak)
	case ast.Continue:
		l.leaveFor(l.onContinue)
	case ast.Return:
		l.returnFrom(s)
	}
	l.depth--
}

// mark marks the start of a statement that does something, if marks are wanted.
func (l *lowerer) mark(s *ast.Stmt) {
	if !l.cfg.Marks || l.dead {
		return
	}
	switch s.Kind {
	case ast.Block, ast.Case, ast.Default, ast.Label:
		return
	case ast.Declare:
		if !s.Var.Initialised && len(s.Var.Inits) == 0 {
			return
		}
	}
	l.at(s.Pos)
	l.b.Mark()
}

func (l *lowerer) returnFrom(s *ast.Stmt) {
	if s.X != nil {
		v := l.value(s.X)
		l.at(s.Pos)
		l.storeFrom(&l.result, v, s.X)
	}
	if l.exit == nil {
		l.exit = l.b.NewBlock()
	}
	l.leaveFor(l.exit)
}

// ifChain builds an if with all its else-ifs.
func (l *lowerer) ifChain(s *ast.Stmt) {
	end := l.b.NewBlock()
	for ; s != nil && s.Kind == ast.If; s = s.Else {
		yes, no := l.b.NewBlock(), end
		if s.Else != nil {
			no = l.b.NewBlock()
		}
		if !l.dead {
			l.mark(s)
			l.branch(s.X, yes, no)
		}
		l.start(yes)
		l.stmt(s.Body)
		l.fallInto(end)
		l.start(no)
	}
	if s != nil {
		l.stmt(s)
		l.enterBlock(end)
	}
}

// loop builds a loop with its test at the bottom, and for a while loop once
// more before it. A condition that defines a label cannot be built twice.
func (l *lowerer) loop(s *ast.Stmt) {
	b := l.b
	body, next, end := b.NewBlock(), b.NewBlock(), b.NewBlock()
	var test *ir.Block
	switch {
	case s.Kind == ast.Do || s.X == nil:
		l.fallInto(body)
	case s.X.Flags&ast.HasLabel != 0:
		test = b.NewBlock()
		l.enterBlock(test)
		l.dead = false
		l.branch(s.X, body, end)
	case !l.dead:
		l.branch(s.X, body, end)
	}
	l.start(body)
	l.dead = l.dead && !s.HasLabel
	outerBreak, outerContinue, outerMeetings := l.onBreak, l.onContinue, l.meetings
	l.onBreak, l.onContinue, l.meetings = end, next, l.env.Meetings
	l.stmt(s.Body)
	l.onBreak, l.onContinue, l.meetings = outerBreak, outerContinue, outerMeetings
	if len(next.Preds) > 0 {
		l.enterBlock(next)
	}
	if s.Post != nil && !l.dead {
		l.value(s.Post)
	}
	l.at(s.Pos)
	switch {
	case l.dead:
	case test != nil:
		b.Jump(test)
	case s.X == nil:
		b.Jump(body)
	default:
		l.branch(s.X, body, end)
	}
	l.start(end)
}

func (l *lowerer) switchOn(s *ast.Stmt) {
	end := l.b.NewBlock()
	cases, otherwise := s.List, end
	for _, c := range cases {
		delete(l.labels, c) // a loop's condition is built twice
	}
	if n := len(cases) - 1; n >= 0 && cases[n].Kind == ast.Default {
		cases, otherwise = cases[:n], l.label(cases[n])
	}
	if !l.dead {
		x := l.value(s.X)[0]
		l.at(s.Pos)
		l.dispatch(x, cases, otherwise)
	}
	l.start(l.b.NewBlock())
	outer := l.onBreak
	l.onBreak = end
	l.stmt(s.Body)
	l.onBreak = outer
	l.enterBlock(end)
}

// dispatch ends the block with a binary search among sorted cases.
func (l *lowerer) dispatch(x *ir.Value, cases []*ast.Stmt, otherwise *ir.Block) {
	const linear = 4
	b := l.b
	if len(cases) > linear {
		low, high, half := b.NewBlock(), b.NewBlock(), len(cases)/2
		pivot := cases[half].X
		b.Branch(l.apply(ast.Less, pivot.Type.Kind, x, b.Int(x.Type, int64(pivot.Val)), 0), low, high)
		b.Block = low
		l.dispatch(x, cases[:half], otherwise)
		b.Block = high
		l.dispatch(x, cases[half:], otherwise)
		return
	}
	for _, c := range cases {
		first, last := int64(c.X.Val), int64(c.Post.Val)
		var matches *ir.Value
		if first == last {
			matches = b.Imm(ir.OpEq, x, first)
		} else {
			matches = b.Imm(ir.OpLeU, b.Imm(ir.OpSub, x, first), last-first)
		}
		next := b.NewBlock()
		b.Branch(matches, l.label(c), next)
		b.Block = next
	}
	b.Jump(otherwise)
}
