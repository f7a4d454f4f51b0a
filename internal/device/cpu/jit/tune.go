package jit

import (
	"cmp"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cleat-go/cleat/internal/sys/clock"
	"github.com/cleat-go/cleat/internal/target/native/spmd"
)

// What to put in the lanes, how many are best, and whether gathers and streaming stores pay,
// depends on the caches, the data and the microcode as much as on the kernel.
// So a kernel that has run for long enough is compiled in other ways, and each
// is raced against the present one on neighbouring units of real launches. All
// give the same results.
const (
	// A rival is compiled once the kernel has run for this many times the
	// time spent compiling it so far, on every core, since they all wait for that.
	patience = 3
	// Shorter runs neither count nor make a sample.
	minSample = 30 * time.Microsecond
	maxPairs  = 15
	// A worker that compiled for longer would be late to see a launch cancelled.
	slowCompile = 20 * time.Millisecond
	// The rival wins if its median time is below this share of the holder's.
	margin = 0.96
)

// tuner is the search for a variant's best code.
type tuner struct {
	done atomic.Bool
	ran  atomic.Int64 // nanoseconds

	// Whichever worker gets the lock runs the race; the others just run units.
	mu     sync.Mutex
	source *source
	search
	compiling time.Duration
	slow      bool // see slowCompile
	entering  bool // a rival is being compiled in the background
	rival     *program
	vector    *program  // while scalar code holds: the best of the others
	batch     int64     // units to a sample
	pending   float64   // the first time of a pair, per unit, or 0
	ratios    []float64 // of the rival's time to the holder's, sorted
}

// tune runs the units from lo up to hi, and uses them in the search if it can.
func (j *job) tune(s *seat, lo, hi int64) error {
	t := &j.tuner
	if t.mu.TryLock() {
		var err error
		for lo < hi && err == nil && j.findRival() {
			lo, err = j.race(s, lo, hi)
		}
		t.mu.Unlock()
		if err != nil || lo == hi {
			return err
		}
	}
	// Come back now and then, so that even one long launch gets tuned.
	part := lo + (hi-lo+3)/4
	elapsed, err := j.timed(s, j.best.Load(), lo, part)
	switch {
	case err != nil || part == hi:
		return err
	case elapsed > 100*minSample:
		return j.tune(s, part, hi)
	}
	_, err = j.timed(s, j.best.Load(), part, hi)
	return err
}

func (j *job) timed(s *seat, p *program, lo, hi int64) (time.Duration, error) {
	f := j.frameFor(s, p)
	start := clock.Now()
	err := j.runIn(f, lo, hi)
	elapsed := clock.Now() - start
	if elapsed >= minSample {
		j.tuner.ran.Add(int64(elapsed))
	}
	return elapsed, err
}

// findRival reports whether there is a race to run, and starts one if it is time.
func (j *job) findRival() bool {
	t := &j.tuner
	due := func() bool {
		return !t.done.Load() && time.Duration(t.ran.Load()) > patience*t.compiling*time.Duration(min(j.kernel.cores, j.Units()))
	}
	for t.rival == nil && !t.entering && due() {
		m, ok := t.next(cmp.Or(t.vector, j.best.Load()))
		if !ok {
			t.source = nil
			t.done.Store(true)
			break
		}
		t.tried = append(t.tried, m)
		t.entering = t.slow
		if !t.entering {
			t.enter(j.compileRival(m))
			continue
		}
		j.kernel.inBackground(j.variant, func(v *variant) {
			rival, took := v.compileRival(m)
			t.mu.Lock()
			defer t.mu.Unlock()
			t.enter(rival, took)
		})
	}
	return t.rival != nil
}

// compileRival returns nil if m gives the holder's code, or cannot be compiled,
// as for want of memory.
func (v *variant) compileRival(m spmd.Machine) (*program, time.Duration) {
	start := time.Now()
	p, err := v.add(v.tuner.source, m)
	if err != nil || p.machine == v.best.Load().machine {
		p = nil
	}
	return p, time.Since(start)
}

// enter starts a race, if there is a rival.
//
//go:noinline
func (t *tuner) enter(rival *program, compiling time.Duration) {
	t.rival, t.batch, t.pending, t.ratios = rival, 1, 0, t.ratios[:0]
	t.compiling, t.entering = t.compiling+compiling, false
	if rival != nil {
		t.tried = append(t.tried, rival.machine)
	}
}

// race runs some units from lo on as a sample, and returns where it stopped.
func (j *job) race(s *seat, lo, hi int64) (int64, error) {
	t := &j.tuner
	n := min(t.batch, hi-lo)
	// The two take turns at going first.
	p, isRival := j.best.Load(), (t.pending == 0) == (len(t.ratios)%2 == 0)
	if isRival {
		p = t.rival
	}
	elapsed, err := j.timed(s, p, lo, lo+n)
	each := float64(elapsed) / float64(n)
	switch {
	case elapsed < minSample && t.pending == 0:
		t.batch = max(t.batch, 2*n)
	case t.pending == 0:
		t.pending, t.batch = each, n
	case isRival:
		j.judge(each / t.pending)
	default:
		j.judge(t.pending / each)
	}
	return lo + n, err
}

// judge records a pair, and ends the race if it is decided or has gone on enough.
func (j *job) judge(ratio float64) {
	t := &j.tuner
	t.pending, t.ratios = 0, append(t.ratios, ratio)
	n := len(t.ratios)
	for i := n - 1; i > 0 && t.ratios[i-1] > ratio; i-- { // keep them sorted
		t.ratios[i-1], t.ratios[i] = ratio, t.ratios[i-1]
	}
	decided := n >= 4 && (t.ratios[0] >= 1.15 || t.ratios[n-1] <= 0.8) // one won every pair by far
	if !decided && n < maxPairs {
		return
	}
	median := t.ratios[n/2]
	t.compare(j.best.Load(), t.rival, median)
	switch {
	case median < margin && t.rival.Lanes == 1:
		t.vector, t.behind = j.best.Swap(t.rival), 1/median
	case median < margin:
		t.vector, t.behind = nil, 0
		j.best.Store(t.rival)
	case median < margin*t.behind:
		t.vector, t.behind = t.rival, median
	}
	t.rival = nil
}
