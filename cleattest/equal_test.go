package cleattest_test

import (
	"fmt"
	"image"
	"image/color"
	"image/color/palette"
	"math"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cleattest"
)

// A recorder keeps the failure that a comparison reports.
type recorder struct {
	testing.TB
	failure string
}

func (r *recorder) Error(args ...any)                 { r.failure += fmt.Sprint(args...) }
func (r *recorder) Errorf(format string, args ...any) { r.failure += fmt.Sprintf(format, args...) }

func failure(t *testing.T, compare func(testing.TB) bool) string {
	r := &recorder{TB: t}
	if ok := compare(r); ok != (r.failure == "") {
		t.Errorf("the result is %v, with the failure %q", ok, r.failure)
	}
	return r.failure
}

func pair[T any](got, want T, tolerances ...cleattest.Tolerance) func(testing.TB) bool {
	return func(t testing.TB) bool { return cleattest.Equal(t, []T{got}, []T{want}, tolerances...) }
}

func TestTolerances(t *testing.T) {
	ulp, abs := cleattest.ULP, cleattest.Abs
	tiny, above1 := float32(math.SmallestNonzeroFloat32), math.Nextafter32(1, 2)
	type padded struct {
		V cleat.Float3
		_ [4]byte
		b bool
	}
	for i, c := range []struct {
		compare func(testing.TB) bool
		want    string
	}{
		{pair(above1, 1), "[0] is 1.0000001, want 1 (off by 1.19e-07, 1 ULP)"},
		{pair(above1, 1, ulp(1)), ""},
		{pair(float64(above1), 1, ulp(1000)), "536870912 ULP"},
		{pair(tiny, -tiny, ulp(2)), ""},
		{pair(tiny, -tiny, ulp(1)), "2 ULP)"},
		{pair(1e-9, -1e-9, ulp(4), abs(1e-8)), ""},
		{pair(1e-7, 0, ulp(4), abs(1e-8)), "differ by more than 4 ULP and 1e-08"},
		{pair(math.Copysign(0, -1), 0), ""},
		{pair(math.NaN(), -math.NaN()), ""},
		{pair(math.NaN(), 1, abs(math.Inf(1)), ulp(math.MaxUint64)), "is NaN, want 1"},
		{pair(math.Inf(1), math.MaxFloat64, ulp(1)), "is +Inf"},
		{pair(cleat.NewHalf(1)+2, cleat.NewHalf(1), ulp(1)), "is 1.002, want 1 (off by 0.00195, 2 ULP)"},
		{pair[int64](math.MaxInt64, math.MinInt64, ulp(1)), "off by 18446744073709551615"},
		{pair[uint64](1<<63+1, 1<<63), "(off by 1)"},
		{pair[uint8](3, 4, abs(1)), ""},
		{pair[complex64](1+2i, 1+3i), "[0].imag is 2, want 3"},
		{pair(padded{V: cleat.Float3{3: 9}}, padded{}), ""},
		{pair(padded{V: cleat.Float3{2: 9}}, padded{}), "[0].V[2] is 9, want 0"},
		{pair(padded{b: true}, padded{}, abs(9)), "[0].b is true, want false"},
		{pair("a", "a"), "cannot compare string"},
		{func(t testing.TB) bool { return cleattest.Equal(t, []int32{1}, nil) }, "got 1 elements, want 0"},
	} {
		if got := failure(t, c.compare); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("case %d: got %q, want %q", i, got, c.want)
		}
	}
}

func same(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestEqualShowsWhere(t *testing.T) {
	got := []int32{0, 1, 1, 1, 0, 1, 0, 1, 7, 0}
	same(t, failure(t, func(t testing.TB) bool { return cleattest.Equal(t, got, make([]int32, 10)) }),
		`6 of 10 elements differ, at 1-3, 5, 7-8
[1] is 1, want 0 (off by 1)
[2] is 1, want 0 (off by 1)
[3] is 1, want 0 (off by 1)
[5] is 1, want 0 (off by 1)
[7] is 1, want 0 (off by 1)
the worst: [8] is 7, want 0 (off by 7)`)
}

func TestEqualPicture(t *testing.T) {
	got, want := image.NewNRGBA(image.Rect(10, 10, 14, 12)), image.NewNRGBA64(image.Rect(0, 0, 4, 2))
	got.SetNRGBA(13, 11, color.NRGBA{G: 2})
	compare := func(got, want image.Image, tolerances ...cleattest.Tolerance) string {
		return failure(t, func(t testing.TB) bool { return cleattest.EqualPicture(t, got, want, tolerances...) })
	}
	same(t, compare(got, want, cleattest.ULP(1)), `1 of 8 pixels differ by more than 1 ULP, within (13,11)-(14,12)
G of (13,11) is 2, want 0 (off by 2)
# is a difference, and each character is 1x1 pixels:
....
...#`)
	same(t, compare(got, want, cleattest.ULP(2)), "")
	same(t, compare(got, want, cleattest.Abs(0.01)), "")
	same(t, compare(got, image.NewGray(image.Rect(0, 0, 2, 4))), "the picture is 4x2, want 2x4")
	same(t, compare(image.NewPaletted(got.Rect, palette.Plan9), image.NewGray(got.Rect)), "")

	deep := image.NewNRGBA64(want.Rect)
	deep.SetNRGBA64(0, 0, color.NRGBA64{A: 3})
	if got := compare(deep, want, cleattest.ULP(2)); !strings.Contains(got, "A of (0,0) is 3, want 0") {
		t.Errorf("16 bits: got %q", got)
	}
}

func TestEqualImage(t *testing.T) {
	cleattest.Run(t, func(t *testing.T, dev *cleat.Device) {
		channels := make([]float32, 128*4*4)
		m := must(cleat.UploadImage(dev, cleat.ImageSpec{Width: 128, Height: 4}, channels))
		defer m.Close()
		cleattest.EqualImage(t, m, channels)
		channels[(3*128+2)*4+1], channels[(3*128+2)*4+2] = float32(math.Inf(1)), float32(math.NaN())
		same(t, failure(t, func(t testing.TB) bool { return cleattest.EqualImage(t, m, channels) }),
			`1 of 512 pixels differ, within (2,3)-(3,4)
G of (2,3) is 0, want +Inf
B of (2,3) is 0, want NaN
# is a difference, and each character is 2x2 pixels:
`+strings.Repeat(".", 64)+"\n.#"+strings.Repeat(".", 62))
	})
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
