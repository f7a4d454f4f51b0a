package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/color"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cmd/cleat/internal/array"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

var pictureDir = flag.String("pictures", "", "keep the pictures of TestDarktable in this `folder`")

// The settings of the two filters.
const (
	black, scale       = 0.02, 1.6
	radius, block      = 4, 32
	amount, threshold  = 1.5, 0.005
	darktableTolerance = 1e-5
)

// A photo is RGBA floats.
type photo struct {
	width, height int
	pix           []float32
}

func readPhoto(path string) photo {
	m, _, err := image.Decode(bytes.NewReader(must(os.ReadFile(path))))
	p := photo{width: must(m, err).Bounds().Dx(), height: m.Bounds().Dy()}
	for y := range p.height {
		for x := range p.width {
			c := color.NRGBAModel.Convert(m.At(x, y)).(color.NRGBA)
			p.pix = append(p.pix, float32(c.R)/255, float32(c.G)/255, float32(c.B)/255, float32(c.A)/255)
		}
	}
	return p
}

func gaussian() []float32 {
	weights, total := make([]float32, 2*radius+1), float32(0)
	for i := range weights {
		weights[i] = float32(math.Exp(-float64((i-radius)*(i-radius)) / 5))
		total += weights[i]
	}
	for i := range weights {
		weights[i] /= total
	}
	return weights
}

func (p photo) exposed() []float32 {
	out := slices.Clone(p.pix)
	for i := range out {
		if i%4 != 3 {
			out[i] = (out[i] - black) * scale
		}
	}
	return out
}

// blurred, like darktable's sharpen, changes only the first channel, which is
// lightness in darktable and red here.
func (p photo) blurred(dx, dy int) photo {
	out, weights := photo{p.width, p.height, slices.Clone(p.pix)}, gaussian()
	for y := range p.height {
		for x := range p.width {
			sum := float32(0)
			for i, w := range weights {
				sx, sy := min(max(x+(i-radius)*dx, 0), p.width-1), min(max(y+(i-radius)*dy, 0), p.height-1)
				sum += w * p.pix[4*(sy*p.width+sx)]
			}
			out.pix[4*(y*p.width+x)] = sum
		}
	}
	return out
}

func (p photo) sharpened() []float32 {
	out, soft := slices.Clone(p.pix), p.blurred(1, 0).blurred(0, 1)
	for i := 0; i < len(out); i += 4 {
		delta := float64(out[i] - soft.pix[i])
		out[i] += float32(amount * math.Copysign(max(0, math.Abs(delta)-threshold), delta))
	}
	return out
}

func wantClose(t *testing.T, what string, got, want []float32, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: %d channels, want %d", what, len(got), len(want))
	}
	worst := 0.0
	for i := range got {
		worst = max(worst, math.Abs(float64(got[i]-want[i])))
	}
	t.Logf("%s: the largest difference is %.2g", what, worst)
	if !(worst <= tolerance) {
		t.Errorf("%s: that is over %g", what, tolerance)
	}
}

// TestDarktable runs darktable's exposure and sharpen, as Debian ships them,
// on the photograph that the same package has.
func TestDarktable(t *testing.T) {
	root := filepath.Join(testenv.Corpus(t, "darktable"), "usr/share/darktable")
	kernels, path := filepath.Join(root, "kernels"), filepath.Join(root, "style/image-1.jpg")
	p := readPhoto(path)
	exposed, sharpened := p.exposed(), p.sharpened()
	onEveryDevice(t, func(t *testing.T, device string, info cleat.DeviceInfo) {
		t.Run("API", func(t *testing.T) {
			gotExposed, gotSharpened := darktableByAPI(t, device, kernels, p)
			wantClose(t, "exposure", gotExposed, exposed, darktableTolerance)
			wantClose(t, "sharpen", gotSharpened, sharpened, darktableTolerance)
		})
		t.Run("command", func(t *testing.T) {
			dir := t.TempDir()
			if *pictureDir != "" {
				dir = must(filepath.Abs(filepath.Join(*pictureDir, string(info.Kind)+device)))
			}
			write(t, filepath.Join(dir, "photo.jpg"), must(os.ReadFile(path)))
			kernels := must(filepath.Abs(kernels))
			t.Chdir(dir)
			darktableByCommand(t, device, kernels)
			clamp := func(pix []float32) (out []float32) {
				for _, v := range pix {
					out = append(out, min(max(v, 0), 1))
				}
				return out
			}
			const halfLevel = 0.5/255 + darktableTolerance
			wantClose(t, "exposure.png", readPhoto("exposure.png").pix, clamp(exposed), halfLevel)
			wantClose(t, "sharpen.png", readPhoto("sharpen.png").pix, clamp(sharpened), halfLevel)
			floats := must(array.DecodeNPY(must(os.ReadFile("sharpen.npy"))))
			wantClose(t, "sharpen.npy", view[float32](floats.Data), sharpened, darktableTolerance)
		})
	})
}

