package spirv_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/cleat-go/cleat"
)

// The initializer first appends the digit 1 to a variable, and second the digit 2.
var initialized = sketch{
	modes: `%v OpEntryPoint Kernel %first "first" %v OpEntryPoint Kernel %last "last" %v OpEntryPoint Kernel %second "sec.ond" %v
		OpExecutionMode %second Initializer OpExecutionMode %first Initializer OpExecutionMode %last Finalizer`,
	globals: "%v = OpVariable %ptr CrossWorkgroup %c0 %digit = OpTypeFunction %void %u32",
	functions: `%append = OpFunction %void None %digit %d = OpFunctionParameter %u32 %l0 = OpLabel
		%old = OpLoad %u32 %v %tens = OpIMul %u32 %old %c10 %new = OpIAdd %u32 %tens %d OpStore %v %new OpReturn OpFunctionEnd
		%second = OpFunction %void None %plain %l2 = OpLabel %r2 = OpFunctionCall %void %append %c2 OpReturn OpFunctionEnd
		%first = OpFunction %void None %plain %l1 = OpLabel %r1 = OpFunctionCall %void %append %c1 OpReturn OpFunctionEnd
		%last = OpFunction %void None %plain %l4 = OpLabel %r4 = OpFunctionCall %void %append %c4 OpReturn OpFunctionEnd`,
	body: "%r = OpLoad %u32 %v OpStore %out %r",
}

// onDevicesWithVariables checks that each other device says why it refuses.
func onDevicesWithVariables(t *testing.T, module []byte, test func(t *testing.T, dev *cleat.Device)) {
	onEveryDevice(t, func(t *testing.T, dev *cleat.Device) {
		p, err := dev.Compile(t.Context(), cleat.Bytes("k.spv", module))
		if errors.Is(err, errors.ErrUnsupported) && dev.Info().Kind != cleat.Builtin {
			refused(t, err, "variables at program scope")
			return
		} else if err != nil {
			t.Fatal(err)
		}
		p.Close()
		test(t, dev)
	})
}

func TestInitializersRunOnceAndInOrder(t *testing.T) {
	// A driver that takes 1.4 but not 1.6 gets the module, and then the translation.
	for _, minor := range []byte{4, 6} {
		module := initialized.assemble(t)
		module[5] = minor
		onDevicesWithVariables(t, module, func(t *testing.T, dev *cleat.Device) {
			var all sync.WaitGroup
			for range 4 { // they share a build
				all.Go(func() {
					p, out := load(t, dev, module), []uint32{0}
					if err := launch(t, p, "k", cleat.Grid(1), out); err != nil || out[0] != 12 {
						t.Errorf("got %d and %v, want 12", out[0], err)
					}
					if names := p.KernelNames(); !slices.Equal(names, []string{"k"}) {
						t.Errorf("got the kernels %q", names)
					}
				})
			}
			all.Wait()
		})
	}
}

func TestConstructorsFromClang(t *testing.T) {
	const text = `int table[4] = {5, 6, 7, 8}, made;
struct Cursor { global int *at; Cursor() { at = table + ++made; } } first, second;
kernel void k(global int *out) { out[get_global_id(0)] = *first.at * 100 + *second.at * 10 + made; }`
	module := must(clang(t, text, "-O0", "-cl-std=clc++2021"))
	onDevicesWithVariables(t, module, func(t *testing.T, dev *cleat.Device) {
		out := make([]int32, 256)
		err := launch(t, load(t, dev, module), "k", cleat.Grid(len(out)).Local(4), out)
		if err != nil || slices.Min(out) != 672 || slices.Max(out) != 672 {
			t.Errorf("got %d to %d and %v, want 672", slices.Min(out), slices.Max(out), err)
		}
	})
}

// around returns a module in which the function %f has a mode and a body.
func around(t *testing.T, mode, body string) cleat.Source {
	return cleat.Bytes("k.spv", sketch{
		modes: `OpEntryPoint Kernel %f "f" OpExecutionMode %f ` + mode, notes: `OpDecorate %missing LinkageAttributes "missing" Import`,
		globals: `%v = OpVariable %ptr CrossWorkgroup %c0 %text = OpTypeArray %u8 %c1 %empty = OpConstantNull %text
			%ptext = OpTypePointer UniformConstant %text %format = OpVariable %ptext UniformConstant %empty`,
		functions: "%missing = OpFunction %void None %plain OpFunctionEnd %f = OpFunction %void None %plain %l = OpLabel " + body + " OpReturn OpFunctionEnd",
	}.assemble(t))
}

func TestInitializersThatFail(t *testing.T) {
	dev := open(t, "builtin")
	_, err := dev.Compile(t.Context(), around(t, "Initializer", "%p = OpPtrAccessChain %ptr %v %c10 OpStore %p %c1"))
	refused(t, err, "kernel f", "out of bounds")
	if _, ok := errors.AsType[*cleat.Fault](err); !ok {
		t.Errorf("got %#v, want a *Fault", err)
	}
	_, err = dev.Compile(t.Context(), around(t, "Initializer", "%r = OpFunctionCall %void %missing"))
	refused(t, err, "initializer f", `"missing"`)
	_, err = dev.Compile(t.Context(), around(t, "Finalizer", "%r = OpExtInst %u32 %std printf %format"))
	refused(t, err, `Finalizer "f" prints`)

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	endless := around(t, "Initializer", "OpBranch %loop %loop = OpLabel OpStore %v %c1 Volatile OpBranch %loop %end = OpLabel")
	if _, err = dev.Compile(ctx, endless); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v from an endless initializer, want the context's error", err)
	}
}
