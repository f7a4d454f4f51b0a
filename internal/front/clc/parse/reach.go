package parse

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/lib"
	"github.com/cleat-go/cleat/internal/front/clc/pp"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// Recursion, assembly and what is never defined are errors only if a kernel
// reaches them. This file puts stand-ins in their place, so that whatever works
// from the tree sees a whole program without cycles, and marks the kernels that
// lower.CheckReach must look into.

// callSite is a call that the program may make.
type callSite struct {
	callee *function
	expr   *ast.Expr
}

// externUse is a use of a variable that had no definition yet.
type externUse struct {
	variable *ast.Var
	in       *function // nil in the initializer of a program-scope variable
}

// checkProgram follows the calls of every kernel.
func (p *parser) checkProgram() {
	inGlobal := false
	for _, use := range p.externs {
		v := use.variable
		if v.Defined {
			continue
		}
		if !v.Type.Complete() {
			v.Type = types.ArrayOf(types.Scalar(types.Char).With(v.Type.Qual, v.Type.Space), 1)
		}
		if use.in != nil {
			use.in.Suspect = true
		}
		inGlobal = inGlobal || use.in == nil
	}
	for _, f := range p.functions {
		if !f.Kernel || f.Body == nil {
			continue
		}
		p.visit([]*function{f})
		f.Suspect = f.Suspect || inGlobal
	}
}

// visit walks the calls of the last function of a chain that starts at a kernel.
func (p *parser) visit(chain []*function) {
	f := chain[len(chain)-1]
	if f.visited {
		return
	}
	f.visiting = true
	for _, call := range f.calls {
		g := call.callee
		if g.Body == nil && g.Params == nil && lib.Lookup(g.Name) != nil {
			p.forward(g)
		}
		switch {
		case g.Body == nil:
			g = p.standIn(g.Name, g.Pos, g.Type, fmt.Sprintf("function '%s' is declared but never defined", g.Name))
			g.Undefined = true
		case g.visiting:
			p.count(len(chain))
			g = p.standIn(g.Name, g.Pos, g.Type, "recursion is not allowed in OpenCL C: "+cycle(chain[slices.Index(chain, g):]))
		case len(chain) <= MaxCallDepth:
			p.visit(append(chain, g))
		}
		call.expr.Func = &g.Func
		f.Suspect = f.Suspect || g.Suspect
		if f.height = max(f.height, g.height+1); f.height > MaxCallDepth || len(chain) > MaxCallDepth {
			p.log.Limitf(call.expr.Pos, "calls nest deeper than the limit of %d levels", MaxCallDepth)
		}
	}
	f.visiting, f.visited = false, true
}

func cycle(chain []*function) string {
	var b bytes.Buffer
	for _, f := range chain {
		b.WriteString(f.Name + " calls ")
	}
	return b.String() + chain[0].Name
}

// standIn returns an empty function of type t that no kernel may reach.
func (p *parser) standIn(name string, declared source.Pos, t *types.Type, refusal string) *function {
	p.count(6 + len(t.Params))
	f := &function{Func: ast.Func{
		Name: name, Pos: declared, Type: t, Body: p.stmt(ast.Block, declared), Locals: len(t.Params), Refusal: refusal, Suspect: true,
	}}
	for i, param := range t.Params {
		lists.Push(&f.Params, &ast.Var{Pos: declared, Index: int32(i), Type: param, Defined: true})
	}
	return f
}

// assembly = "asm" { qualifier } "(" ... ")" ";"
func (p *parser) assembly() *ast.Stmt {
	id := p.next()
	for p.tok.Kind == pp.Ident {
		p.next()
	}
	if p.tok.Kind != pp.LParen {
		p.expect(pp.LParen)
	}
	p.skipParentheses()
	p.semicolon("assembly")
	s := p.stmt(ast.Eval, id.Pos)
	s.X = p.userCall(id, p.standIn("asm", 0, &types.Type{Kind: types.Func, Elem: voidType}, "inline assembly is not supported"), nil)
	return s
}
