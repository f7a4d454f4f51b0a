package main

import (
	"encoding/binary"
	"os"
	"strings"
	"testing"
)

const channelSource = `
#define X get_global_id(0)
#define Y get_global_id(1)
kernel void size(global const int *in, int2 size, global int2 *out) { out[0] = size; }
kernel void fill(global int *out, int w) { for (int c = 0; c < 3; c++) out[(Y * w + X) * 3 + c] = X * Y + c; }
kernel void turn(global const int *in, global int *out, int w) { for (int c = 0; c < 3; c++) out[(Y * w + X) * 3 + c] = in[(Y * w + X) * 3 + 2 - c]; }
kernel void plain(global const int *in, global int *out, int w) { out[Y * w + X] = in[Y * w + X]; }
kernel void volume(global const int *in, global int *out) { if (X < 4 && Y < 2) out[(Y * 4 + X) * 3 + get_global_id(2)] = in[0]; }`

func TestLastAxisOfNPY(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "k.cl", []byte(channelSource))
	for name, shape := range map[string]string{"rgb": "(2, 4, 3)", "one": "(6, 4, 1)", "two": "(3, 4, 2)", "flat": "(24,)", "rows": "(8, 3)", "deep": "(2, 2, 6)"} {
		write(t, name+".npy", npyFile("<i4", false, shape, binary.LittleEndian, make([]int32, 24)))
	}
	run := func(line string) result { return cleatRun(t, words("run -d builtin k.cl "+line)...) }
	size := func(in string) result { return run("size size=in.width,in.height out=-:1 in=" + in) }
	for in, want := range map[string]string{
		"rgb.npy:rgb": "4 2", "rgb.npy:4x2": "4 2", "rgb.npy:4x2:rgb": "4 2", "rgb.npy:3x4x2": "3 4", "one.npy:gray": "4 6", "two.npy:4x3": "4 3",
		"flat.npy:rgba:3x2": "3 2", "rows.npy": "3 8", "rows.npy:gray": "3 8", "rows.npy:rgb:4x2": "4 2", "deep.npy": "6 2",
	} {
		if got := strings.TrimSpace(size(in).ok(t)); got != want {
			t.Errorf("%s has the size %s, want %s", in, got, want)
		}
	}
	size("rgb.npy").fails(t, 2, ":rgb", ":3x4x2")
	size("one.npy").fails(t, 2, ":gray")
	size("two.npy").fails(t, 2, ":4x3")
	size("rgb.npy:gray").fails(t, 2, "it has 3")
	size("rgb.npy:rgba").fails(t, 1, "last axis")
	run("turn in=rgb.npy out=- w=out.width").fails(t, 2, ":rgb")
	run("turn in=rgb.npy out=- w=4").fails(t, 2, ":rgb")
	run("volume in=rgb.npy out=-").fails(t, 2, ":rgb")
	run("plain in=rgb.npy:rgb out=- w=4").fails(t, 2, "3 channels", "--grid 12x2")

	// What cleat wrote comes back as it was, in tiles too.
	run("fill -o out=a.npy:60x50:rgb w=out.width").ok(t)
	run("turn in=a.npy:rgb -o out=b.npy w=in.width").ok(t)
	run("turn in=b.npy:rgb -o out=c.npy w=in.width --memory 20kB").ok(t)
	holds(t, "c.npy", must(os.ReadFile("a.npy")))
}

func TestNoSuffixIsIgnored(t *testing.T) {
	inputs(t)
	for line, want := range map[string]string{
		"copy in=x.npy:16bit out=-":                  "picture that is written",
		"copy in=gray.png:8bit out=-":                "picture that is written",
		"copy in=x.npy -o out=o.npy:clip":            "picture that is written",
		"copy in=1,2:raw out=-":                      "only for a file",
		"copy in=x.npy:3:3x1 out=-":                  "two suffixes",
		"copy in=gray.png:gray:rgb out=-":            "two suffixes",
		"copy in=x.npy out=zeros:3 -o out=-:4":       "differ in size",
		"saxpy a=2:rgb x=x.npy n=3 y=-":              "only for a global",
		"saxpy a=2 x=x.npy n=3 y=x.npy -o y=-:rgb":   "would get 1",
		"sums in=1,2 tile=2:4 out=-:1 -g 2 -l 2":     "only for a global",
		"sample in=gray.png s=edge:f32 at=0,0 out=-": "no suffix",
		"invert in=color.png:rgb out=-":              "it has 4",
		"invert in=x.bin:gray out=-":                 "it has 4",
		"invert in=color.png -o out=o.bin:rgb":       "would get 4",
		"shift3 in=fortran.npy by=1,2,3 out=-:rgba":  "would get 3",
		"copy_image in=fortran.npy:rgb out=-":        "it has 1",
		"copy_image in=gray.png out=o.jpg:rgba":      "would get 3",
	} {
		t.Run(line, func(t *testing.T) { cleatRun(t, words("run -d builtin k.cl "+line)...).fails(t, 2, want) })
	}
}
