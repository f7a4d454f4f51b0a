package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cmd/cleat/internal/array"
)

// cachesOff holds the settings that make a build start from its source.
var cachesOff = map[string]string{
	"CLEAT_CACHE": "off", "POCL_KERNEL_CACHE": "0", "CUDA_CACHE_DISABLE": "1",
	"NEO_CACHE_PERSISTENT": "0", "MESA_SHADER_CACHE_DISABLE": "true",
}

func benchCommand() *cobra.Command {
	var launch bool
	var build buildFlags
	cmd := &cobra.Command{
		Use:   "bench [FILE...]",
		Short: "Measure kernels, or the cost of a launch",
		Long: `Measure benchmark cases. A case is a file with one kernel, named as the file is,
and a header that says how to run it:

  // global: 512,512
  // local: 16,16
  // args: f32[262144]=rand f32[262144]=0 i32=512 local=1024

The local line is optional. A buffer of f32, f64, i32, u32 or u8 starts as rand,
iota or 0; one that starts at 0 is an output. A scalar is f32, i32 or u32.

Each case prints a line: its name, the build time in ms with caches off, the
best time of a launch in ms, and a checksum of each output.`,
		Example: `  cleat bench bench/kernels/*.cl
  cleat bench --device gpu --launch`,
		ValidArgsFunction: completeSources,
	}
	open := addDeviceFlag(cmd)
	build.register(cmd)
	cmd.Flags().BoolVar(&launch, "launch", false, "measure the cost of one launch, queued and waited for")
	cmd.RunE = func(cmd *cobra.Command, files []string) error {
		if len(files) == 0 && !launch {
			return usagef("name some benchmark files, or use --launch")
		}
		for name, value := range cachesOff {
			if _, set := os.LookupEnv(name); !set {
				if err := os.Setenv(name, value); err != nil {
					return err
				}
			}
		}
		dev, err := open(cleat.Output(cmd.ErrOrStderr()))
		if err != nil {
			return err
		}
		defer dev.Close()
		var failed error
		for _, file := range files {
			if err := benchFile(cmd.Context(), cmd.OutOrStdout(), dev, &build, file); cmd.Context().Err() != nil {
				return cmd.Context().Err()
			} else if err != nil {
				cmd.PrintErrln("cleat:", err)
				failed = errReported
			}
		}
		if launch {
			if err := benchLaunch(cmd.Context(), cmd.OutOrStdout(), dev); err != nil {
				return err
			}
		}
		return failed
	}
	return cmd
}

func benchFile(ctx context.Context, out io.Writer, dev *cleat.Device, build *buildFlags, file string) error {
	source, err := readFile(file)
	if err != nil {
		return err
	}
	c, err := parseCase(string(source))
	if err != nil {
		return fileError(file, err)
	}
	name, _, _ := strings.Cut(filepath.Base(file), ".")
	start := time.Now()
	prog, err := build.compile(ctx, dev, file)
	if err != nil {
		return err
	}
	defer prog.Close()
	t := trial{grid: c.grid}
	if t.kernel, err = prog.Kernel(name); err != nil {
		return fileError(file, err)
	}
	built := time.Since(start)
	defer t.close()
	if err := t.bind(dev, c.args); err != nil {
		return fileError(file, err)
	}
	first, best, sums, err := t.measure(ctx)
	if err != nil {
		return fileError(file, err)
	}
	// Some devices finish compiling in the first launch.
	line := fmt.Sprintf("%-13s %9.2f %9.4f", name, 1e3*(built+max(first-best, 0)).Seconds(), 1e3*best.Seconds())
	for _, sum := range sums {
		line += fmt.Sprintf(" %.9g", sum)
	}
	_, err = fmt.Fprintln(out, line)
	return err
}

// A trial is a case on a device.
type trial struct {
	kernel  *cleat.Kernel
	grid    cleat.Range
	args    []any
	buffers []*cleat.Buffer[cleat.Raw]
	outputs []trialOutput
}

type trialOutput struct {
	buffer *cleat.Buffer[cleat.Raw]
	host   array.Array
}

func (t *trial) close() {
	for _, b := range t.buffers {
		b.Close()
	}
	t.kernel.Close()
}

