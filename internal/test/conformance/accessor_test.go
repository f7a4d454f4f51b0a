package conformance

import (
	"errors"
	"slices"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/store/bundled"
	"github.com/cleat-go/cleat/internal/target/spirv"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

const accessorSource = `
uint4 whole(image2d_t m) { return read_imageui(m, (int2)(0)); }
kernel void scaled(image2d_t m, global float4 *out) { *out = read_imagef(m, (int2)(0)); }
kernel void natural(image2d_t m, global float4 *out) { *out = convert_float4(whole(m)); }
kernel void negative(write_only image2d_t m, global float4 *out) { write_imagei(m, (int2)(0), (int4)(-1)); }
kernel void measure(image2d_t m, global float4 *out) { *out = get_image_width(m); }
kernel void either(image2d_t m, global float4 *out) {
	*out = out->x > 0 ? convert_float4(whole(m)) : read_imagef(m, (int2)(0));
}`

// pixels returns an image of one pixel for each family of accessors.
func pixels(dev *cleat.Device) map[string]cleat.AnyImage {
	spec := func(integer bool) cleat.ImageSpec { return cleat.ImageSpec{Width: 1, Height: 1, Integer: integer} }
	return map[string]cleat.AnyImage{
		"f":  Must(cleat.UploadImage(dev, spec(false), []uint8{255, 0, 0, 0})),
		"ui": Must(cleat.UploadImage(dev, spec(true), []uint8{255, 0, 0, 0})),
		"i":  Must(cleat.AllocImage[int32](dev, spec(false))),
	}
}

func TestImageMustSuitItsAccessors(t *testing.T) {
	module := Must(spirv.Compile(&lang.Source{Name: "k.cl", Text: []byte(accessorSource)}, &lang.Options{}))
	onEveryDevice(t, func(r *rig) {
		if !r.info.Images {
			r.Skip("no images")
		}
		// The second build of the source comes from the cache, where the device has one.
		cache := cleat.CacheDir(r.TempDir())
		for _, data := range [][]byte{[]byte(accessorSource), []byte(accessorSource), module} {
			dev, isModule := r.open(cache), &data[0] == &module[0]
			p, images := Must(dev.Compile(r.ctx, cleat.Bytes("k", data))), pixels(dev)
			for name, suits := range map[string][]string{"scaled": {"f"}, "natural": {"ui"}, "negative": {"i"}, "measure": {"f", "i", "ui"}, "either": {"f", "ui"}} {
				for family, image := range images {
					if isModule && family != "f" && name != "scaled" {
						continue // its integers have no sign
					}
					// An empty grid has its arguments checked, and runs nothing.
					err := Must(p.Kernel(name)).Run(r.ctx, cleat.Grid(0), image, make([]float32, 4))
					if _, refused := errors.AsType[*cleat.ArgError](err); refused == slices.Contains(suits, family) {
						r.Errorf("%s on an image for read_image%s (module: %v): %v", name, family, isModule, err)
					}
				}
			}
			Refused(r, Must(p.Kernel("natural")).Run(r.ctx, cleat.Grid(1), images["f"], make([]float32, 4)), "parameter m", "ImageSpec.Integer", "read_imagef")
			Check(r, dev.Close())
		}
	})
}

func TestBuiltinCatchesTheWrongAccessorOfTwo(t *testing.T) {
	r := builtinRig(t)
	k, images := Must(r.program(accessorSource).Kernel("either")), pixels(r.dev)
	for family, c := range map[string]struct{ right, wrong, want float32 }{"f": {0, 1, 1}, "ui": {1, 0, 255}} {
		out := []float32{c.right, 0, 0, 0}
		r.run(k, cleat.Grid(1), images[family], out)
		Equal(t, out, c.want, 0, 0, 0)
		Refused(t, k.Run(r.ctx, cleat.Grid(1), images[family], []float32{c.wrong, 0, 0, 0}), "source.cl:", "does not suit the channels of m")
	}
}

func TestBundleKeepsTheSignOfItsImages(t *testing.T) {
	source := &lang.Source{Name: "k.cl", Text: []byte(accessorSource)}
	held := bundled.Program{
		Name:       source.Name,
		SPIRV:      Must(spirv.Compile(source, &lang.Options{})),
		Signatures: bundled.Signatures(Must(front.Check(source, &lang.Options{})).Signatures()),
	}
	onEveryDevice(t, func(r *rig) {
		if !r.info.Images {
			r.Skip("no images")
		}
		k := Must(Must(r.dev.Compile(r.ctx, cleat.Bytes("k.cleat", Must(held.Bytes())))).Kernel("natural"))
		images := pixels(r.dev)
		Check(r, k.Run(r.ctx, cleat.Grid(0), images["ui"], make([]float32, 4)))
		Refused(r, k.Run(r.ctx, cleat.Grid(0), images["i"], make([]float32, 4)), "parameter m", "unsigned")
	})
}
