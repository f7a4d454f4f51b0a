package cleat

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/cleat-go/cleat/internal/store/cache"
)

// A TuneSpec is a kernel, a launch of it, and the choices to try.
type TuneSpec struct {
	Source  Source
	Kernel  string
	Options []BuildOption // for every candidate

	// Each combination of a local size and a value of each macro is a candidate,
	// 10,000 at most. A nil local size, or an empty list, leaves the range as
	// Launch gives it. Values are those that [Define] takes.
	Locals  [][]int
	Defines map[string][]any

	// Launch returns the range and the arguments of [Kernel.Run] for a
	// candidate, whose local size is then applied. Kernels write to copies, so
	// the arguments never change. If its grid is empty, the candidate is passed over.
	Launch func(Candidate) (Range, []any)

	// Tolerance is how far a floating-point result may be from the reference's,
	// as a share of the largest finite magnitude in that output. All other
	// results must be equal.
	Tolerance float64

	Force  bool        // search even if the cache has the answer
	Report func(Trial) // if not nil, is called with each trial as it ends
}

// A Candidate is one combination of a [TuneSpec]'s choices.
type Candidate struct {
	Local   []int
	Defines map[string]any
}

// String returns a text such as "TILE=16 local=16x16".
func (c Candidate) String() string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(c.Defines)) {
		words = append(words, fmt.Sprintf("%s=%v", name, c.Defines[name]))
	}
	if len(c.Local) > 0 {
		words = append(words, "local="+newExtent(c.Local).String())
	}
	return cmp.Or(strings.Join(words, " "), "default")
}

// A Trial is how a candidate did.
type Trial struct {
	Candidate
	Time time.Duration // the kernel's best, by the device's clock
	Err  error         // why it is ruled out: it failed, or its result differs
}

// Tuned is the fastest candidate.
type Tuned struct {
	Candidate
	Time   time.Duration
	Kernel *Kernel // built with its macros; the caller's to close
	Range  Range   // its range, with its local size
	Cached bool    // it was remembered, and nothing ran
}

// Tune finds the fastest candidate that gives the same result as the reference,
// which is the first candidate that runs. Put the choices that you trust first:
// on a driver, a candidate that writes out of bounds can crash the process.
//
// The answer is kept in the cache (see [CacheDir]) for this kind of device and
// driver, source, options, choices, grid and sizes of arguments. Asking again
// costs one build, so a program can call Tune each time that it starts.
func (d *Device) Tune(ctx context.Context, spec TuneSpec) (*Tuned, error) {
	tuned, err := d.tune(ctx, &spec)
	return tuned, wrap("tune "+spec.Kernel, err)
}

func (d *Device) tune(ctx context.Context, spec *TuneSpec) (*Tuned, error) {
	if err := d.use(); err != nil {
		return nil, err
	}
	defer d.release()
	switch {
	case spec.Launch == nil:
		return nil, errors.New("the spec has no Launch")
	case spec.Tolerance < 0 || math.IsNaN(spec.Tolerance):
		return nil, fmt.Errorf("the tolerance is %v, and must be 0 or more", spec.Tolerance)
	}
	candidates, err := spec.candidates()
	if err != nil {
		return nil, err
	}
	key, err := d.tuningKey(spec, candidates)
	if err != nil {
		return nil, err
	}
	if tuned := d.recall(ctx, spec, key, candidates); tuned != nil {
		return tuned, nil
	}
	s := search{dev: d, spec: spec}
	defer s.close()
	best, err := s.run(ctx, candidates)
	if err != nil {
		return nil, err
	}
	tuned, err := best.result(spec)
	if err == nil && d.cache != nil && !best.program.shared.private {
		meta, _ := json.Marshal(tuningRecord{best.index, best.Time, best.program.shared.reads.digest()}) // numbers and a string
		label := cache.Label{Kind: "tuning", Name: fmt.Sprintf("%s: %v", spec.Kernel, best.Candidate), Device: d.info.Name}
		if err := d.cache.Put(key, &cache.Entry{Label: label, Meta: meta}); err != nil {
			d.config.log.DebugContext(ctx, "could not cache tuning", "kernel", spec.Kernel, "error", err)
		}
	}
	return tuned, err
}

