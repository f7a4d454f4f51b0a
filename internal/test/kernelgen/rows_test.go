package kernelgen

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/device/cpu/jit"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/spmd"
)

// walker writes kernels in which each work-item, or each group, walks a row of a and of b,
// and may write one of out.
type walker struct {
	indexer
	elem    string // the type of a row's elements
	size    int
	isFloat bool
	overrun bool
	whole   bool // floats are small integers, so that their sums may be reordered
}

// loop returns the head of a loop over n elements, the index in it, and whether it has
// the pointers p, q and o in place of that.
func (g *walker) loop(grouped bool) (head, index string, bumps bool) {
	counter, step := g.oneOf("int", "int", "uint", "long", "size_t"), g.oneOf("1", "1", "1", "2", "3", "4")
	if grouped {
		return fmt.Sprintf("for (%s i = get_local_id(0); i < n; i += get_local_size(0))", counter), "i", false
	}
	const bump = "p++, q++, o++"
	switch g.IntN(14) {
	case 0:
		return "for (int i = n - 1; i >= 0; i -= " + step + ")", "i", false
	case 1:
		return "for (" + counter + " i = 0; i != n; i++)", "i", false
	case 2:
		return "for (I i = at; i < (I)(at + n); i++)", "i - at", false
	case 3:
		return "for (int i = 0; i <= n - 1 - (int)(id & 31); i++)", "i", false
	case 4:
		return "for (int i = INT_MAX - n; i < INT_MAX; i++)", "i - (INT_MAX - n)", false
	case 5:
		return "for (global T *end = p + n; p " + g.oneOf("<", "!=") + " end; " + bump + ")", "0", true
	case 6:
		return "for (" + counter + " left = n; " + g.oneOf("left > 0; left--, ", "left--; ", "left-- > 0; ") + bump + ")", "0", true
	case 8:
		return "for (" + counter + " i = 0; i + 3 < n; i += " + step + ")", "i", false
	case 7: // a short row is unrolled
		return fmt.Sprintf("for (int i = 0; i < %d; i++)", 2+g.IntN(39)), "i", false
	}
	return "for (" + counter + " i = 0; i < n; i += " + step + ")", "i", false
}

// pass returns one loop over the rows.
func (g *walker) pass(grouped bool) string {
	head, i, bumps := g.loop(grouped)
	x, y, out := "p["+i+"]", g.oneOf("q[", "b[")+i+"]", "o["+i+"]"
	if !bumps && g.IntN(2) == 0 {
		x, out = "a[at + ("+i+")]", "out[own + ("+i+")]"
	}
	next := strings.Replace(x, "]", " + 1]", 1)
	statements := []string{"s += X * Y;", "s += X * Y;", "s -= X;", "t += X * X;", "t += NEXT;", "t = max(t, (S)X);", "OUT = X + Y;", "OUT += X;",
		"s += X + p[INDEX / 2];", "if (X < NEXT) s += Y;", "if (X > 1) OUT = Y;", "t += OUT;", "OUT = X; if (X < NEXT) t += Y; s += OUT;"}
	if !grouped && g.IntN(3) == 0 {
		statements = append(statements, "OUT = s += X;", "if (X > Y) t += 1;")
	}
	if g.size == 1 && g.IntN(3) == 0 { // products of signed bytes, and of nibbles with a bias
		statements = []string{"c += (char)X * (char)Y;", "c += X * (char)Y;", fmt.Sprintf("c += ((X & %s) - %s) * (char)Y + ((uchar)X >> 4) * (char)NEXT;",
			g.oneOf("15", "15", "3", "63", "127"), g.oneOf("8", "8", "1", "32", "128", "0")), "c += ((X & 15) - 8) * (char)Y;"}
	}
	switch {
	case g.whole:
	case g.isFloat:
		statements = append(statements, "t += exp(X * 50 - t / 64);", "OUT = exp(X - Y);")
	case g.size == 2:
		statements = append(statements, "f += vload_half(0, (global half *)&X);")
	default:
		statements = append(statements, "s += popcount((T)(X ^ Y));", "c += popcount((T)(X ^ Y));", "c += popcount(X) + popcount(NEXT);", "s += (X & 15) * Y;")
	}
	body := ""
	for range 1 + g.IntN(2) {
		body += g.oneOf(statements...) + " "
	}
	body = strings.NewReplacer("INDEX", "("+i+")", "NEXT", next, "OUT", out, "X", x, "Y", y).Replace(body)
	return fmt.Sprintf("%s{ global T *p = a + at, *q = b + at, *o = out + own;\n%s { %s} }\n", g.oneOf("", "", "", "", "if (id % 5) "), head, body)
}

