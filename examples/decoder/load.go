package main

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"unsafe"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/algo"
	gguf "github.com/gpustack/gguf-parser-go"
)

// A model has the architecture that GGUF calls llama. Its buffers are freed with their device.
type model struct {
	width, inner, heads, keyHeads, context int
	epsilon                                float32
	ropeBase                               float64

	vocabulary        *vocabulary
	embedding, output matrix
	outputNorm        *cleat.Buffer[float32]
	layers            []weights
}

// weights are those of one layer.
type weights struct {
	attentionNorm, feedNorm                *cleat.Buffer[float32]
	query, key, value, out, gate, up, down matrix
}

// A matrix has either 8-bit or 4-bit weights.
type matrix struct {
	q8 *cleat.Buffer[algo.Q8Block]
	q4 *cleat.Buffer[algo.Q4Block]
}

// A loader reads a file. After its first error, what it returns means nothing.
type loader struct {
	dev      *cleat.Device
	file     *os.File
	size     uint64
	header   *gguf.GGUFFile
	unloaded map[string]gguf.GGUFTensorInfo
	err      error
}

func load(dev *cleat.Device, path string) (*model, error) {
	header, err := gguf.ParseGGUFFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	l := &loader{dev: dev, file: file, size: uint64(info.Size()), header: header, unloaded: map[string]gguf.GGUFTensorInfo{}}
	l.require(header.Header.Magic == gguf.GGUFMagicGGUFLe && len(header.SplitSizes) <= 1, "it is not one little-endian file")
	for _, t := range header.TensorInfos {
		l.unloaded[t.Name] = t
	}
	m := l.settings()
	l.tensors(m)
	if l.err != nil {
		return nil, fmt.Errorf("%s: %w", path, l.err)
	}
	return m, nil
}

func (l *loader) require(ok bool, format string, args ...any) {
	if !ok && l.err == nil {
		l.err = fmt.Errorf(format, args...)
	}
}

// setting returns the value with that key, or usual if there is none.
func setting[T any](l *loader, key string, usual T) T {
	kv, found := l.header.Header.MetadataKV.Get(key)
	if !found {
		return usual
	}
	value, ok := kv.Value.(T)
	l.require(ok, "%s is not of type %T", key, usual)
	return value
}

// list returns the array with that key.
func list[T any](l *loader, key string) (values []T) {
	for _, item := range setting(l, key, gguf.GGUFMetadataKVArrayValue{}).Array {
		value, ok := item.(T)
		l.require(ok, "%s is not a list of %T", key, value)
		values = append(values, value)
	}
	return values
}

// count returns a positive setting. One that must be there has a usual value of 0.
func (l *loader) count(key string, usual int) int {
	n := setting(l, key, uint32(usual))
	l.require(n > 0 && n <= 1<<24, "%s is missing, or out of range", key)
	return int(min(max(n, 1), 1<<24))
}

func (l *loader) settings() *model {
	architecture := setting(l, "general.architecture", "")
	l.require(architecture == "llama", "its architecture is %q, not llama", architecture)
	m := &model{
		width:    l.count("llama.embedding_length", 0),
		inner:    l.count("llama.feed_forward_length", 0),
		heads:    l.count("llama.attention.head_count", 0),
		context:  l.count("llama.context_length", 0),
		epsilon:  setting(l, "llama.attention.layer_norm_rms_epsilon", float32(math.NaN())),
		ropeBase: float64(setting[float32](l, "llama.rope.freq_base", 10000)),
	}
	m.keyHeads = l.count("llama.attention.head_count_kv", m.heads)
	l.require(m.epsilon >= 0, "llama.attention.layer_norm_rms_epsilon is missing, or negative")
	l.require(m.width%(2*m.heads) == 0 && m.heads%m.keyHeads == 0, "its heads do not divide evenly")
	l.require(l.count("llama.rope.dimension_count", m.width/m.heads) == m.width/m.heads, "it rotates only part of a head")
	for _, key := range []string{"llama.rope.scaling.factor", "llama.rope.scale_linear"} {
		l.require(cmp.Or(setting[float32](l, key, 1), 1) == 1, "it scales its positions")
	}
	m.vocabulary = l.vocabulary()
	return m
}

