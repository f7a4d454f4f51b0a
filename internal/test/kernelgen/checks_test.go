package kernelgen

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

// checked writes kernels as the translator of Go does: with longs that wrap, loops
// that test at the top, and a check before each access. A work-item writes only its
// own row, so it does the same when it runs alone.
type checked struct {
	indexer
	text  strings.Builder
	names []string // of the longs that may be read
	lines int
	// readable is "row" if the kernel may read its output, which rules out running it again.
	readable string
}

const checkedItems, checkedRow = 200, 48

func (g *checked) line(format string, args ...any) { fmt.Fprintf(&g.text, format+"\n", args...) }

func (g *checked) site(key string) string {
	g.lines++
	return fmt.Sprintf(`"k.go:%d\n%s"`, g.lines, key)
}

// let gives an expression a name.
func (g *checked) let(format string, args ...any) string {
	g.lines++
	name := fmt.Sprint("t", g.lines)
	g.line("long %s = %s;", name, fmt.Sprintf(format, args...))
	return name
}

func (g *checked) leaf() string {
	switch g.IntN(40) {
	case 0:
		return g.oneOf("(1L << 62)", "0x7fffffffL", "0x80000000L", "-0x80000000L", "(1L << 32)", "(1L << 30)", "LONG_MAX", "LONG_MIN")
	case 1, 2, 3, 4, 5, 6, 7, 8:
		return g.oneOf("0L", "1L", "2L", "3L", "4L", "7L", "16L", "47L", "-1L")
	}
	return g.names[len(g.names)-1-g.IntN(1+g.IntN(len(g.names)))] // the latest counters most often
}

func (g *checked) condition(depth int) string {
	c := fmt.Sprintf("%s%s %s %s", g.oneOf("", "", "", "(ulong)"), g.value(depth), g.oneOf("<", "<", "<=", ">", ">=", "==", "!="), g.value(0))
	if g.IntN(4) == 0 {
		return c + g.oneOf(" && ", " || ") + g.condition(0)
	}
	return c
}

func (g *checked) value(depth int) string {
	if depth == 0 {
		return g.leaf()
	}
	x := g.value(depth - 1)
	switch g.IntN(14) {
	case 0, 1, 2:
		return g.load(depth - 1)
	case 3:
		return g.let("%s(%s, %s)", g.oneOf("min", "max"), x, g.value(depth-1))
	case 4:
		return g.let("%s ? %s : %s", g.condition(0), x, g.value(depth-1))
	case 5:
		d := g.oneOf("3L", "8L", "-5L", "n", g.leaf())
		g.line("__builtin_cleat_check(%s != 0, %s, 0, 0);", d, g.site("divide"))
		return g.let("%s == -1 ? 0 : %s%s %s %[1]s", d, g.oneOf("", "", "(ulong)"), x, g.oneOf("/", "%"))
	case 6:
		return g.let("%s%s %s", g.oneOf("", "", "(ulong)"), x, g.oneOf(">> 1", ">> 31", ">> (u & 7)", "& 15", "& -4", "^ 1", "| n"))
	case 7:
		return g.let(g.oneOf("(int)%s", "(uint)%s", "(long)abs(%s)", "as_int((float)%s) >> 23", "convert_long_sat((float)%s * 0.75f)", "convert_long_sat(%s / (float)n)"), x)
	}
	return g.let("(ulong)%s %s %s", x, g.oneOf("+", "+", "+", "-", "*"), g.value(g.IntN(depth)))
}

// index returns a checked one. Most are in range.
func (g *checked) index(depth int, length string) string {
	i := g.value(depth)
	switch g.IntN(8) {
	case 0, 1:
		i = g.let("min(max(%s, 0L), %s - 1)", i, length)
	case 2, 3:
		i = g.let("(ulong)%s %% %s", i, length)
	case 4:
		i = g.let("%s & 7", i)
	}
	g.line("__builtin_cleat_index(%s, %s, %s);", i, length, g.site("index"))
	return i
}

