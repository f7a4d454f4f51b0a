package main

import (
	"image"
	"image/jpeg"
	"math"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/image/draw"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/tool/benchcase"
)

// A placeholder is an argument that depends on the picture.
type placeholder int

const (
	rgb placeholder = iota // the picture
	lab                    // the picture in the ranges of Lab
	blank
	width
	height
)

const radius, block, lutSide = 8, 256, 33

var mixing = []float32{0.7, 0.2, 0.1, 0, 0.2, 0.7, 0.1, 0, 0.05, 0.15, 0.8, 0}

type filter struct {
	file, kernel string
	local        []int
	args         []any
}

// filters holds one kernel of each kind: bound by memory, bound by arithmetic,
// a table look-up, a blur through local memory, and a wide stencil.
var filters = []filter{
	{"basic.cl", "exposure", nil, []any{rgb, blank, width, height, 0.02, 1.6}},
	{"channelmixer.cl", "channelmixerrgb_CAT16", nil, []any{rgb, blank, width, height, mixing, mixing, mixing,
		cleat.Float4{1.1, 1, 0.8, 1}, cleat.Float4{0.1, 0.2, 0.1}, cleat.Float4{0.1, 0.1, 0.1}, cleat.Float4{1, 1, 1, 1}, 1, 1, 1, 0, int32(2)}},
	{"lut3d.cl", "lut3d_tetrahedral", nil, []any{rgb, blank, width, height, cube(), lutSide}},
	{"sharpen.cl", "sharpen_hblur", []int{block, 1}, []any{lab, blank, bell(radius, 1), radius, width, height, block,
		benchcase.Local(4 * (block + 2*radius))}},
	{"atrous.cl", "eaw_decompose", nil, []any{lab, blank, blank, width, height, 1, 0.002, bell(2, 5)}},
}

// bell returns the weights of a Gaussian blur that is the given number of rows high.
func bell(radius, rows int) (weights []float32) {
	var total float32
	for y := -rows / 2; y <= rows/2; y++ {
		for x := -radius; x <= radius; x++ {
			w := float32(math.Exp(-2 * float64(x*x+y*y) / float64(radius*radius)))
			weights, total = append(weights, w), total+w
		}
	}
	for i := range weights {
		weights[i] /= total
	}
	return weights
}

// cube returns a colour table that brightens and mixes the channels.
func cube() (table []float32) {
	for i := range lutSide * lutSide * lutSide {
		c := [3]int{i % lutSide, i / lutSide % lutSide, i / lutSide / lutSide}
		for j := range c {
			table = append(table, float32(math.Sqrt(float64(3*c[j]+c[(j+1)%3])/(4*(lutSide-1)))))
		}
	}
	return table
}

func darktableRequests(corpus string, picture []int) (list []request, err error) {
	root := filepath.Join(corpus, "darktable/usr/share/darktable")
	photo := filepath.Join(root, "style/image-1.jpg")
	for _, f := range filters {
		list = append(list, request{Name: f.kernel, File: filepath.Join(root, "kernels", f.file), Photo: photo, Picture: picture})
	}
	_, err = os.Stat(photo)
	return list, err
}

func filterCase(q *request) (*benchcase.Case, error) {
	f := filters[slices.IndexFunc(filters, func(f filter) bool { return f.kernel == q.Name })]
	spec := cleat.ImageSpec{Width: q.Picture[0], Height: q.Picture[1]}
	c := &benchcase.Case{Kernel: f.kernel, Global: slices.Clone(q.Picture), Local: f.local}
	for d, size := range f.local {
		c.Global[d] = (c.Global[d] + size - 1) / size * size
	}
	pixels, err := readPicture(q.Photo, spec, f.args[0] == lab)
	if err != nil {
		return nil, err
	}
	placeholders := map[placeholder]benchcase.Arg{
		rgb: benchcase.Image(spec, pixels), lab: benchcase.Image(spec, pixels), blank: benchcase.Image(spec, nil),
		width: benchcase.Value(spec.Width), height: benchcase.Value(spec.Height),
	}
	for _, arg := range f.args {
		switch a := arg.(type) {
		case placeholder:
			c.Args = append(c.Args, placeholders[a])
		case []float32:
			c.Args = append(c.Args, benchcase.Floats(a))
		case benchcase.Arg:
			c.Args = append(c.Args, a)
		default:
			c.Args = append(c.Args, benchcase.Value(a))
		}
	}
	return c, nil
}

// readPicture scales a photograph, and adds a sensor's noise: without it,
// neighbours would take the same branches more often than in a real picture.
func readPicture(path string, spec cleat.ImageSpec, asLab bool) ([]float32, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	photo, err := jpeg.Decode(file)
	if err != nil {
		return nil, err
	}
	scaled := image.NewRGBA(image.Rect(0, 0, spec.Width, spec.Height))
	draw.ApproxBiLinear.Scale(scaled, scaled.Rect, photo, photo.Bounds(), draw.Src, nil)
	pixels, state := make([]float32, len(scaled.Pix)), uint32(1)
	for i := 0; i < len(pixels); i += 4 {
		p := pixels[i : i+4]
		for j := range 3 {
			state = state*1664525 + 1013904223
			p[j] = (float32(scaled.Pix[i+j]) + float32(state>>24)/128) / 257
		}
		if p[3] = 1; asLab {
			p[0], p[1], p[2] = 100*p[1], 128*(p[0]-p[1]), 128*(p[1]-p[2])
		}
	}
	return pixels, nil
}