func (l *loader) tensors(m *model) {
	words, keyWidth := len(m.vocabulary.pieces), m.width/m.heads*m.keyHeads
	m.embedding = l.matrix("token_embd", words, m.width)
	m.output, m.outputNorm = m.embedding, l.vector("output_norm", m.width)
	if _, own := l.unloaded["output.weight"]; own {
		m.output = l.matrix("output", words, m.width)
	}
	for i, layers := 0, l.count("llama.block_count", 0); i < layers && l.err == nil; i++ {
		in := fmt.Sprintf("blk.%d.", i)
		m.layers = append(m.layers, weights{
			attentionNorm: l.vector(in+"attn_norm", m.width),
			query:         l.matrix(in+"attn_q", m.width, m.width),
			key:           l.matrix(in+"attn_k", keyWidth, m.width),
			value:         l.matrix(in+"attn_v", keyWidth, m.width),
			out:           l.matrix(in+"attn_output", m.width, m.width),
			feedNorm:      l.vector(in+"ffn_norm", m.width),
			gate:          l.matrix(in+"ffn_gate", m.inner, m.width),
			up:            l.matrix(in+"ffn_up", m.inner, m.width),
			down:          l.matrix(in+"ffn_down", m.width, m.inner),
		})
	}
	for name := range l.unloaded {
		l.require(false, "this decoder would leave out its tensor %s", name)
	}
}

// tensor finds the weights with that name. GGUF gives the length of a row first.
func (l *loader) tensor(name string, sizes ...int) gguf.GGUFTensorInfo {
	t, found := l.unloaded[name+".weight"]
	delete(l.unloaded, t.Name)
	l.require(found, "it has no tensor %s.weight", name)
	l.require(fmt.Sprint(t.Dimensions) == fmt.Sprint(sizes), "%s has the sizes %v, not %v", t.Name, t.Dimensions, sizes)
	return t
}

func (l *loader) vector(name string, n int) *cleat.Buffer[float32] {
	t := l.tensor(name, n)
	l.require(t.Type == gguf.GGMLTypeF32, "%s is %v, not F32", t.Name, t.Type)
	return upload[float32](l, t, n)
}

func (l *loader) matrix(name string, rows, cols int) matrix {
	t := l.tensor(name, cols, rows)
	l.require(cols%32 == 0, "the rows of %s are not whole blocks", t.Name)
	if t.Type == gguf.GGMLTypeQ8_0 {
		return matrix{q8: upload[algo.Q8Block](l, t, cols/32*rows)}
	}
	l.require(t.Type == gguf.GGMLTypeQ4_0, "%s is %v, not Q8_0 or Q4_0; llama-quantize --pure converts it", t.Name, t.Type)
	return matrix{q4: upload[algo.Q4Block](l, t, cols/32*rows)}
}

// upload copies a tensor of n elements to the device. T has their layout in the file.
func upload[T any](l *loader, t gguf.GGUFTensorInfo, n int) (b *cleat.Buffer[T]) {
	start, bytes := uint64(l.header.TensorDataStartOffset)+t.Offset, uint64(n)*uint64(unsafe.Sizeof(*new(T)))
	l.require(t.Offset <= l.size && start+bytes <= l.size, "the file ends within %s", t.Name)
	if l.err != nil {
		return nil
	}
	data := make([]T, n)
	if _, l.err = l.file.ReadAt(unsafe.Slice((*byte)(unsafe.Pointer(&data[0])), bytes), int64(start)); l.err == nil {
		b, l.err = cleat.Upload(l.dev, data)
	}
	return b
}
