package conformance

import (
	"math"
	"testing"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

func TestHalfValues(t *testing.T) {
	for f, want := range map[float64]cleat.Half{
		1: 0x3c00, -2: 0xc000, 65504: 0x7bff, 65519: 0x7bff, 65520: 0x7c00, 1e9: 0x7c00, math.Inf(-1): 0xfc00,
		0x1p-14: 0x0400, 0x1p-24: 1, 0x1p-25: 0, 1.0 / 3: 0x3555,
	} {
		if got := cleat.NewHalf(f); got != want {
			t.Errorf("NewHalf(%v) = %#x, want %#x", f, uint16(got), uint16(want))
		}
	}
	if f := cleat.NewHalf(math.NaN()).Float32(); !math.IsNaN(float64(f)) {
		t.Errorf("NaN became %v", f)
	}
}

func TestHalfRounding(t *testing.T) {
	for h := range cleat.Half(0x7bff) {
		low, high := float64(h.Float32()), float64((h + 1).Float32())
		tie := (low + high) / 2
		got := []cleat.Half{cleat.NewHalf(low), cleat.NewHalf(-low), cleat.NewHalf(math.Nextafter(tie, 0)), cleat.NewHalf(tie), cleat.NewHalf(math.Nextafter(tie, high))}
		Equal(t, got, h, h|0x8000, h, h+h&1, h+1)
	}
}
