package golang

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/cleat-go/cleat/internal/front/golang/code"
)

// A pointer in OpenCL C 1.2 names the address space that it points to, and Go's do not.
// So each assignment of an address is an edge in a graph, and once the kernel has been
// walked, the graph gives every pointer its space, and shows which arguments are written.

// A space is an address space.
type space struct{ keyword string }

var (
	private  = &space{"private"}
	global   = &space{"global"}
	local    = &space{"local"}
	readOnly = &space{"constant"}
)

// A node is an object in memory, or a variable that holds addresses.
type node struct {
	name    string
	space   *space  // nil for a holder that is only ever nil
	loop    *loop   // each of its iterations has its own; nil outside loops
	objects []*node // that it can stand for
	out     []edge
	in      []*node
	written trail // where something is stored through it, if anywhere
}

type edge struct {
	to *node
	at trail
	// returning is set for a return statement. That ends the loops of its function, so the
	// last iteration's objects live on as long as the call's own.
	returning *results
}

func (k *kernel) newMemory(name string, s *space) *node {
	n := &node{name: name, space: s}
	if s == private {
		n.loop = k.loop
	}
	n.objects = []*node{n}
	k.objects = append(k.objects, n)
	return n
}

func (k *kernel) newHolder(name string) *node { return &node{name: name, loop: k.loop} }

// afterFlow puts off a step until every pointer has its space.
func (k *kernel) afterFlow(step func()) { k.later = append(k.later, step) }

// assignAddress assigns to a variable that holds an address. With recast, that points
// to another type.
func (k *kernel) assignAddress(to, from value, recast bool) {
	from.points.out = append(from.points.out, edge{to.points, k.here(), k.returning})
	to.points.in = append(to.points.in, from.points)
	s := k.emit(code.Define, to.variable, "")
	k.afterFlow(func() {
		switch {
		case from.points.space == nil:
			s.Text = to.c + " = 0;"
		case recast:
			s.Text = fmt.Sprintf("%s = (%s)%s;", to.c, k.pointerType(to.points, to.typ), from.c)
		default:
			s.Text = to.c + " = " + from.c + ";"
		}
	})
}

// write notes that memory is stored to.
func (k *kernel) write(n *node) {
	if !n.isWritten() {
		n.written = k.here()
		k.writes = append(k.writes, n)
	}
}

func (n *node) isWritten() bool { return n.written.pos.IsValid() }

// isNil reports, once addresses have been followed, whether a holder points to nothing.
func (n *node) isNil() bool { return len(n.objects) == 0 }

// spaceOf gives a pointer that is only ever nil some space.
func spaceOf(n *node) *space {
	if n.space == nil {
		return private
	}
	return n.space
}

func (k *kernel) pointerType(n *node, elem types.Type) string {
	qualifier := " "
	if n.space == global && !n.isWritten() {
		qualifier = " const "
	}
	return spaceOf(n).keyword + qualifier + k.ctype(elem) + " *"
}

// mayOverlap reports whether two pointers could reach the same memory. One buffer may be
// passed for several parameters.
func mayOverlap(a, b *node) bool {
	shared := func(object *node) bool { return slices.Contains(b.objects, object) }
	return a.space == b.space && (a.space == global && !a.isNil() && !b.isNil() || slices.ContainsFunc(a.objects, shared))
}

// resolveFlow follows every address to where it can end up.
func (k *kernel) resolveFlow() {
	for _, object := range k.objects {
		k.spread(object, object, object.loop)
	}
	// A store through a pointer is a store through all that the pointer came from.
	for i := 0; i < len(k.writes); i++ {
		n := k.writes[i]
		if n.space == readOnly && len(n.in) == 0 {
			k.refuseAt(n.written, fmt.Sprintf("this changes the package-level variable %s, which a kernel may only read; pass it as an argument", n.name))
		}
		for _, from := range n.in {
			if !from.isWritten() {
				from.written = n.written
				k.writes = append(k.writes, from)
			}
		}
	}
	for _, step := range k.later {
		step()
	}
}

// spread hands an object's address on from a node that has it. It must stay within a loop.
func (k *kernel) spread(object, from *node, within *loop) {
	for _, e := range from.out {
		to, within := e.to, within
		if e.returning != nil && e.returning.loop.contains(within) {
			within = e.returning.loop
		}
		switch {
		case !within.contains(to.loop):
			k.refuseEscape(e.at, "a pointer to "+object.name)
		case len(to.objects) > 0 && to.objects[len(to.objects)-1] == object:
			// it has been here
		case to.space != nil && to.space != object.space && k.mixes:
			panic("a mixed base has the wrong space")
		case to.space != nil && to.space != object.space:
			k.needsMixing = true
			panic(abandoned{})
		default:
			to.space, to.objects = object.space, append(to.objects, object)
			k.spread(object, to, within)
		}
	}
}

// refuseEscape is for what Go would move to the heap.
func (k *kernel) refuseEscape(at trail, what string) {
	k.refuseAt(at, what+" outlives the iteration that made it, and a device has no heap; "+
		"declare it before the loop, or keep a copy or an index")
}
