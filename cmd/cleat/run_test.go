package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
)

// npyFile makes a file without the code under test.
func npyFile(descr string, fortran bool, shape string, order binary.ByteOrder, data any) []byte {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }", descr, map[bool]string{true: "True", false: "False"}[fortran], shape)
	return must(binary.Append(fmt.Appendf(nil, "\x93NUMPY\x01\x00\x76\x00%-117s\n", header), order, data))
}

func pngFile(m image.Image) []byte {
	var b bytes.Buffer
	must(0, png.Encode(&b, m))
	return b.Bytes()
}

// inputs moves to a folder that has k.cl and sample files.
func inputs(t *testing.T) {
	source := must(os.ReadFile("testdata/run.cl"))
	t.Chdir(t.TempDir())
	le, row := binary.LittleEndian, image.Rect(0, 0, 2, 1)
	x := npyFile("<f4", false, "(3,)", le, []float32{1, 2, 3})
	colors := pngFile(&image.NRGBA{Rect: row, Stride: 8, Pix: []byte{255, 0, 51, 255, 10, 20, 30, 0}})
	for name, data := range map[string][]byte{
		"k.cl":             source,
		"x.npy":            x,
		"été 1/a:b=c.NPY":  x,
		"cut.npy":          x[:len(x)-1],
		"stub.npy":         x[:40],
		"empty.npy":        npyFile("<f4", false, "(0,)", le, []float32{}),
		"fortran.npy":      npyFile("<f4", true, "(2, 3)", le, []float32{1, 4, 2, 5, 3, 6}),
		"big.npy":          npyFile(">f8", false, "(2,)", binary.BigEndian, []float64{0.5, 1e10}),
		"long.npy":         npyFile("<i8", false, "(1,)", le, []int64{1<<62 + 1}),
		"bytes.npy":        npyFile("|u1", false, "(1, 2)", le, []byte{51, 255}),
		"cube.npy":         npyFile("<f4", false, "(2, 1, 2)", le, []float32{1, 2, 3, 4}),
		"x.dat":            x[128:],
		"npy.bin":          x,
		"bool.npy":         npyFile("|b1", false, "(1, 2)", le, []bool{true, false}),
		"x.bin":            x[128:],
		"odd.bin":          x[129:],
		"mixed.bin":        must(binary.Append([]byte{2, 0, 0, 0}, le, float32(0.25))),
		"color.png":        colors,
		"cut.png":          colors[:50],
		"text.png":         source,
		"gray.png":         pngFile(&image.Gray{Rect: row, Stride: 2, Pix: []byte{51, 255}}),
		"gray16.png":       pngFile(&image.Gray16{Rect: row, Stride: 4, Pix: []byte{0x12, 0x34, 0xFF, 0xFE}}),
		"color16.png":      pngFile(&image.NRGBA64{Rect: image.Rect(0, 0, 1, 1), Stride: 8, Pix: []byte{1, 2, 3, 4, 5, 6, 7, 8}}),
		"palette.png":      pngFile(&image.Paletted{Rect: row, Stride: 2, Pix: []byte{1, 0}, Palette: color.Palette{color.Black, color.NRGBA{255, 51, 0, 255}}}),
		"broken.cl":        []byte("kernel void k(global int *x) {\n  x[0] = nowhere;\n}\n"),
		"my src/main.cl":   []byte("\uFEFF#include \"../up.h\"\r\n#include \"lib.h\"\r\nkernel void k(global int *x) { x[0] = UP + LIB + N; }"),
		"up.h":             []byte("#define UP 100 // \xe9\n"),
		"my headers/lib.h": []byte("#define LIB 20"),
	} {
		write(t, name, data)
	}
}

// words splits a command line in which ~ stands for a space.
func words(line string) []string {
	args := strings.Fields(line)
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], "~", " ")
	}
	return args
}

