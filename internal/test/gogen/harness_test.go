package gogen

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/front/golang"
	"github.com/cleat-go/cleat/internal/lang"
	. "github.com/cleat-go/cleat/internal/test/expect"
	"github.com/cleat-go/cleat/internal/test/gogen/lib"
	"github.com/cleat-go/cleat/internal/test/gogen/reference"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

// A subject is a device under test.
type subject struct {
	name   string
	dev    *cleat.Device
	prefix string // goes before the translation
}

// The stages at which a case can fail.
const (
	translating = "translating"
	building    = "building"
	running     = "running"
)

// A failure is why one case differs from Go.
type failure struct {
	subject *subject // nil if the case was not translated
	stage   string
	err     error
}

// A harness compares batches with Go, in a module of its own.
type harness struct {
	t     *testing.T
	dir   string
	spent map[string]time.Duration // on Go, on translating, and on each subject
}

func newHarness(t *testing.T) *harness {
	h := &harness{t: t, dir: testenv.Module(t), spent: map[string]time.Duration{}}
	testenv.Go(t, h.dir, "mod", "edit", "-module="+packagePath+"/batch") // which may import package lib
	return h
}

func (h *harness) charge(what string, start time.Time) { h.spent[what] += time.Since(start) }

// runGo returns what the Go compiler makes of a batch. Its optimiser is off: that crashes on
// a few kernels, and may drop the first of two stores through nil, whose panic then moves.
func (h *harness) runGo(b Batch) []reference.Outcome {
	defer h.charge("Go", time.Now())
	testenv.WriteFile(h.t, filepath.Join(h.dir, "kernels.go"), b.Kernels(0, len(b)))
	testenv.WriteFile(h.t, filepath.Join(h.dir, "main.go"), b.Main())
	output := testenv.Go(h.t, h.dir, "run", "-gcflags=-N", ".")
	var outcomes []reference.Outcome
	Check(h.t, gob.NewDecoder(strings.NewReader(output)).Decode(&outcomes))
	return outcomes
}

// A trial is a batch on its way through the subjects.
type trial struct {
	*harness
	batch    Batch
	want     []reference.Outcome
	failures []*failure // nil for each case that agrees
}

func (h *harness) try(b Batch, subjects ...*subject) *trial {
	tr := &trial{harness: h, batch: b, failures: make([]*failure, len(b))}
	if len(b) > 0 {
		tr.want = h.runGo(b)
		tr.judge(0, len(b), subjects)
	}
	return tr
}

// judge runs the cases from lo to hi. If they cannot be built, it halves them to find the cause.
func (tr *trial) judge(lo, hi int, subjects []*subject) {
	blame := func(f failure, subjects ...*subject) {
		if hi-lo == 1 {
			tr.failures[lo] = &f
			return
		}
		tr.judge(lo, (lo+hi)/2, subjects)
		tr.judge((lo+hi)/2, hi, subjects)
	}
	text, err := tr.translate(tr.batch.Kernels(lo, hi))
	if err != nil {
		blame(failure{nil, translating, err}, subjects...)
		return
	}
	for _, s := range subjects {
		if err := tr.run(s, text, lo, hi); err != nil {
			blame(failure{s, building, err}, s)
		}
	}
}

func (h *harness) translate(kernels string) (text string, err error) {
	defer h.charge(translating, time.Now())
	file := filepath.Join(h.dir, "kernels.go")
	testenv.WriteFile(h.t, file, kernels)
	translation, err := golang.Translate(h.t.Context(), file)
	if err != nil {
		return "", err
	}
	return translation.Text, nil
}

// run launches the cases from lo to hi. Its error is that of the build.
func (tr *trial) run(s *subject, text string, lo, hi int) error {
	defer tr.charge(s.name, time.Now())
	program, err := s.dev.Compile(tr.t.Context(), cleat.Text(s.prefix+text))
	if err != nil {
		return err
	}
	defer program.Close()
	for i := lo; i < hi; i++ {
		k, err := program.Kernel(KernelName(i))
		if err == nil {
			err = launch(tr.t.Context(), k, tr.batch[i], &tr.want[i])
		}
		if err != nil && tr.failures[i] == nil {
			tr.failures[i] = &failure{s, running, err}
		}
	}
	return nil
}

// launch returns how a launch differs from Go.
func launch(ctx context.Context, k *cleat.Kernel, c *Case, want *reference.Outcome) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	d := lib.NewData(c.Seed)
	args := []any{d.N, d.X, d.R, d.In, d.Reals, d.Bytes, d.Ints, d.Floats, d.Records, d.Out}
	if c.Barriers {
		args = slices.Insert(args, 0, any(cleat.Local[int32](lib.Tile)))
	}
	err := k.Run(ctx, cleat.Grid(lib.Items).Local(lib.GroupSize), args...)
	if fault, ok := errors.AsType[*cleat.Fault](err); ok {
		return compareFault(fault, want)
	} else if err != nil {
		return err
	}
	if item := firstPanic(want); item >= 0 {
		return fmt.Errorf("no fault, but in Go item %d panics: %s", item, want.Panics[item])
	}
	got := d.Results()
	for _, name := range slices.Sorted(maps.Keys(got)) {
		for i, bits := range got[name] {
			if bits != want.Results[name][i] {
				return fmt.Errorf("number %d of %s is %#x, and in Go %#x", i, name, bits, want.Results[name][i])
			}
		}
	}
	return nil
}

func firstPanic(o *reference.Outcome) int {
	return slices.IndexFunc(o.Panics[:], func(text string) bool { return text != "" })
}

// compareFault wants the fault to be Go's panic for the item that it names.
func compareFault(f *cleat.Fault, want *reference.Outcome) error {
	detail, _, _ := strings.Cut(f.Detail, " (called from ")
	got := fmt.Sprintf("%s:%d: %s", path.Base(f.Pos.File), f.Pos.Line, detail)
	if item := f.WorkItem[0]; f.Kind != lang.Panic || got != want.Panics[item] {
		return fmt.Errorf("%w, and in Go that item's panic is %q", f, want.Panics[item])
	}
	return nil
}