func (g *checked) load(depth int) string {
	switch g.IntN(8) {
	case 0: // neighbours, which are loaded together
		array, i, sum := g.oneOf("ints", "bytes"), g.let("(ulong)%s * %s", g.value(depth), g.oneOf("1", "3", "4")), "0"
		for _, n := range g.Perm(3) {
			j := g.let("(ulong)%s + %d", i, n)
			g.line("__builtin_cleat_index(%s, %s_len, %s);", j, array, g.site("index"))
			sum = g.let("(ulong)%s + %s[%s] + %s", sum, array, j, g.value(g.IntN(depth+1)))
		}
		return sum
	case 1:
		return g.let("pairs[%s].%s", g.index(depth, "pairs_len"), g.oneOf("x", "y"))
	}
	array := g.oneOf("ints", "ints", "bytes", "wide", "part", g.readable, "own", "table")
	return g.let("%s[%s]", array, g.index(depth, array+"_len"))
}

func (g *checked) statements(depth int) {
	for range 1 + g.IntN(3) {
		switch kind := g.IntN(6 + 7*min(depth, 1)); kind {
		case 0, 1:
			g.line(g.oneOf("%s = %s;", "%s = %s;", "%s = (ulong)%[1]s + %s;", "%s = (ulong)%[1]s + ((%s & 255) << 20);"), g.oneOf("a", "b"), g.value(2))
		case 2, 3:
			g.line("sum += %s;", g.value(2))
		case 4: // the row again, as a part of the whole argument or far beyond it
			j := g.let("id * row_len + (%s & 31) + (%s == 250 ? 1 << 20 : 0)", g.value(1), g.value(1))
			g.line("__builtin_cleat_index(%s, __builtin_cleat_len(out), %s);", j, g.site("index"))
			g.line(g.oneOf("out[%s] = %s;", "out[%s] = %s;", "atomic_add(&out[%s], %s);"), j, g.value(1))
		case 5:
			array := g.oneOf("row", "row", "own")
			g.line("%s[%s] = %s;", array, g.index(1, array+"_len"), g.value(1))
		case 6, 7:
			g.line("if (%s) {", g.condition(1))
			g.statements(depth - 1)
			g.line("} else {")
			g.line("%s", g.oneOf("", "", "a = 5;", "if (b == 3) __builtin_cleat_check(0, "+g.site("int")+", a, 0);"))
			g.line("}")
		case 8: // both arms store to one place
			array, i := g.oneOf("row", "own"), g.value(1)
			g.line("if (%s)", g.condition(1))
			for _, after := range []string{"else", ""} {
				g.line("{")
				x, j := g.value(g.IntN(2)), g.let("%s %% 9", i)
				g.line("__builtin_cleat_index(%s, %s_len, %s); %[2]s[%[1]s] = %[4]s; } %[5]s", j, array, g.site("index"), x, after)
			}
		case 9: // an && or an || whose second part may load
			truth := g.let("%s", g.condition(0))
			g.line("if (%s%s) {", g.oneOf("", "!"), truth)
			g.line("%s = %s; } if (%[1]s) {", truth, g.condition(1))
			g.statements(depth - 1)
			g.line("}")
		default:
			g.loop(depth - 1)
		}
	}
}

func (g *checked) loop(depth int) {
	start, count := g.oneOf("0L", "0L", "1L", "id * 3", "n", g.value(1)), g.oneOf("4L", "clamp(n, 0L, 40L)", "row_len", "min(part_len, 44L)", "(id & 15)")
	i, end := g.let("%s", start), g.let("(ulong)%s + %s", start, count)
	test, step := fmt.Sprint(i, " < ", end), i+" = (ulong)"+i+g.oneOf(" + 1", " + 1", " + 1", " + 1 + (u & 3)")
	switch g.IntN(8) {
	case 0:
		g.line("%s = %s;", i, end)
		test, step = fmt.Sprint(i, " > ", g.let("%s", start)), i+"--"
	case 1:
		test, step = i+" > 0", i+" /= 2"
	case 2:
		test += " && (" + g.condition(0) + ")"
	}
	// The last steps before the largest long could wrap, and go on for ever.
	g.line("if (%s < LONG_MAX - 64) for (;;) { if (!(%s)) break;", end, test)
	g.names = append(g.names, i)
	if g.IntN(3) == 0 { // a walk along a row, which may be spread
		for range 1 + g.IntN(3) {
			array, j := g.oneOf("ints", "bytes", "part"), g.let("(ulong)%s + %s", i, g.oneOf("0", "1", "id", "u", "id * 5"))
			g.line("__builtin_cleat_index(%s, %s_len, %s); sum += %[2]s[%[1]s];", j, array, g.site("index"))
			if g.IntN(4) == 0 { // and a check that only the element can decide
				j = g.let("%s[%s] & 255", array, j)
				g.line("__builtin_cleat_index(%s, wide_len, %s); sum ^= wide[%[1]s];", j, g.site("index"))
			}
		}
	} else {
		g.statements(depth)
	}
	g.names = g.names[:len(g.names)-1]
	g.line("%s; }", step)
}

