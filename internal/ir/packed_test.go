package ir

import (
	"testing"
)

func TestPackedValues(t *testing.T) {
	const x, y = 0x80ff017f, 0x8001ff02
	for _, c := range []struct {
		Packing
		Cell
		want uint64
	}{
		{PackedAdd, U8, 0x00000081}, {PackedSub, U16, 0x00fe027d},
		{PackedAddSat, U8, 0xffffff81}, {PackedAddSat, S8, 0x8000007f}, {PackedSubSat, U8, 0x00fe007d},
		{PackedMin, S8, 0x80ffff02}, {PackedMax, U16, 0x80ffff02}, {PackedAbsDiff, S8, 0x0002027d},
		{PackedAverage, U8, 0x80808041}, {PackedMul, S16, 0x00ff83fe}, {PackedMulHi, S16, 0x3f80fffe},
		{PackedShl, U16, 0x03fc05fc}, {PackedShr, S16, 0xe03f005f}, {PackedEq, U8, 0xff000000}, {PackedLess, S8, 0x00ff0000},
		{PackedDot, U8, 128*128 + 255 + 255 + 254}, {PackedDot, S8, 128*128 - 1 - 1 + 254}, {PackedDot, S16, 32513*32767 - 383*254},
		{PackedMixedDot, U8, 1<<32 - 128*128 + 255 - 1 + 254}, {PackedPairs, U8, 0xc0ff00fd}, {PackedDistance, U8, 254 + 254 + 125},
	} {
		b := NewBuilder(NewFunc("f"))
		if got := b.Packed(c.Packing, c.Cell, b.Int(I32, x), b.Int(I32, y)); got.Aux != c.want {
			t.Errorf("packing %d of %v gives %#x, want %#x", c.Packing, c.Cell, got.Aux, c.want)
		}
	}
}