func (t *trial) bind(dev *cleat.Device, args []benchArg) error {
	params := t.kernel.Params()
	if len(args) != len(params) {
		return fmt.Errorf("the header has %s, and the kernel %s", plural(len(args), "argument"), plural(len(params), "parameter"))
	}
	for i, a := range args {
		kind := cleat.ValueParam
		switch {
		case a.fill != "":
			kind = cleat.BufferParam
		case a.typ == 0:
			kind = cleat.LocalParam
		}
		p := params[i]
		if want := array.TypeNamed(p.Scalar); p.Kind != kind || a.typ != 0 && want != 0 && want.IsFloat() != a.typ.IsFloat() {
			return fmt.Errorf("argument %s does not suit parameter %s, which is %s", a.text, p.Name, p.Type)
		}
		switch kind {
		case cleat.ValueParam:
			t.args = append(t.args, view[cleat.Raw](a.value.Data))
		case cleat.LocalParam:
			t.args = append(t.args, cleat.Local[cleat.Raw](a.count))
		default:
			if err := t.bindBuffer(dev, a, i); err != nil {
				return fmt.Errorf("argument %s: %w", a.text, err)
			}
		}
	}
	return nil
}

func (t *trial) bindBuffer(dev *cleat.Device, a benchArg, position int) error {
	if err := checkFits(dev, a.typ.Size(), a.count); err != nil {
		return err
	}
	host := a.contents(position)
	b, err := cleat.Upload(dev, view[cleat.Raw](host.Data))
	if err != nil {
		return err
	}
	t.args, t.buffers = append(t.args, b), append(t.buffers, b)
	if a.fill == "0" {
		t.outputs = append(t.outputs, trialOutput{b, host})
	}
	return nil
}

func (t *trial) launch(ctx context.Context) (time.Duration, error) {
	start := time.Now()
	err := t.kernel.Run(ctx, t.grid, t.args...)
	return time.Since(start), err
}

// checked launches once, and also returns the outputs' sums.
func (t *trial) checked(ctx context.Context) (took time.Duration, sums []float64, err error) {
	if took, err = t.launch(ctx); err != nil {
		return 0, nil, err
	}
	for _, o := range t.outputs {
		if err := o.buffer.Read(ctx, view[cleat.Raw](o.host.Data)); err != nil {
			return 0, nil, err
		}
		sums = append(sums, weightedSum(o.host))
	}
	return took, sums, nil
}

func (t *trial) measure(ctx context.Context) (first, best time.Duration, sums []float64, err error) {
	if first, sums, err = t.checked(ctx); err != nil {
		return 0, 0, nil, err
	}
	best = math.MaxInt64
	for runs, start := 0, time.Now(); runs < 3 || time.Since(start) < 300*time.Millisecond; runs++ {
		took, err := t.launch(ctx)
		if err != nil {
			return 0, 0, nil, err
		}
		best = min(best, took)
	}
	for _, o := range t.outputs {
		if err := o.buffer.Fill(ctx, 0); err != nil {
			return 0, 0, nil, err
		}
	}
	_, again, err := t.checked(ctx)
	if err == nil && !slices.EqualFunc(sums, again, func(a, b float64) bool { return math.Abs(a-b) <= 1e-4*a }) {
		err = fmt.Errorf("the last launch differs from the first, or is not finite: the sums are %.9g, then %.9g", sums, again)
	}
	return first, best, sums, err
}

const idleKernel = "kernel void k(global float *a, global float *b, float s, int n) { if (n < 0) a[0] = b[0] * s; }"

func benchLaunch(ctx context.Context, out io.Writer, dev *cleat.Device) error {
	prog, err := dev.Compile(ctx, cleat.Text(idleKernel))
	if err != nil {
		return err
	}
	k, err1 := prog.Kernel("k")
	b, err2 := cleat.Alloc[float32](dev, 256)
	q, err3 := dev.NewQueue()
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	grid := cleat.Grid(64)
	for _, mode := range []struct {
		name   string
		launch func(int) error
	}{
		{"queued", func(i int) error { return q.Launch(k, grid, b, b, float32(i), int32(i)) }},
		{"waited", func(i int) error { return k.Run(ctx, grid, b, b, float32(i), int32(i)) }},
	} {
		const rounds, launches = 7, 2000
		best := time.Duration(math.MaxInt64)
		for range rounds {
			start := time.Now()
			for i := range launches {
				if err := mode.launch(i); err != nil {
					return err
				}
			}
			if err := q.Wait(ctx); err != nil {
				return err
			}
			best = min(best, time.Since(start))
		}
		if _, err := fmt.Fprintf(out, "%s %.2f us\n", mode.name, 1e6*best.Seconds()/launches); err != nil {
			return err
		}
	}
	return nil
}
