package spirv_test

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/front/spirv"
	"github.com/cleat-go/cleat/internal/spv"
)

// sketch is a module with the kernel k(global uint *out), in parts.
type sketch struct{ head, modes, notes, globals, functions, body string }

func (s sketch) assemble(t *testing.T) []byte {
	t.Helper()
	return assemble(t, `OpCapability Addresses OpCapability Linkage OpCapability Kernel OpCapability Int64 OpCapability Int8 `+s.head+`
%std = OpExtInstImport "OpenCL.std" OpMemoryModel Physical64 OpenCL OpEntryPoint Kernel %k "k" `+s.modes+"\n"+s.notes+`
%void = OpTypeVoid %bool = OpTypeBool %u8 = OpTypeInt 8 0 %u32 = OpTypeInt 32 0 %u64 = OpTypeInt 64 0 %f32 = OpTypeFloat 32
%ptr = OpTypePointer CrossWorkgroup %u32 %kernel = OpTypeFunction %void %ptr %plain = OpTypeFunction %void
%c0 = OpConstant %u32 0 %c1 = OpConstant %u32 1 %c2 = OpConstant %u32 2 %c4 = OpConstant %u32 4 %c10 = OpConstant %u32 10
`+s.globals+"\n"+s.functions+`
%k = OpFunction %void None %kernel %out = OpFunctionParameter %ptr %entry = OpLabel `+s.body+" OpReturn OpFunctionEnd")
}

// gives checks what the kernel leaves in out[0], which starts as in.
func (s sketch) gives(t *testing.T, dev *cleat.Device, in, want uint32, options ...cleat.BuildOption) {
	t.Helper()
	out := []uint32{in}
	if err := launch(t, load(t, dev, s.assemble(t), options...), "k", cleat.Grid(1), out); err != nil || out[0] != want {
		t.Errorf("got %#x and %v, want %#x", out[0], err, want)
	}
}

func (s sketch) text(t *testing.T) string {
	t.Helper()
	return must(must(spirv.Parse(s.assemble(t))).Translate()).Text
}

// onFloat is a body that replaces the float %x in out[0] with %y.
func onFloat(compute string) string {
	return "%bits = OpLoad %u32 %out %x = OpBitcast %f32 %bits " + compute + " %r = OpBitcast %u32 %y OpStore %out %r"
}

const (
	floatControls = ` OpExtension "SPV_KHR_float_controls"`
	pair          = "%pair = OpTypeStruct %u8 %u32 %ppair = OpTypePointer CrossWorkgroup %pair"
	usePair       = "%p = OpBitcast %ppair %out"
	subGroup      = "%pin = OpTypePointer Input %u32 %size = OpVariable %pin Input"
	image         = `%v2 = OpTypeVector %u32 2 %v4 = OpTypeVector %f32 4 %at = OpConstantNull %v2 %image = OpTypeImage %void 2D 0 0 0 0 Unknown ReadOnly
		%reader = OpTypeFunction %void %image`
)

