package clc_test

import (
	"errors"
	"flag"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/clc"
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
func survives(t *testing.T, text string) {
	p, err := clc.Compile("k.cl", text, clc.Options{Macros: true, ReadFile: files(map[string]string{"x": "#pragma once\nint x;"})})
	if failed, ok := errors.AsType[*clc.Error](err); ok {
		if failed.Error() == "" || failed.Log() == "" {
			t.Error("an error has no text")
		}
		return
	}
	for i, k := range p.Kernels {
		if f, err := p.Lower(k, clc.LowerOptions{Uninitialised: (len(text)+i)%2 == 0}); err == nil {
			if err := f.Verify(); err != nil {
				t.Errorf("%s: %v", k.Name, err)
			}
		}
	}
}

func FuzzCompile(f *testing.F) {
	for _, text := range seeds(f) {
		f.Add(text)
	}
	f.Fuzz(survives)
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
	var text string
	defer func() {
		if r := recover(); r != nil || t.Failed() {
			t.Logf("the program:\n%s", text)
			if r != nil {
				panic(r)
			}
		}
	}()
	for n := 0; n < *mutants && !t.Failed(); n++ {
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
		text = strings.Join(tokens, "")
		survives(t, text)
	}
}
