// Simd measures plain kernels on the built-in device beside C that is written with
// intrinsics. See ../README.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/cpu"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/tool/benchcase"
)

type options struct {
	dir, levels         string
	run                 *regexp.Regexp
	cores, part, rounds int
}

// A level is an instruction set, as CLEAT_SIMD and as the C compiler name it.
type level struct {
	name, flags string
	present     bool
}

var levels = []level{
	{"avx2", "-march=haswell -mtune=generic", cpu.X86.HasAVX2 && cpu.X86.HasFMA},
	{"avx512", "-march=icelake-server -mprefer-vector-width=512", cpu.X86.HasAVX512VNNI && cpu.X86.HasAVX512VPOPCNTDQ && cpu.X86.HasAVX512VBMI2},
}

func main() {
	o := options{run: regexp.MustCompile("")}
	flag.StringVar(&o.dir, "dir", "bench/simd", "the `folder` of the cases")
	flag.StringVar(&o.levels, "levels", "avx2,avx512", "the SIMD levels, as a `list`")
	flag.TextVar(o.run, "run", o.run, "only the cases whose names match this `regexp`")
	flag.IntVar(&o.cores, "cores", 1, "the cores that both sides get")
	flag.IntVar(&o.part, "part", 1, "run only the first `N`th of each grid, so that its data stay in a core's cache")
	flag.IntVar(&o.rounds, "rounds", 3, "measure each case so many times, and keep the best")
	flag.Parse()
	if err := o.report(context.Background(), os.Stdout); err != nil {
		fmt.Fprintf(os.Stderr, "simd: %+v\n", err)
		os.Exit(1)
	}
}

// report prints a row for each case at each level that the processor has.
func (o *options) report(ctx context.Context, w io.Writer) error {
	if min(o.cores, o.part, o.rounds) < 1 {
		return errors.New("-cores, -part and -rounds must be at least 1")
	}
	files, _ := filepath.Glob(filepath.Join(o.dir, "*.cl"))
	files = slices.DeleteFunc(files, func(file string) bool { return !o.run.MatchString(benchcase.Name(file)) })
	chosen := slices.DeleteFunc(slices.Clone(levels), func(l level) bool { return !l.present || !slices.Contains(strings.Split(o.levels, ","), l.name) })
	switch {
	case len(files) == 0:
		return fmt.Errorf("no case in %s matches", o.dir)
	case len(chosen) == 0:
		return fmt.Errorf("this processor has none of the levels %s; avx512 needs VNNI, VPOPCNTDQ and VBMI2", o.levels)
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(o.cores))
	fmt.Fprintln(w, "| Kernel | Level | C, µs | cleat, µs | Of C's speed | With FastMath, µs | Of C's speed |\n|---|---|--:|--:|--:|--:|--:|")
	for _, l := range chosen {
		for _, file := range files {
			us, err := o.measure(ctx, l, file)
			if err != nil {
				return fmt.Errorf("%s at %s: %w", file, l.name, err)
			}
			fmt.Fprintf(w, "| %s | %s | %.1f | %.1f | %.2f× | %.1f | %.2f× |\n", benchcase.Name(file), l.name, us[0], us[1], us[0]/us[1], us[2], us[0]/us[2])
		}
	}
	return nil
}

// measure returns the best microseconds of the C, the kernel, and the kernel with FastMath.
// The three take turns, and must agree.
func (o *options) measure(ctx context.Context, l level, file string) (best [3]float64, err error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return best, err
	}
	c, err := benchcase.Parse(file, string(text))
	if err != nil {
		return best, err
	}
	if last := &c.Global[len(c.Global)-1]; o.part > 1 {
		*last = *last / o.part / grain * grain
	}
	rival, err := build(ctx, filepath.Join(o.dir, "c", c.Kernel+".c"), l)
	if err != nil {
		return best, err
	}
	if err := os.Setenv("CLEAT_SIMD", l.name); err != nil {
		return best, err
	}
	dev, err := cleat.Open(cleat.Select("builtin"))
	if err != nil {
		return best, err
	}
	defer dev.Close()

	// Each round starts from new buffers, since where those lie changes the times.
	for round := range o.rounds {
		var results [3]*benchcase.Result
		if results[0], err = rival.measure(c, o.cores); err != nil {
			return best, err
		}
		for i, with := range [][]cleat.BuildOption{nil, {cleat.FastMath()}} {
			results[i+1], err = c.Measure(ctx, dev, func() (*cleat.Program, error) { return dev.Compile(ctx, cleat.Text(string(text)), with...) })
			if err != nil {
				return best, err
			}
		}
		for i, r := range results {
			if !benchcase.Agree(r.Sums(), results[0].Sums()) {
				return best, fmt.Errorf("the kernel's sums are %v, and those of the C %v", r.Sums(), results[0].Sums())
			}
			if us := float64(r.Run) / float64(time.Microsecond); round == 0 || us < best[i] {
				best[i] = us
			}
		}
	}
	return best, nil
}
