package types

import "slices"

// A Matcher compares the types of different translation units, where a record is
// not known by its declaration. The zero value is ready to use.
type Matcher struct {
	// Matched has the pairs of records that are compatible, or are taken to be while
	// their members are compared.
	matched map[[2]*Record]bool
	assumed [][2]*Record // those that the current comparison has added

	// Differing is the innermost record that made the last comparison fail, or nil.
	Differing *Type
}

// Compatible reports whether two types are compatible, as C99 6.2.7 has it, and laid
// out alike. It ignores their outermost qualifiers and address spaces.
func (m *Matcher) Compatible(a, b *Type) bool {
	if m.matched == nil {
		m.matched = map[[2]*Record]bool{}
	}
	m.assumed, m.Differing = m.assumed[:0], nil
	if m.same(a, b) {
		return true
	}
	for _, pair := range m.assumed {
		delete(m.matched, pair)
	}
	return false
}

func (m *Matcher) identical(a, b *Type) bool {
	return a.Qual == b.Qual && a.Space == b.Space && m.same(a, b)
}

func (m *Matcher) same(a, b *Type) bool {
	switch {
	case a.Kind != b.Kind:
		return false
	case a.Kind == Pointer:
		return m.identical(a.Elem, b.Elem)
	case a.Kind == Array:
		return (a.Len == b.Len || a.Len < 0 || b.Len < 0) && m.same(a.Elem, b.Elem)
	case a.Kind == Func:
		return m.same(a.Elem, b.Elem) && slices.EqualFunc(a.Params, b.Params, m.same)
	case !a.IsRecord() && (a.Enum == nil || b.Enum == nil):
		return Same(a, b)
	case a.IsRecord() && m.sameRecord(a.Record, b.Record), !a.IsRecord() && a.Enum.Matches(b.Enum):
		return true
	}
	if m.Differing == nil {
		m.Differing = a
	}
	return false
}

func (m *Matcher) sameRecord(a, b *Record) bool {
	pair := [2]*Record{a, b}
	switch {
	case a.Tag != b.Tag:
		return false
	case !a.Complete || !b.Complete || m.matched[pair]:
		return true
	case a.Size != b.Size || a.Align != b.Align || len(a.Fields) != len(b.Fields):
		return false
	}
	m.matched[pair], m.assumed = true, append(m.assumed, pair)

	// A union's members may come in any order.
	named := map[string]*Field{}
	for _, g := range b.Fields {
		if b.Union && g.Name != "" {
			named[g.Name] = g
		}
	}
	for i, f := range a.Fields {
		g := b.Fields[i]
		if named[f.Name] != nil {
			g = named[f.Name]
		}
		if f.Name != g.Name || f.Offset != g.Offset || !m.identical(f.Type, g.Type) {
			return false
		}
	}
	return true
}

// Matches reports whether two units' enumerations are compatible: they have one tag,
// and the same enumerators in any order.
func (e *Enum) Matches(other *Enum) bool {
	if e.Tag != other.Tag || e.Values == nil || other.Values == nil {
		return e.Tag == other.Tag
	}
	has := make(map[EnumValue]bool, len(e.Values))
	for _, v := range e.Values {
		has[v] = true
	}
	return e.Kind == other.Kind && len(e.Values) == len(other.Values) && !slices.ContainsFunc(other.Values, func(v EnumValue) bool { return !has[v] })
}