func TestRun(t *testing.T) {
	inputs(t)
	for _, c := range [][2]string{
		{"k.cl saxpy a=2.5 x=x.npy y=10,20,30 n=x.len -o y=-", "12.5 25 37.5"},
		{"k.cl saxpy a=2 x=x.bin y=zeros n=0x2 -o y=-", "2 4 0"},
		{"k.cl saxpy a=1 x=x.npy n=3 -o y=- --local 2 --round-up", "1 2 3"},
		{"k.cl copy in=été~1/a:b=c.NPY out=-", "1 2 3"},
		{"k.cl copy in=fortran.npy out=-", "1 2 3\n4 5 6"},
		{"k.cl copy in=big.npy out=-", "0.5 1e+10"},
		{"k.cl copy in=empty.npy out=-", ""},
		{"k.cl copy in=7, out=-", "7"},
		{"k.cl copy in=x.dat:raw out=-", "1 2 3"},
		{"k.cl copy_image in=bool.npy out=-:gray", "1 0"},
		{"k.cl copy in=gray.png out=-", "0.2 1"},
		{"k.cl copy in=color.png:rgb out=- --grid 6", "1 0 0.2\n0.039215688 0.078431375 0.11764706"},
		{"k.cl copy_long in=long.npy out=-", "4611686018427387905"},
		{"k.cl shift3 in=fortran.npy by=10,20,-3 out=-", "11 22 0\n14 25 3"},
		{"k.cl rows out=-:3x2", "0 0 0\n1 1 1"},
		{"k.cl rows out=- --global 2,2", "0 0\n1 1"},
		{"k.cl invert in=color.png out=-", "0 255 204 255\n245 235 225 0"},
		{"k.cl invert in=gray.png out=-", "204 204 204 255\n0 0 0 255"},
		{"k.cl sums in=1,2,3,4 tile=2 out=-:2 -g 4 -l 2", "3 7"},
		{"k.cl ids out=-:2 --offset 5", "5 6"},
		{"k.cl fields m=mixed.bin out=-:1", "2.25"},
		{"k.cl copy_image in=palette.png out=-", "1 0.2 0 1\n0 0 0 1"},
		{"k.cl copy_image in=bytes.npy out=-", "0.2 0 0 1\n1 0 0 1"},
		{"k.cl copy_image in=x.bin:3x1:gray out=-:gray", "1 2 3"},
		{"k.cl levels in=gray.png out=-", "52 52 52 255\n256 256 256 255"},
		{"k.cl sample in=fortran.npy s=linear,edge at=1,0.5 out=-:1", "1.5 0 0 1"},
		{"k.cl voxel in=cube.npy at=0,0,1,0 out=-:1", "3 0 0 1"},
		{"my~src/main.cl -I my~headers -D N=3 x=-:1", "123"},
	} {
		t.Run(c[0], func(t *testing.T) {
			for _, device := range []string{"builtin", "gpu,pocl,cpu"} {
				if got := cleatRun(t, words("run -d "+device+" "+c[0])...).ok(t); strings.TrimSuffix(got, "\n") != c[1] {
					t.Errorf("on %s: got %q, want %q", device, got, c[1])
				}
			}
		})
	}
}

func TestRunWritesFiles(t *testing.T) {
	inputs(t)
	onEveryDevice(t, func(t *testing.T, device string, _ cleat.DeviceInfo) {
		// Each pair of files must be the same, byte for byte.
		for _, c := range [][3]string{
			{"copy in=x.bin -o out=o.npy", "o.npy", "x.npy"},
			{"copy in=x.npy -o out=o.bin:3", "o.bin", "x.bin"},
			{"copy in=x.npy -o out=o.dat:raw", "o.dat", "x.bin"},
			{"copy in=gray16.png -o out=o.png", "o.png", "gray16.png"},
			{"copy in=gray.png -o out=o.png", "o.png", "gray.png"},
			{"copy_image in=gray16.png out=o.png:gray", "o.png", "gray16.png"},
			{"copy_image in=color16.png out=o.tif", "", ""},
			{"copy_image in=o.tif out=o.png", "o.png", "color16.png"},
			{"copy_image in=color.png out=o.png", "o.png", "color.png"},
			{"copy in=0.2,1.5 out=o.png:2x1", "o.png", "gray.png"},
			{"copy in=0.2,255,255 out=q.png:3x1:clip", "", ""},
			{"copy_image in=color.png out=o.jpg:rgb", "", ""},
			{"invert in=color.png -o out=o.png", "", ""},
			{"invert in=o.png -o out=p.png", "p.png", "color.png"},
		} {
			cleatRun(t, words("run k.cl -d "+device+" "+c[0])...).ok(t)
			if c[1] != "" && !bytes.Equal(must(os.ReadFile(c[1])), must(os.ReadFile(c[2]))) {
				t.Errorf("%s: %s is not as %s", c[0], c[1], c[2])
			}
		}
	})
}