func TestWhatChangesMeaningIsRefusedByName(t *testing.T) {
	dev, add := open(t, "builtin"), onFloat("%y = OpFAdd %f32 %x %x")
	for want, s := range map[string]sketch{
		"execution mode RoundingModeRTZ":   {modes: "OpExecutionMode %k RoundingModeRTZ 32"},
		"execution mode DenormFlushToZero": {modes: "OpExecutionMode %k DenormFlushToZero 32"},
		"execution mode 7777":              {modes: "OpExecutionMode %k ContractionOff !0x00030010 %k !7777"},
		"execution mode SubgroupsPerWorkgroup": {
			modes: "OpExecutionMode %k SubgroupsPerWorkgroup 2", notes: "OpDecorate %size BuiltIn SubgroupSize", globals: subGroup,
			body: "%n = OpLoad %u32 %size OpStore %out %n",
		},
		"extension \"SPV_KHR_storage_buffer_storage_class\"": {head: `OpExtension "SPV_KHR_storage_buffer_storage_class"`},
		"instruction 7777":                     {globals: "!0x00011e61"},
		"decoration 7777":                      {notes: "OpDecorate %out Restrict !0x00030047 %out !7777"},
		"decoration FunctionRoundingModeINTEL": {notes: "OpDecorate %k FunctionRoundingModeINTEL 32 RTZ"},
		"FPRoundingMode on this OpFAdd":        {notes: "OpDecorate %y FPRoundingMode RTP", body: add},
		"SaturatedConversion on this OpFAdd":   {notes: "OpDecorate %g SaturatedConversion %g = OpDecorationGroup OpGroupDecorate %g %y", body: add},
		"decoration RowMajor":                  {notes: "OpMemberDecorate %pair 1 RowMajor", globals: pair, body: usePair},
		"Offset of 8":                          {notes: "OpMemberDecorate %pair 1 Offset 8", globals: pair, body: usePair},
		"Offset of 12": {
			notes: "OpDecorate %g Offset 12 %g = OpDecorationGroup OpGroupMemberDecorate %g %pair 1", globals: pair, body: usePair,
		},
		"Alignment on this OpTypeStruct": {notes: "OpDecorate %pair Alignment 64", globals: pair, body: usePair},
		"ArrayStride of 16":              {notes: "OpDecorate %ptr ArrayStride 16"},
		"BuiltIn on this OpConstant":     {notes: "OpDecorate %c4 BuiltIn WorkgroupSize", body: "OpStore %out %c4"},
		"built-in variable DeviceIndex": {
			notes: "OpDecorate %size BuiltIn DeviceIndex", globals: subGroup, body: "%n = OpLoad %u32 %size",
		},
		"Input variable":                   {globals: subGroup, body: "%n = OpLoad %u32 %size"},
		"memory operand NonPrivatePointer": {body: "OpStore %out %c1 NonPrivatePointer"},
		"llvm.global_ctors": {
			notes: `OpDecorate %v LinkageAttributes "llvm.global_ctors" Export`, globals: "%v = OpVariable %ptr CrossWorkgroup",
		},
	} {
		_, err := dev.Compile(t.Context(), cleat.Bytes("k.spv", s.assemble(t)))
		if refused(t, err, want); !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("%s: got %v, want it to be unsupported", want, err)
		}
	}
}

// No driver is bound to these by OpenCL, so one that takes the module may ignore them.
func TestRoundingIsRefusedOrObeyedOnEveryDevice(t *testing.T) {
	const tiny, one = 0x33c00000, 0x3f800000 // the first is three quarters of the second's last place
	add := sketch{globals: "%one = OpConstant %f32 1", body: onFloat("%y = OpFAdd %f32 %x %one")}
	byMode, byDecoration, flushed := add, add, sketch{body: onFloat("%y = OpFAdd %f32 %x %x")}
	byMode.head, byMode.modes = "OpCapability RoundingModeRTZ"+floatControls, "OpExecutionMode %k RoundingModeRTZ 32"
	byDecoration.notes = "OpDecorate %y FPRoundingMode RTZ"
	flushed.head, flushed.modes = "OpCapability DenormFlushToZero"+floatControls, "OpExecutionMode %k DenormFlushToZero 32"
	onEveryDevice(t, func(t *testing.T, dev *cleat.Device) {
		for _, c := range []struct {
			sketch
			in, want uint32
		}{{byMode, tiny, one}, {byDecoration, tiny, one}, {flushed, 1, 0}} {
			out := []uint32{c.in}
			p, err := dev.Compile(t.Context(), cleat.Bytes("k.spv", c.assemble(t)))
			if err == nil {
				err = launch(t, p, "k", cleat.Grid(1), out)
			}
			if !errors.Is(err, errors.ErrUnsupported) && (err != nil || out[0] != c.want) {
				t.Errorf("%s: got %#x and %v, want %#x", cmp.Or(c.modes, c.notes), out[0], err, c.want)
			}
		}
	})
}

func TestARefusalFailsOnlyTheKernelsThatNeedIt(t *testing.T) {
	p := load(t, open(t, "builtin"), sketch{
		modes: `OpEntryPoint Kernel %other "other"`, globals: image,
		functions: `%other = OpFunction %void None %reader %in = OpFunctionParameter %image %l = OpLabel
			%texel = OpImageRead %v4 %in %at ConstOffset %at OpReturn OpFunctionEnd`,
	}.assemble(t))
	refused(t, launch(t, p, "other", cleat.Grid(1)), "image operand ConstOffset")
	if err := launch(t, p, "k", cleat.Grid(1), []uint32{0}); err != nil {
		t.Error(err)
	}
}

