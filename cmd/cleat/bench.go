package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/tool/benchcase"
)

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

In a Go file, the kernel's name may differ in case and underscores, and a scalar
takes its parameter's width: i32=512 serves an int.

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
		if err := build.refuseForGo(); err != nil && slices.ContainsFunc(files, isGoFile) {
			return err
		}
		for name, value := range benchcase.CachesOff {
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
				report(cmd.ErrOrStderr(), err)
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
	text, err := readFile(file)
	if err != nil {
		return err
	}
	c, err := benchcase.Parse(file, string(text))
	if err != nil {
		return fileError(file, err)
	}
	// Translating is left out of the time, since users' programs never do it.
	source, err := build.read(ctx, file)
	if err != nil {
		return err
	}
	var buildErr error // names the file itself
	r, err := c.Measure(ctx, dev, func() (prog *cleat.Program, _ error) {
		prog, buildErr = build.compileOrExplain(ctx, dev, source)
		return prog, buildErr
	})
	if err != nil {
		return cmp.Or(buildErr, fileError(file, errors.New(build.asTyped(source).Replace(err.Error()))))
	}
	line := fmt.Sprintf("%-13s %9.2f %9.4f", c.Kernel, 1e3*r.Build.Seconds(), 1e3*r.Run.Seconds())
	for _, sum := range r.Sums() {
		line += fmt.Sprintf(" %.9g", sum)
	}
	_, err = fmt.Fprintln(out, line)
	return err
}

func benchLaunch(ctx context.Context, out io.Writer, dev *cleat.Device) error {
	cost, err := benchcase.MeasureLaunch(ctx, dev)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "queued %.2f us\nwaited %.2f us\n", cost.Queued, cost.Waited)
	return err
}
