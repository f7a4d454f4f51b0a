package golang

import (
	"go/token"
	"go/types"
	"maps"
	"math/bits"
	"slices"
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
	test        string // the text of the statement that ends the loop
}

// A loopAlone is a loop without barriers.
type loopAlone struct {
	pos     token.Pos
	counter *counter // or nil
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
	bits   int    // both have a magnitude of at most 2^bits
	narrow string // the operand itself as an int; see narrow.go
}

// maxBits is what every value is held to, so that it fits an int, and a product of two a long.
const maxBits = 31

// A prover finds intervals that hold throughout one loop.
type prover struct {
	*kernel
	assigned map[string]int // how often each variable is, in the loop
	holds    value          // a variable: the intervals are right, and within bounds
	found    map[string]*interval
	counters *counter
	narrowed []narrowed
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
	alone, ok := k.loopsAlone[loop]
	if !ok || k.size > maxStatements/4 {
		return nil
	}
	k.pos = alone.pos
	p := &prover{kernel: k, assigned: assignedIn(loop), found: map[string]*interval{}}
	proved, counted := map[*code.Stmt]bool{}, false
	steps := k.nested(func() {
		p.holds = k.copyOf("proved", expression(boolType, "!GO_FAULTED"))
		for s := range code.All(loop.Body) {
			if check := k.indexChecks[s]; check != nil && p.prove(check) {
				proved[s] = true
			}
		}
		if c := alone.counter; len(proved) == 0 && gainsByInt(loop, c) {
			p.counters, p.found = c, map[string]*interval{}
			counted = p.counted(c, c.last.typ) != nil
		}
	})
	if len(proved) == 0 && !counted {
		return nil
	}

	// The copy leaves by the same gotos as the loop, so it never runs on into that.
	fast := p.copyLoop(loop, proved)
	fast.Body = k.proveLoops(fast.Body) // an inner loop may know more
	if inside := slices.Collect(code.All(fast.Body)); !slices.ContainsFunc(inside, isCheck) {
		for _, s := range inside {
			if strings.HasPrefix(s.Text, escapeText) {
				s.Text = ""
			}
		}
	}
	steps = append(steps, &code.Stmt{Kind: code.Block, Pos: loop.Pos, Text: "if (" + p.holds.c + ")", Body: []*code.Stmt{fast}})
	return &code.Stmt{Kind: code.Conditional, Pos: loop.Pos, Text: "#ifndef __CLEAT_CHECKS__", Body: steps}
}

// copyLoop returns a loop as it can be where the proof holds.
func (p *prover) copyLoop(loop *code.Stmt, proved map[*code.Stmt]bool) *code.Stmt {
	narrow := map[string]string{}
	for _, n := range p.narrowed {
		narrow[n.variable] = n.c
	}
	return code.Copy(loop, p.newName, func(original, copied *code.Stmt) {
		p.size++
		switch check := p.indexChecks[original]; {
		case proved[original]:
			copied.Kind, copied.Name, copied.Text = code.Define, check.guard, check.guard+" = 1;"
		case check != nil:
			p.indexChecks[copied] = check
		case copied.Kind == code.Define && narrow[copied.Name] != "":
			copied.Text = copied.Name + " = " + narrow[copied.Name] + ";"
		case p.loopsAlone[original].pos.IsValid():
			alone := p.loopsAlone[original]
			if c := alone.counter; c != nil {
				if _, counted := narrow[c.variable]; counted {
					p.countInInt(copied, c)
					alone.counter = nil
				}
			}
			p.loopsAlone[copied] = alone
		}
	})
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
	found, narrowed, ok := maps.Clone(p.found), p.narrowed, false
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
		p.found, p.narrowed = found, narrowed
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
		if r = p.findInterval(x); r != nil && r.narrow == "" {
			r.narrow = "(int)" + x.c
		}
		p.found[x.c] = r
	}
	return r
}

