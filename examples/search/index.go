package main

import (
	"context"
	"errors"
	"sync"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/algo"
)

var errFull = errors.New("the index is full")

// An index holds vectors on a device. Searches go on while it grows.
type index struct {
	dims, capacity int // of a vector, and in vectors
	dev            *cleat.Device
	engine         *algo.Engine
	kernels        *Cosine

	adding sync.Mutex // makes a vector's ID its place
	stored *cleat.Growable[float32]
}

// newIndex makes an empty index, which lasts until the device is closed.
func newIndex(ctx context.Context, dev *cleat.Device, dims, capacity int) (*index, error) {
	kernels, err := NewCosine(ctx, dev)
	if err != nil {
		return nil, err
	}
	stored, err := cleat.NewGrowable[float32](dev, 0)
	return &index{dims: dims, capacity: capacity, dev: dev, engine: algo.New(dev), kernels: kernels, stored: stored}, err
}

// add stores vectors, which it normalizes in place, and returns the ID of the first.
func (x *index) add(ctx context.Context, vectors []float32) (first int, err error) {
	count := len(vectors) / x.dims
	if err := x.kernels.Normalize(ctx, cleat.Grid(count), cleat.InOut(vectors), x.dims); err != nil {
		return 0, err
	}
	x.adding.Lock()
	defer x.adding.Unlock()
	first = x.stored.Len() / x.dims
	if first+count > x.capacity {
		return 0, errFull
	}
	return first, x.stored.Append(ctx, vectors...)
}

// A match is a stored vector, and the cosine of its angle with a query.
type match struct {
	ID    int64   `json:"id"`
	Score float32 `json:"score"`
}

// search returns up to k matches for each query, the best first. Only those leave the device.
func (x *index) search(ctx context.Context, queries []float32, k int) ([][]match, error) {
	// A view keeps its length and its memory while other requests add vectors.
	stored, err := x.stored.View()
	if err != nil {
		return nil, err
	}
	defer stored.Close()
	n, count := stored.Len()/x.dims, len(queries)/x.dims
	k = min(k, n)

	scores, err := cleat.Alloc[float32](x.dev, count*n)
	if err != nil {
		return nil, err
	}
	defer scores.Close()
	best, err := cleat.Alloc[float32](x.dev, count*k)
	if err != nil {
		return nil, err
	}
	defer best.Close()
	places, err := cleat.Alloc[int64](x.dev, count*k)
	if err != nil {
		return nil, err
	}
	defer places.Close()

	// Each query gets a row of n scores, so a place in its row is the id of a vector.
	if err := x.score(ctx, scores, stored, queries); err != nil {
		return nil, err
	}
	if err := algo.TopKRows(ctx, x.engine, best, places, scores, n); err != nil {
		return nil, err
	}

	cosines, ids := make([]float32, count*k), make([]int64, count*k)
	if err := errors.Join(best.Read(ctx, cosines), places.Read(ctx, ids)); err != nil {
		return nil, err
	}
	matches := make([][]match, count)
	for q := range matches {
		matches[q] = make([]match, k)
		for j := range k {
			matches[q][j] = match{ids[q*k+j], cosines[q*k+j]}
		}
	}
	return matches, nil
}

// score fills a row of scores for each query.
func (x *index) score(ctx context.Context, scores, stored *cleat.Buffer[float32], queries []float32) error {
	n, count := stored.Len()/x.dims, len(queries)/x.dims
	rows, err := cleat.Upload(x.dev, queries)
	if err != nil {
		return err
	}
	defer rows.Close()
	if err := x.kernels.Normalize(ctx, cleat.Grid(count), rows, x.dims); err != nil {
		return err
	}
	if count == 1 {
		return algo.MatVec(ctx, x.engine, scores, stored, rows, n, x.dims)
	}
	columns, err := cleat.Alloc[float32](x.dev, len(queries))
	if err != nil {
		return err
	}
	defer columns.Close()
	if err := algo.Transpose(ctx, x.engine, columns, rows, count, x.dims); err != nil {
		return err
	}
	return x.kernels.Score(ctx, cleat.Grid(count, (n+perItem-1)/perItem), scores, stored, columns, n, x.dims)
}
