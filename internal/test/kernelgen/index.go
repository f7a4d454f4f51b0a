package kernelgen

import (
	"fmt"
	"strings"
)

// id returns the item's number in one of the types that kernels keep it in.
func (g *generator) id() string { return pick(g, "id", "id", "uid", "zid") }

// index returns an index below length, unless the kernel may overrun.
func (g *generator) index(length, depth int) string {
	if g.overruns() {
		return g.wildIndex(length, depth)
	}
	oneEach := g.inKernel && g.same == varying && length >= g.items
	if oneEach && g.chance(70) {
		return replaceable("0", g.gridIndex(length))
	}
	switch g.IntN(6) {
	case 0:
		return fmt.Sprint(g.IntN(length))
	case 1:
		return fmt.Sprintf("clamp(%s, 0, %d)", g.smallInt(depth), length-1)
	case 2:
		mask := 1
		for mask*2 <= length {
			mask *= 2
		}
		return fmt.Sprintf("(%s & %d)", g.smallInt(depth), mask-1)
	case 3:
		return fmt.Sprintf("min((uint)%s, %dU)", g.smallInt(depth), length-1)
	}
	return fmt.Sprintf("((uint)%s %% %d)", g.smallInt(depth), length)
}

// smallInt returns an int, often an id or a loop's counter plus a little.
func (g *generator) smallInt(depth int) string {
	if p, ok := g.find(func(p place) bool { return p.typ == tInt && p.length == 0 && !p.writable && p.name[0] != 'a' }); ok && g.chance(60) {
		return fmt.Sprintf("(%s + %d)", p.name, pick(g, 0, g.between(-3, 3)))
	}
	return g.expr(tInt, depth-1)
}

// gridIndex returns one of the patterns that a vectoriser looks for.
func (g *generator) gridIndex(length int) string {
	id, c := g.id(), g.between(1, 9)
	limit := fmt.Sprint(length)
	if length == g.inputLength() { // an input has room beyond the grid, and its length is also an argument
		limit = pick(g, limit, "n")
		if g.chance(45) {
			return pick(g,
				fmt.Sprintf("%s + %d", id, c),
				fmt.Sprintf("%s * %d + %d", id, g.between(2, 4), g.IntN(4)),
				fmt.Sprintf("(%s << %d) + (%s & 15)", id, g.IntN(3), g.smallInt(0)),
				fmt.Sprintf("%s + (%s & 31)", id, g.with(calm, func() string { return g.smallInt(0) })),
				fmt.Sprintf("(%s & 3) * %d + %s", g.with(calm, func() string { return g.smallInt(0) }), g.items, id),
				fmt.Sprintf("%s ^ %d", id, c),
				fmt.Sprintf("(uchar)(%s + %d) %% %s", id, g.IntN(256), limit),
			)
		}
	}
	return pick(g, id, id, id,
		fmt.Sprintf("%s - 1 - %s", limit, id),
		fmt.Sprintf("clamp(id + %d, 0, %s - 1)", g.between(-9, 9), limit),
		fmt.Sprintf("max(id - %d, 0)", c),
		fmt.Sprintf("min(id + %d, %s - 1)", c, limit),
		fmt.Sprintf("(id >= %d ? id - %[1]d : id)", c),
		fmt.Sprintf("%s / %d", id, c),
		fmt.Sprintf("%s >> %d", id, c%4),
		fmt.Sprintf("%s %% %d", id, c),
		fmt.Sprintf("(%s + %d) %% %s", id, c, limit),
		fmt.Sprintf("(size_t)(uid - %d) + %[1]d & 0xffffffffU", c),
		fmt.Sprintf("(uid + 0xfffffff0U) %% %s", limit),
		fmt.Sprintf("(uid * 2654435761U >> 7) %% %s", limit),
	)
}

