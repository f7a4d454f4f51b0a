package conformance

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/store/bundled"
	. "github.com/cleat-go/cleat/internal/test/expect"
	"github.com/cleat-go/cleat/internal/tool/aot"
)

// The units use the same names for different things, and share a header.
var linkedFiles = fstest.MapFS{
	"shared.h": {Data: []byte(`#pragma once
typedef struct Pair { int a; float b; } Pair;
struct Hidden;
enum Side { LEFT = 1, RIGHT };
inline int twice(int x) { return 2 * x; }
inline int thrice(int x) { return 3 * x; }
Pair swapped(Pair p, enum Side side);
int peek(global struct Hidden *h);
global Pair *second(global Pair *pairs);
int __attribute__((overloadable)) size(int);
int __attribute__((overloadable)) size(float2);
extern constant int table[3];
extern constant Pair origin;
kernel void fill(global int *out, int x);
`)},
	"main.cl": {Data: []byte(`#include "shared.h"
#define N 1
typedef int T;
struct Own { char c; };
static T own(void) { return N + sizeof(struct Own); }
static constant int base = 10;
kernel void k(global int *out, global Pair *pairs) {
	Pair p = swapped(pairs[0], RIGHT);
	out[0] = own() + base;
	out[1] = p.a;
	out[2] = p.b;
	out[3] = peek((global struct Hidden *)pairs);
	out[4] = second(pairs)->a + origin.a;
	out[5] = table[1] + table[2];
	out[6] = twice(3) + thrice(SCALE);
	out[7] = size(1) + dot((char4)(1, 2, 3, 4), (char4)(1)) * size((float2)(0));
	fill(out + 8, 7);
}`)},
	"lib/other.cl": {Data: []byte("\ufeff" + strings.ReplaceAll(`#include "../shared.h"
#ifdef N
#error a macro of another unit
#endif
#define N 100
typedef float T;
struct Own { long l; };
struct Hidden { int first; };
static T own(void) { return N + sizeof(struct Own); }
static constant int base = 2000;
constant int table[] = {5, 60, 700};
constant Pair origin = {40, 0};
extern inline int thrice(int x);
Pair swapped(Pair p, enum Side side) { Pair q = {p.b, twice(p.a) + side}; return q; }
int peek(global struct Hidden *h) { return h->first; }
global Pair *second(global Pair *pairs) { return pairs + 1; }
int __attribute__((overloadable)) size(int x) { return 4; }
int __attribute__((overloadable)) size(float2 x) { return 8; }
kernel void fill(global int *out, int x) { out[0] = own() + base + x * SCALE; }
// no end of line`, "\n", "\r\n"))},
}

func linkedSource() cleat.Source {
	return cleat.Link(cleat.File(linkedFiles, "main.cl"), cleat.File(linkedFiles, "lib/other.cl"))
}

func checkLinked(r *rig, dev *cleat.Device, src cleat.Source, options ...cleat.BuildOption) {
	r.Helper()
	p, err := dev.Compile(r.ctx, src, options...)
	if err != nil {
		r.Fatalf("%+v", err)
	}
	defer p.Close()
	Equal(r, p.KernelNames(), "fill", "k")
	type pair struct {
		A int32
		B float32
	}
	k, out := Must(p.Kernel("k")), make([]int32, 9)
	defer k.Close()
	r.run(k, cleat.Grid(1), out, []pair{{3, 9}, {4, 0}})
	Equal(r, out, 12, 9, 8, 3, 44, 760, 12, 84, 2122)
	Refused(r, k.Run(r.ctx, cleat.Grid(1), out, []struct{ A, B, C int32 }{{}, {}}), "pairs")
}

func TestLink(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		// The second device finds a driver's binary on disk.
		cache := cleat.CacheDir(t.TempDir())
		for range 2 {
			dev := r.open(cache)
			checkLinked(r, dev, linkedSource(), cleat.Define("SCALE", 2))
			dev.Close()
		}
		checkLinked(r, r.dev, linkedSource(), cleat.Define("SCALE", 2), cleat.FastMath())
	})
}

func TestLinkArrayWithoutLength(t *testing.T) {
	src := cleat.Link(cleat.Text(`extern constant int table[];
		constant int *constant last = &table[2];
		kernel void k(global int *out) { *out = table[1] + *last; }`),
		cleat.Bytes("table.cl", []byte("constant int table[] = {5, 60, 700};")))
	onEveryDevice(t, func(r *rig) {
		p, err := r.dev.Compile(r.ctx, src)
		if r.traits().ExitsOnUnsized {
			Is(r, err, errors.ErrUnsupported)
			Refused(r, err, "give table one in source.cl")
			return
		}
		Check(r, err)
		out := []int32{0}
		r.run(Must(p.Kernel("k")), cleat.Grid(1), out)
		Equal(r, out, 760)
	})
}

func TestLinkedBundle(t *testing.T) {
	options := bundled.Options{Defines: []lang.Define{{Name: "SCALE", Value: "2"}}}
	held, _, err := aot.Prepare(t.Context(), linkedFiles, "main.cl", linkedFiles["main.cl"].Data, nil, options, "lib/other.cl")
	Check(t, err)
	asSource := Must(held.Bytes())
	module, log, err := aot.SPIRV(held)
	if err != nil {
		t.Fatal(log, err)
	}
	onEveryDevice(t, func(r *rig) {
		checkLinked(r, r.dev, cleat.Link(cleat.Bytes("k.cleat", asSource)))
		checkLinked(r, r.dev, cleat.Bytes("k.spv", module))
	})
}

