package main

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/cleat-go/cleat"
	"gonum.org/v1/gonum/floats"
)

func openIndex(t testing.TB, dims, capacity int) *index {
	dev, err := cleat.Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { dev.Close() })
	x, err := newIndex(t.Context(), dev, dims, capacity)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

func randomVectors(seed uint64, count, dims int) []float32 {
	random, v := rand.New(rand.NewPCG(seed, 0)), make([]float32, count*dims)
	for i := range v {
		v[i] = random.Float32() - 0.5
	}
	return v
}

// nearest is a search in float64, by sorting.
func nearest(stored, query []float32) (all []match) {
	wide := func(v []float32) (w []float64) {
		for _, x := range v {
			w = append(w, float64(x))
		}
		return w
	}
	q := wide(query)
	for v := range slices.Chunk(wide(stored), len(q)) {
		all = append(all, match{int64(len(all)), float32(floats.Dot(v, q) / floats.Norm(v, 2) / floats.Norm(q, 2))})
	}
	slices.SortStableFunc(all, func(a, b match) int { return cmp.Compare(b.Score, a.Score) })
	return all
}

func TestSearchFindsTheNearest(t *testing.T) {
	const n, dims, k = 1001, 37, 5
	x, stored := openIndex(t, dims, n), randomVectors(1, n, dims)
	for part := range slices.Chunk(slices.Clone(stored), 400*dims) {
		if _, err := x.add(t.Context(), part); err != nil {
			t.Fatal(err)
		}
	}
	for _, count := range []int{1, 3, 16} {
		queries := randomVectors(2, count, dims)
		matches, err := x.search(t.Context(), queries, k)
		if err != nil || len(matches) != count {
			t.Fatalf("%d queries have %d answers, %v", count, len(matches), err)
		}
		for q, got := range matches {
			want := nearest(stored, queries[q*dims:][:dims])[:k]
			if !slices.EqualFunc(got, want, func(a, b match) bool { return a.ID == b.ID && math.Abs(float64(a.Score-b.Score)) < 1e-5 }) {
				t.Errorf("query %d of %d: got %v, want %v", q, count, got, want)
			}
		}
	}
}

func TestEachFindsWhatItHasAdded(t *testing.T) {
	const dims = 37
	x := openIndex(t, dims, 100)
	var group sync.WaitGroup
	for g := range uint64(4) {
		group.Go(func() {
			for v := range slices.Chunk(randomVectors(g, 10, dims), dims) {
				id, err := x.add(t.Context(), v)
				if err != nil {
					t.Error(err)
					return
				}
				if matches, err := x.search(t.Context(), v, 1); err != nil || matches[0][0].ID != int64(id) {
					t.Errorf("vector %d found %v, %v", id, matches, err)
				}
			}
		})
	}
	group.Wait()
}

func TestRequests(t *testing.T) {
	handler := newHandler(openIndex(t, 2, 4))
	for _, step := range []struct {
		path, body string
		status     int
		reply      string
	}{
		{"/search", `{"vectors": [[1, 0], [0, 1]]}`, http.StatusOK, `{"matches":[[],[]]}`},
		{"/add", `{"vectors": [[0, 0], [-1e-30, 0]]}`, http.StatusOK, `{"first":0}`},
		{"/add", `{"vectors": [[1e30, 0]]}`, http.StatusOK, `{"first":2}`},
		{"/add", `{"vectors": [[1, 1], [1, 1]]}`, http.StatusInsufficientStorage, "the index is full"},
		{"/search", `{"vectors": [[5, 0]]}`, http.StatusOK, `{"matches":[[{"id":2,"score":1},{"id":0,"score":0},{"id":1,"score":-1}]]}`},
		{"/search", `{"vectors": [[1, 0], [-1, 0]], "k": 1}`, http.StatusOK, `{"matches":[[{"id":2,"score":1}],[{"id":1,"score":1}]]}`},
		{"/search", `{"vectors": [[1, 0]], "k": -1}`, http.StatusBadRequest, "k is from 1 to 1000"},
		{"/search", `{"vectors": []}`, http.StatusBadRequest, "a request has from 1 to 64 vectors"},
		{"/add", `{"vectors": [[1, 0], [1]]}`, http.StatusBadRequest, "a vector has 2 numbers"},
		{"/add", `{"vectors": [[1`, http.StatusBadRequest, "unexpected EOF"},
	} {
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, httptest.NewRequest(http.MethodPost, step.path, strings.NewReader(step.body)))
		if got := strings.TrimSpace(w.Body.String()); w.Code != step.status || got != step.reply {
			t.Errorf("%s %s: got %d %s, want %d %s", step.path, step.body, w.Code, got, step.status, step.reply)
		}
	}
}

// BenchmarkSearch in package algo has gonum as a peer, at the same sizes.
func BenchmarkSearch(b *testing.B) {
	const n, dims = 100_000, 384
	x := openIndex(b, dims, n)
	if _, err := x.add(b.Context(), randomVectors(1, n, dims)); err != nil {
		b.Fatal(err)
	}
	for _, count := range []int{1, 3, 16} {
		queries := randomVectors(2, count, dims)
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				if _, err := x.search(b.Context(), queries, 10); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
