package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/cleat-go/cleat"
)

const runHelp = `Compile a file of Go or OpenCL C and run one kernel. KERNEL may be left out if
there is only one. Give every parameter by name:

  a number or vector   scale=2.5  origin=0,1  width=in.width (also height, depth, len)
  a pointer or image   x=data.npy  in=photo.jpg  table=table.bin  m=0.25,0.5,0.25
  an output            -o y=result.npy  -o y=-  out=picture.png:640x480
  scratch memory       tmp=zeros:4096
  local memory         tile=256 (elements)
  a sampler            s=linear,normalized,repeat
  a struct             params=params.bin

In Go, a slice is given as a pointer is. A struct or an array may also be a list
of its numbers, and literals may be used: p=0.5,3,true  z=1+2i.

NAME=FILE reads the file, and -o NAME=FILE writes it; "-" prints. Give both to
read and then write. Without -o, a file is written for a write_only image, and
when a size follows a .npy file or a picture and the kernel writes the parameter.
If the kernel reads it too and the file exists, you are asked which you mean;
NAME=zeros -o NAME=FILE starts from zeros and replaces the file.

Files are NumPy (.npy), pictures (.png, .jpg, .tif) or raw bytes (.bin, .raw).
A picture's channels run from 0 to 1 as floats. Suffixes refine a value:

  :640x480             the size in elements, x first
  :gray :rgb :rgba     the channels, where the parameter does not tell
  :8bit :16bit         the depth of a picture that is written
  :f32 :u8 :i32 ...    the type of number, where the parameter does not tell
  :raw                 the file is raw bytes, whatever its name
  :clip                clamp values that a picture cannot hold

An output without a size takes that of --grid, or else of the largest input.
Without --grid, there is one work-item for each element of the first output, or
of the input of a histogram or a total. If that could leave work undone, --grid
is asked for. A grid in other dimensions than the kernel's needs a +, as in +3x2.

With --tile, data that does not fit a device is cut into tiles, and the kernel
sees each tile as the whole. NAME.width and the like are then the tile's, and
NAME.x and NAME.y are where it starts. If that would change the result, the run
is refused with what the kernel needs, such as --border.`

// A runner holds the flags of one run.
type runner struct {
	build               buildFlags
	outputs             []string
	gridText            gridFlag
	grid, local, offset sizes
	roundUp, verbose    bool
	lenient, checking   bool
	tile                tileFlags
	openPool            func() (*cleat.Pool, error)
	stdout, stderr      io.Writer
}

func runCommand() *cobra.Command {
	var r runner
	cmd := &cobra.Command{
		Use:   "run FILE [KERNEL] NAME=VALUE...",
		Short: "Run a kernel on numbers, arrays and pictures",
		Long:  runHelp,
		Example: `  cleat run mandelbrot.go out=mandelbrot.png:1200x800 center=-0.7,0 span=3.2 limit=300
  cleat run filters.go Saxpy a=2.5 x=x.npy y=y.npy -o y=result.npy
  cleat run sharpen.cl in=photo.jpg -o out=sharp.jpg \
      width=in.width height=in.height radius=2 amount=1.5
  cleat run histogram.cl in=photo.jpg:gray -o bins=bins.npy:256
  cleat run reduce.cl in=x.npy scratch=256 --grid 4096 --local 256 -o partial=-:16`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usagef("name a file to run")
			}
			return nil
		},
		ValidArgsFunction: r.complete,
	}
	open := addDeviceFlag(cmd)
	r.build.register(cmd)
	f := cmd.Flags()
	f.StringArrayVarP(&r.outputs, "output", "o", nil, "write a parameter to a file after the run, as `NAME=FILE`")
	f.VarP(&r.gridText, "grid", "g", "work-items to run, such as 1024, 640x480, in.len or in.width,in.height")
	f.VarP(&r.local, "local", "l", "work-items in a group, such as 16x16")
	f.Var(&r.offset, "offset", "global id of the first work-item")
	f.BoolVar(&r.roundUp, "round-up", false, "pad the grid to a multiple of the group's size")
	f.BoolVar(&r.lenient, "lenient", false, "built-in device: read zero and drop writes out of bounds")
	f.BoolVar(&r.checking, "checking", false, "built-in device: also report data races and uninitialised reads")
	f.BoolVarP(&r.verbose, "verbose", "v", false, "report the device, the compiler's warnings, the grid and the time")
	r.tile.register(f)
	f.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if name == "global" { // OpenCL's word for it
			return "grid"
		}
		return pflag.NormalizedName(name)
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		r.stdout, r.stderr = cmd.OutOrStdout(), cmd.ErrOrStderr()
		file, err := r.build.read(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		options := []cleat.Option{cleat.Output(r.stdout)}
		if r.checking {
			options = append(options, cleat.Checking())
		}
		r.openPool = func() (*cleat.Pool, error) { return cleat.OpenPool(append(options, deviceOptions(cmd)...)...) }
		dev, err := open(options...)
		if err != nil {
			return err
		}
		defer dev.Close()
		return r.run(cmd.Context(), dev, file, args[1:])
	}
	return cmd
}

