package texel_test

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/ir/builtin/texel"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/test/kerneltest"
)

// The formats that package driver has no names for.
const (
	rgb, rgbx, sRGBA, abgr = 0x10b4, 0x10bc, 0x10c1, 0x10c3
	short565, short555     = 0x10d4, 0x10d5
	int101010, depth       = 0x10d6, 0x10bd
)

type colour = [4]float32

// shape is a type of image, with the sizes that the tests give it.
type shape struct {
	kind    lang.ImageShape
	sizes   []int // along each coordinate
	layered bool
	swizzle string // takes its coordinates from a 4-vector
}

var shapes = []shape{
	{lang.Image2D, []int{5, 3}, false, "xy"},
	{lang.Image1D, []int{7}, false, "x"},
	{lang.Image3D, []int{3, 4, 2}, false, "xyzw"},
	{lang.Image1DArray, []int{4, 3}, true, "xy"},
	{lang.Image2DArray, []int{3, 2, 4}, true, "xyzw"},
}

func (s shape) describe(order driver.ChannelOrder, typ driver.ChannelType) *driver.ImageDesc {
	d := &driver.ImageDesc{Shape: s.kind, Width: 1, Height: 1, Depth: 1, Layers: 1,
		Order: order, Type: typ, PixelSize: texel.Size(int64(order), int64(typ))}
	fields := []*int{&d.Width, &d.Height, &d.Depth}
	if s.layered {
		fields[len(s.sizes)-1] = &d.Layers
	}
	for i, n := range s.sizes {
		*fields[i] = n
	}
	return d
}

// reader returns a kernel that reads at the coordinates in a buffer, cast to a type.
func (s shape) reader(suffix, coordinate string) string {
	return fmt.Sprintf(`kernel void k(read_only %v image, sampler_t sampler, global float4 *at, global float4 *out) {
		size_t i = get_global_id(0);
		out[i] = convert_float4(read_image%s(image, sampler, convert_%s4(at[i]).%s));
	}`, s.kind, suffix, coordinate, s.swizzle)
}

func (s shape) writer(suffix string) string {
	convert := map[string]string{"f": "convert_float4", "i": "convert_int4_sat", "ui": "convert_uint4_sat"}[suffix]
	return fmt.Sprintf(`#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
	kernel void k(write_only %v image, global float4 *at, global float4 *in) {
		size_t i = get_global_id(0);
		write_image%s(image, convert_int4(at[i]).%s, %s(in[i]));
	}`, s.kind, suffix, s.swizzle, convert)
}

// places lists the coordinates of the texels in memory order, and of a margin around them.
func (s shape) places(margin int) []colour {
	places := []colour{{}}
	for axis, n := range s.sizes {
		var grown []colour
		for i := -margin; i < n+margin; i++ {
			for _, p := range places {
				p[axis] = float32(i)
				grown = append(grown, p)
			}
		}
		places = grown
	}
	return places
}

// scatter returns coordinates in and around the image that are no texel's edge.
func (s shape) scatter(sampler driver.Sampler) []colour {
	r, at := rand.New(rand.NewPCG(1, 1)), make([]colour, 200)
	for i := range at {
		for axis, n := range s.sizes {
			x := float32(r.IntN(5*n)-2*n) + float32(2*r.IntN(16)+1)/32
			if sampler.Normalized && !s.isLayer(axis) {
				x /= float32(n)
			}
			at[i][axis] = x
		}
	}
	return at
}

func (s shape) isLayer(axis int) bool { return s.layered && axis == len(s.sizes)-1 }

func samplers() (all []driver.Sampler) {
	for address := driver.AddressClampToEdge; address <= driver.AddressMirroredRepeat; address++ {
		for _, linear := range []bool{false, true} {
			all = append(all, driver.Sampler{Normalized: true, Address: address, Linear: linear})
			if address < driver.AddressRepeat {
				all = append(all, driver.Sampler{Address: address, Linear: linear})
			}
		}
	}
	return all
}

