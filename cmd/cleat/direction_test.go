package main

import (
	"bytes"
	"encoding/binary"
	"os"
	"slices"
	"testing"

	"github.com/cleat-go/cleat"
)

// In each kernel, p has no const, and r shows what was read.
const directionSource = `
#define K(name) kernel void name(global int *p, global int *r, int one)
#define I get_global_id(0)
typedef struct { global int *from, *to; } Pair;
int peek(global int *x) { return x[I]; }
void poke(global int *x) { x[I] = 9; }

K(read_plain)  { r[I] = p[I]; }
K(read_helper) { r[I] = peek(p); }
K(read_cast)   { r[I] = *(global int *)((ulong)p + 4 * I); }
K(read_vector) { r[I] = vload2(I / 2, p)[I % 2]; }
K(read_select) { r[I] = (one ? p : r)[I]; }
K(read_struct) { Pair both = {p, r}; both.to[I] = both.from[I]; }
K(read_table)  { global int *all[2] = {r, p}; r[I] = all[one][I]; }
K(read_async) {
	local int copy[4];
	event_t e = async_work_group_copy(copy, p, 4, 0);
	wait_group_events(1, &e);
	r[I] = copy[I];
}

K(write_plain)  { p[I] = 9; }
K(write_helper) { poke(p); }
K(write_bytes)  { vstore4((uchar4)(9, 0, 0, 0), I, (global uchar *)p); }
K(write_select) { (one ? p : r)[I] = 9; }
K(write_first)  { p[I] = 0; for (int i = 0; i < 9 * one; i++) p[I] += 1; }

K(both_plain)  { p[I] += 9; }
K(both_atomic) { atomic_add(p + I, 9); }
K(both_branch) { if (!one) p[I] = 0; p[I] += 9; }
K(both_table)  { global int *all[2] = {r, p}; all[one][I] = 9; }

K(edit_table)  { p[I] = r[p[I] & 1] + 9; }
K(edit_invert) { p[I] = 9 - p[I]; }
K(edit_scale)  { p[I] += 2 * p[I] + 9; }
K(edit_next)   { p[I] += p[I ^ one] * (one - 1) + 9; }

K(unused) { r[I] = I + 1; }`

func ints(values ...int32) []byte { return npyFile("<i4", false, "(4,)", binary.LittleEndian, values) }

func holds(t *testing.T, path string, want []byte) {
	t.Helper()
	if got := must(os.ReadFile(path)); !bytes.Equal(got, want) {
		t.Errorf("%s holds %q, want %q", path, got, want)
	}
}

