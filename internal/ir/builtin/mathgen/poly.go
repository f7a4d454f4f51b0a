package mathgen

//go:generate go run ./fit

// table holds numbers for float and for double: the coefficients of a
// polynomial, lowest first, or the parts of a constant, greatest first.
type table [2][]float64

//go:noinline
func (g Gen) row(t table) []float64 { return by(g, t[0], t[1]) }

// poly evaluates a polynomial at u.
func (g Gen) poly(t table, u val) val {
	c := g.row(t)
	if len(c) < 12 {
		return g.horner(c, 1, u)
	}
	// Two chains halve the latency. The first terms, whose rounding errors
	// count, are still added one by one.
	const serial = 3
	square := g.mul(u, u)
	sum := g.fma(g.horner(c[serial+1:], 2, square), u, g.horner(c[serial:], 2, square))
	for i := serial - 1; i >= 0; i-- {
		sum = g.fma(sum, u, g.k(c[i]))
	}
	return sum
}

// horner evaluates the polynomial that has every stride-th of the coefficients.
func (g Gen) horner(c []float64, stride int, u val) val {
	if len(c) <= stride {
		return g.k(c[0])
	}
	return g.fma(g.horner(c[stride:], stride, u), u, g.k(c[0]))
}

// odd returns x + x^3*p(x^2), for x >= 0.
func (g Gen) odd(p table, x, square val) val { return g.fma(g.mul(x, square), g.poly(p, square), x) }

// pair is a number of twice the precision: hi + lo, where lo is small.
type pair struct{ hi, lo val }

func (g Gen) constant(t table) pair { return pair{g.k(g.row(t)[0]), g.k(g.row(t)[1])} }

// product returns x*y exactly.
func (g Gen) product(x, y val) pair {
	hi := g.mul(x, y)
	return pair{hi, g.fms(x, y, hi)}
}

// orderedSum returns x+y exactly, if x is zero or |x| >= |y|.
func (g Gen) orderedSum(x, y val) pair {
	hi := g.add(x, y)
	return pair{hi, g.add(g.sub(x, hi), y)}
}

// sum returns x+y exactly.
func (g Gen) sum(x, y val) pair {
	hi := g.add(x, y)
	part := g.sub(hi, x)
	return pair{hi, g.add(g.sub(x, g.sub(hi, part)), g.sub(y, part))}
}

func (g Gen) mulPairs(x, y pair) pair {
	p := g.product(x.hi, y.hi)
	return pair{p.hi, g.fma(x.hi, y.lo, g.fma(x.lo, y.hi, p.lo))}
}

func (g Gen) scalePair(x pair, y val) pair {
	p := g.product(x.hi, y)
	return pair{p.hi, g.fma(x.lo, y, p.lo)}
}

// addOrdered adds pairs whose high parts suit orderedSum.
func (g Gen) addOrdered(x, y pair) pair {
	s := g.orderedSum(x.hi, y.hi)
	return pair{s.hi, g.add(s.lo, g.add(x.lo, y.lo))}
}

func (g Gen) negPair(x pair) pair { return pair{g.neg(x.hi), g.neg(x.lo)} }

func (g Gen) selPair(c val, x, y pair) pair { return pair{g.sel(c, x.hi, y.hi), g.sel(c, x.lo, y.lo)} }
