package main

import (
	"bytes"
	"io"
	"os"
	"strings"
	"testing"
)

const tileSource = `
kernel void noise(global float4 *out, int w, int2 origin) {
	int x = get_global_id(0), y = get_global_id(1);
	out[y * w + x] = convert_float4((uint4)(3, 5, 7, 11) * (x + origin.x) * (y + origin.y + 1) % 13) / 16;
}
kernel void blur(read_only image2d_t in, write_only image2d_t out, constant float *weight, sampler_t s) {
	int2 at = (int2)(get_global_id(0), get_global_id(1));
	float4 sum = 0;
	for (int i = -2; i <= 2; i++) sum += weight[abs(i)] * read_imagef(in, s, at + i);
	write_imagef(out, at, sum);
}
kernel void rank(global float *v, int n) {
	int i = get_global_id(0);
	if (i < n) v[i] += get_local_id(0);
}
kernel void count(global const float *v, global int *out, global int *total) { atomic_inc(total); }`

func TestRunInTiles(t *testing.T) {
	t.Chdir(t.TempDir())
	must(0, os.WriteFile("k.cl", []byte(tileSource), 0o666))
	run := func(line string) result { return cleatRun(t, strings.Fields("run k.cl "+line)...) }
	for _, c := range []struct{ line, file, tiles string }{
		{"noise out=noise.npy:90x70 w=out.width origin=out.x,out.y", "noise.npy", "--memory 10kB"},
		{"blur in=noise.npy out=blur.npy weight=0.5,0.25,0.125 s=edge", "blur.npy", "--memory 40kB --border 2"},
		{"rank v=zeros:1001 -o v=rank.npy n=v.len --local 6 --round-up", "rank.npy", "--memory 400"},
	} {
		run(c.line).ok(t)
		want := must(os.ReadFile(c.file))
		must(0, os.Remove(c.file))
		r := run(c.line + " -v " + c.tiles)
		if r.ok(t); !bytes.Equal(must(os.ReadFile(c.file)), want) || !strings.Contains(r.stderr, " tiles\n") || strings.Contains(r.stderr, ": 1 tile\n") {
			t.Errorf("%s: the result differs in tiles, or there is one\n%s", c.line, r.stderr)
		}
	}
	const noise = "noise out=o.npy:90x70 origin=0,0 "
	run(noise+"w=90 --tile").fails(t, 2, "out.width", "+90")
	run(noise + "w=+90 --tile").ok(t)
	run(noise+"w=out.width --memory lots").fails(t, 2, "512MiB")
	run(noise+"w=out.width --memory 8").fails(t, 1, "budget of 8 bytes")
	run(noise+"w=out.width --tile --grid 90x70").fails(t, 2, "--grid")
	run("count v=rank.npy -o out=o.npy -o total=-:1 --tile").fails(t, 2, "total", "cannot be cut")
	run("rank -o v=o.npy:70000000000 n=1").fails(t, 1, "--tile")
}

const seamSource = `
#define AT(i, j) in[clamp(y + (j), 0, h - 1) * w + clamp(x + (i), 0, w - 1)]
#define FILTER(name, value) kernel void name(global const float *in, global float *out, int w, int h) { \
	int x = get_global_id(0), y = get_global_id(1); out[y * w + x] = value; }
kernel void fill(global float *out, int w) { int x = get_global_id(0), y = get_global_id(1); out[y * w + x] = (x + y * y) % 17; }
FILTER(blur, AT(0, -2) + AT(0, 2))
FILTER(mosaic, y & 1 ? AT(0, 0) : 0)
FILTER(fade, AT(0, 0) * y / h)
FILTER(stamp, x > 350 && y > 250 && y < 256 ? -1 : AT(0, 0))
kernel void span(global const float *in, global float *out) { int i = get_global_id(0); out[i] = i / 500 == 200 ? -1 : in[i]; }
kernel void asks(global const float *in, global float *out) {
	int x = get_global_id(0), y = get_global_id(1), w = get_global_size(0), h = get_global_size(1);
	out[y * w + x] = AT(0, -1) + AT(0, 1);
}
kernel void placed(global const float *in, global float *out, int w, int h, int top, int all) {
	int x = get_global_id(0), y = get_global_id(1);
	out[y * w + x] = AT(0, 0) * (top + y) / all;
}
kernel void stretch(read_only image2d_t in, write_only image2d_t out) {
	int2 at = (int2)(get_global_id(0), get_global_id(1));
	write_imagef(out, at, (float4)at.y / get_image_height(in));
}
kernel void sums(global const float *in, global float *out, local float *all) {
	int i = get_local_id(0);
	all[i] = in[get_global_id(0)];
	barrier(CLK_LOCAL_MEM_FENCE);
	out[get_global_id(0)] = all[0] + all[i ^ 1] + get_group_id(0);
}`

