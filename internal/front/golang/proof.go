package golang

import (
	"go/token"
	"go/types"
	"maps"
	"math/bits"
	"strings"

	"github.com/cleat-go/cleat/internal/front/golang/code"
)

// A driver's compiler keeps a check in its loop, where it costs more than the access. So the
// range of each index is computed once, before the loop, and if all are in bounds, a copy of
// the loop runs without their checks. Otherwise the loop runs as it was written.
//
//	for k := range n { s += a[row*n+k] }   =>   if 0 <= row*n && row*n+n-1 < len(a) { the copy }
//
// Only loops without barriers are copied, since items may choose differently.

// A term says how an integer was computed. It is found by the text of its C expression.
type term struct {
	op   token.Token // ASSIGN for a copy or a conversion, LSS for min, GTR for max
	typ  types.Type
	x, y operand
}

// An operand is what is kept of a value.
type operand struct {
	c     string
	typ   types.Type
	known bool
	n     int64
}

func operandOf(v value) operand {
	n, known := v.int()
	return operand{v.c, v.typ, known, n}
}

// computedAs notes how an integer was computed, and returns it.
func (k *kernel) computedAs(v value, op token.Token, x, y value) value {
	if v.known == nil && v.c != x.c {
		k.terms[v.c] = term{op, v.typ, operandOf(x), operandOf(y)}
	}
	return v
}

// A counter is a variable that moves one way, between two bounds, in the body of its loop.
type counter struct {
	outer       *counter
	variable    string
	first, last operand // last is included, unless strict
	step        operand
	down        bool
	strict      bool
	loop        *code.Stmt
}

// An indexCheck is a check that a proof could replace.
type indexCheck struct {
	guard         string
	index, length operand
	counters      *counter // of the loops around it
}

// An interval has two longs, which are stable. It holds only while the proof does.
type interval struct {
	lo, hi value
	bits   int // both have a magnitude of at most 2^bits
}

// maxLeafBits is what a variable's value is held to, so that a product of two cannot wrap.
const maxLeafBits = 31

// A prover finds intervals that hold throughout one loop.
type prover struct {
	*kernel
	assigned map[string]int // how often each variable is, in the loop
	holds    value          // a variable: the intervals are right, and within bounds
	found    map[string]*interval
	counters *counter
}

// proveLoops copies the outermost loops in which a check can be proved.
func (k *kernel) proveLoops(list []*code.Stmt) (out []*code.Stmt) {
	for _, s := range list {
		if fast := k.proveLoop(s); fast != nil {
			out = append(out, fast)
		} else {
			s.Body, s.Else = k.proveLoops(s.Body), k.proveLoops(s.Else)
		}
		out = append(out, s)
	}
	return out
}

// proveLoop returns what goes before a loop, or nil.
func (k *kernel) proveLoop(loop *code.Stmt) *code.Stmt {
	pos, alone := k.loopsAlone[loop]
	if !alone || k.size > maxStatements/4 {
		return nil
	}
	k.pos = pos
	p := &prover{kernel: k, assigned: assignedIn(loop), found: map[string]*interval{}}
	proved := map[*code.Stmt]bool{}
	steps := k.nested(func() {
		p.holds = k.copyOf("proved", expression(boolType, "!GO_FAULTED"))
		for s := range code.All(loop.Body) {
			if check := k.indexChecks[s]; check != nil && p.prove(check) {
				proved[s] = true
			}
		}
	})
	if len(proved) == 0 {
		return nil
	}

	// The copy leaves by the same gotos as the loop, so it never runs on into that.
	fast := code.Copy(loop, k.newName, func(original, copied *code.Stmt) {
		k.size++
		switch {
		case proved[original]:
			guard := k.indexChecks[original].guard
			copied.Kind, copied.Name, copied.Text = code.Define, guard, guard+" = 1;"
		case k.indexChecks[original] != nil:
			k.indexChecks[copied] = k.indexChecks[original]
		case k.loopsAlone[original].IsValid():
			k.loopsAlone[copied] = k.loopsAlone[original]
		}
	})
	fast.Body = k.proveLoops(fast.Body) // an inner loop may know more
	steps = append(steps, &code.Stmt{Kind: code.Block, Pos: loop.Pos, Text: "if (" + p.holds.c + ")", Body: []*code.Stmt{fast}})
	return &code.Stmt{Kind: code.Conditional, Pos: loop.Pos, Text: "#ifndef __CLEAT_CHECKS__", Body: steps}
}

