package cleat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/store/cache"
	"github.com/cleat-go/cleat/internal/sys/jsondoc"
	"github.com/cleat-go/cleat/internal/tool/tune"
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
	best, err := tune.Search(ctx, d.tuningProblem(ctx, spec, candidates))
	if err != nil {
		return nil, err
	}
	winner := best.Candidate.(*builtCandidate)
	defer winner.Close()
	includes, shareable := winner.program.shared.Includes()
	if !shareable { // the trials may have changed its variables
		if winner, err = d.buildCandidate(ctx, spec, winner.Candidate); err != nil {
			return nil, err
		}
		defer winner.Close()
	} else if d.cache != nil {
		meta := tuningRecord{best.Index, best.Time, includes}.encode()
		label := cache.Label{Kind: "tuning", Name: fmt.Sprintf("%s: %v", spec.Kernel, winner.Candidate), Device: d.info.Name}
		if err := d.cache.Put(key, &cache.Entry{Label: label, Meta: meta}); err != nil {
			d.config.Log.DebugContext(ctx, "could not cache tuning", "kernel", spec.Kernel, "error", err)
		}
	}
	return winner.result(best.Time)
}

// tuningProblem puts a spec in the terms of package tune.
func (d *Device) tuningProblem(ctx context.Context, spec *TuneSpec, candidates []Candidate) *tune.Problem {
	p := &tune.Problem{Device: d.forGo.AsDevice(), Tolerance: spec.Tolerance}
	for _, c := range candidates {
		p.Names = append(p.Names, c.String())
	}
	// A build that fails is not tried again for each local size.
	perBuild, failures := max(len(spec.Locals), 1), map[int]error{}
	p.Open = func(i int) (tune.Candidate, error) {
		if grid, _ := spec.launch(candidates[i]); grid.isEmpty() {
			return nil, nil
		}
		if err := failures[i/perBuild]; err != nil {
			return nil, err
		}
		built, err := d.buildCandidate(ctx, spec, candidates[i])
		if err != nil {
			failures[i/perBuild] = err
			return nil, err
		}
		return built, nil
	}
	p.Report = func(i int, best time.Duration, err error) {
		if spec.Report != nil {
			spec.Report(Trial{candidates[i], best, err})
		}
	}
	return p
}

// A builtCandidate is a [tune.Candidate].
type builtCandidate struct {
	Candidate
	ctx     context.Context
	spec    *TuneSpec
	program *Program
}

func (d *Device) buildCandidate(ctx context.Context, spec *TuneSpec, c Candidate) (*builtCandidate, error) {
	program, err := d.Compile(ctx, spec.Source, spec.options(c)...)
	return &builtCandidate{c, ctx, spec, program}, err
}

func (b *builtCandidate) Close() { b.program.Close() }

func (b *builtCandidate) Bind(use func(driver.Kernel, *driver.Launch) error) error {
	k, err := b.program.Kernel(b.spec.Kernel)
	if err != nil {
		return err
	}
	defer k.Close()
	c := newCall(k)
	defer c.finish()
	grid, args := b.spec.launch(b.Candidate)
	c.describe(args)
	if err := c.prepare(&grid); err != nil {
		return err
	}
	if err := c.settle(b.ctx); err != nil {
		return err
	}
	return use(k.drv, &c.launch)
}

func (b *builtCandidate) result(best time.Duration) (*Tuned, error) {
	k, err := b.program.Kernel(b.spec.Kernel)
	if err != nil {
		return nil, err
	}
	grid, _ := b.spec.launch(b.Candidate)
	return &Tuned{Candidate: b.Candidate, Time: best, Kernel: k, Range: grid}, nil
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
	parts := []string{"tuning", d.info.Identity(), fmt.Sprint(d.info.ComputeUnits, d.config.Check != nil, spec.Tolerance), spec.Kernel}
	for i, c := range candidates {
		config, err := newBuildConfig(spec.options(c))
		if err != nil {
			return cache.Key{}, err
		}
		if i == 0 || spec.Source.units != nil { // a link's text has the files that the options choose
			source, err := spec.Source.load(config)
			if err != nil {
				return cache.Key{}, err
			}
			parts = append(parts, cache.NewKey(source.Name, string(source.Text)).String())
		}
		grid, args := spec.launch(c)
		parts = append(parts, fmt.Sprintf("%#v %t %#v", config.Key(), config.lenient, grid))
		for _, arg := range args {
			a := operandOf(arg)
			parts = append(parts, fmt.Sprint(a.typeName(), a.n))
		}
	}
	return cache.NewKey(parts...), nil
}

// A tuningRecord is what the cache holds of a search.
type tuningRecord struct {
	Candidate int // its index
	Time      time.Duration
	Includes  string // a digest of what its build read
}

func (r tuningRecord) encode() []byte {
	o := jsondoc.Object()
	o.Add("candidate", jsondoc.Int(r.Candidate))
	o.Add("nanoseconds", jsondoc.Int64(int64(r.Time)))
	o.Add("includes", jsondoc.Text(r.Includes))
	return o.Bytes()
}

func (r *tuningRecord) read(n jsondoc.Node) error {
	*r = tuningRecord{n.Get("candidate").Int(), time.Duration(n.Get("nanoseconds").Int64()), n.Get("includes").Text()}
	return nil
}

// recall returns the answer of an earlier search, or nil.
func (d *Device) recall(ctx context.Context, spec *TuneSpec, key cache.Key, candidates []Candidate) *Tuned {
	if d.cache == nil || spec.Force {
		return nil
	}
	var record tuningRecord
	entry := d.cache.Get(key)
	if entry == nil || jsondoc.Read(entry.Meta, record.read) != nil || record.Candidate < 0 || record.Candidate >= len(candidates) {
		return nil
	}
	built, err := d.buildCandidate(ctx, spec, candidates[record.Candidate])
	if err != nil {
		return nil // the search will say why
	}
	defer built.Close()
	if includes, _ := built.program.shared.Includes(); includes != record.Includes {
		return nil
	}
	tuned, err := built.result(record.Time)
	if err == nil {
		tuned.Cached = true
	}
	return tuned
}
