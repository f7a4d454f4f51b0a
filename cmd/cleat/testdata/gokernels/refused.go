package gokernels

import "github.com/cleat-go/cleat/kern"

//cleat:kernel
func Spawn(it kern.Item, x []float32) {
	go pick(x, 0)
}
