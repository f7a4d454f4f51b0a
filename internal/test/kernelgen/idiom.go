package kernelgen

import (
	"fmt"
	"strings"
)

// Idioms are the shapes that real kernels have and optimisers look for, which
// chance alone would seldom build.
var idioms []func(*generator, place) string

func init() {
	idioms = []func(*generator, place) string{
		(*generator).rowSum, (*generator).stencil, (*generator).gridStride, (*generator).pointerWalk,
		(*generator).escape, (*generator).search, (*generator).vectorStore, (*generator).halves, (*generator).collective,
	}
}

// idiom writes one of the idioms around an input.
func (g *generator) idiom() string {
	if g.depth > 2 {
		return ""
	}
	in, ok := g.find(func(p place) bool { return g.inKernel && p.length == g.inputLength() && p.same == uniform })
	if !ok {
		return ""
	}
	result := place{name: g.name("v"), typ: in.typ, writable: true}
	text := pick(g, idioms...)(g, in)
	if text == "" {
		return ""
	}
	op := "^="
	if in.typ.isFloat() || in.typ.class == 'u' {
		op = "+="
	}
	start := g.expr(in.typ, 0)
	g.add(result)
	return fmt.Sprintf("%s = %s;\n{\n%s}\n", result.declaration(), start,
		strings.NewReplacer("$in", in.name, "$v", result.name, "$+=", op).Replace(text))
}

// reach is how far past its proper end a loop goes.
func (g *generator) reach() int {
	if g.overruns() {
		return g.between(1, 40)
	}
	return 0
}

func (g *generator) rowSum(place) string {
	n := g.between(1, 32)
	index := pick(g, "k", "id + k", "4 * id + k", "id / 4 * 4 + k", fmt.Sprintf("(k & 3) * %d + id", g.items), "n - 1 - k - id")
	bound := pick(g, fmt.Sprint(n+g.reach()), fmt.Sprintf("min(n, %d)", n), fmt.Sprintf("id %% %d", n))
	return fmt.Sprintf("for (%s k = 0; k < %s; k += %d) $v $+= $in[%s];\n", pick(g, "int", "int", "uint", "size_t"), bound, pick(g, 1, 1, 2, 3), index)
}

func (g *generator) stencil(place) string {
	w, r := g.c.Global[0], g.between(1, 2)
	text := fmt.Sprintf("int x = get_global_id(0) - get_global_offset(0), w = %s, y = id / w, h = %d;\n", pick(g, fmt.Sprint(w), "get_global_size(0)"), g.items/w)
	if len(g.c.Global) == 2 {
		text += "y = get_global_id(1) - get_global_offset(1);\n"
	}
	read := pick(g,
		"$v $+= $in[clamp(y + dy, 0, h - 1) * w + clamp(x + dx, 0, w - 1)];",
		"$v $+= $in[min(max(y + dy, 0), h - 1) * w + min(max(x + dx, 0), w - 1)];",
		"if (x + dx >= 0 && x + dx < w && y + dy >= 0 && y + dy < h) $v $+= $in[(y + dy) * w + x + dx];",
		"$v $+= $in[(y + dy + 2 * h) % h * w + (x + dx + 2 * w) % w];")
	if g.overruns() {
		read = "$v $+= $in[(y + dy) * w + x + dx];"
	}
	return text + fmt.Sprintf("for (int dy = -%d; dy <= %[1]d; dy++) for (int dx = -%[1]d; dx <= %[1]d; dx++) %s\n", r, read)
}

func (g *generator) gridStride(place) string {
	return fmt.Sprintf("for (%s k = id; k < n + %d; k += %d) $v $+= $in[k];\n", pick(g, "int", "uint", "long"), g.reach(), g.items)
}

func (g *generator) pointerWalk(in place) string {
	return fmt.Sprintf("for (%s %v *p = $in + id, *end = p + (%s & 7) + %d; p %s end; p++) $v $+= *p;\n",
		in.space, in.typ, g.smallInt(1), g.reach(), pick(g, "<", "!="))
}

// escape is a loop that carries a float and that items leave one by one.
func (g *generator) escape(place) string {
	return fmt.Sprintf("float z = 0, c = 0.2f + 0.01f * (%s & 63);\nint k = 0;\nwhile (k < %d && z < 4) {\nz = z * z + c;\nk++;\n}\n"+
		"$v $+= $in[k];\nsum += k + as_uint(z);\n", g.smallInt(1), g.between(1, 30))
}

func (g *generator) search(in place) string {
	if in.typ.lanes > 1 {
		return ""
	}
	return "int lo = 0, hi = n;\nwhile (lo < hi) {\nint mid = (lo + hi) / 2;\nif ($in[mid] < $v) lo = mid + 1;\nelse hi = mid;\n}\nsum += lo;\n"
}

func (g *generator) vectorStore(place) string {
	o := pick(g, g.outputs...)
	if o.typ.lanes > 1 || o.slots < 2 || !strings.HasSuffix(strings.TrimRight(o.layout, " +0123456789"), "SLOT") {
		return ""
	}
	t := o.typ.by(g.between(2, min(o.slots, 4)))
	return fmt.Sprintf("vstore%d(%s, 0, %s + (%s));\n", t.lanes, g.value(t), o.name, strings.NewReplacer("ID", g.id(), "SLOT", "0").Replace(o.layout))
}

func (g *generator) halves(place) string {
	return fmt.Sprintf("ushort bits[2] = {0};\nvstore_half%s(%s, id & 1, (private half *)bits);\nfloat back = vload_half(id & 1, (private half *)bits);\n%s",
		pick(g, "", "_rtz", "_rtp", "_rtn"), g.value(tFloat), mix(tFloat, "back"))
}

func (g *generator) collective(place) string {
	if !g.together || !g.c.Modern {
		return ""
	}
	name := pick(g, "reduce_add", "reduce_min", "scan_inclusive_add", "scan_exclusive_max")
	return fmt.Sprintf("sum += work_group_%s(%s);\n", name, g.value(pick(g, tUint, tUlong)))
}
