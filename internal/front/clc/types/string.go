package types

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// Builtin returns the scalar or vector type that a word such as uint4 names, or nil.
func Builtin(name string) *Type {
	for k := Void; k <= Event; k++ {
		lanes, ok := strs.CutPrefix(name, k.String())
		switch {
		case ok && lanes == "":
			return Scalar(k)
		case ok && Char <= k && k <= Double:
			if i := slices.Index([]string{"2", "3", "4", "8", "16"}, lanes); i >= 0 {
				return &vectors[k][i]
			}
		}
	}
	return nil
}

// List spells types with commas between them.
func List(types []*Type) string {
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = t.spell("")
	}
	return strings.Join(names, ", ")
}

// String spells t as C does, with typedef names where it was written so. The
// default address spaces, private and generic, are left out.
func (t *Type) String() string { return t.spell("") }

// spell writes t around inner, the declarator so far.
func (t *Type) spell(inner string) string {
	if t.Name == "" {
		switch t.Kind {
		case Pointer:
			inner = "*" + strings.TrimSpace(t.qualifiers()+inner)
			if t.Elem.Name == "" && (t.Elem.Kind == Array || t.Elem.Kind == Func) {
				inner = "(" + inner + ")"
			}
			return t.Elem.spell(inner)
		case Array:
			if t.Len < 0 {
				return t.Elem.spell(inner + "[]")
			}
			return t.Elem.spell(inner + "[" + strconv.FormatInt(t.Len, 10) + "]")
		case Func:
			return t.Elem.spell(inner + "(" + List(t.Params) + ")")
		}
	}
	if inner != "" && inner[0] != '[' {
		inner = " " + inner
	}
	return t.qualifiers() + t.baseName() + inner
}

func (t *Type) qualifiers() string {
	var s string
	if t.Space != lang.NoSpace && t.Space != lang.Private && t.Space != lang.Generic {
		s = t.Space.String() + " "
	}
	for i, name := range [...]string{"const ", "volatile ", "restrict "} {
		if t.Qual&(1<<i) != 0 {
			s += name
		}
	}
	return s
}

func (t *Type) baseName() string {
	switch {
	case t.Name != "":
		return t.Name
	case t.Enum != nil:
		return tagged("enum", t.Enum.Tag, t.Enum.Typedef)
	case t.IsRecord():
		return tagged(t.Kind.String(), t.Record.Tag, t.Record.Typedef)
	case t.Kind == Vector:
		return t.Elem.Kind.String() + strconv.Itoa(int(t.Len))
	case t.Kind == Image:
		return t.Access.String() + " " + t.Shape.String()
	case t.Qual&Atomic != 0:
		return "atomic_" + t.Kind.String()
	}
	return t.Kind.String()
}

func tagged(keyword, tag, typedef string) string {
	switch {
	case tag != "":
		return keyword + " " + tag
	case typedef != "":
		return typedef
	}
	return keyword + " (unnamed)"
}