// complete offers the file, and then the names of its kernels and parameters.
func (r *runner) complete(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return completeSources(cmd, args, typed)
	}
	if strings.Contains(typed, "=") {
		return nil, cobra.ShellCompDirectiveDefault
	}
	dev, err := cleat.Open(cleat.Select("builtin"))
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	defer dev.Close()
	file, err := r.build.read(cmd.Context(), args[0])
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	prog, err := r.build.compile(cmd.Context(), dev, file)
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	k, given, err := chooseKernel(prog, args[0], args[1:])
	if err != nil {
		return prog.KernelNames(), cobra.ShellCompDirectiveNoFileComp
	}
	var choices []cobra.Completion
	for _, p := range k.Params() {
		if !slices.ContainsFunc(given, func(arg string) bool { return strings.HasPrefix(arg, p.Name+"=") }) {
			choices = append(choices, cobra.CompletionWithDesc(p.Name+"=", p.Type))
		}
	}
	return choices, cobra.ShellCompDirectiveNoSpace | cobra.ShellCompDirectiveNoFileComp
}

// chooseKernel takes the kernel's name, if there is one, off args.
func chooseKernel(prog *cleat.Program, file string, args []string) (k *cleat.Kernel, rest []string, err error) {
	names := prog.KernelNames()
	switch {
	case len(args) > 0 && !strings.Contains(args[0], "="):
		k, err = prog.Kernel(args[0])
		return k, args[1:], err
	case len(names) == 0:
		return nil, nil, fmt.Errorf("%s has no kernels", file)
	case len(names) > 1:
		return nil, nil, usagef("name one of the kernels in %s: %s", file, strings.Join(names, ", "))
	}
	k, err = prog.Kernel(names[0])
	return k, args, err
}

func (r *runner) run(ctx context.Context, dev *cleat.Device, file *sourceFile, args []string) error {
	r.logf("device: %s", dev.Name())
	if r.checking && dev.Info().Kind != cleat.Builtin {
		return usagef("%s cannot do --checking; add --device builtin", dev.Name())
	}
	var options []cleat.BuildOption
	if r.lenient {
		options = append(options, cleat.LenientBounds())
	}
	prog, err := r.build.compileOrExplain(ctx, dev, file, options...)
	if err != nil {
		return err
	}
	if prog.Entry() != "" {
		r.logf("entry: %s", prog.Entry())
	}
	if log := strings.TrimSpace(prog.Log()); log != "" {
		r.logf("%s", r.build.asTyped(file).Replace(log))
	}
	k, args, err := chooseKernel(prog, file.path, args)
	if err != nil {
		return err
	}

	// No file is written until the launch has succeeded.
	c := call{dev: dev, kernel: k, usage: r.build.usageOf(file, k), files: r.build.files, local: r.local, tiled: r.tile.wanted()}
	if r.lenient && c.usage.goTypes != nil {
		return errLenientGo
	}
	values, err := r.prepare(&c, args)
	if err != nil {
		return suggestTiles(err)
	}
	start := time.Now()
	if c.tiled {
		err = r.runTiles(ctx, &c, r.builder(file, k.Name(), options))
	} else {
		err = suggestTiles(r.runWhole(ctx, &c, values))
	}
	switch {
	case errors.As(err, new(usageError)):
		return err
	case err != nil: // the library's message speaks of Go, and of paths in its own form
		return errors.New(commandTerms.Replace(r.build.asTyped(file).Replace(err.Error())))
	}
	r.logf("time: %v", time.Since(start).Round(time.Microsecond))
	return c.save(ctx, r.stdout)
}

// prepare returns the kernel's arguments, if the grid suits them and the kernel.
func (r *runner) prepare(c *call, args []string) (values []any, err error) {
	text, err := c.read(args, r.outputs, string(r.gridText))
	if err == nil && text != "" {
		err = r.grid.Set(text)
	}
	if err != nil {
		return nil, err
	}
	c.grid = r.grid
	if values, err = c.prepare(); err != nil {
		return nil, err
	}
	if r.grid != nil {
		return values, c.checkDimensions(r.grid, r.local)
	}
	if err = c.checkGrid(); err != nil && c.tiled {
		err = fmt.Errorf("%w (tiles take no --grid)", err)
	}
	return values, err
}

func (r *runner) runWhole(ctx context.Context, c *call, values []any) (err error) {
	if r.grid == nil {
		if r.grid, err = c.inferGrid(); err != nil {
			return err
		}
	}
	r.logf("grid: %v", r.grid)
	defer startProgress(r.stderr, c.kernel.Name()).end()
	return c.kernel.Run(ctx, r.launchRange(), values...)
}

// builder returns a function that builds a kernel of the file on any device.
func (r *runner) builder(file *sourceFile, name string, options []cleat.BuildOption) func(context.Context, *cleat.Device) (*cleat.Kernel, error) {
	return func(ctx context.Context, dev *cleat.Device) (*cleat.Kernel, error) {
		src, own, err := r.build.source(file)
		if err != nil {
			return nil, err
		}
		prog, err := dev.Compile(ctx, src, slices.Concat(options, own)...)
		if err != nil {
			return nil, err
		}
		return prog.Kernel(name)
	}
}

func (r *runner) launchRange() cleat.Range {
	grid := cleat.Grid(r.grid...)
	if r.local != nil {
		grid = grid.Local(r.local...)
	}
	if r.offset != nil {
		grid = grid.Offset(r.offset...)
	}
	if r.roundUp {
		grid = grid.RoundUp()
	}
	return grid
}

func (r *runner) logf(format string, args ...any) {
	if r.verbose {
		fmt.Fprintf(r.stderr, format+"\n", args...)
	}
}