func TestDirectionFollowsTheKernel(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "k.cl", []byte(directionSource))
	cleatRun(t, words("build -q k.cl -o k.spv")...).ok(t)
	cleatRun(t, words("build -q k.cl --no-source -o k.cleat")...).ok(t)
	data, nines := ints(1, 2, 3, 4), ints(9, 9, 9, 9)
	for _, file := range []string{"k.cl", "k.spv", "k.cleat"} {
		each := func(kernels string, test func(t *testing.T, run func(string) result)) {
			for _, kernel := range words(kernels) {
				t.Run(file+"/"+kernel, func(t *testing.T) {
					write(t, "p.npy", data)
					test(t, func(args string) result {
						return cleatRun(t, words("run -d builtin -g 4 -l 4 "+file+" "+kernel+" one=1 r=- "+args)...)
					})
				})
			}
		}
		each("read_plain read_helper read_cast read_vector read_select read_struct read_table read_async unused", func(t *testing.T, run func(string) result) {
			if got := run("p=p.npy:4").ok(t); got != "1 2 3 4\n" {
				t.Errorf("got %q", got)
			}
			holds(t, "p.npy", data)
		})
		each("write_plain write_helper write_bytes write_select write_first", func(t *testing.T, run func(string) result) {
			run("p=p.npy").fails(t, 2, "-o p=p.npy")
			run("p=p.npy:4").ok(t)
			holds(t, "p.npy", nines)
		})
		each("both_plain both_atomic both_branch both_table", func(t *testing.T, run func(string) result) {
			run("p=p.npy:4").fails(t, 2, "-o p=p.npy:4", "-o p=RESULT.npy")
			holds(t, "p.npy", data)
			run("-o p=p.npy:4").ok(t)
			holds(t, "p.npy", nines)
			must(0, os.Remove("p.npy"))
			run("p=p.npy:4").ok(t)
			holds(t, "p.npy", nines)
		})
		each("edit_table edit_invert edit_scale edit_next", func(t *testing.T, run func(string) result) {
			run("-o p=p.npy").fails(t, 2, "add p=p.npy", "p=zeros -o p=p.npy")
			run("-o p=p.npy:4").fails(t, 2, "add p=p.npy")
			holds(t, "p.npy", data)
			run("p=zeros -o p=p.npy").ok(t)
			holds(t, "p.npy", nines)
		})
		each("both_plain", func(t *testing.T, run func(string) result) {
			for _, args := range []string{"p=p.npy:4 -o p=o.npy", "p=o.npy:4 p=p.npy"} {
				run(args).ok(t)
				holds(t, "o.npy", ints(10, 11, 12, 13))
				holds(t, "p.npy", data)
			}
			run("p=p.npy -o p=./p.npy").ok(t)
			holds(t, "p.npy", ints(10, 11, 12, 13))
		})
		each("read_plain", func(t *testing.T, run func(string) result) {
			run("-o p=p.npy").fails(t, 2, "only reads it")
			run("p=gone.npy:4").fails(t, 1, "gone.npy")
			holds(t, "p.npy", data)
		})
	}
}

func TestOnlySumsAreReplacedFromZeros(t *testing.T) {
	inputs(t)
	write(t, "s.cl", []byte(`
		kernel void bytes(global uchar *p) { p[get_global_id(0)] += 9; }
		kernel void floats(global float4 *p) { p[get_global_id(0)] += 0.1f * get_global_id(0); }
		kernel void loop(global float *p) { for (int i = 0; i < get_global_size(0); i++) p[get_global_id(0)] -= sin((float)i); }
		kernel void twice(global short *p) { p[get_global_id(0)] += 2; p[get_global_id(0)]++; }
		kernel void dim(global uchar4 *p) { p[get_global_id(0)].xyz /= (uchar)2; }`))
	run := func(args string) result { return cleatRun(t, words("run -d builtin s.cl "+args)...) }
	for _, kernel := range words("bytes floats loop twice") {
		run(kernel + " -o p=x.npy:2").ok(t)
	}
	run("bytes -o p=gray.png:2x1").fails(t, 2, "add p=gray.png")
	run("dim -o p=color.png:2x1").fails(t, 2, "add p=color.png")
	run("dim -o p=new.png").fails(t, 2, "p=FILE")
	run("dim p=color.png").fails(t, 2, "keep p=color.png")
}

func TestKernelThatOnlyADriverCompiles(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "k.cl", []byte(`kernel void k(global int *in, global int *out) { out[get_global_id(0)] = in[get_global_id(0)] + __builtin_classify_type(0) * 0; }`))
	data := ints(1, 2, 3, 4)
	write(t, "in.npy", data)
	if cleatRun(t, "check", "k.cl").status != 1 {
		t.Fatal("the built-in compiler takes the kernel")
	}
	onEveryDevice(t, func(t *testing.T, device string, info cleat.DeviceInfo) {
		if info.Kind != cleat.CPU {
			t.Skip("it needs a driver that is based on clang")
		}
		run := func(args string) result { return cleatRun(t, words("run k.cl -d "+device+" "+args)...) }
		run("in=in.npy:4 out=-").fails(t, 2, "cannot tell", "leave out the size")
		run("in=in.npy out=-:2").fails(t, 2, "--grid")
		run("in=in.npy out=- -g 2x2").fails(t, 2, "use --grid 4")
		run("in=in.npy out=" + device + ".npy:4").ok(t)
		holds(t, device+".npy", data)
		holds(t, "in.npy", data)
	})
}

