package kernelgen

import (
	"encoding/binary"
	"fmt"
	"strings"
)

// An output is a buffer in which each item owns a few elements.
type output struct {
	name   string
	typ    typ
	slots  int
	layout string // the index of an element, from ID and SLOT
}

// counters has this many elements for each kind of atomic update.
const counters = 8

var commutingAtomics = []string{"add", "sub", "and", "or", "xor", "min", "max"}

func (g *generator) param(declaration string, arg Arg) {
	g.params, g.c.Args = append(g.params, declaration+" "+arg.Name), append(g.c.Args, arg)
}

// inputLength is the length of every input. It leaves room for id*4 + 31.
func (g *generator) inputLength() int { return 4*g.items + 32 }

// short cuts the end off a buffer now and then, if the kernel may overrun.
func (g *generator) short(data []byte, t typ) []byte {
	if g.overruns() {
		return data[:len(data)-g.between(1, min(len(data)/t.bytes(), 20))*t.bytes()]
	}
	return data
}

// overruns decides whether to leave a check out. One is enough for a strict case.
func (g *generator) overruns() bool {
	return g.Overrun && (g.c.Lenient && g.chance(20) || g.chance(3))
}

func (g *generator) declareInputs() string {
	n := g.inputLength()
	g.param("int", Arg{Name: "n", Data: binary.LittleEndian.AppendUint32(nil, uint32(n))})
	g.add(place{name: "n", typ: tInt, same: uniform})
	for range g.between(1, 3) {
		p := place{name: g.name("a"), typ: g.anyType(), same: uniform}
		g.param(p.typ.String(), Arg{Name: p.name, Data: g.data(p.typ, 1)})
		g.add(p)
	}
	t := g.anyType()
	for range g.between(2, 4) {
		p := place{name: g.name("in"), typ: t, length: n, space: "global const", same: uniform}
		if n*t.bytes() < 16<<10 && g.chance(15) {
			p.space = "constant"
		}
		g.param(fmt.Sprintf("%s %v *%s", p.space, t, pick(g, "", "restrict")), Arg{Name: p.name, Data: g.short(g.data(t, n), t)})
		g.add(p)
		t = pick(g, t, g.anyType(), g.anyType())
	}
	g.param("global const S *", Arg{Name: "structs", Data: g.recordData(g.items)})
	if !g.chance(20) {
		return ""
	}
	g.param("S", Arg{Name: "given", Data: g.recordData(1)})
	if g.Builtin {
		g.addRecord("given", calm)
		return ""
	}
	// PoCL 3.1 lets the items of a group see each other's writes to a parameter.
	g.addRecord("copy", calm)
	return "S copy = given;\n"
}

func (g *generator) declareOutputs() {
	g.param("global ulong *", Arg{Name: "sums", Data: make([]byte, 8*(g.items+1))})
	g.param("global uint *", Arg{Name: "counters", Data: g.data(tUint, counters*(len(commutingAtomics)+1))})
	for range g.between(1, 3) {
		o := output{name: g.name("out"), typ: g.anyType(), slots: pick(g, 1, 1, 1, 2, 3, 4, 5)}
		if o.typ.lanes == 3 {
			o.typ.lanes = 4 // a store may change the padding of a 3-vector
		}
		skip := pick(g, 0, 0, g.IntN(9))
		o.layout = pick(g,
			fmt.Sprintf("ID * %d + SLOT", o.slots), fmt.Sprintf("ID * %d + SLOT", o.slots),
			fmt.Sprintf("SLOT * %d + ID", g.items),
			fmt.Sprintf("(%d - ID) * %d + SLOT", g.items-1, o.slots),
			fmt.Sprintf("ID * 7919 %% %d * %d + SLOT", g.items, o.slots), // a prime, so a permutation
		) + fmt.Sprint(" + ", skip)
		arg := Arg{Name: o.name, Data: g.short(g.data(o.typ, g.items*o.slots+skip), o.typ)}
		if o.typ.isFloat() {
			arg.floatSize = o.typ.size
		}
		g.param(fmt.Sprintf("global %v *%s", o.typ, pick(g, "", "restrict")), arg)
		g.outputs = append(g.outputs, o)
	}
}

// declareIDs numbers the items from 0: id and its copies in the grid, lid in the group.
func (g *generator) declareIDs() string {
	id, lid, size := "", "", ""
	for d := len(g.c.Global) - 1; d >= 0; d-- {
		x := fmt.Sprintf("get_global_id(%d)", d)
		if g.c.Offset[d] != 0 {
			x += fmt.Sprintf(" - get_global_offset(%d)", d)
		}
		if id == "" {
			id, lid, size = x, fmt.Sprintf("get_local_id(%d)", d), fmt.Sprintf("get_local_size(%d)", d)
			continue
		}
		id = fmt.Sprintf("(%s) * get_global_size(%d) + %s", id, d, x)
		lid = fmt.Sprintf("(%s) * get_local_size(%d) + get_local_id(%[2]d)", lid, d)
		size += fmt.Sprintf(" * get_local_size(%d)", d)
	}
	text := fmt.Sprintf("const size_t zid = %s;\nconst int id = zid;\nconst uint uid = zid;\n", id)
	g.add(place{name: "id", typ: tInt})
	g.add(place{name: "uid", typ: tUint})
	if g.groupSize > 0 {
		text += fmt.Sprintf("const int lid = %s, size = %s;\n", lid, size)
		g.add(place{name: "lid", typ: tInt})
	}
	return text
}

