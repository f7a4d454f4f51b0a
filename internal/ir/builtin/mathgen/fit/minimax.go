package main

import (
	"math"
	"slices"

	"github.com/cleat-go/cleat/internal/ir/builtin/mathgen/exact"
)

type number = exact.Real

// sample is a point of the function that is being fitted.
type sample struct {
	u      float64
	rest   number  // the value, less the terms that are already fixed
	weight float64 // turns an error of the polynomial into one that matters
	focus  float64 // the share of attention that Lawson's iteration gives it
}

// samples evaluates p at Chebyshev nodes.
func (p *polynomial) samples(lo, hi float64, bits int) []sample {
	out := make([]sample, 240)
	for i := range out {
		// Rounding keeps the nodes the same whatever the last bit of Cos is.
		node := math.Round(math.Cos(math.Pi*(float64(i)+0.5)/float64(len(out)))*0x1p30) / 0x1p30
		u := math.FMA(node, (hi-lo)/2, (hi+lo)/2)
		value, weight := p.at(exact.Of(u), bits)
		out[i] = sample{u, value, math.Abs(weight.Float()), 1}
	}
	return out
}

// fit returns the shortest polynomial, with coefficients of the given number of
// bits, whose weighted error is within the tolerance, and that error.
func fit(points []sample, bits int, tolerance float64) ([]float64, float64) {
	for n := 1; n <= 32; n++ {
		if _, err := lawson(slices.Clone(points), 0, n, 1); err > 3*tolerance {
			continue
		}
		if c, err := fitRounded(slices.Clone(points), n, bits); err <= tolerance {
			return c, err
		}
	}
	return nil, 0
}

// fitRounded rounds one coefficient at a time, lowest first, and lets the
// others make up for it.
func fitRounded(points []sample, n, bits int) (coefficients []float64, worst float64) {
	lawson(points, 0, n, 30)
	for first := range n {
		c, _ := lawson(points, first, n, 4)
		coefficients = append(coefficients, round(c[0], bits))
		for i, p := range points {
			points[i].rest = p.rest.Sub(power(p.u, first).Times(coefficients[first]))
		}
	}
	for _, p := range points {
		worst = max(worst, math.Abs(p.rest.Float())*p.weight)
	}
	return coefficients, worst
}

func round(x number, bits int) float64 {
	if bits == 24 {
		return float64(float32(x.Float()))
	}
	return x.Float()
}

func power(u float64, n int) number {
	p := exact.Of(1)
	for range n {
		p = p.Times(u)
	}
	return p
}

// lawson approaches the minimax coefficients of the powers from first to n-1
// by least squares, shifting attention to the points with the greatest error.
func lawson(points []sample, first, n, rounds int) (c []number, worst float64) {
	lowest := make([]number, len(points))
	for i, p := range points {
		lowest[i] = power(p.u, first)
	}
	for range rounds {
		c, worst = leastSquares(points, lowest, n-first), 0
		total := 0.0
		for i := range points {
			p, sum := &points[i], exact.Of(0)
			for _, k := range slices.Backward(c) {
				sum = sum.Times(p.u).Add(k)
			}
			err := math.Abs(sum.Mul(lowest[i]).Sub(p.rest).Float()) * p.weight
			worst, p.focus = max(worst, err), float64(p.focus*err)
			total += p.focus
		}
		for i := range points {
			points[i].focus = max(points[i].focus/total, 1e-12)
		}
	}
	return c, worst
}

// leastSquares fits n consecutive powers, the lowest of which is given.
func leastSquares(points []sample, lowest []number, n int) []number {
	moments, right := slices.Repeat([]number{exact.Of(0)}, 2*n-1), slices.Repeat([]number{exact.Of(0)}, n)
	for i, p := range points {
		w := lowest[i].Times(p.focus * p.weight * p.weight)
		accumulate(moments, w.Mul(lowest[i]), p.u)
		accumulate(right, w.Mul(p.rest), p.u)
	}
	rows := make([][]number, n)
	for i := range rows {
		rows[i] = append(slices.Clone(moments[i:i+n]), right[i])
	}
	return solve(rows)
}

func accumulate(sums []number, term number, ratio float64) {
	for i := range sums {
		sums[i], term = sums[i].Add(term), term.Times(ratio)
	}
}

// solve does Gauss-Jordan elimination. The matrix is positive definite, so it
// needs no pivoting.
func solve(rows [][]number) []number {
	for i, pivot := range rows {
		for j, row := range rows {
			factor := row[i].Div(pivot[i])
			for k := i; k < len(row) && j != i; k++ {
				row[k] = row[k].Sub(pivot[k].Mul(factor))
			}
		}
	}
	x := make([]number, len(rows))
	for i, row := range rows {
		x[i] = row[len(rows)].Div(row[i])
	}
	return x
}
