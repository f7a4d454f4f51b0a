// Search serves exact nearest neighbours by cosine, from embeddings that it keeps on a
// device. Its own kernels are in Go, and the rest is from package algo.
//
//	go run ./examples/search -dims 3
//	curl localhost:8080/add -d '{"vectors": [[1, 0, 0], [1, 1, 0], [0, 0, 1]]}'
//	curl localhost:8080/search -d '{"vectors": [[2, 1, 0]], "k": 2}'
//
// It has no authentication, so it listens on the loopback interface by default.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"slices"
	"time"

	"github.com/cleat-go/cleat"
)

const (
	maxBody     = 16 << 20 // bytes
	maxAdded    = 4096     // vectors in a request
	maxQueries  = 64
	maxMatches  = 1000
	maxRequests = 4 // that are read and served at once, which bounds the memory; the rest wait
	requestTime = 10 * time.Second
)

type request struct {
	Vectors [][]float32 `json:"vectors"`
	K       int         `json:"k"`
}

type service struct {
	index *index
	turns chan struct{}
}

func newHandler(x *index) http.Handler {
	s, mux := service{x, make(chan struct{}, maxRequests)}, http.NewServeMux()
	mux.Handle("POST /add", s.endpoint(maxAdded, func(ctx context.Context, vectors []float32, _ int) (any, error) {
		first, err := x.add(ctx, vectors)
		return map[string]int{"first": first}, err
	}))
	mux.Handle("POST /search", s.endpoint(maxQueries, func(ctx context.Context, queries []float32, k int) (any, error) {
		matches, err := x.search(ctx, queries, k)
		return map[string][][]match{"matches": matches}, err
	}))
	return mux
}

// endpoint serves requests of up to limit vectors, with the JSON of what answer returns.
func (s service) endpoint(limit int, answer func(ctx context.Context, vectors []float32, k int) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), requestTime)
		defer cancel()
		select {
		case s.turns <- struct{}{}:
			defer func() { <-s.turns }()
		case <-ctx.Done():
			fail(w, ctx.Err())
			return
		}
		req := request{K: 10}
		err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBody)).Decode(&req)
		if err == nil {
			err = req.check(limit, s.index.dims)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		reply, err := answer(ctx, slices.Concat(req.Vectors...), req.K)
		if err != nil {
			fail(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(reply) // it fails only if the client has gone
	}
}

func (r request) check(limit, dims int) error {
	switch {
	case len(r.Vectors) < 1 || len(r.Vectors) > limit:
		return fmt.Errorf("a request has from 1 to %d vectors", limit)
	case slices.ContainsFunc(r.Vectors, func(v []float32) bool { return len(v) != dims }):
		return fmt.Errorf("a vector has %d numbers", dims)
	case r.K < 1 || r.K > maxMatches:
		return fmt.Errorf("k is from 1 to %d", maxMatches)
	}
	return nil
}

func fail(w http.ResponseWriter, err error) {
	switch {
	case errors.Is(err, errFull):
		http.Error(w, err.Error(), http.StatusInsufficientStorage)
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		http.Error(w, "the service is busy", http.StatusServiceUnavailable)
	default:
		log.Print(err)
		http.Error(w, "the device failed", http.StatusInternalServerError)
	}
}

func main() {
	address := flag.String("listen", "127.0.0.1:8080", "the `address` to listen on")
	dims := flag.Int("dims", 384, "the numbers in a vector")
	capacity := flag.Int("capacity", 1_000_000, "the most vectors to store")
	flag.Parse()
	log.Fatal(run(*address, *dims, *capacity))
}

func run(address string, dims, capacity int) error {
	if dims < 1 {
		return errors.New("a vector needs at least one number")
	}
	dev, err := cleat.Open()
	if err != nil {
		return err
	}
	defer dev.Close()
	x, err := newIndex(context.Background(), dev, dims, capacity)
	if err != nil {
		return err
	}
	log.Printf("listening on %s, with %s", address, dev.Name())
	server := &http.Server{Addr: address, Handler: newHandler(x), ReadTimeout: requestTime, WriteTimeout: 2 * requestTime}
	return server.ListenAndServe()
}
