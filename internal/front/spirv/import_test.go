package spirv_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/front/spirv"
	"github.com/cleat-go/cleat/internal/spv"
)

// withImports returns a module that imports every built-in function by clang's
// name for it. The names are disguised while they pass the translator.
func withImports(t *testing.T, text string, flags ...string) []byte {
	t.Helper()
	const disguise = "hidden."
	flags = append([]string{"-target", "spir64", "-cl-std=CL2.0", "-Xclang", "-finclude-default-header", "-w", "-S", "-emit-llvm", "-o", "-", "-x", "cl", "-"}, flags...)
	code := must(pipe(t, []byte(text), "clang-15", flags...))
	code = regexp.MustCompile(`@(_Z|__to_|__translate_|printf)`).ReplaceAll(code, []byte("@"+disguise+"$1"))
	code = must(pipe(t, code, "clang-15", "-target", "spir64", "-c", "-emit-llvm", "-o", "-", "-x", "ir", "-"))
	b := must(spv.Decode(must(pipe(t, code, "llvm-spirv-15", "-o", "-"))))
	for i, in := range b.Instructions {
		if in.Op == spv.OpDecorate && in.Args[1] == spv.DecorationLinkageAttributes {
			name, linkage := spv.CutString(in.Args[2:])
			b.Instructions[i].Args = append(spv.AppendString(in.Args[:2:2], strings.TrimPrefix(name, disguise)), linkage...)
		}
	}
	return b.Encode()
}

func TestImportsOnEveryDevice(t *testing.T) {
	for _, name := range []string{"imports.cl", "generic.cl"} {
		t.Run(name, func(t *testing.T) {
			text := string(must(os.ReadFile("testdata/" + name)))
			module := withImports(t, text, "-O0", "-I", "testdata")
			onEveryDevice(t, func(t *testing.T, dev *cleat.Device) {
				runChecks(t, load(t, dev, module), text, cleat.Grid(4).Local(4))
			})
		})
	}
}

func TestImportedLibrary(t *testing.T) {
	for _, path := range must(filepath.Glob("../clc/lib/testdata/*.cl")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text := libraryKernel(path)
			runChecks(t, load(t, open(t, "builtin"), withImports(t, text, "-O0")), text, libraryGrid)
		})
	}
}

func TestImportedImagesAndPrintf(t *testing.T) {
	module := withImports(t, `kernel void k(read_only image2d_t in, global float *out) {
		const sampler_t s = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
		out[0] = read_imagef(in, s, (float2)(1, 9)).x + read_imagef(in, (int2)(1, 0)).x * get_image_dim(in).x;
		printf("%d\n", get_image_width(in));
	}`, "-O0")
	var printed bytes.Buffer
	dev, out := open(t, "builtin", cleat.Output(&printed)), []float32{0}
	image := must(cleat.UploadImage(dev, cleat.ImageSpec{Width: 2, Height: 1}, []float32{2, 0, 0, 0, 4, 0, 0, 0}))
	if err := launch(t, load(t, dev, module), "k", cleat.Grid(1), image, out); err != nil || out[0] != 3+4*2 || printed.String() != "2\n" {
		t.Errorf("got %v, %q and %v", out[0], &printed, err)
	}
}

// Each would be a call of uint f(uint, uint).
func TestImportsThatAreNotBuiltIn(t *testing.T) {
	for _, symbol := range []string{
		"max", "_Z3maxj", "_Z3maxjjj", "_Z3maxff", "_Z3maxji", "_Z3maxjS_", "_Z3maxDv2_jS_", "_Z3maxP1Sj", "_Z3powjj", "_Z99maxjj", "_Z",
		"_Z4f10_jj", "_Z8max(0,0)jj", "_Z10atomic_addjj", "_Z3max" + strings.Repeat("P", 1000) + "jj",
		"__spirv_Phi", "__spirv_Branch", "__spirv_FunctionCall", "__spirv_ExtInst", "__spirv_IAdd_sat", "__spirv_IAdd_x", "__spirv_SNegate",
		"__spirv_ocl_u_max;", "__spirv_ocl_u_clamp", "__spirv_BuiltInWorkDim",
	} {
		err := read(sketch{
			notes: `OpDecorate %f LinkageAttributes "` + symbol + `" Import`, globals: "%binary = OpTypeFunction %u32 %u32 %u32",
			functions: "%f = OpFunction %u32 None %binary %a = OpFunctionParameter %u32 %b = OpFunctionParameter %u32 OpFunctionEnd",
			body:      "%r = OpFunctionCall %u32 %f %c1 %c2 OpStore %out %r",
		}.assemble(t))
		refused(t, err, `it calls "`+symbol+`"`)
	}
}

// Each instruction's name is called with arguments that mostly do not suit it.
func TestCallsOfEveryInstruction(t *testing.T) {
	var names []string
	for n := range uint32(spv.OpPtrDiff + 1) {
		names = append(names, strings.TrimPrefix(spv.Op(n).String(), "Op"))
		if name, ok := spv.StdName(n); ok {
			names = append(names, "ocl_"+name)
		}
	}
	accepted := 0
	for _, call := range []string{
		"%u32 %f", "%u32 %f %c1", "%ptr %f %out", "%void %f %out %c1", "%bool %f %c1 %c2", "%u32 %f %c2 %c10 %c1", "%void %f %c1 %c1 %out %c4",
		"%u32 %f %out %c1 %c0 %c1", "%ptr %f %c2 %out %out %c1 %c1 %c1",
	} {
		b := must(spv.Decode(sketch{
			notes: `OpDecorate %f LinkageAttributes "f" Import`, functions: "%f = OpFunction %void None %plain OpFunctionEnd",
			body: "%r = OpFunctionCall " + call,
		}.assemble(t)))
		link := &b.Instructions[slices.IndexFunc(b.Instructions, func(in spv.Instruction) bool { return in.Op == spv.OpDecorate })]
		for _, name := range names {
			link.Args = append(spv.AppendString(link.Args[:2:2], "__spirv_"+name), spv.LinkageTypeImport)
			if _, err := must(spirv.Parse(b.Encode())).Translate(); err == nil {
				accepted++
			}
		}
	}
	if accepted < 100 {
		t.Errorf("only %d calls were translated", accepted)
	}
}
