package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/klauspost/cpuid/v2"
)

type report struct {
	devices []*device
	suites  []suite
	launch  []row // in µs
	scaled  []*device
	scaling []scalingStep
	notes   []string
}

// A table's first row is its heading.
type table struct {
	title string
	rows  [][]string
}

// levels returns the columns that have ratios: the built-in device's, if there is a peer.
func (r *report) levels() (columns []int) {
	for i, d := range r.devices {
		if d.builtin() && slices.ContainsFunc(r.devices, (*device).peer) {
			columns = append(columns, i)
		}
	}
	return columns
}

// ratios returns, for each row, how many times as fast a column is as the faster peer.
func (r *report) ratios(rows []row, column int) (list []float64) {
	for _, w := range rows {
		best := newRow("", 1)
		for i, d := range r.devices {
			if d.peer() {
				best.keep(0, w.times[i])
			}
		}
		list = append(list, best.times[0]/w.times[column])
	}
	return list
}

// geometricMean is NaN if any value is, so that a failure cannot raise it.
func geometricMean(values []float64) float64 {
	sum := 0.0
	for _, x := range values {
		sum += math.Log(x)
	}
	return math.Exp(sum / float64(len(values)))
}

// figure prints at least three digits.
func figure(x float64, unit string) string {
	if math.IsNaN(x) || x <= 0 || math.IsInf(x, 0) {
		return "-"
	}
	return strconv.FormatFloat(x, 'f', max(2-int(math.Floor(math.Log10(x))), 0), 64) + unit
}

func (r *report) ratioTable(title string, rows []row, summary bool) table {
	heading, mean, lowest := append([]string{""}, names(r.devices, "%s")...), []string{"geometric mean"}, []string{"lowest"}
	body := make([][]string, len(rows))
	for i, w := range rows {
		body[i] = []string{w.name}
		for _, t := range w.times {
			body[i] = append(body[i], figure(t, ""))
		}
	}
	for column := range r.devices {
		var times []float64
		for _, w := range rows {
			times = append(times, w.times[column])
		}
		mean, lowest = append(mean, figure(geometricMean(times), "")), append(lowest, "")
	}
	for _, column := range r.levels() {
		ratios := r.ratios(rows, column)
		for i, x := range ratios {
			body[i] = append(body[i], figure(x, "×"))
		}
		heading = append(heading, "ratio "+r.devices[column].info.Engine)
		mean, lowest = append(mean, figure(geometricMean(ratios), "×")), append(lowest, figure(slices.Min(ratios), "×"))
	}
	if summary {
		if body = append(body, mean); r.levels() != nil {
			body = append(body, lowest)
		}
	}
	return table{title, append([][]string{heading}, body...)}
}

func (r *report) scalingTable() table {
	first := r.scaling[0]
	heading := []string{"", "device", "1 core, ms"}
	for _, step := range r.scaling[1:] {
		heading = append(heading, fmt.Sprint(step.cores, " cores"))
	}
	t := table{"Speed-up over one core", [][]string{heading}}
	// add appends a line for each device, with the mean over some of the cases.
	add := func(name string, from, to int) {
		for column, d := range r.scaled {
			mean := func(step scalingStep) float64 {
				var times []float64
				for _, w := range step.runs[from:to] {
					times = append(times, w.times[column])
				}
				return geometricMean(times)
			}
			line := []string{name, d.name, figure(mean(first), "")}
			for _, step := range r.scaling[1:] {
				line = append(line, figure(mean(first)/mean(step), "×"))
			}
			t.rows = append(t.rows, line)
		}
	}
	for i, w := range first.runs {
		add(w.name, i, i+1)
	}
	add("geometric mean", 0, len(first.runs))
	return t
}

func (r *report) tables() (list []table) {
	for _, s := range r.suites {
		list = append(list, r.ratioTable("Run time in ms: "+s.name, s.runs, true))
	}
	for _, s := range r.suites {
		list = append(list, r.ratioTable("Build time in ms: "+s.name, s.build, true))
	}
	if r.launch != nil {
		list = append(list, r.ratioTable("A small launch, in µs", r.launch, false))
	}
	if r.scaling != nil {
		list = append(list, r.scalingTable())
	}
	return list
}

func processor() string {
	// A virtual machine often hides all of the name but the brand.
	c := cpuid.CPU
	return fmt.Sprintf("%s (family %d, model %d), %d cores", cmp.Or(c.BrandName, runtime.GOARCH), c.Family, c.Model, runtime.NumCPU())
}

// preface returns the lines that say what was measured.
func (r *report) preface() []string {
	lines := []string{fmt.Sprintf("%s; %s, %s/%s.", processor(), runtime.Version(), runtime.GOOS, runtime.GOARCH)}
	for _, d := range r.devices {
		if !d.builtin() {
			lines = append(lines, fmt.Sprintf("%s: driver %s on %s.", d.name, d.info.DriverVersion, strings.TrimSpace(d.info.Name)))
		}
	}
	if r.levels() != nil {
		lines = append(lines, "A ratio is the faster CPU driver's time over cleat's.")
	}
	return append(lines, r.notes...)
}

func (r *report) writeText(out io.Writer) error {
	var b bytes.Buffer
	fmt.Fprintln(&b, strings.Join(r.preface(), "\n"))
	for _, t := range r.tables() {
		fmt.Fprintf(&b, "\n%s\n", t.title)
		width := 0
		for _, cells := range t.rows {
			width = max(width, len(cells[0]))
		}
		w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', tabwriter.AlignRight)
		for _, cells := range t.rows {
			fmt.Fprintf(w, "%-*s\t%s\t\n", width, cells[0], strings.Join(cells[1:], "\t"))
		}
		w.Flush()
	}
	_, err := b.WriteTo(out)
	return err
}

func (r *report) writeMarkdown(b *bytes.Buffer) {
	fmt.Fprintln(b, strings.Join(r.preface(), "\n"))
	for _, t := range r.tables() {
		fmt.Fprintf(b, "\n### %s\n\n", t.title)
		for i, cells := range t.rows {
			if fmt.Fprintf(b, "| %s |\n", strings.Join(cells, " | ")); i == 0 {
				fmt.Fprintf(b, "|---|%s\n", strings.Repeat("--:|", len(cells)-1))
			}
		}
	}
}
