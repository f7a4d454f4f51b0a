// Solver finds the steady temperature of a square plate that is heated evenly and kept
// cold at its edges, by conjugate gradients. Its own kernels are in Go, and the rest
// is from package algo. The steps are recorded once and replayed, and the scalars that
// pass between their parts stay on the device.
//
//	go run ./examples/solver -side 300
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"slices"

	"github.com/cleat-go/cleat"
)

// maxSide keeps the number of the matrix's entries within an int32.
const maxSide = 20_000

func main() {
	log.SetFlags(0)
	side := flag.Int("side", 300, "the points along a side of the plate")
	csr := flag.Bool("csr", false, "keep the matrix in compressed rows, which suit any matrix but are slower")
	flag.Parse()
	upload := padded
	if *csr {
		upload = compressed
	}
	if err := run(context.Background(), *side, upload); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, side int, upload layout) error {
	if side < 1 || side > maxSide {
		return fmt.Errorf("the side is %d, and should be from 1 to %d", side, maxSide)
	}
	dev, err := cleat.Open()
	if err != nil {
		return err
	}
	defer dev.Close()
	a, b := plate(side)
	s, err := newSolver(ctx, dev, a, upload)
	if err != nil {
		return err
	}
	x, steps, err := s.solve(ctx, b, 1e-10)
	if err != nil {
		return err
	}
	fmt.Printf("%d unknowns in %d steps on %s: the hottest point has %.6f\n", len(x), steps, dev.Name(), slices.Max(x))
	return nil
}

// plate returns the equations of a unit square with side×side points inside it: each
// point exceeds the mean of its four neighbours by its share of the heat.
func plate(side int) (a matrix, b []float64) {
	add := func(x, y int, value float64) {
		if x >= 0 && x < side && y >= 0 && y < side {
			a.column, a.value = append(a.column, int32(y*side+x)), append(a.value, value)
		}
	}
	a.start = []int32{0}
	for y := range side {
		for x := range side {
			add(x, y-1, -1)
			add(x-1, y, -1)
			add(x, y, 4)
			add(x+1, y, -1)
			add(x, y+1, -1)
			a.start = append(a.start, int32(len(a.value)))
		}
	}
	spacing := 1 / float64(side+1)
	return a, slices.Repeat([]float64{spacing * spacing}, side*side)
}
