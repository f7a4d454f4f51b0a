package kernelgen

import (
	"context"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/device/cpu/jit"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/spmd"
	"github.com/cleat-go/cleat/internal/test/kerneltest"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the first seed")
	count     = flag.Uint64("kernels", 0, "kernels for each comparison; 0 for a quick share")
	launches  = flag.Int("launches", 3, "launches of each kernel on the engine under test")
	shrinkFor = flag.Duration("shrink", 10*time.Second, "how long to shrink a failing kernel")
	failures  = flag.Int("failures", 1, "stop after this many failures")
	peer      = flag.String("peer", "intel,pocl", "the device that TestAgainstDriver trusts")
	trace     = flag.String("trace", "", "write each kernel to this `file` before it runs, to catch a crash")
)

// anyWay picks, by the size of the kernel, one of the ways that tuning could reach.
func anyWay(f *ir.Func, way *spmd.Machine) {
	n := f.Size()
	way.Lanes, way.Gathers, way.Stream = [...]int{0, 1, 8, 16, 16, 32, 64}[n%7], n%2 == 0, n%3 == 0
	way.Spread = way.Spread || n%5 != 0
}

func open(t *testing.T, simd string, options ...cleat.Option) *cleat.Device {
	t.Helper()
	t.Setenv("CLEAT_SIMD", simd)
	dev, err := cleat.Open(append(options, cleat.Select("builtin"), kerneltest.Verified(jit.Compiler{Choose: anyWay, Eager: true}))...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { dev.Close() })
	return dev
}

// compare runs c on both devices, and on the reference with its calls inlined.
// The first error is the reference's own.
func compare(c *Case, subject, reference *cleat.Device) (invalid, difference error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	want, err := c.Inlined().Run(ctx, reference, 1)
	if err != nil {
		return err, nil
	}
	outcomes, err := c.Run(ctx, subject, *launches)
	for i, got := range outcomes {
		if err := c.Compare(got, want[0]); err != nil {
			return nil, fmt.Errorf("launch %d: %w", i+1, err)
		}
	}
	return nil, err
}

// explore compares two devices on a run of seeds.
func explore(t *testing.T, quick uint64, options func(seed uint64) Options, subject, reference *cleat.Device) {
	if *count > 0 {
		quick = *count
	}
	failed := 0
	for seed := *firstSeed; seed < *firstSeed+quick && failed < *failures; seed++ {
		c := New(seed, options(seed))
		if *trace != "" {
			if err := os.WriteFile(*trace, fmt.Appendf(nil, "// seed %d\n%v", seed, c), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		invalid, difference := compare(c, subject, reference)
		if invalid != nil {
			failed++
			t.Errorf("seed %d, on the reference: %+v", seed, invalid)
		} else if difference != nil {
			failed++
			deadline := time.Now().Add(*shrinkFor)
			c = c.Shrink(func(c *Case) bool {
				if time.Now().After(deadline) {
					return false
				}
				_, err := compare(c, subject, reference)
				if err != nil {
					difference = err
				}
				return err != nil
			})
			t.Errorf("seed %d: %v\n%v", seed, difference, c)
		}
	}
}

func TestEnginesAgainstInterpreter(t *testing.T) {
	for _, level := range []string{"neon", "avx2", "avx512"} {
		t.Run(level, func(t *testing.T) {
			dev := open(t, level)
			if engine := dev.Info().Engine; engine != level {
				t.Skipf("the engine here is %s", engine)
			}
			explore(t, 300, func(seed uint64) Options { return Options{Builtin: true, Overrun: seed%3 == 2} }, dev, open(t, "off"))
		})
	}
}

func TestCallsAgainstInlining(t *testing.T) {
	for _, level := range []string{"off", "neon", "avx2", "avx512"} {
		t.Run(level, func(t *testing.T) {
			dev := open(t, level)
			if engine := dev.Info().Engine; engine != level && level != "off" {
				t.Skipf("the engine here is %s", engine)
			}
			explore(t, 50, func(seed uint64) Options { return Options{Builtin: true, Overrun: seed%3 == 2, Calls: true} }, dev, open(t, "off"))
		})
	}
}

func TestAgainstDriver(t *testing.T) {
	driver, err := cleat.Open(cleat.Select(*peer))
	if err != nil {
		testenv.Missing(t, "%v", err)
	}
	defer driver.Close()
	explore(t, 20, func(uint64) Options { return Options{} }, open(t, os.Getenv("CLEAT_SIMD")), driver)
}

// The kernels have no race and read nothing uninitialised, so this tests both
// the generator and the checking mode.
func TestCheckingModeFindsNothing(t *testing.T) {
	explore(t, 100, func(seed uint64) Options { return Options{Builtin: true, Overrun: seed%3 == 2, Calls: seed%4 == 3} },
		open(t, "off", cleat.Checking()), open(t, "off"))
}

func TestShrinkKeepsOnlyWhatMatters(t *testing.T) {
	hasSwitch := func(c *Case) bool { return strings.Contains(c.Source(), "switch") }
	for seed := range uint64(50) {
		c := New(seed, Options{})
		if c.String() != New(seed, Options{}).String() {
			t.Fatalf("seed %d gives two kernels", seed)
		}
		if !hasSwitch(c) {
			continue
		}
		if small := c.Shrink(hasSwitch).Source(); strings.Count(small, "switch") != 1 || len(small) >= len(c.Source()) {
			t.Errorf("seed %d shrank to\n%s", seed, small)
		}
	}
}
