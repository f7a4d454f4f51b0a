//go:build (linux || darwin) && (amd64 || arm64) && !cleat_static

// Matmul times algo.MatMul on the built-in device beside OpenBLAS. They take turns, and
// each keeps its best time. It fails if their results disagree. A size is m x k x n.
//
//	go run ./bench/matmul
//	GOMAXPROCS=1 OPENBLAS_NUM_THREADS=1 go run ./bench/matmul 512x512x512
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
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
		if _, err := fmt.Sscanf(size, "%dx%dx%d", &m, &k, &n); err != nil || min(m, k, n) < 1 {
			return fmt.Errorf("%q is not a size such as 100x384x16", size)
		}
		err := errors.Join(compare[float32](dev, e, blas, "cblas_sgemm", m, k, n), compare[float64](dev, e, blas, "cblas_dgemm", m, k, n))
		if err != nil {
			return err
		}
	}
	return nil
}

func compare[T algo.Float](dev *cleat.Device, e *algo.Engine, blas uintptr, symbol string, m, k, n int32) error {
	var gemm func(order, transposeA, transposeB, m, n, k int32, alpha T, a []T, aStride int32, b []T, bStride int32, beta T, c []T, cStride int32)
	purego.RegisterLibFunc(&gemm, blas, symbol)
	a, b, want := random[T](m, k), random[T](k, n), random[T](m, n)
	var buffers [3]*cleat.Buffer[T]
	for i, x := range [][]T{want, a, b} {
		buffer, err := cleat.Upload(dev, x)
		if err != nil {
			return err
		}
		defer buffer.Close()
		buffers[i] = buffer
	}

	p := algo.Product{M: int(m), K: int(k), N: int(n), TransposeA: *turnA, TransposeB: *turnB}
	formA, formB, pitchA, pitchB := int32(noTranspose), int32(noTranspose), k, n
	if p.TransposeA {
		formA, pitchA = transpose, m
	}
	if p.TransposeB {
		formB, pitchB = transpose, k
	}
	ctx := context.Background()
	ours, theirs := time.Hour, time.Hour
	for range *rounds {
		err := errors.Join(takeTurn(&ours, func() error {
			return algo.Multiply(ctx, e, buffers[0], buffers[1], buffers[2], p) // MatMul, unless transposed
		}), takeTurn(&theirs, func() error {
			gemm(rowMajor, formA, formB, m, n, k, 1, a, pitchA, b, pitchB, 0, want, n)
			return nil
		}))
		if err != nil {
			return err
		}
	}
	got := make([]T, len(want))
	if err := buffers[0].Read(ctx, got); err != nil {
		return err
	}
	for i := range got {
		if !(math.Abs(float64(got[i]-want[i])) <= 1e-4*float64(want[i])) {
			return fmt.Errorf("element %d is %v, but OpenBLAS has %v", i, got[i], want[i])
		}
	}
	fmt.Printf("%-8T %16s %10.1f %12.1f %6.2f\n", T(0), fmt.Sprint(m, "x", k, "x", n), ours.Seconds()*1e6, theirs.Seconds()*1e6, theirs.Seconds()/ours.Seconds())
	return nil
}

func random[T algo.Float](rows, cols int32) []T {
	x := make([]T, int(rows)*int(cols))
	for i := range x {
		x[i] = T(rand.Float32())
	}
	return x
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
