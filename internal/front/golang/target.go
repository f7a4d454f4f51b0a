package golang

import (
	"go/constant"
	"go/types"
	"slices"
)

// C cannot point to a function, to an image, or to a value that is spread over several
// variables. Each of those gets a number, its tag, and code that uses a tag is written
// once for each target that it can stand for. That is nearly always one.

// A target is something with a tag.
type target struct {
	tag  int64
	name string
	loop *loop // each of its iterations has its own; nil outside loops

	// It is one of these:
	spread value
	call   func(args []value) []value
	handle *handle
}

// A cell is the targets that a tag can stand for, as far as the kernel has been walked.
type cell struct {
	name    string
	targets []*target
	loop    *loop // that the variable was declared in
	readIn  *loop // the outermost loop within that one which has read it
}

func (k *kernel) newTarget(name string) *target {
	k.tags++
	return &target{tag: k.tags, name: name, loop: k.loop}
}

// tagOf returns a known tag, from which the others of the targets can be reached by adding.
func tagOf(t types.Type, targets ...*target) value {
	var first int64
	if len(targets) > 0 {
		first = targets[0].tag
	}
	return value{typ: t, c: itoa(first), known: constant.MakeInt64(first), stable: true, cell: &cell{targets: targets}}
}

// reference returns a function or an image.
func reference(t types.Type, to *target) value {
	return value{typ: t, parts: []value{tagOf(t, to), boolValue(true)}, stable: true}
}

// identify makes targets of new variables that are not plain, and of the parts within
// them. Those in the list get consecutive tags, as a slice of them needs.
func (k *kernel) identify(name string, list []*value) {
	list = slices.DeleteFunc(list, func(v *value) bool { return v.c != "" || v.mixed })
	for _, v := range list {
		v.self = k.newTarget(name)
	}
	for _, v := range list {
		var parts []*value
		for i := range v.parts {
			parts = append(parts, &v.parts[i])
		}
		k.identify(name, parts)
		v.self.spread = *v
	}
}

// targets returns what a tag can stand for at this point.
func (k *kernel) targets(tag value) []*target {
	c := tag.cell
	if known, ok := tag.int(); ok && len(c.targets) > 0 {
		i := known - c.targets[0].tag
		if 0 <= i && i < int64(len(c.targets)) && c.targets[i].tag == known {
			return c.targets[i : i+1]
		}
	}
	return k.read(c)
}

func (k *kernel) read(c *cell) []*target {
	for l := k.loop; l != nil && !l.contains(c.loop); l = l.outer {
		c.readIn = l
	}
	return c.targets
}

// widen notes that a variable is given a tag.
func (k *kernel) widen(to *cell, from value) {
	for _, t := range k.read(from.cell) {
		switch {
		case slices.Contains(to.targets, t):
		case !t.loop.contains(to.loop):
			k.refuseEscape(k.here(), t.name)
		case to.readIn != nil && to.readIn.contains(k.loop):
			// The code that read it has been written, without a case for t.
			k.refuse("%s changes in a loop that uses it, so what it stands for is not known at build time; "+
				"keep an index in the loop, and choose with that", to.name)
		default:
			to.targets = append(to.targets, t)
		}
	}
}

// chooses returns the condition under which a stable tag stands for one of its targets.
func chooses(tag value, t *target, among []*target) string {
	if len(among) == 1 {
		return ""
	}
	return tag.c + " == " + itoa(t.tag)
}

// dispatch uses a function or an image once for each target, and joins the results,
// whose type is a tuple.
func (k *kernel) dispatch(v value, results *types.Tuple, use func(*target) []value) []value {
	guard, tag := k.checkNil(v), k.stable(v.base())
	targets := k.targets(tag)
	if guard == "" && len(targets) == 1 {
		return use(targets[0])
	}
	out := k.newVariable("result", results)
	k.clear(out)
	for _, t := range targets {
		k.when(both(guard, chooses(tag, t, targets)), func() { k.assign(out, value{parts: use(t)}) })
	}
	return out.frozen().parts
}