func newWalk(seed uint64) *Case {
	g := &walker{indexer: indexer{rand.New(rand.NewPCG(seed, 0x726f7773))}, overrun: seed%4 == 3}
	kind := g.IntN(10)
	g.elem, g.size = strings.Fields("char uchar short ushort uint uint ulong float float double")[kind], [...]int{1, 1, 2, 2, 4, 4, 8, 4, 4, 8}[kind]
	g.isFloat, g.whole = kind >= 7, kind >= 7 && g.IntN(3) == 0
	total := g.oneOf("uint", "uint", "ulong")
	if g.isFloat {
		total = g.elem
	}
	rows, n := 1+g.IntN(90), g.IntN(1+[...]int{40, 150, 600 / g.size}[g.IntN(3)])
	pitch := max(n, 40) + 1 + g.IntN(4)
	c := &Case{Global: []int{rows + g.IntN(2)*g.IntN(9)}, Lenient: g.overrun && g.IntN(4) == 0, FastMath: g.whole}
	id, item := g.oneOf("int", "int", "uint", "size_t")+" id = get_global_id(0); if (id >= rows) return;", "id"
	grouped := g.IntN(6) == 0
	if grouped {
		size := [...]int{8, 16, 24, 64}[g.IntN(4)]
		rows = rows/8 + 1
		c.Global, c.Local, id, item = []int{rows * size}, []int{size}, "int id = get_group_id(0); local S part[64];", "get_global_id(0)"
	}

	// The rows that are read may be in any order, and far out of bounds; those written are the item's own.
	apart := g.oneOf("pitch", "pitch", fmt.Sprint(pitch))
	row := g.oneOf("id", "id", "id", "(rows - 1 - id)", "(id / 2)", "(id % 37)", "((id * 7 + 3) % rows)", "min((int)id, 20)")
	if g.overrun && g.IntN(2) == 0 {
		row = g.oneOf("(id - 1)", "(id + 1)", "(id * 0x1000001u)", "(id + (0x7fffffffu / pitch - 9))", "((ulong)id << 58)")
	}
	index := g.oneOf("int", "int", "uint", "long")
	text := fmt.Sprintf(`#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef %s T; typedef %s S; typedef %s I;
kernel void k(global T *out, global S *totals, global T *a, global T *b, int n, int pitch, int rows) {
%s
I at = (ulong)%s * %s, own = id * %[6]s;
S s = 1, t = 0; uint c = 0; float f = 0;
`, g.elem, total, index, id, row, apart)
	for range 1 + g.IntN(2) {
		text += g.pass(grouped)
		if grouped {
			text += "part[get_local_id(0)] = s; barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE); t += part[3]; barrier(CLK_LOCAL_MEM_FENCE);\n"
		}
	}
	c.marked = text + fmt.Sprintf("totals[2 * %s] = s + c; totals[2 * %[1]s + 1] = t + (f == f ? as_uint(f) : 0);\n}\n", item)

	length := rows * pitch
	if g.overrun {
		length = max(length-g.IntN(pitch), 1)
	}
	c.Args = []Arg{g.array("out", length), {Name: "totals", Data: make([]byte, 16*c.Global[0])}, g.array("a", length), g.array("b", length)}
	c.Args[1].floatSize = c.Args[0].floatSize
	for _, x := range []int{n, pitch, rows} {
		c.Args = append(c.Args, Arg{Data: binary.LittleEndian.AppendUint32(nil, uint32(x))})
	}
	return c
}

// array returns random elements. Floats are from 1 to 2, unless they are whole.
func (g *walker) array(name string, length int) Arg {
	a := Arg{Name: name}
	for range length {
		bits := g.Uint64()
		if g.isFloat {
			x := 1 + g.Float64()
			if g.whole {
				x = float64(g.IntN(4))
			}
			bits, a.floatSize = [...]uint64{uint64(math.Float32bits(float32(x))), math.Float64bits(x)}[g.size/8], g.size
		}
		a.Data = binary.LittleEndian.AppendUint64(a.Data, bits)[:len(a.Data)+g.size]
	}
	return a
}

// TestRowsAgainstInterpreter also counts the kernels that reach each way of walking rows.
func TestRowsAgainstInterpreter(t *testing.T) {
	var pitched, long, spread atomic.Int64
	choose := func(f *ir.Func, way *spmd.Machine) {
		n := f.Size()
		way.Lanes, way.Gathers, way.Spread, way.Stream = [...]int{0, 0, 8, 16, 32, 64, 1}[n%7], n%2 == 0, n%3 == 0 || f.Reorder, n%5 == 0
	}
	watch := func(pass string, f *ir.Func) {
		if pass == "spread" {
			spread.Add(1)
		}
		var hasPitch, isLong int64
		for v := range f.Values() {
			if pass == "vectorise" && v.Pitch() != nil {
				hasPitch = 1
			}
			if pass == "vectorise" && v.Op == ir.OpReadRows && int64(v.Rows().Count)*v.Rows().Cell.Size() > 16 {
				isLong = 1
			}
		}
		pitched.Add(hasPitch)
		long.Add(isLong)
	}
	onLevels(t, jit.Compiler{Choose: choose, After: watch, Eager: true}, func(t *testing.T, dev *cleat.Device) {
		engine, reference, kernels := dev.Info().Engine, open(t, "off"), cmp.Or(*count, 60)
		for seed := *firstSeed; seed < *firstSeed+kernels; seed++ {
			c := newWalk(seed)
			if invalid, difference := compare(c, dev, reference); invalid != nil || difference != nil {
				t.Fatalf("seed %d: %+v\n%v", seed, cmp.Or(invalid, difference), c.Source())
			}
		}
		reached := [...]int64{pitched.Swap(0), long.Swap(0), spread.Swap(0)}
		t.Logf("of %d kernels, %d had rows with a pitch, %d read long pieces, and %d were spread", kernels, reached[0], reached[1], reached[2])
		if few := int64(kernels / 50); reached[0] < few || reached[2] < few || reached[1] < few && engine != "neon" {
			t.Fail()
		}
	})
}