func linkTexts(texts ...string) cleat.Source {
	var units []cleat.Source
	for _, text := range texts {
		units = append(units, cleat.Text(text))
	}
	return cleat.Link(units...)
}

func TestLinkedVariables(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		p, err := r.dev.Compile(r.ctx, linkTexts(
			"extern global int shared; static global int own = 1; int step(void); kernel void k(global int *out) { out[0] = step(); out[1] = ++shared; out[2] = ++own; }",
			"global int shared = 10; static global int own = 100; int step(void) { shared += 5; return ++own; }",
		), cleat.Standard("2.0"))
		if errors.Is(err, errors.ErrUnsupported) && r.info.Platform != "cleat" {
			r.Skip(err)
		}
		Check(r, err)
		k, out := Must(p.Kernel("k")), make([]int32, 3)
		r.run(k, cleat.Grid(1), out)
		r.run(k, cleat.Grid(1), out)
		Equal(r, out, 102, 22, 3)
	})
}

func TestLinkErrors(t *testing.T) {
	const calls, reads = "\nkernel void k(global int *out) { out[0] = f(1); }", "\nkernel void k(global int *out) { out[0] = v; }"
	const both = "source.cl:1 source2.cl:1"
	cases := []struct{ a, b, message, places string }{
		{"int f(int x) { return x; }" + calls, "int f(int x) { return x; }", "'f' is defined in two units", "source2.cl:1 source.cl:1"},
		{"extern inline int f(int x) { return x; }" + calls, "int f(int); inline int f(int x) { return x; }", "'f' is defined in two units", "source2.cl:1 source.cl:1"},
		{"constant int v = 1;" + reads, "extern constant int v;\nconstant int v = 1;", "'v' is defined in two units", "source2.cl:2 source.cl:1"},
		{"kernel void k(void) {}", "kernel void k(void) {}", "'k' is defined in two units", "source2.cl:1 source.cl:1"},
		{"int f(int);" + calls, "int f(float x) { return x; }", "conflicting types for 'f'", both},
		{"extern constant int v;" + reads, "constant long v = 1;", "conflicting types for 'v'", both},
		{"extern constant int t[3];", "constant int t[2] = {0};", "conflicting types for 't'", both},
		{"struct S { int a, b; }; int f(global struct S *);", "struct S { int b, a; }; int f(global struct S *s) { return 0; }", "'struct S'", both},
		{"struct S { char a; int b; }; int f(struct S);", "struct __attribute__((packed)) S { char a; int b; }; int f(struct S s) { return 0; }", "'struct S'", both},
		{"enum E { A, B }; int f(enum E);", "enum E { B, A }; int f(enum E e) { return 0; }", "'enum E'", both},
		{"extern constant int v;" + reads, "int v(void) { return 0; }", "a function in another unit", both},
		{"void g(void);", "kernel void g(void) {}", "a kernel in one unit", both},
		{"int f(int);" + calls, "static int f(int x) { return x; }", "'f' is declared but never defined", "source.cl:2 source.cl:1"},
		{"int f(int);" + calls, "inline int f(int x) { return x; }", "'f' is declared but never defined", "source.cl:2 source.cl:1"},
		{"extern constant int v;" + reads, "static constant int v = 1;", "'v' is declared but never defined", "source.cl:2 source.cl:1"},
		{"typedef int T;", "\n\nT f(void);", "'T'", "source2.cl:3"},
	}
	onEveryDevice(t, func(r *rig) {
		for _, c := range cases {
			_, err := r.dev.Compile(r.ctx, linkTexts(c.a, c.b))
			failed, ok := errors.AsType[*cleat.BuildError](err)
			if !ok {
				r.Errorf("%q with %q: got %v, want a BuildError", c.a, c.b, err)
				continue
			}
			var places []string
			for _, d := range failed.Diagnostics {
				places = append(places, fmt.Sprintf("%s:%d", d.Pos.File, d.Pos.Line))
			}
			if !strings.Contains(err.Error(), c.message) || strings.Join(places, " ") != c.places {
				r.Errorf("%q with %q: want %q at %s, got %+v", c.a, c.b, c.message, c.places, err)
			}
		}
	})
}

func TestLinkOnBuiltin(t *testing.T) {
	r := builtinRig(t)
	compile := func(src cleat.Source) error { return Second(r.dev.Compile(r.ctx, src)) }
	Refused(t, compile(cleat.Link()), "no sources")
	Refused(t, compile(cleat.Link(cleat.Text(""), cleat.Bytes("k.cleat", []byte("PK\x03\x04\x00x")))), "cannot link k.cleat")
	Refused(t, compile(linkTexts(make([]string, 257)...)), "limit of 256")
	Refused(t, compile(linkTexts("int g(void); int f(void) { return g(); } kernel void k(global int *o) { *o = f(); }", "int f(void); int g(void) { return f(); }")), "recursion")
	Check(t, compile(linkTexts(
		"struct L { global struct L *next; union { int i; float f; } u; }; int f(global struct L *); int unused(void); const sampler_t s = 0;",
		"struct L { global struct L *next; union { float f; int i; } u; }; int f(global struct L *l) { return 0; } const sampler_t s = 0;",
	)))

	// A fault is in its own unit, also through a link of links.
	p := Must(r.dev.Compile(r.ctx, cleat.Link(
		linkTexts("void set(global int *); kernel void k(global int *out) { set(out); }", ""),
		cleat.Text("void set(global int *out) {\n\tout[5] = 1;\n}"),
	)))
	Refused(t, Must(p.Kernel("k")).Run(r.ctx, cleat.Grid(1), []int32{0}), "source3.cl:2")
}
