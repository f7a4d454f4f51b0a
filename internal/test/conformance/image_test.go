package conformance

import (
	"errors"
	"image"
	"image/color"
	"math"
	"testing"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

func ramp(n int) []float32 {
	s := make([]float32, n)
	for i := range s {
		s[i] = float32(i)
	}
	return s
}

func TestImageShapes(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		p := r.program(`const sampler_t s = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
			kernel void d1(read_only image1d_t m, global float4 *out) { *out = read_imagef(m, s, 2); }
			kernel void d1a(read_only image1d_array_t m, global float4 *out) { *out = read_imagef(m, s, (int2)(2, 1)); }
			kernel void d2(read_only image2d_t m, global float4 *out) { *out = read_imagef(m, s, (int2)(2, 1)); }
			kernel void d2a(read_only image2d_array_t m, global float4 *out) { *out = read_imagef(m, s, (int4)(2, 1, 1, 0)); }
			kernel void d3(read_only image3d_t m, global float4 *out) { *out = read_imagef(m, s, (int4)(2, 1, 1, 0)); }`)
		for name, c := range map[string]struct {
			spec   cleat.ImageSpec
			pixels int
		}{
			"d1":  {cleat.ImageSpec{Width: 3}, 3},
			"d1a": {cleat.ImageSpec{Width: 3, Layers: 2}, 6},
			"d2":  {cleat.ImageSpec{Width: 3, Height: 2}, 6},
			"d2a": {cleat.ImageSpec{Width: 3, Height: 2, Layers: 2}, 12},
			"d3":  {cleat.ImageSpec{Width: 3, Height: 2, Depth: 2}, 12},
		} {
			r.Log(name)
			data, out := ramp(4*c.pixels), make([]float32, 4)
			first, last := Must(cleat.UploadImage(r.dev, c.spec, data)), Must(cleat.AllocImage[float32](r.dev, c.spec))
			Equal(r, read(r, last), make([]float32, len(data))...)
			buf, middle := Must(cleat.Alloc[cleat.Float4](r.dev, c.pixels+1)), Must(cleat.AllocImage[float32](r.dev, c.spec))
			view := Must(buf.Slice(1, c.pixels+1))
			Check(r, cleat.Copy(r.ctx, view, first))
			Check(r, cleat.Copy(r.ctx, middle, view))
			Check(r, cleat.Copy(r.ctx, last, middle))
			r.run(Must(p.Kernel(name)), cleat.Grid(1), last, out)
			Equal(r, out, data[len(data)-4:]...)
			data[0] = -1
			Check(r, first.Write(r.ctx, data))
			Equal(r, read(r, first), data...)
		}
	})
}

func TestSamplers(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k := r.kernel(`kernel void k(read_only image2d_t m, sampler_t s, float x, global float *out) {
			*out = read_imagef(m, s, (float2)(x, 0.5f)).x;
		}`)
		m := Must(cleat.UploadImage(r.dev, cleat.ImageSpec{Width: 2, Height: 1}, []float32{10, 0, 0, 0, 20, 0, 0, 0}))
		out := []float32{0}
		for _, c := range []struct {
			sampler cleat.Sampler
			x, want float32
		}{
			{cleat.Sampler{}, 5, 20},
			{cleat.Sampler{Address: cleat.ClampToBorder}, 5, 0},
			{cleat.Sampler{Address: cleat.NoAddressing}, 1.5, 20},
			{cleat.Sampler{Linear: true}, 1, 15},
			{cleat.Sampler{Normalized: true, Address: cleat.Repeat}, 1.25, 10},
			{cleat.Sampler{Normalized: true, Address: cleat.MirroredRepeat}, 1.25, 20},
		} {
			Check(r, k.RunArgs(r.ctx, cleat.Grid(1), cleat.ArgOf(m), cleat.ArgOf(c.sampler), cleat.ArgOf(c.x), cleat.ArgOf(out)))
			if math.Abs(float64(out[0]-c.want)) > 0.1 {
				r.Errorf("%+v at %v gives %v, want %v", c.sampler, c.x, out[0], c.want)
			}
		}
		line := Must(cleat.AllocImage[float32](r.dev, cleat.ImageSpec{Width: 2}))
		Refused(r, k.Run(r.ctx, cleat.Grid(1), m, cleat.Sampler{Address: cleat.Repeat}, 0, out), "parameter s", "Normalized")
		Refused(r, k.Run(r.ctx, cleat.Grid(1), m, int64(1), 0, out), "sampler_t", "int64")
		Refused(r, k.Run(r.ctx, cleat.Grid(1), out, cleat.Sampler{}, 0, out), "image2d_t", "[]float32")
		Refused(r, k.Run(r.ctx, cleat.Grid(1), line, cleat.Sampler{}, 0, out), "image2d_t", "image1d_t")
		Refused(r, k.Run(r.ctx, cleat.Grid(1), m, cleat.Sampler{}, 0, m), "float*", "*cleat.Image[float32]")
	})
}

