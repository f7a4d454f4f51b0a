package kernelgen

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/device/cpu/jit"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/spmd"
)

// narrower writes kernels on bytes and shorts, alone or in vectors, whose values sit at the
// edges of their types.
type narrower struct {
	indexer
	count int      // the components of every value
	steps []string // the variables that may be added to an index
	known []string // the variables so far, which have their types' names and a digit
}

var narrowTypes = []string{"uchar", "uchar", "uchar", "char", "ushort", "short"}

func (g *narrower) vector(t string) string {
	if g.count == 1 {
		return t
	}
	return fmt.Sprint(t, g.count)
}

func (g *narrower) to(t, mode, x string) string {
	return "convert_" + g.vector(t) + mode + "(" + x + ")"
}

func (g *narrower) literal(t string) string {
	n := g.oneOf("0", "1", "1", "2", "3", "8", "15", "77", "127", "128", "255", "256", "-1", "-128", "32767", "32768", "65535", "u", "v", "u & 255")
	return fmt.Sprintf("(%s)(%s)(%s)", g.vector(t), t, n)
}

func (g *narrower) load() string {
	t := g.oneOf(narrowTypes...)
	p := fmt.Sprintf("(global const %s *)%s", t, g.oneOf("a", "a", "b", "b", "b", "own"))
	at := g.oneOf("i", "i", "i", "i", "i + 1", "clamp(i - 1, 0, n - 2)", "(i ? i - 1 : 1)", "v")
	shift := g.oneOf("0", "0", "0", "1", "2", g.oneOf(g.steps...))
	if strings.HasSuffix(p, "own") { // which other items write
		p, t, at, shift = "own", "uchar", "i", "0"
	}
	switch {
	case g.count == 1:
		return fmt.Sprintf("(%s)[%s + %s]", p, at, shift)
	case g.count == 4 && t == "uchar" && p != "own" && g.IntN(3) == 0:
		return fmt.Sprintf("as_%s4(((global const uint *)a)[%s])", g.oneOf("uchar", "char"), at)
	}
	return fmt.Sprintf("vload%d(%s, %s + %s)", g.count, at, p, shift)
}

func (g *narrower) shuffled(x string) string {
	order := ""
	for i := range g.count {
		order += fmt.Sprintf("%x", []int{(i + 1) % g.count, i ^ 1, i | 3&(g.count-1), g.IntN(g.count)}[len(x)%4])
	}
	return "(" + x + ").s" + order
}

func (g *narrower) test(depth int) string {
	t := g.anyType()
	return fmt.Sprintf("(%s %s %s)", g.value(t, depth), g.oneOf("<", "<=", "==", "!=", ">"), g.value(t, g.IntN(depth+1)))
}

func (g *narrower) anyType() string {
	return g.oneOf(g.oneOf(narrowTypes...), g.oneOf(narrowTypes...), "int", "uint")
}

// value returns an expression of type t.
func (g *narrower) value(t string, depth int) string {
	if depth == 0 {
		return g.to(t, "", g.oneOf(g.load(), g.load(), g.load(), g.literal(t), g.oneOf(g.known...)))
	}
	x := g.value(t, depth-1)
	y := g.oneOf(g.value(t, g.IntN(depth)), g.value(t, 0), g.literal(t))
	switch g.IntN(14) {
	case 0, 1:
		return g.to(t, g.oneOf("", "_sat"), g.value(g.anyType(), depth-1))
	case 2, 3:
		x = fmt.Sprintf("%s(%s, %s)", g.oneOf("min", "max", "abs_diff", "add_sat", "sub_sat", "hadd", "rhadd", "mul_hi"), x, y)
	case 4:
		x = fmt.Sprintf("%s %s (%s)%s", x, g.oneOf(">>", ">>", "<<", "/"), t, g.oneOf("1", "2", "3", "4", "7", "8", "9", "15", "25"))
	case 5:
		x = fmt.Sprintf("select(%s, %s, %s)", x, y, g.to(t, "", g.test(depth-1)))
	case 6:
		x = g.test(depth - 1)
	case 7:
		x = fmt.Sprintf("abs(%s - %s)", x, y)
	case 8:
		x = fmt.Sprintf("%s * %s >> %d", g.to("int", "", x), g.to("int", "", y), 1+g.IntN(20))
	case 9:
		x = g.oneOf(fmt.Sprintf("(%s + %s + 1) >> 1", g.to("int", "", x), g.to("int", "", y)), g.to("int", "_sat_rte", g.to("float", "", x)+" * 0.3f"))
	case 10:
		if g.count > 1 {
			x = g.shuffled(x)
		}
	default:
		x = x + g.oneOf(" + ", " + ", " - ", " * ", " & ", " | ", " ^ ") + y
	}
	return g.to(t, "", x)
}

// condition returns a scalar that depends on data, on the id, or on neither.
func (g *narrower) condition() string {
	test := g.test(g.IntN(2))
	if g.count > 1 {
		test += ".s1"
	}
	return g.oneOf(test, test, test+" && a[i] > 9", "i > 2 && i < n - 3", "u & 1")
}

