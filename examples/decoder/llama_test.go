package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	. "github.com/cleat-go/cleat/internal/test/expect"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

// llama runs a program of llama.cpp on the processor, and returns its output.
func llama(t testing.TB, program string, args ...string) []byte {
	root := os.Getenv("CLEAT_LLAMA_CPP")
	if root == "" {
		testenv.Missing(t, "CLEAT_LLAMA_CPP does not name the folder in which llama.cpp is installed")
	}
	var log bytes.Buffer
	cmd := exec.CommandContext(t.Context(), filepath.Join(root, "bin", program), append(args, "--device", "none")...)
	cmd.Stderr = &log
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, &log)
	}
	return out
}

func TestAgainstLlamaCpp(t *testing.T) {
	for _, kind := range kinds {
		path, dir := newFile(tiny, kind).write(t), t.TempDir()
		llama(t, "llama-debug", "--model", path, "--prompt", testText, "--threads", "1", "--save-logits", "--logits-output-dir", dir)
		tokens, logits := decode(t, builtin(t), path)

		want := readNumbers[int32](filepath.Join(dir, "llamacpp-model-tokens.bin"))
		if fmt.Sprint(tokens) != fmt.Sprint(want) {
			t.Fatalf("the tokens are %v, want %v", tokens, want)
		}
		expectClose(t, logits[len(tokens)-1], widen(readNumbers[float32](filepath.Join(dir, "llamacpp-model.bin"))))
	}
}

func readNumbers[T int32 | float32](path string) []T {
	data := Must(os.ReadFile(path))
	x := make([]T, len(data)/4)
	Must(binary.Decode(data, binary.NativeEndian, x))
	return x
}

var (
	benchLayers = flag.Int("layers", 22, "the layers of the benchmark's model")
	benchTokens = flag.Int("tokens", 64, "the tokens in one run of the benchmark")
)

// BenchmarkTokens reports the best run of the built-in device, and of as many by llama.cpp
// with as many threads. The model has the sizes of TinyLlama 1.1B.
func BenchmarkTokens(b *testing.B) {
	for _, kind := range kinds {
		b.Run(kind.String(), func(b *testing.B) {
			path := newFile(spec{width: 2048, inner: 5632, heads: 32, keyHeads: 4, layers: *benchLayers, words: 32000}, kind).write(b)
			dev := builtin(b)
			d := Must(newDecoder(b.Context(), dev, Must(load(dev, path)), *benchTokens))
			var ours float64
			for b.Loop() {
				start, token := time.Now(), 1
				for position := range *benchTokens {
					token = Must(d.next(b.Context(), token, position))
				}
				ours = max(ours, float64(*benchTokens)/time.Since(start).Seconds())
			}
			var results []struct {
				Rates []float64 `json:"samples_ts"`
			}
			Check(b, json.Unmarshal(llama(b, "llama-bench", "--model", path, "--n-prompt", "0", "--n-gen", fmt.Sprint(*benchTokens),
				"--threads", fmt.Sprint(runtime.GOMAXPROCS(0)), "--repetitions", fmt.Sprint(b.N), "--output", "json"), &results))
			theirs := slices.Max(results[0].Rates)
			b.ReportMetric(ours, "tokens/s")
			b.ReportMetric(theirs, "llama.cpp-tokens/s")
			b.ReportMetric(ours/theirs, "ratio")
		})
	}
}
