package parse

import (
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/pp"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
)

// specifiers is the part of a declaration that its declarators share.
type specifiers struct {
	pos     source.Pos
	typ     *types.Type
	storage keyword // kwTypedef, kwExtern, kwStatic or none
	kernel  bool
	inline  bool
	attrs   attributes

	forFunction string // a word that only a function may have, such as inline
	isParameter bool
}

// qualifiers are those read before a type or after a '*'.
type qualifiers struct {
	qual   types.Qual
	space  lang.Space
	access keyword
}

// typeWords counts the keywords from void to unsigned in one type.
type typeWords [kwUnsigned - kwVoid + 1]uint8

// startsType reports whether the current token can start a declaration.
func (p *parser) startsType() bool { return p.isTypeStart(p.tok) }

func (p *parser) isTypeStart(t pp.Token) bool {
	return p.keywordOf(t) >= kwTypedef || p.typeNamed(t) != nil
}

// specifiers = { storage-class | qualifier | attribute | type-specifier }
func (p *parser) specifiers() specifiers { return p.specifiersAfter(attributes{}) }

// specifiersAfter is specifiers, when their first attributes have been read.
func (p *parser) specifiersAfter(leading attributes) specifiers {
	s := specifiers{pos: p.tok.Pos, attrs: leading}
	var q qualifiers
	var words typeWords
	for p.tok.Kind == pp.Ident {
		k, hasType := p.keyword(), s.typ != nil || words != typeWords{}
		if k < kwTypedef && (k != notKeyword || hasType) {
			break
		}
		switch {
		case k == notKeyword:
			s.typ = p.typedefName()
		case k >= kwVoid && k <= kwUnsigned && s.typ == nil:
			words[k-kwVoid] = min(words[k-kwVoid]+1, 3)
			p.next()
		case k >= kwVoid && hasType:
			p.syntaxError("cannot combine '%s' with the type before it; is a ';' missing?", p.tok.Text())
		case k == kwTypeof:
			s.typ = p.typeofSpecifier()
		case k == kwEnum:
			s.typ = p.enumSpecifier(s.pos)
		case k >= kwStruct:
			s.typ = p.recordSpecifier(s.pos)
		case !p.qualifier(&q):
			p.otherSpecifier(k, &s)
		}
	}
	if s.typ == nil {
		s.typ = p.wordsType(s.pos, words)
	}
	s.typ = p.qualify(s.pos, p.vectorOf(s.pos, s.typ, &s.attrs), q)
	return s
}

func (p *parser) otherSpecifier(k keyword, s *specifiers) {
	p.portableSpecifier(k, s)
	switch k {
	case kwAttribute:
		p.attributes(&s.attrs)
		return
	case kwAlignas:
		p.alignas(&s.attrs)
		return
	case kwKernel:
		s.kernel = true
	case kwIgnored:
		s.inline = s.inline || strings.Trim(p.tok.Text(), "_") == "inline"
	case kwTypedef, kwExtern, kwStatic:
		if s.storage != notKeyword && s.storage != k {
			p.log.Errorf(p.tok.Pos, "cannot combine '%s' with '%s'", p.tok.Text(), keywordSpellings[s.storage])
		}
		s.storage = k
	}
	p.next()
}

func (p *parser) typedefName() *types.Type {
	t := p.typeNamed(p.tok)
	if t == nil {
		if next := p.peek().Kind; next != pp.Ident && next != pp.Star {
			p.syntaxError("expected a type before '%s'", p.tok.Text())
		}
		p.log.Errorf(p.tok.Pos, "unknown type name '%s'", p.tok.Text())
		t = invalidType
	} else {
		p.portableUse(p.tok)
	}
	p.next()
	return t
}