func (g *narrower) statement(depth int) string {
	name := g.oneOf(g.known...)
	t := name[:len(name)-1]
	switch choice := g.IntN(9); {
	case choice == 0 && depth > 0:
		g.steps = append(g.steps, "k")
		defer func() { g.steps = g.steps[:len(g.steps)-1] }()
		return fmt.Sprintf("for (int k = 0; k < %s; k++) { %s }", g.oneOf("4", "9", "v + 33", "(a[i] & 3)"), g.statement(0))
	case choice == 1 && depth > 0:
		return fmt.Sprintf("if (%s) { %s } else { %s }", g.condition(), g.statement(depth-1), g.statement(0))
	case choice == 2:
		return fmt.Sprintf("%s = %s(%s, %s);", name, g.oneOf("min", "max", "add_sat", "hadd"), name, g.value(t, g.IntN(2)))
	case choice == 3:
		return fmt.Sprintf("if (%s) sum++; if (%s) {} else sum -= 300;", g.condition(), g.condition())
	case choice <= 5:
		term := g.oneOf(g.to("int", "", g.load())+" * "+g.to("int", "", g.value(g.oneOf(narrowTypes...), g.IntN(2))), g.value("int", 1))
		text := fmt.Sprintf("{ %s t = %s; ", g.vector("int"), term)
		for i := 0; i < g.count && g.count > 1; i++ {
			text += fmt.Sprintf("sum += t.s%x; ", i)
		}
		return text + map[bool]string{true: "sum += t; }", false: "}"}[g.count == 1]
	}
	return fmt.Sprintf("%s = %s;", name, g.value(t, 1+g.IntN(3)))
}

func (g *narrower) store(t, to string) string {
	x := g.to(t, g.oneOf("", "_sat"), g.oneOf(g.known[1:]...))
	text := fmt.Sprintf("vstore%d(%s, i, (global %s *)%s);", g.count, x, t, to)
	if g.count == 1 {
		text = fmt.Sprintf("((global %s *)%s)[i] = %s;", t, to, x)
	}
	return g.oneOf("", "", "if ("+g.condition()+") ") + text + "\n"
}

func newNarrowCase(seed uint64) *Case {
	g := &narrower{indexer: indexer{rand.New(rand.NewPCG(seed, 8))}, steps: []string{"3"}}
	g.count = []int{1, 1, 1, 1, 2, 4, 4, 8, 16}[g.IntN(9)]
	n := 128*(2+g.IntN(3)) - g.IntN(2)*g.IntN(60)
	c := &Case{Global: []int{n + g.IntN(2)*g.IntN(9)}, Lenient: g.IntN(12) == 0}
	body := "int i = get_global_id(0); if (i >= n) return; {\n"
	if g.IntN(6) == 0 { // each item walks a row
		c.Global[0], body = 3, "for (int i = get_global_id(0) * (n / 3); i < (int)(get_global_id(0) + 1) * (n / 3); i++) {\n"
	}
	g.known = []string{"uchar0"}
	body += fmt.Sprintf("int sum = 0; %s uchar0 = 200;\n", g.vector("uchar"))
	for i := range 1 + g.IntN(2) {
		t := g.anyType()
		body += fmt.Sprintf("%s %s%d = %s;\n", g.vector(t), t, 5+i, g.value(t, g.IntN(3)))
		g.known = append(g.known, fmt.Sprint(t, 5+i))
	}
	for range g.IntN(4) {
		body += g.statement(2) + "\n"
	}
	body += g.store(g.oneOf(narrowTypes...), "out") + g.oneOf("", g.store("uchar", "own")) + g.oneOf("", "sums[i] = sum;\n")
	c.marked = "kernel void k(global const uchar *a, global const uchar *b, global uchar *own, global uchar *out, global int *sums, int n, int u, int v) {\n" + body + "}}\n"

	// The buffers have room for shorts and every shift, unless one is cut short.
	for i, name := range []string{"a", "b", "own", "out", "sums"} {
		data := make([]byte, 4*(n*g.count+64))
		for j := range data {
			data[j] = []byte{0, 0xff, 0x80, 0x7f, byte(g.Uint32()), byte(g.Uint32()), byte(g.Uint32())}[g.IntN(7)]
		}
		if g.IntN(25) == 0 && i < 4 {
			data = data[:(n*g.count<<g.IntN(2)-g.IntN(6))&^(3*g.IntN(2))]
		}
		c.Args = append(c.Args, Arg{Name: name, Data: data})
	}
	for _, x := range []int{n, []int{g.IntN(300), -g.IntN(300), int(g.Int32())}[g.IntN(3)], g.IntN(4)} {
		c.Args = append(c.Args, Arg{Data: []byte{byte(x), byte(x >> 8), byte(x >> 16), byte(x >> 24)}})
	}
	return c
}

func TestNarrowLanesAgainstInterpreter(t *testing.T) {
	var reached map[string]uint64 // the kernels in which each pass has made something narrow
	var seen string
	compiler := jit.Compiler{Eager: true}
	compiler.Choose = func(f *ir.Func, way *spmd.Machine) {
		anyWay(f, way)
		way.Lanes = []int{way.Lanes, 64, 4 * way.Width, 0}[f.Size()%4]
	}
	compiler.After = func(pass string, f *ir.Func) {
		for v := range f.Values() {
			narrow := pass == "words" && v.Op == ir.OpPacked || pass == "thin" && v.Op == ir.OpPacked && v.Type.Shortness() > 0
			if narrow && !strings.Contains(seen, pass) {
				reached[pass], seen = reached[pass]+1, seen+pass
			}
		}
	}
	onLevels(t, compiler, func(t *testing.T, dev *cleat.Device) {
		reference, kernels, faults := open(t, "off"), cmp.Or(*count, 40), 0
		reached = map[string]uint64{}
		for seed := *firstSeed; seed < *firstSeed+kernels && faults < *failures; seed++ {
			seen = ""
			c := newNarrowCase(seed)
			if invalid, difference := compare(c, dev, reference); invalid != nil || difference != nil {
				faults++
				t.Errorf("seed %d: %+v\n%s", seed, cmp.Or(invalid, difference), c.Source())
			}
		}
		t.Logf("of %d kernels: %v", kernels, reached)
		if reached["words"] < kernels/10 || reached["thin"] < kernels/10 {
			t.Error("too few kernels were narrowed")
		}
	})
}
