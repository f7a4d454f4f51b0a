package lower

import (
	"fmt"
	"slices"

	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/constant"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/builtin/mathgen"
	"github.com/cleat-go/cleat/internal/ir/opt"
)

// A survey collects the places in a kernel that are errors if they can be reached.
type survey struct {
	refusals  []refusal
	undefined map[*ast.Var]*ast.Var // what undefinedIn has found
}

type refusal struct {
	at, declared source.Pos
	message      string
	undefined    bool
}

// CheckReach reports the stand-ins and undefined variables that k reaches. It
// marks each in the IR and lets the optimizer remove what it can, so a condition
// that is constant only after inlining hides them too. It must be called within
// log.Run. If k is past a limit, that goes to the log of limits instead.
func CheckReach(unit *ast.Unit, k *ast.Func, log, limits *source.Log, fastMath bool) {
	s := &survey{undefined: map[*ast.Var]*ast.Var{}}
	var f *ir.Func
	limits.Run(func() { f = build(unit, k, limits, Config{FastMath: fastMath}, s) })
	if f == nil {
		return
	}
	left := marksIn(f)
	mathgen.Expand(f, nil) // so that a function of constants can decide a condition
	for _, pass := range slices.Concat([]opt.Pass{opt.Tidy}, opt.Early) {
		if len(left) == 0 {
			return
		}
		(&opt.Config{Aliased: true, Lenient: true}).Run(f, pass)
		left = marksIn(f)
	}
	for _, r := range s.refusals {
		if left[r.at] {
			delete(left, r.at) // it may have been inlined many times
			log.Errorf(r.at, "%s", r.message)
			note := "declared here"
			if r.undefined {
				note += "; to use another file's definition, link that file, where it must not be static or only inline"
			}
			log.Notef(r.declared, "%s", note)
		}
	}
}

func marksIn(f *ir.Func) map[source.Pos]bool {
	marks := map[source.Pos]bool{}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.IsMark() {
				marks[source.Pos(v.Pos)] = true
			}
		}
	}
	return marks
}

func (l *lowerer) refuse(r refusal) {
	l.survey.refusals = append(l.survey.refusals, r)
	l.at(r.at)
	l.b.Mark()
}

// surveyCall marks a call of a stand-in.
func (l *lowerer) surveyCall(e *ast.Expr) {
	if l.survey != nil && e.Func.Refusal != "" {
		l.refuse(refusal{e.Pos, e.Func.Pos, e.Func.Refusal, e.Func.Undefined})
	}
}

// surveyUse marks a use of a variable that needs one that is never defined.
func (l *lowerer) surveyUse(at source.Pos, v *ast.Var) {
	if l.survey == nil {
		return
	}
	if missing := l.survey.undefinedIn(v); missing != nil {
		l.refuse(refusal{at, missing.Pos, fmt.Sprintf("variable '%s' is declared but never defined", missing.Name), true})
	}
}

// undefinedIn returns v if it is never defined, or else such a variable to which
// the addresses in its initializer lead, or nil.
func (s *survey) undefinedIn(v *ast.Var) *ast.Var {
	if missing, known := s.undefined[v]; known {
		return missing
	}
	s.undefined[v] = nil // addresses may form a cycle
	if v.Static() && !v.Defined {
		s.undefined[v] = v
	}
	for _, init := range v.Inits {
		if c := constant.Eval(init.X); c != nil && c.Base != nil && s.undefined[v] == nil {
			s.undefined[v] = s.undefinedIn(c.Base)
		}
	}
	return s.undefined[v]
}
