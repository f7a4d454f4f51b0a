package main

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
	gguf "github.com/gpustack/gguf-parser-go"
)

// A spec is the sizes of a model with random weights.
type spec struct{ width, inner, heads, keyHeads, layers, words int }

var tiny = spec{width: 96, inner: 288, heads: 6, keyHeads: 2, layers: 2, words: 301}

const (
	testEpsilon  = 1e-3
	testRopeBase = 500
)

// A tensor is as it lies in a file.
type tensor struct {
	kind  gguf.GGMLType
	sizes []uint64
	data  []byte
}

// A file is the contents of a GGUF file.
type file struct {
	settings map[string]any
	tensors  map[string]tensor
}

func newFile(s spec, kind gguf.GGMLType) *file {
	pieces, kinds := []string{"<unk>", "<s>", "</s>"}, []int32{2, 3, 3} // unknown and control
	for b := range 256 {
		pieces, kinds = append(pieces, fmt.Sprintf("<0x%02X>", b)), append(kinds, 6) // bytes
	}
	pieces = append(pieces, "at", "he", "▁t", "▁the", "th", "ca", "▁c", "▁s", "▁sat", "on", "▁", "a", "c", "e", "h", "n", "o", "s", "t")
	for len(pieces) < s.words {
		pieces = append(pieces, fmt.Sprint("▁w", len(pieces)))
	}
	scores := make([]float32, s.words)
	for i := range scores {
		scores[i] = -float32(i)
	}
	f := &file{tensors: map[string]tensor{}, settings: map[string]any{
		"general.architecture":                   "llama",
		"llama.context_length":                   uint32(1024),
		"llama.embedding_length":                 uint32(s.width),
		"llama.feed_forward_length":              uint32(s.inner),
		"llama.block_count":                      uint32(s.layers),
		"llama.attention.head_count":             uint32(s.heads),
		"llama.attention.head_count_kv":          uint32(s.keyHeads),
		"llama.attention.layer_norm_rms_epsilon": float32(testEpsilon),
		"llama.rope.freq_base":                   float32(testRopeBase),
		"tokenizer.ggml.model":                   "llama",
		"tokenizer.ggml.tokens":                  pieces,
		"tokenizer.ggml.scores":                  scores,
		"tokenizer.ggml.token_type":              append(kinds, slices.Repeat([]int32{1}, s.words-len(kinds))...),
	}}

	source := rand.NewChaCha8([32]byte{})
	random := rand.New(source)
	vector := func(name string) {
		t := tensor{kind: gguf.GGMLTypeF32, sizes: []uint64{uint64(s.width)}}
		for range s.width {
			t.data = put(t.data, 0.5+random.Float32())
		}
		f.tensors[name+".weight"] = t
	}
	matrix := func(name string, rows, cols int) {
		size, spread := 18, 4.6 // a block's bytes, and the deviation of its integers
		if kind == gguf.GGMLTypeQ8_0 {
			size, spread = 34, 74
		}
		data := make([]byte, rows*cols/32*size)
		_, _ = source.Read(data)
		for block := range slices.Chunk(data, size) { // scaled so that a product is about as large as its vector
			scale := (0.5 + random.Float64()) * float64(1-2*random.IntN(2)) / spread / math.Sqrt(float64(cols))
			binary.LittleEndian.PutUint16(block, uint16(cleat.NewHalf(scale)))
		}
		f.tensors[name+".weight"] = tensor{kind, []uint64{uint64(cols), uint64(rows)}, data}
	}
	matrix("token_embd", s.words, s.width)
	matrix("output", s.words, s.width)
	vector("output_norm")
	for i := range s.layers {
		in, keyWidth := fmt.Sprintf("blk.%d.", i), s.width/s.heads*s.keyHeads
		vector(in + "attn_norm")
		matrix(in+"attn_q", s.width, s.width)
		matrix(in+"attn_k", keyWidth, s.width)
		matrix(in+"attn_v", keyWidth, s.width)
		matrix(in+"attn_output", s.width, s.width)
		vector(in + "ffn_norm")
		matrix(in+"ffn_gate", s.inner, s.width)
		matrix(in+"ffn_up", s.inner, s.width)
		matrix(in+"ffn_down", s.width, s.inner)
	}
	return f
}

// write returns the path of a file in version 3 of GGUF.
func (f *file) write(t testing.TB) string {
	const alignment = 32
	b := put([]byte("GGUF"), uint32(3), uint64(len(f.tensors)), uint64(len(f.settings)))
	for _, key := range slices.Sorted(maps.Keys(f.settings)) {
		switch b = put(b, key); v := f.settings[key].(type) {
		case uint32:
			b = put(b, gguf.GGUFMetadataValueTypeUint32, v)
		case float32:
			b = put(b, gguf.GGUFMetadataValueTypeFloat32, v)
		case string:
			b = put(b, gguf.GGUFMetadataValueTypeString, v)
		case []int32:
			b = put(b, gguf.GGUFMetadataValueTypeArray, gguf.GGUFMetadataValueTypeInt32, uint64(len(v)), v)
		case []float32:
			b = put(b, gguf.GGUFMetadataValueTypeArray, gguf.GGUFMetadataValueTypeFloat32, uint64(len(v)), v)
		case []string:
			b = put(b, gguf.GGUFMetadataValueTypeArray, gguf.GGUFMetadataValueTypeString, uint64(len(v)))
			for _, s := range v {
				b = put(b, s)
			}
		}
	}
	names, offset := slices.Sorted(maps.Keys(f.tensors)), 0
	for _, name := range names {
		t := f.tensors[name]
		b = put(b, name, uint32(len(t.sizes)), t.sizes, t.kind, uint64(offset))
		offset += (len(t.data) + alignment - 1) &^ (alignment - 1)
	}
	pad := func(b []byte) []byte { return append(b, make([]byte, -len(b)&(alignment-1))...) }
	b = slices.Grow(pad(b), offset)
	for _, name := range names {
		b = pad(append(b, f.tensors[name].data...))
	}
	path := filepath.Join(t.TempDir(), "model.gguf")
	Check(t, os.WriteFile(path, b, 0o600))
	return path
}

// put appends numbers, slices of them, and strings.
func put(b []byte, values ...any) []byte {
	for _, v := range values {
		if s, ok := v.(string); ok {
			b = append(put(b, uint64(len(s))), s...)
		} else {
			b = Must(binary.Append(b, binary.LittleEndian, v))
		}
	}
	return b
}
