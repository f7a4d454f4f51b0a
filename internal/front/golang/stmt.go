package golang

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

// jumps are where goto, break and continue lead.
type jumps struct {
	start, end, next *label
}

// statements translates a block.
func (k *kernel) statements(list []ast.Stmt) {
	for _, s := range list {
		for labelled, ok := s.(*ast.LabeledStmt); ok; labelled, ok = labelled.Stmt.(*ast.LabeledStmt) {
			if l, named := k.info.Defs[labelled.Label].(*types.Label); named {
				k.frame.labels[l] = &jumps{start: k.newLabel(l.Name())}
			}
		}
	}
	outer := k.loop
	for i, s := range list {
		if labelled, ok := s.(*ast.LabeledStmt); ok {
			k.labelled(labelled, list[i:])
		} else {
			k.statement(s, nil)
		}
	}
	k.loop = outer
}

// labelled translates the first of the statements that are left in a block. If a goto
// among them leads back to it, they are a loop.
func (k *kernel) labelled(s *ast.LabeledStmt, rest []ast.Stmt) {
	named := new(jumps)
	if l, ok := k.info.Defs[s.Label].(*types.Label); ok {
		named = k.frame.labels[l]
		k.pos = s.Pos()
		k.mark(named.start)
		if slices.ContainsFunc(rest, func(s ast.Stmt) bool { return k.goesTo(s, l) }) {
			k.loop = k.newLoop(false)
			named.start.loop = k.loop
		}
	}
	if inner, ok := s.Stmt.(*ast.LabeledStmt); ok {
		k.labelled(inner, rest)
	} else {
		k.statement(s.Stmt, named)
	}
}

func (k *kernel) goesTo(s ast.Stmt, l *types.Label) bool {
	for n := range ast.Preorder(s) {
		if b, ok := n.(*ast.BranchStmt); ok && b.Tok == token.GOTO && k.info.Uses[b.Label] == l {
			return true
		}
	}
	return false
}

// statement translates a statement, which may be nil. Named, if set, is its label's.
func (k *kernel) statement(s ast.Stmt, named *jumps) {
	if s == nil {
		return
	}
	k.pos = s.Pos()
	switch s := s.(type) {
	case *ast.BlockStmt:
		k.statements(s.List)
	case *ast.ExprStmt:
		k.value(s.X)
	case *ast.DeclStmt:
		k.declaration(s.Decl.(*ast.GenDecl))
	case *ast.AssignStmt:
		k.assignment(s)
	case *ast.IncDecStmt:
		k.hoist(s.X)
		op := map[token.Token]token.Token{token.INC: token.ADD, token.DEC: token.SUB}[s.Tok]
		one := k.constant(constant.MakeInt64(1), k.typeOf(s.X))
		k.updatePlace(k.place(s.X), op, s.TokPos, one)
	case *ast.ReturnStmt:
		k.returnStmt(s)
	case *ast.BranchStmt:
		k.branchStmt(s)
	case *ast.IfStmt:
		k.ifStmt(s)
	case *ast.SwitchStmt:
		k.switchStmt(s, named)
	case *ast.TypeSwitchStmt:
		k.typeSwitch(s, named)
	case *ast.ForStmt:
		k.forStmt(s, named)
	case *ast.RangeStmt:
		k.rangeStmt(s, named)
	case *ast.GoStmt:
		k.refuse(noGoroutines)
	case *ast.DeferStmt:
		k.refuse(noDefer)
	case *ast.SendStmt, *ast.SelectStmt:
		k.refuse(noChannels)
	}
}

func (k *kernel) branchStmt(s *ast.BranchStmt) {
	to := &k.frame.jumps
	if s.Label != nil {
		to = nil
		for f := k.frame; to == nil; f = f.outer {
			to = f.labels[k.info.Uses[s.Label].(*types.Label)]
		}
	}
	switch s.Tok {
	case token.BREAK:
		k.jump(to.end)
	case token.CONTINUE:
		k.jump(to.next)
	case token.GOTO:
		k.goTo(to.start)
	}
}

