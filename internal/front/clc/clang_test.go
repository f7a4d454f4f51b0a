package clc_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/front/clc"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

var (
	mutantCount = flag.Int("clang.mutants", 100, "how many mutants to compare with clang at each version")
	mutantSeed  = flag.Uint64("clang.seed", 1, "the seed of the mutants")
	mutantFiles = flag.String("clang.files", "../../../bench/*/*.cl testdata/run/*.cl lib/testdata/*.cl ../spirv/testdata/*.cl",
		"patterns for the files to mutate")
)

// crashed stands for the error of a text on which clang crashed, and so gave no verdict.
const crashed = "clang crashed"

// clangErrors returns clang's first error in each text, or "". One process takes them all.
func clangErrors(t *testing.T, std string, texts []string) []string {
	clang, dir := testenv.Tool(t, "clang-15"), t.TempDir()
	resources, err := exec.Command(clang, "-print-resource-dir").Output()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(clang, "-cc1", "-triple", "spir64", "-fsyntax-only", "-fno-caret-diagnostics", "-fno-spell-checking",
		"-Werror=incompatible-pointer-types", "-Werror=implicit-int", // which clang 16 made errors
		"-cl-std=CL"+std, "-finclude-default-header", "-fdeclare-opencl-builtins",
		"-internal-isystem", filepath.Join(strings.TrimSpace(string(resources)), "include"), "-x", "cl")
	cmd.Dir = dir
	// The last text is wrong, which shows that clang got to the end.
	for i, text := range append(slices.Clip(texts), "#error last") {
		name := fmt.Sprintf("%d.cl", i)
		testenv.WriteFile(t, filepath.Join(dir, name), text)
		cmd.Args = append(cmd.Args, name)
	}
	out, _ := cmd.CombinedOutput()
	found := make([]string, len(texts)+1)
	for _, m := range regexp.MustCompile(`(?m)^(\d+)\.cl:.*error: (.*)`).FindAllStringSubmatch(string(out), -1) {
		if i, _ := strconv.Atoi(m[1]); found[i] == "" {
			found[i] = m[2]
		}
	}
	if m := regexp.MustCompile(`(?m)^1\.\s+(\d+)\.cl:`).FindSubmatch(out); m != nil { // from a stack dump
		i, _ := strconv.Atoi(string(m[1]))
		return slices.Concat(found[:i], []string{crashed}, clangErrors(t, std, texts[i+1:]))
	}
	if found[len(texts)] != "last" {
		t.Fatalf("clang stopped early:\n%s", out[max(0, len(out)-2000):])
	}
	return found[:len(texts)]
}

// firstError returns this compiler's first error in a text, or "".
func firstError(flags, text string) string {
	var o clc.Options
	if err := o.Parse(flags); err != nil {
		return err.Error()
	}
	_, err := clc.Compile("k.cl", text, o)
	failed, ok := errors.AsType[*lang.BuildError](err)
	if !ok {
		return ""
	}
	isError := func(d lang.Diagnostic) bool { return d.Severity == "error" }
	return failed.Diagnostics[slices.IndexFunc(failed.Diagnostics, isError)].Message
}

// ownChoices are the errors that the manual gives for programs which clang takes.
var ownChoices = regexp.MustCompile(`recursion is not allowed|never defined|exceeds the limit|is not supported`)

// disagreement says how this compiler is at odds with clang's verdict, or returns "".
// It may warn of more than clang refuses, but not that drivers refuse it.
func disagreement(std, text, clangs string) string {
	flags := "-pedantic-errors -cl-std=CL" + std
	if clangs != "" && clangs != crashed && firstError("-Werror "+flags, text) == "" {
		return "only clang refuses: " + clangs
	}
	if ours := firstError(flags, text); clangs == "" && ours != "" && !ownChoices.MatchString(ours) {
		return "only cleat refuses: " + ours
	}
	return ""
}

// kindred has a line for each set of tokens that may stand in each other's place.
const kindred = `void bool char uchar short int uint long ulong size_t intptr_t half float double int2 int4 uint4 uchar4 float2 float3 float4 half4 event_t sampler_t image2d_t atomic_int
global local constant private generic __global __local __constant const volatile restrict static extern inline register auto typedef kernel __kernel read_only write_only read_write unsigned long
+ - * / % << >> & | ^ < > <= >= == != && || , = += -= *= /= %= <<= |= &=
++ -- ! ~ - * & sizeof
0 1 2 4 -1 1u 1L 1LL 0.0f 1.0f 0.5 1.0h 'a' "s" true NULL {0} {} main
x y z w r xy rgb xyzw s0 s01 lo hi even
if while switch return break continue else do default: struct union enum
min max clamp abs fabs sqrt dot select mad popcount ctz any barrier work_group_barrier work_group_reduce_add atomic_add atom_add atomic_load get_global_id get_local_linear_id vload4 convert_int as_int printf`