func (p *prover) findInterval(x operand) *interval {
	if v, ok := p.invariant(x); ok {
		if x.known {
			return constantInterval(x.n)
		}
		return p.fitted(p.limited(between(v, v, 63)), x.typ)
	}
	for c := p.counters; c != nil; c = c.outer {
		if c.variable == x.c {
			return p.counted(c, x.typ)
		}
	}
	if t, ok := p.terms[x.c]; ok {
		if r := p.computed(t); r != nil {
			r = p.fitted(p.limited(r), t.typ)
			r = &interval{r.lo, r.hi, r.bits, p.narrow(t)}
			if p.assigned[x.c] > 0 { // a variable, whose assignment may lie far back
				p.narrowed, r.narrow = append(p.narrowed, narrowed{x.c, r.narrow}), ""
			}
			return r
		}
	}
	if is(x.typ, types.IsUnsigned) && bitsOf(x.typ) <= 16 {
		return between(intValue(0), intValue(1<<bitsOf(x.typ)-1), int(bitsOf(x.typ)))
	}
	return nil
}

// constantInterval returns nil for a constant that is too large.
func constantInterval(n int64) *interval {
	if n != int64(int32(n)) {
		return nil
	}
	return between(intValue(n), intValue(n), min(bits.Len64(uint64(max(n, -n))), maxBits))
}

func between(lo, hi value, bits int) *interval { return &interval{lo: lo, hi: hi, bits: bits} }

// limited holds an interval to maxBits.
func (p *prover) limited(r *interval) *interval {
	if r.bits <= maxBits {
		return r
	}
	p.require(token.GEQ, r.lo, intValue(-1<<maxBits))
	p.require(token.LSS, r.hi, intValue(1<<maxBits))
	// The driver's compiler then computes the rest of the proof in fewer instructions.
	cut := func(v value) value { return p.convert(p.convert(v, runeType), intType) }
	return between(cut(r.lo), cut(r.hi), maxBits)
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
	p.narrowed = append(p.narrowed, narrowed{variable: c.variable})
	p.require(token.GEQ, step.lo, intValue(0))

	inside := intValue(0)
	if c.strict {
		inside = intValue(1)
	}
	// The step that ends the loop must not wrap either.
	if c.down {
		lo := p.long(token.ADD, last.lo, inside)
		p.fitted(p.limited(between(p.long(token.SUB, lo, step.hi), first.hi, maxBits+2)), t)
		return between(lo, first.hi, maxBits)
	}
	hi := p.long(token.SUB, last.hi, inside)
	p.fitted(p.limited(between(first.lo, p.long(token.ADD, hi, step.hi), maxBits+2)), t)
	return between(first.lo, hi, maxBits)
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
		return between(intValue(0), y.hi, y.bits)
	}
	x := p.interval(t.x)
	if x == nil {
		return nil
	}
	size := max(x.bits, y.bits)
	switch t.op {
	case token.ADD:
		return between(p.long(t.op, x.lo, y.lo), p.long(t.op, x.hi, y.hi), size+1)
	case token.SUB:
		return between(p.long(t.op, x.lo, y.hi), p.long(t.op, x.hi, y.lo), size+1)
	case token.LSS, token.GTR:
		return between(p.long(t.op, x.lo, y.lo), p.long(t.op, x.hi, y.hi), size)
	}

	// The rest are taken only for numbers that are not negative.
	p.require(token.GEQ, x.lo, intValue(0))
	p.require(token.GEQ, y.lo, intValue(0))
	switch {
	case t.op == token.MUL:
		return between(p.long(t.op, x.lo, y.lo), p.long(t.op, x.hi, y.hi), x.bits+y.bits)
	case t.op == token.REM:
		p.require(token.GTR, y.lo, intValue(0))
		return between(intValue(0), p.long(token.SUB, y.hi, intValue(1)), y.bits)
	case t.y.known && (t.op == token.SHR && t.y.n >= 0 || t.op == token.QUO && t.y.n > 0):
		return between(p.long(t.op, x.lo, y.lo), p.long(t.op, x.hi, y.lo), x.bits)
	case t.y.known && t.op == token.SHL && uint64(t.y.n) < maxBits:
		return between(p.long(t.op, x.lo, y.lo), p.long(t.op, x.hi, y.lo), x.bits+int(t.y.n))
	}
	return nil
}
