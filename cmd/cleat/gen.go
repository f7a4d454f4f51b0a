package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/build"
	"go/token"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/replace"
	"github.com/cleat-go/cleat/internal/tool/bindgen"
)

type genFlags struct {
	build             buildFlags
	output            string
	pkg, name, prefix string
	ownPrefix, check  bool
}

func genCommand() *cobra.Command {
	var g genFlags
	cmd := &cobra.Command{
		Use:   "gen FILE...",
		Short: "Write typed Go bindings for kernels, with no device",
		Long: `Gen writes a Go file for each file of kernels: Go, OpenCL C, a SPIR-V module or
a bundle. The file embeds the program, and has a method for each kernel and Go
twins of OpenCL C's structs, enums and constants.

For filters.go or filters.cl it writes filters_cleat.go, with the type Filters
and the function NewFilters. It lies beside a Go file, and otherwise in the
current folder. Run it again after each change to a kernel.`,
		Example: `  //go:generate go tool cleat gen filters.go
  cleat gen -I include -D TILE=16 --name MatMul matmul.cl
  cleat gen --check filters.cl`,
		ValidArgsFunction: completeSources,
		RunE: func(cmd *cobra.Command, files []string) error {
			g.ownPrefix = cmd.Flags().Changed("prefix")
			return g.run(cmd.Context(), cmd.ErrOrStderr(), files)
		},
	}
	g.build.register(cmd)
	f := cmd.Flags()
	f.StringVarP(&g.output, "output", "o", "", "the Go `file` to write (default NAME_cleat.go)")
	f.StringVar(&g.pkg, "package", "", "the Go package's `name` (default that of the output's folder)")
	f.StringVar(&g.name, "name", "", "the `name` of the program's Go type (default from the file's name)")
	f.StringVar(&g.prefix, "prefix", "", "`text` that starts the names of structs, enums and constants (default the type's name)")
	f.BoolVar(&g.check, "check", false, "write nothing, and fail if the Go file is missing or stale")
	return cmd
}

func (g *genFlags) run(ctx context.Context, stderr io.Writer, files []string) (failure error) {
	switch {
	case len(files) == 0:
		return usagef("name a file of kernels")
	case len(files) > 1 && (g.output != "" || g.name != ""):
		return usagef("--output and --name are for one file")
	case g.output != "" && filepath.Ext(g.output) != ".go":
		return usagef("--output must name a .go file, not %q", g.output)
	}
	options, err := g.build.options()
	if err != nil {
		return err
	}
	for i, file := range files {
		g.build.files.reads(file, "a source")
		for _, other := range files[:i] {
			if a, b := g.outputFor(other), g.outputFor(file); sameFile(a, b) {
				return usagef("%s and %s would both give %s; name one with --output", other, file, b)
			}
		}
	}
	for _, file := range files {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		err := g.generate(ctx, stderr, file, *options)
		if failed, ok := errors.AsType[*lang.BuildError](err); ok {
			fmt.Fprint(stderr, failed.Log)
		} else if err != nil {
			fmt.Fprintf(stderr, "cleat: %v\n", err)
		}
		if err != nil {
			failure = errReported
		}
	}
	return failure
}

func stem(file string) string { return strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)) }

var notInName = regexp.MustCompile(`[^\pL\d]+`)

// outputFor avoids the names that Go reads a meaning into, such as _a.go and
// a_amd64.b.go.
func (g *genFlags) outputFor(file string) string {
	dir, name, suffix := "", stem(file), "_cleat.go"
	if isGoFile(file) {
		dir = filepath.Dir(file)
		if rest, isTest := strings.CutSuffix(name, "_test"); isTest {
			name, suffix = rest, "_cleat_test.go"
		}
	}
	words := strings.Trim(notInName.ReplaceAllString(name, "_"), "_")
	return cmp.Or(g.output, filepath.Join(dir, cmp.Or(words, "kernels")+suffix))
}

// load reads a file of kernels, and returns the package of its bindings.
func (g *genFlags) load(ctx context.Context, file, output string, o lang.Options) (_ *bindgen.Program, pkg string, err error) {
	pkg = cmp.Or(g.pkg, packageIn(filepath.Dir(output)))
	if !isGoFile(file) {
		program, err := bindgen.Load(file, filepath.Dir(output), o, func(path string) ([]byte, error) {
			g.build.files.reads(path, sourceRole)
			return readSource(path)
		}, g.build.links...)
		return program, pkg, err
	}
	if len(g.build.links) > 0 {
		return nil, "", errLinkGo
	}
	if g.ownPrefix {
		return nil, "", fmt.Errorf("%s: --prefix is for twins of OpenCL C's types; kernels in Go use your own", file)
	}
	program, err := bindgen.LoadGo(ctx, file, output, o)
	if err != nil {
		return nil, "", err
	}
	own := program.Go.PackageName()
	if own != "" && g.pkg != "" && g.pkg != own {
		return nil, "", fmt.Errorf("%s: bindings in its folder belong to its package, %s; for another, name a file in another folder with --output", file, own)
	}
	return program, cmp.Or(own, pkg), nil
}

func (g *genFlags) generate(ctx context.Context, stderr io.Writer, file string, o lang.Options) error {
	output := g.outputFor(file)
	program, pkg, err := g.load(ctx, file, output, o)
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return fileError(e.Path, e)
	} else if err != nil {
		return err
	}
	fmt.Fprint(stderr, program.Warnings)
	if err := program.Verify(ctx); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	names := bindgen.Names{Package: pkg, Type: cmp.Or(g.name, bindgen.Exported(stem(file)))}
	if names.Prefix = names.Type; g.ownPrefix {
		names.Prefix = g.prefix
	}
	text, err := program.Generate(names)
	if err != nil {
		return err
	}
	return g.update(output, text)
}

// packageIn returns the name of the Go package in a folder, or one for it.
func packageIn(dir string) string {
	if pkg, _ := build.ImportDir(dir, 0); pkg.Name != "" { // a broken file does not hide the name
		return pkg.Name
	}
	if name := os.Getenv("GOPACKAGE"); name != "" && dir == "." {
		return name
	}
	abs, _ := filepath.Abs(dir)
	if name := strings.ToLower(bindgen.Exported(filepath.Base(abs))); !token.IsKeyword(name) {
		return name
	}
	return "kernels"
}

// update makes the file hold text, or with --check says whether it does.
func (g *genFlags) update(output string, text []byte) error {
	old, err := os.ReadFile(output)
	switch {
	case bytes.Equal(bytes.ReplaceAll(old, []byte("\r\n"), []byte("\n")), text): // git may have changed the line ends
		return nil
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return fileError(output, err)
	case g.check && err != nil:
		return fmt.Errorf("%s is missing; run go generate", output)
	case g.check:
		return fmt.Errorf("%s is stale; run go generate", output)
	case len(old) > 0 && !bytes.Contains(old, []byte(bindgen.Header)):
		return fmt.Errorf("%s was not written by cleat gen; remove it, or name another file with --output", output)
	}
	if err := g.build.files.writes(output, "the output"); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(output), 0o777); err != nil {
		return err
	}
	return fileError(output, replace.WriteFile(output, text, 0o666))
}
