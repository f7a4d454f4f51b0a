package gogen

import (
	"fmt"
	"strings"
)

const (
	packagePath = "github.com/cleat-go/cleat/internal/test/gogen"
	preamble    = `package main

import (
	"cmp"
	"math"
	"math/bits"
	"math/cmplx"
	"slices"

	"` + packagePath + `/lib"
	"github.com/cleat-go/cleat/kern"
)

var _, _, _, _, _ = cmp.Less[int], math.Abs, bits.Len, cmplx.Conj, slices.Max[[]int]
`
)

// A Batch is a program with many cases, since each build has a cost of its own.
type Batch []*Case

// Main returns the file that runs all the cases with package reference.
func (b Batch) Main() string {
	var calls strings.Builder
	for i, c := range b {
		tile := ""
		if c.Barriers {
			tile = "tile, "
		}
		fmt.Fprintf(&calls, "reference.Kernel{Seed: %d, Call: func(it kern.Item, tile kern.Local[int32], d *lib.Data) {\n", c.Seed)
		fmt.Fprintf(&calls, "%s(it, %sd.N, d.X, d.R, d.In, d.Reals, d.Bytes, d.Ints, d.Floats, d.Records, d.Out)\n}},\n", KernelName(i), tile)
	}
	return fmt.Sprintf("package main\n\nimport (\n%q\n%q\n%q\n)\n\nfunc main() {\nreference.Main(\n%s)\n}\n",
		packagePath+"/lib", packagePath+"/reference", "github.com/cleat-go/cleat/kern", &calls)
}

// KernelName returns the name of a batch's ith kernel.
func KernelName(i int) string { return fmt.Sprint("Case", suffix(i)) }

func suffix(i int) string { return fmt.Sprint("c", i) }

// Kernels returns the file of the cases from lo to hi, each on the lines that it has in
// the whole batch.
func (b Batch) Kernels(lo, hi int) string {
	var text strings.Builder
	text.WriteString(preamble)
	for i, c := range b[:hi] {
		source := c.source(suffix(i))
		if i < lo {
			source = strings.Repeat("\n", strings.Count(source, "\n"))
		}
		text.WriteString(source)
	}
	return text.String()
}

// String returns the case's source, with the line numbers that it has in a batch of its own.
func (c *Case) String() string {
	var b strings.Builder
	line, depth := 1+strings.Count(preamble, "\n"), 0
	for text := range strings.Lines(c.source("")) {
		if text[0] == '}' {
			depth--
		}
		fmt.Fprintf(&b, "%4d  %s%s", line, strings.Repeat("  ", depth), text)
		if strings.HasSuffix(text, "{\n") {
			depth++
		}
		line++
	}
	return b.String()
}
