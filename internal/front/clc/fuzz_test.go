package clc_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/front/clc"
	"github.com/cleat-go/cleat/internal/lang"
)

var mutants = flag.Int("mutants", 5000, "how many programs TestMutants tries")

// seeds returns the test programs, cut down to one kernel each.
func seeds(t testing.TB) (texts []string) {
	header := readFile(t, "testdata/run/check.h")
	kernel := regexp.MustCompile(`(?ms)^TEST.*?^}\n`)
	for _, path := range glob(t, "testdata/*/*.cl") {
		text := strings.Replace(readFile(t, path), `#include "check.h"`, header, 1)
		rest := kernel.ReplaceAllString(text, "")
		texts = append(texts, rest)
		for _, k := range kernel.FindAllString(text, -1) {
			texts = append(texts, rest+k)
		}
	}
	return append(texts, "#define F(a, ...) #a a ## __VA_ARGS__ __VA_OPT__(, a)\n#if defined F && __has_include(<x>) || '\\1' ? 1 : 2\n"+
		"#include \"x\"\n#elif 1\n#line 5 \"y\"\n#else\n#endif\n_Pragma(\"pack(1)\") F(1, 2) F(,)\n")
}

// survives fails unless a text gets either diagnostics or well-formed IR.
func survives(t *testing.T, text string) (valid bool) {
	defer func() {
		if r := recover(); r != nil {
			t.Fatalf("panic: %v\n%s\n%s", r, text, debug.Stack())
		}
	}()
	p, err := clc.Compile("k.cl", text, clc.Options{Macros: true, ReadFile: files(map[string]string{"x": "#pragma once\nint x;"})})
	if failed, ok := errors.AsType[*lang.BuildError](err); ok {
		if failed.Error() == "" || failed.Log == "" {
			t.Error("an error has no text")
		}
		return false
	}
	for i, k := range p.Kernels {
		if f, err := p.Lower(k, clc.LowerOptions{Uninitialised: (len(text)+i)%2 == 0}); err == nil {
			if err := f.Verify(); err != nil {
				t.Fatalf("%s: %v\n%s", k.Name, err, text)
			}
		}
	}
	return true
}

func FuzzCompile(f *testing.F) {
	for _, text := range seeds(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { survives(t, text) })
}

// TestMutants changes a few tokens of valid programs, which reaches the checker
// and lowering far more often than changing bytes does.
func TestMutants(t *testing.T) {
	token := regexp.MustCompile(`\s*(\w+|[-+<>=!&|#]+|"[^"\n]*"|\S)`)
	var programs [][]string
	for _, text := range seeds(t) {
		programs = append(programs, token.FindAllString(text, -1))
	}
	extra := strings.Fields("void bool half double event_t sampler_t image2d_t atomic_int float3 local global constant " +
		"static extern typedef const volatile kernel struct union enum sizeof return goto break continue (void) {} [] * & 0")
	isWord := regexp.MustCompile(`\w`).MatchString
	rng := rand.New(rand.NewPCG(3, uint64(*mutants)))
	for n := 0; n < *mutants; n++ {
		tokens := slices.Clone(programs[rng.IntN(len(programs))])
		for range 1 + rng.IntN(2) {
			i, j := rng.IntN(len(tokens)), rng.IntN(len(tokens))
			switch rng.IntN(6) {
			case 0:
				tokens[i] = ""
			case 1:
				tokens[i] += " " + extra[rng.IntN(len(extra))] + " "
			case 2:
				tokens[i] = " " + extra[rng.IntN(len(extra))] + " "
			case 3:
				tokens[i] += strings.Join(tokens[j:min(j+rng.IntN(8), len(tokens))], "")
			default:
				for j = min(i+rng.IntN(40), len(tokens)-1); j > 0 && isWord(tokens[i]) != isWord(tokens[j]); {
					j--
				}
				tokens[i] = " " + tokens[j]
			}
		}
		survives(t, strings.Join(tokens, ""))
	}
}

// TestEveryPairOfTypes puts each pair of types, fitting or not, in each kind of
// expression and declaration.
func TestEveryPairOfTypes(t *testing.T) {
	typeNames := strings.Split("void,bool,char,ulong,half,double,uchar3,half2,long2,sampler_t,event_t,image2d_t,atomic_int,"+
		"global void *,const int *,open *,record,empty,array,unsized,open,local int,constant record", ",")
	forms := strings.Split("a + b;a - b;a << b;a < b;a && b;a ? a : b;c ? a : b;1 ? a : b;a ?: b;a = b;a += b;a -= b;a >>= b;"+
		"a[b];(A)b;(A)(b, b);(A){b};(A){0}, (B){};A x = b;A x[] = {b, b};struct { A m@ B n@ } x = {a, b}, y = x;"+
		"const A x = (B)0@ x;static A x = (B)1@ x;*(A *)&b;*(A *)b = a;a++, !b;-a, *b;__builtin_astype(b, A);"+
		"switch (a) { case (B)1:@ };({ a@ }), g(b);A x@ x, sizeof(B)", ";")
	const frame = `typedef struct { bool b; half3 h; int *p; } record; typedef struct {} empty;
		typedef short array[3]; typedef int unsized[]; typedef struct open open;
		typedef %[1]s A; typedef %[2]s B; %[4]s
		kernel void k(int c, image2d_t image, global ulong *out) { %[3]s; }`
	operand := func(name, typeName string) string {
		switch typeName {
		case "image2d_t":
			return "image"
		case "sampler_t":
			return "((sampler_t)c)"
		}
		return "(*(" + name + " *)*out)"
	}
	a, b := regexp.MustCompile(`\ba\b`), regexp.MustCompile(`\bb\b`)
	valid := 0
	for _, x := range typeNames {
		for _, y := range typeNames {
			for _, form := range forms {
				body := b.ReplaceAllLiteralString(a.ReplaceAllLiteralString(form, operand("A", x)), operand("B", y))
				helper := ""
				if strings.Contains(form, "g(") {
					helper = "A g(B x) { return x; }"
				}
				if survives(t, fmt.Sprintf(frame, x, y, strings.ReplaceAll(body, "@", ";"), helper)) {
					valid++
				}
			}
		}
	}
	if t.Logf("%d were valid", valid); valid < 2000 {
		t.Error("too few reached lowering")
	}
}
