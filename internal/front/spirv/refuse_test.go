package spirv_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/front/clc"
	"github.com/cleat-go/cleat/internal/front/spirv"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/spv"
	emit "github.com/cleat-go/cleat/internal/target/spirv"
)

// edited returns a small module after a change to each instruction.
func edited(t *testing.T, edit func(*spv.Instruction)) []byte {
	b := must(spv.Decode(compile(t, "k.cl", scale)))
	for i := range b.Instructions {
		edit(&b.Instructions[i])
	}
	return b.Encode()
}

func TestRefusals(t *testing.T) {
	replace := func(op spv.Op, at int, old, word uint32) []byte {
		return edited(t, func(in *spv.Instruction) {
			if in.Op == op && in.Args[at] == old {
				in.Args[at] = word
			}
		})
	}
	future := compile(t, "k.cl", scale)
	future[5] = 7
	cases := []struct {
		want        string
		unsupported bool
		module      []byte
	}{
		{"shader for Vulkan", true, replace(spv.OpMemoryModel, 1, spv.MemoryModelOpenCL, spv.MemoryModelGLSL450)},
		{"spir64", true, replace(spv.OpMemoryModel, 0, spv.AddressingModelPhysical64, spv.AddressingModelPhysical32)},
		{"capability DeviceEnqueue", true, replace(spv.OpCapability, 0, spv.CapabilityLinkage, spv.CapabilityDeviceEnqueue)},
		{"SPIR-V 1.7", true, future},
		{"no kernels", false, compile(t, "k.cl", "int f(void) { return 1; }")},
		{"truncated", false, compile(t, "k.cl", scale)[:301]},
		{"damaged", false, edited(t, func(in *spv.Instruction) {
			if in.Op == spv.OpIMul {
				in.Args[0] = in.Type
			}
		})},
	}
	cases[2].module[5] = 6 // or a driver that has the capability would take it
	onEveryDevice(t, func(t *testing.T, dev *cleat.Device) {
		for _, c := range cases {
			_, err := dev.Compile(t.Context(), cleat.Bytes("k.spv", c.module))
			refused(t, err, "k.spv", c.want)
			if e, ok := errors.AsType[*cleat.BuildError](err); errors.Is(err, errors.ErrUnsupported) != c.unsupported || ok == c.unsupported || ok && e.Log == "" {
				t.Errorf("%s: got the wrong sort of error: %#v", c.want, err)
			}
		}
	})
}

// These would slip past the grammar, which later steps rely on for the number of operands.
func TestOperandsThatHideFromTheGrammar(t *testing.T) {
	b := must(spv.Decode(compile(t, "k.cl", scale)))
	last := func(op spv.Op) *spv.Instruction {
		for i := len(b.Instructions) - 1; ; i-- {
			if b.Instructions[i].Op == op {
				return &b.Instructions[i]
			}
		}
	}
	product, constant := last(spv.OpIMul), last(spv.OpTypeFunction)
	product.Op, product.Args = spv.OpExtInst, []uint32{last(spv.OpString).Result, 0}
	refused(t, read(b.Encode()), "not been imported")
	constant.Op, constant.Type, constant.Args = spv.OpSpecConstantOp, product.Type, []uint32{1<<16 | uint32(spv.OpIAdd), 1, 1, 1, 1}
	refused(t, read(b.Encode()), "no valid operation")
}

func TestRealShader(t *testing.T) {
	module := assemble(t, `OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1 %void = OpTypeVoid %fn = OpTypeFunction %void
%main = OpFunction %void None %fn %entry = OpLabel OpReturn OpFunctionEnd`)
	_, err := spirv.Parse(module)
	refused(t, err, "shader for Vulkan")
	refused(t, errors.New(must(spirv.Disassemble(module))), "OpEntryPoint GLCompute")
}

func TestEveryTruncationSaysSo(t *testing.T) {
	module := compile(t, "k.cl", "int f(int x) { return x; } kernel void k(global int *p) { *p = f(*p); }")
	for n := 4; n < len(module); n++ {
		if m, err := spirv.Parse(module[:n]); err != nil || len(m.Kernels) > 0 {
			refused(t, err, "truncated")
		}
	}
}

