package parse

import (
	"math"
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/constant"
	"github.com/cleat-go/cleat/internal/front/clc/lib"
	"github.com/cleat-go/cleat/internal/front/clc/pp"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// intrinsicRule returns the rule that reads the arguments of __builtin_NAME.
func intrinsicRule(name string) func(*parser, pp.Token) *ast.Expr {
	switch name {
	case "offsetof":
		return (*parser).offsetOf
	case "astype", "convertvector":
		return (*parser).retype
	case "types_compatible_p":
		return (*parser).typesCompatible
	case "inf", "inff", "huge_val", "huge_valf", "nan", "nanf":
		return (*parser).specialFloat
	case "expect", "assume", "unreachable", "prefetch", "constant_p", "choose_expr":
		return (*parser).hint
	case "shufflevector":
		return (*parser).shuffle
	case "memcpy", "memset":
		return (*parser).blockOperation
	case "bswap16", "bswap32", "bswap64":
		return (*parser).byteSwap
	}
	if base, _ := cFunction(name); base != "" {
		return (*parser).cLibraryCall
	}
	return nil
}

// HasBuiltin reports whether a name is a supported __builtin_ function.
func HasBuiltin(name string) bool {
	rest, ok := strs.CutPrefix(name, "__builtin_")
	return ok && intrinsicRule(rest) != nil
}

//go:noinline
func intrinsicName(id pp.Token) string { return id.Text()[len("__builtin_"):] }

func (p *parser) intrinsic(id pp.Token) *ast.Expr {
	rule := intrinsicRule(intrinsicName(id))
	if p.cfg.GoChecks && lists.Contains(goIntrinsics[:], intrinsicName(id)) {
		rule = (*parser).goIntrinsic
	}
	if rule == nil {
		p.skipParentheses()
		return p.fail(id.Pos, "use of unknown builtin '%s'", id.Text())
	}
	p.enter()
	defer p.leave()
	return rule(p, id)
}

// cFunction returns the OpenCL function that does the job of a C one, such as
// sqrtf or clzl, and the kind that it works on.
func cFunction(name string) (base string, kind types.Kind) {
	switch base = strings.TrimRight(name, "l"); {
	case name == "abs":
		return name, types.Int
	case name == "rotateleft32":
		return "rotate", types.UInt
	case name == "rotateleft64":
		return "rotate", types.ULong
	case base != "clz" && base != "ctz" && base != "popcount":
	case base == name:
		return base, types.UInt
	default:
		return base, types.ULong
	}
	const names = " acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1" +
		" fabs fdim floor fma fmax fmin fmod hypot lgamma log log10 log1p log2 nextafter pow remainder rint" +
		" round sin sinh sqrt tan tanh tgamma trunc isnan isinf isfinite isnormal signbit "
	if strs.Contains(names, " "+name+" ") {
		return name, types.Double
	}
	if base, ok := strs.CutSuffix(name, "f"); ok && strs.Contains(names, " "+base+" ") {
		return base, types.Float
	}
	return "", types.Invalid
}

func (p *parser) cLibraryCall(id pp.Token) *ast.Expr {
	base, kind := cFunction(intrinsicName(id))
	op, args := lib.Lookup(base).Op, p.arguments()
	takesAnyFloat := slices.Contains([]lib.Op{lib.IsNan, lib.IsInf, lib.IsFinite, lib.IsNormal}, op)
	for i, a := range args {
		if !takesAnyFloat || !a.Type.Kind.IsFloat() {
			args[i] = p.assignable(a, types.Scalar(kind), passing)
		}
	}
	if lists.Any(args, isBad) {
		return p.bad(id.Pos)
	}
	e := p.builtinCall(id, base, args)
	if kind.IsInteger() && op != lib.Rotate { // a count is an int
		return p.convert(e, intType)
	}
	return e
}

func (p *parser) specialFloat(id pp.Token) *ast.Expr {
	p.arguments()
	name, kind, bits := intrinsicName(id), types.Double, math.Float64bits(math.Inf(1))
	if name != "inf" && strs.HasSuffix(name, "f") {
		kind = types.Float
	}
	if strs.HasPrefix(name, "nan") {
		bits |= 1 << 51
	}
	return p.constant(id.Pos, types.Scalar(kind), bits)
}

// hint reads the intrinsics that only talk to the compiler.
func (p *parser) hint(id pp.Token) *ast.Expr {
	switch name, args := intrinsicName(id), p.arguments(); {
	case name == "expect" && len(args) == 2:
		if args[0].Type.Kind == types.Int { // as it is, a comparison still branches directly
			return p.detach(args[0])
		}
		return p.detach(p.assignable(args[0], longType, passing))
	case name == "constant_p" && len(args) == 1:
		return p.constant(id.Pos, intType, constant.Bool(args[0].Op == ast.Const))
	case name == "choose_expr" && len(args) == 3 && args[0].Op == ast.Const:
		return args[2-constant.Bool(args[0].Val != 0)]
	case name == "assume" && len(args) == 1, name == "prefetch" && len(args) > 0, name == "unreachable" && len(args) == 0:
		return p.convert(p.constant(id.Pos, intType, 0), voidType)
	}
	return p.fail(id.Pos, "invalid arguments to '%s'", id.Text())
}

// offset-of = "(" type-name "," identifier { "." identifier | "[" constant "]" } ")"
func (p *parser) offsetOf(id pp.Token) *ast.Expr {
	p.expect(pp.LParen)
	t := p.typeName()
	p.expect(pp.Comma)
	object := p.deref(id.Pos, p.constant(id.Pos, types.PointerTo(t), 0))
	object = p.postfix(p.member(pp.Token{Kind: pp.Dot, Pos: id.Pos}, object, p.identifier()))
	p.expect(pp.RParen)
	return p.folded(p.convert(p.addressOf(id.Pos, object), sizeType))
}

// retype = "(" assignment "," type-name ")"
func (p *parser) retype(id pp.Token) *ast.Expr {
	p.expect(pp.LParen)
	x := p.rvalue(p.assignment())
	p.expect(pp.Comma)
	t := p.typeName()
	p.expect(pp.RParen)
	switch {
	case intrinsicName(id) == "astype":
		p.countBitOperation()
		return p.reinterpret(id.Pos, x, t)
	case isBad(x):
		return x
	case t.Kind != types.Vector || t.Lanes() != x.Type.Lanes():
		return p.fail(id.Pos, "'%s' needs vectors of one length", id.Text())
	}
	return p.detach(p.convert(x, t))
}

// types-compatible = "(" type-name "," type-name ")"
func (p *parser) typesCompatible(id pp.Token) *ast.Expr {
	p.expect(pp.LParen)
	a := p.typeName()
	p.expect(pp.Comma)
	b := p.typeName()
	p.expect(pp.RParen)
	return p.constant(id.Pos, intType, constant.Bool(types.Same(a, b)))
}

// shuffle picks components from two vectors by constant indices.
func (p *parser) shuffle(id pp.Token) *ast.Expr {
	args := p.arguments()
	if p.fn == nil || !types.ValidLanes(len(args)-2) || args[0].Type.Kind != types.Vector || !types.Same(args[0].Type, args[1].Type) {
		return p.fail(id.Pos, "'%s' needs two vectors of one type, and 2, 3, 4, 8 or 16 indices", id.Text())
	}
	t := args[0].Type.Plain()
	var held [2]*ast.Expr
	for i := range held {
		held[i] = p.ref(id.Pos, p.newVar("operand", id.Pos, t))
		args[i] = p.assign(ast.Assign, id.Pos, held[i], args[i])
	}
	parts := args[2:]
	for i, index := range parts {
		n, lane := uint64(t.Len), uint64(max(int64(index.Val), 0))
		if index.Op != ast.Const || !index.Type.Kind.IsInteger() || lane >= 2*n {
			return p.fail(index.Pos, "a shuffle's index must be a constant below %d", 2*n)
		}
		parts[i] = p.components(ast.Swizzle, id.Pos, held[lane/n], 1, lane%n)
	}
	v := p.vector(id.Pos, types.Vec(t.Lane(), len(parts)), parts)
	return p.node(ast.Comma, id.Pos, v.Type, p.node(ast.Comma, id.Pos, t, args[0], args[1]), v)
}

func (p *parser) byteSwap(id pp.Token) *ast.Expr {
	args := p.arguments()
	if len(args) != 1 {
		return p.fail(id.Pos, "'%s' takes one argument", id.Text())
	}
	t := types.Scalar(types.ULong)
	switch intrinsicName(id) {
	case "bswap16":
		t = types.Scalar(types.UShort)
	case "bswap32":
		t = types.Scalar(types.UInt)
	}
	n := int(t.Size())
	bytes := p.reinterpret(id.Pos, p.assignable(args[0], t, passing), types.Vec(types.UChar, n))
	if isBad(bytes) {
		return bytes
	}
	const descending = 0x01234567
	return p.folded(p.reinterpret(id.Pos, p.components(ast.Swizzle, id.Pos, bytes, n, descending>>(4*(8-n))), t))
}

// blockOperation is memcpy or memset of a constant size, as the assignment of
// an array. It has no result.
func (p *parser) blockOperation(id pp.Token) *ast.Expr {
	args, isSet := p.arguments(), intrinsicName(id) == "memset"
	isInteger := func(e *ast.Expr) bool { return e.Op == ast.Const && e.Type.Kind.IsInteger() }
	switch {
	case lists.Any(args, isBad):
		return p.bad(id.Pos)
	case p.fn == nil || len(args) != 3 || args[0].Type.Kind != types.Pointer || isReadOnly(args[0].Type.Elem),
		isSet && !isInteger(args[1]), !isSet && args[1].Type.Kind != types.Pointer:
		return p.fail(id.Pos, "invalid arguments to '%s'", id.Text())
	case !isInteger(args[2]) || args[2].Val > MaxPrivateBytes:
		return p.fail(args[2].Pos, "'%s' needs a constant size, up to the limit of %d bytes", id.Text(), MaxPrivateBytes)
	}
	word := types.Scalar(types.UChar)
	if args[2].Val%4 == 0 {
		word = types.Scalar(types.UInt)
	}
	block := types.ArrayOf(word, int64(args[2].Val)/word.Size())
	from := args[1]
	if isSet {
		pattern := p.stringLiteral(id.Pos, strings.Repeat(string([]byte{byte(from.Val)}), int(block.Size())))
		p.count(int(block.Size() / 64))
		from = p.rvalue(pattern)
	}
	to, from := p.node(ast.Deref, id.Pos, block, args[0], nil), p.node(ast.Deref, id.Pos, block, from, nil)
	return p.convert(p.node(ast.Assign, id.Pos, block, to, from), voidType)
}
