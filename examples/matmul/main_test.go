package main

import (
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cleattest"
	_ "github.com/cleat-go/cleat/internal/test/testenv" // turns the cache off
)

func TestMultiply(t *testing.T) {
	// No size is a multiple of the tile, and small integers multiply exactly.
	a, b := newMatrix(MatmulTile+3, 2*MatmulTile+1), newMatrix(2*MatmulTile+1, MatmulTile-1)
	for i := range a.data {
		a.data[i] = float32(i%7 - 3)
	}
	for i := range b.data {
		b.data[i] = float32(i%11 - 5)
	}
	want := newMatrix(a.rows, b.columns)
	for i := range want.data {
		for k := range a.columns {
			want.data[i] += a.data[i/b.columns*a.columns+k] * b.data[k*b.columns+i%b.columns]
		}
	}
	cleattest.Run(t, func(t *testing.T, dev *cleat.Device) {
		got, err := multiply(t.Context(), dev, a, b)
		if err != nil {
			t.Fatal(err)
		}
		cleattest.Equal(t, got.data, want.data)
	})
}
