package algo_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/algo"
)

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	ctx := context.Background()
	dev := must(cleat.Open())
	defer dev.Close()
	e := algo.New(dev)

	x := must(cleat.Upload(dev, []float32{3, -1, 4, -1, 5}))
	y := must(cleat.Alloc[float32](dev, x.Len()))
	check(algo.Map(ctx, e, y, "a*x + i", algo.Value("a", float32(2)), algo.Each("x", x)))
	check(algo.Sort(ctx, e, y))

	sorted := make([]float32, y.Len())
	check(y.Read(ctx, sorted))
	fmt.Println(sorted, must(algo.Sum(ctx, e, y)))
	// Output: [-1 1 6 10 14] 30
}

// The points of a square that fall in its circle give π.
func ExampleUniform() {
	const n = 1_000_000
	ctx := context.Background()
	dev := must(cleat.Open())
	defer dev.Close()
	e := algo.New(dev)

	rng := algo.Philox{Seed: 1}
	x, y := must(cleat.Alloc[float32](dev, n)), must(cleat.Alloc[float32](dev, n))
	check(algo.Uniform(ctx, e, x, &rng))
	check(algo.Uniform(ctx, e, y, &rng))
	check(algo.Map(ctx, e, x, "x*x + y*y < 1", algo.Each("x", x), algo.Each("y", y)))
	fmt.Printf("%.1f\n", 4*must(algo.Sum(ctx, e, x))/n)
	// Output: 3.1
}
