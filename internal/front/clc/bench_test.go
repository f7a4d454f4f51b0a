package clc_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/cleat-go/cleat/internal/front/clc"
)

// tiled is a format for a kernel of twenty lines, with a number in its name.
const tiled = `
#define T 16
kernel void multiply%d(global const float *a, global const float *b, global float *c, int n) { // %d
	local float left[T][T], right[T][T];
	int x = get_local_id(0), y = get_local_id(1);
	int column = get_global_id(0), row = get_global_id(1);
	float sum = 0.0f;
	for (int t = 0; t < n; t += T) {
		left[y][x] = a[row * n + t + x];
		right[y][x] = b[(t + y) * n + column];
		barrier(CLK_LOCAL_MEM_FENCE);
		for (int i = 0; i < T; i++) {
			sum += left[y][i] * right[i][x];
		}
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	if (row < n && column < n) {
		c[row * n + column] = max(sum, 0.0f);
	}
}
`

func BenchmarkTextToIR(b *testing.B) {
	text := chain(tiled, 1)
	b.ReportAllocs()
	for b.Loop() {
		if err := build(text); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkGrowth should show the same bytes per second at every size.
func BenchmarkGrowth(b *testing.B) {
	for _, kernels := range []int{100, 1000, 10000} {
		b.Run(fmt.Sprint(kernels), func(b *testing.B) {
			text := chain(tiled, kernels)
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				compile(b, "k.cl", text, clc.Options{})
			}
		})
	}
}

func BenchmarkDarktable(b *testing.B) {
	paths := darktableFiles(b)
	b.ReportAllocs()
	for b.Loop() {
		for _, path := range paths {
			compile(b, filepath.ToSlash(path), readFile(b, path), clc.Options{ReadFile: os.ReadFile})
		}
	}
}
