package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cleat-go/cleat/amd"
	"github.com/cleat-go/cleat/internal/front/spirv"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/store/bundled"
	"github.com/cleat-go/cleat/internal/tool/aot"
)

// A disassembler holds the flags and arguments of one disasm.
type disassembler struct {
	build                  buildFlags
	launch                 launchFlags
	target, device, kernel string
	source                 *sourceFile
	out                    bytes.Buffer // printed only if all goes well
	tooLarge               error        // of the first kernel that passed a limit; the others are still listed
}

func disasmCommand() *cobra.Command {
	var d disassembler
	cmd := &cobra.Command{
		Use:   "disasm FILE [KERNEL]",
		Short: "Print a program as AMD's code, PTX, SPIR-V or the built-in device's code",
		Long: `Disasm prints the code in a bundle, a SPIR-V module or an AMD code object. Of a
bundle it prints every entry that it can, or the one that --target names.

Go or OpenCL C is compiled first, for --target (builtin, spirv, or AMD's such
as gfx1030) or for an NVIDIA or AMD --device. The default is builtin.
AMD's code needs the library comgr.

The built-in device makes code for a launch. The listing is that of a first
launch, by source line, with remarks on what is slow. Unless flags say otherwise
the grid is large, numbers are 1000, and images have four 32-bit channels.`,
		Example: `  cleat disasm k.cleat --target gfx90a
  cleat disasm k.cl saxpy --target gfx1030
  cleat disasm k.cl --device nvidia
  cleat disasm k.cl blur --local 16x16 --arg radius=4 --simd avx512
  cleat disasm k.spv`,
		Args: oneFile("disassemble", 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 {
				d.kernel = args[1]
			}
			if d.target != "" && d.device != "" {
				return usagef("give --target or --device, not both")
			}
			if err := d.run(cmd.Context(), args[0], cmd.ErrOrStderr()); err != nil {
				return err
			}
			_, err := d.out.WriteTo(cmd.OutOrStdout())
			return cmp.Or(err, d.tooLarge)
		},
	}
	d.build.register(cmd)
	d.launch.register(cmd.Flags())
	cmd.Flags().StringVarP(&d.target, "target", "t", "", "a bundle's entry, or the `target` to compile for")
	cmd.Flags().StringVarP(&d.device, "device", "d", "", "compile with this `device`'s driver")
	// These fail only for an unknown flag.
	_ = cmd.RegisterFlagCompletionFunc("device", completeDevice)
	_ = cmd.RegisterFlagCompletionFunc("target", completeTarget)
	return cmd
}

func (d *disassembler) run(ctx context.Context, file string, stderr io.Writer) error {
	var err error
	if isGoFile(file) || len(d.build.links) > 0 {
		d.source, err = d.build.read(ctx, file)
	} else {
		d.source = &sourceFile{path: file}
		d.source.text, err = readCompiled(file)
	}
	if err != nil {
		return err
	}
	d.target = strings.ToLower(d.target)
	if strings.EqualFold(d.device, "builtin") || d.device == "0" {
		d.target, d.device = "builtin", ""
	}
	p, err := readEntries(file, d.source.text)
	if d.target != "builtin" && (p != nil || d.target+d.device != "") {
		if err := d.launch.refuse(); err != nil {
			return err
		}
	}
	switch {
	case err != nil:
		return fileError(file, err)
	case p == nil:
		p, err = d.compile(ctx, stderr)
	case d.device != "" || len(d.build.defines)+len(d.build.links) > 0 || d.build.standard != "" || d.build.fastMath:
		err = usagef("%s is compiled already; choose one of its entries with --target", file)
	}
	if err != nil {
		return err
	}
	if d.target == "builtin" {
		return d.builtin(ctx, p)
	}
	return fileError(file, d.entries(p))
}

// readEntries returns what a compiled file holds, or nil for any other file.
func readEntries(file string, data []byte) (*bundled.Program, error) {
	switch {
	case bundled.Is(data):
		return bundled.Parse(data)
	case spirv.Is(data):
		return &bundled.Program{Name: file, SPIRV: data}, nil
	case aot.IsCodeObject(data):
		o, err := amd.Parse(data)
		if err != nil {
			return nil, err
		}
		return &bundled.Program{Binaries: []bundled.Binary{{Section: o.Target, Kind: bundled.AMD, Code: data}}}, nil
	}
	return nil, nil
}

func (d *disassembler) compile(ctx context.Context, stderr io.Writer) (*bundled.Program, error) {
	w, err := d.build.prepare(ctx, d.source, stderr)
	if err != nil {
		return nil, err
	}
	var jobs []job
	switch {
	case d.device != "":
		jobs, err = plan(nil, []string{d.device})
	case d.target == "" || d.target == "builtin":
		d.target = "builtin"
		return w.program, nil
	default:
		jobs, err = plan([]string{d.target}, nil)
	}
	if d.target = ""; err != nil {
		return nil, err
	}
	return w.program, w.run(ctx, jobs)
}

