package cleattest

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
)

// EqualImage is [Equal] for an image on a device and the channels that
// [cleat.Image.Read] should give. The failure draws where the pixels differ.
func EqualImage[T cleat.Channel](t testing.TB, got *cleat.Image[T], want []T, tolerances ...Tolerance) bool {
	t.Helper()
	if got == nil {
		t.Error("the image is nil")
		return false
	}
	channels := make([]T, len(want))
	if err := got.Read(context.Background(), channels); err != nil { // t's context has ended in a cleanup
		t.Error(err)
		return false
	}
	spec := got.Spec()
	width, height, planes := spec.Width, max(spec.Height, 1), max(spec.Depth, spec.Layers, 1)
	perPixel := len(want) / (width * height * planes)
	d, _ := compare(channels, want, tolerances, func(i int) string { // a Channel is a number
		pixel, name := i/perPixel, spec.Order.String()
		if perPixel > 1 {
			name = name[i%perPixel:][:1]
		}
		if planes > 1 {
			return fmt.Sprintf("%s of (%d,%d,%d)", name, pixel%width, pixel/width%height, pixel/width/height)
		}
		return fmt.Sprintf("%s of (%d,%d)", name, pixel%width, pixel/width)
	})
	for i := range d.at {
		d.at[i] /= perPixel
	}
	d.at = slices.Compact(d.at)
	return reportPixels(t, d, image.Rect(0, 0, width, height), planes, tolerances)
}

// EqualPicture reports whether two pictures of one size match, and fails the
// test if they do not. It compares red, green, blue and alpha, not
// premultiplied. For [Abs] they run from 0 to 1; a step of [ULP] is 1/65535 if
// both pictures have 16 bits a channel, and otherwise 1/255. The failure draws
// where the pixels differ.
func EqualPicture(t testing.TB, got, want image.Image, tolerances ...Tolerance) bool {
	t.Helper()
	if got == nil || want == nil {
		t.Error("a picture is nil")
		return false
	}
	bounds := got.Bounds()
	if bounds.Size() != want.Bounds().Size() {
		t.Errorf("the picture is %dx%d, want %dx%d", bounds.Dx(), bounds.Dy(), want.Bounds().Dx(), want.Bounds().Dy())
		return false
	}
	full := uint64(0xff)
	if isDeep(got) && isDeep(want) {
		full = 0xffff
	}
	d, shift := new(differences), want.Bounds().Min.Sub(bounds.Min)
	for i := range bounds.Dx() * bounds.Dy() {
		at := bounds.Min.Add(image.Pt(i%bounds.Dx(), i/bounds.Dx()))
		g, w := channelsAt(got, at, full), channelsAt(want, at.Add(shift), full)
		for c := range g {
			n := max(g[c], w[c]) - min(g[c], w[c])
			if by := (distance{n, float64(n) / float64(full)}); !by.within(tolerances) {
				d.add(i, steps(n), func() string { return fmt.Sprintf("%c of %v is %d, want %d", "RGBA"[c], at, g[c], w[c]) })
			}
		}
	}
	return reportPixels(t, d, bounds, 1, tolerances)
}

func isDeep(picture image.Image) bool {
	switch picture.ColorModel() {
	case color.NRGBA64Model, color.RGBA64Model, color.Gray16Model, color.Alpha16Model:
		return true
	}
	return false
}

// channelsAt returns a pixel's channels, from 0 to full.
func channelsAt(picture image.Image, at image.Point, full uint64) [4]uint64 {
	var out [4]uint64
	switch c := picture.At(at.X, at.Y).(type) {
	case color.NRGBA: // the general way loses the colour of faint pixels
		out = [4]uint64{uint64(c.R) * 0x101, uint64(c.G) * 0x101, uint64(c.B) * 0x101, uint64(c.A) * 0x101}
	default:
		n := color.NRGBA64Model.Convert(c).(color.NRGBA64)
		out = [4]uint64{uint64(n.R), uint64(n.G), uint64(n.B), uint64(n.A)}
	}
	for i, v := range out {
		out[i] = (v*full + 0x7fff) / 0xffff
	}
	return out
}

// reportPixels fails the test if any pixel differs. Planes are drawn on top of
// each other.
func reportPixels(t testing.TB, d *differences, bounds image.Rectangle, planes int, tolerances []Tolerance) bool {
	t.Helper()
	if len(d.at) == 0 {
		return true
	}
	const mostColumns, mostRows = 64, 16
	width, height := bounds.Dx(), bounds.Dy()
	cell := max((width+mostColumns-1)/mostColumns, (height+mostRows-1)/mostRows)
	rows := make([][]byte, (height+cell-1)/cell)
	for y := range rows {
		rows[y] = bytes.Repeat([]byte{'.'}, (width+cell-1)/cell)
	}
	var box image.Rectangle
	for _, i := range d.at {
		x, y := i%width, i/width%height
		rows[y/cell][x/cell] = '#'
		box = box.Union(image.Rect(x, y, x+1, y+1))
	}
	var drawing strings.Builder
	fmt.Fprintf(&drawing, "\n# is a difference, and each character is %dx%[1]d pixels:", cell)
	for _, row := range rows {
		fmt.Fprintf(&drawing, "\n%s", row)
	}
	t.Errorf("%d of %d pixels %s, within %v%s%s",
		len(d.at), width*height*planes, describe(tolerances), box.Add(bounds.Min), d.examples(), &drawing)
	return false
}