func assignedIn(loop *code.Stmt) map[string]int {
	assigned := map[string]int{}
	for s := range code.All([]*code.Stmt{loop}) {
		assigned[s.Assigned()]++
	}
	return assigned
}

// prove adds a check to what the proof holds, if its index has an interval. A failed try
// leaves nothing behind.
func (p *prover) prove(check *indexCheck) bool {
	if p.counters != check.counters {
		p.counters, p.found = check.counters, map[string]*interval{}
	}
	before, ok := maps.Clone(p.found), false
	steps := p.nested(func() {
		if length, fixed := p.invariant(check.length); fixed {
			if r := p.interval(check.index); r != nil {
				p.require(token.LEQ, intValue(0), r.lo)
				p.require(token.LSS, r.hi, length)
				ok = true
			}
		}
	})
	if ok {
		p.block = append(p.block, steps...)
	} else {
		p.found = before
	}
	return ok
}

func (p *prover) require(op token.Token, x, y value) {
	if test := p.binary(op, x, y); !isTrue(test) {
		p.assign(p.holds, p.all(p.holds, test))
	}
}

// invariant returns an operand as a long, if it is the same throughout the loop.
func (p *prover) invariant(x operand) (value, bool) {
	if x.known {
		return intValue(x.n), true
	}
	if t, ok := p.terms[x.c]; ok && t.op == token.ASSIGN && p.assigned[x.c] > 0 {
		return p.invariant(t.x) // a copy that the loop makes
	}
	for name := range code.Names(x.c) {
		if memory := p.memories[name]; p.assigned[name] > 0 || memory != nil && memory.isWritten() {
			return value{}, false
		}
	}
	if strings.Contains(x.c, "[") { // a load
		return value{}, false
	}
	return p.stable(p.convert(expression(x.typ, x.c), intType)), true
}

// interval returns the values that an operand can have in the loop, or nil.
func (p *prover) interval(x operand) *interval {
	r, ok := p.found[x.c]
	if !ok {
		r = p.findInterval(x)
		p.found[x.c] = r
	}
	return r
}

func (p *prover) findInterval(x operand) *interval {
	if v, ok := p.invariant(x); ok {
		if x.known {
			return &interval{v, v, bits.Len64(uint64(max(x.n, -x.n)))}
		}
		return p.fitted(p.limited(&interval{v, v, 63}), x.typ)
	}
	for c := p.counters; c != nil; c = c.outer {
		if c.variable == x.c {
			return p.counted(c, x.typ)
		}
	}
	if t, ok := p.terms[x.c]; ok {
		if r := p.computed(t); r != nil {
			return p.fitted(r, t.typ)
		}
	}
	if is(x.typ, types.IsUnsigned) && bitsOf(x.typ) <= 16 {
		return &interval{intValue(0), intValue(1<<bitsOf(x.typ) - 1), int(bitsOf(x.typ))}
	}
	return nil
}

// limited holds an interval to maxLeafBits.
func (p *prover) limited(r *interval) *interval {
	if r.bits <= maxLeafBits {
		return r
	}
	p.require(token.GEQ, r.lo, intValue(-1<<maxLeafBits))
	p.require(token.LSS, r.hi, intValue(1<<maxLeafBits))
	return &interval{r.lo, r.hi, maxLeafBits}
}

// fitted holds an interval to the values of a type, so that nothing has wrapped.
func (p *prover) fitted(r *interval, t types.Type) *interval {
	width := bitsOf(t)
	if isSigned(t) {
		width--
	}
	switch {
	case !isSigned(t):
		p.require(token.GEQ, r.lo, intValue(0))
	case int64(r.bits) > width:
		p.require(token.GEQ, r.lo, intValue(-1<<width))
	}
	if int64(r.bits) >= width && width < 63 {
		p.require(token.LSS, r.hi, intValue(1<<width))
	}
	return r
}

