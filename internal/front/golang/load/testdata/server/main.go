package main

import (
	"encoding/binary"
	"fmt"
	"image/color"
	"net/http"

	"github.com/cleat-go/cleat"
)

var Weights = []float32{1, 2, 1}

//cleat:kernel
func Weigh(i int, b []byte, x []float32) {
	r, _, _, _ := color.Black.RGBA()
	x[i] = Weights[(r+binary.LittleEndian.Uint32(b))%3]
}

func main() {
	dev, _ := cleat.Open()
	http.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		k, _ := NewMain(r.Context(), dev)
		buffer, _ := cleat.Upload(dev, Weights)
		fmt.Fprintln(w, Weights, buffer.Write(r.Context(), Weights), k.Weigh(r.Context(), cleat.Grid(3), cleat.In(Weights)))
	})
}
