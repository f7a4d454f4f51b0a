// Package parse parses and checks OpenCL C in one pass, and builds its typed
// tree. Functions that read tokens are named for their grammar rule; the others
// apply the typing rules and fold constants.
//
// A type error yields an expression of invalid type, which silences the errors
// that would follow from it. A syntax error unwinds to the enclosing statement
// or declaration.
package parse

import (
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/lib"
	"github.com/cleat-go/cleat/internal/front/clc/pp"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
)

// The limits.
const (
	MaxNesting      = 1024     // brackets, statements and prefix operators within each other
	MaxExprDepth    = 20_000   // operators in a chain
	MaxTypeDepth    = 128      // pointers, arrays and structs within each other
	MaxCallDepth    = 256      // functions in a chain of calls
	MaxPrivateBytes = 1 << 20  // of one variable
	MaxStaticBytes  = 64 << 20 // of one local, constant or global variable
	MaxTypeBytes    = 1 << 40

	// A program may have BaseNodes operations and declarations, and
	// NodesPerByte more for each byte of source.
	BaseNodes    = 1 << 19
	NodesPerByte = 4
)

// Config selects the dialect.
type Config struct {
	Version int // 100 to 300
	// Mixed also accepts the OpenCL C 1.2 that generic pointers made invalid.
	Mixed           bool
	SingleConstants bool // an unsuffixed floating literal is a float
	NoContract      bool // operations fuse only where a pragma allows it
	FastMath        bool
	Macros          bool // fill in Unit.Constants
	GoChecks        bool // know the functions of [ast.Intrinsic]
	// ToRun passes over the rest of a function that is past [ast.MaxFunctionNodes], and marks it as oversized.
	ToRun bool
}

type parser struct {
	cfg  Config
	pp   *pp.Preprocessor
	log  *source.Log
	unit *ast.Unit

	tok, ahead, prev  pp.Token
	peeked, unwinding bool
	braces, parens    int // how many of each are open before tok
	nesting           int

	names  []name // by symbol
	undo   []shadowed
	level  int32 // of the current scope; 0 is the file's
	fields map[fieldKey]*types.Field
	depths map[*types.Record]int // how deeply each record's members nest

	linked   map[*pp.Symbol]*object // functions, in whatever scope they were declared
	resolved map[callKey]*lib.Call

	fn        *function // nil outside a body
	functions []*function
	externs   []externUse
	discard   int // above 0 in an operand that is never evaluated

	contract  bool   // a product may fuse with a sum
	contracts []bool // what #pragma float_control has pushed
	pack      int64  // the most that a field is aligned to; 0 for no limit
	packs     []savedPack
	tagged    map[*types.Type]attributes // from declarations of a tag before its definition

	portability
	linkage

	exprs            []ast.Expr
	stmts            []ast.Stmt
	nodes, nodeLimit int
}

// Program parses all that the preprocessors yield, each of which has a translation
// unit. It must be called within log.Run. The tree can be lowered only if the log has
// no errors.
func Program(units []*pp.Preprocessor, log *source.Log, cfg Config) *ast.Unit {
	whole, parsers := &ast.Unit{}, make([]*parser, len(units))
	for i, tokens := range units {
		parsers[i] = translationUnit(whole, tokens, log, cfg)
	}
	if log.Errors == 0 && len(units) > 1 {
		if join := joinUnits.Load(); join != nil {
			(*join)(parsers)
		} else {
			log.Errorf(0, "%v", lang.ErrNoLinker)
		}
	}
	if log.Errors == 0 {
		parsers[0].checkProgram()
	}
	for _, p := range parsers {
		for _, c := range p.resolved {
			if c != nil {
				whole.Builtins = append(whole.Builtins, c)
			}
		}
		if log.Errors == 0 && cfg.Macros {
			p.macroConstants()
		}
	}
	return whole
}

