// Package gogen makes random kernels in Go whose results the language defines, so
// that any difference between a device and the Go compiler is a fault.
//
// Go leaves some orders open, and the kernels do not depend on them. A statement has
// at most one operation that may panic. A function that changes variables is called
// only as a whole statement; the clock, which shows the order of calls within an
// expression, is read only by calls. Each product of floats is converted, so that
// nothing fuses, and a NaN's sign and payload are never seen.
//
// The kernels also keep to the translator's limits: no loop changes a function variable
// from outside it, and no address outlives the iteration that took it.
package gogen

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// A Case is a kernel, and what it needs declared.
type Case struct {
	Seed     uint64
	Barriers bool // it takes the group's memory too

	marked string // the source, with the marks of shrink.go
}

// scope is what a statement may use. It is restored at the end of each block.
type scope struct {
	places []place
	types  []*typ   // those that this kernel prefers; none holds a pointer or slice
	jumps  []string // statements that leave the block
	leave  func() string
	sum    string // a uint64 that gathers the function's variables as they go out of scope
	clock  bool   // the kernel's clock can be seen
	depth  int    // of blocks
	level  int    // of loops and function literals
}

type generator struct {
	*rand.Rand
	scope
	size   int
	mixes  bool // a pointer or slice may range over kinds of memory
	budget int  // statements left
	nested int  // expressions around the one being written
	names  int
	// deepest is the highest level of the variables that a new pointer or slice may refer to.
	deepest int

	risks    int  // operations that may panic, yet to be written
	mayPanic bool // the statement has none so far
	risky    bool // the function has one
}

// New returns the case for a seed. Size bounds the kernel's random statements, which
// come on top of those that read the inputs and write the sum.
func New(seed uint64, size int) *Case {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0x676f67656e)), size: size, deepest: anyLevel}
	c := &Case{Seed: seed, Barriers: g.chance(min(size/2, 10))}
	g.mixes = g.chance(15)
	risks := pick(g, 0, 0, 0, 0, 1, 2, 3)
	g.risks = risks / 2
	c.marked = g.declareTypes() + g.declareTables() + g.declareFunctions()
	g.risks = risks
	c.marked += g.kernel(c.Barriers)
	return c
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }
func (g *generator) between(lo, hi int) int  { return lo + g.IntN(hi-lo+1) }

func pick[T any](g *generator, from ...T) T { return from[g.IntN(len(from))] }

// A choice is one way to write something. It gives "" where it does not apply.
type choice struct {
	weight int
	write  func() string
}

// oneOf tries choices at random until one applies.
func (g *generator) oneOf(choices ...choice) string {
	total := 0
	for _, c := range choices {
		total += c.weight
	}
	for total > 0 {
		i := 0
		for n := g.IntN(total); n >= choices[i].weight; i++ {
			n -= choices[i].weight
		}
		if text := choices[i].write(); text != "" {
			return text
		}
		total -= choices[i].weight
		choices[i].weight = 0
	}
	return ""
}

// name returns an identifier that the case has not used.
func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, "_", g.names)
}

// packageName returns one that no other case of a batch uses either.
func (g *generator) packageName(prefix string) string { return g.name(prefix) + markCase }

func (g *generator) add(p place) { g.places = append(slices.Clip(g.places), p) }

// risk reports whether to write an operation so that it may panic.
func (g *generator) risk(percent int) bool {
	if g.size < 12 { // there are fewer chances
		percent *= 2
	}
	if g.risks == 0 || !g.chance(percent) || !g.claimPanic() {
		return false
	}
	g.risks--
	return true
}

// claimPanic takes the statement's one right to panic, if it is still there.
func (g *generator) claimPanic() bool {
	if !g.mayPanic {
		return false
	}
	g.mayPanic, g.risky = false, true
	return true
}