func TestWhatIsHonoured(t *testing.T) {
	const lowByte = "%x = OpLoad %u32 %out %y = OpUConvert %u8 %x %r = OpUConvert %u32 %y OpStore %out %r"
	for name, c := range map[string]struct {
		sketch
		in, want uint32
	}{
		"the layout that OpenCL has": {sketch{
			notes: "OpMemberDecorate %pair 1 Offset 4 OpDecorate %ptr ArrayStride 4", globals: pair, body: usePair + " OpStore %out %c1",
		}, 0, 1},
		"a group's decoration": {sketch{
			notes: "OpDecorate %g SaturatedConversion %g = OpDecorationGroup OpGroupDecorate %g %y", body: lowByte,
		}, 300, 255},
		"a saturated constant": {sketch{
			notes: "OpDecorate %y SaturatedConversion", globals: "%x = OpConstant %u32 300 %y = OpSpecConstantOp %u8 UConvert %x",
			body: "%r = OpUConvert %u32 %y OpStore %out %r",
		}, 0, 255},
		"a sub-group size that nothing can tell": {sketch{modes: "OpExecutionMode %k SubgroupSize 16", body: "OpStore %out %c1"}, 0, 1},
		"a local variable's initializer": {sketch{
			globals: "%plocal = OpTypePointer Workgroup %u32 %v = OpVariable %plocal Workgroup %c10", body: "%r = OpLoad %u32 %v OpStore %out %r",
		}, 0, 10},
		"a built-in variable by its name": {sketch{
			notes: `OpDecorate %size LinkageAttributes "__spirv_BuiltInWorkDim" Import`, globals: subGroup, body: "%r = OpLoad %u32 %size OpStore %out %r",
		}, 0, 1},
		"dead code": {sketch{
			notes: `OpDecorate %missing LinkageAttributes "missing" Import`, globals: "%no = OpConstantFalse %bool",
			functions: `%missing = OpFunction %void None %plain OpFunctionEnd
				%loop = OpFunction %void None %plain %l = OpLabel %again = OpFunctionCall %void %loop OpReturn OpFunctionEnd`,
			body: `OpBranchConditional %no %dead %switch %switch = OpLabel OpSwitch %c1 %dead 0 %dead 1 %live
				%dead = OpLabel %a = OpFunctionCall %void %missing %b = OpFunctionCall %void %loop OpBranch %live
				%live = OpLabel %r = OpPhi %u32 %c2 %dead %c4 %switch OpStore %out %r`,
		}, 0, 4},
	} {
		t.Run(name, func(t *testing.T) {
			c.gives(t, open(t, "builtin", cleat.Checking()), c.in, c.want)
			onEveryDevice(t, func(t *testing.T, dev *cleat.Device) { c.gives(t, dev, c.in, c.want) })
		})
	}
}

func TestModesOutrankFastMath(t *testing.T) {
	const smallest = 1
	infinity := math.Float32bits(float32(math.Inf(1)))
	onEveryDevice(t, func(t *testing.T, dev *cleat.Device) {
		sketch{
			head: "OpCapability SignedZeroInfNanPreserve" + floatControls, modes: "OpExecutionMode %k SignedZeroInfNanPreserve 32",
			body: onFloat("%y = OpExtInst %f32 %std log %x"),
		}.gives(t, dev, infinity, infinity, cleat.FastMath())
		sketch{
			head: "OpCapability DenormPreserve" + floatControls, modes: "OpExecutionMode %k DenormPreserve 32", body: onFloat("%y = OpFAdd %f32 %x %x"),
		}.gives(t, dev, smallest, 2*smallest, cleat.FastMath())
	})
}

// Only the text can show these.
func TestWhatTheTranslationKeeps(t *testing.T) {
	for _, c := range []struct {
		want string
		sketch
	}{
		{"*(volatile global", sketch{notes: "OpDecorate %out Volatile", body: "%p = OpCopyObject %ptr %out OpStore %p %c1"}},
		{"*(volatile global", sketch{notes: "OpMemberDecorate %pair 1 Volatile", globals: pair, body: "OpStore %out %c1"}},
		{"volatile global u8 *from", sketch{body: "%n = OpLoad %u32 %out OpCopyMemorySized %out %out %n Volatile"}},
		{"block4_a1", sketch{body: "OpCopyMemory %out %out Aligned 1 None"}},
		{"FP_CONTRACT OFF", sketch{notes: "OpDecorate %y NoContraction", body: onFloat("%m = OpFMul %f32 %x %x %y = OpFAdd %f32 %m %x")}},
		{"aligned(8192)", sketch{
			notes: "OpDecorateId %v AlignmentId %n", globals: "%n = OpConstant %u32 8192 %own = OpTypePointer Function %u32", body: "%v = OpVariable %own Function",
		}},
		{"device_fence()", sketch{globals: "%family = OpConstant %u32 5", body: "OpMemoryBarrier %family %c2"}},
		{"fence(CLK_IMAGE_MEM_FENCE", sketch{
			head: "OpCapability ImageReadWrite", globals: "%images = OpConstant %u32 0x810", body: "OpMemoryBarrier %c2 %images",
		}},
		{"| CLK_IMAGE_MEM_FENCE", sketch{
			head: "OpCapability ImageReadWrite", globals: "%images = OpConstant %u32 0x810", body: "OpControlBarrier %c2 %c2 %images",
		}},
	} {
		if text := c.text(t); !strings.Contains(text, c.want) {
			t.Errorf("no %q in\n%s", c.want, text)
		}
		if err := read(c.assemble(t)); err != nil {
			t.Errorf("%s: %v", c.want, err)
		}
	}
}