func suffixOf(t driver.ChannelType) string {
	switch {
	case t >= driver.SignedInt8 && t <= driver.SignedInt32:
		return "i"
	case t >= driver.UnsignedInt8 && t <= driver.UnsignedInt32:
		return "ui"
	}
	return "f"
}

func imageArg(d *driver.ImageDesc, data []byte) driver.Arg {
	return driver.Arg{Kind: driver.ArgHost, Data: data, Writable: true, Image: d}
}

func read(k kerneltest.Kernel, image driver.Arg, sampler driver.Sampler, at []colour) []colour {
	out := make([]colour, len(at))
	k.Run(len(at), image, driver.Arg{Kind: driver.ArgSampler, Sampler: sampler}, kerneltest.Slice(at), kerneltest.Slice(out))
	return out
}

func near(x, y colour, tolerance float64) bool {
	return slices.EqualFunc(x[:], y[:], func(a, b float32) bool { return a == b || math.Abs(float64(a-b)) <= tolerance })
}

func TestFormats(t *testing.T) {
	cases := []struct {
		order        driver.ChannelOrder
		typ          driver.ChannelType
		bytes        string
		stored, read colour // what gives the bytes, and what they give
		borderAlpha  float32
	}{
		{driver.RGBA, driver.UnormInt8, "00ff0000", colour{-1, 7, 0.0019, float32(math.NaN())}, colour{0, 1, 0, 0}, 0},
		{driver.BGRA, driver.UnormInt8, "ff0000ff", colour{0, 0, 1, 1}, colour{0, 0, 1, 1}, 0},
		{driver.ARGB, driver.SnormInt8, "7f810080", colour{-1, float32(math.NaN()), -2, 1}, colour{-1, 0, -1, 1}, 0},
		{abgr, driver.UnsignedInt8, "040302ff", colour{300, 2, 3, 4}, colour{255, 2, 3, 4}, 0},
		{driver.RGBA, driver.SignedInt16, "0080ff7fffff0100", colour{-1e6, 1e6, -1, 1}, colour{-32768, 32767, -1, 1}, 0},
		{driver.RG, driver.SnormInt16, "0180ff7f", colour{-1, 1, 5, 5}, colour{-1, 1, 0, 1}, 1},
		{driver.RA, driver.HalfFloat, "003c00c0", colour{1, 5, 5, -2}, colour{1, 0, 0, -2}, 0},
		{driver.R, driver.UnormInt16, "ffff", colour{1, 5, 5, 5}, colour{1, 0, 0, 1}, 1},
		{driver.R, driver.SignedInt32, "feffffff", colour{-2, 5, 5, 5}, colour{-2, 0, 0, 1}, 1},
		{driver.A, driver.SignedInt8, "fd", colour{5, 5, 5, -3}, colour{0, 0, 0, -3}, 0},
		{driver.Intensity, driver.FullFloat, "00000040", colour{2, 5, 5, 5}, colour{2, 2, 2, 2}, 0},
		{driver.Luminance, driver.FullFloat, "00000040", colour{2, 5, 5, 5}, colour{2, 2, 2, 1}, 1},
		{rgb, short565, "e0ff", colour{1, 1, 0, 0}, colour{1, 1, 0, 1}, 1},
		{rgb, short555, "1f7c", colour{1, 0, 1, 0}, colour{1, 0, 1, 1}, 1},
		{rgbx, int101010, "00fc0f00", colour{0, 1, 0, 0}, colour{0, 1, 0, 1}, 0},
		{sRGBA, driver.UnormInt8, "bc05ff33", colour{0.5, 0.0015, 1, 0.2}, colour{0.5028865, 0.0015176, 1, 0.2}, 0},
	}
	kerneltest.OnEngines(t, func(t *testing.T, e driver.Engine) {
		s := shape{lang.Image1D, []int{1}, false, "x"}
		for _, c := range cases {
			want, _ := hex.DecodeString(c.bytes)
			image := imageArg(s.describe(c.order, c.typ), make([]byte, len(want)))
			writer := kerneltest.Build(t, e, s.writer(suffixOf(c.typ)), lang.Options{})
			writer.Run(3, image, kerneltest.Slice(s.places(1)), kerneltest.Slice([]colour{{9, 9, 9, 9}, c.stored, {9, 9, 9, 9}}))
			if !bytes.Equal(image.Data, want) || image.Image.PixelSize != len(want) {
				t.Errorf("%#x %#x: %v is stored as %x, want %x", c.order, c.typ, c.stored, image.Data, want)
			}
			tolerance := 0.0
			if c.order == sRGBA {
				tolerance = 1e-6
			}
			reader := kerneltest.Build(t, e, s.reader(suffixOf(c.typ), "int"), lang.Options{})
			got := read(reader, imageArg(image.Image, want), driver.Sampler{Address: driver.AddressClamp}, s.places(1))
			if border := (colour{3: c.borderAlpha}); !near(got[1], c.read, tolerance) || got[0] != border || got[2] != border {
				t.Errorf("%#x %#x: %x is read as %v, want %v between %v", c.order, c.typ, want, got, c.read, border)
			}
		}
	})
}

