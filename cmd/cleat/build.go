package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cleat-go/cleat/amd"
	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/store/bundled"
	"github.com/cleat-go/cleat/internal/sys/replace"
	"github.com/cleat-go/cleat/internal/tool/aot"
)

const buildHelp = `Compile a file of Go or OpenCL C for several targets, into one bundle. Compile in
the library and "cleat run" take the entry of a bundle that suits the device.

  --target spirv      SPIR-V, which runs on every device (the default)
  --target gfx1030    an AMD GPU; it needs the library comgr, and no GPU
  --device nvidia     the binary of a driver on this machine

The bundle also holds the source, unless --no-source is given. An output that
ends in .spv or .hsaco is not a bundle, but the one module or code object.`

// A builder holds the flags of one build.
type builder struct {
	build            buildFlags
	targets, devices []string
	output           string
	noSource, quiet  bool
	jobs             int
}

func buildCommand() *cobra.Command {
	var b builder
	cmd := &cobra.Command{
		Use:   "build FILE",
		Short: "Compile ahead of time, for SPIR-V, AMD's GPUs and this machine's drivers",
		Long:  buildHelp,
		Example: `  cleat build k.cl --target spirv,gfx1030,gfx90a --device nvidia -o k.cleat
  cleat build k.cl --target spirv -o k.spv`,
		Args:              oneFile("build", 1),
		ValidArgsFunction: completeSources,
		RunE: func(cmd *cobra.Command, args []string) error {
			return b.run(cmd.Context(), args[0], cmd.ErrOrStderr())
		},
	}
	b.build.register(cmd)
	f := cmd.Flags()
	f.StringSliceVarP(&b.targets, "target", "t", nil, "`targets`, with commas: spirv, or AMD's such as gfx1030")
	f.StringArrayVarP(&b.devices, "device", "d", nil, "add the binary of this `device`'s driver; may be repeated")
	f.StringVarP(&b.output, "output", "o", "", "`file` to write (default FILE's name with .cleat, in this folder)")
	f.BoolVar(&b.noSource, "no-source", false, "leave the source out of the bundle")
	f.BoolVarP(&b.quiet, "quiet", "q", false, "print no progress")
	f.IntVarP(&b.jobs, "jobs", "j", 0, "`number` of compilers to run at once (default one for each CPU)")
	// These fail only for an unknown flag.
	_ = cmd.RegisterFlagCompletionFunc("device", completeDevice)
	_ = cmd.RegisterFlagCompletionFunc("target", completeTarget)
	return cmd
}

// oneFile accepts a file, and up to limit arguments in all.
func oneFile(verb string, limit int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return usagef("name a file to %s", verb)
		}
		return cobra.MaximumNArgs(limit)(cmd, args)
	}
}

func knownTargets() []string {
	names := []string{bundled.SPIRVSection}
	if compiler, err := amd.Load(); err == nil {
		targets, _ := compiler.Targets() // the rest of the list is still of use
		for _, t := range targets {
			names = append(names, t.Name)
		}
	}
	return names
}

func completeTarget(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return knownTargets(), cobra.ShellCompDirectiveNoFileComp
}

// plan returns a job for each distinct target and device.
func plan(targets, devices []string) ([]job, error) {
	var jobs []job
	add := func(j job) {
		if !slices.Contains(jobs, j) {
			jobs = append(jobs, j)
		}
	}
	for _, target := range targets {
		switch target = strings.ToLower(strings.TrimSpace(target)); {
		case target == bundled.SPIRVSection:
			add(job{bundled.SPIRVSection, target})
		case strings.HasPrefix(target, "gfx"):
			add(job{bundled.AMD, target})
		default:
			known := knownTargets()
			if len(known) == 1 {
				known = append(known, "and with comgr installed AMD's, such as gfx1030")
			}
			return nil, usagef("unknown target %q: the targets are %s. For another GPU, use --device", target, strings.Join(known, ", "))
		}
	}
	for _, device := range devices {
		if strings.Trim(device, ", ") == "" {
			return nil, usagef("--device needs a device")
		}
		add(job{bundled.Driver, device})
	}
	return jobs, nil
}

