package main

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/algo"
)

// stepsPerLook is how many steps run before the host looks at the residual.
const stepsPerLook = 16

// A solver finds the x for which A·x = b, by conjugate gradients. All that it makes
// on its device is freed with that.
type solver struct {
	dev           *cleat.Device
	multiply      product
	x, r, p, ap   *cleat.Buffer[float64] // solution, residual, direction, and A·p
	rr, last, pap *cleat.Buffer[float64] // scalars; see the kernels
	engine        *algo.Engine
	kernels       *Kernels
	steps         *cleat.Sequence // stepsPerLook of them
}

func newSolver(ctx context.Context, dev *cleat.Device, a matrix, upload layout) (_ *solver, err error) {
	n := a.rows()
	s := &solver{dev: dev, engine: algo.New(dev)}
	alloc := func(n int) *cleat.Buffer[float64] {
		b, failure := cleat.Alloc[float64](dev, n)
		err = errors.Join(err, failure)
		return b
	}
	s.x, s.r, s.p, s.ap = alloc(n), alloc(n), alloc(n), alloc(n)
	s.rr, s.last, s.pap = alloc(1), alloc(1), alloc(1)
	if err != nil {
		return nil, err
	}
	if s.kernels, err = NewKernels(ctx, dev); err != nil {
		return nil, err
	}
	if s.multiply, err = upload(ctx, s, a); err != nil {
		return nil, err
	}
	s.steps, err = dev.Record(func(q *cleat.Queue) error {
		for range stepsPerLook {
			if err := s.queueStep(ctx, q); err != nil {
				return err
			}
		}
		return nil
	})
	return s, err
}

// queueStep queues one step. None of its parts waits for another.
func (s *solver) queueStep(ctx context.Context, q *cleat.Queue) error {
	e, grid := s.engine.On(q), cleat.Grid(s.x.Len())
	return errors.Join(
		s.multiply(q, s.ap, s.p),
		dot(ctx, e, s.pap, s.p, s.ap),
		s.kernels.QueueAdvance(q, grid, s.x, s.r, s.p, s.ap, s.rr, s.pap),
		q.Copy(s.last, s.rr),
		dot(ctx, e, s.rr, s.r, s.r),
		s.kernels.QueueTurn(q, grid, s.p, s.r, s.rr, s.last))
}

// dot sets the one element of dst to x·y.
func dot(ctx context.Context, e *algo.Engine, dst, x, y *cleat.Buffer[float64]) error {
	return algo.MapReduceRows(ctx, e, dst, algo.Add[float64](), "x * y", algo.Each("x", x), algo.Each("y", y))
}

// start sets x to zero, which leaves all of b as the residual and the first direction.
func (s *solver) start(ctx context.Context, b []float64) error {
	return errors.Join(s.x.Fill(ctx, 0), s.r.Write(ctx, b), s.p.Write(ctx, b), dot(ctx, s.engine, s.rr, s.r, s.r))
}

// solve returns an x whose residual is at most tolerance times as long as b, and the
// steps that it took.
func (s *solver) solve(ctx context.Context, b []float64, tolerance float64) (x []float64, steps int, err error) {
	if err := s.start(ctx, b); err != nil {
		return nil, 0, err
	}
	var rr [1]float64
	for goal := 0.0; ; steps += stepsPerLook {
		if err := s.rr.Read(ctx, rr[:]); err != nil {
			return nil, steps, err
		}
		length := math.Sqrt(rr[0])
		if steps == 0 {
			goal = tolerance * length
		}
		// But for rounding, there is never need of more steps than unknowns.
		hopeless := math.IsNaN(length) || math.IsInf(length, 0) || steps > 10*len(b)+stepsPerLook
		switch {
		case hopeless:
			return nil, steps, fmt.Errorf("the residual is %g after %d steps; is the matrix positive definite?", length, steps)
		case length <= goal:
			x = make([]float64, len(b))
			return x, steps, s.x.Read(ctx, x)
		}
		if err := s.steps.Run(ctx); err != nil {
			return nil, steps, err
		}
	}
}
