package conformance

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

func files(nameAndText ...string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for i := 0; i < len(nameAndText); i += 2 {
		fsys[nameAndText[i]] = &fstest.MapFile{Data: []byte(nameAndText[i+1])}
	}
	return fsys
}

// result builds a source and returns the n ints that its kernel k writes.
func (r *rig) result(src cleat.Source, n int, options ...cleat.BuildOption) []int32 {
	r.Helper()
	p, err := r.dev.Compile(r.ctx, src, options...)
	if err != nil {
		r.Fatalf("%+v", err)
	}
	out := make([]int32, n)
	r.run(Must(p.Kernel("k")), cleat.Grid(1), out)
	return out
}

func (r *rig) buildError(src cleat.Source) *cleat.BuildError {
	r.Helper()
	err := Second(r.dev.Compile(r.ctx, src))
	e, ok := errors.AsType[*cleat.BuildError](err)
	if !ok {
		r.Fatalf("got %v, want a *BuildError", err)
	}
	return e
}

func TestKernelNames(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		p := r.program(`int helper(void) { return 1; } kernel void zeta(void) {} kernel void alpha(void) {}`)
		Equal(r, p.KernelNames(), "alpha", "zeta")
		Refused(r, Second(p.Kernel("helper")), `"helper"`, "alpha, zeta")
		r.run(Must(p.Kernel("zeta")), cleat.Grid(1))
	})
}

func TestKernelWithoutParameters(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k, v := r.kernel("kernel void idle(void) {}\n"+addSource), []int32{1}
		r.run(k, cleat.Grid(1), v, 1)
		Equal(r, v, 2)
		Refused(r, k.Run(r.ctx, cleat.Grid(1), 1, 1), "parameter v is global int*")
	})
}

func TestProgramWithoutKernels(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		Equal(r, r.program("").KernelNames())
		Refused(r, Second(r.program("int helper(void) { return 1; }").Kernel("k")), "has none")
	})
}

func TestBuildErrors(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		e := r.buildError(cleat.Bytes("my kernel.cl", []byte("kernel void k(global int *v) {\n\tv[0] = one;\n\tv[1] = two;\n}")))
		Refused(r, e, "my kernel.cl:2:9: ", "one", "(and 1 more)")
		if full := fmt.Sprintf("%+v", e); !strings.Contains(e.Log, "two") || !strings.Contains(full, strings.TrimSpace(e.Log)) {
			r.Errorf("the log is missing from %q", full)
		}

		fsys := files(
			"a/in header.cl", "\n#include \"../lib/bad.h\"\n",
			"lib/bad.h", "// 1\n\nint f(void) { return nothing; }\n",
			"a/after.cl", "#if 0\n#include \"../lib/bad.h\"\n#endif\n#include \"good.h\" /* 4\n5 */\nint f(void) { return nothing; }",
			"a/good.h", "// 1\n// 2\n// 3",
			"missing.cl", "\n\n#include \"absent.h\"\n",
		)
		Refused(r, r.buildError(cleat.File(fsys, "a/in header.cl")), "lib/bad.h:3:22: ", "nothing")
		Refused(r, r.buildError(cleat.File(fsys, "a/after.cl")), "a/after.cl:6:22: ")
		Refused(r, r.buildError(cleat.File(fsys, "missing.cl")), "missing.cl:3:", "absent.h")
		Refused(r, Second(r.dev.Compile(r.ctx, cleat.File(files("loop.cl", `#include "loop.cl"`), "loop.cl"))), "loop.cl")
	})
}

func TestSourcesThatAreNotText(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		compile := func(src cleat.Source) error { return Second(r.dev.Compile(r.ctx, src)) }
		Is(r, compile(cleat.File(files(), "absent.cl")), fs.ErrNotExist)
		Refused(r, compile(cleat.File(nil, "a.cl")), "a.cl", "nil")
		Refused(r, compile(cleat.Bytes("a.cl", []byte("\xff\xfek\x00"))), "a.cl", "UTF-16")
		Refused(r, compile(cleat.Bytes("a.png", []byte("\x89PNG\x00\x00\x0d"))), "a.png", "not OpenCL C")
		// A module's header alone has no kernels, which some drivers accept.
		Refused(r, compile(cleat.Bytes("a.spv", []byte("\x03\x02\x23\x07\x00\x00\x01\x00\x00\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00"))), "truncated")
	})
}