var (
	comments = regexp.MustCompile(`(?s)/\*.*?\*/|//[^\n]*`)
	tokens   = regexp.MustCompile(`(?m)^[ \t]*#(?:.*\\\n)*.*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\.?\d(?:[eEpP][-+]|[\w.])*|\w+|\.\.\.|->|\+\+|--|&&|\|\||(?:<<|>>|[-+*/%&|^<>=!])=?|\S`)
)

// mutate changes one token of a text outside its directives, and also returns the changed line.
func mutate(r *rand.Rand, text string, spans [][]int) (mutant, line string) {
	pick := func(words []string) string { return words[r.IntN(len(words))] }
	token := func(i int) string { return text[spans[i][0]:spans[i][1]] }
	i := r.IntN(len(spans))
	old := token(i)
	var kin []string
	for set := range strings.Lines(kindred) {
		if words := strings.Fields(set); slices.Contains(words, old) {
			kin = append(kin, words...)
		}
	}
	// A nearby token is likely to be in scope.
	near := token(min(max(i+r.IntN(41)-20, 0), len(spans)-1))
	stranger := pick(strings.Fields(kindred))
	changes := []string{"", near, near, stranger, stranger + " " + old, "(" + old + ")"}
	if kin != nil && r.IntN(3) > 0 {
		changes = []string{pick(kin)}
	}
	before, after := text[:spans[i][0]]+" "+pick(changes)+" ", text[spans[i][1]:]
	rest, _, _ := strings.Cut(after, "\n")
	return before + after, before[strings.LastIndex(before, "\n")+1:] + "«was " + old + "»" + rest
}

// originals returns the files to mutate that both compilers take at a version, each as one text.
// Assembly is left out, since this compiler does not look into it.
func originals(t *testing.T, std string) (valid []string) {
	include := regexp.MustCompile(`(?m)^#include "(.*)"`)
	var texts []string
	for pattern := range strings.FieldsSeq(*mutantFiles) {
		for _, path := range glob(t, pattern) {
			text := include.ReplaceAllStringFunc(readFile(t, path), func(line string) string {
				header, _ := os.ReadFile(filepath.Join(filepath.Dir(path), include.FindStringSubmatch(line)[1]))
				return string(header)
			})
			if text = comments.ReplaceAllString(text, " "); !strings.Contains(text, "__asm") && firstError("-Werror -cl-std=CL"+std, text) == "" {
				texts = append(texts, text)
			}
		}
	}
	for i, clangs := range clangErrors(t, std, texts) {
		if clangs == "" {
			valid = append(valid, texts[i])
		}
	}
	return valid
}

func TestMutantsAreJudgedAsByClang(t *testing.T) {
	for n, std := range []string{"1.2", "2.0", "3.0"} {
		t.Run(std, func(t *testing.T) {
			r, texts := rand.New(rand.NewPCG(*mutantSeed, uint64(n))), originals(t, std)
			var mutants, lines []string
			for _, text := range texts {
				spans := slices.DeleteFunc(tokens.FindAllStringIndex(text, -1), func(s []int) bool {
					return strings.Contains(text[s[0]:s[1]], "#")
				})
				// Most mutants are plainly wrong, so three in four of those kept must build here.
				for kept, tries := 0, 0; kept*len(texts) < *mutantCount && len(spans) > 0 && tries < 50*(kept+1); tries++ {
					mutant, line := mutate(r, text, spans)
					if len(mutants)%4 == 3 || firstError("-cl-std=CL"+std, mutant) == "" {
						mutants, lines, kept = append(mutants, mutant), append(lines, line), kept+1
					}
				}
			}
			refused := 0
			for i, clangs := range clangErrors(t, std, mutants) {
				if d := disagreement(std, mutants[i], clangs); d != "" {
					t.Errorf("%s\n\t%s", d, lines[i])
				}
				if clangs != "" {
					refused++
				}
			}
			t.Logf("clang refused %d of %d mutants of %d files", refused, len(mutants), len(texts))
			if refused == 0 || refused == len(mutants) {
				t.Error("the mutants must be of both sorts")
			}
		})
	}
}