func (g *checked) kernel() string {
	g.readable = g.oneOf("row", "ints")
	g.names = []string{"part_len", "s.m", "u", "n", "a", "b", "id"}
	g.line(`typedef struct { long m; } params;
constant short table[300] = {3, 1, 4, [299] = 9};
kernel void k(global const int *ints, global const uchar *bytes, global const long *wide, global const int2 *pairs, global int *out, long u, long n, params s) {
long ints_len = __builtin_cleat_len(ints), bytes_len = __builtin_cleat_len(bytes), wide_len = __builtin_cleat_len(wide), pairs_len = __builtin_cleat_len(pairs);
long id = get_global_id(0), a = id, b = 2, row_len = %d, own_len = 8, table_len = 300, part_len = %s;
ulong sum = 0;
int own[8] = {1, 2};
global int *row = out + id * row_len;
global const int *part = ints + id;`, checkedRow, g.oneOf("45", "(id & 31) + 1", "(n & 255) + 1"))
	g.statements(2)
	g.line("row[0] = sum ^ sum >> 32; row[1] = a ^ a >> 32; row[2] = b + own[id & 7];\n}")
	return g.text.String()
}

// Machine code must give the interpreter's results, or else the very panic that the
// work-item which it blames meets first.
func TestChecksAgainstInterpreter(t *testing.T) {
	subjects, reference := []*cleat.Device{open(t, ""), open(t, "avx2")}, open(t, "off")
	var launches, panics int
	for seed := *firstSeed; seed < *firstSeed+max(*count, 120); seed++ {
		g := &checked{indexer: indexer{rand.New(rand.NewPCG(seed, 2))}}
		source := g.kernel()
		programs := [...]*cleat.Program{
			Must(subjects[seed%2].Compile(t.Context(), cleat.Text(source))), Must(reference.Compile(t.Context(), cleat.Text(source))),
		}
		subject, model := Must(programs[0].Kernel("k")), Must(programs[1].Kernel("k"))
		for launch := range 3 { // the numbers grow, so that the code for the last launch will not do
			numbers := []int64{1, 2, 5, 33, 40, 250, 0, 70000, -3, 1<<31 - 1, 1 << 31, math.MinInt32, 1 << 62}[:5+4*launch]
			number := func() int64 { return numbers[g.IntN(len(numbers))] }
			ints, bytes, wide := make([]int32, 456+g.IntN(700)), make([]byte, 100+g.IntN(1000)), make([]int64, 230)
			for i := range 2000 {
				ints[i%len(ints)], bytes[i%len(bytes)], wide[i%len(wide)] = int32(number()), byte(g.IntN(50)), number()
			}
			u, n, s := number(), number(), struct{ M int64 }{number()}
			run := func(k *cleat.Kernel, grid cleat.Range) ([]int32, *cleat.Fault) {
				out := make([]int32, checkedItems*checkedRow)
				err := k.Run(t.Context(), grid, ints, bytes, wide, [][2]int32{{1, 2}, {3, 4}, 209: {5, 6}}, out, u, n, s)
				fault, _ := errors.AsType[*cleat.Fault](err)
				if err != nil && (fault == nil || fault.Kind != cleat.Panic) {
					t.Fatalf("seed %d: %v\n%s", seed, err, source)
				}
				return out, fault
			}
			grid := cleat.Grid(checkedItems)
			got, fault := run(subject, grid)
			if launches++; fault != nil {
				panics++
				grid = cleat.Grid(1).Offset(fault.WorkItem[0])
			}
			want, expected := run(model, grid)
			if !reflect.DeepEqual(fault, expected) || fault == nil && !slices.Equal(got, want) {
				t.Fatalf("seed %d, u %d, n %d, s %v: the results differ, or the fault %v from %v\n%s", seed, u, n, s, fault, expected, source)
			}
		}
		programs[0].Close()
		programs[1].Close()
	}
	if t.Logf("%d of %d launches panicked", panics, launches); panics < launches/5 || panics > launches*4/5 {
		t.Fail()
	}
}