func TestIncludes(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		fsys := files(
			"src/main.cl", `#include "near.h"
				#include <far.h>
				#include "once.h"
				#include "../src/once.h"
				#ifdef NEVER
				#include "absent.h"
				#endif
				// #include "absent.h"
				/*
				#include "absent.h"
				*/
				#define NAMED "root.h"
				#include NAMED
				kernel void k(global int *out) {
					out[0] = near(); out[1] = far(); out[2] = once(); out[3] = ROOT;
				#define X(n) out[4] += n;
				#include "list.h"
				#include "list.h"
					out[5] = __LINE__;
				}`,
			"src/near.h", "#ifndef NEAR\n#define NEAR\n#include \"far.h\"\nint near(void) { return 1; }\n#endif",
			"vendor/far.h", "#ifndef FAR\n#define FAR\n#include \"../src/near.h\"\nint far(void) { return 2; }\n#endif",
			"src/once.h", "#pragma once\nint once(void) { return 3; }",
			"src/list.h", "X(10) X(20)",
			"root.h", "#define ROOT 4",
			"near.h", "#error the file beside the source comes first",
		)
		Equal(r, r.result(cleat.File(fsys, "src/main.cl"), 6, cleat.IncludeDir("vendor")), 1, 2, 3, 4, 60, 19)
	})
}

func TestUntidyFiles(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		const bom = "\xef\xbb\xbf"
		root := r.TempDir()
		Check(r, os.CopyFS(root, files(
			"mes noyaux é/main.cl", bom+"// caf\xe9\r\n#include \"my header.h\"\r\nkernel void k(global int *out) {\r\n*out = VALUE + __LINE__; }",
			"my includes/my header.h", bom+"#define VALUE \\\r\n 10 // no newline",
		)))
		Equal(r, r.result(cleat.File(os.DirFS(filepath.Clean(root)), "mes noyaux é/main.cl"), 1, cleat.IncludeDir("my includes")), 14)
	})
}

func TestDefines(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		const source = `kernel void k(global int *out) {
			out[0] = 1-NEGATIVE; out[1] = sizeof(LEAST); out[2] = LEAST; out[3] = (int)(5 / WHOLE * 2); out[4] = as_int(TENTH);
			out[5] = YES + NO; out[6] = TOKENS; out[7] = UNSIGNED > -1; out[8] = BIG >> 60; out[9] = sizeof(TEXT);
			out[10] = isinf(HUGE) && HUGE < 0; out[11] = TWICE; out[12] = as_int(TINY);
		}`
		got := r.result(cleat.Text(source), 13,
			cleat.Define("NEGATIVE", -2), cleat.Define("LEAST", int32(math.MinInt32)), cleat.Define("WHOLE", float32(2)),
			cleat.Define("TENTH", float32(0.1)), cleat.Define("YES", true), cleat.Define("NO", false),
			cleat.Define("TOKENS", "(1 + /* -w */ 2)"), cleat.Define("UNSIGNED", uint32(1)), cleat.Define("BIG", uint64(math.MaxUint64)),
			cleat.Define("TEXT", `"a \" -DYES=0"`), cleat.Define("HUGE", float32(math.Inf(-1))),
			cleat.Define("TWICE", 1), cleat.Define("TWICE", 2), cleat.Define("TINY", float32(0x1p-100)))
		Equal(r, got, 3, 4, math.MinInt32, 5, int32(math.Float32bits(0.1)), 1, 3, 0, 15, 12, 1, 2, int32(math.Float32bits(0x1p-100)))

		if r.info.Has("cl_khr_fp64") {
			const source = `kernel void k(global int *out) { out[0] = sizeof(TWO); vstore2(as_int2(THIRD), 0, out + 1); }`
			bits := math.Float64bits(1.0 / 3)
			Equal(r, r.result(cleat.Text(source), 3, cleat.Define("TWO", 2.0), cleat.Define("THIRD", 1.0/3)), 8, int32(bits), int32(bits>>32))
		}
	})
}

