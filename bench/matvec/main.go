//go:build (linux || darwin) && (amd64 || arm64) && !cleat_static

// Matvec times algo.MatVec on the built-in device beside OpenBLAS, on the same memory.
// They take turns, and each keeps its best time. It fails if their results disagree.
//
//	go run ./bench/matvec
//	GOMAXPROCS=1 OPENBLAS_NUM_THREADS=1 go run ./bench/matvec 4096x4096
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"time"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/algo"
	"github.com/ebitengine/purego"
)

var (
	library = flag.String("library", "libopenblas.so.0", "the `file` of OpenBLAS")
	rounds  = flag.Int("rounds", 3, "the turns that each takes")
	turn    = flag.Duration("turn", 100*time.Millisecond, "the length of a turn")
)

// CBLAS's names for a matrix that lies row after row and is not transposed.
const rowMajor, noTranspose = 101, 111

func main() {
	flag.Parse()
	sizes := flag.Args()
	if len(sizes) == 0 {
		sizes = []string{"1024x1024", "4096x4096", "100000x384", "1000000x16", "4000000x3", "16x1000000"}
	}
	if err := run(sizes); err != nil {
		log.Fatal(err)
	}
}

func run(sizes []string) error {
	blas, err := purego.Dlopen(*library, purego.RTLD_NOW)
	if err != nil {
		return err
	}
	dev, err := cleat.Open(cleat.Select("builtin"))
	if err != nil {
		return err
	}
	defer dev.Close()
	fmt.Printf("%-8s %12s %10s %12s %6s\n", "type", "size", "algo µs", "OpenBLAS µs", "ratio")
	for _, size := range sizes {
		var rows, cols int32
		if _, err := fmt.Sscanf(size, "%dx%d", &rows, &cols); err != nil || rows < 1 || cols < 1 {
			return fmt.Errorf("%q is not a size such as 100x384", size)
		}
		err := errors.Join(compare[float32](dev, blas, "cblas_sgemv", rows, cols), compare[float64](dev, blas, "cblas_dgemv", rows, cols))
		if err != nil {
			return err
		}
	}
	return nil
}

func compare[T algo.Float](dev *cleat.Device, blas uintptr, symbol string, rows, cols int32) error {
	var gemv func(order, transpose, rows, cols int32, alpha T, a []T, stride int32, x []T, xStep int32, beta T, y []T, yStep int32)
	purego.RegisterLibFunc(&gemv, blas, symbol)
	ctx, e := context.Background(), algo.New(dev)
	defer e.Close()
	var buffers [3]*cleat.Buffer[T]
	for i, n := range []int{int(rows) * int(cols), int(cols), int(rows)} {
		b, err := cleat.Alloc[T](dev, n)
		if err != nil {
			return err
		}
		defer b.Close()
		if err := algo.Uniform(ctx, e, b, &algo.Philox{Seed: uint64(i)}); err != nil {
			return err
		}
		buffers[i] = b
	}
	a, x, y := buffers[0], buffers[1], buffers[2]
	got, want := make([]T, rows), make([]T, rows)

	ours, theirs := time.Hour, time.Hour
	for range *rounds {
		err := takeTurn(&ours, func() error { return algo.MatVec(ctx, e, y, a, x, int(rows), int(cols)) })
		err = errors.Join(err, y.Read(ctx, got), a.Map(ctx, func(a []T) error {
			return x.Map(ctx, func(x []T) error {
				return takeTurn(&theirs, func() error {
					gemv(rowMajor, noTranspose, rows, cols, 1, a, cols, x, 1, 0, want, 1)
					return nil
				})
			})
		}))
		if err != nil {
			return err
		}
	}
	for i := range got {
		if !(math.Abs(float64(got[i]-want[i])) <= 1e-4*float64(want[i])) {
			return fmt.Errorf("row %d is %v, but OpenBLAS has %v", i, got[i], want[i])
		}
	}
	fmt.Printf("%-8T %12s %10.1f %12.1f %6.2f\n", T(0), fmt.Sprint(rows, "x", cols), ours.Seconds()*1e6, theirs.Seconds()*1e6, theirs.Seconds()/ours.Seconds())
	return nil
}

// takeTurn lowers best to the quickest of some steps.
func takeTurn(best *time.Duration, step func() error) error {
	time.Sleep(150 * time.Millisecond) // the other's threads spin for a while after its turn
	for began := time.Now(); time.Since(began) < *turn; {
		start := time.Now()
		if err := step(); err != nil {
			return err
		}
		*best = min(*best, time.Since(start))
	}
	return nil
}
