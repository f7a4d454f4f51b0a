package conformance

import (
	"errors"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/store/bundled"
	. "github.com/cleat-go/cleat/internal/test/expect"
	"github.com/cleat-go/cleat/internal/tool/aot"
)

// includeSources returns k.cl among some headers, as files and as a bundle that was
// built with the defines, each NAME=VALUE.
func (r *rig) includeSources(text string, defines ...string) (plain, held cleat.Source) {
	files := map[string]string{
		"k.cl": text + "\nkernel void k(global int *out) { *out = V; }",
		"a.h":  "#define V 1", "b.h": "#define V 2", "str.h": "#define S_(x) #x\n#define S(x) S_(x)\n#define CAT(x, y) x##y",
		"default.h": "#ifndef H\n#define H \"a.h\"\n#endif",
		"guarded.h": "#ifndef G\n#define G\n#define H \"a.h\"\n#endif",
		"open.h":    "#pragma once\n#if 1\n#define V 1", "closed.h": "#define V 1\n#endif", "else.h": "#define V 1\n#else",
	}
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	built := bundled.Options{}.ForBuild()
	for _, d := range defines {
		name, value, _ := strings.Cut(d, "=")
		Check(r, built.Define(name, value))
	}
	p, _, err := aot.Prepare(r.ctx, fsys, "k.cl", fsys["k.cl"].Data, nil, bundled.Options{Defines: built.Defines})
	Check(r, err)
	return cleat.Files(files, "k.cl"), cleat.Bytes("k.cleat", Must(p.Bytes()))
}

func TestDefinesThatChooseABundlesFiles(t *testing.T) {
	const (
		str      = "#include \"str.h\"\n"
		fallback = str + "#ifndef N\n#define N a\n#endif\n#include S(N.h)"
		has      = "#if __has_include(H)\n#define V 1\n#endif"
		chosen   = "#if M == 1\n#define H \"a.h\"\n#else\n#define H \"b.h\"\n#endif\n#include H"
	)
	onEveryDevice(t, func(r *rig) {
		for _, c := range []struct {
			text    string
			built   string
			given   cleat.BuildOption
			want    int32
			refused string
		}{
			{"#include H", `H="a.h"`, cleat.Define("H", `"a.h"`), 1, ""},
			{"#include H", `H="a.h"`, cleat.Define("H", `"b.h"`), 0, `-D H="b.h"`},
			{"#include H", `H="a.h"`, cleat.DriverFlags("-U", "H"), 0, "-U H"},
			{"#define I H\n#include I", `H="a.h"`, cleat.Define("H", `"b.h"`), 0, "-D H="},
			{str + "#include CAT(H, 1)", `H1="a.h"`, cleat.Define("H1", `"b.h"`), 0, "-D H1="},
			{str + "#include S(a.h)", "X=1", cleat.Define("a", "b"), 0, "-D a=b"},
			{str + "#include S(a.h)", "X=1", cleat.DriverFlags("-Da=b"), 0, "-D a=b"},
			{str + "#include S_(a.h)", "X=1", cleat.Define("a", "b"), 1, ""},
			{has, `H="a.h"`, cleat.Define("H", `"c.h"`), 0, "-D H="},
			{fallback, "X=1", cleat.Define("N", "a"), 1, ""},
			{fallback, "X=1", cleat.DriverFlags("-DN=a"), 1, ""},
			{fallback, "X=1", cleat.Define("N", "b"), 0, "-D N=b"},
			{fallback, "N=b", cleat.Define("X", "1"), 2, ""},
			{fallback, "N=b", cleat.Define("N", "a"), 1, ""},
			{fallback, "N=b", cleat.DriverFlags("-DN=a"), 0, "-D N=a"},
			{chosen, "M=1", cleat.Define("M", "2"), 2, ""},
			{"#include \"default.h\"\n#include H", `H="b.h"`, cleat.Define("X", "1"), 2, ""},
			{"#include \"default.h\"\n#include H", "X=1", cleat.Define("H", `"b.h"`), 0, "-D H="},
			{"#include \"guarded.h\"\n#include H", "X=1", cleat.Define("G", "1"), 0, "-D G=1"},
		} {
			_, held := r.includeSources(c.text, c.built)
			if c.refused == "" {
				Equal(r, r.result(held, 1, c.given), c.want)
				continue
			}
			_, err := r.dev.Compile(r.ctx, held, c.given)
			Refused(r, err, c.refused)
			Refused(r, err, "rebuild the bundle")
		}
	})
}

func TestIncludeErrorsAreWhereTheyWereWritten(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		for text, want := range map[string]string{
			`#include "open.h"`:                     "open.h:2:2: unterminated conditional directive",
			"#if 1\n#include \"closed.h\"\n#endif":  "closed.h:2:2: #endif without #if",
			"#if 1\n#include \"else.h\"\n#endif":    "else.h:2:2: #else without #if",
			"#include \"a.h\"\n#include \"none.h\"": "k.cl:2:10: 'none.h' file not found",
		} {
			plain, held := r.includeSources(text)
			for i, src := range []cleat.Source{plain, held} {
				_, err := r.dev.Compile(r.ctx, src)
				Refused(r, err, want)
				failed, _ := errors.AsType[*cleat.BuildError](err)
				if i == 0 && failed != nil && strings.Contains(failed.Log, "#error") {
					r.Errorf("the log quotes a line that is not the user's:\n%s", failed.Log)
				}
			}
		}
		// A header that is not reached may be broken.
		plain, _ := r.includeSources("#if 0\n#include \"open.h\"\n#endif\n#include \"b.h\"")
		Equal(r, r.result(plain, 1), 2)
	})
}
