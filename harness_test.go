package cleat_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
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
		dev := must(cleat.Open())
		defer dev.Close()
		return []cleat.DeviceInfo{dev.Info()}
	}
	return must(cleat.Devices())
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
	check(r, err)
	r.Cleanup(func() { dev.Close() })
	return dev
}

func (r *rig) simulated() bool { return r.info.Kind == cleat.Simulator }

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
	return must(r.program(source, options...).Kernel("k"))
}

func (r *rig) run(k *cleat.Kernel, grid cleat.Range, args ...any) {
	r.Helper()
	check(r, k.Run(r.ctx, grid, args...))
}

func read[T any](r *rig, b interface {
	Len() int
	Read(context.Context, []T) error
}) []T {
	r.Helper()
	out := make([]T, b.Len())
	check(r, b.Read(r.ctx, out))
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

func must[T any](v T, err error) T {
	if err != nil {
		panic(fmt.Sprintf("%+v", err))
	}
	return v
}

func second[T any](_ T, err error) error { return err }

func check(t testing.TB, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

func iota32(n int) []int32 {
	s := make([]int32, n)
	for i := range s {
		s[i] = int32(i)
	}
	return s
}

func equal[T comparable](t testing.TB, got []T, want ...T) {
	t.Helper()
	if slices.Equal(got, want) {
		return
	}
	if len(got) != len(want) || len(got) <= 32 {
		t.Fatalf("got %v, want %v", got[:min(len(got), 32)], want[:min(len(want), 32)])
	}
	for i := range got {
		if got[i] != want[i] {
			t.Fatalf("element %d is %v, want %v", i, got[i], want[i])
		}
	}
}

// refused wants a one-line error that has all the words.
func refused(t testing.TB, err error, words ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", words)
	}
	for _, w := range words {
		if !strings.Contains(err.Error(), w) || strings.Contains(err.Error(), "\n") {
			t.Errorf("error %q is not one line with %q", err, w)
		}
	}
}

func is(t testing.TB, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got error %v, want %v", err, want)
	}
}
