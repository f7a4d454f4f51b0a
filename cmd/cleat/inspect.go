package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/cleat-go/cleat/bundle"
	"github.com/cleat-go/cleat/internal/tool/aot"
)

func inspectCommand() *cobra.Command {
	var asJSON bool
	var folder string
	cmd := &cobra.Command{
		Use:   "inspect FILE",
		Short: "Describe a bundle, a SPIR-V module or an AMD code object",
		Long: `Inspect lists a file's kernels and entries, and what each kernel takes on each
target: vector and scalar registers, spilled registers, and bytes of local and
scratch memory. Occupancy estimates how full those let a compute unit be.
It needs no driver and no compiler.`,
		Example: `  cleat inspect k.cleat
  cleat inspect k.cleat --json | jq '.entries[].kernels[]? | select(.spills > 0)'
  cleat inspect k.cleat --extract parts`,
		Args: oneFile("inspect", 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("extract") {
				return extract(args[0], folder)
			}
			data, err := readCompiled(args[0])
			if err != nil {
				return err
			}
			report, err := aot.Inspect(cmd.Context(), data)
			if err != nil {
				return fileError(args[0], err)
			}
			if !asJSON {
				return writeReport(cmd.OutOrStdout(), report)
			}
			e := json.NewEncoder(cmd.OutOrStdout())
			e.SetIndent("", "  ")
			return e.Encode(report)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print everything, as JSON")
	cmd.Flags().StringVar(&folder, "extract", "", "write a bundle's sections into `folder` instead")
	cmd.MarkFlagsMutuallyExclusive("json", "extract")
	return cmd
}

// extract writes a bundle's symbols into a folder, unless that would change a
// file there: it may have been edited, or be the bundle itself.
func extract(file, folder string) error {
	b, err := bundle.ReadFile(file)
	if err != nil {
		return err
	}
	for _, section := range b.Sections() {
		for _, symbol := range b.Symbols(section) {
			path := filepath.Join(folder, section, symbol)
			if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
				continue
			}
			old, err := readCompiled(path)
			if err != nil {
				return err
			}
			if data, _ := b.Symbol(section, symbol); !bytes.Equal(old, data) {
				return fmt.Errorf("%s exists with other contents; remove it, or name another folder", path)
			}
		}
	}
	return b.Extract(folder)
}

// readCompiled is readFile that refuses at once what is too large to be a bundle.
func readCompiled(path string) ([]byte, error) {
	const limit = 1 << 30
	if info, err := os.Stat(path); err == nil && info.Size() > limit {
		return nil, fmt.Errorf("%s: the file is over the limit of %d GiB", path, limit>>30)
	}
	return readFile(path)
}

func writeReport(out io.Writer, r *aot.Report) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if r.Name != "" {
		fmt.Fprintf(w, "%s\n\n", strings.Join(buildLine(r), " "))
	}
	for _, k := range r.Kernels {
		var params []string
		for _, p := range k.Params {
			if k.Go {
				params = append(params, p.Name+" "+p.Type)
			} else {
				params = append(params, strings.TrimSpace(p.Type+" "+p.Name))
			}
		}
		fmt.Fprintf(w, "kernel %s(%s)\n", k.Name, strings.Join(params, ", "))
	}
	fmt.Fprintln(w, "\nENTRY\tBYTES\tFOR")
	for _, e := range r.Entries {
		fmt.Fprintf(w, "%s\t%d\t%s\n", e.Name, e.Size, purpose(e))
	}
	if slices.ContainsFunc(r.Entries, func(e aot.Entry) bool { return len(e.Kernels) > 0 }) {
		fmt.Fprintln(w, "\nKERNEL\tENTRY\tVECTOR\tSCALAR\tSPILLS\tLOCAL\tSCRATCH\tWAVE\tOCCUPANCY")
	}
	var rows []string
	for _, e := range r.Entries {
		for _, c := range e.Kernels {
			occupancy := "-"
			if c.Occupancy != nil {
				occupancy = fmt.Sprintf("%.0f%%", *c.Occupancy*100)
			}
			rows = append(rows, strings.Join([]string{
				c.Name, e.Name, figure(c.VectorRegisters), figure(c.ScalarRegisters), figure(c.Spills),
				figure(&c.LocalMemory), figure(c.ScratchMemory), figure(c.WavefrontSize), occupancy,
			}, "\t")+"\n")
		}
	}
	slices.Sort(rows)
	fmt.Fprint(w, strings.Join(rows, ""))
	return w.Flush()
}

// buildLine returns a bundle's source and options as they would be typed.
func buildLine(r *aot.Report) []string {
	words := []string{r.Name}
	for _, d := range r.Options.Defines {
		words = append(words, "-D", d.Name+"="+d.Value)
	}
	if r.Options.Standard != "" {
		words = append(words, "--std", strings.TrimPrefix(r.Options.Standard, "CL"))
	}
	if r.Options.FastMath {
		words = append(words, "--fast-math")
	}
	return words
}

func purpose(e aot.Entry) string {
	switch {
	case e.Kind == "source":
		return "any device: OpenCL C"
	case e.Kind == "spirv":
		text := fmt.Sprintf("any device: SPIR-V %s (%s)", e.Version, strings.Join(slices.Concat(e.Capabilities, e.Extensions), ", "))
		for _, c := range e.Constants {
			text += "; " + strings.TrimSpace(fmt.Sprintf("constant %d: %s %s", c.ID, c.Type, c.Name))
		}
		return text
	case e.Kind == "driver":
		return fmt.Sprintf("%s: %s %s", e.Target, e.Platform, e.Version)
	case e.Version != "":
		return fmt.Sprintf("AMD %s: comgr %s", e.Target, e.Version)
	}
	return "AMD " + e.Target
}

func figure(n *int) string {
	if n == nil {
		return "-"
	}
	return strconv.Itoa(*n)
}