func TestRunawayModulesAreRefused(t *testing.T) {
	const head = `OpCapability Addresses OpCapability Kernel OpMemoryModel Physical64 OpenCL OpEntryPoint Kernel %f0 "k"
%void = OpTypeVoid %fn = OpTypeFunction %void %t0 = OpTypeInt 32 0 %c0 = OpConstant %t0 1
%group = OpConstant %t0 2 %none = OpConstant %t0 0 `
	repeat := func(n int, format string) string {
		var b strings.Builder
		for i := range n {
			fmt.Fprintf(&b, format+"\n", i, i+1)
		}
		return b.String()
	}
	function := func(n int, body string) string {
		return fmt.Sprintf("%%f%d = OpFunction %%void None %%fn %%l%[1]d = OpLabel %s OpReturn OpFunctionEnd", n, body)
	}
	const calls = "%%f%[1]d = OpFunction %%void None %%fn %%l%[1]d = OpLabel %%a%[1]d = OpFunctionCall %%void %%f%[2]d " +
		"%%b%[1]d = OpFunctionCall %%void %%f%[2]d OpReturn OpFunctionEnd"
	for want, text := range map[string]string{
		"times its size":  repeat(35, "%%t%[2]d = OpTypeStruct %%t%[1]d %%t%[1]d %%c%[2]d = OpConstantComposite %%t%[2]d %%c%[1]d %%c%[1]d") + function(0, ""),
		"255 levels":      repeat(300, "%%t%[2]d = OpTypeArray %%t%[1]d %%c0") + function(0, ""),
		"256 levels":      repeat(300, calls) + function(300, ""),
		"calls inlined":   repeat(60, calls) + function(60, "OpControlBarrier %group %group %none"),
		"%1 is recursive": function(0, "%x = OpFunctionCall %void %f0"),
	} {
		refused(t, read(assemble(t, head+text)), want)
	}
}

// read takes a module as far as the IR.
func read(data []byte) error {
	_, _ = spirv.Disassemble(data)
	m, err := spirv.Parse(data)
	if err != nil {
		return err
	}
	_, _ = m.Translate()
	p, err := m.Build("k.spv", false)
	if err != nil {
		return err
	}
	for _, k := range m.Kernels {
		f, err := p.Lower(k, clc.LowerOptions{})
		if err != nil {
			return err
		}
		if err := f.Verify(); err != nil {
			panic(err)
		}
		f.Position(f.Blocks[0].Pos)
	}
	return nil
}

func seeds(t testing.TB) [][]byte {
	list := [][]byte{
		compile(t, "k.cl", scale),
		compile(t, "k.cl", `kernel void k(read_only image2d_t in, write_only image3d_t out, sampler_t s, global float4 *p) {
			write_imagef(out, (int4)get_image_width(in), read_imagef(in, s, p->xy) + work_group_reduce_add(p->z));
			printf("%s", "x");
		}`),
	}
	for _, path := range []string{"testdata/portable.cl", "testdata/generic.cl", "../clc/testdata/run/modern.cl"} {
		list = append(list, must(emit.Compile(&lang.Source{Name: path, Text: must(os.ReadFile(path)), Read: os.ReadFile}, &lang.Options{})))
	}
	return list
}

// mutate changes a few instructions in ways that the grammar mostly allows,
// which reaches further than changing bytes does.
func mutate(module []byte, seed uint64) []byte {
	b, err := spv.Decode(module)
	if err != nil || len(b.Instructions) == 0 || seed == 0 {
		return module
	}
	r := rand.New(rand.NewPCG(seed, 0))
	pick := func() *spv.Instruction { return &b.Instructions[r.IntN(len(b.Instructions))] }
	for range 1 + r.IntN(3) {
		switch in, other := pick(), pick(); r.IntN(7) {
		case 0:
			in.Op = spv.Op(r.IntN(404))
		case 1:
			in.Op += spv.Op(r.IntN(9) - 4)
		case 2:
			*in, *other = *other, *in
		case 3:
			if in.Type != 0 && other.Type != 0 {
				in.Type = other.Type
			}
		case 4:
			in.Args = append(slices.Clone(in.Args), other.Result)[r.IntN(2):]
		default:
			if len(in.Args) > 0 {
				in.Args[r.IntN(len(in.Args))] = []uint32{other.Result, other.Result, other.Type, r.Uint32N(17), r.Uint32()}[r.IntN(5)]
			}
		}
	}
	return b.Encode()
}

func TestMutations(t *testing.T) {
	accepted := 0
	for _, module := range seeds(t) {
		for seed := range uint64(*mutations) {
			if read(mutate(module, seed)) == nil {
				accepted++
			}
		}
	}
	if t.Logf("%d were accepted", accepted); accepted < *mutations/20 {
		t.Error("too few reached the IR")
	}
}

func FuzzRead(f *testing.F) {
	for _, module := range seeds(f) {
		f.Add(module, uint64(0))
	}
	f.Fuzz(func(_ *testing.T, module []byte, seed uint64) { _ = read(mutate(module, seed)) })
}

func TestWhatSPIRVCannotExpress(t *testing.T) {
	for want, text := range map[string]string{
		"leads back to 'v'": "constant struct N { constant struct N *next; } v = {&v};",
		"within a union":    "constant int i = 1; constant union { constant int *p; long l; } v = {&i};",
		"65532 elements":    "constant int v[70000] = {1};",
	} {
		_, err := emit.Compile(&lang.Source{Name: "k.cl", Text: []byte(text + "\nkernel void k(global ulong *p) { *p = (ulong)&v; }")}, &lang.Options{})
		refused(t, err, "k.cl:2", want)
	}
}
