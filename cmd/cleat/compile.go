package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/lang"
)

// buildFlags are the options of a build.
type buildFlags struct {
	includes, defines []string
	standard          string
	fastMath          bool
	files             *ledger // of the command, if it has registered the flags
}

func (b *buildFlags) register(cmd *cobra.Command) {
	b.files = new(ledger)
	f := cmd.Flags()
	f.StringArrayVarP(&b.includes, "include", "I", nil, "search `folder` for #include")
	f.StringArrayVarP(&b.defines, "define", "D", nil, "define a macro, as `NAME[=VALUE]`")
	f.StringVar(&b.standard, "std", "", "`version` of OpenCL C: 1.1, 1.2, 2.0 or 3.0")
	f.BoolVar(&b.fastMath, "fast-math", false, "trade floating-point accuracy for speed")
	_ = cmd.MarkFlagDirname("include") // fails only for an unknown flag
}

// macros yields each -D as a name and a value.
func (b *buildFlags) macros(yield func(name, value string) bool) {
	for _, d := range b.defines {
		name, value, ok := strings.Cut(d, "=")
		if !ok {
			value = "1"
		}
		if !yield(name, value) {
			return
		}
	}
}

// options returns the flags as the options of a source [onDisk].
func (b *buildFlags) options() (*lang.Options, error) {
	o := &lang.Options{FastMath: b.fastMath}
	for _, dir := range b.includes {
		o.IncludeDirs = append(o.IncludeDirs, filepath.ToSlash(dir))
	}
	for name, value := range b.macros {
		if err := o.Define(name, value); err != nil {
			return nil, usageError{err}
		}
	}
	if b.standard != "" && o.SetStandard(strings.TrimPrefix(b.standard, "CL")) != nil {
		return nil, usagef("--std must be the version 1.1, 1.2, 2.0 or 3.0, not %q", b.standard)
	}
	return o, nil
}

// onDisk returns a file's text as a source whose includes are named as it is.
func onDisk(file string, text []byte) *lang.Source {
	return &lang.Source{Name: filepath.ToSlash(file), Text: text, Read: readSource}
}

// compile builds a file. Its error has the compiler's whole log.
func (b *buildFlags) compile(ctx context.Context, dev *cleat.Device, file *sourceFile, options ...cleat.BuildOption) (*cleat.Program, error) {
	src, own, err := b.source(file)
	if err != nil {
		return nil, err
	}
	prog, err := dev.Compile(ctx, src, append(options, own...)...)
	if err != nil {
		return nil, errors.New(b.asTyped(file).Replace(fmt.Sprintf("%+v", err)))
	}
	return prog, nil
}

// source returns a file and the options that the flags stand for.
func (b *buildFlags) source(file *sourceFile) (src cleat.Source, options []cleat.BuildOption, err error) {
	if b.fastMath {
		options = append(options, cleat.FastMath())
	}
	if file.translation != nil {
		return cleat.Bytes(file.translation.Name, file.text), options, nil
	}

	// An fs.FS cannot be left through "..", so the source's is the whole volume.
	root, name, err := splitRoot(file.path)
	if err != nil {
		return src, nil, err
	}
	for _, dir := range b.includes {
		_, inRoot, err := splitRoot(dir)
		if err != nil {
			return src, nil, err
		}
		options = append(options, cleat.IncludeDir(inRoot))
	}
	for name, value := range b.macros {
		options = append(options, cleat.Define(name, value))
	}
	if b.standard != "" {
		options = append(options, cleat.Standard(strings.TrimPrefix(b.standard, "CL")))
	}
	return cleat.File(sourceFS{root, b.files}, name), options, nil
}

// asTyped turns the paths in a message about file back into the user's.
func (b *buildFlags) asTyped(file *sourceFile) pathNames {
	var pairs []string
	if file.translation != nil {
		for name := range file.translation.Files {
			pairs = append(pairs, goNameAsTyped(file.path, name)...)
		}
		return pairs
	}
	for i, path := range append([]string{file.path, filepath.Dir(file.path)}, b.includes...) {
		switch _, inRoot, err := splitRoot(path); {
		case err != nil || inRoot == ".":
		case i == 0:
			pairs = append(pairs, inRoot, path)
		default:
			pairs = append(pairs, inRoot+"/", strings.TrimPrefix(strings.TrimSuffix(path, "/")+"/", "./"))
		}
	}
	return pairs
}

// pathNames is pairs: how a path starts in a message, and how the user wrote that.
type pathNames []string

// Replace renames each path that starts a word, but in no line that shows the source.
func (names pathNames) Replace(message string) string {
	var pairs []string
	for pair := range slices.Chunk(names, 2) {
		pairs = append(pairs, " "+pair[0], " "+pair[1], "="+pair[0], "="+pair[1])
	}
	words, lines := strings.NewReplacer(pairs...), strings.Split(message, "\n")
	for i, line := range lines {
		overCaret := i+1 < len(lines) && strings.Trim(lines[i+1], " \t~") == "^"
		if !overCaret {
			lines[i] = words.Replace(" " + line)[1:]
		}
	}
	return strings.Join(lines, "\n")
}

// splitRoot returns the root of path's volume, and path's name in an fs.FS there.
func splitRoot(path string) (root, name string, err error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return "", "", err
	}
	root = filepath.VolumeName(abs) + string(filepath.Separator)
	name, err = filepath.Rel(root, abs)
	return root, filepath.ToSlash(name), err
}

func completeSources(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return []cobra.Completion{"cl", "go"}, cobra.ShellCompDirectiveFilterFileExt
}
