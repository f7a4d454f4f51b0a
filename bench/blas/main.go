//go:build (linux || darwin) && (amd64 || arm64) && !cleat_static

// Blas times algo's products on the built-in device beside OpenBLAS. They take turns, and
// each keeps its best time. It fails if their results disagree. A size is rows x columns
// for MatVec, and m x k x n for MatMul.
//
//	go run ./bench/blas
//	GOMAXPROCS=1 OPENBLAS_NUM_THREADS=1 go run ./bench/blas 4096x4096 512x512x512
package main

import (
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
	rest    = flag.Duration("rest", 150*time.Millisecond, "the pause before a turn, while the other's threads spin")
	turnA   = flag.Bool("transpose-a", false, "time algo.Multiply with the first factor transposed")
	turnB   = flag.Bool("transpose-b", false, "time algo.Multiply with the second factor transposed")
)

// CBLAS's names for how a matrix lies.
const rowMajor, noTranspose, transpose = 101, 111, 112

func main() {
	flag.Parse()
	sizes := flag.Args()
	if len(sizes) == 0 {
		sizes = []string{"256x256x256", "1024x1024x1024", "2048x2048x2048", "20000x384x16", "16x2048x2048", "2048x16x2048", "64x20000x64", "4x2048x2048", "2048x2048x4"}
		sizes = append(sizes, "1024x1024", "4096x4096", "100000x384", "1000000x16", "4000000x3", "16x1000000")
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
	e := algo.New(dev)
	defer e.Close()
	fmt.Printf("%-8s %16s %10s %12s %6s\n", "type", "size", "algo µs", "OpenBLAS µs", "ratio")
	for _, size := range sizes {
		var m, k, n int32
		sides, _ := fmt.Sscanf(size, "%dx%dx%d", &m, &k, &n) // the count tells all
		switch {
		case sides == 2 && min(m, k) > 0:
			err = errors.Join(matVec[float32](dev, e, blas, "cblas_sgemv", m, k), matVec[float64](dev, e, blas, "cblas_dgemv", m, k))
		case sides == 3 && min(m, k, n) > 0:
			err = errors.Join(matMul[float32](dev, e, blas, "cblas_sgemm", m, k, n), matMul[float64](dev, e, blas, "cblas_dgemm", m, k, n))
		default:
			err = fmt.Errorf("%q is not a size such as 100x384 or 100x384x16", size)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// report prints a row of the table, if the results agree.
func report[T algo.Float](size string, got, want []T, ours, theirs time.Duration) error {
	for i := range got {
		if !(math.Abs(float64(got[i]-want[i])) <= 1e-4*float64(want[i])) {
			return fmt.Errorf("element %d is %v, but OpenBLAS has %v", i, got[i], want[i])
		}
	}
	fmt.Printf("%-8T %16s %10.1f %12.1f %6.2f\n", T(0), size, ours.Seconds()*1e6, theirs.Seconds()*1e6, theirs.Seconds()/ours.Seconds())
	return nil
}

// takeTurn lowers best to the quickest of some steps.
func takeTurn(best *time.Duration, step func() error) error {
	time.Sleep(*rest)
	for began := time.Now(); time.Since(began) < *turn; {
		start := time.Now()
		if err := step(); err != nil {
			return err
		}
		*best = min(*best, time.Since(start))
	}
	return nil
}
