package lower

import (
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/ir"
)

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
	l.b.Pos = ir.Pos(s.Pos)
	l.b.Mark()
}
