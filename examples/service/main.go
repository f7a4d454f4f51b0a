// Service sharpens uploaded photos on a pool of devices. It keeps working when
// a GPU is missing, full or lost, and a photo may be larger than a GPU's memory.
//
//	go run ./examples/service
//	curl --data-binary @photo.jpg -o sharp.png 'localhost:8080/sharpen?amount=2'
//	curl localhost:8080/status
//
// It has no authentication, so it listens on the loopback interface by default.
package main

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/draw"
	_ "image/jpeg"
	"image/png"
	"io"
	"log"
	"log/slog"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/cleat-go/cleat"
)

const (
	maxUpload   = 64 << 20 // bytes
	maxPixels   = 100e6
	maxRequests = 4 // under way at once; the rest wait
	maxTime     = time.Minute
	budget      = 256 << 20 // bytes of a device's memory, for each request
	radius      = 2
)

//go:embed sharpen.cl
var source string

var sharpenKernel = cleat.OncePerDevice(func(ctx context.Context, dev *cleat.Device) (*cleat.Kernel, error) {
	prog, err := dev.Compile(ctx, cleat.Text(source))
	if err != nil {
		return nil, err
	}
	defer prog.Close()
	return prog.Kernel("sharpen")
})

func sharpen(ctx context.Context, pool *cleat.Pool, photo image.Image, amount float64) (image.Image, error) {
	size := photo.Bounds().Size()
	src, dst := image.NewRGBA(image.Rectangle{Max: size}), image.NewRGBA(image.Rectangle{Max: size})
	draw.Draw(src, src.Rect, photo, photo.Bounds().Min, draw.Src)
	in, out := cleat.In(src.Pix), cleat.Out(dst.Pix)
	tiling := cleat.Tiling{Width: size.X, Height: size.Y, Border: radius, Budget: budget}
	return dst, pool.Stream(ctx, tiling, func(ctx context.Context, t *cleat.Tile) error {
		k, err := sharpenKernel(ctx, t.Device)
		if err != nil {
			return err
		}
		return k.Run(ctx, cleat.Grid(t.Width, t.Height), cleat.Part(t, in), cleat.Part(t, out), t.Width, t.Height, radius, amount)
	}, in, out)
}

var errTooLarge = fmt.Errorf("a photo has at most %d MiB and %.0f megapixels", maxUpload>>20, maxPixels/1e6)

// readPhoto checks a photo's size before decoding takes memory for it.
func readPhoto(w http.ResponseWriter, r *http.Request) (image.Image, error) {
	data, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxUpload))
	if errors.As(err, new(*http.MaxBytesError)) {
		return nil, errTooLarge
	} else if err != nil {
		return nil, err
	}
	config, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	if float64(config.Width)*float64(config.Height) > maxPixels {
		return nil, errTooLarge
	}
	photo, _, err := image.Decode(bytes.NewReader(data))
	return photo, err
}

type service struct {
	pool  *cleat.Pool
	turns chan struct{}
}

func (s service) serveSharpen(w http.ResponseWriter, r *http.Request) {
	amount, err := strconv.ParseFloat(cmp.Or(r.URL.Query().Get("amount"), "1"), 64)
	if err != nil || !(-1 <= amount && amount <= 10) {
		http.Error(w, "amount is a number from -1, which blurs, to 10", http.StatusBadRequest)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), maxTime)
	defer cancel()
	select {
	case s.turns <- struct{}{}:
		defer func() { <-s.turns }()
	case <-ctx.Done():
		http.Error(w, "the service is busy", http.StatusServiceUnavailable)
		return
	}
	photo, err := readPhoto(w, r)
	if errors.Is(err, errTooLarge) {
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
		return
	} else if err != nil {
		http.Error(w, "the body is not a whole JPEG or PNG: "+err.Error(), http.StatusBadRequest)
		return
	}
	result, err := sharpen(ctx, s.pool, photo, amount)
	if err == nil {
		w.Header().Set("Content-Type", "image/png")
		err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, result)
	} else {
		http.Error(w, "the photo could not be filtered", http.StatusInternalServerError)
	}
	if err != nil {
		slog.Error("request failed", "error", err)
	}
}

func (s service) serveStatus(w http.ResponseWriter, _ *http.Request) {
	for _, d := range s.pool.Status() {
		_, _ = fmt.Fprintf(w, "%s: %d tiles done, %d failed; set aside: %v\n", d.Device.Name, d.Done, d.Failed, d.SetAside)
	}
}

func newHandler(pool *cleat.Pool) http.Handler {
	s, mux := service{pool, make(chan struct{}, maxRequests)}, http.NewServeMux()
	mux.HandleFunc("POST /sharpen", s.serveSharpen)
	mux.HandleFunc("GET /status", s.serveStatus)
	return mux
}

func main() {
	address := flag.String("listen", "127.0.0.1:8080", "the `address` to listen on")
	flag.Parse()
	if err := run(*address); err != nil {
		log.Fatal(err)
	}
}

func run(address string) error {
	pool, err := cleat.OpenPool(cleat.Logger(slog.Default()))
	if err != nil {
		return err
	}
	defer pool.Close()
	server := &http.Server{Addr: address, Handler: newHandler(pool), ReadTimeout: maxTime, WriteTimeout: 2 * maxTime}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	failed := make(chan error, 1)
	go func() { failed <- server.ListenAndServe() }()
	slog.Info("starting", "address", address, "device", pool.Status()[0].Device.Name)
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		stop()
		return server.Shutdown(context.Background())
	}
}
