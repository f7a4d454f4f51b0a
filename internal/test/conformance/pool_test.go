package conformance

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

// poolKernel builds, on any device, a source whose kernel is named k.
func poolKernel(source string) func(context.Context, *cleat.Device) (*cleat.Kernel, error) {
	return cleat.OncePerDevice(func(ctx context.Context, dev *cleat.Device) (*cleat.Kernel, error) {
		p, err := dev.Compile(ctx, cleat.Text(source))
		if err != nil {
			return nil, err
		}
		defer p.Close()
		return p.Kernel("k")
	})
}

// pool returns a pool of the rig's device and the built-in one.
func (r *rig) pool() *cleat.Pool {
	p := Must(cleat.OpenPool(cleat.Select(fmt.Sprint(r.info.Index))))
	r.Cleanup(func() { p.Close() })
	return p
}

func TestGPUFullFallsBack(t *testing.T) {
	onGPUs(t, func(r *rig) {
		p, add, v := r.pool(), poolKernel(addSource), iota32(4)
		job := func(ctx context.Context, dev *cleat.Device) error {
			if err := Must(add(ctx, dev)).Run(ctx, cleat.Grid(4), v, 1); err != nil || dev.Info().Index == 0 {
				return err
			}
			scratch, err := cleat.Alloc[cleat.Raw](dev, int(r.info.MaxAlloc))
			return errors.Join(err, scratch.Close())
		}
		// Another context takes so much that the scratch cannot fit.
		var held []*cleat.Buffer[cleat.Raw]
		for left := r.info.GlobalMemory; left >= r.info.MaxAlloc*3/4; left -= r.info.MaxAlloc / 2 {
			held = append(held, Must(cleat.Alloc[cleat.Raw](r.dev, int(r.info.MaxAlloc/2))))
		}
		r.Logf("holding %d of %d bytes", int64(len(held))*r.info.MaxAlloc/2, r.info.GlobalMemory)
		Check(r, p.Do(r.ctx, job, cleat.InOut(v)))
		r.Log(p.Status()[0].LastError)
		Is(r, p.Status()[0].LastError, cleat.ErrOutOfMemory)
		for _, b := range held {
			Check(r, b.Close())
		}
		Check(r, p.Do(r.ctx, job, cleat.InOut(v)))
		s := p.Status()
		Equal(r, []int{s[0].Done, s[1].Done}, 1, 1)
		Equal(r, v, 2, 3, 4, 5)
	})
}

const blurSource = `kernel void k(global const float *in, global float *out, int w, int h, int r) {
	int x = get_global_id(0), y = get_global_id(1);
	if (x >= w) return;
	float sum = 0;
	for (int j = -r; j <= r; j++)
		for (int i = -r; i <= r; i++) sum += in[clamp(y + j, 0, h - 1) * w + clamp(x + i, 0, w - 1)] / (1 + i * i + j * j);
	out[y * w + x] += sum;
}`

func randomFloats(n int) []float32 {
	rng, v := rand.New(rand.NewPCG(1, uint64(n))), make([]float32, n)
	for i := range v {
		v[i] = rng.Float32()
	}
	return v
}

func TestStreamEqualsUntiled(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		w, h, radius := 900, 611, 3
		if r.interpreted() {
			w, h, radius = 40, 31, 1
		}
		p, blur := r.pool(), poolKernel(blurSource)
		run := func(ctx context.Context, dev *cleat.Device, in, out cleat.Mem[float32], w, h int) error {
			return Must(blur(ctx, dev)).Run(ctx, cleat.Grid(w, h).Local(16, 1).RoundUp(), in, out, w, h, radius)
		}
		src, got, want := randomFloats(w*h), randomFloats(w*h), make([]float32, w*h)
		in, out := cleat.In(src), cleat.Out(got)
		Check(r, run(r.ctx, r.dev, in, cleat.Out(want), w, h))
		for _, budget := range []int{len(src) * 4 / 10, 0} {
			var reports []int
			tiling := cleat.Tiling{Width: w, Height: h, Border: radius, Budget: int64(budget)}
			tiling.Progress = func(done, total int) { reports = append(reports, total-done) }
			Check(r, p.Stream(r.ctx, tiling, func(ctx context.Context, t *cleat.Tile) error {
				return run(ctx, t.Device, cleat.Part(t, in), cleat.Part(t, out), t.Width, t.Height)
			}, in, out))
			Equal(r, got, want...)
			if slices.Reverse(reports); !slices.IsSorted(reports) || reports[0] != 0 {
				r.Errorf("the pixels left were %v", reports)
			}
		}
		short := cleat.Tiling{Width: w, Height: h, Border: radius - 1, Budget: int64(len(src) * 4 / 2)}
		Refused(r, p.Stream(r.ctx, short, func(ctx context.Context, t *cleat.Tile) error {
			return run(ctx, t.Device, cleat.Part(t, in), cleat.Part(t, out), t.Width, t.Height)
		}, in, out), fmt.Sprint("a Border of ", radius))
		Equal(r, []int{p.Status()[0].Failed}, 0)
	})
}