func TestNoFileIsLost(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "k.cl", []byte(`#include "factor.bin"
		typedef struct { int a; } S;
		kernel void k(global const int *in, S s, global int *a, global int *b) { a[0] = b[0] = FACTOR * in[0] + s.a; }`))
	write(t, "factor.bin", []byte("#define FACTOR 2"))
	write(t, "self.go", []byte("// Code generated by cleat gen\nkernel void k() {}"))
	if err := os.Link("self.go", "self.cl"); err != nil {
		t.Fatal(err)
	}
	write(t, "s.bin", make([]byte, 4))
	write(t, "in.npy", ints(1, 2, 3, 4))
	write(t, "archive.npz", []byte("PK\x03\x04 and arrays"))
	write(t, "parts/source/source.cl", []byte("edited"))
	cleatRun(t, words("build -q k.cl")...).ok(t)
	must(0, os.Link("in.npy", "hard.npy"))
	must(0, os.WriteFile("locked.npy", nil, 0o444))

	const run = "run -d builtin k.cl in=in.npy s=s.bin "
	cases := map[string]string{
		run + "b=- a=in.npy:4":                     "the input of in",
		run + "b=- -o a=parts/../in.npy":           "the input of in",
		run + "b=- -o a=hard.npy":                  "the input of in",
		run + "b=- -o a=s.bin":                     "the input of s",
		run + "b=- -o a=k.cl:raw":                  "the source",
		run + "b=- -o a=factor.bin":                "includes",
		run + "b=- -o a=locked.npy":                "read-only",
		run + "-o a=o.npy -o b=./o.npy":            "the output of a",
		run + "-o a=o.npy -o b=gone/o.npy":         "gone/o.npy",
		"build k.cl -o factor.bin":                 "includes",
		"build k.cl -o in.npy":                     "is not a bundle",
		"build k.cl -o archive.npz":                "is not a bundle",
		"gen self.cl -o self.go --package kernels": "a source",
		"inspect k.cleat --extract parts":          "other contents",
	}
	if os.Symlink("in.npy", "soft.npy") == nil && os.Symlink("o.npy", "dangling.npy") == nil && os.Symlink(".", "here") == nil && sameFile("in.npy", "soft.npy") {
		cases[run+"b=- -o a=soft.npy"] = "the input of in"
		cases[run+"-o a=o.npy -o b=dangling.npy"] = "the output of a"
		cases[run+"-o a=o.npy -o b=here/o.npy"] = "the output of a"
	}
	_, err := os.Stat("IN.NPY")
	foldsCase := err == nil
	if foldsCase {
		cases[run+"b=- -o a=IN.npy"] = "the input of in"
		cases[run+"-o a=o.npy -o b=O.npy"] = "the output of a"
	}
	before := folder()
	refused := func(line, want string) {
		t.Helper()
		r := cleatRun(t, words(line)...)
		r.fails(t, max(r.status, 1), want)
		if after := folder(); !slices.Equal(before, after) {
			t.Fatalf("%s: the files changed from %q to %q", line, before, after)
		}
	}
	for line, want := range cases {
		refused(line, want)
	}
	for _, file := range []string{"k.cl", "factor.bin", "in.npy"} {
		t.Setenv("CLEAT_TRACE", file)
		refused(run+"b=- -o a=o.npy", "CLEAT_TRACE")
	}
	t.Setenv("CLEAT_TRACE", "t.bin")
	cleatRun(t, words(run+"b=- -o a=t.bin")...).fails(t, 2, "CLEAT_TRACE")

	// What a command wrote, it can write again.
	for _, trace := range []string{"trace.txt", "trace.txt", "trace.json", "trace.json"} {
		t.Setenv("CLEAT_TRACE", trace)
		cleatRun(t, words(run+"b=- a=o.npy:4")...).ok(t)
	}
	t.Setenv("CLEAT_TRACE", "")
	for range 2 {
		cleatRun(t, words("build -q k.cl")...).ok(t)
		cleatRun(t, words("inspect k.cleat --extract fresh")...).ok(t)
	}
	if !foldsCase {
		cleatRun(t, words(run+"-o a=m.npy -o b=M.npy")...).ok(t)
	}
}
