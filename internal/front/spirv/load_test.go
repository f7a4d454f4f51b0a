package spirv_test

import (
	"bytes"
	"errors"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/front/spirv"
)

const scale = `kernel void scale(global const uint *in, global uint *out, uint by) {
	out[get_global_id(0)] = in[get_global_id(0)] * by;
}`

func same[T comparable](t *testing.T, err error, got []T, want ...T) {
	t.Helper()
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v (%v), want %v", got, err, want)
	}
}

func bitsOf(f float32) int32 { return int32(math.Float32bits(f)) }

func TestVersionsAndByteOrders(t *testing.T) {
	onEveryDevice(t, func(t *testing.T, dev *cleat.Device) {
		for _, minor := range []byte{0, 4, 6} {
			module := compile(t, "k.cl", scale)
			if module[5] = minor; minor != 0 {
				for word := range slices.Chunk(module, 4) {
					slices.Reverse(word)
				}
			}
			p := must(dev.Compile(t.Context(), cleat.File(fstest.MapFS{"é k.cl": {Data: module}}, "é k.cl")))
			out := make([]uint32, 2)
			same(t, launch(t, p, "scale", cleat.Grid(2), []uint32{1, 2}, out, 3), out, 3, 6)
		}
	})
}

func TestRareInstructions(t *testing.T) {
	module := assemble(t, string(must(os.ReadFile("testdata/rare.spvasm"))))
	onEveryDevice(t, func(t *testing.T, dev *cleat.Device) {
		out := make([]int32, 9)
		err := launch(t, load(t, dev, module), "rare.kernel$1", cleat.Grid(1, 3), out, 0)
		same(t, err, out, 2, bitsOf(0.5), 1, -1, 8, 6, 3, bitsOf(4.5), 2)
	})
}

func TestSpecialisation(t *testing.T) {
	module := assemble(t, string(must(os.ReadFile("testdata/constants.spvasm"))))
	if c := must(spirv.Parse(module)).Constants; len(c) != 4 || c[0].ID != 1 || c[0].Name != "count" || c[2].Type.String() != "float" {
		t.Errorf("the constants are %v", c)
	}
	set := cleat.SpecConstant
	onEveryDevice(t, func(t *testing.T, dev *cleat.Device) {
		out := make([]int32, 4)
		same(t, launch(t, load(t, dev, module), "k", cleat.Grid(1), out), out, 6, 0, bitsOf(1), 16)
		p := load(t, dev, module, set(40, -3), set(1, 7), set(2, true), set(3, 0.1), set(1, 10.0))
		same(t, launch(t, p, "k", cleat.Grid(1), out), out, 20, -3, bitsOf(0.1), 44)
		for want, option := range map[string]cleat.BuildOption{
			"no specialisation constant 5; it has [1, 2, 3, 40]": set(5, 1),
			"cannot represent 256":                               set(40, 256),
			"cannot represent -129":                              set(40, -129),
			"cannot represent 1.5":                               set(1, 1.5),
			"cannot represent 1e+40":                             set(3, 1e40),
			"bool, which cannot represent 1":                     set(2, 1),
			"cannot represent true":                              set(1, true),
			"string is not a number":                             set(1, "1"),
			"cannot define N":                                    cleat.Define("N", 1),
		} {
			_, err := dev.Compile(t.Context(), cleat.Bytes("k.spv", module), option)
			refused(t, err, want)
		}
		_, err := dev.Compile(t.Context(), cleat.Text(scale), set(1, 1))
		refused(t, err, "use Define")
	})
}

func TestArgumentsAreChecked(t *testing.T) {
	const text = `typedef struct { char tag; float3 at; int n __attribute__((aligned(32))); } Body;
kernel __attribute__((reqd_work_group_size(2, 1, 1)))
void k(global uint *out, Body b, local float *scratch, global void *any, short s, uint u) { out[0] = b.n + b.at.z + s + u; }`
	type body struct {
		Tag int8
		_   [15]byte
		At  cleat.Float3
		N   int32
		_   [28]byte
	}
	withEachCompiler(t, "k.cl", text, "CL1.2", func(t *testing.T, module []byte) {
		onEveryDevice(t, func(t *testing.T, dev *cleat.Device) {
			p, out := load(t, dev, module), make([]uint32, 1)
			with := func(i int, arg any) error {
				args := []any{out, body{At: cleat.Float3{2: 20}, N: 300}, cleat.Local[float32](1), []float64{0}, -1, 2}
				args[i] = arg
				return launch(t, p, "k", cleat.Grid(2), args...)
			}
			same(t, with(0, out), out, 321)
			same(t, with(5, uint32(math.MaxUint32)), out[:0])
			refused(t, with(0, []float32{0}), "[]float32")
			refused(t, with(0, []uint16{0}), "[]uint16")
			refused(t, with(1, struct{ Tag, At int8 }{}), "offset 16")
			refused(t, with(2, []float32{0}), "cleat.Local")
			refused(t, with(4, 40000), "short cannot represent")
			refused(t, with(5, int64(1)<<32), "cannot represent")
			refused(t, launch(t, p, "k", cleat.Grid(2), out), "6")
			if k := must(p.Kernel("k")); k.Info().RequiredLocal != [3]int{2, 1, 1} {
				t.Errorf("the required local size is %v", k.Info().RequiredLocal)
			}
			// Only cleat's modules tell signs and names.
			if err := with(0, []int32{0}); strings.Contains(t.Name(), "clang") {
				same(t, err, out[:0])
			} else {
				refused(t, err, "out", "uint")
			}
		})
	})
}