// translation-unit = { external-declaration }
func translationUnit(whole *ast.Unit, tokens *pp.Preprocessor, log *source.Log, cfg Config) *parser {
	p := &parser{
		cfg: cfg, pp: tokens, log: log, unit: whole, linkage: linkage{offered: map[*function]bool{}},
		contract: !cfg.NoContract, tagged: map[*types.Type]attributes{}, names: make([]name, 0, 128),
		fields: map[fieldKey]*types.Field{}, depths: map[*types.Record]int{},
		linked: map[*pp.Symbol]*object{}, resolved: map[callKey]*lib.Call{},
	}
	p.sizeNames, p.unpassable, p.readOnly = map[string]bool{}, map[*types.Record]string{}, map[*types.Record]string{}
	p.next()
	for p.tok.Kind != pp.EOF {
		if p.tok.Kind == pp.RBrace {
			log.Errorf(p.tok.Pos, "extraneous closing brace")
			p.next()
			continue
		}
		p.recovering(p.externalDeclaration)
	}
	return p
}

// next moves on one token, and returns the one that it leaves.
func (p *parser) next() pp.Token {
	p.prev = p.tok
	switch p.tok.Kind {
	case pp.LBrace:
		p.braces++
	case pp.RBrace:
		p.braces--
	case pp.LParen:
		p.parens++
	case pp.RParen:
		p.parens--
	}
	if p.peeked {
		p.tok, p.peeked = p.ahead, false
	} else {
		p.tok = p.fetch()
	}
	return p.prev
}

//go:noinline
func (p *parser) peek() pp.Token {
	if !p.peeked {
		p.ahead, p.peeked = p.fetch(), true
	}
	return p.ahead
}

func (p *parser) fetch() pp.Token {
	var pragma pp.Token // the latest
	for {
		switch t := p.pp.Next(); t.Kind {
		case pp.Pragma:
			pragma = t
			p.pragma(t)
		case pp.Other:
			if c := t.Text()[0]; c == '"' || c == '\'' {
				p.log.Errorf(t.Pos, "missing terminating %c character", c)
				return t
			}
			p.log.Errorf(t.Pos, "unexpected character %+q", t.Text())
			return t
		default:
			if pragma.Kind == pp.Pragma {
				p.portablePragma(pragma, t)
			}
			return t
		}
	}
}