func TestUnsupportedFormats(t *testing.T) {
	for _, f := range [][2]int64{{rgb, int64(driver.UnormInt8)}, {int64(driver.RGBA), short565}, {sRGBA, int64(driver.FullFloat)}, {0, 0}, {0x10ba, 0x10d2}, {0x10b5, 0x10df}} {
		if size := texel.Size(f[0], f[1]); size != 0 {
			t.Errorf("%#x has size %d", f, size)
		}
	}
}

// weights returns how much each texel along an axis counts, on an endless
// line that the addressing mode maps to the image.
func weights(sampler driver.Sampler, x float64, n int) []float64 {
	if sampler.Normalized {
		x *= float64(n)
	}
	shares := map[int]float64{int(math.Floor(x)): 1}
	if left := math.Floor(x - 0.5); sampler.Linear {
		shares = map[int]float64{int(left): left + 1.5 - x, int(left) + 1: x - 0.5 - left}
	}
	out := make([]float64, n)
	for i, share := range shares {
		switch period := (i%(2*n) + 2*n) % (2 * n); sampler.Address {
		case driver.AddressClampToEdge:
			i = min(max(i, 0), n-1)
		case driver.AddressRepeat:
			i = period % n
		case driver.AddressMirroredRepeat:
			i = min(period, 2*n-1-period)
		}
		if i >= 0 && i < n {
			out[i] += share
		}
	}
	return out
}

func (s shape) sample(sampler driver.Sampler, texels []float32, at colour) colour {
	sum := 0.0
	for i, place := range s.places(0) {
		term := float64(texels[i])
		for axis, n := range s.sizes {
			if s.isLayer(axis) {
				term *= weights(driver.Sampler{Address: driver.AddressClampToEdge}, float64(at[axis])+0.5, n)[int(place[axis])]
			} else {
				term *= weights(sampler, float64(at[axis]), n)[int(place[axis])]
			}
		}
		sum += term
	}
	return colour{float32(sum), 0, 0, 1}
}

