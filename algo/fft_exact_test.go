package algo

import "math"

// The reference for transforms computes with about 100 bits, and shares nothing
// with the package.

// A twoFloats is the sum of two floats, of which the second is the first's rounding error.
type twoFloats struct{ hi, lo float64 }

func (a twoFloats) plus(b twoFloats) twoFloats {
	sum := a.hi + b.hi
	fromB := sum - a.hi
	lost := (a.hi - (sum - fromB)) + (b.hi - fromB) + a.lo + b.lo
	hi := sum + lost
	return twoFloats{hi, lost - (hi - sum)}
}

func (a twoFloats) times(b twoFloats) twoFloats {
	product := float64(a.hi * b.hi)
	return twoFloats{hi: product}.plus(twoFloats{hi: math.FMA(a.hi, b.hi, -product) + a.hi*b.lo + a.lo*b.hi})
}

func (a twoFloats) over(n int) twoFloats {
	d := float64(n)
	quotient := a.hi / d
	return twoFloats{hi: quotient}.plus(twoFloats{hi: (math.FMA(-quotient, d, a.hi) + a.lo) / d})
}

func (a twoFloats) negated() twoFloats { return twoFloats{-a.hi, -a.lo} }

type precise struct{ re, im twoFloats }

func preciseOf(z complex128) precise { return precise{twoFloats{hi: real(z)}, twoFloats{hi: imag(z)}} }

func (a precise) plus(b precise) precise { return precise{a.re.plus(b.re), a.im.plus(b.im)} }

func (a precise) times(b precise) precise {
	return precise{a.re.times(b.re).plus(a.im.times(b.im).negated()), a.re.times(b.im).plus(a.im.times(b.re))}
}

func (a precise) over(n int) precise { return precise{a.re.over(n), a.im.over(n)} }

// preciseRoots returns the powers of exp(-2πi·way/n), which it takes from its series.
func preciseRoots(n int, way direction) []precise {
	pi := twoFloats{math.Pi, 1.2246467991473532e-16}
	exponent := precise{im: pi.times(twoFloats{hi: -2 * float64(way)}).over(n)}
	first, term := preciseOf(1), preciseOf(1)
	for i := 1; i < 70; i++ {
		term = term.times(exponent).over(i)
		first = first.plus(term)
	}
	roots := []precise{preciseOf(1)}
	for len(roots) < n {
		roots = append(roots, roots[len(roots)-1].times(first))
	}
	return roots
}

// preciseLine transforms n elements of x that lie step apart, by splitting off
// the least factor of n.
func preciseLine(x []precise, n, step int, roots []precise) []precise {
	if n == 1 {
		return x[:1]
	}
	factor := 2
	for n%factor != 0 {
		factor++
	}
	sums := make([]precise, n)
	for j := range factor {
		part := preciseLine(x[j*step:], n/factor, step*factor, roots)
		for k := range sums {
			sums[k] = sums[k].plus(part[k%len(part)].times(roots[j*k%n*(len(roots)/n)]))
		}
	}
	return sums
}

// preciseFFT is NumPy's fftn or ifftn of each array in a batch.
func preciseFFT(way direction, x []complex128, sizes []int) []precise {
	z := tabulate(len(x), func(i int) precise { return preciseOf(x[i]) })
	step := 1
	for d := len(sizes) - 1; d >= 0; d-- {
		n := sizes[d]
		roots := preciseRoots(n, way)
		for line := range len(z) / n {
			from := z[line/step*step*n+line%step:]
			for k, v := range preciseLine(from, n, step, roots) {
				if way == inverse {
					v = v.over(n)
				}
				from[k*step] = v
			}
		}
		step *= n
	}
	return z
}

// relativeError is the Euclidean distance from got to want, over the length of want.
func relativeError[T Complex](got []T, want []precise) float64 {
	var distance, length float64
	for i, w := range want {
		gap := w.plus(preciseOf(-complex128(got[i])))
		distance += gap.re.hi*gap.re.hi + gap.im.hi*gap.im.hi
		length += w.re.hi*w.re.hi + w.im.hi*w.im.hi
	}
	if distance == 0 {
		return 0
	}
	return math.Sqrt(distance / length)
}
