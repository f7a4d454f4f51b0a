package gogen

import (
	"fmt"

	"github.com/cleat-go/cleat/internal/test/gogen/lib"
)

// The parameters of every case, after the item and the group's memory. They match lib.Data.
const params = "n int16, x float32, r lib.Record, in []uint64, reals []float64, bytes []uint8, ints []int32, floats []float32, records []lib.Record, out []uint64"

func (g *generator) kernel(barriers bool) string {
	g.sum, g.clock, g.budget = "sum", true, g.between(g.size/3+1, g.size)
	g.leave = func() string { return "out[id] = sum + uint64(clock)\nreturn\n" }
	for _, p := range []place{
		{text: "sum", typ: uint64T, space: frozen},
		{text: "id", typ: intT, space: frozen, below: lib.Items},
		{text: "n", typ: int16T, space: frozen},
		{text: "x", typ: float32T},
		{text: "in", typ: sliceOf(lib.Inputs, uint64T, argument|frozen), space: frozen},
		{text: "reals", typ: sliceOf(lib.Inputs, float64T, argument|frozen), space: frozen},
	} {
		g.add(p)
	}
	if g.chance(30) {
		g.add(place{text: "r", typ: recordT})
	}
	body := "id := it.Global(0)\nsum, clock := uint64(id), lib.Clock(0)\n"
	body += g.share("bytes", uint8T) + g.share("ints", int32T) + g.share("floats", float32T) + g.share("records", recordT)

	// The first variables come from the inputs, which are rich in extreme values.
	declared := len(g.places)
	body += fmt.Sprintf("seeds, samples := [%d]uint64(in[id:]), [%[1]d]float64(reals[id:])\n_, _ = seeds, samples\n", lib.Inputs-lib.Items)
	for _, i := range g.Perm(len(g.types))[:min(len(g.types), 2+g.size/3)] {
		t := g.types[i]
		body += optional(fmt.Sprintf("%s := %s\n_ = %[1]s\n", g.variable(t), g.input(t)))
	}
	tile := ""
	if barriers {
		tile = "tile kern.Local[int32], "
		body += g.phases()
	}
	body += g.statements(g.budget) + g.gather(declared)
	return fmt.Sprintf("//cleat:kernel\nfunc Case%s(it kern.Item, %s%s) {\n%sout[id] = sum + uint64(clock)\n}\n", markCase, tile, params, body)
}

// share may bring into scope the part of a buffer that is the item's alone.
func (g *generator) share(buffer string, elem *typ) string {
	switch g.IntN(pick(g, 5, 60/g.size+2)) { // a small kernel has use for few
	case 0:
		g.add(place{text: buffer + "[id]", typ: elem, space: argument})
	case 1, 2:
		t := sliceOf(lib.Share, elem, argument)
		return optional(fmt.Sprintf("%s := %s[id*%d : (id+1)*%[3]d : (id+1)*%[3]d]\n_ = %[1]s\n", g.variable(t), buffer, lib.Share))
	}
	return ""
}

func (g *generator) input(t *typ) string {
	// Most come from the item's own copies, since each check costs a driver's compiler time.
	element := func(all, copied string) string {
		i := g.IntN(lib.Inputs - lib.Items)
		switch g.IntN(8) {
		case 0:
			return fmt.Sprintf("%s[%d]", all, i) // the same for all items
		case 1:
			return fmt.Sprintf("%s[id+%d]", all, i)
		}
		return fmt.Sprintf("%s[%d]", copied, i)
	}
	switch t.kind {
	case integer:
		return convert(t, element("in", "seeds"))
	case float:
		return convert(t, element("reals", "samples"))
	case complexNumber:
		return convert(t, fmt.Sprintf("complex(%s, %s)", g.input(float64T), g.input(float64T)))
	case boolean:
		return convert(t, element("in", "seeds")+"&1 == 0")
	}
	return g.composite(t, g.input)
}

// phases writes the part of a kernel that has barriers. Between two of them, the items
// either write their own shares of the group's memory, or read all of it.
func (g *generator) phases() string {
	leave := g.leave
	defer func() { g.leave = leave }()
	g.leave = nil // all items must reach each barrier
	text := "l := it.Local(0)\n_ = l\n"
	g.add(place{text: "l", typ: intT, space: frozen, below: lib.GroupSize})
	for range g.between(1, 2) {
		text += optional(g.together(func() string {
			barrier := pick(g, "it.Barrier()\n", "it.Barrier()\n", "lib.Wait(it)\n")
			elem, all, start := int32T, "[]int32(tile)", ""
			if g.chance(35) {
				elem, all = g.smallType(), g.name("shared")
				start = fmt.Sprintf("%s := kern.Shared[[%d]%s](it)[:]\n_ = %[1]s\n", all, lib.Tile, elem.name)
			}
			mine := fmt.Sprintf("%s[l*%d : (l+1)*%[2]d : (l+1)*%[2]d]", all, lib.Share)
			return start + g.phase(mine, sliceOf(lib.Share, elem, groupLocal)) + barrier +
				g.phase(all, sliceOf(lib.Tile, elem, groupLocal|frozen)) + barrier
		}))
	}
	return text
}

// phase writes a block in which a variable of type t refers to the group's memory.
func (g *generator) phase(memory string, t *typ) string {
	outer := g.scope
	defer func() { g.scope = outer }()
	g.budget += 2
	g.mayPanic = true
	name := g.variable(t)
	use := fmt.Sprintf("sum += %s\n", pick(g, terms(name+"["+g.index(t.n)+"]", t.elem)...))
	if t.space&frozen == 0 {
		use = fmt.Sprintf("%s[%s] = %s\n", name, g.index(t.n), g.expr(t.elem))
	}
	return optional(fmt.Sprintf("{\n%s := %s\n_ = %[1]s\n%[3]s{\n%[4]s}\n}\n", name, memory, optional(use), g.block(nil)))
}

// together puts statements where a whole group goes the same way.
func (g *generator) together(write func() string) string {
	g.level++
	defer func() { g.level-- }()
	i, body := g.name("turn"), write()
	return fmt.Sprintf(pick(g,
		"{\n%[2]s}\n",
		"for %s := it.LocalSize(0) / 4; %[1]s > 0; %[1]s /= 2 {\n%s}\n",
		"for %s := range n & 3 {\n_ = %[1]s\n%s}\n",
		"for %s := range lib.Count(3) {\nif %[1]s == it.Group(0) {\ncontinue\n}\n%s}\n",
		"for %s := 0; ; %[1]s++ {\n%sif %[1]s > it.Group(0) {\nbreak\n}\n}\n",
		"if %s := it.Group(0); %[1]s == 1 {\n%s}\n",
		"func(%s int) {\n%s}(0)\n",
	), i, body)
}