//go:noinline
func (p *parser) accept(k pp.Kind) bool {
	if p.tok.Kind != k {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(k pp.Kind) pp.Token {
	switch {
	case p.tok.Kind == k:
	case k < pp.LParen:
		p.syntaxError("expected %v", k)
	default:
		p.syntaxError("expected '%v'", k)
	}
	return p.next()
}

func (p *parser) identifier() pp.Token {
	if p.keyword() != notKeyword {
		p.syntaxError("expected identifier")
	}
	return p.expect(pp.Ident)
}

// semicolon ends a statement. One that is plainly just missing is assumed.
func (p *parser) semicolon(after string) {
	if p.accept(pp.Semicolon) {
		return
	}
	at := p.tok.Pos
	if p.prev.Pos > 0 {
		at = p.prev.Pos + source.Pos(len(p.prev.Text()))
	}
	if p.tok.Kind != pp.Other {
		p.log.Errorf(at, "expected ';' after %s", after)
	}
	if !p.tok.StartsLine() && p.tok.Kind != pp.RBrace {
		p.unwind()
	}
}

// unwind returns from the innermost call of unwinds, by a panic.
func (p *parser) unwind() {
	p.unwinding = true
	panic("syntax error")
}

//go:noinline
func (p *parser) syntaxError(format string, args ...any) {
	p.log.Errorf(p.tok.Pos, format, args...)
	p.unwind()
}

// recovering runs rule. After a syntax error in it, it skips to where the next
// statement or declaration is likely to start.
func (p *parser) recovering(rule func()) {
	if braces := p.braces; p.unwinds(rule) {
		p.skipPast(braces)
	}
}

// unwinds runs rule and reports whether a syntax error ended it, in which case
// it leaves the scopes and statements that the rule had entered.
func (p *parser) unwinds(rule func()) (unwound bool) {
	nesting, discard, level, undo, fn := p.nesting, p.discard, p.level, len(p.undo), p.fn
	var jumps jumpTargets
	if fn != nil {
		jumps = fn.jumpTargets
	}
	defer func() {
		if !p.unwinding {
			return
		}
		if fn != nil && fn.Oversized { // only functionBody may stop this
			return
		}
		unwound, p.unwinding = recover() != nil, false
		if p.level != level {
			p.closeScope(undo)
		}
		p.nesting, p.discard, p.level, p.fn = nesting, discard, level, fn
		if fn != nil {
			fn.jumpTargets = jumps
		}
	}()
	rule()
	return false
}

func (p *parser) skipPast(braces int) {
	for p.tok.Kind != pp.EOF && (p.tok.Kind != pp.RBrace || p.braces > braces) {
		k := p.next().Kind
		if p.braces > braces || k != pp.Semicolon && k != pp.RBrace {
			continue
		}
		if p.keyword() != kwElse && (k == pp.Semicolon || p.tok.StartsLine() || p.startsType()) {
			return
		}
	}
}

// enter counts one level of nesting, until leave.
//
//go:noinline
func (p *parser) enter() {
	if p.nesting++; p.nesting > MaxNesting {
		p.log.Limitf(p.tok.Pos, "nesting exceeds the limit of %d levels", MaxNesting)
	}
}

//go:noinline
func (p *parser) leave() { p.nesting-- }

// count charges n nodes to the limit on the program's size.
func (p *parser) count(n int) {
	if p.nodes += n; p.nodes <= p.nodeLimit {
		return
	}
	if p.nodeLimit = BaseNodes + NodesPerByte*p.pp.SourceBytes(); p.nodes > p.nodeLimit {
		p.log.Limitf(p.tok.Pos, "after macro expansion the program exceeds the limit of %d operations", p.nodeLimit)
	}
}

// grow charges a node to the function at hand, and unwinds out of one that is too large.
func (p *parser) grow() {
	if p.fn == nil || !p.cfg.ToRun {
		return
	}
	if p.fn.nodes++; p.fn.nodes == ast.MaxFunctionNodes {
		p.fn.Oversized = true
		p.unwind()
	}
}

// node returns a new expression over the operands x and y, which may be nil.
func (p *parser) node(op ast.Op, at source.Pos, t *types.Type, x, y *ast.Expr) *ast.Expr {
	p.count(1)
	if op != ast.Const {
		p.grow()
	}
	if len(p.exprs) == 0 {
		p.exprs = make([]ast.Expr, min(32+p.nodes/2, 512))
	}
	e := &p.exprs[0]
	p.exprs = p.exprs[1:]
	e.Op, e.Pos, e.Type, e.X, e.Y = op, at, t, x, y
	p.adopt(e, x)
	p.adopt(e, y)
	return e
}

// list returns a new expression over any number of operands.
func (p *parser) list(op ast.Op, at source.Pos, t *types.Type, args []*ast.Expr) *ast.Expr {
	e := p.node(op, at, t, nil, nil)
	e.More = &ast.More{Args: args}
	p.count(1)
	for _, a := range args {
		p.adopt(e, a)
	}
	return e
}

func (p *parser) adopt(parent, child *ast.Expr) {
	if child == nil {
		return
	}
	parent.Flags |= child.Flags & ast.HasLabel
	if parent.Depth = max(parent.Depth, child.Depth+1); parent.Depth > MaxExprDepth {
		p.log.Limitf(parent.Pos, "expression exceeds the limit of %d chained operators", MaxExprDepth)
	}
}

func (p *parser) stmt(kind ast.StmtKind, at source.Pos) *ast.Stmt {
	p.count(1)
	p.grow()
	if len(p.stmts) == 0 {
		p.stmts = make([]ast.Stmt, min(16+p.nodes/8, 256))
	}
	s := &p.stmts[0]
	p.stmts = p.stmts[1:]
	s.Kind, s.Pos = kind, at
	return s
}

// fail reports an error and returns an invalid expression.
func (p *parser) fail(at source.Pos, format string, args ...any) *ast.Expr {
	p.log.Errorf(at, format, args...)
	return p.bad(at)
}

//go:noinline
func (p *parser) bad(at source.Pos) *ast.Expr { return p.node(ast.Bad, at, invalidType, nil, nil) }

//go:noinline
func isBad(e *ast.Expr) bool { return e.Type.Kind == types.Invalid }

var (
	invalidType = types.Scalar(types.Invalid)
	voidType    = types.Scalar(types.Void)
	boolType    = types.Scalar(types.Bool)
	intType     = types.Scalar(types.Int)
	longType    = types.Scalar(types.Long)
	sizeType    = types.Scalar(types.ULong)
)
