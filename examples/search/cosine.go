package main

//go:generate go tool cleat gen cosine.go

import "github.com/cleat-go/cleat/kern"

// perItem is how many stored vectors a work-item of Score takes, so that each number of
// a query that it loads is used several times.
const perItem = 6

// Normalize scales each vector to length 1, so that a dot product is a cosine. A vector
// of zeros stays as it is.
//
//cleat:kernel
func Normalize(it kern.Item, vectors []float32, dims int) {
	v := vectors[it.Global(0)*dims:][:dims]
	// Dividing by the largest first keeps the squares from overflowing or vanishing.
	var largest, squares float32
	for _, x := range v {
		largest = max(largest, kern.Abs(x))
	}
	if largest == 0 {
		return
	}
	for _, x := range v {
		squares += (x / largest) * (x / largest)
	}
	for d, x := range v {
		v[d] = x / largest / kern.Sqrt(squares)
	}
}

// Score fills a row of scores for each query, with its dot products with the n stored
// vectors. The queries are columns, so neighbouring work-items read neighbouring numbers,
// and all of them are served by one pass over what is stored.
//
//cleat:kernel
func Score(it kern.Item, scores, stored, columns []float32, n, dims int) {
	query, queries := it.Global(0), it.GlobalSize(0)
	// An item's vectors lie far apart, so a CPU reads long streams, which it can prefetch.
	first, apart := it.Global(1), it.GlobalSize(1)
	var vectors [perItem][]float32
	for j := range vectors {
		vectors[j] = stored[min(first+j*apart, n-1)*dims:][:dims]
	}
	var sums [perItem]float32
	for d := range dims {
		x := columns[d*queries+query]
		for j := range sums {
			sums[j] = kern.FMA(vectors[j][d], x, sums[j])
		}
	}
	for j, sum := range sums {
		if first+j*apart < n {
			scores[query*n+first+j*apart] = sum
		}
	}
}
