package single

import (
	"math"

	"github.com/cleat-go/cleat/kern"
)

//cleat:kernel
func Single(it kern.Item, x []float32, z []complex64) {
	x[0] = float32(math.Sqrt(float64(x[1]))) / 0.1
	z[0] *= z[1] / z[2]
}
