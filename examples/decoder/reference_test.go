package main

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"github.com/cleat-go/cleat"
	gguf "github.com/gpustack/gguf-parser-go"
	"gonum.org/v1/gonum/floats"
)

// numbers returns the elements of a tensor.
func (f *file) numbers(name string) (x []float64) {
	t := f.tensors[name+".weight"]
	scale := func(block []byte) float64 { return float64(cleat.Half(binary.LittleEndian.Uint16(block)).Float32()) }
	switch t.kind {
	case gguf.GGMLTypeQ8_0:
		for block := range slices.Chunk(t.data, 34) {
			for _, b := range block[2:] {
				x = append(x, scale(block)*float64(int8(b)))
			}
		}
	case gguf.GGMLTypeQ4_0:
		for block := range slices.Chunk(t.data, 18) {
			for i := range 32 {
				x = append(x, scale(block)*(float64(block[2+i%16]>>(i/16*4)&15)-8))
			}
		}
	default:
		for b := range slices.Chunk(t.data, 4) {
			x = append(x, float64(math.Float32frombits(binary.LittleEndian.Uint32(b))))
		}
	}
	return x
}

// logits returns those after each token, computed in float64 with no rounding to blocks.
func (f *file) logits(s spec, tokens []int) (all [][]float64) {
	size := s.width / s.heads
	times := func(name string, x []float64) (y []float64) {
		for row := range slices.Chunk(f.numbers(name), len(x)) {
			y = append(y, floats.Dot(row, x))
		}
		return y
	}
	normal := func(name string, x []float64) []float64 {
		y := f.numbers(name)
		floats.Mul(y, x)
		floats.Scale(1/math.Sqrt(floats.Dot(x, x)/float64(len(x))+testEpsilon), y)
		return y
	}
	rotated := func(x []float64, position int) []float64 {
		for i := 0; i < len(x); i += 2 {
			z := complex(x[i], x[i+1]) * cmplx.Rect(1, float64(position)*math.Pow(testRopeBase, -float64(i%size)/float64(size)))
			x[i], x[i+1] = real(z), imag(z)
		}
		return x
	}
	keys, values := make([][][]float64, s.layers), make([][][]float64, s.layers)
	for position, token := range tokens {
		x := f.numbers("token_embd")[token*s.width:][:s.width]
		for l := range s.layers {
			in := fmt.Sprintf("blk.%d.", l)
			n := normal(in+"attn_norm", x)
			query, mixed := rotated(times(in+"attn_q", n), position), make([]float64, s.width)
			keys[l], values[l] = append(keys[l], rotated(times(in+"attn_k", n), position)), append(values[l], times(in+"attn_v", n))
			for head := range s.heads {
				own, shared := head*size, head*s.keyHeads/s.heads*size
				var scores []float64
				for _, key := range keys[l] {
					scores = append(scores, floats.Dot(query[own:][:size], key[shared:][:size])/math.Sqrt(float64(size)))
				}
				for then, score := range scores {
					floats.AddScaled(mixed[own:][:size], math.Exp(score-floats.LogSumExp(scores)), values[l][then][shared:][:size])
				}
			}
			floats.Add(x, times(in+"attn_output", mixed))

			n = normal(in+"ffn_norm", x)
			up := times(in+"ffn_up", n)
			for i, g := range times(in+"ffn_gate", n) {
				up[i] *= g / (1 + math.Exp(-g))
			}
			floats.Add(x, times(in+"ffn_down", up))
		}
		all = append(all, times("output", normal("output_norm", x)))
	}
	return all
}
