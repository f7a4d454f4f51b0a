package main

import (
	"context"
	"errors"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/algo"
)

// A matrix is square, symmetric and positive definite, in compressed rows.
type matrix struct {
	start, column []int32
	value         []float64
}

func (a matrix) rows() int { return len(a.start) - 1 }

// A product queues dst = A·x, for a matrix that is on the device.
type product func(q *cleat.Queue, dst, x *cleat.Buffer[float64]) error

// A layout puts a matrix on a device, and returns its product.
type layout func(ctx context.Context, s *solver, a matrix) (product, error)

// compressed is the layout for any matrix.
func compressed(ctx context.Context, s *solver, a matrix) (product, error) {
	start, err1 := cleat.Upload(s.dev, a.start)
	column, err2 := cleat.Upload(s.dev, a.column)
	value, err3 := cleat.Upload(s.dev, a.value)
	csr := algo.CSR[float64]{Rows: a.rows(), Cols: a.rows(), Start: start, Column: column, Value: value}
	return func(q *cleat.Queue, dst, x *cleat.Buffer[float64]) error {
		return algo.SparseMatVec(ctx, s.engine.On(q), dst, csr, x)
	}, errors.Join(err1, err2, err3)
}

// padded is the layout for rows of about one length, as a grid's or a mesh's are. It pads
// them with zeros to the longest, and keeps the k'th entries of all rows together.
// Neighbouring work-items then read neighbouring memory, which suits vectors and GPUs.
func padded(_ context.Context, s *solver, a matrix) (product, error) {
	n, width := a.rows(), 0
	for row := range n {
		width = max(width, int(a.start[row+1]-a.start[row]))
	}
	columns, values := make([]int32, width*n), make([]float64, width*n)
	for row := range n {
		for i, at := a.start[row], row; i < a.start[row+1]; i, at = i+1, at+n {
			columns[at], values[at] = a.column[i], a.value[i]
		}
	}
	column, err1 := cleat.Upload(s.dev, columns)
	value, err2 := cleat.Upload(s.dev, values)
	return func(q *cleat.Queue, dst, x *cleat.Buffer[float64]) error {
		return s.kernels.QueueMultiply(q, cleat.Grid(n), dst, width, column, value, x)
	}, errors.Join(err1, err2)
}