// These are not valid, but are what LLVM 19 and 23 write.
func TestFaultsOfLLVM(t *testing.T) {
	at := func(object, init, chain string) sketch {
		return sketch{
			globals: `%b1 = OpConstant %u8 1 %b2 = OpConstant %u8 2 %b4 = OpConstant %u8 4 %object = ` + object + `
				%init = OpConstantComposite %object ` + init + ` %pobject = OpTypePointer UniformConstant %object
				%v = OpVariable %pobject UniformConstant %init %pbyte = OpTypePointer UniformConstant %u8
				%p = OpSpecConstantOp %pbyte InBoundsPtrAccessChain %v ` + chain,
			body: "%x = OpLoad %u8 %p %r = OpUConvert %u32 %x OpStore %out %r",
		}
	}
	onEveryDevice(t, func(t *testing.T, dev *cleat.Device) {
		at("OpTypeArray %u32 %c2", "%c1 %c10", "%c4").gives(t, dev, 0, 10)
		at("OpTypeArray %u32 %c2", "%c1 %c10", "%c0 %c4").gives(t, dev, 0, 10)
		at("OpTypeStruct %u32 %u32", "%c1 %c10", "%c0 %c4").gives(t, dev, 0, 10)
		at("OpTypeStruct %u32 %u8 %u8", "%c1 %b2 %b4", "%c0 %c2").gives(t, dev, 0, 4) // valid, so a member
		sketch{
			head: "OpCapability Vector16", globals: "%bools = OpTypeVector %bool 8",
			body: `%x = OpLoad %u32 %out %mask = OpUConvert %u8 %x %v = OpBitcast %bools %mask %w = OpVectorShuffle %bools %v %v 7 6 5 4 3 2 1 0
				%y = OpBitcast %u8 %w %r = OpUConvert %u32 %y OpStore %out %r`,
		}.gives(t, dev, 0b1101_0000, 0b0000_1011)
		sketch{
			globals: `%pword = OpTypePointer UniformConstant %u32 %pbyte = OpTypePointer UniformConstant %u8 %v = OpVariable %pword UniformConstant %c10
				%guess = OpSpecConstantOp %pbyte Bitcast %v %holder = OpTypeStruct %pword %both = OpConstantComposite %holder %guess`,
			body: "%p = OpCompositeExtract %pword %both 0 %r = OpLoad %u32 %p OpStore %out %r",
		}.gives(t, dev, 0, 10)
		sketch{globals: "!0x0004002e %u32 %null %u32", body: "OpStore %out %null"}.gives(t, dev, 1, 0)
	})

	b := must(spv.Decode(at("OpTypeStruct %u32 %u8 %u8", "%c1 %b2 %b4", "%c0 %c2").assemble(t)))
	b.Generator = 43<<16 | 23
	onEveryDevice(t, func(t *testing.T, dev *cleat.Device) {
		_, err := dev.Compile(t.Context(), cleat.Bytes("k.spv", b.Encode()))
		refused(t, err, "member 2 of a struct or byte 2")
	})
}

