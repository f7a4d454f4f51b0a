// Package kernelgen makes random OpenCL C kernels whose results are well
// defined, so that any difference between two devices is a fault in one of them.
//
// Signed arithmetic that could overflow goes through unsigned types, divisors
// are kept from 0 and -1, expressions have no side effects, an item writes only
// its own elements of an output, and barriers stand only where a whole group is
// known to be together.
package kernelgen

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

// Options widen what a kernel may do.
type Options struct {
	// Builtin allows what only the engines of the built-in device must agree on:
	// inexact math, contraction, OpenCL C 2.0 and non-uniform groups.
	Builtin bool
	// Overrun allows indices out of range. The case may then be lenient.
	Overrun bool
	// SubGroups, with Builtin, allows their functions, with the results that the built-in
	// device gives where OpenCL leaves them open.
	SubGroups bool
	// Calls adds functions that work through pointers, and keeps most functions calls.
	Calls bool
	// Vectors makes most values vectors of wide numbers, adds loops that gather them, and is never lenient.
	Vectors bool
}

// A Case is a kernel named k with all that is needed to launch it.
type Case struct {
	Global, Local, Offset []int // Local is nil if the device is to choose
	Args                  []Arg
	Modern                bool // OpenCL C 2.0, with non-uniform groups
	Lenient               bool
	FastMath              bool // the kernel's floats are exact in any order

	marked string // the source, with the marks that Shrink follows
}

// An Arg is an argument of a Case.
type Arg struct {
	Name       string
	Data       []byte
	LocalBytes int // for a local pointer, which has no Data
	floatSize  int // of an output's components, if they are floats
}

// sameness says how far a value is the same in all items of a group.
type sameness int

const (
	varying sameness = iota
	calm             // computed from uniform values, but perhaps under a varying condition
	uniform          // certainly
)

// A place is a variable, a field, or an array or pointer to be indexed.
type place struct {
	name     string
	typ      typ
	length   int    // 0 unless it is indexed
	space    string // of what is indexed
	writable bool
	inRecord bool // an overrun could reach padding, which is undefined
	same     sameness
}

// scope is what a statement may use. It is restored at the end of each block.
type scope struct {
	places   []place
	records  []string // variables of type S
	jumps    []jump
	together bool // the whole group is here, and will stay together
	depth    int
}

// A jump is a statement that leaves a block.
type jump struct {
	text     string
	together bool // barriers rely on all items taking it or none
}

type generator struct {
	*rand.Rand
	Options
	scope
	c        *Case
	types    []typ // those that this kernel prefers
	same     sameness
	budget   int // statements left
	names    int
	inKernel bool

	items, groupSize int // groupSize is 0 if the device chooses it
	params           []string
	outputs          []output
	tiles            []place
	record           record
	helpers          []helper
	procedures       []procedure
	nested           int    // the procedures that are being written
	functions        string // the text of the helpers and procedures so far
}

// New returns the case for a seed.
func New(seed uint64, opts Options) *Case {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0x636c656174)), Options: opts, c: new(Case)}
	g.c.Modern = opts.Builtin && g.chance(30)
	g.c.Lenient = opts.Overrun && !opts.Vectors && g.chance(65)
	g.chooseTypes()
	if opts.Vectors {
		g.chooseVectors()
	}
	g.chooseGrid()
	var b strings.Builder
	b.WriteString("#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n")
	if !opts.Builtin || g.chance(50) {
		b.WriteString("#pragma OPENCL FP_CONTRACT OFF\n")
	}
	b.WriteString(g.declareRecord())
	b.WriteString(g.declareTable())
	for range g.IntN(4) {
		helper := g.declareHelper() // after the procedures that it calls
		g.functions += optional(helper)
	}
	kernel := g.kernel()
	b.WriteString(g.functions + kernel)
	g.c.marked = b.String()
	return g.c
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }
func (g *generator) between(lo, hi int) int  { return lo + g.IntN(hi-lo+1) }

func pick[T any](g *generator, from ...T) T { return from[g.IntN(len(from))] }

// A choice is one way to write something. It gives "" where it does not apply.
type choice[F any] struct {
	weight int
	write  F
}

func weighted[F any](g *generator, choices []choice[F]) F {
	total := 0
	for _, c := range choices {
		total += c.weight
	}
	i := 0
	for n := g.IntN(total); n >= choices[i].weight; i++ {
		n -= choices[i].weight
	}
	return choices[i].write
}

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) add(p place) { g.places = append(slices.Clip(g.places), p) }

// find picks a place that passes the test, favouring the newest.
func (g *generator) find(test func(place) bool) (place, bool) {
	var found []place
	for _, p := range g.places {
		if p.same >= g.same && test(p) {
			found = append(found, p)
		}
	}
	if len(found) == 0 {
		return place{}, false
	}
	return found[max(g.IntN(len(found)), g.IntN(len(found)))], true
}

// with writes something from values that are at least as much the same as s.
func (g *generator) with(s sameness, write func() string) string {
	old := g.same
	defer func() { g.same = old }()
	g.same = max(old, s)
	return write()
}

func (g *generator) chooseGrid() {
	c := g.c
	dims := pick(g, 1, 1, 1, 2, 2, 3)
	g.items, g.groupSize = 1, 1
	for d := range dims {
		local, groups := pick(g, 1, 2, 3, 4), pick(g, 1, 1, 2)
		if d == 0 {
			local = pick(g, g.between(1, 40), g.between(1, 40), 8, 16, 32, 64)
			if dims == 1 {
				local, groups = pick(g, local, local, g.between(41, 150), pick(g, 128, 128, 256)), g.between(1, 4)
			}
		}
		global := local * groups
		if c.Modern && g.chance(50) {
			global += g.IntN(local)
		}
		c.Global, c.Local = append(c.Global, global), append(c.Local, local)
		c.Offset = append(c.Offset, pick(g, 0, 0, 0, g.IntN(100)))
		g.items, g.groupSize = g.items*global, g.groupSize*local
	}
	if g.Builtin && g.chance(8) { // so that an id in 32 bits wraps within the grid
		edge := pick[int64](g, 1<<31, 1<<32) - int64(g.between(1, c.Global[0]))
		c.Offset[0] = int(min(edge, int64(math.MaxInt-c.Global[0])))
	}
	if g.chance(25) {
		c.Local, g.groupSize = nil, 0
	}
}
