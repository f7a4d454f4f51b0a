//go:build (linux || darwin) && (amd64 || arm64) && !cleat_static

package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/algo"
	"github.com/ebitengine/purego"
)

// matVec compares a product with a vector, on the same memory.
func matVec[T algo.Float](dev *cleat.Device, e *algo.Engine, blas uintptr, symbol string, rows, cols int32) error {
	var gemv func(order, transpose, rows, cols int32, alpha T, a []T, stride int32, x []T, xStep int32, beta T, y []T, yStep int32)
	purego.RegisterLibFunc(&gemv, blas, symbol)
	ctx := context.Background()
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
	return report(fmt.Sprint(rows, "x", cols), got, want, ours, theirs)
}
