package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/cleat-go/cleat/internal/tool/benchcase"
)

// A session measures one case at a time on each device in turn, so that a busy
// spell of the machine falls on all of them.
type session struct {
	*options
	devices []*device
	log     io.Writer
	notes   []string
	failed  bool
}

// A row has a time for each device, or NaN where it has none.
type row struct {
	name  string
	times []float64
}

type suite struct {
	name        string
	runs, build []row // in ms
}

func (s *session) note(failure bool, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	fmt.Fprintln(s.log, text)
	first, _, _ := strings.Cut(text, "\n")
	s.notes, s.failed = append(s.notes, first), s.failed || failure
}

func (s *session) measure() (*report, error) {
	defer s.stop(s.devices)
	r := &report{devices: s.devices}
	for _, name := range s.suites {
		if name == "launch" {
			r.launch = s.launchCosts()
			continue
		}
		requests, err := s.requests(name, s.run)
		if err != nil {
			return nil, err
		}
		u := suite{name: name}
		for _, q := range requests {
			run, build := s.measureCase(q, s.devices)
			u.runs, u.build = append(u.runs, run), append(u.build, build)
		}
		if len(requests) > 0 {
			r.suites = append(r.suites, u)
		}
	}
	if s.scaling {
		if err := s.measureScaling(r); err != nil {
			return nil, err
		}
	}
	if r.suites == nil && r.launch == nil && r.scaling == nil {
		return nil, errors.New("no case matches")
	}
	r.notes = s.notes
	return r, nil
}

func (s *session) stop(devices []*device) {
	for _, d := range devices {
		if err := d.stop(); err != nil {
			s.note(d.builtin(), "%s did not close: %v", d.name, err)
		}
	}
}

// requests returns the cases of a suite that match, or all if match is nil.
func (s *session) requests(suite string, match *regexp.Regexp) (list []request, err error) {
	if suite == "darktable" {
		if list, err = darktableRequests(s.corpus, s.picture); err != nil {
			s.note(false, "darktable was left out: CLEAT_CORPUS or -corpus does not lead to it.")
			return nil, nil
		}
	} else {
		entries, err := os.ReadDir(filepath.Join(s.dir, suite))
		if err != nil {
			return nil, fmt.Errorf("%w; name the bench folder with -dir", err)
		}
		for _, e := range entries {
			if filepath.Ext(e.Name()) == ".cl" {
				list = append(list, request{Name: benchcase.Name(e.Name()), File: filepath.Join(s.dir, suite, e.Name())})
			}
		}
	}
	return slices.DeleteFunc(list, func(q request) bool { return match != nil && !match.MatchString(q.Name) }), nil
}

func newRow(name string, n int) row { return row{name, slices.Repeat([]float64{math.NaN()}, n)} }

// keep records a time if it is the best so far.
func (r row) keep(i int, t float64) {
	if math.IsNaN(r.times[i]) || t < r.times[i] {
		r.times[i] = t
	}
}

func milliseconds(d time.Duration) float64 { return 1e3 * d.Seconds() }

func (s *session) measureCase(q request, devices []*device) (run, build row) {
	run, build = newRow(q.Name, len(devices)), newRow(q.Name, len(devices))
	results := make([]*benchcase.Result, len(devices))
	for round := range s.rounds {
		for i, d := range devices {
			if round > 0 && results[i] == nil {
				continue
			}
			r, err := d.ask(q)
			if err != nil {
				s.note(d.builtin(), "%s failed on %s: %v", q.Name, d.name, err)
				continue
			}
			// A driver may remember a program that this process has built.
			if round == 0 {
				build.keep(i, milliseconds(r.Result.Build))
			}
			results[i] = r.Result
			run.keep(i, milliseconds(r.Result.Run))
		}
	}
	for i := range results {
		for j := range i {
			if results[i] == nil || results[j] == nil {
				continue
			}
			if err := q.agree(results[j], results[i]); err != nil {
				s.note(true, "%s differs between %s and %s: %v", q.Name, devices[j].name, devices[i].name, err)
			}
		}
	}
	fmt.Fprintf(s.log, "%-22s %9.3f ms\n", q.Name, run.times)
	return run, build
}

var floatingPoint = regexp.MustCompile(`\b(float|double|half|f32|f64)|\d\.`)

// agree compares two devices' outputs.
func (q *request) agree(a, b *benchcase.Result) error {
	source, err := os.ReadFile(q.File)
	if err != nil {
		return err
	}
	x, y := a.Sums(), b.Sums()
	if !benchcase.Agree(x, y) || !floatingPoint.Match(source) && !slices.Equal(x, y) {
		return fmt.Errorf("the sums are %.12g and %.12g", x, y)
	}
	if q.Photo == "" {
		return nil
	}
	// The sum of millions of pixels would hide a small error in each.
	for o := range a.Outputs {
		for i, x := range a.Outputs[o].Samples {
			if y := b.Outputs[o].Samples[i]; math.Abs(x-y) > 1e-3*max(math.Abs(x), 1) {
				return fmt.Errorf("a pixel has %g and %g", x, y)
			}
		}
	}
	return nil
}

func (s *session) launchCosts() []row {
	queued, waited := newRow("queued", len(s.devices)), newRow("waited", len(s.devices))
	for range s.rounds {
		for i, d := range s.devices {
			r, err := d.ask(request{Launch: true})
			if err != nil {
				s.note(d.builtin(), "launches failed on %s: %v", d.name, err)
				continue
			}
			queued.keep(i, r.Cost.Queued)
			waited.keep(i, r.Cost.Waited)
		}
	}
	return []row{queued, waited}
}

// computeBound matches the cases that memory does not hold back.
var computeBound = regexp.MustCompile(`^(hash|mandelbrot|matmul_tiled|nbody|raytrace)$`)

// A scalingStep has the run times of the scaled devices on some cores.
type scalingStep struct {
	cores int
	runs  []row
}

func (s *session) measureScaling(r *report) error {
	match := computeBound
	if s.run != nil {
		match = s.run
	}
	var cases []request
	for _, suite := range []string{"kernels", "more", "field"} {
		found, err := s.requests(suite, match)
		if err != nil {
			return err
		}
		cases = append(cases, found...)
	}
	if len(cases) == 0 {
		return nil
	}
	r.scaled = slices.DeleteFunc(slices.Clone(s.devices), func(d *device) bool { return !d.builtin() && d.name != pocl })
	for n := 1; n < 2*runtime.NumCPU(); n *= 2 {
		step := scalingStep{cores: min(n, runtime.NumCPU())}
		var limited []*device
		for _, d := range r.scaled {
			limited = append(limited, d.onCores(step.cores))
		}
		for _, q := range cases {
			run, _ := s.measureCase(q, limited)
			step.runs = append(step.runs, run)
		}
		s.stop(limited)
		r.scaling = append(r.scaling, step)
	}
	return nil
}