// qualifier reads one qualifier into q, if there is one.
func (p *parser) qualifier(q *qualifiers) bool {
	switch k := p.keyword(); {
	case k >= kwConst && k <= kwRestrict:
		q.qual |= 1 << (k - kwConst)
	case k >= kwPrivate && k <= kwGeneric:
		space := lang.Private + lang.Space(k-kwPrivate)
		if q.space != lang.NoSpace && q.space != space {
			p.log.Errorf(p.tok.Pos, "multiple address spaces specified for type")
		}
		if space == lang.Generic && p.cfg.Version < 200 {
			p.log.Errorf(p.tok.Pos, "the generic address space needs OpenCL C 2.0 or later")
		}
		q.space = space
	case k >= kwReadOnly && k <= kwReadWrite:
		if q.access != notKeyword && q.access != k {
			p.log.Errorf(p.tok.Pos, "multiple access qualifiers")
		}
		q.access = k
	default:
		return false
	}
	p.next()
	return true
}

func (p *parser) qualify(at source.Pos, t *types.Type, q qualifiers) *types.Type {
	switch {
	case q.access == notKeyword || t.Kind == types.Invalid:
	case t.Kind == types.Image:
		if t.Name != "" {
			p.unportable(at, "an access qualifier on a typedef of an image; write it in the typedef")
		} else if q.access == kwReadWrite {
			p.needVersion(at, 200, "read_write")
		}
		t = types.ImageOf(t.Shape, lang.ImageAccess(q.access-kwReadOnly))
	default:
		p.log.Errorf(at, "an access qualifier can only be used with an image type")
	}
	if q.qual&types.Restrict != 0 && t.Kind != types.Pointer && t.Kind != types.Array && t.Kind != types.Invalid {
		p.log.Errorf(at, "restrict requires a pointer ('%v' is invalid)", t)
	}
	switch {
	case q.space == lang.NoSpace:
		q.space = t.Space
	case t.Space != lang.NoSpace && t.Space != q.space:
		p.log.Errorf(at, "multiple address spaces specified for type")
	}
	return t.With(t.Qual|q.qual, q.space)
}

func (p *parser) wordsType(at source.Pos, w typeWords) *types.Type {
	if w == (typeWords{}) {
		p.syntaxError("expected a type")
	}
	count := func(k keyword) int { return int(w[k-kwVoid]) }
	if count(kwInt) == 1 && count(kwShort)+count(kwLong) > 0 {
		w[kwInt-kwVoid] = 0
	}
	if count(kwLong) == 2 { // long long is taken as long
		w[kwLong-kwVoid] = 1
	}
	kind, bases := types.Int, 0
	for i, k := range [...]types.Kind{
		types.Void, types.Bool, types.Char, types.Short, types.Int, types.Long, types.Half, types.Float, types.Double,
	} {
		if bases += int(w[i]); w[i] > 0 {
			kind = k
		}
	}
	signs := count(kwSigned) + count(kwUnsigned)
	if bases > 1 || signs > 1 || signs == 1 && !kind.IsSigned() {
		p.log.Errorf(at, "invalid combination of type specifiers")
		return invalidType
	}
	if count(kwUnsigned) > 0 {
		kind = kind.Unsigned()
	}
	return types.Scalar(kind)
}

// typeof-specifier = "typeof" "(" ( type-name | expression ) ")"
func (p *parser) typeofSpecifier() *types.Type {
	if word := p.next(); word.Text() == "typeof" {
		p.unportable(word.Pos, "'typeof'; write '__typeof__'")
	}
	t := p.typeOrExpression()
	if t.Space == lang.Private || t.Space == lang.Generic {
		return t.In(lang.NoSpace)
	}
	return t
}

// typeOrExpression reads either in parentheses, and returns its type.
func (p *parser) typeOrExpression() (t *types.Type) {
	p.enter()
	p.expect(pp.LParen)
	if p.startsType() {
		t = p.typeName()
	} else {
		p.discard++
		t = p.expression().Type
		p.discard--
	}
	p.expect(pp.RParen)
	p.leave()
	return t
}

// type-name = specifiers abstract-declarator
func (p *parser) typeName() *types.Type {
	p.enter()
	s := p.specifiers()
	d := p.declarator(&s)
	if d.id.Sym != nil || s.storage != notKeyword || s.kernel {
		p.log.Errorf(s.pos, "expected a type name alone")
	}
	p.leave()
	return d.typ
}