// builtin takes the entry that Compile would.
func (d *disassembler) builtin(ctx context.Context, p *bundled.Program) error {
	// Only in the source of kernels from Go can the device make their checks itself.
	fromGo := p.Source != nil && p.HasGoKernels()
	switch {
	case p.SPIRV != nil && !fromGo:
		return d.listBuiltin(ctx, &lang.Source{Name: p.Name, Text: p.SPIRV}, &lang.Options{FastMath: p.Options.FastMath})
	case p.Source == nil:
		return errors.New("the built-in device needs source or SPIR-V, and the file has neither")
	}
	source, options := p.SourceEntry()
	return d.listBuiltin(ctx, source, options)
}

// entries prints the chosen entry, or all that have a disassembler.
func (d *disassembler) entries(p *bundled.Program) error {
	type listing struct {
		name  string
		print func() error
	}
	var list []listing
	var opaque []string
	for _, b := range p.Binaries {
		o, err := amd.Parse(b.Code)
		switch {
		case d.target != "" && d.target != b.Section && d.target != b.Target && (d.target != "ptx" || !b.PTX()):
		case b.PTX():
			list = append(list, listing{b.Section, func() error { return d.ptx(b) }})
		case err == nil:
			list = append(list, listing{b.Section, func() error { return d.amd(o) }})
		case b.Kind == bundled.AMD:
			return fmt.Errorf("entry %s: %w", b.Section, err)
		default:
			opaque = append(opaque, b.Platform)
		}
	}
	if p.SPIRV != nil && (d.target == "" || d.target == bundled.SPIRVSection) {
		list = append(list, listing{bundled.SPIRVSection, func() error { return d.spirv(p.SPIRV) }})
	}
	switch {
	case len(list) == 0 && len(opaque) > 0:
		return fmt.Errorf("there is no disassembler for the binaries of %s", strings.Join(opaque, " or "))
	case len(list) == 0:
		return fmt.Errorf("there is no %s to print; the entries are %s", strings.TrimSpace(d.target+" code"), strings.Join(p.Entries(), ", "))
	}
	for i, l := range list {
		if len(list) > 1 {
			fmt.Fprintf(&d.out, "%s==> %s <==\n", strings.Repeat("\n", min(i, 1)), l.name)
		}
		if err := l.print(); err != nil {
			return err
		}
	}
	return nil
}

// chosen returns the symbol of the kernel that was named, or else all the symbols.
func (d *disassembler) chosen(symbols []string) ([]string, error) {
	if d.kernel == "" {
		return symbols, nil
	}
	names := make([]string, len(symbols))
	for i, symbol := range symbols {
		names[i], _ = lang.GoName(symbol, lang.GoKernelPrefix)
		if names[i] == d.kernel {
			return symbols[i : i+1], nil
		}
	}
	return nil, fmt.Errorf("no kernel %q; the kernels are %s", d.kernel, strings.Join(names, ", "))
}

func (d *disassembler) ptx(b bundled.Binary) error {
	text, ok := aot.PTX(b.Code, d.kernel)
	if !ok {
		text, ok = aot.PTX(b.Code, goSymbol(d.kernel))
	}
	if !ok {
		_, err := d.chosen(slices.Sorted(maps.Keys(b.Signatures)))
		return cmp.Or(err, fmt.Errorf("entry %s has no code for kernel %s", b.Section, d.kernel))
	}
	d.out.WriteString(text)
	return nil
}

// spirv prints all of a module, since its kernels share their types and constants.
func (d *disassembler) spirv(module []byte) error {
	if m, err := spirv.Parse(module); err == nil {
		var names []string
		for _, k := range m.Kernels {
			names = append(names, k.Name)
		}
		if _, err := d.chosen(names); err != nil {
			return err
		}
	}
	text, err := spirv.Disassemble(module)
	d.out.WriteString(text)
	return err
}

// amd prints functions as llvm-objdump does.
func (d *disassembler) amd(o *amd.CodeObject) error {
	var names []string
	for _, s := range o.Symbols {
		if s.Function {
			names = append(names, s.Name)
		}
	}
	names, err := d.chosen(names)
	if err != nil {
		return err
	}
	compiler, err := amd.Load()
	if err != nil {
		return err
	}
	for i, name := range names {
		list, err := compiler.Disassemble(o, name)
		if err != nil {
			return err
		}
		name, _ = lang.GoName(name, lang.GoKernelPrefix)
		fmt.Fprintf(&d.out, "%s%s:\n", strings.Repeat("\n", min(i, 1)), name)
		for _, in := range list {
			fmt.Fprintf(&d.out, "\t%-58s // %012X:", in.Text, in.Address)
			for code := in.Code; len(code) >= 4; code = code[4:] {
				fmt.Fprintf(&d.out, " %08X", binary.LittleEndian.Uint32(code))
			}
			d.out.WriteByte('\n')
		}
	}
	return nil
}
