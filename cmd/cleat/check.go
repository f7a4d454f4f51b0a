package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cleat-go/cleat/internal/front/clc"
	"github.com/cleat-go/cleat/internal/front/clc/pp"
	"github.com/cleat-go/cleat/internal/front/spirv"
)

func checkCommand() *cobra.Command {
	var build buildFlags
	var strict bool
	cmd := &cobra.Command{
		Use:   "check FILE...",
		Short: "Check OpenCL C files for errors, with no device",
		Long: `Check compiles each file with the built-in compiler and prints its errors and
warnings on standard error. It prints nothing for a clean file.

The exit status is 1 if any file has an error.`,
		Example: `  cleat check kernels/*.cl
  cleat check -I include -D TILE=16 --std 1.2 matmul.cl`,
		ValidArgsFunction: completeSources,
		RunE: func(cmd *cobra.Command, files []string) error {
			if len(files) == 0 {
				return usagef("name a file to check")
			}
			options, err := build.frontEnd()
			if err != nil {
				return err
			}
			options.WarningsAsErrors = strict
			for _, file := range files {
				if cmd.Context().Err() != nil {
					return cmd.Context().Err()
				}
				if !checkFile(cmd.ErrOrStderr(), file, options) {
					err = errReported
				}
			}
			return err
		},
	}
	build.register(cmd)
	cmd.Flags().BoolVar(&strict, "strict", false, "treat warnings as errors")
	return cmd
}

// frontEnd returns the flags as options of the built-in compiler.
func (b *buildFlags) frontEnd() (clc.Options, error) {
	o := clc.Options{ReadFile: readSource, FastMath: b.fastMath}
	for _, dir := range b.includes {
		o.IncludeDirs = append(o.IncludeDirs, filepath.ToSlash(dir))
	}
	for name, value := range b.macros {
		o.Defines = append(o.Defines, clc.Define{Name: name, Value: value})
	}
	if b.standard != "" && o.SetVersion("CL"+strings.TrimPrefix(b.standard, "CL")) != nil {
		return o, usagef("--std must be 1.1, 1.2, 2.0 or 3.0, not %q", b.standard)
	}
	return o, nil
}

// readSource reads a file, but only as much as shows that it is too large.
func readSource(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var text bytes.Buffer
	_, err = text.ReadFrom(io.LimitReader(f, pp.MaxSourceBytes+1))
	return text.Bytes(), err
}

// checkFile prints a file's diagnostics and reports whether it is valid.
func checkFile(w io.Writer, file string, options clc.Options) bool {
	text, err := readSource(file)
	if err != nil {
		fmt.Fprintf(w, "cleat: %v\n", fileError(file, err))
		return false
	}
	if spirv.Is(text) {
		return checkModule(w, file, text)
	}
	program, err := clc.Compile(filepath.ToSlash(file), string(text), options)
	if failed, ok := errors.AsType[*clc.Error](err); ok {
		fmt.Fprint(w, failed.Log())
		return false
	}
	fmt.Fprint(w, clc.Log(program.Warnings))
	return true
}
