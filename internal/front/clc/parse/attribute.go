package parse

import (
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/pp"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/front/clc/types"
)

const (
	maxAlign     = 1 << 16
	defaultAlign = 16 // of the aligned attribute without an argument
)

// attributes are those that have a meaning here.
type attributes struct {
	_ [0]func() // so no equality function is linked

	ast.Attributes
	align, lanes, vectorBytes int64
	inlining                  ast.Inlining
	packed, overloadable      bool
	unroll                    source.Pos // of opencl_unroll_hint, or 0
}

// HasAttribute reports whether an attribute is obeyed or is a harmless hint.
func HasAttribute(name string) bool { return isObeyed(name) || isHint(name) }

// changesMeaning reports whether a program could tell that an attribute was ignored.
func changesMeaning(name string) bool { return isObeyed(name) || refusalOf(name) != "" }

//go:noinline
func isObeyed(name string) bool {
	switch strings.Trim(name, "_") {
	case "aligned", "packed", "overloadable", "ext_vector_type", "vector_size", "endian",
		"reqd_work_group_size", "work_group_size_hint", "vec_type_hint", "intel_reqd_sub_group_size", "reqd_sub_group_size":
		return true
	}
	return false
}

// isHint lists the usual attributes that change no result. Among them is weak,
// since a second definition in another translation unit is an error all the same.
func isHint(name string) bool {
	switch strings.Trim(name, "_") {
	case "opencl_unroll_hint", "always_inline", "noinline", "flatten", "const", "pure", "convergent",
		"unused", "used", "fallthrough", "nosvm", "noreturn", "nothrow", "nonnull", "may_alias",
		"deprecated", "warn_unused_result", "visibility", "weak", "hot", "cold", "optnone", "noduplicate":
		return true
	}
	return false
}

// refusalOf returns the cure for an attribute of clang or GCC that changes
// meaning and is not obeyed, or else "".
func refusalOf(name string) string {
	switch strings.Trim(name, "_") {
	case "mode", "hardbool", "overflow_behavior":
		return "name the type that you mean"
	case "matrix_type", "neon_vector_type", "neon_polyvector_type", "arm_sve_vector_bits", "riscv_rvv_vector_bits":
		return "use OpenCL's vector types"
	case "address_space", "opencl_private", "opencl_global", "opencl_global_device", "opencl_global_host",
		"opencl_constant", "opencl_local", "opencl_generic":
		return "write 'global', 'constant', 'local' or 'private'"
	case "cleanup":
		return "call the function where the scope ends"
	case "constructor", "destructor":
		return "call the function from a kernel"
	case "alias", "weakref", "ifunc":
		return "use a macro, or a function that calls the other"
	case "enable_if", "pass_object_size", "pass_dynamic_object_size":
		return "overloads are chosen by their types alone"
	case "transparent_union":
		return "pass the union"
	case "scalar_storage_order":
		return "memory is little-endian; swap bytes with __builtin_bswap32 and its kin"
	case "copy":
		return "write the attributes out"
	case "naked":
		return "inline assembly is not supported"
	}
	return ""
}

// attributes = { "__attribute__" "(" "(" [ attribute ] { "," [ attribute ] } ")" ")" }
func (p *parser) attributes(a *attributes) {
	for p.keyword() == kwAttribute {
		p.next()
		p.expect(pp.LParen)
		p.expect(pp.LParen)
		for more := true; more; more = p.accept(pp.Comma) {
			if p.tok.Kind == pp.Ident {
				p.attribute(a)
			}
		}
		p.expect(pp.RParen)
		p.expect(pp.RParen)
		if a.unroll != 0 {
			p.needLoop(a.unroll, p.tok)
		}
	}
}

