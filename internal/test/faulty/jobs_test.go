//go:build linux

package faulty

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/cleat-go/cleat"
)

// The kernels use integers, so that every device gives the same bits. They
// share one source and one local size, so that PoCL compiles little.
const source = `
kernel void stir(global uint *v, global const uint *add, global uint *old, int step) {
	int i = get_global_id(0) * step;
	old[i] = v[i];
	v[i] = 3 * v[i] + add[i];
}
kernel void blur(global const uint *in, global uint *out, int w, int h) {
	int x = get_global_id(0), y = get_global_id(1);
	if (x >= w) return;
	uint sum = 0;
	for (int j = -2; j <= 2; j++)
		for (int i = -2; i <= 2; i++) sum += in[clamp(y + j, 0, h - 1) * w + clamp(x + i, 0, w - 1)];
	out[y * w + x] = sum / 25;
}
kernel void pick(read_only image2d_t in, sampler_t s, global uint *out) {
	int x = get_global_id(0);
	out[x] = read_imageui(in, s, (int2)(x, 1)).y;
}`

type kernels struct{ stir, blur, pick *cleat.Kernel }

var compiled = cleat.OncePerDevice(compile)

func compile(ctx context.Context, dev *cleat.Device) (k kernels, err error) {
	prog, err := dev.Compile(ctx, cleat.Text(source))
	if err != nil {
		return k, err
	}
	defer prog.Close()
	var errs [3]error
	k.stir, errs[0] = prog.Kernel("stir")
	k.blur, errs[1] = prog.Kernel("blur")
	k.pick, errs[2] = prog.Kernel("pick")
	return k, cmp.Or(errs[:]...)
}

func noise(n int) []uint32 {
	v := make([]uint32, n)
	for i := range v {
		v[i] = uint32(i+1) * 2654435761 >> 12
	}
	return v
}

func same(got, want []uint32) error {
	for i := range want {
		if got[i] != want[i] {
			return fmt.Errorf("%w: element %d is %d, not %d", errWrong, i, got[i], want[i])
		}
	}
	return nil
}

var errWrong = errors.New("wrong result")

// items is how many elements stir changes, however long its arrays.
const items = 64

var stirGrid = cleat.Grid(items).Local(16)

// stirred returns noise(n) after stir has run on it a number of times.
func stirred(n, times int) []uint32 {
	v := noise(n)
	for i := 0; i < n; i += n / items {
		add := v[i]
		for range times {
			v[i] = 3*v[i] + add
		}
	}
	return v
}

// A job uses a pool and checks its result.
type job func(context.Context, *cleat.Pool) error

// onSlices changes a slice in place twice, so that a failure between the two
// leaves it changed.
func onSlices(n int) job {
	add, want := noise(n), stirred(n, 2)
	return func(ctx context.Context, pool *cleat.Pool) error {
		v, old := append([]uint32(nil), add...), make([]uint32, n)
		err := pool.Do(ctx, func(ctx context.Context, dev *cleat.Device) error {
			k, err := compiled(ctx, dev)
			for i := 0; i < 2 && err == nil; i++ {
				err = k.stir.Run(ctx, stirGrid, v, add, cleat.Out(old), n/items)
			}
			return err
		}, cleat.InOut(v))
		return cmp.Or(err, same(v, want))
	}
}

// onQueue goes through a pinned buffer, views and a queue.
func onQueue(ctx context.Context, pool *cleat.Pool) error {
	v := noise(items)
	err := pool.Do(ctx, func(ctx context.Context, dev *cleat.Device) error {
		k, err0 := compiled(ctx, dev)
		pinned, err1 := cleat.AllocPinned[uint32](dev, items)
		b, err2 := cleat.Alloc[uint32](dev, 3*items)
		q, err3 := dev.NewQueue()
		defer func() { pinned.Close(); b.Close(); q.Close() }() // nil ones too
		if err := cmp.Or(err0, err1, err2, err3); err != nil {
			return err
		}
		aligned, unaligned := must(b.Slice(0, items)), must(b.Slice(items+1, 2*items+1))
		return inTurn(
			func() error { return pinned.Map(ctx, func(p []uint32) error { copy(p, v); return nil }) },
			func() error { return q.Copy(aligned, pinned) },
			func() error { return q.Launch(k.stir, stirGrid, aligned, v, unaligned, 1) },
			func() error { return q.Launch(k.stir, stirGrid, aligned, unaligned, pinned, 1) },
			func() error { return q.Wait(ctx) },
			func() error { return cleat.Copy(ctx, pinned, aligned) },
			func() error { return pinned.Read(ctx, v) },
		)
	}, cleat.InOut(v))
	return cmp.Or(err, same(v, stirred(items, 2)))
}

func inTurn(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func onImage(ctx context.Context, pool *cleat.Pool) error {
	pixels, got, want := noise(items*2*4), make([]uint32, items), make([]uint32, items)
	for x := range want {
		want[x] = pixels[(items+x)*4+1]
	}
	err := pool.Do(ctx, func(ctx context.Context, dev *cleat.Device) error {
		k, err0 := compiled(ctx, dev)
		img, err1 := cleat.AllocImage[uint32](dev, cleat.ImageSpec{Width: items, Height: 2})
		defer func() { img.Close() }()
		return inTurn(
			func() error { return cmp.Or(err0, err1) },
			func() error { return img.Write(ctx, pixels) },
			func() error { return k.pick.Run(ctx, stirGrid, img, cleat.Sampler{}, got) },
		)
	}, cleat.Out(got))
	return cmp.Or(err, same(got, want))
}

// inTiles blurs a picture. If it is not nil, progress sees each tile end.
func inTiles(w, h int, budget int64, progress func(done, total int)) job {
	src, want := noise(w*h), make([]uint32, w*h)
	for i := range want {
		for j := range 25 {
			want[i] += src[min(max(i/w+j/5-2, 0), h-1)*w+min(max(i%w+j%5-2, 0), w-1)]
		}
		want[i] /= 25
	}
	return func(ctx context.Context, pool *cleat.Pool) error {
		got := make([]uint32, w*h)
		in, out := cleat.In(src), cleat.Out(got)
		tiling := cleat.Tiling{Width: w, Height: h, Border: 2, Budget: budget, Progress: progress}
		err := pool.Stream(ctx, tiling, func(ctx context.Context, t *cleat.Tile) error {
			k, err := compiled(ctx, t.Device)
			if err != nil {
				return err
			}
			return k.blur.Run(ctx, cleat.Grid(t.Width, t.Height).Local(16, 1).RoundUp(), cleat.Part(t, in), cleat.Part(t, out), t.Width, t.Height)
		}, in, out)
		return cmp.Or(err, same(got, want))
	}
}

// inPlace streams an array without a border, where a tile that is run again
// must not see what its first attempt brought back.
func inPlace(ctx context.Context, pool *cleat.Pool) error {
	const n = 3 * items
	v, first, want := noise(n), make([]uint32, n), noise(n)
	for i := range want {
		want[i] *= 4
	}
	both, old := cleat.InOut(v), cleat.Out(first)
	err := pool.Stream(ctx, cleat.Tiling{Width: n, Align: items, MaxSide: items}, func(ctx context.Context, t *cleat.Tile) error {
		k, err := compiled(ctx, t.Device)
		if err != nil {
			return err
		}
		return k.stir.Run(ctx, stirGrid, cleat.Part(t, both), cleat.Part(t, both), cleat.Part(t, old), 1)
	}, both, old)
	return cmp.Or(err, same(v, want), same(first, noise(n)))
}