// declareTiles declares local arrays. Outside the statements that fill one, all
// items only read it.
func (g *generator) declareTiles() string {
	var text, fill string
	for i := range g.between(1, 2) {
		p := place{name: g.name("tile"), typ: pick(g, tUint, g.anyType(), g.anyType()), length: g.groupSize, space: "local"}
		if i == 0 && g.chance(40) {
			g.param(fmt.Sprintf("local %v *", p.typ), Arg{Name: p.name, LocalBytes: p.length * p.typ.bytes()})
		} else {
			text += "local " + p.declaration() + ";\n"
		}
		if g.c.Modern {
			fill += fmt.Sprintf("for (int i = lid; i < %d; i += size) %s[i] = %s;\n", p.length, p.name, g.expr(p.typ, 1))
		} else {
			fill += fmt.Sprintf("%s[lid] = %s;\n", p.name, g.expr(p.typ, 1))
		}
		g.tiles = append(g.tiles, p)
	}
	for _, p := range g.tiles {
		g.add(p)
	}
	return text + fill + barrier
}

func (g *generator) kernel() string {
	g.inKernel = true
	var b strings.Builder
	b.WriteString(g.declareInputs())
	g.declareOutputs()
	b.WriteString(g.declareIDs())
	b.WriteString("ulong sum = 0;\n")
	g.together = g.groupSize > 0 && g.chance(50)
	if g.together {
		b.WriteString(g.declareTiles())
	}
	if !g.together && g.chance(25) {
		b.WriteString(optional(fmt.Sprintf("if (%s >= %s) return;\n", g.id(), pick(g, fmt.Sprint(g.between(1, g.items)), "n / 5"))))
	}
	first := len(g.places)
	for range g.between(1, 4) {
		b.WriteString(optional(g.declare()))
	}
	g.budget = pick(g, 3, 6, 12, 20, 30)
	if g.Vectors {
		b.WriteString(g.ownVectors() + g.ownVectors())
		g.budget /= 3
	}
	for g.together && g.budget > 0 {
		b.WriteString(g.statement())
	}
	// No barrier follows, so from here on an item may return.
	g.together, g.budget = false, max(g.budget, g.IntN(4))
	g.jumps = []jump{{text: "{\nsums[id] = ~sum;\nreturn;\n}"}}
	for g.budget > 0 {
		b.WriteString(g.statement())
	}
	b.WriteString(g.digest(g.places[first:]))
	return fmt.Sprintf("%skernel void k(%s) {\n%ssums[id] = sum;\n}\n", g.requireSubGroups(), strings.Join(g.params, ", "), b.String())
}

// digest adds the writable places to the sum.
func (g *generator) digest(places []place) string {
	var text string
	for _, p := range places {
		switch {
		case !p.writable:
		case p.length == 0:
			text += optional(mix(p.typ, p.name))
		default:
			text += optional(fmt.Sprintf("for (int i = 0; i < %d; i++) {\n%s}\n", p.length, mix(p.typ, p.name+"[i]")))
		}
	}
	return text
}

// mix adds x to the sum. All NaNs count as the same.
func mix(t typ, x string) string {
	var text string
	for lane := range t.lanes {
		part := x
		if t.lanes > 1 {
			part = fmt.Sprintf("%s.s%x", x, lane)
		}
		if t.isFloat() {
			part = fmt.Sprintf("(isnan(%s) ? 1 : as_%v(%[1]s))", part, t.by(1).as('u'))
		}
		text += fmt.Sprintf("sum = sum * 33 + %s;\n", part)
	}
	return text
}

// A helper is a function that the kernel may call.
type helper struct {
	name   string
	result typ
	params []typ
	// It takes a pointer to a private result, which it changes, or an S by value.
	pointer, record bool
}

func (g *generator) declareHelper() string {
	outer := g.scope
	defer func() { g.scope = outer }()
	h := helper{name: g.name("helper"), result: g.anyType(), pointer: g.chance(30), record: g.chance(20)}
	var params []string
	for range g.between(1, 3) {
		p := place{name: g.name("p"), typ: g.anyType(), writable: true}
		h.params, params = append(h.params, p.typ), append(params, p.declaration())
		g.add(p)
	}
	if h.record {
		params = append(params, "S s")
		g.addRecord("s", varying)
	}
	if h.pointer {
		params = append(params, fmt.Sprintf("%v *target", h.result))
		g.add(place{name: "(*target)", typ: h.result, writable: true})
	}
	g.jumps, g.depth, g.budget = []jump{{text: "return " + g.expr(h.result, 1) + ";"}}, 1, g.IntN(5)
	body := ""
	for g.budget > 0 {
		body += g.statement()
	}
	text := fmt.Sprintf("%s%v %s(%s) {\n%sreturn %s;\n}\n", g.attribute(), h.result, h.name, strings.Join(params, ", "), body, g.expr(h.result, 2))
	g.helpers = append(g.helpers, h)
	return text
}

// call calls h, with target as its pointer if it takes one.
func (g *generator) call(h helper, target string, depth int) string {
	var args []string
	for _, t := range h.params {
		args = append(args, g.expr(t, depth))
	}
	if h.record {
		args = append(args, g.recordValue())
	}
	if h.pointer {
		args = append(args, target)
	}
	return fmt.Sprintf("%s(%s)", h.name, strings.Join(args, ", "))
}

func (g *generator) recordValue() string {
	switch {
	case g.same == varying && len(g.records) > 0 && g.chance(50):
		return pick(g, g.records...)
	case g.inKernel && g.chance(70):
		return "structs[" + g.index(g.items, 0) + "]"
	}
	fields := make([]string, len(g.record.fields))
	for i, f := range g.record.fields {
		fields[i] = g.initialiser(f, func(t typ) string { return g.expr(t, 0) })
	}
	return "((S){" + strings.Join(fields, ", ") + "})"
}
