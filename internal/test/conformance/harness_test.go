package conformance

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/device/traits"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

// The tests that call onEveryDevice are the conformance suite. CLEAT_DEVICE
// narrows it to one device.

// A rig is a test and the device that it runs on.
type rig struct {
	testing.TB
	ctx  context.Context // cancellable
	dev  *cleat.Device
	info cleat.DeviceInfo
}

func testDevices() []cleat.DeviceInfo {
	if os.Getenv("CLEAT_DEVICE") != "" {
		dev := Must(cleat.Open())
		defer dev.Close()
		return []cleat.DeviceInfo{dev.Info()}
	}
	return Must(cleat.Devices())
}

func onEveryDevice(t *testing.T, test func(r *rig)) {
	for _, info := range testDevices() {
		label, _, _ := strings.Cut(info.Platform, " ")
		t.Run(fmt.Sprintf("%d-%s", info.Index, strings.TrimSuffix(label, "(R)")), func(t *testing.T) {
			r := &rig{TB: t, ctx: t.Context(), info: info}
			r.dev = r.open()
			test(r)
		})
	}
}

// open opens the rig's device once more.
func (r *rig) open(options ...cleat.Option) *cleat.Device {
	dev, err := cleat.Open(append(options, cleat.Select(fmt.Sprint(r.info.Index)))...)
	Check(r, err)
	r.Cleanup(func() { dev.Close() })
	return dev
}

// builtinRig opens the built-in device, and loads no driver.
func builtinRig(t *testing.T, options ...cleat.Option) *rig {
	dev := Must(cleat.Open(append([]cleat.Option{cleat.Select("builtin"), cleat.CacheDir("off")}, options...)...))
	t.Cleanup(func() { dev.Close() })
	return &rig{TB: t, ctx: t.Context(), dev: dev, info: dev.Info()}
}

func (r *rig) simulated() bool { return r.info.Kind == cleat.Simulator }

// traits returns those that the platform alone decides.
func (r *rig) traits() traits.Traits { return traits.Of(&driver.Info{Platform: r.info.Platform}) }

// interpreted reports whether the device needs smaller problems.
func (r *rig) interpreted() bool { return r.simulated() || r.info.Engine == "interpreter" }

func (r *rig) program(source string, options ...cleat.BuildOption) *cleat.Program {
	r.Helper()
	p, err := r.dev.Compile(r.ctx, cleat.Text(source), options...)
	if err != nil {
		r.Fatalf("%+v", err)
	}
	return p
}

// kernel builds a source whose kernel is named k.
func (r *rig) kernel(source string, options ...cleat.BuildOption) *cleat.Kernel {
	r.Helper()
	return Must(r.program(source, options...).Kernel("k"))
}

func (r *rig) run(k *cleat.Kernel, grid cleat.Range, args ...any) {
	r.Helper()
	Check(r, k.Run(r.ctx, grid, args...))
}

func read[T any](r *rig, b interface {
	Len() int
	Read(context.Context, []T) error
}) []T {
	r.Helper()
	out := make([]T, b.Len())
	Check(r, b.Read(r.ctx, out))
	return out
}

// Sources that many tests share, so that a driver's own cache serves most.
const (
	saxpySource = `kernel void k(float a, global const float *x, global float *y, int n) {
		int i = get_global_id(0);
		if (i < n) y[i] += a * x[i];
	}`
	addSource = `kernel void k(global int *v, int add) { v[get_global_id(0)] += add; }`
	// The result of the slow kernel is slowResult(rounds).
	slowSource = `kernel void k(global uint *out, uint rounds) {
		uint x = out[0];
		for (uint i = 0; i < rounds; i++) x = (x ^ (x >> 7)) * 1664525u + i;
		out[0] = x;
	}`
)

func slowResult(x, rounds uint32) uint32 {
	for i := range rounds {
		x = (x^x>>7)*1664525 + i
	}
	return x
}

func iota32(n int) []int32 {
	s := make([]int32, n)
	for i := range s {
		s[i] = int32(i)
	}
	return s
}
