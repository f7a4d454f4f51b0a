package algo_test

import (
	"context"
	"fmt"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/algo"
)

func ExampleRealFFT() {
	ctx := context.Background()
	dev := must(cleat.Open())
	defer dev.Close()
	e := algo.New(dev)

	// A batch of two signals, each of four samples.
	samples := must(cleat.Upload(dev, []float32{1, 2, 3, 4, 0, 1, 0, -1}))
	spectra := make([]complex64, 2*(4/2+1))
	dst := must(cleat.Alloc[complex64](dev, len(spectra)))
	check(algo.RealFFT(ctx, e, dst, samples, 4))
	check(dst.Read(ctx, spectra))
	fmt.Printf("%.0f\n%.0f\n", spectra[:3], spectra[3:])
	// Output:
	// [(10+0i) (-2+2i) (-2+0i)]
	// [(0+0i) (0-2i) (0+0i)]
}
