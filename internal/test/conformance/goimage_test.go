package conformance

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cleattest"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

// A picturesRig has the kernels of pictures_test.go on one device.
type picturesRig struct {
	*rig
	k *pictures
}

// againstGo runs a test with every device that has images, and with the go device.
func againstGo(t *testing.T, test func(r, plain picturesRig)) {
	plain := goDeviceRig(t)
	onEveryDevice(t, func(r *rig) {
		if !r.info.Images {
			r.Skip("the device has no images")
		}
		test(picturesRig{r, Must(newPictures(r.ctx, r.dev))}, picturesRig{plain, Must(newPictures(r.ctx, plain.dev))})
	})
}

// mirrored returns what a kernel reads from an image of the channels, and what it writes.
func mirrored[T any, C cleat.Channel](r picturesRig, k *cleat.Kernel, spec cleat.ImageSpec, channels []C) (seen [][4]T, written []C) {
	spec.Width, spec.Height = 3, 2
	to, err := cleat.AllocImage[C](r.dev, spec)
	signedFraction := slices.Contains([]string{"[]int8", "[]int16"}, fmt.Sprintf("%T", channels)) && !spec.Integer
	if optional := spec.Order != cleat.RGBA || signedFraction; err != nil && optional && r.info.Platform != "cleat" {
		return nil, nil // a driver need not have the format
	}
	Check(r, err)
	from := Must(cleat.UploadImage(r.dev, spec, channels[:to.Len()]))
	seen = make([][4]T, 6)
	r.run(k, cleat.Grid(3, 2), from, to, seen)
	return seen, read(r.rig, to)
}

func sameMirror[T any, C cleat.Channel](r, plain picturesRig, kernel string, spec cleat.ImageSpec, channel func(float64) C) {
	r.Helper()
	random, channels := rand.New(rand.NewPCG(1, 2)), make([]C, 24)
	for i := range channels {
		channels[i] = channel(2*random.Float64() - 1)
	}
	if seen, written := mirrored[T](r, Must(r.k.Program.Kernel(kernel)), spec, channels); seen != nil {
		wantSeen, wantWritten := mirrored[T](plain, Must(plain.k.Program.Kernel(kernel)), spec, channels)
		// Integers must be equal. Scaling them to floats may differ in the last bits.
		if !cleattest.Equal(r, seen, wantSeen, cleattest.Abs(2e-7)) || !cleattest.Equal(r, written, wantWritten) {
			r.Logf("that was for %+v of %T", spec, channels)
		}
	}
}

// spread gives integers over the whole range of their type.
func spread[C int8 | int16 | int32 | uint8 | uint16 | uint32](bits int) func(float64) C {
	return func(x float64) C { return C(int64(math.Ldexp(x, bits-1))) }
}

func TestGoImageFormats(t *testing.T) {
	againstGo(t, func(r, plain picturesRig) {
		for order := cleat.RGBA; order <= cleat.Luminance; order++ {
			sameMirror[float32](r, plain, "mirrorFloats", cleat.ImageSpec{Order: order}, spread[uint8](8))
		}
		scaled, whole := cleat.ImageSpec{}, cleat.ImageSpec{Integer: true}
		sameMirror[float32](r, plain, "mirrorFloats", scaled, spread[uint16](16))
		sameMirror[float32](r, plain, "mirrorFloats", scaled, func(x float64) int8 { return int8(x * 60) })
		sameMirror[float32](r, plain, "mirrorFloats", scaled, func(x float64) int16 { return int16(math.Abs(x) * 20000) })
		sameMirror[float32](r, plain, "mirrorFloats", scaled, func(x float64) cleat.Half { return cleat.NewHalf(math.Round(x*100) / 8) })
		sameMirror[float32](r, plain, "mirrorFloats", scaled, func(x float64) float32 { return float32(x) })
		sameMirror[int32](r, plain, "mirrorSigned", whole, spread[int8](8))
		sameMirror[int32](r, plain, "mirrorSigned", whole, spread[int16](16))
		sameMirror[int32](r, plain, "mirrorSigned", whole, spread[int32](32))
		sameMirror[uint32](r, plain, "mirrorUnsigned", whole, spread[uint8](8))
		sameMirror[uint32](r, plain, "mirrorUnsigned", whole, spread[uint16](16))
		sameMirror[uint32](r, plain, "mirrorUnsigned", whole, spread[uint32](32))
	})
}

