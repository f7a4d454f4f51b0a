package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/cleat-go/cleat/internal/store/bundled"
	"github.com/cleat-go/cleat/internal/tool/aot"
)

// A job is one entry to build. Its kind is "spirv" or a kind of binary, and its
// target is a target's name or a device's selection.
type job struct{ kind, target string }

// A product is what came of a job.
type product struct {
	made *bundled.Program // it holds the one entry
	log  string
	err  error
}

// A workshop builds entries for a program.
type workshop struct {
	program  *bundled.Program
	asTyped  pathNames // gives the files in a log the user's paths
	stderr   io.Writer
	parallel int
	progress bool
}

// run does the jobs and adds their entries in order. It reports every failure.
func (w *workshop) run(ctx context.Context, jobs []job) error {
	products, slots := make([]product, len(jobs)), make(chan struct{}, min(w.parallel, len(jobs)))
	var group sync.WaitGroup
	var mu sync.Mutex
	done := 0
	for i, j := range jobs {
		slots <- struct{}{}
		group.Go(func() {
			defer func() { <-slots }()
			start := time.Now()
			products[i] = w.do(ctx, j)
			mu.Lock()
			defer mu.Unlock()
			if done++; w.progress && ctx.Err() == nil {
				state := map[bool]string{true: "built", false: "failed"}[products[i].err == nil]
				fmt.Fprintf(w.stderr, "[%d/%d] %s %s in %.1f s\n", done, len(jobs), j.target, state, time.Since(start).Seconds())
			}
		})
	}
	if group.Wait(); ctx.Err() != nil {
		return ctx.Err()
	}
	var failure error
	for i, o := range products {
		// A mistake in the source is the same for many targets.
		if o.log != "" && !slices.ContainsFunc(products[:i], func(earlier product) bool { return earlier.log == o.log }) {
			fmt.Fprintln(w.stderr, strings.TrimSpace(w.asTyped.Replace(o.log)))
		}
		if o.err != nil {
			fmt.Fprintf(w.stderr, "cleat: %s: %v\n", jobs[i].target, o.err)
			failure = errReported
		} else {
			w.add(o.made)
		}
	}
	return failure
}

// add takes an entry, unless two selections led to the same device.
func (w *workshop) add(made *bundled.Program) {
	p := w.program
	if made.SPIRV != nil {
		p.SPIRV = made.SPIRV
	}
	for _, b := range made.Binaries {
		if slices.ContainsFunc(p.Binaries, func(o bundled.Binary) bool {
			return o.Target == b.Target && o.Platform == b.Platform && o.Version == b.Version
		}) {
			continue
		}
		for n, name := 2, b.Section; slices.Contains(p.Entries(), b.Section); n++ {
			b.Section = fmt.Sprintf("%s-%d", name, n)
		}
		p.Binaries = append(p.Binaries, b)
	}
}

func (w *workshop) do(ctx context.Context, j job) product {
	if j.kind == bundled.SPIRVSection {
		module, log, err := aot.SPIRV(w.program)
		return product{&bundled.Program{SPIRV: module}, log, err}
	}
	dir, err := os.MkdirTemp("", "cleat-build-")
	if err != nil {
		return product{err: err}
	}
	defer os.RemoveAll(dir)
	return w.inChild(ctx, j, dir)
}

// A child reads the program from its standard input, and leaves files in a
// folder, since compilers print on both of its outputs.
const (
	childCommand = "build-entry"
	entryFile    = "entry.cleat"
	errorFile    = "error.txt"
	logFile      = "log.txt"
)

// inChild runs a vendor's compiler in a process of its own, where a crash harms nothing.
func (w *workshop) inChild(ctx context.Context, j job, dir string) product {
	self, err1 := os.Executable()
	input, err2 := w.program.Bytes()
	if err := errors.Join(err1, err2); err != nil {
		return product{err: err}
	}
	cmd := exec.CommandContext(ctx, self, childCommand, "--", j.kind, j.target, dir)
	// NVIDIA's driver tells a kernel's registers only when it really compiles it.
	cmd.Env = append(os.Environ(), "TMPDIR="+dir, "CUDA_CACHE_DISABLE=1")
	cmd.Stdin, cmd.WaitDelay = bytes.NewReader(input), time.Second
	printed, runErr := cmd.CombinedOutput()
	// The log is written last, so it marks a child that came to its end.
	log, err := os.ReadFile(filepath.Join(dir, logFile))
	switch {
	case cmd.ProcessState == nil:
		return product{err: runErr}
	case err != nil:
		const kept = 8 // lines; a stack trace follows them
		lines := strings.SplitN(string(printed), "\n", kept+1)
		return product{log: strings.Join(lines[:min(len(lines), kept)], "\n"), err: fmt.Errorf("the compiler crashed (%v)", cmd.ProcessState)}
	}
	if message, err := os.ReadFile(filepath.Join(dir, errorFile)); err == nil {
		return product{log: string(log), err: errors.New(string(message))}
	}
	data, err := os.ReadFile(filepath.Join(dir, entryFile))
	if err != nil {
		return product{err: err}
	}
	made, err := bundled.Parse(data)
	return product{made, string(log), err}
}

func buildEntryCommand() *cobra.Command {
	return &cobra.Command{
		Use: childCommand + " KIND TARGET FOLDER", Hidden: true, Args: cobra.ExactArgs(3),
		RunE: func(cmd *cobra.Command, args []string) error {
			data, log, err := buildEntry(cmd.Context(), cmd.InOrStdin(), job{args[0], args[1]})
			name := entryFile
			if err != nil {
				name, data = errorFile, []byte(err.Error())
			}
			if err := os.WriteFile(filepath.Join(args[2], name), data, 0o666); err != nil {
				return err
			}
			return os.WriteFile(filepath.Join(args[2], logFile), []byte(log), 0o666)
		},
	}
}

func buildEntry(ctx context.Context, input io.Reader, j job) (data []byte, log string, err error) {
	if data, err = io.ReadAll(input); err != nil {
		return nil, "", err
	}
	p, err := bundled.Parse(data)
	if err != nil {
		return nil, "", err
	}
	var b bundled.Binary
	if j.kind == bundled.AMD {
		b, log, err = aot.AMD(p, j.target)
	} else {
		b, log, err = aot.Driver(ctx, p, j.target)
	}
	if err == nil {
		data, err = (&bundled.Program{Binaries: []bundled.Binary{b}}).Bytes()
	}
	return data, log, err
}
