// Command ingo measures kernels in Go beside the same kernels in C, on one device, and
// beside ordinary loops on all cores. bench/README.md is its manual.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"time"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/front/golang"
	"github.com/cleat-go/cleat/internal/tool/benchcase"
)

type options struct {
	dir, device string
	more        bool
	run         *regexp.Regexp
	rounds      int
}

func main() {
	log.SetFlags(0)
	o := options{run: regexp.MustCompile("")}
	flag.StringVar(&o.dir, "dir", "bench", "the `folder` that holds kernels and go")
	flag.StringVar(&o.device, "d", "builtin", "the `device`, as for cleat's --device")
	flag.BoolVar(&o.more, "more", false, "measure the cases of go/more, which have no loops, in place of the twelve")
	flag.IntVar(&o.rounds, "rounds", 3, "measure each case `n` times, its forms in turn, and keep the best times")
	flag.Func("run", "only the cases whose names match `regexp`", func(text string) (err error) {
		o.run, err = regexp.Compile(text)
		return err
	})
	if flag.Parse(); flag.NArg() > 0 || o.rounds < 1 {
		log.Fatal("ingo takes only flags, and at least one round")
	}
	if err := o.report(context.Background(), os.Stdout); err != nil {
		log.Fatal("ingo: ", err)
	}
}

// times are the best that the forms of a case took. The loop's is 0 if there is none.
type times struct{ inC, inGo, loop time.Duration }

// report prints a table in Markdown.
func (o *options) report(ctx context.Context, w io.Writer) error {
	cDir, goDir := filepath.Join(o.dir, "kernels"), filepath.Join(o.dir, "go")
	if o.more {
		cDir, goDir = filepath.Join(o.dir, "more"), filepath.Join(goDir, "more")
	}
	files, err := os.ReadDir(goDir)
	if err != nil {
		return err
	}
	dev, err := cleat.Open(cleat.Select(o.device))
	if err != nil {
		return err
	}
	defer dev.Close()

	fmt.Fprintf(w, "%s; loops on %d cores. Times are in ms.\n\n", dev.Info().Name, runtime.GOMAXPROCS(0))
	fmt.Fprintln(w, "| Kernel | C | Go | Go against C | Loop | Go against the loop |\n|---|--:|--:|--:|--:|--:|")
	var logs [3]float64
	var count float64
	for _, file := range files {
		name := benchcase.Name(file.Name())
		if file.IsDir() || !o.run.MatchString(name) {
			continue
		}
		t, err := o.measure(ctx, dev, filepath.Join(cDir, name+".cl"), filepath.Join(goDir, file.Name()))
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		ms := [...]float64{1e3 * t.inC.Seconds(), 1e3 * t.inGo.Seconds(), 1e3 * t.loop.Seconds()}
		printRow(w, name, ms)
		count++
		for i, x := range ms {
			logs[i] += math.Log(x)
		}
	}
	if count == 0 {
		return errors.New("no case matches")
	}
	printRow(w, "**geometric mean**", [...]float64{math.Exp(logs[0] / count), math.Exp(logs[1] / count), math.Exp(logs[2] / count)})
	return nil
}

func printRow(w io.Writer, name string, ms [3]float64) {
	loop := "| | |"
	if ms[2] > 0 {
		loop = fmt.Sprintf("| %.4g | %.3g× |", ms[2], ms[2]/ms[1])
	}
	fmt.Fprintf(w, "| %s | %.3g | %.3g | %.2f× %s\n", name, ms[0], ms[1], ms[0]/ms[1], loop)
}

// A form of a case runs it, and gives its best time and its outputs.
type form func() (*benchcase.Result, error)

func (o *options) measure(ctx context.Context, dev *cleat.Device, cFile, goFile string) (times, error) {
	var forms []form
	var c *benchcase.Case
	for _, file := range []string{cFile, goFile} {
		own, text, err := read(ctx, file)
		if err != nil {
			return times{}, err
		}
		compile := func() (*cleat.Program, error) { return dev.Compile(ctx, cleat.Text(text)) }
		c, forms = own, append(forms, func() (*benchcase.Result, error) { return own.Measure(ctx, dev, compile) })
	}
	if loop := loops[c.Kernel]; loop != nil {
		forms = append(forms, func() (*benchcase.Result, error) { return measureLoop(c, loop), nil })
	}

	var best [3]time.Duration
	var want []float64
	for round := range o.rounds {
		for i, run := range forms {
			r, err := run()
			if err != nil {
				return times{}, err
			}
			if i == 0 {
				want = r.Sums()
			}
			if !benchcase.Agree(r.Sums(), want) {
				return times{}, fmt.Errorf("the sums are %v in C, but %v in %s", want, r.Sums(), [...]string{"C", "Go", "the loop"}[i])
			}
			if round == 0 || r.Run < best[i] {
				best[i] = r.Run
			}
		}
	}
	return times{best[0], best[1], best[2]}, nil
}

// read returns the case in a file, and the text to compile for it.
func read(ctx context.Context, file string) (*benchcase.Case, string, error) {
	source, err := os.ReadFile(file)
	if err != nil {
		return nil, "", err
	}
	c, err := benchcase.Parse(file, string(source))
	if err != nil || filepath.Ext(file) != ".go" {
		return c, string(source), err
	}
	t, err := golang.Translate(ctx, file)
	if err != nil {
		return nil, "", err
	}
	return c, t.Text, nil
}
