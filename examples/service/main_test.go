package main

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/png"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/cleat-go/cleat"
)

func TestService(t *testing.T) {
	pool, err := cleat.OpenPool()
	if err != nil {
		t.Fatal(err)
	}
	defer pool.Close()
	handler := newHandler(pool)
	request := func(method, target string, body []byte) *httptest.ResponseRecorder {
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, httptest.NewRequest(method, target, bytes.NewReader(body)))
		return w
	}

	// The left half is darker, and there are several tiles.
	edge := image.NewGray(image.Rect(0, 0, 200, 700))
	for i := range edge.Pix {
		edge.Pix[i] = uint8(100 + i%200/100*50)
	}
	var file bytes.Buffer
	if err := png.Encode(&file, edge); err != nil {
		t.Fatal(err)
	}
	var wg sync.WaitGroup
	for range maxRequests + 1 {
		wg.Go(func() {
			result, err := png.Decode(request("POST", "/sharpen?amount=2", file.Bytes()).Body)
			if err != nil {
				t.Error(err)
				return
			}
			for y := range 700 {
				for x, want := range map[int]uint8{97: 100, 98: 80, 99: 60, 100: 190, 101: 170, 102: 150} {
					if got := color.GrayModel.Convert(result.At(x, y)).(color.Gray).Y; got != want {
						t.Errorf("at %d,%d: got %d, want %d", x, y, got, want)
						return
					}
				}
			}
		})
	}
	wg.Wait()
	if status := request("GET", "/status", nil).Body.String(); !strings.Contains(status, "builtin: ") {
		t.Errorf("the status is %q", status)
	}

	huge := bytes.Clone(file.Bytes())
	binary.BigEndian.PutUint32(huge[16:], 1<<20) // the width, and then the header's checksum
	binary.BigEndian.PutUint32(huge[29:], crc32.ChecksumIEEE(huge[12:29]))
	for _, c := range []struct {
		query string
		body  []byte
		want  int
	}{
		{"?amount=NaN", file.Bytes(), http.StatusBadRequest},
		{"", []byte("text"), http.StatusBadRequest},
		{"", file.Bytes()[:file.Len()/2], http.StatusBadRequest},
		{"", huge, http.StatusRequestEntityTooLarge},
		{"", make([]byte, maxUpload+1), http.StatusRequestEntityTooLarge},
	} {
		if w := request("POST", "/sharpen"+c.query, c.body); w.Code != c.want {
			t.Errorf("%d bytes%s: got %d %s, want %d", len(c.body), c.query, w.Code, w.Body, c.want)
		}
	}
}