func (p *parser) attribute(a *attributes) {
	id := p.next()
	switch strings.Trim(id.Text(), "_") {
	case "packed":
		a.packed = true
	case "overloadable":
		a.overloadable = true
	case "always_inline":
		a.inlining = max(a.inlining, ast.AlwaysInline)
	case "noinline":
		a.inlining = ast.NeverInline
	case "aligned":
		n := defaultAlign
		if p.tok.Kind == pp.LParen {
			n = p.counts(id, 1)[0]
		}
		p.align(id.Pos, a, int64(n))
	case "ext_vector_type":
		a.lanes = int64(p.counts(id, 1)[0])
	case "vector_size":
		a.vectorBytes = int64(p.counts(id, 1)[0])
	case "reqd_work_group_size":
		a.WorkGroupSize = p.counts(id, 3)
	case "work_group_size_hint":
		a.WorkGroupSizeHint = p.counts(id, 3)
	case "intel_reqd_sub_group_size", "reqd_sub_group_size":
		a.SubGroupSize = p.counts(id, 1)[0]
	case "vec_type_hint":
		p.typeOrExpression() // it is checked, but no target uses it
	case "opencl_unroll_hint":
		a.unroll = id.Pos
		p.skipParentheses()
	case "endian":
		// Both orders are little-endian.
		if order := p.peek().Text(); p.tok.Kind == pp.LParen && order != "host" && order != "device" {
			p.log.Errorf(id.Pos, "the argument of 'endian' must be 'host' or 'device'")
		}
		p.skipParentheses()
	default:
		if cure := refusalOf(id.Text()); cure != "" {
			p.log.Errorf(id.Pos, "the attribute '%s' is not supported: %s", id.Text(), cure)
		} else if !isHint(id.Text()) {
			p.log.Warnf(id.Pos, "unknown attribute '%s' ignored", id.Text())
		}
		p.skipParentheses()
	}
}

// counts reads an attribute's n arguments, each a positive constant.
func (p *parser) counts(id pp.Token, n int) (out [3]int) {
	p.expect(pp.LParen)
	for i := range n {
		if i > 0 && !p.accept(pp.Comma) {
			p.syntaxError("'%s' takes %d arguments", id.Text(), n)
		}
		at := p.tok.Pos
		v, ok := p.integerConstant()
		if ok && (v < 1 || v >= 1<<31) {
			p.log.Errorf(at, "the argument of '%s' must be a positive 32-bit integer", id.Text())
			v = 1
		}
		out[i] = int(max(v, 1))
	}
	p.expect(pp.RParen)
	return out
}

func (p *parser) skipParentheses() {
	outside := p.parens
	if !p.accept(pp.LParen) {
		return
	}
	for p.parens > outside {
		if p.tok.Kind == pp.EOF {
			p.expect(pp.RParen)
		}
		p.next()
	}
}

// alignas = "_Alignas" "(" ( type-name | constant ) ")"
func (p *parser) alignas(a *attributes) {
	at := p.next().Pos
	p.expect(pp.LParen)
	if p.startsType() {
		p.align(at, a, p.typeName().Align())
	} else if n, ok := p.integerConstant(); ok {
		p.align(at, a, n)
	}
	p.expect(pp.RParen)
}

func (p *parser) align(at source.Pos, a *attributes, n int64) {
	if n&(n-1) != 0 || n < 0 || n > maxAlign {
		p.log.Errorf(at, "an alignment must be a power of 2, up to the limit of %d", maxAlign)
		return
	}
	a.align = max(a.align, n)
}

// vectorOf applies and clears the attributes that make a vector of t.
func (p *parser) vectorOf(at source.Pos, t *types.Type, a *attributes) *types.Type {
	n := a.lanes
	if a.vectorBytes != 0 && t.Kind.IsArithmetic() && a.vectorBytes%t.Size() == 0 {
		n = a.vectorBytes / t.Size()
	} else if n == 0 && a.vectorBytes == 0 {
		return t
	}
	a.lanes, a.vectorBytes = 0, 0
	if !types.ValidLanes(int(n)) || !t.Kind.IsArithmetic() || t.Kind == types.Bool {
		p.log.Errorf(at, "a vector has 2, 3, 4, 8 or 16 components of an integer or floating type")
		return invalidType
	}
	return types.Vec(t.Kind, int(n)).With(t.Qual, t.Space)
}

// checkUnpacked warns of a packed that stands where it packs nothing, in any compiler.
func (p *parser) checkUnpacked(d *declarator) {
	if d.attrs.packed {
		p.log.Warnf(d.id.Pos, "'packed' has no effect here; write it straight after 'struct', 'union' or 'enum'")
	}
}