func TestRunLenient(t *testing.T) {
	inputs(t)
	if got := cleatRun(t, words("run k.cl copy in=1,2 out=-:3 -d builtin --lenient")...).ok(t); got != "1 2 0\n" {
		t.Errorf("got %q", got)
	}
}

func TestRunWritesThroughLink(t *testing.T) {
	inputs(t)
	if err := os.Symlink("odd.bin", "link.bin"); err != nil {
		t.Skip(err)
	}
	cleatRun(t, words("run k.cl copy in=x.npy -o out=link.bin")...).ok(t)
	if !bytes.Equal(must(os.ReadFile("odd.bin")), must(os.ReadFile("x.bin"))) {
		t.Error("the link's target was not written")
	}
}

func folder() (names []string) {
	for _, e := range must(os.ReadDir(".")) {
		names = append(names, fmt.Sprint(e.Name(), must(e.Info()).Size(), must(e.Info()).ModTime()))
	}
	return names
}

func TestRunRefuses(t *testing.T) {
	inputs(t)
	before := folder()
	for _, c := range []struct {
		line   string
		status int
		want   string
	}{
		{"gone.cl", 1, "gone.cl: "},
		{"k.cl -d nonesuch", 1, `"nonesuch"`},
		{"k.cl", 2, "name one of the kernels in k.cl: copy, "},
		{"k.cl saxpi", 1, "saxpy"},
		{"k.cl saxpy a=1 x=x.npy -o y=o.npy", 2, "needs a value for n (int)"},
		{"k.cl saxpy a=1 x=x.npy n=1.5 -o y=o.npy", 2, "n (int): int cannot represent 1.5"},
		{"k.cl saxpy a=1 x=x.npy n=3000000000 -o y=o.npy", 2, "cannot represent 3000000000"},
		{"k.cl saxpy a=1e39 x=x.npy n=3 -o y=o.npy", 2, "float cannot represent 1e39"},
		{"k.cl saxpy a=2,5 x=x.npy n=3 -o y=o.npy", 2, "a (float): it needs 1 number"},
		{"k.cl saxpy a=x.npy x=x.npy n=3 -o y=o.npy", 2, `"x.npy" is not a number`},
		{"k.cl saxpy a=1 x=x.npy n=x.height -o y=o.npy", 1, "no height"},
		{"k.cl saxpy a=1 x=x.npy n=3 y=x.npy", 2, "-o y="},
		{"k.cl saxpy a=1 x=x.npy n=3 y=x.bin:3", 2, "-o y="},
		{"k.cl saxpy a=1 x=x.npy n=3 -o y=big.npy --local 2", 1, "3"},
		{"k.cl copy in=x.npy inn=1", 2, "no parameter inn; it has in ("},
		{"k.cl copy in=x.npy in=x.bin", 2, "twice"},
		{"k.cl copy in=x.npy out", 2, "not NAME=VALUE"},
		{"k.cl copy in=3 -o out=o.npy", 2, "not the number 3"},
		{"k.cl copy in=gone.npy -o out=o.npy", 1, "gone.npy: "},
		{"k.cl copy in=x.npy out=o.npy", 1, "use -o out=o.npy"},
		{"k.cl copy in=cut.npy -o out=x.npy", 1, "cut.npy: truncated"},
		{"k.cl copy in=stub.npy -o out=o.npy", 1, "stub.npy: truncated"},
		{"k.cl copy in=odd.bin -o out=o.npy", 1, "odd.bin: 11 bytes"},
		{"k.cl copy in=x.csv -o out=o.npy", 2, "x.csv is in a format"},
		{"k.cl copy in=x.dat:f32 -o out=o.npy", 2, "x.dat:f32:raw"},
		{"k.cl copy in=x.npy -o out=o.wav", 2, "o.wav is in a format"},
		{"k.cl copy in=npy.bin -o out=o.npy", 1, "name it .npy"},
		{"k.cl fields m=x.dat out=-:1", 2, "x.dat:raw"},
		{"k.cl invert in=color.png:gray -o out=o.png", 2, "takes 4"},
		{"k.cl copy_image in=color.png out=o.jpg", 2, "add :rgb"},
		{"k.cl copy_image in=gray.png out=o.jpg:16bit", 2, "cannot have 16 bits"},
		{"k.cl copy_image in=palette.png out=o.png:gray", 1, "only its red"},
		{"k.cl levels in=gray.png out=o.png", 1, "holds 256"},
		{"k.cl copy in=0,nan out=o.png:2x1", 1, "NaN at pixel 1,0"},
		{"k.cl copy in=0,128,255 out=o.png:3x1", 1, "add :clip"},
		{"k.cl copy in=gray.png:1x2 -o out=o.npy", 1, "2x1 when upright"},
		{"k.cl copy in=x.npy:4 -o out=o.npy", 1, "3 elements, not 4"},
		{"k.cl copy in=x.npy:i32 -o out=o.npy", 2, "holds float, not int"},
		{"k.cl copy in=x.npy:wide -o out=o.npy", 2, `"wide"`},
		{"k.cl copy in=color.png -o out=o.npy", 2, "add :gray"},
		{"k.cl copy in=color.png:rgb -o out=o.png", 2, "use --grid"},
		{"k.cl copy -o in=o.npy out=x.npy", 2, "cannot write to it"},
		{"k.cl copy in=x.npy -o out=gone/o.npy", 1, "gone/o.npy"},
		{"k.cl copy in=x.npy -o out=o.png", 2, "o.png needs a size"},
		{"k.cl copy in=x.npy out=o.npy:999999999999", 1, "over the device's limit"},
		{"k.cl copy_long in=big.npy -o out=o.npy", 1, "big.npy: it holds double, and long cannot represent number 0, which is 0.5"},
		{"k.cl shift3 in=big.npy by=1,2,3 -o out=o.npy", 1, "last axis should be 3"},
		{"k.cl copy in=1,2 -o out=x.npy:3", 1, " k.cl:6:"},
		{"k.cl race out=o.npy:1 --grid 2 --checking", 1, "race"},
		{"k.cl rows -o out=o.npy", 2, "size is not known"},
		{"k.cl rows out=o.npy:6", 2, "2 dimensions; use --grid"},
		{"k.cl rows out=o.png:2x2", 1, "not int"},
		{"k.cl copy_image in=cut.png out=o.png", 1, "cut.png: damaged"},
		{"k.cl copy_image in=text.png out=o.png", 1, "text.png: not a PNG"},
		{"k.cl copy_image in=x.npy out=o.png", 1, "needs 2 axes"},
		{"k.cl copy_image in=x.bin:gray out=o.png", 1, "add their size"},
		{"k.cl copy in=x.npy -o out=o.npy --local 2", 1, "; --round-up pads it"},
		{"k.cl levels in=gray.png:f32 out=o.npy", 1, "the suffix :u8, :u16 or :u32"},
		{"k.cl copy_image in=gray.png:u8 out=o.npy", 1, "no suffix for the type"},
		{"k.cl sample in=gray.png s=cubic at=0,0 out=o.npy:1", 2, `"cubic"`},
	} {
		t.Run(c.line, func(t *testing.T) {
			cleatRun(t, words("run -d builtin "+c.line)...).fails(t, c.status, c.want)
			if after := folder(); !slices.Equal(before, after) {
				t.Errorf("the files changed from %q to %q", before, after)
			}
		})
	}
}

