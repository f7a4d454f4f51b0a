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
	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/lang"
)

// buildFlags are the options of a build.
type buildFlags struct {
	includes, defines []string
	links             []string // further translation units
	standard          string
	fastMath          bool
	files             *ledger // of the command, if it has registered the flags
}

func (b *buildFlags) register(cmd *cobra.Command) {
	b.files = new(ledger)
	f := cmd.Flags()
	f.StringArrayVarP(&b.includes, "include", "I", nil, "search `folder` for #include")
	f.StringArrayVarP(&b.defines, "define", "D", nil, "define a macro, as `NAME[=VALUE]`")
	f.StringArrayVar(&b.links, "link", nil, "link this `file` of OpenCL C with FILE; may be repeated")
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

// linked returns a file's text, with the files of --link if there are any.
func (b *buildFlags) linked(file string, text []byte, options *lang.Options) (*lang.Source, error) {
	units := []*lang.Source{onDisk(file, text)}
	if len(b.links) == 0 {
		return units[0], nil
	}
	for _, other := range b.links {
		text, err := readSource(other)
		if err != nil {
			return nil, fileError(other, err)
		}
		units = append(units, onDisk(other, text))
	}
	whole, err := front.Link(units, options, nil)
	if err != nil {
		return nil, err
	}
	return whole.Source, nil
}

// namesInRoot returns paths by their names on their volume; see [splitRoot].
func namesInRoot(paths []string) ([]string, error) {
	names := make([]string, len(paths))
	for i, path := range paths {
		var err error
		if _, names[i], err = splitRoot(path); err != nil {
			return nil, err
		}
	}
	return names, nil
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
	var units []cleat.Source
	for _, path := range append([]string{file.path}, b.links...) {
		root, name, err := splitRoot(path)
		if err != nil {
			return src, nil, err
		}
		units = append(units, cleat.File(sourceFS{root, b.files}, name))
	}
	dirs, err := namesInRoot(b.includes)
	if err != nil {
		return src, nil, err
	}
	for _, dir := range dirs {
		options = append(options, cleat.IncludeDir(dir))
	}
	for name, value := range b.macros {
		options = append(options, cleat.Define(name, value))
	}
	if b.standard != "" {
		options = append(options, cleat.Standard(strings.TrimPrefix(b.standard, "CL")))
	}
	return cleat.Link(units...), options, nil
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
	units := append([]string{file.path}, b.links...)
	paths := slices.Clone(units)
	for _, unit := range units {
		paths = append(paths, filepath.Dir(unit))
	}
	for i, path := range append(paths, b.includes...) {
		switch _, inRoot, err := splitRoot(path); {
		case err != nil || inRoot == ".":
		case i < len(units):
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
