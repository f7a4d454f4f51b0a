package parse

import (
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/pp"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// fieldKey finds the field of a record that has a name, or the anonymous
// member that holds it.
type fieldKey struct {
	record *types.Record
	name   string
}

// tag reads the optional tag after struct, union or enum, and returns the type
// that it names. If it names none yet, fresh is declared under it.
func (p *parser) tag(fresh *types.Type) (*types.Type, string) {
	if p.tok.Kind == pp.LBrace {
		return fresh, ""
	}
	id := p.identifier()
	old := p.lookup(id.Sym).tag
	declares := p.tok.Kind == pp.LBrace || p.tok.Kind == pp.Semicolon
	if old != nil && (old.level == p.level || !declares) {
		t := old.typ
		switch {
		case (t.Enum == nil) != (fresh.Enum == nil) || t.Enum == nil && t.Kind != fresh.Kind:
			p.log.Errorf(id.Pos, "'%s' was declared as a different kind of tag", id.Text())
			p.log.Notef(old.pos, "previous use is here")
		case p.tok.Kind == pp.LBrace && (t.Enum != nil && t.Enum.Values != nil || t.Enum == nil && t.Record.Align != 0):
			p.redefinition(id, old.pos)
		default:
			return t, id.Text()
		}
	}
	p.rebind(id.Sym).tag = &object{pos: id.Pos, level: p.level, typ: fresh}
	return fresh, id.Text()
}

// inherit adds to a the layout that earlier declarations of t's tag asked for, and
// keeps the sum for later ones.
func (p *parser) inherit(t *types.Type, a *attributes) {
	earlier := p.tagged[t]
	a.packed, a.align = a.packed || earlier.packed, max(a.align, earlier.align)
	if a.packed || a.align != 0 {
		p.tagged[t] = *a
	}
}

// record-specifier = ( "struct" | "union" ) [ tag ] [ "{" { member } "}" ]
func (p *parser) recordSpecifier(start source.Pos) *types.Type {
	fresh := &types.Type{Kind: types.Struct, Record: &types.Record{}}
	if p.keyword() == kwUnion {
		fresh.Kind, fresh.Record.Union = types.Union, true
	}
	p.next()
	p.count(3)
	var attrs attributes
	p.attributes(&attrs)
	t, tag := p.tag(fresh)
	r := t.Record
	r.Tag = tag
	pack := p.pack // before a pragma within the braces can change it
	if p.inherit(t, &attrs); !p.accept(pp.LBrace) {
		return t
	}
	p.enter()
	r.Align = 1 // marks the definition as begun
	for p.tok.Kind != pp.RBrace && p.tok.Kind != pp.EOF {
		p.recovering(func() { p.members(r) })
	}
	p.expect(pp.RBrace)
	p.leave()
	p.attributes(&attrs)
	for i, f := range r.Fields {
		f.Packed = f.Packed || attrs.packed
		if f.Type.Kind == types.Array && f.Type.Len < 0 && i < len(r.Fields)-1 {
			p.log.Errorf(start, "the flexible array member '%s' is not at the end", f.Name)
		}
	}
	if r.Layout(attrs.align, pack); r.Size > MaxTypeBytes {
		p.log.Limitf(start, "'%v' exceeds the limit of %d bytes", t, int64(MaxTypeBytes))
	}
	if p.level == 0 {
		r.Doc = p.log.Set.Comment(start)
		p.unit.Records = append(p.unit.Records, r)
	}
	return t
}

// member = specifiers [ declarator { "," declarator } ] ";"
func (p *parser) members(r *types.Record) {
	if p.accept(pp.Semicolon) || p.staticAssertion() {
		return
	}
	if p.keyword() == kwExtension {
		p.next()
	}
	s := p.specifiers()
	if s.storage != notKeyword {
		p.unportable(s.pos, "a storage class on a member; remove it")
	}
	if p.accept(pp.Semicolon) {
		if t := s.typ; t.IsRecord() && t.Record.Tag == "" && t.Name == "" && t.Record.Complete {
			p.addField(r, s.pos, &types.Field{Type: t, Packed: s.attrs.packed, Align: s.attrs.align})
		}
		return
	}
	for more := true; more; more = p.accept(pp.Comma) {
		d := p.declarator(&s)
		if p.tok.Kind == pp.Colon {
			p.log.Errorf(p.next().Pos, "bit-fields are not supported in OpenCL")
			p.conditional()
		} else if d.id.Sym == nil {
			p.syntaxError("expected a member name")
		}
		f := &types.Field{Name: d.id.Text(), Type: p.fieldType(d), Packed: d.attrs.packed, Align: d.attrs.align}
		p.addField(r, d.id.Pos, f)
	}
	p.semicolon("member")
}

func (p *parser) fieldType(d declarator) *types.Type {
	switch t := d.typ; {
	case t.Kind == types.Invalid:
	case !t.Complete() && t.Kind != types.Array:
		p.log.Errorf(d.id.Pos, "field has incomplete type '%v'", t)
	case t.Kind == types.Image || t.Kind == types.Sampler || t.Kind == types.Event:
		p.log.Errorf(d.id.Pos, "the type '%v' cannot be used for a field", t)
	case t.Space != lang.NoSpace:
		p.log.Errorf(d.id.Pos, "a field may not be qualified with an address space")
	default:
		return t
	}
	return invalidType
}

func (p *parser) addField(r *types.Record, at source.Pos, f *types.Field) {
	p.depths[r] = max(p.depths[r], p.depthOf(f.Type)+1)
	p.checkTypeDepth(at, p.depths[r])
	p.portableMember(r, at, f)
	lists.Push(&r.Fields, f)
	var index func(named *types.Field)
	index = func(named *types.Field) {
		p.count(2)
		if named.Name == "" {
			for _, inner := range named.Type.Record.Fields {
				index(inner)
			}
			return
		}
		if p.fields[fieldKey{r, named.Name}] != nil {
			p.log.Errorf(at, "duplicate member '%s'", named.Name)
		}
		p.fields[fieldKey{r, named.Name}] = f
	}
	index(f)
}

// enum-specifier = "enum" [ tag ] [ "{" enumerator { "," enumerator } [ "," ] "}" ]
func (p *parser) enumSpecifier(start source.Pos) *types.Type {
	p.next()
	p.count(3)
	var attrs attributes
	p.attributes(&attrs)
	t, tag := p.tag(&types.Type{Kind: types.UInt, Enum: &types.Enum{}})
	enum := t.Enum
	enum.Tag = tag
	if p.inherit(t, &attrs); !p.accept(pp.LBrace) {
		return t
	}
	p.enter()
	var next, least, most int64
	for more := true; more; more = p.accept(pp.Comma) && p.tok.Kind != pp.RBrace {
		id := p.identifier()
		p.attributes(&attributes{})
		if p.accept(pp.Assign) {
			next, _ = p.integerConstant()
		}
		kind := types.Int
		if next != int64(int32(next)) {
			kind = enumKind(next, next, types.Int)
		}
		p.declare(id, &object{constant: p.constant(id.Pos, types.Scalar(kind), uint64(next))})
		enum.Values = append(enum.Values, types.EnumValue{Name: id.Text(), Value: next})
		least, most = min(least, next), max(most, next)
		next++
	}
	p.expect(pp.RBrace)
	p.leave()
	if p.attributes(&attrs); attrs.packed {
		t.Kind = enumKind(least, most, types.Char)
	} else {
		t.Kind = enumKind(least, most, types.Int)
	}
	enum.Kind = t.Kind
	if attrs.align != 0 {
		*t = *t.Aligned(attrs.align) // the tag names t itself
	}
	if p.level == 0 {
		enum.Doc = p.log.Set.Comment(start)
		p.unit.Enums = append(p.unit.Enums, enum)
	}
	return t
}

// enumKind returns the narrowest kind, from a signed kind up, that holds a
// range. As in clang, it is unsigned if the range has nothing negative.
func enumKind(least, most int64, from types.Kind) types.Kind {
	for k := from; ; k += 2 {
		bits := 8 * k.Size()
		switch {
		case least >= 0 && most>>bits == 0:
			return k.Unsigned()
		case least < 0 && least>>(bits-1) == -1 && most>>(bits-1) <= 0:
			return k
		}
	}
}

// selectField returns the member of the record x that id names.
func (p *parser) selectField(x *ast.Expr, id pp.Token) *ast.Expr {
	for {
		f := p.fields[fieldKey{x.Type.Record, id.Text()}]
		switch {
		case !x.Type.Record.Complete:
			return p.fail(id.Pos, "incomplete definition of type '%v'", x.Type.Plain())
		case f == nil:
			return p.fail(id.Pos, "no member named '%s' in '%v'", id.Text(), x.Type.Plain())
		}
		e := p.node(ast.Member, id.Pos, f.Type.With(f.Type.Qual|x.Type.Qual, x.Type.Space), x, nil)
		e.Val = uint64(f.Offset)
		e.Flags |= x.Flags & ast.LValue
		if x = e; f.Name != "" {
			return x
		}
	}
}
