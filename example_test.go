package cleat_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"log"

	"github.com/cleat-go/cleat"
)

func Example() {
	ctx := context.Background()
	dev, err := cleat.Open()
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()

	prog, err := dev.Compile(ctx, cleat.Text(`
		kernel void saxpy(float a, global const float *x, global float *y) {
			size_t i = get_global_id(0);
			y[i] += a * x[i];
		}`))
	if err != nil {
		log.Fatal(err)
	}
	k, err := prog.Kernel("saxpy")
	if err != nil {
		log.Fatal(err)
	}

	x, y := []float32{1, 2, 3}, []float32{10, 20, 30}
	if err := k.Run(ctx, cleat.Grid(len(x)), 2.5, x, y); err != nil {
		log.Fatal(err)
	}
	fmt.Println(y)
	// Output: [12.5 25 37.5]
}

func ExampleQueue() {
	ctx := context.Background()
	dev := must(cleat.Open())
	defer dev.Close()
	prog := must(dev.Compile(ctx, cleat.Text(`kernel void twice(global int *v) { v[get_global_id(0)] *= 2; }`)))
	k, q := must(prog.Kernel("twice")), must(dev.NewQueue())

	v := []int32{1, 2, 3}
	buf := must(cleat.Upload(dev, v))
	for range 10 {
		if err := q.Launch(k, cleat.Grid(buf.Len()), buf); err != nil {
			log.Fatal(err)
		}
	}
	// Read waits for the launches that use the buffer.
	if err := buf.Read(ctx, v); err != nil {
		log.Fatal(err)
	}
	fmt.Println(v)
	// Output: [1024 2048 3072]
}

func ExampleFromImage() {
	ctx := context.Background()
	dev := must(cleat.Open())
	defer dev.Close()
	prog := must(dev.Compile(ctx, cleat.Text(`
		kernel void invert(read_only image2d_t in, write_only image2d_t out) {
			int2 at = (int2)(get_global_id(0), get_global_id(1));
			float4 c = read_imagef(in, at);
			write_imagef(out, at, (float4)(1 - c.xyz, c.w));
		}`)))

	picture := image.NewNRGBA(image.Rect(0, 0, 4, 4))
	picture.Set(1, 2, color.NRGBA{R: 255, G: 55, A: 255})
	in := must(cleat.FromImage[uint8](dev, picture))
	out := must(cleat.AllocImage[uint8](dev, in.Spec()))
	if err := must(prog.Kernel("invert")).Run(ctx, cleat.Grid(4, 4), in, out); err != nil {
		log.Fatal(err)
	}
	fmt.Println(must(out.ToImage(ctx)).At(1, 2))
	// Output: {0 200 255 255}
}

func ExampleFault() {
	ctx := context.Background()
	dev := must(cleat.Open(cleat.Select("builtin")))
	defer dev.Close()
	prog := must(dev.Compile(ctx, cleat.Text(`kernel void fill(global int *v) { v[get_global_id(0)] = 1; }`)))

	err := must(prog.Kernel("fill")).Run(ctx, cleat.Grid(4), make([]int32, 3))
	if f, ok := errors.AsType[*cleat.Fault](err); ok {
		fmt.Printf("%v on line %d: %s[%d] of %d\n", f.Kind, f.Pos.Line, f.Name, f.Index, f.Len)
	}
	// Output: out of bounds on line 1: v[3] of 3
}

func ExampleDevice_Register() {
	ctx := context.Background()
	dev := must(cleat.Open(cleat.Select("builtin")))
	defer dev.Close()
	err := dev.Register("square", func(w *cleat.Work, v []float32) {
		for id := range w.Items() {
			v[id[0]] *= v[id[0]]
		}
	})
	if err != nil {
		log.Fatal(err)
	}

	k, v := must(must(dev.Compile(ctx, cleat.Text(""))).Kernel("square")), []float32{1, 2, 3}
	if err := k.Run(ctx, cleat.Grid(len(v)), v); err != nil {
		log.Fatal(err)
	}
	fmt.Println(v)
	// Output: [1 4 9]
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}
