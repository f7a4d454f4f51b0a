package gogen

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/test/gogen/lib"
)

// Compilers drop the check of an index whose range they can compute. A sweep is a nest of
// loops that the generator runs as it writes it, so that its slice is exactly long enough,
// or one element too short. A range that a compiler got wrong then misses a panic.

// A formula is an integer that the generator can compute.
type formula struct {
	text  string
	typ   *typ
	value func() int64
}

// A sweep is the state of such loops, as they are written and then as they are run.
type sweep struct {
	*generator
	variables []formula
	turns     int // of all the loops, so far
}

const (
	maxSweepTurns = 40
	shorten       = "swept = swept[:len(swept)-1]\n"
)

var sweepTypes = []*typ{intT, intT, intT, intT, int32T, int32T, uint32T, int16T, int8T, uint8T}

func wrap(n int64, t *typ) int64 {
	unused := 64 - t.bits
	if t.signed {
		return n << unused >> unused
	}
	return int64(uint64(n) << unused >> unused)
}

func (f formula) as(t *typ) formula {
	if f.typ == t {
		return f
	}
	return formula{convert(t, f.text), t, func() int64 { return wrap(f.value(), t) }}
}

func literal(n int, t *typ) formula {
	return formula{fmt.Sprint(n), t, func() int64 { return int64(n) }}
}

func (s *sweep) variable(t *typ) (formula, *int64) {
	n := new(int64)
	f := formula{s.name("k"), t, func() int64 { return *n }}
	s.variables = append(s.variables, f)
	return f, n
}

// formula writes one that is not constant.
func (s *sweep) formula(t *typ, depth int) formula {
	if depth == 0 || s.chance(20) {
		return s.variables[max(s.IntN(len(s.variables)), s.IntN(len(s.variables)))].as(t)
	}
	if s.chance(15) {
		return s.formula(pick(s.generator, sweepTypes...), depth).as(t)
	}
	x, y, positive := s.formula(t, depth-1), s.formula(t, depth-1), literal(s.between(1, 7), t)
	if s.chance(40) {
		y = positive
	}
	apply := func(format string, y formula, op func(x, y int64) int64) formula {
		return formula{fmt.Sprintf(format, x.text, y.text), t, func() int64 { return wrap(op(x.value(), y.value()), t) }}
	}
	add := apply("(%s + %s)", y, func(x, y int64) int64 { return x + y })
	subtract := apply("(%s - %s)", y, func(x, y int64) int64 { return x - y })
	multiply := apply("(%s * %s)", y, func(x, y int64) int64 { return x * y })
	return pick(s.generator, add, add, add, subtract, subtract, multiply, multiply,
		apply("(%s & %s)", y, func(x, y int64) int64 { return x & y }),
		apply("(%s ^ %s)", y, func(x, y int64) int64 { return x ^ y }),
		apply("min(%s, %s)", y, func(x, y int64) int64 { return min(x, y) }),
		apply("max(%s, %s)", y, func(x, y int64) int64 { return max(x, y) }),
		apply("(%s / %s)", positive, func(x, y int64) int64 { return x / y }),
		apply("(%s %% %s)", positive, func(x, y int64) int64 { return x % y }),
		apply("(%s >> %s)", positive, func(x, y int64) int64 { return x >> y }),
		apply("(%s << %s)", positive, func(x, y int64) int64 { return x << y }),
	)
}

