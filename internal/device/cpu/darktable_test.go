package cpu_test

import (
	"image/jpeg"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

// What a filter's arguments are made from, besides plain values.
type (
	// pixels is a buffer or an image that starts as the photograph: in RGB, or
	// scaled to the ranges of Lab, or as one channel. It is compared afterwards.
	pixels string
	// extent is the photograph's width and height, as two arguments.
	extent struct{}
	// mask is an image of unsigned integers, all 0. It is compared afterwards.
	mask struct{}
)

const (
	rgb, lab, grey pixels = "rgb", "lab", "grey"
	blank          pixels = "blank"
	bayer                 = uint32(0x94949494)
	block                 = 32
)

var (
	size     extent
	ones     = cleat.Float4{1, 1, 1, 1}
	binomial = []float32{1. / 16, 4. / 16, 6. / 16, 4. / 16, 1. / 16}
	matrix   = []float32{0.7, 0.2, 0.1, 0, 0.2, 0.7, 0.1, 0, 0.05, 0.15, 0.8, 0}
	xtrans   = [][6]uint8{{1, 1, 0, 1, 1, 2}, {1, 1, 2, 1, 1, 0}, {2, 0, 1, 0, 2, 1}, {1, 1, 2, 1, 1, 0}, {1, 1, 0, 1, 1, 2}, {0, 2, 1, 2, 0, 1}}
)

func ramp(n int, scale float64) (values []float32) {
	for i := range n {
		values = append(values, float32(scale*(0.5+0.5*math.Sin(float64(i)))))
	}
	return values
}

// filters has one kernel from each of these files.
var filters = []struct {
	file, kernel string
	local        []int
	args         []any
}{
	{"atrous", "eaw_decompose", nil, []any{lab, blank, blank, size, 1, 0.002, ramp(25, 0.08)}},
	{"basecurve", "basecurve_compute_features", nil, []any{rgb, blank, size}},
	{"basic", "exposure", nil, []any{rgb, blank, size, 0.02, 1.6}},
	{"bilateral", "slice_to_output", nil, []any{lab, lab, blank, ramp(30*23*11, 1), size, 30, 23, 11, 16, 10, 0.5}},
	{"blendop", "blendop_Lab", nil, []any{lab, rgb, grey, blank, size, 7, 1, cleat.Int2{}, 0}},
	{"bloom", "bloom_hblur", []int{block, 1}, []any{grey, blank, 4, size, block, cleat.Local[float32](block + 8)}},
	{"blurs", "convolve", nil, []any{rgb, grey, blank, size, 2}},
	{"bspline", "blur_2D_Bspline_vertical", nil, []any{rgb, blank, size, 2}},
	{"channelmixer", "channelmixerrgb_CAT16", nil, []any{rgb, blank, size, matrix, matrix, matrix, cleat.Float4{1.1, 1, 0.8, 1},
		cleat.Float4{0.1, 0.2, 0.1}, cleat.Float4{0.1, 0.1, 0.1}, ones, 1, 1, 1, 0, int32(2)}},
	{"colorreconstruction", "colorreconstruction_slice", nil, []any{lab, blank, ramp(4*30*23*11, 1), size, 30, 23, 11, 16, 10, 50, cleat.Int2{}, cleat.Int2{}, 1}},
	{"demosaic_markesteijn", "markesteijn_initial_copy", nil, []any{grey, blank, size, 0, 0, xtrans}},
	{"demosaic_other", "passthrough_color", nil, []any{grey, blank, size, 0, 0, bayer, xtrans}},
	{"demosaic_ppg", "pre_median", []int{8, 8}, []any{grey, blank, size, bayer, 0.1, cleat.Local[float32](12 * 12)}},
	{"demosaic_rcd", "rcd_step_1_1", nil, []any{grey, blank, blank, size}},
	{"demosaic_vng", "vng_border_interpolate", nil, []any{grey, blank, size, 40, 0, 0, bayer, xtrans}},
	{"denoiseprofile", "denoiseprofile_precondition_v2", nil, []any{rgb, blank, size, ones, cleat.Float4{0.8, 0.9, 1.1, 1}, cleat.Float4{0.01, 0.01, 0.01}, ones}},
	{"diffuse", "diffuse_pde", nil, []any{rgb, rgb, mask{}, 0, blank, size, ones, cleat.Int4{0, 1, 2, 1}, 2, 0.5, 1, 1, cleat.Float4{0.1, 0.2, -0.1, 0.1}, 1}},
	{"dwt", "dwt_hat_transform_row", nil, []any{blank, rgb, size, 4}},
	{"extended", "graduatedndp", nil, []any{rgb, blank, size, cleat.Float4{0.5, 0.4, 0.3}, 2, -0.4, 0.001, 0.002}},
	{"filmic", "filmic_mask_clipped_pixels", nil, []any{rgb, blank, size, 3, 2, mask{}}},
	{"gaussian", "gaussian_transpose_4c", []int{8, 8}, []any{rgb, blank, size, 8, cleat.Local[cleat.Float4](8 * 9)}},
	{"guided_filter", "guided_filter_covariances", nil, []any{size, rgb, grey, blank, blank, blank, 100}},
	{"hazeremoval", "hazeremoval_transision_map", nil, []any{size, rgb, blank, 0.5, 0.9, 0.8, 0.7}},
	{"highpass", "highpass_vblur", []int{1, block}, []any{lab, blank, binomial, 2, size, block, cleat.Local[float32](block + 4)}},
	{"locallaplacian", "process_curve", nil, []any{grey, blank, 0.4, 0.2, 1.3, 0.7, 0.3, size}},
	{"lut3d", "lut3d_tetrahedral", nil, []any{rgb, blank, size, ramp(3*9*9*9, 1), 9}},
	{"negadoctor", "negadoctor", nil, []any{rgb, blank, size, cleat.Float4{1.1, 1.2, 1.3, 1}, ones, cleat.Float4{-0.05, -0.05, -0.05}, 0.9, -0.8, 2, 0.75, 0.25}},
	{"nlmeans", "nlmeans_dist", nil, []any{lab, blank, size, cleat.Int2{2, -3}, 0.01, 0.002}},
	{"retouch", "retouch_clear_alpha", nil, []any{rgb, size}},
	{"sharpen", "sharpen_mix", nil, []any{lab, rgb, blank, size, 0.5, 0.5}},
	{"soften", "soften_overexposed", nil, []any{rgb, blank, size, 0.8, 1.2}},
}

type photograph struct {
	width, height int
	forms         map[pixels][]float32
}

func readPhotograph(path string) *photograph {
	f := must(os.Open(path))
	defer f.Close()
	m := must(jpeg.Decode(f))
	p := &photograph{m.Bounds().Dx(), m.Bounds().Dy(), map[pixels][]float32{}}
	for i := range p.width * p.height {
		r16, g16, b16, _ := m.At(i%p.width, i/p.width).RGBA()
		r, g, b := float32(r16)/0xffff, float32(g16)/0xffff, float32(b16)/0xffff
		p.forms[rgb] = append(p.forms[rgb], r, g, b, 1)
		p.forms[lab] = append(p.forms[lab], 100*g, 128*(r-g), 128*(g-b), 1)
		p.forms[grey] = append(p.forms[grey], g)
	}
	p.forms[blank] = make([]float32, len(p.forms[rgb]))
	return p
}

// apply runs one of the filters, and returns all that it may have written.
func (p *photograph) apply(t *testing.T, dev *cleat.Device, dir string, filter int) []float32 {
	f := filters[filter]
	program := must(dev.Compile(t.Context(), cleat.File(os.DirFS(dir), f.file+".cl")))
	defer program.Close()
	k := must(program.Kernel(f.kernel))
	var args []any
	var outputs [][]float32
	var masks []*cleat.Image[uint8]
	images := map[*cleat.Image[float32]][]float32{}
	for _, arg := range f.args {
		switch param := k.Params()[len(args)]; form := arg.(type) {
		case extent:
			args = append(args, p.width, p.height)
		case mask:
			image := must(cleat.AllocImage[uint8](dev, cleat.ImageSpec{Width: p.width, Height: p.height, Order: cleat.R, Integer: true}))
			defer image.Close()
			args, masks = append(args, image), append(masks, image)
		case pixels:
			data := slices.Clone(p.forms[form])
			if arg = data; param.Kind == cleat.ImageParam {
				spec := cleat.ImageSpec{Width: p.width, Height: p.height}
				if form == grey {
					spec.Order = cleat.R
				}
				image := must(cleat.UploadImage(dev, spec, data))
				defer image.Close()
				arg, images[image] = image, data
			}
			if args = append(args, arg); !param.ReadOnly {
				outputs = append(outputs, data)
			}
		default:
			args = append(args, arg)
		}
	}
	before := slices.Concat(outputs...)
	if err := k.Run(t.Context(), cleat.Grid(p.width, p.height).Local(f.local...).RoundUp(), args...); err != nil {
		t.Fatal(err)
	}
	for image, data := range images {
		if err := image.Read(t.Context(), data); err != nil {
			t.Fatal(err)
		}
	}
	after := slices.Concat(outputs...)
	if slices.Equal(before, after) {
		t.Fatalf("%s changed nothing on %s", f.kernel, dev.Name())
	}
	for _, image := range masks {
		marks := make([]uint8, p.width*p.height)
		if err := image.Read(t.Context(), marks); err != nil {
			t.Fatal(err)
		}
		for _, m := range marks {
			after = append(after, float32(m))
		}
	}
	return after
}

// TestDarktableAgreesWithPoCL runs darktable's kernels on the photograph in its package.
func TestDarktableAgreesWithPoCL(t *testing.T) {
	const tolerance = 1e-4 // of the value, or absolute below 1
	root := filepath.Join(testenv.Corpus(t, "darktable"), "usr/share/darktable")
	pocl, err := cleat.Open(cleat.Select("pocl"))
	if err != nil {
		testenv.Missing(t, "%v", err)
	}
	defer pocl.Close()
	p, dir := readPhotograph(filepath.Join(root, "style/image-1.jpg")), filepath.Join(root, "kernels")
	for i, f := range filters {
		t.Run(f.file, func(t *testing.T) {
			want := p.apply(t, pocl, dir, i)
			onEveryEngine(t, func(t *testing.T) {
				worst := 0.0 // a NaN in either result sticks
				for j, got := range p.apply(t, open(t), dir, i) {
					worst = max(worst, math.Abs(float64(got-want[j]))/max(math.Abs(float64(want[j])), 1))
				}
				t.Logf("%s: the largest difference is %.2g", f.kernel, worst)
				if !(worst <= tolerance) {
					t.Fail()
				}
			})
		})
	}
}

func TestDarktableLowers(t *testing.T) {
	dir := filepath.Join(testenv.Corpus(t, "darktable"), "usr/share/darktable/kernels")
	files, kernels := must(filepath.Glob(filepath.Join(dir, "*.cl"))), 0
	for _, file := range files {
		program, err := open(t).Compile(t.Context(), cleat.File(os.DirFS(dir), filepath.Base(file)))
		if err != nil {
			t.Fatalf("%+v", err)
		}
		for _, name := range program.KernelNames() {
			if _, err := program.Kernel(name); err != nil {
				t.Errorf("%+v", err)
			}
			kernels++
		}
	}
	if t.Logf("%d kernels in %d files", kernels, len(files)); kernels == 0 {
		t.Fail()
	}
}