func TestImages(t *testing.T) {
	const text = `constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
static float red(read_only image2d_t in, sampler_t s, float2 at) { return read_imagef(in, s, at).x; }
kernel void k(read_only image2d_t in, write_only image2d_t out, sampler_t linear) {
	write_imagei(out, (int2)0, (int4)(red(in, edge, (float2)(9, 0)), -red(in, linear, (float2)(1, 0.5f)),
		get_image_width(in) * 10 + get_image_dim(in).y, get_image_channel_order(in) == CLK_RGBA));
}`
	withEachCompiler(t, "k.cl", text, "CL1.2", func(t *testing.T, module []byte) {
		onEveryDevice(t, func(t *testing.T, dev *cleat.Device) {
			in := must(cleat.UploadImage(dev, cleat.ImageSpec{Width: 2, Height: 1}, []float32{4, 0, 0, 0, 8, 0, 0, 0}))
			out := must(cleat.AllocImage[int32](dev, cleat.ImageSpec{Width: 1, Height: 1, Integer: true}))
			err := launch(t, load(t, dev, module), "k", cleat.Grid(1), in, out, cleat.Sampler{Linear: true})
			got := make([]int32, 4)
			same(t, errors.Join(err, out.Read(t.Context(), got)), got, 8, -6, 21, 1)
		})
	})
}

func TestPrintf(t *testing.T) {
	const text = `kernel void k(char c, float f) { printf("%s \"??/\" %d %.1f %v2hd\n", "é", c, f, (short2)(c, 2)); }`
	withEachCompiler(t, "k.cl", strings.Replace(text, "??", `?\?`, 1), "CL1.2", func(t *testing.T, module []byte) {
		var out bytes.Buffer
		err := launch(t, load(t, open(t, "builtin", cleat.Output(&out)), module), "k", cleat.Grid(1), -1, 0.5)
		same(t, err, []string{out.String()}, "é \"??/\" -1 0.5 -1,2\n")
	})
}

func TestFaults(t *testing.T) {
	dev := open(t, "builtin")
	overrun := func(module []byte) *cleat.Fault {
		f, _ := errors.AsType[*cleat.Fault](launch(t, load(t, dev, module), "scale", cleat.Grid(3), make([]uint32, 3), make([]uint32, 2), 1))
		if f == nil || f.Kind != cleat.OutOfBounds {
			t.Fatalf("got %v, want an access out of bounds", f)
		}
		return f
	}
	refused(t, overrun(compile(t, "private/folder/k.cl", scale)), "k.cl:2:", "out[2]")
	if bytes.Contains(compile(t, "private/folder/k.cl", scale), []byte("folder")) {
		t.Error("the module names the source's folder")
	}
	refused(t, overrun(must(clang(t, scale, "-O2", "-g", "-fno-discard-value-names"))), "<stdin>:2:", "out[2]")

	module := must(clang(t, scale, "-O2"))
	f := overrun(module)
	refused(t, f, "k.spv:", "arg1[2]")
	if line := strings.Split(must(spirv.Disassemble(module)), "\n")[f.Pos.Line-1]; !strings.Contains(line, "OpStore") {
		t.Errorf("the fault is at %q", line)
	}
}

func TestRacesAreFound(t *testing.T) {
	p := load(t, open(t, "builtin", cleat.Checking()), compile(t, "k.cl", "kernel void k(global int *p) { *p = get_global_id(0); }"))
	if f, ok := errors.AsType[*cleat.Fault](launch(t, p, "k", cleat.Grid(2), []int32{0})); !ok || f.Kind != cleat.DataRace {
		t.Errorf("got %v, want a race", f)
	}
}

func TestMissingFunctionFailsOnlyItsKernel(t *testing.T) {
	module := must(clang(t, "int absent(void); kernel void broken(global int *p) { *p = absent(); }"+scale, "-O0"))
	onEveryDevice(t, func(t *testing.T, dev *cleat.Device) {
		p, out := load(t, dev, module), make([]uint32, 1)
		same(t, launch(t, p, "scale", cleat.Grid(1), []uint32{2}, out, 3), out, 6)
		refused(t, launch(t, p, "broken", cleat.Grid(1), out), `"absent"`)
		refused(t, errors.New(p.Log()), "broken", "absent")
	})
}
