package algo

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// inFloat64 are the expressions that need float64 although their variables do not.
var inFloat64 = []string{"x == 7 * t", "(double)x <= 0.1", "x * 0.5", "fmod(x, 10)"}

// maps checks expressions over x against Go's. They share one build, each giving
// a stretch of the output.
func maps[D, T Number](r *rig, x []T, cases map[string]func(x T) D, vars ...Var) {
	r.Helper()
	if typeOf[T]().double() && !r.e.info.Has("cl_khr_fp64") {
		return
	}
	var text strings.Builder
	var names []string
	var xs []T
	for expression := range cases {
		if slices.Contains(inFloat64, expression) && !r.e.info.Has("cl_khr_fp64") {
			continue
		}
		names, xs = append(names, expression), append(xs, x...)
		fmt.Fprintf(&text, "i < %d ? (%s)(%s) : ", len(xs), typeOf[D]().name, expression)
	}
	dst := dirty[D](r, len(xs))
	r.check(Map(r.ctx, r.e, dst, text.String()+"0", append(vars, Each("x", upload(r, xs)))...))
	for i, got := range download(r, dst) {
		name := names[i/len(x)]
		if want := cases[name](xs[i]); !sameValue(got, want) {
			r.Errorf("%s is %v for %T(%[3]v), want %v", name, got, xs[i], want)
		}
	}
}

func is[T Number](b bool) T { return T(oneIf(b)) }

func TestLiteralsAreAsInGo(t *testing.T) {
	onEveryTarget(t, func(r *rig) {
		type f32 = float32
		maps(r, []f32{0.1, 0.3, 0.7, -3, 16777216, math.Pi}, map[string]func(f32) f32{
			"x <= 0.1":                  func(x f32) f32 { return is[f32](x <= 0.1) },
			"0.1 + 0.2 == x":            func(x f32) f32 { return is[f32](x == 0.1+0.2) },
			"-x < -(.3)":                func(x f32) f32 { return is[f32](-x < -.3) },
			"x == (x < .5 ? 0.1 : 0.7)": func(x f32) f32 { return is[f32](x == 0.1 || x == 0.7) },
			"fabs(x) >= 7e-1":           func(x f32) f32 { return is[f32](max(x, -x) >= 0.7) },
			"x == M_PI":                 func(x f32) f32 { return is[f32](x == math.Pi) },
			"x * 1.1 + 0x1.8p-1":        func(x f32) f32 { return f32(x*1.1) + 0.75 },
			"x + 1/2 + 1/2. + 010":      func(x f32) f32 { return x + 0.5 + 8 },
			"clamp(x, 0, 0.3)":          func(x f32) f32 { return min(max(x, 0), 0.3) },
			"ldexp(max(1, x), 2)":       func(x f32) f32 { return 4 * max(1, x) },
			"x * floor(5 / 2.0)":        func(x f32) f32 { return x * 2 },
			"copysign(x, -0.0)":         func(x f32) f32 { return -max(x, -x) },
			"((float2)(x, 0.1) * .1).y": func(f32) f32 { return f32(0.1) * f32(0.1) },
			"(double)x <= 0.1":          func(x f32) f32 { return is[f32](float64(x) <= 0.1) },
			"x * sizeof(short) - 1":     func(x f32) f32 { return 2*x - 1 },
			"x <= t":                    func(x f32) f32 { return is[f32](x <= 0.1) },
			"x == 7 * t":                func(x f32) f32 { return is[f32](x == 0.7) },
			"fmin(x, t) == 0.1":         func(x f32) f32 { return is[f32](min(x, 0.1) == 0.1) },
		}, Value("t", 0.1))
		maps(r, []float64{0.1, float64(f32(0.1))}, map[string]func(float64) f32{
			"x == 0.1 && s == 0.1": func(x float64) f32 { return is[f32](x == 0.1) },
			"x == t":               func(x float64) f32 { return is[f32](x == 0.1) },
			"max(x, s) == s":       func(float64) f32 { return 1 },
		}, Value("s", f32(0.1)), Value("t", 0.1))
		maps(r, []uint8{0, 5, 250}, map[string]func(uint8) f32{
			"x / 255.0":           func(x uint8) f32 { return f32(x) / 255 },
			"add_sat(x, 10)":      func(x uint8) f32 { return min(f32(x)+10, 255) },
			"min(x + 10, 255)":    func(x uint8) f32 { return min(f32(x)+10, 255) },
			"max(x, 0.5)":         func(x uint8) f32 { return max(f32(x), 0.5) },
			"select(x, 1, x > 5)": func(x uint8) f32 { return f32(max(x%250, x/250)) },
			"x < 300 && x > -1":   func(uint8) f32 { return 1 },
		})
		maps(r, []uint32{0, 7, math.MaxUint32}, map[string]func(uint32) uint32{
			"x * 2654435761 >> 16": func(x uint32) uint32 { return x * 2654435761 >> 16 },
			"x & ~0xf | (0xe+1)":   func(x uint32) uint32 { return x | 15 },
			"x * 0.5":              func(x uint32) uint32 { return x / 2 },
			"x < 5_000_000_000":    func(uint32) uint32 { return 1 },
			"fmod(x, 10)":          func(x uint32) uint32 { return x % 10 },
			"min(x, INT_MAX)":      func(x uint32) uint32 { return min(x, math.MaxInt32) },
			"rotate(x, 4)":         func(x uint32) uint32 { return x<<4 | x>>28 },
		})
		maps(r, []int64{40, 1e18 + 1, math.MinInt64}, map[string]func(int64) int64{
			"x > 1e18":                    func(x int64) int64 { return is[int64](x > 1e18) },
			"x == -9223372036854775808":   func(x int64) int64 { return is[int64](x == math.MinInt64) },
			"x % (1 << 40)":               func(x int64) int64 { return x % (1 << 40) },
			"1 << (x & 63)":               func(x int64) int64 { return 1 << (x & 63) },
			"max(x, -100000 * 100000)":    func(x int64) int64 { return max(x, -100000*100000) },
			"x & 0x8000000000000000 | 01": func(x int64) int64 { return x&math.MinInt64 | 1 },
		})
	})
}

