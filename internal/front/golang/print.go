package golang

import (
	"go/constant"
	"go/types"
	"strings"

	"github.com/cleat-go/cleat/internal/front/golang/code"
)

// A printing gathers one call of printf, so that work-items do not mix their lines.
type printing struct {
	k            *kernel
	format, args string
}

// print is print and println.
func (k *kernel) print(args []value, line bool) {
	k.when("!GO_FAULTED", func() {
		p := printing{k: k}
		for i, a := range args {
			if line && i > 0 {
				p.format += " "
			}
			p.value(a)
		}
		if line {
			p.format += "\n"
		}
		p.flush()
	})
}

func (p *printing) add(verb, arg string) {
	p.format += verb
	p.args += ", " + arg
}

func (p *printing) flush() {
	if p.format != "" {
		p.k.effect("printf(%s%s);", code.Quote(p.format), p.args)
	}
	p.format, p.args = "", ""
}

func (p *printing) value(v value) {
	switch t := v.typ; {
	case is(t, types.IsBoolean):
		p.add("%s", v.c+` ? "true" : "false"`)
	case isSigned(t):
		p.add("%ld", "(long)"+v.c)
	case is(t, types.IsInteger):
		p.add("%lu", "(ulong)"+v.c)
	case is(t, types.IsFloat):
		p.add("%"+digits(t), v.c)
	case is(t, types.IsComplex):
		p.add("(%"+digits(partType(t)), realOf(v).c)
		p.add("%+"+digits(partType(t))+"i)", imagOf(v).c)
	case is(t, types.IsString) && v.known != nil:
		p.format += strings.ReplaceAll(constant.StringVal(v.known), "%", "%%")
	case is(t, types.IsString): // printf takes only literals
		p.flush()
		v = p.k.stable(v)
		p.k.count(v.length(), func(i value) { p.k.effect(`printf("%%c", %s);`, p.k.byteAt(v, i).c) })
	default:
		p.k.refuse("a kernel can print numbers, bools and strings, but not a %s; print its elements", p.k.typeName(t))
	}
}

// digits returns the verb that tells all floats of a type apart.
func digits(t types.Type) string {
	if bitsOf(t) == 32 {
		return ".9g"
	}
	return ".17g"
}
