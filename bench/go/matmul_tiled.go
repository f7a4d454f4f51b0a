// global: 512,512
// local: 16,16
// args: f32[262144]=rand f32[262144]=rand f32[262144]=0 i32=512

package main

import "github.com/cleat-go/cleat/kern"

const tile = 16

// MatMulTiled multiplies two square matrices, a tile at a time.
//
//cleat:kernel
func MatMulTiled(it kern.Item, a, b, c []float32, n int) {
	ta := kern.Shared[[tile][tile]float32](it)
	tb := kern.Shared[[tile][tile]float32](it)
	x, y, col, row := it.Local(0), it.Local(1), it.Global(0), it.Global(1)
	var sum float32
	for base := 0; base < n; base += tile {
		ta[y][x] = a[row*n+base+x]
		tb[y][x] = b[(base+y)*n+col]
		it.Barrier()
		for k := range tile {
			sum += ta[y][k] * tb[k][x]
		}
		it.Barrier()
	}
	c[row*n+col] = sum
}
