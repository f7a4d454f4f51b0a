package parse

import (
	"slices"

	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/constant"
	"github.com/cleat-go/cleat/internal/front/clc/pp"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// cursor is a place among the parts of an aggregate that is being initialised.
type cursor struct {
	typ    *types.Type
	offset int64
	index  int64
}

// done reports whether the cursor has passed the last part.
func (c *cursor) done() bool {
	if c.typ.Kind == types.Array {
		return c.typ.Len >= 0 && c.index >= c.typ.Len || c.index > MaxTypeBytes/max(c.typ.Elem.Size(), 1)
	}
	return c.index >= int64(len(c.typ.Record.Fields))
}

func (c *cursor) advance() {
	if c.index++; c.typ.Kind == types.Union {
		c.index = int64(len(c.typ.Record.Fields))
	}
}

// part returns a cursor at the start of the current part.
func (c *cursor) part() cursor {
	if c.typ.Kind == types.Array {
		return cursor{typ: c.typ.Elem, offset: c.offset + c.index*c.typ.Elem.Size()}
	}
	f := c.typ.Record.Fields[c.index]
	if t := f.Type; t.Kind == types.Array && t.Len < 0 { // a flexible member has no room
		return cursor{typ: types.ArrayOf(t.Elem, 0), offset: c.offset + f.Offset}
	}
	return cursor{typ: f.Type, offset: c.offset + f.Offset}
}

// initializer = assignment | "{" [ item { "," item } [ "," ] ] "}"
func (p *parser) initialize(v *ast.Var) {
	v.Initialised = true
	t, length := v.Type, int64(0)
	if t.IsRecord() && !t.Complete() {
		t = invalidType
	}
	if p.tok.Kind == pp.LBrace {
		length = p.bracedList(v, cursor{typ: t})
	} else {
		length = p.initValue(v, cursor{typ: t}, p.assignment())
	}
	if t.Kind == types.Array && t.Len < 0 {
		v.Type = p.arrayOf(v.Pos, t.Elem, length)
	}
}

func isString(e *ast.Expr) bool { return e.Op == ast.Ref && e.Var.IsString }

func isCharArray(t *types.Type) bool {
	return t.Kind == types.Array && (t.Elem.Kind == types.Char || t.Elem.Kind == types.UChar)
}

// initValue initialises a whole object with e. It returns the length that this
// gives an array.
func (p *parser) initValue(v *ast.Var, at cursor, e *ast.Expr) int64 {
	t := at.typ
	switch {
	case isCharArray(t) && isString(e):
		text := e.Var.Text + "\x00"
		if t.Len >= 0 && int64(len(text)) > t.Len {
			if int64(len(text)) > t.Len+1 {
				p.log.Warnf(e.Pos, "initializer string is too long for the array")
			}
			text = text[:t.Len]
		}
		for i, c := range []byte(text) {
			addInit(v, at.offset+int64(i), p.constant(e.Pos, t.Elem.Plain(), uint64(c)))
		}
		return int64(len(text))
	case e.Op == ast.Literal && t.IsAggregate() && types.Same(t, e.Type) && (v.Static() || t.Kind == types.Array):
		if t.Kind == types.Array && !v.Static() {
			p.unportable(e.Pos, "a compound literal as an array's initializer; keep only its braces")
		}
		p.count(len(e.Var.Inits))
		for _, init := range e.Var.Inits {
			addInit(v, at.offset+init.Offset, init.X)
		}
		return e.Type.Len
	case t.Kind == types.Array && !isBad(e):
		p.log.Errorf(e.Pos, "an array's initializer must be an initializer list or a string")
	default:
		addInit(v, at.offset, p.assignable(e, t, initializing))
	}
	return 1
}

// bracedList initialises one object from a list. It returns the length that
// this gives an array.
func (p *parser) bracedList(v *ast.Var, whole cursor) (length int64) {
	p.enter()
	defer p.leave()
	if whole.typ.Kind == types.Invalid {
		p.next()
		for open := p.braces; p.braces >= open && p.tok.Kind != pp.EOF; {
			p.next()
		}
		return 0
	}
	if !whole.typ.IsAggregate() {
		addInit(v, whole.offset, p.bracedValue(whole.typ))
		return 0
	}
	p.next()
	// path holds the aggregates that have been entered without braces.
	path := []cursor{whole}
	for more := p.tok.Kind != pp.RBrace; more; more = p.accept(pp.Comma) && p.tok.Kind != pp.RBrace {
		path = p.item(v, path)
		length = max(length, path[0].index+1)
		path[len(path)-1].advance()
	}
	p.expect(pp.RBrace)
	return length
}

// item = [ designator { designator } "=" ] initializer
//
// It returns the path to the part that it initialised.
func (p *parser) item(v *ast.Var, path []cursor) []cursor {
	at, first, span := p.tok.Pos, len(v.Inits), rangeSpan{}
	if p.tok.Kind == pp.Dot || p.tok.Kind == pp.LBracket {
		path, span = p.designators(path[:1])
	}
	var e *ast.Expr
	if p.tok.Kind != pp.LBrace {
		e = p.assignment()
	}
	if e != nil && len(path) == 1 && path[0].index == 0 && isCharArray(path[0].typ) && isString(e) {
		n := p.initValue(v, path[0], e)
		path[0].index = max(n, path[0].typ.Len) - 1
		return path
	}
	for {
		for len(path) > 1 && path[len(path)-1].done() {
			path = path[:len(path)-1]
			path[len(path)-1].advance()
		}
		if path[len(path)-1].done() {
			if p.log.Warnf(at, "excess elements in initializer"); e == nil {
				p.bracedList(v, cursor{typ: invalidType})
			}
			return path
		}
		part := path[len(path)-1].part()
		if e == nil {
			p.bracedList(v, part)
			break
		}
		if t := part.typ; !t.IsAggregate() || isBad(e) || t.IsRecord() && types.Same(t, e.Type) || isCharArray(t) && isString(e) {
			p.initValue(v, part, e)
			break
		}
		p.count(1)
		path = append(path, part)
	}
	p.repeat(v, first, path, span)
	return path
}

// rangeSpan is GNU C's [first ... first+extra], at a depth of the path.
type rangeSpan struct {
	depth int
	extra int64
}

// repeat copies the initialisers from first on across a range.
func (p *parser) repeat(v *ast.Var, first int, path []cursor, span rangeSpan) {
	if span.extra == 0 || span.depth >= len(path) {
		return
	}
	array, once := &path[span.depth], v.Inits[first:]
	for i := int64(1); i <= span.extra && len(once) > 0; i++ {
		for _, init := range once {
			if p.count(1); init.X.Op != ast.Const && constant.Eval(init.X) == nil {
				p.log.Errorf(init.X.Pos, "a range designator needs a constant initializer")
				return
			}
			p.count(int(init.X.Depth))
			addInit(v, init.Offset+i*array.typ.Elem.Size(), init.X)
		}
	}
	array.index += span.extra
}

// designator = "." identifier | "[" constant [ "..." constant ] "]"
func (p *parser) designators(path []cursor) (_ []cursor, span rangeSpan) {
	for {
		c := &path[len(path)-1]
		if p.tok.Kind == pp.Dot {
			path = p.fieldDesignator(path)
		} else if extra := p.indexDesignator(c); extra > 0 {
			if span.extra > 0 {
				p.log.Errorf(p.prev.Pos, "only one range is supported in a designator")
			}
			span = rangeSpan{len(path) - 1, extra}
		}
		if p.tok.Kind != pp.Dot && p.tok.Kind != pp.LBracket {
			p.expect(pp.Assign)
			return path, span
		}
		path = append(path, path[len(path)-1].part())
	}
}

func (p *parser) fieldDesignator(path []cursor) []cursor {
	p.next()
	for {
		c := &path[len(path)-1]
		f := p.fields[fieldKey{c.typ.Record, p.tok.Text()}]
		if f == nil {
			p.syntaxError("no member named '%s' in '%v'", p.tok.Text(), c.typ.Plain())
		}
		// Designators mostly come in order, so look from the last one on.
		fields := c.typ.Record.Fields
		from := int(min(c.index, int64(len(fields))))
		if i := slices.Index(fields[from:], f); i >= 0 {
			c.index = int64(from + i)
		} else {
			c.index = int64(slices.Index(fields, f))
		}
		if f.Name != "" {
			p.identifier()
			return path
		}
		path = append(path, c.part())
	}
}

func (p *parser) indexDesignator(c *cursor) (extra int64) {
	if c.typ.Kind != types.Array {
		p.syntaxError("an array designator cannot initialize '%v'", c.typ.Plain())
	}
	at := p.next().Pos
	first, _ := p.integerConstant()
	last := first
	if p.accept(pp.Ellipsis) {
		last, _ = p.integerConstant()
	}
	if c.index = last; first < 0 || last < first || c.done() {
		p.log.Errorf(at, "array designator is outside the array")
		p.unwind()
	}
	c.index = first
	p.expect(pp.RBracket)
	return last - first
}

// bracedValue reads a scalar or a vector that is written in braces.
func (p *parser) bracedValue(t *types.Type) *ast.Expr {
	p.enter()
	defer p.leave()
	at := p.next().Pos
	var parts []*ast.Expr
	for more := p.tok.Kind != pp.RBrace; more; more = p.accept(pp.Comma) && p.tok.Kind != pp.RBrace {
		switch {
		case p.tok.Kind != pp.LBrace:
			lists.Push(&parts, p.rvalue(p.assignment()))
		case t.Kind == types.Vector:
			lists.Push(&parts, p.bracedValue(t.Elem))
		default:
			lists.Push(&parts, p.bracedValue(t))
		}
	}
	p.expect(pp.RBrace)
	switch {
	case len(parts) == 0:
		if t.Kind != types.Vector {
			p.unportable(at, "empty braces for a scalar; write 0")
		}
		return p.assignable(p.constant(at, intType, 0), t, initializing)
	case t.Kind != types.Vector:
		if len(parts) > 1 {
			p.log.Warnf(parts[1].Pos, "excess elements in initializer")
		}
		return p.assignable(parts[0], t, initializing)
	case len(parts) == 1 && parts[0].Op == ast.Const && parts[0].Val == 0:
		p.unportable(at, "one value in braces for a vector; write '(%v)(0)'", t.Plain())
		return p.assignable(parts[0], t, initializing)
	}
	return p.vector(at, t.Plain(), parts)
}

//go:noinline
func addInit(v *ast.Var, offset int64, x *ast.Expr) {
	v.Inits = append(v.Inits, ast.Init{Offset: offset, X: x})
}