func TestBadOptions(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		for word, option := range map[string]cleat.BuildOption{
			"identifier":  cleat.Define("A -w", 1),
			"one line":    cleat.Define("A", "1\n#define B"),
			"backslash":   cleat.Define("A", `1 \ `),
			"comment":     cleat.Define("A", "1 /* 2"),
			"quote":       cleat.Define("A", `"1`),
			"[]int":       cleat.Define("A", []int{1}),
			"<nil>":       cleat.Define("A", nil),
			"file system": cleat.IncludeDir("../up"),
			"1.2 -w":      cleat.Standard("1.2 -w"),
		} {
			Refused(r, Second(r.dev.Compile(r.ctx, cleat.Text(addSource), option)), word)
		}
	})
}

func TestLanguageOptions(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		src := cleat.Text(`kernel void k(global int *out) {
			out[0] = __OPENCL_C_VERSION__;
			#ifdef __FAST_RELAXED_MATH__
			out[1] = 1;
			#endif
		}`)
		Equal(r, r.result(src, 2, cleat.Standard("1.2")), 120, 0)
		if !r.simulated() { // Oclgrind drops the flag
			Equal(r, r.result(src, 2, cleat.Standard("1.2"), cleat.FastMath()), 120, 1)
		}
	})
}

func TestHasIncludeSeesTheSourcesFiles(t *testing.T) {
	files := map[string]string{"src/near.h": "", "inc/far.h": "", "src/k.cl": `
		#define NEAR "near.h"
		#if defined(__has_include) && __has_include("near.h") && __has_include(NEAR) && __has_include(<far.h>)
		#if !__has_include("absent.h") /* two
			lines */ && !__has_include(<absent.h>)
		kernel void k(global int *v) { *v = __LINE__; }
		#endif
		#endif`}
	onEveryDevice(t, func(r *rig) {
		p, v := Must(r.dev.Compile(r.ctx, cleat.Files(files, "src/k.cl"), cleat.IncludeDir("inc"))), []int32{0}
		r.run(Must(p.Kernel("k")), cleat.Grid(1), v)
		Equal(r, v, 6)
	})
}

func TestComputedIncludes(t *testing.T) {
	const kernel = "\nkernel void k(global int *out) { out[0] = VALUE; out[1] = __LINE__; }"
	onEveryDevice(t, func(r *rig) {
		own := int32(1) // cleat's compiler alone takes the first branch
		if r.info.Kind != cleat.Builtin {
			own = 2
		}
		for _, c := range []struct {
			text   string
			option cleat.BuildOption
			want   int32
		}{
			{"#define TEXT(x) #x\n#define PATH(x) TEXT(x)\n#include PATH(DIR/two.h)", cleat.Define("DIR", "lib"), 2},
			{"#include PATH(one)", cleat.Define("PATH(name)", "<lib/name.h>"), 1},
			{"#ifdef __CLEAT__\n#define H \"lib/one.h\"\n#else\n#define H \"/lib/two.h\"\n#endif\n#include H", nil, own},
			{"#ifndef H\n#define H \"lib/one.h\"\n#endif\n#include H", nil, 1},
			{"#ifndef H\n#define H \"lib/one.h\"\n#endif\n#include H", cleat.Define("H", `"lib/two.h"`), 2},
			{"#ifndef N\n#define N one\n#endif\n#define H <lib/N.h>\n#include H", cleat.DriverFlags("-DN=two"), 2},
			{"#if 1\n#define H \"lib/one.h\"\n#undef H\n#define H \"lib/two.h\"\n#include H\n#endif", nil, 2},
			{"#define VALUE TWICE(1, 2)", cleat.Define("TWICE(x, ...)", "(2 * (x))"), 2},
		} {
			fsys := files("k.cl", c.text+kernel, "lib/one.h", "#define VALUE 1", "lib/two.h", "#define VALUE 2")
			Equal(r, r.result(cleat.File(fsys, "k.cl"), 2, c.option), c.want, int32(strings.Count(c.text, "\n")+2))
		}
		for _, name := range []string{"F(", "F)", "F(x", "F(x) y", "F(1)", "F(,)", "F(..., x)", "F(x)(y)", "(x)", "F (x)"} {
			Refused(r, Second(r.dev.Compile(r.ctx, cleat.Text(""), cleat.Define(name, 1))), "not an identifier")
		}
	})
}