func TestLiteralsInFilterAndOp(t *testing.T) {
	onEveryTarget(t, func(r *rig) {
		x, dst := upload(r, []float32{0.1, 0.3, 0.7}), dirty[float32](r, 3)
		expectOne(r, "Filter's count", 3, int64(must(Filter(r.ctx, r.e, dst, x, "x <= 0.1 || x >= t", Value("t", 0.7)))), 2)
		op := Op[float32]{Expr: "a == 0.3 || b == 0.3 ? 0.3 : max(a, b)"}
		expectOne(r, "Reduce", 3, must(Reduce(r.ctx, r.e, x, op)), 0.3)
	})
}

func TestFloat32NeedsNoFloat64(t *testing.T) {
	r := onBuiltin(t)
	r.e.info.Extensions = nil
	x := upload(r, []float32{3})
	vars := []Var{Each("x", x), Value("a", 0.1)}
	r.check(Map(r.ctx, r.e, x, "a*x + 0.5*i + sqrt(4)", vars...))
	expect(r, "Map", download(r, x), []float32{float32(float32(0.1)*3) + 2}, equal)
	if vars[1].typ != cDouble {
		t.Error("the caller's variable was changed")
	}
	n := dirty[int32](r, 1)
	if err := Map(r.ctx, r.e, n, "n * 0.1", Each("n", n)); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("got %v where other devices compute in float64", err)
	}
}

func TestDoubtfulExpressionsAreRefused(t *testing.T) {
	r := onBuiltin(t)
	u, l, f := dirty[uint32](r, 1), dirty[int64](r, 1), dirty[float32](r, 1)
	integers := []Var{Each("u", u), Each("l", l), Each("n", dirty[int32](r, 1)), Each("b", dirty[uint8](r, 1))}
	for text, column := range map[string]int{
		"u*0,5": 4, "(u, 5)": 3, "max(u, (0,5))": 10, "u ? 1,5 : 2": 6, "(int)(u, 1)": 8, "u = 1": 3, "u ? 1": 6, "u 1": 3,
		"u > -1": 5, "u / -2": 5, "n == 0xffffffff": 6, "l < 1 << 63": 5, "add_sat(b, 300)": 12, "-1": 1, "u ? 0.5 : 1": 5,
		"u / 2.0": 3, "(u + 1.0) / 2": 11, "l + 1e3": 5, "u + 1/0": 6, "08": 1, "1e": 1, "1 << 9999": 3, "1e999999999999": 1,
		"max(u, n)": 1, "add_sat(b, n)": 1, "0.5 * 2 * u + max(u, 1) +\n1 + typo": 5, "-" + strings.Repeat("(", 2000) + "u" + strings.Repeat(")", 2000): 1001,
	} {
		r.errorAt(Map(r.ctx, r.e, u, text, integers...), 1+strings.Count(text, "\n"), column)
	}
	r.errorAt(second(Filter(r.ctx, r.e, dirty[float32](r, 1), f, "x < 0,5")), 1, 6)
	r.errorAt(second(Reduce(r.ctx, r.e, f, Op[float32]{Expr: "a, b"})), 1, 2)
	r.errorAt(Map(r.ctx, r.e, f, "x * 1e39", Each("x", f)), 1, 5)
	r.errorAt(Map(r.ctx, r.e, f, "x * t", Each("x", f), Value("t", 1e-60)), 1, 5)
	r.errorAt(Map(r.ctx, r.e, f, "2 * abs(x)", Each("x", f)), 1, 5)
}

// Whatever the text, the result is an error or balanced code, and never a panic.
func TestAnyTokensAreRead(t *testing.T) {
	r := onBuiltin(t)
	r.rnd = rand.New(rand.NewPCG(5, 6))
	tokens := strings.Fields(`x n t i 0 1 -1 0.5 2.0 1e40 0xffffffff 1u .5f 'a' M_PI ( ( ) ) [ ] , ? : + - * / % << >> & ~ ! < == &&
		max( select( sqrt( ldexp( as_int( (float2) (int) sizeof .x`)
	for range 20_000 {
		words := tabulate(1+r.rnd.IntN(8), func(int) string { return tokens[r.rnd.IntN(len(tokens))] })
		c := &call{Engine: New(nil)}
		code := c.function(strings.Join(words, " "), scope{vars: []Var{{name: "x", typ: cFloat}, {name: "n", typ: cUint}, Value("t", 0.1)}})
		if strings.Count(code.text, "(") != strings.Count(code.text, ")") || (c.err == nil) == (code.text == "") {
			t.Fatalf("%s gave %q, %v", words, code.text, c.err)
		}
	}
}
