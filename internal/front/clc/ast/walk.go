package ast

// Walk calls visit for every expression in a statement, which may be nil.
func Walk(s *Stmt, visit func(*Expr)) {
	if s == nil {
		return
	}
	walkExpr(s.X, visit)
	walkExpr(s.Post, visit)
	walkInits(s.Var, visit)
	Walk(s.Else, visit)
	// A goto's Body and a switch's List name statements that stand elsewhere.
	if s.Kind != Goto {
		Walk(s.Body, visit)
	}
	if s.Kind == Block {
		for _, inner := range s.List {
			Walk(inner, visit)
		}
	}
}

func walkExpr(e *Expr, visit func(*Expr)) {
	if e == nil {
		return
	}
	visit(e)
	walkExpr(e.X, visit)
	walkExpr(e.Y, visit)
	if e.Op == Literal {
		walkInits(e.Var, visit)
	}
	if e.More != nil {
		for _, arg := range e.Args {
			walkExpr(arg, visit)
		}
		Walk(e.Body, visit)
	}
}

func walkInits(v *Var, visit func(*Expr)) {
	if v == nil {
		return
	}
	for _, init := range v.Inits {
		walkExpr(init.X, visit)
	}
}
