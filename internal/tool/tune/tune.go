// Package tune finds the fastest of several launches that give the same result.
// Package cleat says what the candidates are, and remembers the answer.
package tune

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

// A Problem is a list of candidates, which are known by their indices.
type Problem struct {
	Device    driver.Device
	Names     []string // one for each candidate
	Tolerance float64  // see [compareOutputs]
	// Open builds a candidate. It returns nil and no error for one to pass over.
	Open func(index int) (Candidate, error)
	// Report is told how a candidate did, or why it is ruled out.
	Report func(index int, best time.Duration, err error)
}

// A Candidate is a kernel that is built.
type Candidate interface {
	// Bind calls use with the candidate's launch, on memory that no queued work uses.
	Bind(use func(driver.Kernel, *driver.Launch) error) error
	Close()
}

// A Contender is a candidate that has run.
type Contender struct {
	Candidate
	Index int
	Time  time.Duration // its best
	err   error         // why it is ruled out after all
}

type search struct {
	*Problem
	queue     driver.Queue
	reference [][]byte     // the outputs of the first candidate that ran, by parameter
	first     string       // its name
	leaders   []*Contender // the fastest first
}

// Search returns the fastest candidate whose result is that of the first one to
// run. The caller closes it.
func Search(ctx context.Context, p *Problem) (best *Contender, err error) {
	s := search{Problem: p}
	if s.queue, err = p.Device.NewQueue(ctx, true); err != nil {
		return nil, err
	}
	defer func() {
		s.queue.Close()
		for _, c := range s.leaders {
			if c != best {
				c.Close()
			}
		}
	}()
	if err := s.heats(ctx); err != nil {
		return nil, err
	}
	return s.final(ctx)
}

// heats tries each candidate once, and keeps the best few.
func (s *search) heats(ctx context.Context) error {
	var firstErr error
	// Neighbours often share a build, so a loser stays open until the next has opened.
	var loser Candidate
	closeLoser := func() {
		if loser != nil {
			loser.Close()
			loser = nil
		}
	}
	defer closeLoser()
	for i, name := range s.Names {
		candidate, err := s.Open(i)
		if candidate == nil && err == nil {
			continue
		}
		closeLoser()
		c := &Contender{Candidate: candidate, Index: i}
		if err == nil {
			c.Time, err = s.measure(ctx, c)
		}
		if err != nil {
			loser = candidate
			firstErr = cmp.Or(firstErr, fmt.Errorf("no candidate works; %s: %w", name, err))
		} else {
			loser = s.rank(c)
		}
		if fatal := fatalToSearch(ctx, err); fatal != nil {
			return fmt.Errorf("%s: %w", name, fatal)
		}
		s.Report(i, c.Time, err)
	}
	if len(s.leaders) == 0 {
		return cmp.Or(firstErr, errors.New("every candidate's grid is empty"))
	}
	return nil
}

// rank puts c among the leaders, and returns the one that drops out, or nil.
func (s *search) rank(c *Contender) Candidate {
	s.leaders = append(s.leaders, c)
	slices.SortStableFunc(s.leaders, byTime)
	if len(s.leaders) <= finalists {
		return nil
	}
	last := s.leaders[finalists]
	s.leaders = s.leaders[:finalists]
	return last.Candidate
}

func byTime(a, b *Contender) int { return cmp.Compare(a.Time, b.Time) }

// fatalToSearch returns an error after which no other candidate could run.
func fatalToSearch(ctx context.Context, err error) error {
	if errors.Is(err, driver.ErrDeviceLost) || errors.Is(err, driver.ErrClosed) {
		return err
	}
	return ctx.Err()
}

// final times the leaders that are close again, in turns.
func (s *search) final(ctx context.Context) (*Contender, error) {
	limit := time.Duration(closeEnough * float64(s.leaders[0].Time))
	rivals := slices.DeleteFunc(slices.Clone(s.leaders), func(c *Contender) bool { return c.Time > limit })
	if len(rivals) == 1 {
		return rivals[0], nil
	}
	for range finalRounds {
		for _, c := range rivals {
			elapsed, err := s.measure(ctx, c)
			if fatal := fatalToSearch(ctx, err); fatal != nil {
				return nil, fmt.Errorf("%s: %w", s.Names[c.Index], fatal)
			}
			if err == nil {
				c.Time = min(c.Time, elapsed)
			}
			c.err = cmp.Or(c.err, err)
		}
	}
	sound := slices.DeleteFunc(slices.Clone(s.leaders), func(c *Contender) bool { return c.err != nil })
	if len(sound) == 0 {
		return nil, fmt.Errorf("%s: %w", s.Names[rivals[0].Index], rivals[0].err)
	}
	return slices.MinFunc(sound, byTime), nil
}

// measure returns a candidate's best time.
func (s *search) measure(ctx context.Context, c *Contender) (best time.Duration, err error) {
	err = c.Bind(func(k driver.Kernel, l *driver.Launch) error {
		r := &rehearsal{device: s.Device, queue: s.queue, kernel: k, params: k.Signature().Params, launch: l}
		defer r.close()
		if err := r.prepare(ctx); err != nil {
			return err
		}
		best, err = s.trial(ctx, r, s.Names[c.Index])
		return err
	})
	return best, err
}

// trial runs a rehearsal several times. It checks the results of the first run,
// which is not timed, and of the last.
func (s *search) trial(ctx context.Context, r *rehearsal, name string) (time.Duration, error) {
	if _, err := r.run(ctx); err != nil {
		return 0, err
	}
	if err := s.check(ctx, r, name); err != nil {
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
	return best, s.check(ctx, r, name)
}

// check compares the outputs with the reference, which the first of them become.
func (s *search) check(ctx context.Context, r *rehearsal, name string) error {
	outputs, err := r.outputs(ctx)
	if err != nil {
		return err
	}
	if s.reference == nil {
		s.reference, s.first = outputs, name
		return nil
	}
	if len(outputs) != len(s.reference) {
		return fmt.Errorf("it has other parameters than %v", s.first)
	}
	for i, got := range outputs {
		if err := compareOutputs(r.elementType(i), got, s.reference[i], s.Tolerance); err != nil {
			return fmt.Errorf("%s differs from the first result of %v: %w", r.params[i].Name, s.first, err)
		}
	}
	return nil
}
