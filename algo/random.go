package algo

import (
	"context"
	"math"
	"strconv"
	"sync"

	"github.com/cleat-go/cleat"
)

// A Philox is the state of the counter-based random number generator
// Philox4x32-10. The same state gives the same bits on every device. It is not
// for cryptography, and one Philox is not for several goroutines at once.
type Philox struct {
	// Seed is the generator's key.
	Seed uint64
	// Stream is the upper half of its counter: each gives an independent sequence.
	Stream uint64
	// Counter is the lower half: the number of the next block of 16 bytes.
	// Filling a buffer adds the blocks that it used, in whole or in part.
	Counter uint64
}

// Uniform fills dst with random numbers: integers from their whole range, or
// floats from 0 up to but not including 1.
func Uniform[T uint32 | uint64 | Float](ctx context.Context, e *Engine, dst *cleat.Buffer[T], rng *Philox) error {
	return random(begin(ctx, e, "Uniform"), dst, rng, false)
}

// Normal fills dst with normally distributed numbers of mean 0 and standard
// deviation 1.
func Normal[T Float](ctx context.Context, e *Engine, dst *cleat.Buffer[T], rng *Philox) error {
	return random(begin(ctx, e, "Normal"), dst, rng, true)
}

func random[T Number](c *call, dst *cleat.Buffer[T], rng *Philox, normal bool) error {
	t, n := typeOf[T](), length(c, "dst", dst)
	if rng == nil {
		c.failf("rng is nil")
		return c.end()
	}
	if c.q.Recording() {
		c.failf("it cannot be recorded, since every run would give the same numbers; call it between runs")
	}
	l, files := layout{c.shape.each.group, 16}, []string{"random"}
	r := newRecipe(userCode{}, t, l).define("W", t.word().name).flag("FLOATING", t.floating).flag("NORMAL", normal)
	if t.floating {
		r.add(floatMacros()[t.size])
	}
	if normal {
		files = []string{"normal", "random"}
	}
	blocks := ceilDiv(n, l.run(t.size))
	k := c.kernel(r, files...)
	c.run(k.Kernel, k.cover(blocks), dst, n, rng.Counter, rng.Stream, rng.Seed)
	if c.err == nil {
		rng.Counter += uint64(blocks)
	}
	return c.end()
}

// floatMacros has the constants of random.cl and normal.cl, by the float's size.
// A change to them changes the numbers that a seed gives.
var floatMacros = sync.OnceValue(func() map[int]string {
	return map[int]string{
		4: floatFormat{bits: 32, suffix: "f", precision: 24, rootGuess: 0x5f375a86, newtonSteps: 3, logTerms: 5, trigTerms: 5}.macros(),
		8: floatFormat{bits: 64, precision: 53, rootGuess: 0x5fe6eb50, newtonSteps: 4, logTerms: 11, trigTerms: 9}.macros(),
	}
})

type floatFormat struct {
	bits, precision                  int
	suffix                           string
	rootGuess                        int // its upper 32 bits
	newtonSteps, logTerms, trigTerms int
}

func (f floatFormat) macros() string {
	r := new(recipe).number("PRECISION", f.precision).number("ROOT_GUESS", f.rootGuess).number("NEWTON_STEPS", f.newtonSteps)
	r.define("EPSILON", f.literal(math.Ldexp(1, -f.precision))).define("LN_2", f.literal(math.Ln2))
	r.define("ROOT_HALF", f.literal(math.Sqrt2/2)).define("QUARTER_TURN", f.literal(math.Pi/2))
	r.define("LOG_SERIES(z)", f.series(f.logTerms, func(k int) float64 { return 2 / float64(2*k+1) }))
	r.define("COS_SERIES(z)", f.series(f.trigTerms, func(k int) float64 { return trigTerm(2 * k) }))
	r.define("SIN_SERIES(z)", f.series(f.trigTerms, func(k int) float64 { return trigTerm(2*k + 1) }))
	return string(r.text)
}

func (f floatFormat) literal(x float64) string {
	return strconv.FormatFloat(x, 'x', -1, f.bits) + f.suffix
}

// series writes a polynomial in z by Horner's rule.
func (f floatFormat) series(terms int, coefficient func(k int) float64) string {
	text := f.literal(coefficient(terms - 1))
	for k := terms - 2; k >= 0; k-- {
		text = "fma(" + text + ", z, " + f.literal(coefficient(k)) + ")"
	}
	return text
}

// trigTerm returns the coefficient of x^n in the series of cos or sin.
func trigTerm(n int) float64 {
	factorial := 1.0
	for i := 2; i <= n; i++ {
		factorial *= float64(i)
	}
	return float64(1-n&2) / factorial
}
