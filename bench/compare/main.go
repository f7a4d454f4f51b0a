// Command compare measures the built-in device beside the CPU drivers that are
// installed, and prints the ratios. bench/README.md is its manual.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/sys/replace"

	"github.com/cleat-go/cleat/internal/tool/benchcase"
)

type options struct {
	dir, corpus     string
	suites, devices []string
	run             *regexp.Regexp
	picture         []int
	rounds          int
	scaling         bool
	markdown, svg   string
}

var allSuites = []string{"kernels", "more", "field", "darktable", "launch"}

func main() { os.Exit(execute(os.Args[1:], os.Stdout, os.Stderr)) }

// execute runs a command line and returns its exit status.
func execute(args []string, stdout, stderr io.Writer) int {
	var err error
	if device, isChild := os.LookupEnv(childVariable); isChild {
		err = serve(device, os.Stdin, stdout)
	} else if o, usage := parseFlags(args, stderr); errors.Is(usage, flag.ErrHelp) {
		return 0
	} else if usage != nil {
		return 2
	} else {
		err = compare(o, stdout, stderr)
	}
	if err != nil {
		fmt.Fprintln(stderr, "compare:", err)
		return 1
	}
	return 0
}

func parseFlags(args []string, stderr io.Writer) (*options, error) {
	o := &options{suites: allSuites, picture: []int{4000, 3000}}
	list := func(text string) []string { return strings.Fields(strings.ReplaceAll(strings.ToLower(text), ",", " ")) }
	f := flag.NewFlagSet("compare", flag.ContinueOnError)
	f.SetOutput(stderr)
	f.StringVar(&o.dir, "dir", "bench", "the `folder` that holds the suites")
	f.StringVar(&o.corpus, "corpus", os.Getenv("CLEAT_CORPUS"), "the `folder` in which Debian's darktable is unpacked, as darktable")
	f.Func("suites", "a `list` from "+strings.Join(allSuites, ",")+", or none (default all)", func(text string) error {
		o.suites = slices.DeleteFunc(list(text), func(s string) bool { return s == "none" })
		for _, s := range o.suites {
			if !slices.Contains(allSuites, s) {
				return fmt.Errorf("there is no suite %q", s)
			}
		}
		return nil
	})
	f.Func("run", "only the cases whose names match `regexp`", func(text string) (err error) {
		o.run, err = regexp.Compile(text)
		return err
	})
	f.Func("devices", "a `list` of builtin, SIMD levels, and parts of platforms' names (default builtin and every CPU driver)",
		func(text string) error { o.devices = list(text); return nil })
	f.Func("picture", "the `size` of darktable's picture (default 4000x3000)", func(text string) (err error) {
		if o.picture, err = benchcase.ParseSizes(text); err != nil || len(o.picture) != 2 || slices.Min(o.picture) < 1 || slices.Max(o.picture) > 16384 {
			return errors.New("want WIDTHxHEIGHT, each from 1 to 16384")
		}
		return nil
	})
	f.IntVar(&o.rounds, "rounds", 1, "measure each case `n` times, the devices in turn, and keep the best run time")
	f.BoolVar(&o.scaling, "scaling", false, "also measure from one core to all, beside PoCL")
	f.StringVar(&o.markdown, "markdown", "", "also write the tables to `file`")
	f.StringVar(&o.svg, "svg", "", "draw the ratios of run times in `file`")
	if err := f.Parse(args); err != nil {
		return nil, err
	}
	if f.NArg() > 0 || o.rounds < 1 {
		err := errors.New("compare takes only flags, and at least one round")
		fmt.Fprintln(stderr, err)
		return nil, err
	}
	return o, nil
}

func compare(o *options, stdout, stderr io.Writer) error {
	devices, err := findDevices(o.devices, stderr)
	if err != nil {
		return err
	}
	s := &session{options: o, devices: devices, log: stderr}
	r, err := s.measure()
	if err != nil {
		return err
	}
	errs := []error{r.writeText(stdout)}
	for _, out := range []struct {
		file  string
		write func(*bytes.Buffer)
	}{{o.markdown, r.writeMarkdown}, {o.svg, r.writeChart}} {
		if out.file != "" {
			var b bytes.Buffer
			out.write(&b)
			errs = append(errs, replace.WriteFile(out.file, b.Bytes(), 0o666))
		}
	}
	if s.failed {
		errs = append(errs, errors.New("some cases failed or disagree"))
	}
	return errors.Join(errs...)
}
