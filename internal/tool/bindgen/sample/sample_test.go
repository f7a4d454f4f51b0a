package sample

import (
	"errors"
	"os"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cleattest"
	_ "github.com/cleat-go/cleat/internal/test/testenv" // turns the cache off
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestShapes(t *testing.T) {
	cleattest.Run(t, func(t *testing.T, dev *cleat.Device) {
		if !dev.Info().Has("cl_khr_fp64") || !dev.Info().Images {
			t.Skip("the device lacks doubles or images")
		}
		ctx := t.Context()
		p := must(NewShapes(ctx, dev, cleat.Define("VENDOR", true)))
		defer p.Close()

		shapes := []ShapesShape{{}, {Tag: 1, Center: cleat.Float3{1, 2, 3}, Range: ShapesShapeRange{Lo: 5}, Weight: 0.25}}
		header := ShapesHeader{Version: 9}
		header.SetCount(70000)
		check(t, p.MoveShapes(ctx, cleat.Grid(2), cleat.InOut(shapes), cleat.Float3{2, 0, -2}, ShapesFillHatched, header))
		want := ShapesShape{
			Tag: 1, Center: cleat.Float3{1 + 2*ShapesScale, 2, -2}, Fill: ShapesFillHatched, Color: [ShapesLayers]cleat.UChar4{2: {3: 9}},
			Range: ShapesShapeRange{5, 105}, Visible: true, Weight: 0.5,
		}
		want.SetSides(cleat.Int2{0, 70000})
		cleattest.Equal(t, shapes[1:], []ShapesShape{want})

		sums, q := must(cleat.Alloc[int32](dev, 2)), must(dev.NewQueue())
		defer sums.Close()
		defer q.Close()
		got := make([]int32, 2)
		check(t, p.QueueSum(q, cleat.Grid(8), cleat.In([]int32{1, 2, 3, 4, 5, 6, 7, 8}), sums, cleat.Local[int32](ShapesGroup)),
			q.Wait(ctx), sums.Read(ctx, got))
		cleattest.Equal(t, got, []int32{10, 26})

		picture := must(cleat.UploadImage(dev, cleat.ImageSpec{Width: 1, Height: 1}, []float32{1, 2, 3, 4}))
		defer picture.Close()
		pixel := make([]float32, 5)
		check(t, p.FirstPixel(ctx, cleat.Grid(1), picture, cleat.Sampler{}, cleat.Out(cleat.Vectors[cleat.Float4](pixel))))
		cleattest.Equal(t, pixel, []float32{1, 2, 3, 4, 0})
	})
}

func TestClashingNamesReachTheirKernels(t *testing.T) {
	dev := must(cleat.Open(cleat.Select("builtin")))
	defer dev.Close()
	ctx, one := t.Context(), cleat.Grid(1)
	p := must(newClashes(ctx, dev))
	v, a, b := make([]int32, 2), make([]Pair, 1), make([]Pair_, 1)
	check(t, p.Close_(ctx, one, cleat.Out(v[:1]), 1, 2, 4, 8, 16, 32, 64, 128), p.QueueStepOne(ctx, one, cleat.Out(v[1:])),
		p.StepOne(ctx, one, cleat.Out(a)), p.StepOne_(ctx, one, cleat.Out(b)), p.ReadByte_(ctx, one))
	cleattest.Equal(t, append(v, a[0].Type_, b[0].GetX_()), []int32{255, 3, 1, 2})
	if want := string(must(os.ReadFile("clashes.cl"))); _clashesSource["clashes.cl"] != want {
		t.Errorf("the embedded source is:\n%s", _clashesSource["clashes.cl"])
	}
	check(t, p.Close(), p.Close())
	if err := p.ReadByte_(ctx, one); !errors.Is(err, cleat.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}
