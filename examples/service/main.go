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
	"image/png"
	"io"
	"log"
	"log/slog"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/picture"
)

const (
	maxUpload   = 64 << 20 // bytes
	maxInFlight = 1 << 30  // bytes of all the uploads and replies that are on their way
	maxPixels   = 100e6
	maxRequests = 4         // that are filtered at once; the rest wait
	budget      = 256 << 20 // bytes of a device's memory, for each request
	radius      = 2
)

// No client can keep a connection for longer than these allow.
const (
	headerTime = 5 * time.Second
	uploadTime = time.Minute
	workTime   = time.Minute // with the wait for a turn
	replyTime  = time.Minute
	idleTime   = time.Minute // between requests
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

var (
	errTooLarge = fmt.Errorf("a photo has at most %d MiB and %.0f megapixels", maxUpload>>20, maxPixels/1e6)
	errNoPhoto  = errors.New("the body is not a whole JPEG, PNG or TIFF")
	errBusy     = errors.New("the service is busy")
)

// decode checks a photo's size before decoding takes memory for it.
func decode(upload []byte) (image.Image, error) {
	config, _, err := image.DecodeConfig(bytes.NewReader(upload))
	if err == nil && float64(config.Width)*float64(config.Height) > maxPixels {
		return nil, errTooLarge
	}
	photo, err := picture.Decode(upload) // upright, and in sRGB
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errNoPhoto, err)
	}
	return photo, nil
}

// A parcel is an upload or a reply. Its bytes count against maxInFlight as they
// come, so a client that sends little takes little.
type parcel struct {
	data     []byte
	inFlight *atomic.Int64
}

func (p *parcel) Write(b []byte) (int, error) {
	if p.inFlight.Add(int64(len(b))) > maxInFlight {
		p.inFlight.Add(-int64(len(b)))
		return 0, errBusy
	}
	p.data = append(p.data, b...)
	return len(b), nil
}

func (p *parcel) release() { p.inFlight.Add(-int64(len(p.data))) }

type service struct {
	pool     *cleat.Pool
	turns    chan struct{}
	inFlight *atomic.Int64
}

func (s service) serveSharpen(w http.ResponseWriter, r *http.Request) {
	amount, err := strconv.ParseFloat(cmp.Or(r.URL.Query().Get("amount"), "1"), 64)
	if err != nil || !(-1 <= amount && amount <= 10) {
		http.Error(w, "amount is a number from -1, which blurs, to 10", http.StatusBadRequest)
		return
	}
	upload, reply := &parcel{inFlight: s.inFlight}, &parcel{inFlight: s.inFlight}
	defer upload.release()
	defer reply.release()

	// The network is used before and after the turn, so a slow client holds none.
	if _, err := io.Copy(upload, http.MaxBytesReader(w, r.Body, maxUpload)); err != nil {
		fail(w, fmt.Errorf("%w: %w", errNoPhoto, err))
		return
	}
	if err := s.takeTurn(r.Context(), reply, upload.data, amount); err != nil {
		fail(w, err)
		return
	}
	w.Header().Set("Content-Type", "image/png")
	_, _ = w.Write(reply.data) // it fails only if the client has gone
}

// takeTurn does all the work that needs a photo's pixels in memory.
func (s service) takeTurn(ctx context.Context, reply io.Writer, upload []byte, amount float64) error {
	ctx, cancel := context.WithTimeout(ctx, workTime)
	defer cancel()
	select {
	case s.turns <- struct{}{}:
		defer func() { <-s.turns }()
	case <-ctx.Done():
		return errBusy
	}
	photo, err := decode(upload)
	if err != nil {
		return err
	}
	result, err := sharpen(ctx, s.pool, photo, amount)
	if err != nil {
		return err
	}
	return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(reply, result)
}

func fail(w http.ResponseWriter, err error) {
	switch {
	case errors.Is(err, errBusy):
		http.Error(w, errBusy.Error(), http.StatusServiceUnavailable)
	case errors.Is(err, errTooLarge), errors.As(err, new(*http.MaxBytesError)):
		http.Error(w, errTooLarge.Error(), http.StatusRequestEntityTooLarge)
	case errors.Is(err, os.ErrDeadlineExceeded):
		http.Error(w, "the upload took too long", http.StatusRequestTimeout)
	case errors.Is(err, errNoPhoto):
		http.Error(w, err.Error(), http.StatusBadRequest)
	default:
		slog.Error("request failed", "error", err)
		http.Error(w, "the photo could not be filtered", http.StatusInternalServerError)
	}
}

func (s service) serveStatus(w http.ResponseWriter, _ *http.Request) {
	for _, d := range s.pool.Status() {
		_, _ = fmt.Fprintf(w, "%s: %d tiles done, %d failed; set aside: %v\n", d.Device.Name, d.Done, d.Failed, d.SetAside)
	}
}

func newHandler(pool *cleat.Pool) http.Handler {
	s, mux := service{pool, make(chan struct{}, maxRequests), new(atomic.Int64)}, http.NewServeMux()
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
	server := &http.Server{
		Addr:              address,
		Handler:           newHandler(pool),
		MaxHeaderBytes:    16 << 10,
		ReadHeaderTimeout: headerTime,
		ReadTimeout:       uploadTime,
		WriteTimeout:      uploadTime + workTime + replyTime, // it starts when the header is read
		IdleTimeout:       idleTime,
	}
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
		grace, cancel := context.WithTimeout(context.Background(), workTime)
		defer cancel()
		return server.Shutdown(grace)
	}
}
