package golang

import (
	"fmt"
	"go/types"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat/internal/front/golang/code"
	"github.com/cleat-go/cleat/internal/lang"
)

// maxStatements bounds a kernel with its calls inlined, whose size could otherwise
// double with each function.
const maxStatements = 200_000

// emit adds a statement to the block being written.
func (k *kernel) emit(kind code.Kind, name, text string) *code.Stmt {
	k.spend()
	s := &code.Stmt{Kind: kind, Pos: k.program.Position(k.pos), Name: name, Text: text}
	k.block = append(k.block, s)
	return s
}

// spend counts a step against the kernel's limit.
func (k *kernel) spend() {
	k.size++
	if k.size > maxStatements {
		k.refuse("with its calls inlined, the kernel has over %d statements; call the large functions in a loop, or split the kernel", maxStatements)
		panic(abandoned{})
	}
}

func (k *kernel) effect(format string, args ...any) *code.Stmt {
	return k.emit(code.Effect, "", fmt.Sprintf(format, args...))
}

// nested returns the statements that write emits.
func (k *kernel) nested(write func()) []*code.Stmt {
	outer := k.block
	k.block = nil
	write()
	inner := k.block
	k.block = outer
	return inner
}

// when emits statements that run only if a condition holds. The empty one always does.
func (k *kernel) when(cond string, then func()) { k.branch(cond, then, func() {}) }

func (k *kernel) branch(cond string, then, otherwise func()) {
	if cond == "" {
		then()
		return
	}
	s := k.emit(code.Block, "", "if ("+cond+")")
	s.Body = k.nested(then)
	s.Else = k.nested(otherwise)
}

// both joins two conditions, either of which may be empty.
func both(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + " && " + b
}

// count emits a loop of the translator's own, from 0 up to n.
func (k *kernel) count(n value, body func(i value)) {
	i := k.newVariable("i", intType)
	s := k.emit(code.Block, "", fmt.Sprintf("for (%s = 0; %[1]s < %s; %[1]s++)", i.c, n.c))
	s.Body = k.nested(func() { body(i.frozen()) })
}

// newName returns a name that nothing else in the kernel has. Numbers start at 10, to
// keep clear of macros such as M_PI_2.
func (k *kernel) newName(hint string) string {
	k.names++
	hint = hint[strings.LastIndexByte(hint, ' ')+1:] // it may be a phrase, such as "a literal"
	return lang.EscapeGoName(hint) + "_" + strconv.Itoa(9+k.names)
}

// site returns the literal that describes a panic at this place; see [lang.GoSite].
func (k *kernel) site(key, text string) string {
	line := func(at trail) string {
		pos := k.program.Position(at.pos)
		return oneLine(pos.File) + ":" + strconv.Itoa(pos.Line)
	}
	caller := ""
	if own := k.ownCall(k.here()); own != k.here() {
		caller = line(own)
	}
	site := line(k.here()) + "\n" + key
	switch {
	case text != "":
		site += "\n" + caller + "\n" + text
	case caller != "":
		site += "\n" + caller
	}
	return code.Quote(site)
}

// check panics unless ok, and returns the condition under which the item may go ahead.
// The message may show two numbers.
func (k *kernel) check(ok value, key string, a, b value) string {
	if isTrue(ok) {
		return ""
	}
	return k.guard(fmt.Sprintf("GO_CHECK(0, %s, %s, %s, %s)", ok.c, k.site(key, ""), a.c, b.c))
}

// keyFor returns the key of a panic whose message shows a number of type t.
func keyFor(key string, t types.Type) string {
	if is(t, types.IsUnsigned) && bitsOf(t) == 64 {
		return "u" + key
	}
	return key
}

// checkIndex is check for an index of any integer type and a length, which are both stable.
func (k *kernel) checkIndex(i, n value, key string) string {
	index, indexKnown := i.int()
	length, lengthKnown := n.int()
	if i.below == n.c || indexKnown && lengthKnown && 0 <= index && index < length {
		return ""
	}
	guard := k.guard(fmt.Sprintf("GO_INDEX(0, %s, %s, %s)", k.convert(i, intType).c, n.c, k.site(keyFor(key, i.typ), "")))
	k.indexChecks[k.block[len(k.block)-1]] = &indexCheck{guard, operandOf(i), operandOf(n), k.counters}
	return guard
}

func (k *kernel) guard(check string) string {
	ok := k.newVariable("ok", runeType)
	k.effect("%s = %s;", ok.c, check)
	return ok.c
}

// A label is a place to jump to.
type label struct {
	name string
	body *rangeBody // that it lies in, or nil
	loop *loop      // that it starts, if a goto leads back to it
}

func (k *kernel) newLabel(hint string) *label {
	return &label{name: k.newName(hint), body: k.frame.body}
}

func (k *kernel) mark(l *label) { k.emit(code.Label, l.name, l.name+":;") }

func (k *kernel) jump(l *label) {
	if body := k.frame.body; l.body != body {
		k.leave(body, l)
		return
	}
	k.effect("goto %s;", l.name)
}
