//go:build linux

package faulty

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

func TestBudget(t *testing.T) {
	onFixture(t, func(t *testing.T, f fixture) {
		const w, h = 1000, 700
		const budget = w * h * 4 / 10
		pool := openPool()
		defer pool.Close()
		f.limit(0)
		check(t, inTiles(w, h, budget, nil)(t.Context(), pool))
		if s := pool.Status(); s[1].Done > 0 || f.peak() > budget || f.peak() < budget/8 {
			t.Errorf("the driver held %d bytes at most, for a budget of %d; its last error is %v", f.peak(), budget, s[0].LastError)
		}
	})
}

func TestSlicesTakeNoNewMemory(t *testing.T) {
	onFixture(t, func(t *testing.T, f fixture) {
		const n = 1 << 18
		pool, job := openPool(), onSlices(n)
		defer pool.Close()
		// A CPU works in the slices, and a GPU reuses three buffers.
		want := 0
		if !pool.Status()[0].Device.SharedMemory {
			want = 3 * 4 * n
		}
		f.limit(0)
		for range 3 {
			check(t, job(context.Background(), pool))
		}
		if f.peak() != want {
			t.Errorf("the driver held %d bytes at most, want %d", f.peak(), want)
		}
	})
}

// TestConformanceAsGPU takes the API's own tests of transfers down the paths
// that only a device with memory of its own has.
func TestConformanceAsGPU(t *testing.T) {
	if testing.Short() {
		t.Skip("builds another test")
	}
	cmd := exec.Command(testenv.Tool(t, "go"), "test", "-count=1", "-v", "-run=^Test(Pinned|LargeTransfers|LargeSlices)", "../conformance")
	cmd.Env = append(append(os.Environ(), fixtureEnv(t, "gpu")...), "CLEAT_DEVICE=gpu")
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS: TestPinned/") {
		t.Fatalf("%v\n%s", err, out)
	}
}

// While NVIDIA's driver blocks in one transfer, no other makes progress.
func TestLongTransfersDoNotBlock(t *testing.T) {
	onFixtureAs(t, "gpu", func(t *testing.T, f fixture) {
		const n = 1 << 20
		ctx, dev, v := t.Context(), must(cleat.Open(cleat.Select("gpu"))), noise(n)
		defer dev.Close()
		b, img := must(cleat.Upload(dev, v)), must(cleat.AllocImage[uint32](dev, cleat.ImageSpec{Width: 512, Height: 512}))
		check(t, must(cleat.AllocPinned[uint32](dev, n)).Map(ctx, func(pinned []uint32) error {
			return errors.Join(b.Read(ctx, pinned), img.Write(ctx, pinned), b.Write(ctx, pinned), b.Read(ctx, v), img.Read(ctx, pinned), same(pinned, v))
		}))
		check(t, same(v, noise(n)))
		if got := f.blocked(); got == 0 || got > 1024 {
			t.Errorf("the longest blocking transfer had %d bytes", got)
		}
	})
}

func TestStreamsReuseMemory(t *testing.T) {
	onFixtureAs(t, "gpu", func(t *testing.T, f fixture) {
		const n = 1 << 12
		pool, v := openPool(), noise(n)
		defer pool.Close()
		// Each stream has one tile, and finds the last one's pixels unless they are cleared.
		stream := func(v []uint32) {
			out := cleat.Out(v)
			check(t, pool.Stream(t.Context(), cleat.Tiling{Width: len(v)}, func(ctx context.Context, tile *cleat.Tile) error {
				part, got := cleat.Part(tile, out), noise(len(v))
				return errors.Join(part.Read(ctx, got), same(got, make([]uint32, len(v))), part.Fill(ctx, 7))
			}, out))
		}
		f.limit(0)
		stream(v)
		before := f.allocations()
		if stream(v); f.allocations() != before {
			t.Errorf("the second stream allocated %d times", f.allocations()-before)
		}
		if stream(v[:n/2]); f.peak() != 4*n {
			t.Errorf("the driver held %d bytes at most, want %d", f.peak(), 4*n)
		}
	})
}