func TestIntegerImages(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k := r.kernel(`kernel void k(read_only image2d_t in, write_only image2d_t out) {
			write_imagei(out, (int2)(0), -convert_int4(read_imageui(in, (int2)(0))));
		}`)
		spec := cleat.ImageSpec{Width: 1, Height: 1, Integer: true}
		out := Must(cleat.AllocImage[int16](r.dev, spec))
		r.run(k, cleat.Grid(1), Must(cleat.UploadImage(r.dev, spec, []uint8{1, 2, 3, 255})), out)
		Equal(r, read(r, out), -1, -2, -3, -255)
	})
}

func TestImageRefuses(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		alloc := func(s cleat.ImageSpec) error { return Second(cleat.AllocImage[float32](r.dev, s)) }
		Refused(r, alloc(cleat.ImageSpec{}), "not positive")
		Refused(r, alloc(cleat.ImageSpec{Width: 1, Depth: 2}), "height")
		Refused(r, alloc(cleat.ImageSpec{Width: 1, Order: 99}), "order")
		Refused(r, alloc(cleat.ImageSpec{Width: 1, Integer: true}), "Integer")
		Is(r, alloc(cleat.ImageSpec{Width: r.info.MaxImage2D[0] + 1, Height: 1}), errors.ErrUnsupported)
		Refused(r, Second(cleat.UploadImage(r.dev, cleat.ImageSpec{Width: 2, Height: 2}, ramp(15))), "2x2", "16", "15")
		Refused(r, Second(cleat.UploadImage[uint8](r.dev, cleat.ImageSpec{Width: 2}, nil)), "8", "0")
		wide, tall := cleat.ImageSpec{Width: 2, Height: 1}, cleat.ImageSpec{Width: 1, Height: 2}
		Refused(r, cleat.Copy(r.ctx, Must(cleat.AllocImage[uint8](r.dev, wide)), Must(cleat.AllocImage[uint8](r.dev, tall))), "shape")
	})
}

// testPicture passes a picture through a kernel that swaps red and blue.
func testPicture[T cleat.Channel](r *rig, k *cleat.Kernel, picture image.Image, want ...color.NRGBA64) {
	r.Helper()
	in := Must(cleat.FromImage[T](r.dev, picture))
	out := Must(cleat.AllocImage[T](r.dev, in.Spec()))
	r.run(k, cleat.Grid(len(want), 1), in, out)
	var got []color.NRGBA64
	for x, result := 0, Must(out.ToImage(r.ctx)); x < len(want); x++ {
		switch c := result.At(x, 0).(type) {
		case color.NRGBA:
			got = append(got, color.NRGBA64{uint16(c.R) * 257, uint16(c.G) * 257, uint16(c.B) * 257, uint16(c.A) * 257})
		case color.NRGBA64:
			got = append(got, c)
		}
	}
	Equal(r, got, want...)
}

func TestPictures(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k := r.kernel(`kernel void k(read_only image2d_t in, write_only image2d_t out) {
			int2 p = (int2)(get_global_id(0), get_global_id(1));
			write_imagef(out, p, read_imagef(in, p).zyxw);
		}`)
		faint := image.NewNRGBA(image.Rect(5, 5, 9, 9))
		faint.SetNRGBA(7, 6, color.NRGBA{200, 100, 50, 1})
		part := faint.SubImage(image.Rect(6, 6, 8, 7))
		swapped := color.NRGBA64{50 * 257, 100 * 257, 200 * 257, 257}
		testPicture[uint8](r, k, part, color.NRGBA64{}, swapped)
		testPicture[uint16](r, k, part, color.NRGBA64{}, swapped)
		testPicture[float32](r, k, part, color.NRGBA64{}, swapped)

		gray := image.NewGray16(image.Rect(0, 0, 1, 1))
		gray.SetGray16(0, 0, color.Gray16{0x1234})
		testPicture[float32](r, k, gray, color.NRGBA64{0x1234, 0x1234, 0x1234, 0xffff})
		palette := image.NewPaletted(gray.Rect, color.Palette{color.NRGBA{255, 0, 0, 0}})
		testPicture[cleat.Half](r, k, palette, color.NRGBA64{B: 0xffff})

		levels := []float32{-1, 0.5, 2, float32(math.NaN())}
		one := Must(cleat.UploadImage(r.dev, cleat.ImageSpec{Width: 2, Height: 2, Order: cleat.R}, levels))
		Equal(r, Must(one.ToImage(r.ctx)).(*image.Gray16).Pix, 0, 0, 0x80, 0, 0xff, 0xff, 0, 0)
		bgra := Must(cleat.UploadImage(r.dev, cleat.ImageSpec{Width: 1, Height: 1, Order: cleat.BGRA}, []uint8{1, 2, 3, 4}))
		Equal(r, Must(bgra.ToImage(r.ctx)).(*image.NRGBA).Pix, 3, 2, 1, 4)
	})
}