func (g *generator) wildIndex(length, depth int) string {
	if !g.inKernel || g.same != varying || g.chance(30) {
		return pick(g, fmt.Sprintf("%s %% %d", g.smallInt(depth), length+2), g.expr(pick(g, tInt, tUint, tUlong), 0))
	}
	id := g.id()
	return pick(g,
		fmt.Sprintf("%s - %d", id, g.between(1, 20)),
		fmt.Sprintf("%s + %d", id, length-g.items+g.between(-2, 20)),
		fmt.Sprintf("%s * %d", id, g.between(2, 6)),
		fmt.Sprintf("%d - %s", g.IntN(g.items), id),
		fmt.Sprintf("(int)(uid + %#xU)", 1<<31-g.Int64N(20)),
		fmt.Sprintf("zid + (1UL << %d)", pick(g, 29, 30, 31, 32, 33, 40)),
	)
}

// element returns an element of o that belongs to the item with the given number.
func (g *generator) element(o output, id string) string {
	slot := fmt.Sprint(g.IntN(o.slots))
	if o.slots > 1 && g.chance(40) {
		slot = fmt.Sprintf("(int)((uint)%s %% %d)", g.smallInt(1), o.slots)
	}
	index := strings.NewReplacer("ID", id, "SLOT", slot).Replace(o.layout)
	if g.overruns() { // far enough to miss the elements of other items
		index += fmt.Sprintf(" %s (%s ? %d : 0)", pick(g, "+", "-"), g.condition(0), g.items*o.slots+9)
	}
	return fmt.Sprintf("%s[%s]", o.name, index)
}

// access names p, or one of its elements.
func (g *generator) access(p place, depth int) string {
	if p.length == 0 {
		return p.name
	}
	return fmt.Sprintf("%s[%s]", p.name, g.indexInto(p, p.length, depth))
}

func (g *generator) indexInto(p place, length, depth int) string {
	defer func(old bool) { g.Overrun = old }(g.Overrun)
	g.Overrun = g.Overrun && !p.inRecord
	return g.index(length, depth)
}

// declarePointer declares a pointer that is one of two arrays.
func (g *generator) declarePointer() string {
	a, ok := g.find(func(p place) bool { return p.length > 0 })
	if !ok {
		return ""
	}
	generic := g.c.Modern && a.space != "constant" && g.chance(50)
	b, _ := g.find(func(p place) bool {
		return p.length > 0 && p.typ == a.typ && (p.space == a.space || generic && p.space != "constant")
	})
	p := place{name: g.name("ptr"), typ: a.typ, length: min(a.length, b.length), space: a.space, writable: a.writable && b.writable}
	p.inRecord = a.inRecord || b.inRecord
	if generic {
		p.space = "const"
		if p.writable {
			p.space = ""
		}
	}
	t := fmt.Sprintf("%s %v *", p.space, p.typ)
	x, y := a.name, b.name
	if skip := g.IntN(min(p.length, 4)); skip > 0 {
		x, p.length = fmt.Sprintf("(%s + %d)", x, skip), p.length-skip
	}
	c := g.condition(1)
	g.add(p)
	// The choice goes through a branch, through memory, through an integer, or through a select.
	switch g.IntN(4) {
	case 0:
		return fmt.Sprintf("%s%s = %s;\nif (%s) %[2]s = %[5]s;\n", t, p.name, x, c, y)
	case 1:
		return fmt.Sprintf("%s%ss[2] = {%s, %s};\n%[1]s%[2]s = %[2]ss[!%[5]s];\n", t, p.name, x, y, c)
	case 2:
		return fmt.Sprintf("%s%s = (%[1]s)(%[3]s ? (ulong)(%[1]s)%[4]s : (ulong)(%[1]s)%[5]s);\n", t, p.name, c, x, y)
	}
	return fmt.Sprintf("%s%s = %s ? (%[1]s)%[4]s : (%[1]s)%[5]s;\n", t, p.name, c, x, y)
}
