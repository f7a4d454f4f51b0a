package array

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for _, c := range []struct {
		text string
		typ  Type
		want string // the numbers, or the start of the error
	}{
		{"255,0x10,010,1e2", U8, "255 16 10 100"},
		{"256", U8, "uchar cannot"},
		{"-1", U64, "ulong cannot"},
		{"-128, 127,", I8, "-128 127"},
		{"18446744073709551615", U64, "18446744073709551615"},
		{"9223372036854775808", I64, "long cannot"},
		{"-9223372036854775809", I64, "long cannot"},
		{"2.5f,-0,inf,0x10", F32, "2.5 -0 +Inf 16"},
		{"1e999", F64, "double cannot"},
		{"65504,0.333", F16, "65504 0.3330078"},
		{"70000", F16, "half cannot"},
		{"nan", I32, "int cannot"},
		{"1,,2", I32, `"" is not`},
	} {
		a, err := Parse(c.text, c.typ)
		got := fmt.Sprint(err)
		if err == nil {
			got = string(a.Text())
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%s as %v: got %q, want %q", c.text, c.typ, got, c.want)
		}
	}
}

func TestNPYRoundTrip(t *testing.T) {
	random := rand.NewChaCha8([32]byte{1})
	for typ := I8; typ <= F64; typ++ {
		for _, shape := range [][]int{{0}, {5}, {2, 3, 4}} {
			a := New(typ, shape...)
			random.Read(a.Data)
			file := a.EncodeNPY()
			got, err := DecodeNPY(file)
			if err != nil || got.Type != typ || !slices.Equal(got.Shape, shape) || !bytes.Equal(got.Data, a.Data) {
				t.Errorf("%v %v: got %v (%v)", typ, shape, got, err)
			}
			if start := len(file) - len(a.Data); start%64 != 0 {
				t.Errorf("the data starts at %d", start)
			}
		}
	}
}

func TestDamagedNPY(t *testing.T) {
	file, random := New(F32, 2, 3).EncodeNPY(), rand.New(rand.NewPCG(1, 2))
	for n := range file {
		if _, err := DecodeNPY(file[:n]); err == nil {
			t.Errorf("a file cut to %d bytes was read", n)
		}
	}
	for range 20000 {
		damaged := slices.Clone(file)
		damaged[random.IntN(128)] = "\x00\x01\x02\xff-9(),' }\nT"[random.IntN(14)]
		if a, err := DecodeNPY(damaged); err == nil {
			if n, _ := Count(a.Shape...); n != a.Len() {
				t.Fatalf("%q gives the shape %v for %d numbers", damaged, a.Shape, a.Len())
			}
		}
	}
}

func TestFortranOrder(t *testing.T) {
	a := New(U16, 2, 3, 4)
	for i := range 24 {
		a.Set(i, float64(i%2*12+i/2%3*4+i/6))
	}
	got, err := DecodeNPY(bytes.Replace(a.EncodeNPY(), []byte("False, 'shape': (2, 3, 4), }"), []byte("True, 'shape': (2, 3, 4), } "), 1))
	if err != nil {
		t.Fatal(err)
	}
	for i := range 24 {
		if got.At(i) != float64(i) {
			t.Fatalf("got\n%s", got.Text())
		}
	}
}

func decode(t *testing.T, file []byte, channels int) Array {
	t.Helper()
	p, err := DecodePicture(file)
	if err != nil {
		t.Fatal(err)
	}
	a, err := p.Array(U8, channels)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestPictureClamps(t *testing.T) {
	a := New(F32, 1, 4, 1)
	for i, v := range []float64{-1, math.NaN(), 0.5, math.Inf(1)} {
		a.Set(i, v)
	}
	file, _ := a.EncodePicture("a.png", false)
	if got := decode(t, file, 1).Data; !bytes.Equal(got, []byte{0, 0, 128, 255}) {
		t.Errorf("got %v", got)
	}
}
