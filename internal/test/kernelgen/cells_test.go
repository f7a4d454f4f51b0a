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

// cellSteps use an item's own vectors of N bytes, shorts or halves. Each H, S and B is a load of one.
var cellSteps = []string{
	"f += H * H;", "f += H * H;", "f = fmax(f, H);", "f.hi += H.lo;", "f.s1 += H.s6;", "if (id % 3 != k) f -= H;", "f += H * convert_floatN(B);",
	"f += convert_floatN(S) * 0.5f;", "n += convert_intN(S) * convert_intN(S) >> 15;", "n += convert_intN(B) << 20;",
	"n += convert_intN(convert_ushortN(B) + convert_ushortN(B) * (ushort)2);",
	"{ ushortN x = as_ushortN(S); f += vload_halfN(0, (private half *)&x); n += convert_intN(x); }",
}

// cellCase returns a loop of such steps, at addresses of every shape.
func cellCase(seed uint64) *Case {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0x63656c6c73)), c: new(Case)}
	items, n := pick(g, g.between(1, 140), g.between(256, 400), 512), pick(g, 8, 8, 16)
	length := 2 * n * (4*items + 20)
	if seed%6 == 5 {
		length = 2*n*items + g.IntN(2*n) // which most steps overrun
	}
	g.c.Global = []int{items}
	g.c.Args = []Arg{
		{Name: "in", Data: g.data(tUlong, (length+7)/8)}, {Name: "floats", Data: make([]byte, 4*n*items), floatSize: 4},
		{Name: "out", Data: make([]byte, 2*n*items)}, {Data: []byte{byte(g.IntN(4)), 0, 0, 0}},
	}
	loads := map[rune]string{'H': "vload_halfN(%s, (global const half *)in + %d)", 'S': "vloadN(%s, (global const short *)in + %d)", 'B': "vloadN(%s, in + %d)"}
	var body strings.Builder
	for range g.between(1, 3) {
		for _, c := range pick(g, cellSteps...) {
			if loads[c] == "" {
				body.WriteRune(c)
				continue
			}
			index := pick(g, "id", "id + k", "id * 4 + k", "k", "id * u + k", "in[id] % 16 + k", "id / 2")
			fmt.Fprintf(&body, loads[c], index, pick(g, 0, 0, 1, 2))
		}
	}
	result := pick(g, "vstoreN(convert_shortN_sat(n), id, (global short *)out);", "vstoreN(convert_ucharN(convert_ushortN(n) >> (ushort)4), id, out);")
	text := fmt.Sprintf(`kernel void k(global const uchar *in, global float *floats, global uchar *out, int u) {
int id = get_global_id(0); floatN f = 1; intN n = 8;
for (int k = 0; k < %s; k++) { %s }
vstoreN(f, id, floats); %s
}
`, pick(g, "1", "3", "u + 1", "in[0] % 7", "id % 4"), &body, result)
	g.c.marked = strings.ReplaceAll(text, "N", fmt.Sprint(n))
	return g.c
}

func TestPacksOfCellsAgainstInterpreter(t *testing.T) {
	var widened, direct uint64 // slices of halves that span several items, and that do not
	choose := func(f *ir.Func, way *spmd.Machine) {
		anyPacking(f, way)
		if f.Size()%3 == 0 { // more lanes than an item has halves
			way.Lanes, way.Items = 32, 0
		}
	}
	compiler := jit.Compiler{Choose: choose, Eager: true, After: func(pass string, f *ir.Func) {
		for v := range f.Values() {
			switch {
			case pass != "vectorise" || v.Op != ir.OpFromHalf:
			case v.Args[0].Op == ir.OpWiden:
				widened++
			case v.Args[0].Op == ir.OpRead && v.Type.IsVector():
				direct++
			}
		}
	}}
	onLevels(t, compiler, func(t *testing.T, dev *cleat.Device) {
		reference := open(t, "off")
		widened, direct = 0, 0
		for seed := *firstSeed; seed < *firstSeed+max(*count, 60); seed++ {
			c := cellCase(seed)
			if invalid, difference := compare(c, dev, reference); invalid != nil || difference != nil {
				t.Fatalf("seed %d: %+v\n%s", seed, cmp.Or(invalid, difference), c.Source())
			}
		}
		t.Logf("%d slices of halves were widened, and %d read at once", widened, direct)
		if widened == 0 || direct == 0 {
			t.Error("a way to load halves was never reached")
		}
	})
}
