package double

import "github.com/cleat-go/cleat/kern"

//cleat:kernel
func Single(it kern.Item, x []float32) {
	x[0]++
}

//cleat:kernel
func Double(it kern.Item, x []float32) {
	x[0]++
	sum := 0.0
	for _, v := range x {
		sum += float64(v)
	}
	x[0] = float32(sum)
}