func TestTilesGiveTheUncutResult(t *testing.T) {
	t.Chdir(t.TempDir())
	must(0, os.WriteFile("k.cl", []byte(seamSource), 0o666))
	run := func(line string) result { return cleatRun(t, strings.Fields("run k.cl "+line)...) }
	run("fill out=in.npy:400x300 w=out.width").ok(t)
	const sizes = " w=in.width h=in.height"
	for _, c := range []struct{ line, needs, cure string }{
		{"blur" + sizes, "needs --border 2", "--border 2"},
		{"mosaic" + sizes, "needs --align 2", "--align 2"},
		{"fade" + sizes, "out.x and out.y", ""},
		{"stamp" + sizes, "out.x and out.y", ""},
		{"span", "out.x and out.y", ""},
		{"asks", "needs --border 1", "--border 1"},
		{"stretch", "out.x and out.y", ""},
		{"sums all=4 --local 4", "", ""},
		{"placed top=in.y all=+300" + sizes, "", "--tile"},
	} {
		line := c.line + " in=in.npy -o out=out.npy "
		run(line).ok(t)
		want := must(os.ReadFile("out.npy"))
		same := func(flags string, cut bool) {
			must(0, os.WriteFile("out.npy", nil, 0o666))
			r := run(line + "-v " + flags)
			if r.ok(t); !bytes.Equal(must(os.ReadFile("out.npy")), want) || cut == strings.Contains(r.stderr, ": 1 tile\n") {
				t.Errorf("%s%s: the result differs, or the number of tiles\n%s", line, flags, r.stderr)
			}
		}
		for _, fits := range []string{"--tile", "--memory 1GiB", "--border 1"} {
			same(fits, false)
		}
		if c.cure != "" {
			same("--memory 100kB "+c.cure, true)
		}
		if c.needs != "" || c.cure == "" {
			run(line+"--memory 100kB").fails(t, 1, "tiles would change the result", c.needs)
			if !bytes.Equal(must(os.ReadFile("out.npy")), want) {
				t.Errorf("%s: the refused run changed its output", line)
			}
		}
	}
}

// A kernel that asks for its grid's size cannot be sampled, and where the data
// is flat it does not show that.
func TestTilesOfFlatData(t *testing.T) {
	t.Chdir(t.TempDir())
	must(0, os.WriteFile("k.cl", []byte(seamSource+"\nFILTER(halves, y >= h / 2)"), 0o666))
	run := func(line string) { cleatRun(t, strings.Fields("run k.cl "+line)...).ok(t) }
	run("halves in=zeros:400x300 -o out=in.npy:400x300 w=in.width h=in.height")
	run("asks in=in.npy -o out=whole.npy")
	run("asks in=in.npy -o out=cut.npy --memory 100kB --border 1")
	if !bytes.Equal(must(os.ReadFile("whole.npy")), must(os.ReadFile("cut.npy"))) {
		t.Error("the result differs in tiles")
	}
}

func TestProgress(t *testing.T) {
	r, w := io.Pipe()
	p := showProgress(w, "blur", 0)
	var seen []byte
	for _, want := range []string{"blur", "25%"} {
		for chunk := make([]byte, 256); !bytes.Contains(seen, []byte(want)); {
			seen = append(seen, chunk[:must(r.Read(chunk))]...)
		}
		p.set(1, 4)
	}
	go func() { p.end(); w.Close() }()
	if rest := must(io.ReadAll(r)); !bytes.HasSuffix(rest, []byte(" \r")) {
		t.Errorf("the bar ends with %q, and is not cleared", rest)
	}
}