func TestSampling(t *testing.T) {
	kerneltest.OnEngines(t, func(t *testing.T, e driver.Engine) {
		for _, s := range shapes {
			var texels []float32
			for i := range s.places(0) {
				texels = append(texels, float32(i*i%23+1))
			}
			image := imageArg(s.describe(driver.R, driver.FullFloat), kerneltest.Slice(texels).Data)
			fixed := kerneltest.Build(t, e, s.reader("f", "float"), lang.Options{})
			// Here neither the sampler nor the image is known when the code is made.
			unknown := kerneltest.Build(t, e, fmt.Sprintf(`
				kernel void k(read_only %v image, sampler_t sampler, global float4 *at, global float4 *out, read_only %[1]v other) {
					size_t i = get_global_id(0);
					const sampler_t plain = CLK_FILTER_NEAREST;
					out[i] = read_imagef(at[i].w ? other : image, at[i].w ? plain : sampler, at[i].%s);
				}`, s.kind, s.swizzle), lang.Options{})
			other := imageArg(s.describe(driver.R, driver.UnormInt8), make([]byte, len(texels)))
			for _, sampler := range samplers() {
				at := s.scatter(sampler)
				got, again := read(fixed, image, sampler, at), make([]colour, len(at))
				unknown.Run(len(at), image, driver.Arg{Kind: driver.ArgSampler, Sampler: sampler}, kerneltest.Slice(at), kerneltest.Slice(again), other)
				for i := range at {
					if want := s.sample(sampler, texels, at[i]); !near(got[i], want, 1e-4) || !near(again[i], want, 1e-4) {
						t.Fatalf("%v, %+v: at %v got %v and %v, want %v", s.kind, sampler, at[i], got[i], again[i], want)
					}
				}
			}
		}
	})
}

// Reads are unchecked, so no coordinate may take one outside the image.
func TestWildCoordinatesStayInside(t *testing.T) {
	var at []colour
	wild := []float64{math.NaN(), math.Inf(1), math.Inf(-1), 0x1p31, -0x1p31, 0x1p31 - 128, 1e30, -1e30, -1e-30, 1}
	for i := range 1000 {
		at = append(at, colour{float32(wild[i%10]), float32(wild[i/10%10]), float32(wild[i/100])})
	}
	kerneltest.OnEngines(t, func(t *testing.T, e driver.Engine) {
		for _, s := range shapes {
			desc := s.describe(driver.RGBA, driver.UnsignedInt8)
			fenced := bytes.Repeat([]byte{255}, 3*desc.Size())
			image := imageArg(desc, fenced[desc.Size():2*desc.Size()])
			clear(image.Data)
			for _, coordinate := range []string{"float", "int"} {
				k := kerneltest.Build(t, e, s.reader("ui", coordinate), lang.Options{})
				for _, sampler := range append(samplers(), driver.Sampler{}) {
					if i := slices.IndexFunc(read(k, image, sampler, at), func(c colour) bool { return c != colour{} }); i >= 0 {
						t.Errorf("%v, %+v: a read at %v left the image", s.kind, sampler, at[i])
					}
				}
			}
		}
	})
}

func TestQueriesAndReadsWithoutSampler(t *testing.T) {
	const source = `#pragma OPENCL EXTENSION cl_khr_fp16 : enable
	kernel void k(read_write image1d_buffer_t line, read_only image3d_t box, read_only image2d_array_t stack, global int4 *out) {
		write_imageh(line, 1, 2 * read_imageh(line, 0));
		out[0] = get_image_dim(box);
		out[1] = (int4)(get_image_dim(stack), (int)get_image_array_size(stack), get_image_width(line));
		out[2] = (int4)(get_image_height(box), get_image_depth(box),
			get_image_channel_order(stack) == CLK_RG, get_image_channel_data_type(line) == CLK_FLOAT);
	}`
	kerneltest.OnEngines(t, func(t *testing.T, e driver.Engine) {
		line, out := []float32{1.5, 0}, make([]int32, 12)
		blank := func(s shape) driver.Arg {
			d := s.describe(driver.RG, driver.UnormInt8)
			return imageArg(d, make([]byte, d.Size()))
		}
		buffer := shape{kind: lang.Image1DBuffer, sizes: []int{2}}.describe(driver.R, driver.FullFloat)
		kerneltest.Build(t, e, source, lang.Options{Standard: "CL3.0"}).
			Run(1, imageArg(buffer, kerneltest.Slice(line).Data), blank(shapes[2]), blank(shapes[4]), kerneltest.Slice(out))
		if want := []int32{3, 4, 2, 0, 3, 2, 4, 2, 4, 2, 1, 1}; !slices.Equal(out, want) || line[1] != 3 {
			t.Errorf("got %v and %v, want %v and 3", out, line[1], want)
		}
	})
}