// enclosing translates the inside of a statement that break refers to, and continue too
// if it has a next.
func (k *kernel) enclosing(named *jumps, end, next *label, inside func()) {
	f, outer := k.frame, k.frame.jumps
	f.jumps.end = end
	if next != nil {
		f.jumps.next = next
	}
	if named != nil {
		named.end, named.next = end, next
	}
	inside()
	f.jumps = outer
}

func (k *kernel) ifStmt(s *ast.IfStmt) {
	k.statement(s.Init, nil)
	then, otherwise := func() { k.statements(s.Body.List) }, func() { k.statement(s.Else, nil) }
	cond := k.value(s.Cond)
	k.pos = s.Pos()
	k.decide(cond, then, otherwise)
}

// decide translates only what can run. The rest may be anything, such as a call of assembly.
func (k *kernel) decide(cond value, then, otherwise func()) {
	switch {
	case isTrue(cond):
		then()
	case isFalse(cond):
		otherwise()
	default:
		k.branch(bare(cond), then, otherwise)
	}
}

// bare returns a condition without the brackets around it, which C compilers warn of.
func bare(cond value) string {
	depth := 0
	for i, c := range cond.c {
		switch c {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth == 0 && i < len(cond.c)-1 || len(cond.c) == 1 {
			return cond.c
		}
	}
	return cond.c[1 : len(cond.c)-1]
}

// switchStmt tests the cases in order, and lays out after them the bodies that can run.
func (k *kernel) switchStmt(s *ast.SwitchStmt, named *jumps) {
	k.statement(s.Init, nil)
	tag := boolValue(true)
	if s.Tag != nil {
		// A view of bytes lasts until the last comparison, unless a case makes a call.
		calls := func(clause ast.Stmt) bool { return slices.ContainsFunc(clause.(*ast.CaseClause).List, k.hasCall) }
		if !slices.ContainsFunc(s.Body.List, calls) {
			k.viewsAreSafe(s.Tag)
		}
		tag = k.stable(k.value(s.Tag))
	}
	end := k.newLabel("break")
	starts := k.testCases(s, tag, end)

	k.enclosing(named, end, nil, func() {
		falls := false
		for i, stmt := range s.Body.List {
			body := stmt.(*ast.CaseClause).Body
			k.pos = stmt.Pos()
			switch {
			case starts[i] != nil:
				k.mark(starts[i])
			case !falls:
				continue
			}
			k.statements(body)
			falls = fallsThrough(body)
			if !falls {
				k.jump(end)
			}
		}
	})
	k.mark(end)
}

// testCases jumps to a switch's clauses, or to its end. It returns the labels of those
// that can be chosen.
func (k *kernel) testCases(s *ast.SwitchStmt, tag value, end *label) []*label {
	starts := make([]*label, len(s.Body.List))
	choose := func(i int) {
		if starts[i] == nil {
			starts[i] = k.newLabel("case")
		}
		k.jump(starts[i])
	}
	otherwise := func() { k.jump(end) }
	for i, stmt := range s.Body.List {
		clause := stmt.(*ast.CaseClause)
		if clause.List == nil {
			otherwise = func() { choose(i) }
		}
		for _, e := range clause.List {
			matches := k.value(e)
			if s.Tag != nil && unsupported(tag.typ) == "" {
				matches = k.binary(token.EQL, tag, matches)
			}
			k.decide(matches, func() { choose(i) }, func() {})
			if isTrue(matches) {
				return starts
			}
		}
	}
	otherwise()
	return starts
}

func fallsThrough(body []ast.Stmt) bool {
	for _, last := range slices.Backward(body) {
		for labelled, ok := last.(*ast.LabeledStmt); ok; labelled, ok = last.(*ast.LabeledStmt) {
			last = labelled.Stmt
		}
		if _, empty := last.(*ast.EmptyStmt); !empty {
			branch, ok := last.(*ast.BranchStmt)
			return ok && branch.Tok == token.FALLTHROUGH
		}
	}
	return false
}
