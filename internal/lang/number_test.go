package lang

import (
	"math"
	"testing"
)

func TestBits(t *testing.T) {
	signed := func(n int64) Number { return NumberOf(Long, uint64(n)) }
	for _, c := range []struct {
		n        Number
		kind     Kind
		signless bool
		bits     uint64
		ok       bool
	}{
		{signed(-128), Char, false, 0x80, true},
		{signed(-129), Char, false, 0, false},
		{signed(128), Char, false, 0, false},
		{signed(255), Char, true, 0xff, true},
		{signed(-1), UChar, true, 0xff, true},
		{signed(-1), ULong, false, 0, false},
		{signed(math.MinInt64), Long, false, 1 << 63, true},
		{NumberOf(ULong, math.MaxUint64), ULong, false, math.MaxUint64, true},
		{NumberOf(ULong, 1<<63), Long, false, 0, false},
		{NumberOf(Short, 0xfffe), Int, false, 0xfffffffe, true},
		{FloatNumber(2.5), Int, false, 0, false},
		{FloatNumber(math.NaN()), Int, false, 0, false},
		{FloatNumber(0x1p63), ULong, false, 1 << 63, true},
		{FloatNumber(0x1p64), ULong, false, 0, false},
		{FloatNumber(65519), Half, false, 0x7bff, true},
		{FloatNumber(65520), Half, false, 0, false},
		{FloatNumber(1e300), Float, false, 0, false},
		{FloatNumber(math.Inf(-1)), Float, false, 0xff800000, true},
		{signed(3), Double, false, math.Float64bits(3), true},
	} {
		if bits, ok := c.n.Bits(c.kind, c.signless); ok != c.ok || ok && bits != c.bits {
			t.Errorf("%v as %v is %#x, %v; want %#x, %v", c.n, c.kind, bits, ok, c.bits, c.ok)
		}
	}
}

// Every half survives the round trip, and a value between two goes to the even one.
func TestHalves(t *testing.T) {
	for h := range uint16(halfInfinity) {
		value, next := NumberOf(Half, uint64(h)).Float(), min(NumberOf(Half, uint64(h+1)).Float(), 0x1p16)
		middle := (value + next) / 2
		got := [...]uint16{HalfBits(value), HalfBits(-value), HalfBits(math.Nextafter(middle, 0)), HalfBits(middle), HalfBits(math.Nextafter(middle, next))}
		if want := [...]uint16{h, h | halfSign, h, h + h&1, h + 1}; got != want {
			t.Fatalf("around %v: %#x, want %#x", value, got, want)
		}
	}
}
