package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image"
	"image/color"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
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

// A slowReader is a client that takes its reply only when it is told to.
type slowReader struct {
	http.ResponseWriter
	pipe *io.PipeWriter
}

func (s slowReader) Write(b []byte) (int, error) { return s.pipe.Write(b) }

func TestSlowClientsHoldNoTurn(t *testing.T) {
	pool, err := cleat.OpenPool(cleat.Select("builtin"))
	if err != nil {
		t.Fatal(err)
	}
	defer pool.Close()
	var file bytes.Buffer
	if err := png.Encode(&file, image.NewGray(image.Rect(0, 0, 4, 4))); err != nil {
		t.Fatal(err)
	}
	s := service{pool, make(chan struct{}, maxRequests), new(atomic.Int64)}
	var wg sync.WaitGroup
	var stalled []io.Closer
	for range maxRequests {
		// Each stalls after one byte, which shows that the handler has got that far.
		body, sender := io.Pipe()
		wg.Go(func() { s.serveSharpen(httptest.NewRecorder(), httptest.NewRequest("POST", "/", body)) })
		sender.Write([]byte{0})

		receiver, reply := io.Pipe()
		wg.Go(func() {
			s.serveSharpen(slowReader{httptest.NewRecorder(), reply}, httptest.NewRequest("POST", "/", bytes.NewReader(file.Bytes())))
		})
		receiver.Read(make([]byte, 1))
		stalled = append(stalled, sender, receiver)
		if len(s.turns) != 0 {
			t.Errorf("slow clients hold %d turns", len(s.turns))
			break
		}
	}
	for _, client := range stalled {
		client.Close()
	}
	wg.Wait()
	if n := s.inFlight.Load(); n != 0 {
		t.Errorf("%d bytes are still counted", n)
	}

	s.inFlight.Store(maxInFlight - 1)
	if _, err := (&parcel{inFlight: s.inFlight}).Write(file.Bytes()); !errors.Is(err, errBusy) {
		t.Errorf("over the limit, got %v", err)
	}
}
