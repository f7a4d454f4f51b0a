package gokernels

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"image"
	"image/color"
	"math"
	"math/bits"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"sort"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/cleat-go/cleat/kern"
)

//cleat:kernel
func Bits(it kern.Item, in, out []int64) {
	r, a, b := begin(it, in, out)
	x, y := uint64(a), uint64(b)
	put(r, bits.OnesCount64(x), bits.OnesCount8(uint8(x)), bits.LeadingZeros16(uint16(x)), bits.LeadingZeros(uint(x)),
		bits.TrailingZeros8(uint8(x)), bits.TrailingZeros32(uint32(x)), bits.TrailingZeros64(x), bits.Len32(uint32(x)))
	hi, lo := bits.Mul64(x, y)
	sum, carry := bits.Add64(x, y, 1)
	high, _ := bits.Mul32(uint32(x), uint32(y))
	put(r, hi, lo, sum, carry, uint64(high), bits.RotateLeft64(x, int(b)), bits.Reverse64(x), bits.ReverseBytes64(x), bits.Rem64(x, y, y|1))
	put(r, bits.RotateLeft8(uint8(x), -int(b&15)), bits.Reverse8(uint8(x)))
}

//cleat:kernel
func Colours(it kern.Item, in, out []int64) {
	r, a, b := begin(it, in, out)
	y, cb, cr := color.RGBToYCbCr(uint8(a), uint8(b), uint8(a>>8))
	red, green, blue := color.YCbCrToRGB(y, cb, cr)
	c, m, _, black := color.RGBToCMYK(red, green, blue)
	put(r, y, cb, cr, red, green, blue, c, m, black)
	wide, _, _, alpha := color.NRGBA{red, green, blue, uint8(b)}.RGBA()
	put(r, wide, alpha)

	box := image.Rect(int(a%50), 0, 10, int(b%50)).Intersect(image.Rect(-5, -5, 20, 20))
	put(r, box.Dx(), box.Dy(), image.Pt(3, 4).Add(box.Min).X)
	r.flags(image.Pt(5, 5).In(box), box.Empty())
}

//cleat:kernel
func Text(it kern.Item, in, out []int64) {
	r, a, b := begin(it, in, out)
	var buf [8]byte
	c := rune(uint64(a*b) % 0x120000 >> (a & 15))
	n := utf8.EncodeRune(buf[:], c)
	decoded, size := utf8.DecodeRune(buf[:n])
	first, second := utf16.EncodeRune(c)
	put(r, n, int(decoded), size, utf8.RuneLen(c), int(first), int(utf16.DecodeRune(first, second)), int(unicode.ToUpper(c)))
	binary.BigEndian.PutUint32(buf[4:], uint32(b))
	varint, length := binary.Uvarint(buf[:])
	put(r, binary.LittleEndian.Uint64(buf[:]), varint, uint64(length))
	r.flags(utf8.Valid(buf[:]), unicode.IsLetter(c), unicode.IsSpace(c), unicode.IsDigit(c))
}

//cleat:kernel
func Searches(it kern.Item, in, out []int64) {
	r, a, b := begin(it, in, out)
	list := [6]int64{1, 3, 3, 8, 20, 100}
	at, found := slices.BinarySearch(list[:], a%110)
	put(r, at, sort.Search(6, func(i int) bool { return list[i] > b%30 }), slices.Index(in, b), cmp.Compare(a, b))
	slices.Reverse(list[1:])
	put(r, slices.Max(in[:3+a&3]), slices.MinFunc(list[:], func(x, y int64) int { return cmp.Compare(x%7, y%7) }))
	r.flags(found, slices.Contains(list[:], a), slices.IsSorted(list[:2+b&1]), slices.Equal(in[:2], list[:2]))
	for i, v := range slices.Backward(list[:3]) {
		put(r, int64(i), v)
	}
	put(r, time.Duration(a).Round(time.Microsecond), time.Duration(b).Abs())
}

//cleat:kernel
func Sorts(it kern.Item, in, out []int64) {
	r, a, b := begin(it, in, out)
	var list [20]int64
	for i := range list {
		list[i] = (a + in[i%len(in)]*b) % 50
	}
	window, some := [5]int64(list[3:]), list
	slices.Sort(window[:])
	slices.SortFunc(some[:a&15+4], func(x, y int64) int { return cmp.Compare(y, x) })
	slices.SortStableFunc(list[:], func(x, y int64) int { return int(x%4 - y%4) })
	put(r, window[:]...)
	put(r, some[:]...)
	put(r, list[:]...)
}

//cleat:kernel
func Random(it kern.Item, in, out []int64) {
	r, a, b := begin(it, in, out)
	source := rand.NewPCG(uint64(a), uint64(b))
	for range 3 {
		put(r, source.Uint64())
	}
	var other rand.PCG
	other.Seed(1, uint64(it.Global(0)))
	put(r, other.Uint64())
}

//cleat:kernel
func Maths(it kern.Item, in, out []int64) {
	r, a, b := begin(it, in, out)
	x := float64(a%1000) / 64
	fraction, exponent := math.Frexp(x)
	whole, rest := math.Modf(x)
	floats(r, fraction, math.Ldexp(x, int(b%1100)), whole, rest, math.Mod(x, 3), math.Nextafter(x, 0), math.Pow10(int(b%20)), math.Dim(x, 1), math.FMA(x, x, 0.1))
	put(r, exponent)

	// These are near to Go's, and an identity makes a whole number of each.
	z := cmplx.Exp(complex(0, x))
	sin, cos := math.Sincos(x)
	for _, one := range [...]float64{cmplx.Abs(z), sin*sin + cos*cos, real(cmplx.Sqrt(z * cmplx.Conj(z))), math.Exp(x) / math.Pow(math.E, x)} {
		put(r, int(math.Round(one*1e9)))
	}
}

//cleat:kernel
func Bytes(it kern.Item, in, out []int64) {
	r, a, b := begin(it, in, out)
	buf := []byte("GET /é /€ ")
	buf[uint64(a)%8] = byte(b)
	word := buf[:uint64(b)%6]
	put(r, bytes.IndexByte(buf, '/'), bytes.Count(buf, []byte{' '}), bytes.Compare(word, buf[:3]), utf8.RuneCount(buf), strings.IndexByte("GE /", byte(a)))
	r.flags(bytes.Equal(word, buf[:3]), bytes.HasPrefix(buf, []byte("GE")), string(word) == "GET", strings.HasSuffix(string(word), "T"))
	switch string(word) {
	case "G", "GE":
		put(r, 1)
	}
}
