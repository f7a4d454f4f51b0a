package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/cleat-go/cleat"
)

const tuneHelp = `Find the fastest local size and macros that give the same result as the first
candidate, and print them as flags for "cleat run". Parameters are given as for
"cleat run", but no file is written. The answer is remembered in the cache.

  --try TILE=8,16,32   the values of a macro; every combination is a candidate
  --local 16x16        a local size to try; repeat it for more

Without --local, the device's own choice and powers of two are tried. In --local,
--grid and the length of local memory, a size can be a product or a quotient of
numbers and tried macros. For local memory, "group" is the work-items in a group.`

type tuner struct {
	build         buildFlags
	tries, locals []string
	outputs       []string
	grid          string
	roundUp       bool
	spec          cleat.TuneSpec
}

func tuneCommand() *cobra.Command {
	var t tuner
	cmd := &cobra.Command{
		Use:   "tune FILE [KERNEL] NAME=VALUE...",
		Short: "Find a kernel's fastest local size and macros",
		Long:  tuneHelp,
		Example: `  cleat tune blur.cl in=photo.jpg out=blurred.png:4000x3000 --round-up
  cleat tune gemm.cl a=a.npy b=b.npy c=zeros n=a.width --try TILE=8,16,32 --local TILExTILE
  cleat tune sum.cl in=x.npy out=zeros:1 scratch=group --try ITEMS=1,4,16 --grid 1048576/ITEMS \
      --local 64 --local 256 --tolerance 1e-5`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usagef("name a file to tune")
			}
			return nil
		},
		ValidArgsFunction: new(runner).complete,
	}
	open := addDeviceFlag(cmd)
	t.build.register(cmd)
	f := cmd.Flags()
	f.StringArrayVar(&t.tries, "try", nil, "values of a macro to try, as `NAME=A,B,...`")
	f.StringArrayVarP(&t.locals, "local", "l", nil, "a `size` of group to try, such as 16x16, or auto for the device's choice")
	f.StringVarP(&t.grid, "grid", "g", "", "work-items to run, as a `size` such as 1024 or 640x480")
	f.StringArrayVarP(&t.outputs, "output", "o", nil, "an output as for run, `NAME=FILE`; the file is not written")
	f.BoolVar(&t.roundUp, "round-up", false, "pad the grid to a multiple of the group's size")
	f.Float64Var(&t.spec.Tolerance, "tolerance", 0, "how far floating-point results may differ, as a `share` of the output's largest")
	f.BoolVar(&t.spec.Force, "force", false, "search even if the answer is remembered")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := t.parseTries(); err != nil {
			return err
		}
		if isGoFile(args[0]) && len(t.tries) > 0 {
			return usagef("--try is for macros, and Go has none; tune --local, or write a kernel for each choice")
		}
		file, err := t.build.read(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		dev, err := open(cleat.Output(io.Discard))
		if err != nil {
			return err
		}
		defer dev.Close()
		if err := t.prepare(cmd.Context(), dev, file, args[1:]); err != nil {
			return err
		}
		return t.run(cmd.Context(), dev, t.build.asTyped(file), cmd.OutOrStdout(), cmd.ErrOrStderr())
	}
	return cmd
}

func (t *tuner) parseTries() error {
	t.spec.Defines = map[string][]any{}
	for _, try := range t.tries {
		name, list, _ := strings.Cut(try, "=")
		for value := range strings.SplitSeq(list, ",") {
			if value == "" {
				return usagef("--try %s is not NAME=A,B,...", try)
			}
			t.spec.Defines[name] = append(t.spec.Defines[name], value)
		}
	}
	if !(t.spec.Tolerance >= 0) {
		return usagef("--tolerance must be 0 or more")
	}
	return nil
}

// prepare fills in the spec. The parameters are those of the first candidate.
func (t *tuner) prepare(ctx context.Context, dev *cleat.Device, file *sourceFile, args []string) (err error) {
	first, build := map[string]any{}, t.build
	for name, values := range t.spec.Defines {
		first[name], build.defines = values[0], append(slices.Clip(build.defines), fmt.Sprint(name, "=", values[0]))
	}
	prog, err := build.compileOrExplain(ctx, dev, file)
	if err != nil {
		return err
	}
	k, args, err := chooseKernel(prog, file.path, args)
	if err != nil {
		return err
	}
	if t.spec.Source, t.spec.Options, err = t.build.source(file); err != nil {
		return err
	}
	t.spec.Kernel = k.Name()
	l := &tunedLaunch{tuner: t, call: call{dev: dev, kernel: k, usage: build.usageOf(file, k), discard: true}}
	if err := l.prepare(args, first); err != nil {
		return err
	}
	t.spec.Launch = l.launch
	return nil
}

func (t *tuner) run(ctx context.Context, dev *cleat.Device, paths pathNames, stdout, stderr io.Writer) error {
	t.spec.Report = func(trial cleat.Trial) {
		if trial.Err != nil {
			fmt.Fprintf(stderr, "%13s  %s: %s\n", "ruled out", t.describe(trial.Candidate), commandTerms.Replace(paths.Replace(trial.Err.Error())))
		} else {
			fmt.Fprintf(stderr, "%10.4f ms  %s\n", float64(trial.Time)/float64(time.Millisecond), t.describe(trial.Candidate))
		}
	}
	tuned, err := dev.Tune(ctx, t.spec)
	if err != nil {
		return errors.New(commandTerms.Replace(paths.Replace(err.Error())))
	}
	how := "fastest"
	if tuned.Cached {
		how = "remembered as fastest"
	}
	fmt.Fprintf(stderr, "%s on %s, at %.4f ms:\n", how, dev.Name(), float64(tuned.Time)/float64(time.Millisecond))
	_, err = fmt.Fprintln(stdout, strings.Join(t.flags(tuned.Candidate), " "))
	return err
}

func (t *tuner) describe(c cleat.Candidate) string {
	return cmp.Or(strings.Join(t.flags(c), " "), "the device's choice")
}

// flags returns what makes "cleat run" use a candidate.
func (t *tuner) flags(c cleat.Candidate) (flags []string) {
	for _, name := range slices.Sorted(maps.Keys(c.Defines)) {
		flags = append(flags, "-D", fmt.Sprint(name, "=", c.Defines[name]))
	}
	if local, _ := t.localOf(c); local != nil {
		flags = append(flags, "--local", local.String())
	}
	if grid, _ := evalSizes(t.grid, c.Defines); namesMacros(t.grid) {
		flags = append(flags, "--grid", grid.String())
	}
	return flags
}

// localOf returns a candidate's local size, or nil for the device's choice.
func (t *tuner) localOf(c cleat.Candidate) (sizes, error) {
	if len(t.locals) == 1 && namesMacros(t.locals[0]) {
		return evalSizes(t.locals[0], c.Defines)
	}
	return c.Local, nil
}
