package main

import (
	"os"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cleattest"
	. "github.com/cleat-go/cleat/internal/test/expect"
	gguf "github.com/gpustack/gguf-parser-go"
	"gonum.org/v1/gonum/floats"
)

const testText = "the cat sat on the mät"

var kinds = []gguf.GGMLType{gguf.GGMLTypeQ8_0, gguf.GGMLTypeQ4_0}

// decode returns the tokens of testText, and the logits after each.
func decode(t *testing.T, dev *cleat.Device, path string) (tokens []int, all [][]float64) {
	m := Must(load(dev, path))
	tokens = Must(m.vocabulary.encode(testText))
	d := Must(newDecoder(t.Context(), dev, m, len(tokens)+3))
	for position, token := range tokens {
		next := Must(d.next(t.Context(), token, position))
		logits := make([]float32, d.logits.Len())
		Check(t, d.logits.Read(t.Context(), logits))
		all = append(all, widen(logits))
		if want := floats.MaxIdx(all[position]); next != want {
			t.Fatalf("after position %d comes %d, but %d is likelier", position, next, want)
		}
	}
	return tokens, all
}

func widen(x []float32) (y []float64) {
	for _, v := range x {
		y = append(y, float64(v))
	}
	return y
}

// expectClose allows for the rounding of vectors to 8 bits, which costs each of
// a pass's products about 0.6%.
func expectClose(t *testing.T, got, want []float64) {
	t.Helper()
	off := floats.Distance(got, want, 2) / floats.Norm(want, 2)
	if !(off < 0.04) {
		t.Errorf("the logits are off by %.3g of their length", off)
	}
}

func TestLogits(t *testing.T) {
	cleattest.Run(t, func(t *testing.T, dev *cleat.Device) {
		defer dev.Close() // and all that was made on it
		for _, kind := range kinds {
			f := newFile(tiny, kind)
			tokens, got := decode(t, dev, f.write(t))
			for position, want := range f.logits(tiny, tokens) {
				expectClose(t, got[position], want)
			}
		}
	})
}

func TestRun(t *testing.T) {
	t.Setenv("CLEAT_DEVICE", "builtin")
	path := newFile(tiny, gguf.GGMLTypeQ8_0).write(t)
	var out strings.Builder
	Check(t, run(t.Context(), &out, path, testText, 3))

	// Rounding can change which of two tokens is likelier, so the reference cannot choose them.
	dev := builtin(t)
	m := Must(load(dev, path))
	tokens, want := Must(m.vocabulary.encode(testText)), ""
	d := Must(newDecoder(t.Context(), dev, m, len(tokens)+3))
	for range 3 {
		var next int
		for position, token := range tokens {
			next = Must(d.next(t.Context(), token, position))
		}
		tokens = append(tokens, next)
	}
	for _, token := range tokens[1:] {
		want += m.vocabulary.decode(token)
	}
	if got := " " + out.String(); got != want+"\n" {
		t.Errorf("it wrote %q, want %q", got, want)
	}
	Refused(t, run(t.Context(), &out, path, testText, 1024), "in a context of 1024")
}

func builtin(t testing.TB) *cleat.Device {
	dev := Must(cleat.Open(cleat.Select("builtin")))
	t.Cleanup(func() { dev.Close() })
	return dev
}

func TestBadFiles(t *testing.T) {
	dev := builtin(t)
	for want, spoil := range map[string]func(f *file){
		`architecture is "gemma"`:       func(f *file) { f.settings["general.architecture"] = "gemma" },
		`tokenizer is "gpt2"`:           func(f *file) { f.settings["tokenizer.ggml.model"] = "gpt2" },
		"head_count is missing":         func(f *file) { delete(f.settings, "llama.attention.head_count") },
		"block_count is not of type":    func(f *file) { f.settings["llama.block_count"] = float32(2) },
		"heads do not divide":           func(f *file) { f.settings["llama.attention.head_count_kv"] = uint32(4) },
		"scales its positions":          func(f *file) { f.settings["llama.rope.scaling.factor"] = float32(8) },
		"vocabulary is incomplete":      func(f *file) { delete(f.settings, "tokenizer.ggml.scores") },
		"no tensor blk.2.attn_norm":     func(f *file) { f.settings["llama.block_count"] = uint32(3) },
		"sizes [96 288], not [96 64]":   func(f *file) { f.settings["llama.feed_forward_length"] = uint32(64) },
		"leave out its tensor out.bias": func(f *file) { f.tensors["out.bias"] = f.tensors["output_norm.weight"] },
		"output.weight is F16": func(f *file) {
			f.tensors["output.weight"] = tensor{gguf.GGMLTypeF16, []uint64{96, 301}, make([]byte, 2*96*301)}
		},
	} {
		f := newFile(tiny, gguf.GGMLTypeQ4_0)
		spoil(f)
		Refused(t, Second(load(dev, f.write(t))), want)
	}
	path := newFile(tiny, gguf.GGMLTypeQ4_0).write(t)
	whole := Must(os.ReadFile(path))
	for _, n := range []int{0, 3, 100, 5000, len(whole) - 100} {
		Check(t, os.WriteFile(path, whole[:n], 0o600))
		Refused(t, Second(load(dev, path)), "model.gguf: ")
	}
}