// graded returns an image of floats whose channels count up from 0 to 1.
func graded(r picturesRig, width, height, depth int) *cleat.Image[float32] {
	channels := make([]float32, 4*width*height*max(depth, 1))
	for i := range channels {
		channels[i] = float32(i) / float32(len(channels))
	}
	return Must(cleat.UploadImage(r.dev, cleat.ImageSpec{Width: width, Height: height, Depth: depth}, channels))
}

func TestGoSamplers(t *testing.T) {
	random, inPixels := rand.New(rand.NewPCG(3, 4)), make([][3]float32, 64)
	for i := range inPixels {
		for axis := range 3 {
			inPixels[i][axis] = float32(random.IntN(240))/20 - 4 // some lie between two pixels
		}
	}
	sample := func(r picturesRig, s cleat.Sampler) [][2][4]float32 {
		points, out := make([][3]float32, len(inPixels)), make([][2][4]float32, len(inPixels))
		for i, p := range inPixels {
			if points[i] = p; s.Normalized {
				points[i] = [3]float32{p[0] / 4, p[1] / 2, p[2] / 2}
			}
		}
		Check(r, r.k.Sample(r.ctx, cleat.Grid(len(out)), graded(r, 4, 2, 0), graded(r, 4, 2, 2), s, cleat.In(points), cleat.Out(out)))
		return out
	}
	againstGo(t, func(r, plain picturesRig) {
		for i := range 20 {
			s := cleat.Sampler{Normalized: i&1 != 0, Linear: i&2 != 0, Address: cleat.Addressing(i / 4)}
			repeats := s.Address == cleat.Repeat || s.Address == cleat.MirroredRepeat
			if (s.Normalized || !repeats) && !cleattest.Equal(r, sample(r, s), sample(plain, s), cleattest.ULP(4)) {
				r.Logf("that was for %+v", s)
			}
		}
		for _, r := range []picturesRig{r, plain} {
			m := Must(cleat.UploadImage(r.dev, cleat.ImageSpec{Width: 2, Height: 1}, []uint32{1, 2, 3, 4, 50, 60, 70, 80}))
			out := make([][4]uint32, 3)
			Check(r, r.k.SampleIntegers(r.ctx, cleat.Grid(1), m, cleat.Sampler{Linear: true}, 1.25, 0.5, cleat.Out(out)))
			Equal(r, out, [4]uint32{50, 60, 70, 80}, [4]uint32{1, 2, 3, 4}, [4]uint32{50, 60, 70, 80})
		}
	})
}

func TestGoImagesAreChecked(t *testing.T) {
	againstGo(t, func(r, plain picturesRig) {
		slab := func(r picturesRig, width, z int) ([]float32, error) {
			to := Must(cleat.AllocImage[float32](r.dev, cleat.ImageSpec{Width: width, Height: 1}))
			err := r.k.Slab(r.ctx, cleat.Grid(2, 1), graded(r, 2, 1, 2), graded(r, 2, 1, 3), true, int32(z), to)
			return read(r.rig, to), err
		}
		Equal(r, Must(slab(r, 3, 2)), Must(slab(plain, 3, 2))...)
		for want, err := range map[string]func(picturesRig) error{
			"[1] with size 1":  func(r picturesRig) error { return Second(slab(r, 1, 0)) },
			"[-1] with size 3": func(r picturesRig) error { return Second(slab(r, 2, 3)) },
		} {
			Refused(r, err(r), "pixel coordinate out of range "+want)
			got, _ := errors.AsType[*cleat.Fault](err(r))
			same, _ := errors.AsType[*cleat.Fault](err(plain))
			Equal(r, []any{got.Pos, got.Detail}, any(same.Pos), any(same.Detail))
		}
		bytes := Must(cleat.AllocImage[uint8](r.dev, cleat.ImageSpec{Width: 1, Height: 1}))
		Refused(r, r.k.SampleIntegers(r.ctx, cleat.Grid(1), bytes, cleat.Sampler{}, 0, 0, cleat.Out(make([][4]uint32, 3))), "parameter m", "float32")
	})
}
