package algo

import (
	"fmt"
	"go/ast"
	"go/parser"
	"strings"
	"testing"
)

// readError returns what the reader says of an expression over integers of several types.
func readError(text string) string {
	c := &call{Engine: New(nil)}
	c.function(text, scope{indexed: true, vars: []Var{
		{name: "x", typ: cInt}, {name: "u", typ: cUint}, {name: "wide", typ: cUlong}, {name: "b", typ: typeOf[uint8]()},
		{name: "c", typ: typeOf[int8]()}, Value("minus", int32(-1)), Value("plus", int32(1)),
	}})
	if c.err == nil {
		return ""
	}
	return c.err.Error()
}

// Go's own parser is the judge: it must make a tree that C's precedence allows.
func TestGroupingIsThatOfBothLanguages(t *testing.T) {
	var alike func(e ast.Expr, least int, inComparison bool) bool
	alike = func(e ast.Expr, least int, inComparison bool) bool {
		b, ok := e.(*ast.BinaryExpr)
		if !ok {
			return true
		}
		level, compares := precedence[b.Op.String()], isComparison(b.Op.String())
		return level >= least && !(compares && inComparison) && alike(b.X, level, compares) && alike(b.Y, level+1, compares)
	}
	ops := strings.Fields("|| && | ^ & == != < > <= >= << >> + - * / %")
	for n := range len(ops) * len(ops) * len(ops) {
		p, q, r := ops[n%len(ops)], ops[n/len(ops)%len(ops)], ops[n/len(ops)/len(ops)]
		text := fmt.Sprintf("x %s x %s x %s x", p, q, r)
		if got, want := readError(text), alike(must(parser.ParseExpr(text)), 0, false); (got == "") != want {
			t.Errorf("%s gave %q", text, got)
		}
		if got := readError(fmt.Sprintf("((x %s x) %s x) %s x", p, q, r)); got != "" {
			t.Errorf("%s in brackets gave %q", text, got)
		}
	}
}

func TestRefusalsSayWhatToWrite(t *testing.T) {
	for text, want := range map[string]string{
		"0.15 < x < 0.25":   "1:10: comparisons do not chain; write 0.15 < x && x < 0.25",
		"x & 1 == 0":        "write (x & 1) == 0 or x & (1 == 0)",
		"x > 0 && x+1 << 2": "write (x + 1) << 2 or x + (1 << 2)",
		"x * (1 << 4 - 1)":  "write (1 << 4) - 1 or 1 << (4 - 1)",
		"u > minus":         "1:5: C would turn minus into uint32, though it may be negative; write (long)(u) to keep the sign, or (uint)(minus) to wrap",
		"c * wide":          "turn c into uint64",
		"u / (x >> 1)":      "turn (x >> 1) into",
		"b ? min(x, 1) : u": "turn min(x, 1) into",
		"(uint)b > x":       "turn x into",
		"u < b - 1":         "turn b - 1 into",
		"u < -plus":         "turn -plus into",
		"u < b * -2":        "turn b * -2 into",
		"u == (int)wide":    "turn (int)wide into",
	} {
		if got := readError(text); !strings.Contains(got, want) {
			t.Errorf("%s gave %q, want %q", text, got, want)
		}
	}
	for _, text := range []string{
		"(long)(u) > minus", "u > (uint)(minus)", "u > plus", "u & x", "(uint)x + x", "u + b * 2", "u + (uchar)x * 2", "u + (x > 0)", "wide + i", "u < abs(x)", "u << x", "u * 0.5f + x",
	} {
		if got := readError(text); got != "" {
			t.Errorf("%s gave %q", text, got)
		}
	}
}

func TestErrorsNameWholeTypes(t *testing.T) {
	onEveryTarget(t, func(r *rig) {
		x := dirty[float32](r, 1)
		err := Map(r.ctx, r.e, x, "x ^ x", Each("x", x))
		if text := fmt.Sprint(err); err == nil || strings.Count(text, "(") != strings.Count(text, ")") {
			r.Errorf("got %v", err)
		}
		if err := Map(r.ctx, r.e, x, "1", Value("long", int64(1))); !strings.Contains(fmt.Sprint(err), "variable long:1") {
			r.Errorf("got %v for a variable with a type's name", err)
		}
	})
}
