package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

var layouts = map[string]layout{"padded": padded, "compressed": compressed}

func solverOn(t testing.TB, selection string, a matrix, upload layout) *solver {
	dev := Must(cleat.Open(cleat.Select(selection)))
	t.Cleanup(func() { dev.Close() })
	s, err := newSolver(context.Background(), dev, a, upload)
	Check(t, err)
	return s
}

// plain is the solver's state in plain Go, with its loops fused where they can be.
type plain struct {
	a           matrix
	x, r, p, ap []float64
	rr          float64
}

func newPlain(a matrix, b []float64) *plain {
	s := &plain{a: a, x: make([]float64, len(b)), r: slices.Clone(b), p: slices.Clone(b), ap: make([]float64, len(b))}
	for _, v := range b {
		s.rr += v * v
	}
	return s
}

func (s *plain) step() {
	start, column, value := s.a.start, s.a.column, s.a.value
	x, r, p, ap := s.x, s.r, s.p, s.ap
	var pap, rr float64
	for row := range ap {
		var sum float64
		for i := start[row]; i < start[row+1]; i++ {
			sum += value[i] * p[column[i]]
		}
		ap[row] = sum
		pap += p[row] * sum
	}
	alpha := ratio(s.rr, pap)
	for i := range x {
		x[i] += alpha * p[i]
		r[i] -= alpha * ap[i]
		rr += r[i] * r[i]
	}
	beta := ratio(rr, s.rr)
	for i := range p {
		p[i] = r[i] + beta*p[i]
	}
	s.rr = rr
}

func TestPlate(t *testing.T) {
	for name, upload := range layouts {
		t.Run(name, func(t *testing.T) { testPlate(t, upload) })
	}
}

func testPlate(t *testing.T, upload layout) {
	for _, side := range []int{1, 2, 71} { // the first two are solved exactly, long before the host looks
		a, b := plate(side)
		x, steps, err := solverOn(t, "", a, upload).solve(t.Context(), b, 1e-10)
		Check(t, err)
		want := newPlain(a, b)
		for range steps {
			want.step()
		}
		for i := range x {
			if !(math.Abs(x[i]-want.x[i]) < 1e-10) {
				t.Fatalf("side %d: x[%d] is %v after %d steps, and %v in plain Go", side, i, x[i], steps, want.x[i])
			}
		}
		// The centre's temperature in the continuous problem, from its Fourier series.
		centre := 1.0 / 8
		for k := 1.0; k < 20; k += 2 {
			centre -= 4 * math.Sin(k*math.Pi/2) / (math.Pow(k*math.Pi, 3) * math.Cosh(k*math.Pi/2))
		}
		if spacing := 1 / float64(side+1); math.Abs(slices.Max(x)-centre) > spacing*spacing/5 {
			t.Errorf("side %d: the centre has %v, want about %v", side, slices.Max(x), centre)
		}
	}
}

func TestBadProblems(t *testing.T) {
	a, b := plate(3)
	s := solverOn(t, "builtin", a, padded)
	x, _, err := s.solve(t.Context(), make([]float64, len(b)), 1e-10)
	Check(t, err)
	Equal(t, x, make([]float64, len(b))...)

	_, _, err = s.solve(t.Context(), slices.Repeat([]float64{math.Inf(1)}, len(b)), 1e-10)
	Refused(t, err, "the residual is +Inf")
	clear(a.value)
	_, _, err = solverOn(t, "builtin", a, padded).solve(t.Context(), b, 1e-10)
	Refused(t, err, "positive definite")

	a.column[4] = 9
	for name, want := range map[string]string{"padded": "index out of range [9]", "compressed": "Column[4] is 9"} {
		_, _, err = solverOn(t, "builtin", a, layouts[name]).solve(t.Context(), b, 1e-10)
		Refused(t, err, want)
	}
	Refused(t, run(t.Context(), 0, padded), "the side is 0")
}

// BenchmarkStep times the first steps of a solution, with the host's looks at the
// residual. Later steps would meet denormal numbers, which are slow.
func BenchmarkStep(b *testing.B) {
	const steps = 4 * stepsPerLook
	perStep := func(b *testing.B) { b.ReportMetric(float64(b.Elapsed())/float64(b.N*steps), "ns/step") }
	for _, side := range []int{32, 300} {
		a, rhs := plate(side)
		for _, name := range []string{"padded", "compressed"} {
			b.Run(fmt.Sprintf("%d/%s", len(rhs), name), func(b *testing.B) {
				s, ctx, rr := solverOn(b, "", a, layouts[name]), b.Context(), make([]float64, 1)
				solve := func() {
					Check(b, s.start(ctx, rhs))
					for range steps / stepsPerLook {
						Check(b, s.steps.Run(ctx))
						Check(b, s.rr.Read(ctx, rr))
					}
				}
				for range 10 { // the built-in device compiles and tunes
					solve()
				}
				for b.Loop() {
					solve()
				}
				perStep(b)
			})
		}
		b.Run(fmt.Sprintf("%d/plain", len(rhs)), func(b *testing.B) {
			first, s := newPlain(a, rhs), newPlain(a, rhs)
			for b.Loop() {
				clear(s.x)
				copy(s.r, rhs)
				copy(s.p, rhs)
				s.rr = first.rr
				for range steps {
					s.step()
				}
			}
			perStep(b)
		})
	}
}
