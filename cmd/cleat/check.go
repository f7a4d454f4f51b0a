package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/front/clc/pp"
	"github.com/cleat-go/cleat/internal/lang"
)

func checkCommand() *cobra.Command {
	var build buildFlags
	var strict bool
	cmd := &cobra.Command{
		Use:   "check FILE...",
		Short: "Check kernels in Go or OpenCL C for errors, with no device",
		Long: `Check compiles each file with the built-in compiler and prints its errors and
warnings on standard error. It prints nothing for a clean file.

The exit status is 1 if any file has an error.`,
		Example: `  cleat check filters.go kernels/*.cl
  cleat check -I include -D TILE=16 --std 1.2 matmul.cl
  cleat check main.cl --link noise.cl`,
		ValidArgsFunction: completeSources,
		RunE: func(cmd *cobra.Command, files []string) error {
			if len(files) == 0 {
				return usagef("name a file to check")
			}
			options, err := build.options()
			if err != nil {
				return err
			}
			if err := build.refuseForGo(); err != nil && slices.ContainsFunc(files, isGoFile) {
				return err
			}
			if strict {
				options.DriverFlags = []string{"-Werror", "-pedantic-errors"}
			}
			for _, file := range files {
				if cmd.Context().Err() != nil {
					return cmd.Context().Err()
				}
				if isGoFile(file) {
					if failure := build.checkGo(cmd.Context(), file); failure != nil {
						report(cmd.ErrOrStderr(), failure)
						err = errReported
					}
				} else if !build.checkFile(cmd.ErrOrStderr(), file, *options) {
					err = errReported
				}
			}
			return err
		},
	}
	build.register(cmd)
	cmd.Flags().BoolVar(&strict, "strict", false, "treat warnings as errors, among them what clang refuses at this --std")
	return cmd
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

// checkGo translates a file, and compiles what comes of it.
func (b *buildFlags) checkGo(ctx context.Context, path string) error {
	file, err := b.translate(ctx, path)
	if err != nil {
		return err
	}
	if _, err := front.Check(onDisk(path, file.text), &lang.Options{}); err != nil {
		return errors.New(b.asTyped(file).Replace(fmt.Sprintf("%+v", err)))
	}
	return nil
}

// checkFile prints a file's diagnostics and reports whether it is valid.
func (b *buildFlags) checkFile(w io.Writer, file string, options lang.Options) bool {
	text, err := readSource(file)
	if err != nil {
		fmt.Fprintf(w, "cleat: %v\n", fileError(file, err))
		return false
	}
	if front.IsModule(text) {
		options.Defines = nil // they are for the other files
	}
	src, err := b.linked(file, text, &options)
	if err != nil {
		fmt.Fprintf(w, "cleat: %v\n", err)
		return false
	}
	program, err := front.Check(src, &options)
	if failed, ok := errors.AsType[*lang.BuildError](err); ok {
		fmt.Fprint(w, failed.Log)
		return false
	} else if err != nil {
		fmt.Fprintf(w, "%s: error: %v\n", file, err)
		return false
	}
	if program.Module == nil {
		fmt.Fprint(w, program.Warnings)
		return true
	}
	// A module builds without the kernels that cannot run, but it is not right.
	for _, name := range program.KernelNames() {
		if err := program.Module.Errors[name]; err != nil {
			fmt.Fprintf(w, "%s: error: kernel %s: %v\n", file, name, err)
		}
	}
	return len(program.Module.Errors) == 0
}
