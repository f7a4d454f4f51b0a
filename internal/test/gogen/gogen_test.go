package gogen

import (
	"flag"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/device/cpu/jit"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/test/kerneltest"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the first seed")
	count     = flag.Int("kernels", 6, "how many kernels TestDevices takes")
	devices   = flag.String("devices", "pocl", "the `names` of what TestDevices compares with Go, with commas between")
	size      = flag.Int("size", 24, "the most random statements in a kernel")
	batchSize = flag.Int("batch", 100, "kernels in a program")
	failures  = flag.Int("failures", 1, "stop after this many failures")
	shrink    = flag.Bool("shrink", true, "shrink a failing kernel")
)

// open opens a device by its name. Two more names stand for the built-in device: "verified"
// checks the IR after each pass and optimises as for a large launch, and "guarded" runs
// the checks that drivers get.
func open(t *testing.T, name string) *subject {
	s, options := &subject{name: name}, []cleat.Option{cleat.Select("builtin")}
	switch name {
	case "verified":
		options = append(options, kerneltest.Verified(jit.Compiler{Eager: true}))
	case "guarded":
		s.prefix = "#undef " + lang.GoChecksMacro + "\n"
	default:
		options = []cleat.Option{cleat.Select(name)}
	}
	dev, err := cleat.Open(options...)
	if err != nil {
		testenv.Missing(t, "%v", err)
	}
	t.Cleanup(func() { dev.Close() })
	s.dev = dev
	return s
}

// explore compares devices with Go on a run of seeds.
func explore(t *testing.T, n int, names ...string) {
	var subjects []*subject
	for _, name := range names {
		subjects = append(subjects, open(t, name))
	}
	h := newHarness(t)
	done, panicking, failed := 0, 0, 0
	for done < n && failed < *failures {
		var b Batch
		for len(b) < min(*batchSize, n-done) {
			b = append(b, New(*firstSeed+uint64(done+len(b)), *size))
		}
		tr := h.try(b, subjects...)
		for i, f := range tr.failures {
			if firstPanic(&tr.want[i]) >= 0 {
				panicking++
			}
			if f != nil {
				if failed < *failures {
					report(h, b[i], f)
				}
				failed++
			}
		}
		done += len(b)
		t.Logf("%d kernels from seed %d: %d panic in Go, %d differ; time %v", done, *firstSeed, panicking, failed, h.spent)
	}
}

// report fails the test with a case's source.
func report(h *harness, c *Case, f *failure) {
	name, subjects := "the translator", []*subject{}
	if f.subject != nil {
		name, subjects = f.subject.name, append(subjects, f.subject)
	}
	// A failed build names its line, and would fail each whole batch of tries.
	if *shrink && f.stage == running {
		c = c.Shrink(func(tries []*Case) []bool {
			var fail []bool
			for _, other := range h.try(tries, subjects...).failures {
				fail = append(fail, other != nil && other.stage == running)
			}
			return fail
		})
	}
	// Alone, the case has the lines that are printed.
	if alone := h.try(Batch{c}, subjects...).failures[0]; alone != nil {
		f = alone
	}
	h.t.Errorf("seed %d, %s, %s: %+v\n%v", c.Seed, name, f.stage, f.err, c)
}

func TestBuiltin(t *testing.T) { explore(t, 60, "verified", "guarded") }

func TestDevices(t *testing.T) { explore(t, *count, strings.Split(*devices, ",")...) }

func TestShrinkKeepsOnlyWhatMatters(t *testing.T) {
	hasSwitch := func(c *Case) bool { return strings.Contains(c.marked, "switch") }
	for seed := range uint64(20) {
		c := New(seed, *size)
		if *c != *New(seed, *size) {
			t.Fatalf("seed %d gives two kernels", seed)
		}
		if !hasSwitch(c) {
			continue
		}
		small := c.Shrink(func(tries []*Case) (fail []bool) {
			for _, try := range tries {
				fail = append(fail, hasSwitch(try))
			}
			return fail
		})
		if strings.Count(small.marked, "switch") != 1 || len(small.marked) >= len(c.marked) {
			t.Errorf("seed %d shrank to\n%v", seed, small)
		}
	}
}
