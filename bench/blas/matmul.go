//go:build (linux || darwin) && (amd64 || arm64) && !cleat_static

package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/algo"
	"github.com/ebitengine/purego"
)

// matMul compares a product of two matrices.
func matMul[T algo.Float](dev *cleat.Device, e *algo.Engine, blas uintptr, symbol string, m, k, n int32) error {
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
	return report(fmt.Sprint(m, "x", k, "x", n), got, want, ours, theirs)
}

func random[T algo.Float](rows, cols int32) []T {
	x := make([]T, int(rows)*int(cols))
	for i := range x {
		x[i] = T(rand.Float32())
	}
	return x
}
