package cleat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/cleat-go/cleat/internal/device/driver"
)

const (
	// A trial has one run to warm up, then runs until it has had minRuns and
	// taken trialTime, or has had maxRuns.
	minRuns, maxRuns = 3, 30
	trialTime        = 30 * time.Millisecond
	// It ends early if it takes this many times as long as the leader.
	hopeless = 3
	// Load and clock speed drift during a search, so the best few that are close
	// are timed again, in turns.
	finalists, finalRounds = 3, 2
	closeEnough            = 1.25
)

// A search tries the candidates of a TuneSpec.
type search struct {
	dev       *Device
	spec      *TuneSpec
	queue     driver.Queue
	reference [][]byte // the outputs of the first candidate that ran, by parameter
	first     Candidate
	leaders   []*contender // the fastest first
	firstErr  error
}

// A contender is a candidate and its program.
type contender struct {
	Trial
	index   int
	program *Program
}

func (c *contender) result(spec *TuneSpec) (*Tuned, error) {
	k, err := c.program.Kernel(spec.Kernel)
	if err != nil {
		return nil, err
	}
	grid, _ := spec.launch(c.Candidate)
	return &Tuned{Candidate: c.Candidate, Time: c.Time, Kernel: k, Range: grid}, nil
}

func (s *search) close() {
	for _, c := range s.leaders {
		c.program.Close()
	}
	if s.queue != nil {
		s.queue.Close()
	}
}

func (s *search) run(ctx context.Context, candidates []Candidate) (best *contender, err error) {
	if s.queue, err = s.dev.drv.NewQueue(ctx, true); err != nil {
		return nil, err
	}
	perBuild := max(len(s.spec.Locals), 1)
	for i := 0; i < len(candidates); i += perBuild {
		if err := s.tryBuild(ctx, candidates[i:i+perBuild], i); err != nil {
			return nil, err
		}
	}
	if len(s.leaders) == 0 {
		return nil, cmp.Or(s.firstErr, errors.New("every candidate's grid is empty"))
	}
	return s.final(ctx)
}

// tryBuild tries candidates that have the same macros. The first has that index.
func (s *search) tryBuild(ctx context.Context, candidates []Candidate, index int) error {
	var program *Program
	var buildErr error
	defer func() { s.drop(program) }()
	for i, candidate := range candidates {
		if grid, _ := s.spec.launch(candidate); grid.global.n == 0 || slices.Contains(grid.global.size[:min(grid.global.n, 3)], 0) {
			continue
		}
		if program == nil && buildErr == nil {
			program, buildErr = s.dev.Compile(ctx, s.spec.Source, s.spec.options(candidate)...)
		}
		c := &contender{Trial{Candidate: candidate, Err: buildErr}, index + i, program}
		if c.Err == nil {
			c.Time, c.Err = s.measure(ctx, c)
		}
		if err := fatalToSearch(ctx, c.Err); err != nil {
			return fmt.Errorf("%v: %w", candidate, err)
		}
		if s.spec.Report != nil {
			s.spec.Report(c.Trial)
		}
		if c.Err != nil {
			s.firstErr = cmp.Or(s.firstErr, fmt.Errorf("no candidate works; %v: %w", candidate, c.Err))
			continue
		}
		s.leaders = append(s.leaders, c)
		slices.SortStableFunc(s.leaders, byTime)
		if len(s.leaders) > finalists {
			last := s.leaders[finalists]
			if s.leaders = s.leaders[:finalists]; last.program != program {
				s.drop(last.program)
			}
		}
	}
	return nil
}

func byTime(a, b *contender) int { return cmp.Compare(a.Time, b.Time) }

// drop closes a program unless a leader has it.
func (s *search) drop(p *Program) {
	if !slices.ContainsFunc(s.leaders, func(c *contender) bool { return c.program == p }) {
		p.Close()
	}
}

// fatalToSearch returns an error after which no other candidate could run.
func fatalToSearch(ctx context.Context, err error) error {
	if errors.Is(err, ErrDeviceLost) || errors.Is(err, ErrClosed) {
		return err
	}
	return ctx.Err()
}

func (s *search) final(ctx context.Context) (*contender, error) {
	limit := time.Duration(closeEnough * float64(s.leaders[0].Time))
	rivals := slices.DeleteFunc(slices.Clone(s.leaders), func(c *contender) bool { return c.Time > limit })
	if len(rivals) == 1 {
		return rivals[0], nil
	}
	for range finalRounds {
		for _, c := range rivals {
			elapsed, err := s.measure(ctx, c)
			if fatal := fatalToSearch(ctx, err); fatal != nil {
				return nil, fmt.Errorf("%v: %w", c.Candidate, fatal)
			}
			if c.Err = cmp.Or(c.Err, err); err == nil {
				c.Time = min(c.Time, elapsed)
			}
		}
	}
	failure := fmt.Errorf("%v: %w", rivals[0].Candidate, rivals[0].Err)
	if rivals = slices.DeleteFunc(slices.Clone(s.leaders), func(c *contender) bool { return c.Err != nil }); len(rivals) == 0 {
		return nil, failure
	}
	return slices.MinFunc(rivals, byTime), nil
}

// measure returns a candidate's best time. It checks the results of the first
// run and of the last.
func (s *search) measure(ctx context.Context, c *contender) (time.Duration, error) {
	k, err := c.program.Kernel(s.spec.Kernel)
	if err != nil {
		return 0, err
	}
	defer k.Close()
	r := rehearsal{call: newCall(k), queue: s.queue}
	defer r.close()
	grid, args := s.spec.launch(c.Candidate)
	if err := r.prepare(ctx, grid, args); err != nil {
		return 0, err
	}
	if _, err := r.run(ctx); err != nil {
		return 0, err
	}
	if err := s.check(ctx, &r, c.Candidate); err != nil {
		return 0, err
	}
	best, start := time.Duration(math.MaxInt64), time.Now()
	for n := 1; n <= maxRuns; n++ {
		elapsed, err := r.run(ctx)
		if err != nil {
			return 0, err
		}
		best = min(best, elapsed)
		beaten := len(s.leaders) > 0 && best > hopeless*s.leaders[0].Time
		if time.Since(start) > trialTime && (n >= minRuns || beaten) {
			break
		}
	}
	return best, s.check(ctx, &r, c.Candidate)
}

// check compares the outputs with the reference, which the first of them become.
func (s *search) check(ctx context.Context, r *rehearsal, c Candidate) error {
	outputs, err := r.outputs(ctx)
	if err != nil {
		return err
	}
	if s.reference == nil {
		s.reference, s.first = outputs, c
		return nil
	}
	if len(outputs) != len(s.reference) {
		return fmt.Errorf("it has other parameters than %v", s.first)
	}
	for i, got := range outputs {
		if err := compareOutputs(r.elementType(i), got, s.reference[i], s.spec.Tolerance); err != nil {
			return fmt.Errorf("%s differs from the first result of %v: %w", r.k.sig.Params[i].Name, s.first, err)
		}
	}
	return nil
}