const maxCandidates = 10_000

// candidates lists the combinations, those of one build together.
func (s *TuneSpec) candidates() ([]Candidate, error) {
	locals := s.Locals
	if len(locals) == 0 {
		locals = [][]int{nil}
	}
	builds := []map[string]any{{}}
	for _, name := range slices.Sorted(maps.Keys(s.Defines)) {
		values := s.Defines[name]
		if len(values) == 0 {
			return nil, fmt.Errorf("the macro %s has no values", name)
		}
		var next []map[string]any
		for _, defines := range builds {
			for _, v := range values {
				if len(next) > maxCandidates {
					break
				}
				next = append(next, maps.Clone(defines))
				next[len(next)-1][name] = v
			}
		}
		builds = next
	}
	if len(builds) > maxCandidates/len(locals) {
		return nil, fmt.Errorf("there are more than %d candidates", maxCandidates)
	}
	var all []Candidate
	for _, defines := range builds {
		for _, local := range locals {
			all = append(all, Candidate{slices.Clone(local), maps.Clone(defines)})
		}
	}
	return all, nil
}

func (s *TuneSpec) options(c Candidate) []BuildOption {
	options := slices.Clone(s.Options)
	for _, name := range slices.Sorted(maps.Keys(c.Defines)) {
		options = append(options, Define(name, c.Defines[name]))
	}
	return options
}

func (s *TuneSpec) launch(c Candidate) (Range, []any) {
	grid, args := s.Launch(c)
	if len(c.Local) > 0 {
		grid = grid.Local(c.Local...)
	}
	return grid, args
}

// tuningKey leaves out the values of arguments, which may differ in each run,
// and the included files, which only a build can tell.
func (d *Device) tuningKey(spec *TuneSpec, candidates []Candidate) (cache.Key, error) {
	source, err := spec.Source.load()
	if err != nil {
		return cache.Key{}, err
	}
	parts := []string{
		"tuning", d.info.Identity(), fmt.Sprint(d.info.ComputeUnits, d.config.check, spec.Tolerance), source.Name, string(source.Text), spec.Kernel,
	}
	for _, c := range candidates {
		config, err := newBuildConfig(spec.options(c))
		if err != nil {
			return cache.Key{}, err
		}
		grid, args := spec.launch(c)
		parts = append(parts, config.Identity(), fmt.Sprintf("%#v", grid))
		for _, arg := range args {
			a := operandOf(arg)
			parts = append(parts, fmt.Sprint(a.typeName(), a.n))
		}
	}
	return cache.NewKey(parts...), nil
}

// A tuningRecord is what the cache holds of a search.
type tuningRecord struct {
	Candidate int           `json:"candidate"` // its index
	Time      time.Duration `json:"nanoseconds"`
	Includes  string        `json:"includes"` // a digest of what its build read
}

// recall returns the answer of an earlier search, or nil.
func (d *Device) recall(ctx context.Context, spec *TuneSpec, key cache.Key, candidates []Candidate) *Tuned {
	if d.cache == nil || spec.Force {
		return nil
	}
	var record tuningRecord
	entry := d.cache.Get(key)
	if entry == nil || json.Unmarshal(entry.Meta, &record) != nil || record.Candidate < 0 || record.Candidate >= len(candidates) {
		return nil
	}
	c := contender{Trial: Trial{Candidate: candidates[record.Candidate], Time: record.Time}}
	var err error
	if c.program, err = d.Compile(ctx, spec.Source, spec.options(c.Candidate)...); err != nil {
		return nil // the search will say why
	}
	defer c.program.Close()
	if c.program.shared.reads.digest() != record.Includes {
		return nil
	}
	tuned, err := c.result(spec)
	if err == nil {
		tuned.Cached = true
	}
	return tuned
}
