package golang

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"strings"

	"github.com/cleat-go/cleat/internal/lang"
)

// A package-level variable that nothing changes is a table: its value is fixed at build
// time, and lies in constant memory. Making one emits no statement, so that it can be used
// anywhere in the kernel.

func (k *kernel) table(v *types.Var) place {
	if known, ok := k.tables[v]; ok {
		return placeOf(known)
	}
	if !k.reach(v) || !k.supports(v.Type()) {
		return nowhere(v.Type())
	}
	if at := k.program.Changed(v); at.IsValid() && sizeOf(v.Type()) != 0 {
		k.refuse("the package-level variable %s can change (see %v), and a kernel has only the value that it is declared with; "+
			"pass it as an argument, or build it in its declaration: var %[1]s = func() T { ... }()", v.Name(), k.program.Position(at))
		return nowhere(v.Type())
	}

	user, loop, refusals := k.here(), k.loop, k.refusals
	k.frame, k.loop = newFrame("the variable "+v.Name()), nil
	k.frame.call = user
	e, result := k.program.Initializer(v)
	table := k.fixed(v.Name(), initial{e, result}, v.Type())
	k.frame, k.pos, k.loop = user.frame, user.pos, loop
	if k.refusals > refusals {
		return nowhere(v.Type())
	}
	k.tables[v] = table
	return placeOf(table)
}

// An initial is an expression, or one result of it. Without one it is the zero value.
type initial struct {
	expr   ast.Expr
	result int
}

// fixed returns a table that can be pointed to.
func (k *kernel) fixed(name string, from initial, t types.Type) value {
	loop := k.loop
	k.loop = nil
	v := k.fixedPart(name, from, t).frozen()
	k.identify(name, []*value{&v})
	k.loop = loop
	return v
}

func (k *kernel) fixedPart(name string, from initial, t types.Type) value {
	e := ast.Unparen(from.expr)
	if e != nil {
		k.pos = e.Pos()
	}
	switch tv := k.info.Types[e]; {
	case unsupported(t) != "": // it is refused if it is used
		return k.zero(t)
	case e == nil || tv.IsNil():
		return k.build(t, builder{zero: true, base: k.nilBase, data: func(t types.Type, role string) value {
			if role != "" {
				return k.zero(t)
			}
			return k.constantData(name, t, zeroInitializer(t))
		}})
	case k.isPlain(t):
		text, isLiteral := k.initializer(e, t)
		if !isLiteral {
			return k.computedTable(name, from, t)
		}
		v := k.constantData(name, t, text)
		if tv.Value != nil && is(t, types.IsInteger|types.IsBoolean) {
			v.known = scalarConstant(tv.Value, t).known
		}
		return v
	case tv.Value != nil:
		return k.constant(tv.Value, t)
	}
	return k.fixedReference(name, initial{e, from.result}, t)
}

// fixedReference returns a table that is not plain.
func (k *kernel) fixedReference(name string, from initial, t types.Type) value {
	switch e := from.expr.(type) {
	case *ast.CompositeLit:
		return k.fixedLiteral(name, e, t)
	case *ast.UnaryExpr:
		if literal, ok := ast.Unparen(e.X).(*ast.CompositeLit); ok && e.Op == token.AND {
			return k.fixedLiteral(name, literal, t)
		}
	}
	// Another table, a slice of one, or a function needs no statements either.
	var v value
	_, isSlice := t.Underlying().(*types.Slice)
	if _, isCall := from.expr.(*ast.CallExpr); !isCall && len(k.nested(func() { v = k.coerce(k.value(from.expr), t) })) == 0 {
		return v
	}
	if (isSlice || isPointer(t)) && k.isPlain(elemOf(t)) {
		return k.computedTable(name, from, t)
	}
	return k.refused(t, "the table %s is computed, so it must be plain data, or a slice or a pointer to that, and %s is not; write it as a literal, or pass it as an argument", name, k.typeName(t))
}

func (k *kernel) fixedLiteral(name string, e *ast.CompositeLit, t types.Type) value {
	switch t.Underlying().(type) {
	case *types.Pointer:
		return k.address(placeOf(k.fixed(name, initial{expr: e}, elemOf(t))), t)
	case *types.Slice:
		return k.whole(t, k.fixed(name, initial{expr: e}, k.arrayFor(e, t)))
	}
	if isHandle(t) || isItem(t) {
		return k.handleLiteral(e, t)
	}
	v := k.fixedPart(name, initial{}, t)
	for i, x := range k.elements(e, t) {
		v.parts[i] = k.fixedPart(name, initial{expr: x}, v.parts[i].typ)
	}
	return v
}

// constantData returns plain data in constant memory.
func (k *kernel) constantData(name string, t types.Type, initializer string) value {
	c := k.unit.Intern("constant "+k.ctype(t), "go_table_"+lang.EscapeGoName(strings.ReplaceAll(name, " ", "_"))+"_", " = "+initializer+";")
	return value{typ: t, c: c, stable: true, home: k.newMemory(name, readOnly)}
}

func zeroInitializer(t types.Type) string {
	if isScalar(t) {
		return "0"
	}
	return "{0}"
}

// initializer spells plain data that is written as constants and literals.
func (k *kernel) initializer(e ast.Expr, t types.Type) (text string, ok bool) {
	e = ast.Unparen(e)
	switch c := k.info.Types[e].Value; {
	case c != nil && is(t, types.IsComplex):
		return "{" + scalarConstant(constant.Real(c), partType(t)).c + ", " + scalarConstant(constant.Imag(c), partType(t)).c + "}", true
	case c != nil:
		return scalarConstant(c, t).c, true
	}
	literal, ok := e.(*ast.CompositeLit)
	if !ok {
		return "", false
	}
	var list initializerList
	s, isStruct := t.Underlying().(*types.Struct)
	var next int64
	for i, x := range k.elements(literal, t) {
		part, designator := elemOf(t), ""
		switch {
		case isStruct:
			part, designator = s.Field(int(i)).Type(), "."+memberName(s, int(i))+" = "
		case i != next:
			designator = fmt.Sprintf("[%d] = ", i)
		}
		if text, ok = k.initializer(x, part); !ok {
			return "", false
		}
		if sizeOf(part) != 0 {
			list.add(designator + text)
		}
		next = i + 1
	}
	return list.close(t), true
}

// An initializerList is what stands between braces, in lines of a readable length.
type initializerList struct {
	strings.Builder
	lineStart int
}

func (l *initializerList) add(text string) {
	const width = 100
	if l.Len()-l.lineStart > width {
		l.WriteString("\n ")
		l.lineStart = l.Len()
	}
	l.WriteString(text + ",")
}

func (l *initializerList) close(t types.Type) string {
	if _, isArray := arrayLen(t); isArray && l.Len() > 0 {
		return "{{" + l.String() + "}}"
	}
	return "{" + cmp.Or(l.String(), "0") + "}"
}