func darktableByAPI(t *testing.T, device, kernels string, p photo) (exposed, sharpened []float32) {
	ctx, dev := t.Context(), must(cleat.Open(cleat.Select(device)))
	defer dev.Close()
	basic := must(dev.Compile(ctx, cleat.File(os.DirFS(kernels), "basic.cl")))
	sharpen := must(dev.Compile(ctx, cleat.File(os.DirFS(kernels), "sharpen.cl")))
	w, h := p.width, p.height
	spec, grid, tile := cleat.ImageSpec{Width: w, Height: h}, cleat.Grid(w, h), cleat.Local[float32](block+2*radius)
	in := must(cleat.UploadImage(dev, spec, p.pix))
	a, b := must(cleat.AllocImage[float32](dev, spec)), must(cleat.AllocImage[float32](dev, spec))
	exposed, sharpened = make([]float32, len(p.pix)), make([]float32, len(p.pix))
	q := must(dev.NewQueue())
	if err := errors.Join(
		must(basic.Kernel("exposure")).Run(ctx, grid, in, a, w, h, black, scale),
		a.Read(ctx, exposed),
		q.Launch(must(sharpen.Kernel("sharpen_hblur")), grid.Local(block, 1).RoundUp(), in, a, gaussian(), radius, w, h, block, tile),
		q.Launch(must(sharpen.Kernel("sharpen_vblur")), grid.Local(1, block).RoundUp(), a, b, gaussian(), radius, w, h, block, tile),
		q.Launch(must(sharpen.Kernel("sharpen_mix")), grid, in, b, a, w, h, amount, threshold),
		q.Wait(ctx),
		a.Read(ctx, sharpened),
	); err != nil {
		t.Fatal(err)
	}
	return exposed, sharpened
}

func darktableByCommand(t *testing.T, device, kernels string) {
	weights := strings.ReplaceAll(strings.Trim(fmt.Sprint(gaussian()), "[]"), " ", ",")
	blur := fmt.Sprintf("m=%s rad=%d blocksize=%d buffer=%d --round-up", weights, radius, block, block+2*radius)
	mix := fmt.Sprintf("sharpen_mix in_a=photo.jpg in_b=v.npy sharpen=%v thrs=%v", amount, threshold)
	for _, pass := range [][2]string{
		{"basic.cl", fmt.Sprintf("exposure in=photo.jpg out=exposure.png black=%v scale=%v", black, scale)},
		{"sharpen.cl", fmt.Sprintf("sharpen_hblur in=photo.jpg out=h.npy --local %dx1 %s", block, blur)},
		{"sharpen.cl", fmt.Sprintf("sharpen_vblur in=h.npy out=v.npy --local 1x%d %s", block, blur)},
		{"sharpen.cl", mix + " out=sharpen.png"},
		{"sharpen.cl", mix + " out=sharpen.npy"},
	} {
		args := []string{"run", "--device", device, filepath.Join(kernels, pass[0])}
		cleatRun(t, append(args, words(pass[1]+" width=out.width height=out.height")...)...).ok(t)
	}
}
