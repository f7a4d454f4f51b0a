package bus

import (
	"bytes"
	"testing"
)

func TestCopyPastCache(t *testing.T) {
	src := make([]byte, 400)
	for i := range src {
		src[i] = byte(i%255 + 1)
	}
	for start := range 65 {
		for n := range 260 {
			got, want := make([]byte, len(src)), make([]byte, len(src))
			copyPastCache(got[start:][:n], src[n%7:][:n])
			if copy(want[start:], src[n%7:][:n]); !bytes.Equal(got, want) {
				t.Fatalf("%d bytes to offset %d: got %v", n, start, got)
			}
		}
	}
}
