package cleattest_test

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cleattest"
	"github.com/cleat-go/cleat/internal/store/bundled"
	"github.com/cleat-go/cleat/internal/test/expect"
	"github.com/cleat-go/cleat/internal/test/testenv"
	"github.com/cleat-go/cleat/internal/tool/aot"
)

// What a bundle's binary is matched against must not depend on who watches.
func TestRunTakesABundlesBinary(t *testing.T) {
	held, _, err := aot.Prepare(t.Context(), fstest.MapFS{}, "k.cl", []byte("kernel void k(global int *a) { a[0] = 7; }"), nil, bundled.Options{})
	expect.Check(t, err)
	if !slices.ContainsFunc(expect.Must(cleat.Devices()), func(d cleat.DeviceInfo) bool { return strings.Contains(d.PlatformVersion, "PoCL") }) {
		testenv.Missing(t, "PoCL is not installed")
	}
	binary, _, err := aot.Driver(t.Context(), held, "pocl")
	expect.Check(t, err)
	held.Binaries = []bundled.Binary{binary}

	t.Setenv("CLEAT_DEVICE", "pocl")
	var entries []string
	cleattest.Run(t, func(t *testing.T, dev *cleat.Device) {
		p := expect.Must(dev.Compile(t.Context(), cleat.Bytes("k.cleat", expect.Must(held.Bytes()))))
		defer p.Close()
		entries = append(entries, p.Entry())
	})
	expect.Equal(t, entries, "source", binary.Section)
}