// counted returns a counter's interval.
func (p *prover) counted(c *counter, t types.Type) *interval {
	if assignedIn(c.loop)[c.variable] != 1 || p.memories[c.variable].isWritten() {
		return nil // something besides the step changes it
	}
	// The bounds are computed outside the counter's own loop.
	counters, found := p.counters, p.found
	p.counters, p.found = c.outer, map[string]*interval{}
	first, last, step := p.interval(c.first), p.interval(c.last), p.interval(c.step)
	p.counters, p.found = counters, found
	if first == nil || last == nil || step == nil {
		return nil
	}
	first, last, step = p.limited(first), p.limited(last), p.limited(step)
	p.require(token.GEQ, step.lo, intValue(0))

	inside := intValue(0)
	if c.strict {
		inside = intValue(1)
	}
	// The step that ends the loop must not wrap either.
	if c.down {
		lo := p.long(token.ADD, last.lo, inside)
		p.fitted(&interval{p.long(token.SUB, lo, step.hi), first.hi, maxLeafBits + 2}, t)
		return &interval{lo, first.hi, maxLeafBits}
	}
	hi := p.long(token.SUB, last.hi, inside)
	p.fitted(&interval{first.lo, p.long(token.ADD, hi, step.hi), maxLeafBits + 2}, t)
	return &interval{first.lo, hi, maxLeafBits}
}

func (p *prover) long(op token.Token, x, y value) value {
	if op == token.LSS || op == token.GTR {
		return p.stable(p.extreme(op, x, y))
	}
	return p.stable(p.binary(op, x, y))
}

// computed returns the interval of a term, as if its type had no limits.
func (p *prover) computed(t term) *interval {
	if t.op == token.ASSIGN {
		return p.interval(t.x)
	}
	y := p.interval(t.y)
	if y == nil {
		return nil
	}
	if t.op == token.AND {
		p.require(token.GEQ, y.lo, intValue(0))
		return &interval{intValue(0), y.hi, y.bits}
	}
	x := p.interval(t.x)
	if x == nil {
		return nil
	}
	const maxBits = 61
	if t.op == token.MUL || max(x.bits, y.bits) > maxBits {
		x, y = p.limited(x), p.limited(y)
	}
	size := max(x.bits, y.bits)
	switch t.op {
	case token.ADD:
		return &interval{p.long(t.op, x.lo, y.lo), p.long(t.op, x.hi, y.hi), size + 1}
	case token.SUB:
		return &interval{p.long(t.op, x.lo, y.hi), p.long(t.op, x.hi, y.lo), size + 1}
	case token.LSS, token.GTR:
		return &interval{p.long(t.op, x.lo, y.lo), p.long(t.op, x.hi, y.hi), size}
	}

	// The rest are taken only for numbers that are not negative.
	p.require(token.GEQ, x.lo, intValue(0))
	p.require(token.GEQ, y.lo, intValue(0))
	switch {
	case t.op == token.MUL:
		return &interval{p.long(t.op, x.lo, y.lo), p.long(t.op, x.hi, y.hi), x.bits + y.bits}
	case t.op == token.REM:
		p.require(token.GTR, y.lo, intValue(0))
		return &interval{intValue(0), p.long(token.SUB, y.hi, intValue(1)), y.bits}
	case t.y.known && (t.op == token.SHR && t.y.n >= 0 || t.op == token.QUO && t.y.n > 0):
		return &interval{p.long(t.op, x.lo, y.lo), p.long(t.op, x.hi, y.lo), x.bits}
	case t.y.known && t.op == token.SHL && uint64(t.y.n) < maxLeafBits:
		x = p.limited(x)
		return &interval{p.long(t.op, x.lo, y.lo), p.long(t.op, x.hi, y.lo), x.bits + int(t.y.n)}
	}
	return nil
}