// loop returns the head of a loop, and a function that runs it.
func (s *sweep) loop() (head string, run func(body func())) {
	t := pick(s.generator, sweepTypes...)
	bound := func(constant int) formula {
		if s.chance(40) {
			return literal(constant, t)
		}
		return s.formula(t, s.IntN(2))
	}
	first, last, step := bound(s.IntN(8)), bound(s.IntN(8)), pick(s.generator, literal(1, t), literal(1, t), bound(2))
	i, counter := s.variable(t)
	if s.chance(25) {
		return fmt.Sprintf("for %s := range %s {\n", i.text, convert(t, last.text)), func(body func()) {
			for n := range min(last.value(), maxSweepTurns+1) {
				*counter = n
				s.turns++
				body()
			}
		}
	}

	// A loop with three clauses, whose counter may wrap.
	test, sign, direction := pick(s.generator, "<", "<", "<=", ">", ">="), "+", int64(1)
	if test[0] == '>' {
		sign, direction = "-", -1
	}
	goesOn := func() bool {
		n := last.value()
		return map[string]bool{"<": *counter < n, "<=": *counter <= n, ">": *counter > n, ">=": *counter >= n}[test]
	}
	post := sign + "= " + step.text
	if step.text == "1" {
		post = sign + sign
	}
	head = fmt.Sprintf("for %s := %s; %[1]s %[3]s %[4]s; %[1]s%[5]s {\n", i.text, convert(t, first.text), test, last.text, post)
	return head, func(body func()) {
		for *counter = first.value(); goesOn() && s.turns <= maxSweepTurns; *counter = wrap(*counter+direction*step.value(), t) {
			s.turns++
			body()
		}
	}
}

// parameter declares a variable whose value no compiler knows.
func (s *sweep) parameter() (text string, n *int64) {
	t := pick(s.generator, sweepTypes...)
	f, n := s.variable(t)
	edge := pick[int64](s.generator, 1<<7, 1<<8, 1<<15, 1<<31, 1<<32, 1<<62, math.MinInt64)
	*n = int64(s.between(-2, 8))
	if s.chance(20) {
		*n = edge - *n
	}
	*n = wrap(*n, t)
	return fmt.Sprintf("%s := %s(int64(len(out)-%d) + %d)\n_ = %[1]s\n", f.text, t.name, lib.Items, *n), n
}

func (g *generator) sweepStatement() string {
	if !g.clock { // outside the kernel
		return ""
	}
	// The slice is too short at one of its ends, or at neither.
	early, late := 0, 0
	if g.risk(50) {
		early = g.IntN(2)
		late = 1 - early
	}
	for {
		if text := (&sweep{generator: g}).write(int64(early), int64(late)); text != "" {
			return text
		}
	}
}

// write returns "" if the loops turn out too long or too short, or their indices too far apart.
func (s *sweep) write(early, late int64) string {
	start, changing := s.parameter()
	for range s.IntN(3) {
		text, _ := s.parameter()
		start += text
	}
	heads, run := s.loop()
	if s.chance(50) {
		outer := run
		head, inner := s.loop()
		heads, run = heads+head, func(body func()) { outer(func() { inner(body) }) }
	}
	index := s.formula(pick(s.generator, sweepTypes...), s.between(1, 3)).as(intT)

	// What looks fixed may change in the loop: the first parameter, or the slice.
	k := s.variables[0]
	change := pick(s.generator, "", "", "", "", k.text+"++\n", "*lib.Choose(true, &"+k.text+", nil) += 1\n", "func() { "+k.text+"++ }()\n", shorten)
	increments := change != "" && change != shorten
	if increments && s.chance(60) {
		rest, changed := index, k.as(intT)
		index = formula{rest.text + " + " + changed.text, intT, func() int64 { return rest.value() + changed.value() }}
	}
	var indices []int64
	run(func() {
		indices = append(indices, index.value())
		if increments {
			*changing = wrap(*changing+1, k.typ)
		}
	})
	if len(indices) < 2 || s.turns > maxSweepTurns {
		return ""
	}

	// The least index becomes 0, and the slice ends after the greatest.
	lo, length := slices.Min(indices), int64(0)
	for turn, i := range indices {
		if uint64(i-lo) > lib.Inputs {
			return ""
		}
		if change == shorten {
			i += int64(turn)
		}
		length = max(length, i-lo+1)
	}
	if length > lib.Inputs || lo == math.MaxInt64 {
		return ""
	}
	access := fmt.Sprintf("%s = %[1]s*31 + swept[%s - %d]\n", s.sum, index.text, lo+early)
	for _, v := range s.variables {
		access += "_ = " + v.text + "\n"
	}
	start += fmt.Sprintf("swept := in[:len(out)%+d]\n", length-late-lib.Items)
	return "{\n" + start + heads + access + change + strings.Repeat("}\n", 1+strings.Count(heads, "\n"))
}