// LLVM 23 gives a float * the type of a pointer to four bytes.
func TestPointersWithoutTypes(t *testing.T) {
	module := func(listed string) []byte {
		return assemble(t, `OpCapability Addresses OpCapability Kernel OpCapability Int8 OpMemoryModel Physical64 OpenCL
			OpEntryPoint Kernel %k "k" %listed = OpString "`+listed+`"
			%void = OpTypeVoid %u8 = OpTypeInt 8 0 %u32 = OpTypeInt 32 0 %four = OpConstant %u32 4 %bytes = OpTypeArray %u8 %four
			%ptr = OpTypePointer CrossWorkgroup %bytes %fn = OpTypeFunction %void %ptr
			%k = OpFunction %void None %fn %p = OpFunctionParameter %ptr %l = OpLabel OpReturn OpFunctionEnd`)
	}
	dev := open(t, "builtin")
	for _, listed := range []string{"", "kernel_arg_type.k.float*,"} {
		p := load(t, dev, module(listed))
		if err := launch(t, p, "k", cleat.Grid(1), []float32{0}); err != nil {
			t.Error(err)
		}
		if err := launch(t, p, "k", cleat.Grid(1), []int32{0}); (err != nil) != (listed != "") {
			t.Errorf("with %q and integers, got %v", listed, err)
		}
	}
}

// Without SignExtend or ZeroExtend, the image's format says what the sign is.
func TestImageIntegersWithoutASign(t *testing.T) {
	module := assemble(t, `OpCapability Addresses OpCapability Kernel OpCapability ImageBasic OpMemoryModel Physical64 OpenCL
		OpEntryPoint Kernel %k "k" %void = OpTypeVoid %u32 = OpTypeInt 32 0 %v2 = OpTypeVector %u32 2 %v4 = OpTypeVector %u32 4
		%at = OpConstantNull %v2 %source = OpTypeImage %void 2D 0 0 0 0 Unknown ReadOnly %sink = OpTypeImage %void 2D 0 0 0 0 Unknown WriteOnly
		%fn = OpTypeFunction %void %source %sink
		%k = OpFunction %void None %fn %in = OpFunctionParameter %source %out = OpFunctionParameter %sink %l = OpLabel
		%texel = OpImageRead %v4 %in %at OpImageWrite %out %at %texel OpReturn OpFunctionEnd`)
	onEveryDevice(t, func(t *testing.T, dev *cleat.Device) {
		p := load(t, dev, module)
		copyPixel(t, dev, p, []uint8{0, 127, 200, 255})
		copyPixel(t, dev, p, []int8{0, 127, -56, -128})
		copyPixel(t, dev, p, []uint32{0, 1, 1 << 31, math.MaxUint32})
	})
}

func copyPixel[T cleat.Channel](t *testing.T, dev *cleat.Device, p *cleat.Program, want []T) {
	spec, got := cleat.ImageSpec{Width: 1, Height: 1, Integer: true}, make([]T, len(want))
	out := must(cleat.AllocImage[T](dev, spec))
	err := launch(t, p, "k", cleat.Grid(1), must(cleat.UploadImage(dev, spec, want)), out)
	if err == nil {
		err = out.Read(t.Context(), got)
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
}

func TestWhatCleatWritesKeeps(t *testing.T) {
	const types = "struct S { int a, b; }; struct V { int a; volatile int b[2]; };\n"
	for _, c := range []struct{ params, body string }{
		{"volatile global struct S *p, global struct S *q", "*q = *p"},
		{"volatile global struct S *p, global int *q", "*q = p->b"},
		{"global struct V *p, global struct V *q", "*q = *p"},
		{"volatile global int4 *p, global int *q", "*q = (*p)[*q]"},
	} {
		b := must(spv.Decode(compile(t, "k.cl", types+"kernel void k("+c.params+") { "+c.body+"; }")))
		if !slices.ContainsFunc(b.Instructions, func(in spv.Instruction) bool {
			return (in.Op == spv.OpLoad || in.Op == spv.OpCopyMemorySized) && in.Args[len(in.Args)-2]&spv.MemoryAccessVolatile != 0
		}) {
			t.Errorf("%s with %s reads nothing as volatile", c.body, c.params)
		}
	}

	module := compile(t, "k.cl", "__attribute__((intel_reqd_sub_group_size(8))) kernel void k(global uint *p) { *p = get_max_sub_group_size(); }")
	validate(t, module)
	onEveryDevice(t, func(t *testing.T, dev *cleat.Device) {
		out := []uint32{0}
		p, err := dev.Compile(t.Context(), cleat.Bytes("k.spv", module))
		if err != nil {
			refused(t, err, "sub-groups")
		} else if err := launch(t, p, "k", cleat.Grid(16).Local(16), out); err != nil || out[0] != 8 {
			t.Errorf("got sub-groups of %d and %v, want 8", out[0], err)
		}
	})
}