func TestBuildErrorNamesFileAsTyped(t *testing.T) {
	inputs(t)
	r := cleatRun(t, "run", "broken.cl", "x=-:1")
	if r.status != 1 || !strings.HasPrefix(r.stderr, "cleat: broken.cl:2:10: ") || !strings.Contains(r.stderr, "nowhere") {
		t.Errorf("got %+v", r)
	}
}

func TestBuildErrorHasTheCureOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "k.cl", []byte("kernel void k(global float *x) { x[0] = abs(x[0]); }"))
	onEveryDevice(t, func(t *testing.T, device string, _ cleat.DeviceInfo) {
		if r := cleatRun(t, "run", "k.cl", "x=-:1", "-d", device); r.status != 1 || strings.Count(r.stderr, "use 'fabs'") != 1 {
			t.Errorf("got %+v", r)
		}
	})
}

func TestCompletion(t *testing.T) {
	inputs(t)
	contains(t, cleatRun(t, "__complete", "run", "k.cl", "").ok(t), "saxpy\n", "copy_image\n")
	if got := cleatRun(t, "__complete", "run", "k.cl", "saxpy", "a=1", "x=x.npy", "").ok(t); !strings.HasPrefix(got, "y=\tglobal float*\nn=\tint\n:") {
		t.Errorf("got %q", got)
	}
	contains(t, cleatRun(t, "__complete", "run", "--device", "").ok(t), "gpu\n", "0\t")
}
