package main

import (
	"math"

	"github.com/cleat-go/cleat/algo"
	"github.com/cleat-go/cleat/kern"
)

//go:generate go tool cleat gen layer.go

// The token and its position are buffers of one element, so that one recording serves for all.

// Heads describes attention. Each head of the query looks at one of fewer heads of the keys
// and the values.
type Heads struct {
	Size    int // of a head
	Sharing int // the query's heads to one of the keys
	Context int // the most positions
}

// Embed8 sets x to the token's row of a table.
//
//cleat:kernel
func Embed8(it kern.Item, x []float32, table []algo.Q8Block, token []int64) {
	i := it.Global(0)
	block := &table[(int(token[0])*len(x)+i)/32]
	x[i] = block.Scale.Float32() * float32(block.Values[i%32])
}

// Embed4 is Embed8 for 4-bit weights.
//
//cleat:kernel
func Embed4(it kern.Item, x []float32, table []algo.Q4Block, token []int64) {
	i := it.Global(0)
	block := &table[(int(token[0])*len(x)+i)/32]
	bits := block.Values[i%16] >> (i % 32 / 16 * 4) & 15
	x[i] = block.Scale.Float32() * (float32(bits) - 8)
}

// Normalize divides x by the root of its mean square, and weighs it. squares is x·x.
//
//cleat:kernel
func Normalize(it kern.Item, dst, x, weight, squares []float32, epsilon float32) {
	i := it.Global(0)
	dst[i] = x[i] / kern.Sqrt(squares[0]/float32(len(x))+epsilon) * weight[i]
}

// Rotate turns each pair of a head's elements by an angle that grows with the position.
// The grid is the pairs of a head by the heads.
//
//cleat:kernel
func Rotate(it kern.Item, x, speeds []float32, position []int32) {
	pair := it.Global(0)
	i, angle := 2*(it.Global(1)*len(speeds)+pair), float32(position[0])*speeds[pair]
	sin, cos := kern.Sin(angle), kern.Cos(angle)
	x[i], x[i+1] = x[i]*cos-x[i+1]*sin, x[i]*sin+x[i+1]*cos
}

// Remember keeps a position's key and value. Keys are columns and values are rows, so
// that neighbouring items of Score and of Mix read neighbouring elements.
//
//cleat:kernel
func Remember(it kern.Item, keys, values, key, value []float32, position []int32, h Heads) {
	i, now := it.Global(0), int(position[0])
	keys[i*h.Context+now] = key[i]
	values[now*len(value)+i] = value[i]
}

// Score compares the query with the keys so far. The grid is the context by the heads.
//
//cleat:kernel
func Score(it kern.Item, scores, query, keys []float32, position []int32, h Heads) {
	then, head := it.Global(0), it.Global(1)
	score := float32(math.Inf(-1))
	if then <= int(position[0]) {
		first, sum := head/h.Sharing*h.Size, float32(0)
		for i := range h.Size {
			sum += query[head*h.Size+i] * keys[(first+i)*h.Context+then]
		}
		score = sum / kern.Sqrt(float32(h.Size))
	}
	scores[head*h.Context+then] = score
}

// Mix adds up the values so far, by their shares. The grid is a head's elements by the heads.
//
//cleat:kernel
func Mix(it kern.Item, dst, shares, values []float32, position []int32, h Heads) {
	i, head := it.Global(0), it.Global(1)
	width, column := len(dst)/h.Sharing, head/h.Sharing*h.Size+i
	var sum float32
	for then := range int(position[0]) + 1 {
		sum += shares[head*h.Context+then] * values[then*width+column]
	}
	dst[head*h.Size+i] = sum
}

// Gate multiplies x by the SiLU of gate.
//
//cleat:kernel
func Gate(it kern.Item, x, gate []float32) {
	i := it.Global(0)
	x[i] *= gate[i] / (1 + kern.Exp(-gate[i]))
}