func (b *builder) run(ctx context.Context, file string, stderr io.Writer) error {
	if len(b.targets)+len(b.devices) == 0 {
		b.targets = []string{bundled.SPIRVSection}
	}
	jobs, err := plan(b.targets, b.devices)
	if err != nil {
		return err
	}
	raw, err := b.checkOutput(file, jobs)
	if err != nil {
		return err
	}
	source, err := b.build.read(ctx, file)
	if err != nil {
		return err
	}
	w, err := b.build.prepare(ctx, source, stderr)
	if err != nil {
		return err
	}
	if err := b.claimOutput(file); err != nil {
		return err
	}
	if w.progress = !b.quiet; b.jobs > 0 {
		w.parallel = b.jobs
	}
	if err := w.run(ctx, jobs); err != nil {
		return err
	}
	data, err := b.encode(w.program, raw)
	if err != nil {
		return err
	}
	return fileError(b.output, replace.WriteFile(b.output, data, 0o666))
}

// checkOutput settles the output's name before any time is spent. It returns
// the kind of the one entry that is to be written bare, or "" for a bundle.
func (b *builder) checkOutput(file string, jobs []job) (raw string, err error) {
	if b.output == "" {
		b.output = strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)) + ".cleat"
	}
	extension := strings.ToLower(filepath.Ext(b.output))
	raw = map[string]string{".spv": bundled.SPIRVSection, ".hsaco": bundled.AMD}[extension]
	switch {
	case b.jobs < 0:
		return "", usagef("--jobs must not be negative")
	case raw != "" && (len(jobs) != 1 || jobs[0].kind != raw):
		return "", usagef("a %s file holds one %s target; name the output .cleat for a bundle", extension, raw)
	}
	return raw, nil
}

// claimOutput refuses an output that would replace anything but an earlier build.
func (b *builder) claimOutput(file string) error {
	b.build.files.reads(file, "the source")
	if err := b.build.files.writes(b.output, "the output"); err != nil {
		return err
	}
	if err := checkKind(b.output, "a bundle, a SPIR-V module or a code object", isBuilt); err != nil {
		return err
	}
	return checkWritable(b.output)
}

// isBuilt tells what build writes from other ZIP archives and ELF files too.
func isBuilt(start []byte) bool {
	const machineAt, amdGPU = 18, 224 // in ELF's header
	switch {
	case bundled.Is(start):
		return bytes.Contains(start, []byte("cleat-bundle")) // the name of its first member
	case aot.IsCodeObject(start):
		return len(start) > machineAt && start[machineAt] == amdGPU
	}
	return front.IsModule(start)
}

func (b *builder) encode(p *bundled.Program, raw string) ([]byte, error) {
	switch {
	case raw == bundled.SPIRVSection:
		return p.SPIRV, nil
	case raw == bundled.AMD:
		return p.Binaries[0].Code, nil
	case b.noSource:
		p.Source = nil
	}
	return p.Bytes()
}

// prepare gathers a source file and its includes, ready to be built.
func (b *buildFlags) prepare(ctx context.Context, source *sourceFile, stderr io.Writer) (*workshop, error) {
	file, text := source.path, source.text
	if bundled.Is(text) || front.IsModule(text) || aot.IsCodeObject(text) {
		return nil, fmt.Errorf("%s is compiled already, and this needs Go or OpenCL C", file)
	}
	options, err := b.bundleOptions()
	if err != nil {
		return nil, err
	}
	root, name, err := splitRoot(file)
	if err != nil {
		return nil, err
	}
	dirs, err1 := namesInRoot(b.includes)
	linked, err2 := namesInRoot(b.links)
	if err := cmp.Or(err1, err2); err != nil {
		return nil, err
	}
	if len(linked) > 0 { // a bundle has its own names for the files, so it links them anew
		if text, err = readFile(file); err != nil {
			return nil, err
		}
	}
	program, paths, err := aot.Prepare(ctx, sourceFS{root, b.files}, name, text, dirs, options, linked...)
	if err != nil {
		return nil, fileError(file, err)
	}
	var pairs []string
	asTyped := b.asTyped(source)
	for short, full := range paths {
		pairs = append(pairs, short+":", asTyped.Replace(full)+":")
	}
	if source.translation != nil {
		pairs = asTyped
	}
	return &workshop{program: program, asTyped: pairs, stderr: stderr, parallel: runtime.GOMAXPROCS(0)}, nil
}

// bundleOptions returns the flags as a bundle records them.
func (b *buildFlags) bundleOptions() (bundled.Options, error) {
	o, err := b.options()
	if err != nil {
		return bundled.Options{}, err
	}
	slices.SortFunc(o.Defines, func(x, y lang.Define) int { return strings.Compare(x.Name, y.Name) })
	return bundled.Options{Defines: o.Defines, Standard: o.Standard, FastMath: o.FastMath}, nil
}
