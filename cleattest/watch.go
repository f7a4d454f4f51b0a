package cleattest

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/lang"
)

// A watcher follows one device through one test.
type watcher struct {
	t         testing.TB
	sawGo     atomic.Bool // the test has compiled kernels in Go
	ended     atomic.Bool
	goSources sync.Map // from the text of each to its [ownFiles]

	mu    sync.Mutex
	open  map[*stack]bool
	stale map[string]bool // messages
}

func newWatcher(t testing.TB) *watcher {
	return &watcher{t: t, open: map[*stack]bool{}, stale: map[string]bool{}}
}

// mayUseGo reports whether the test has compiled kernels in Go, or is yet to go on, as
// after [testing.T.Parallel].
func (w *watcher) mayUseGo() bool { return w.sawGo.Load() || !w.ended.Load() }

// A stack is a call of the library, the innermost frame first.
type stack [32]uintptr

// callers leaves out its caller, and skip more frames.
func callers(skip int) *stack {
	s := new(stack)
	runtime.Callers(3+skip, s[:])
	return s
}

// library matches the functions of cleat's packages for users, but not of their
// tests or of its examples.
var library = regexp.MustCompile(`^github\.com/cleat-go/(cleat|cleat/algo)\.`)

// split returns the function that the user called, and the user's frames.
func (s *stack) split() (called string, user []runtime.Frame) {
	pcs := slices.DeleteFunc(slices.Clone(s[:]), func(pc uintptr) bool { return pc == 0 })
	for frames, more := runtime.CallersFrames(pcs), true; more; {
		var f runtime.Frame
		switch f, more = frames.Next(); {
		case user == nil && library.MatchString(f.Function) && !strings.HasSuffix(f.File, "_test.go"):
			called = strings.ReplaceAll(f.Function[strings.LastIndexByte(f.Function, '/')+1:], "[...]", "")
		case strings.HasPrefix(f.Function, "github.com/cleat-go/cleat/cleattest.runOn"),
			strings.HasPrefix(f.Function, "testing."), strings.HasPrefix(f.Function, "runtime."):
			return called, user
		default:
			user = append(user, f)
		}
	}
	return called, user
}

func (w *watcher) Made() (closed func()) {
	s := callers(0)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.open[s] = true
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.open, s)
	}
}

func (w *watcher) Counters(main *lang.Source) func(lang.Position, string) *atomic.Int64 {
	goFiles, isGo := w.goSources.Load(string(main.Text))
	return func(at lang.Position, text string) *atomic.Int64 {
		in := sourceFile{Name: at.File, Text: text}
		if isGo {
			in = goFiles.(map[string]sourceFile)[at.File] // a library's is in no file
		}
		return profile.counter(in, at.Line, at.Column)
	}
}

// report fails the test for stale bindings and for leaks.
func (w *watcher) report(t testing.TB, dev *cleat.Device) {
	t.Helper()
	w.ended.Store(true)
	// A test that stopped early had no chance to close what it made.
	excused := t.Failed() || t.Skipped() || isClosed(dev)
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, message := range slices.Sorted(maps.Keys(w.stale)) {
		t.Error(message)
	}
	if excused {
		return
	}
	counts := map[stack]int{}
	for s := range w.open {
		counts[*s]++
	}
	var leaks []string
	for s, n := range counts {
		if leak := describeLeak(&s, n); leak != "" {
			leaks = append(leaks, leak)
		}
	}
	for _, leak := range slices.Sorted(slices.Values(leaks)) {
		t.Error(leak)
	}
}

func isClosed(dev *cleat.Device) bool {
	b, err := cleat.Alloc[byte](dev, 0)
	_ = b.Close()
	return errors.Is(err, cleat.ErrClosed)
}

// describeLeak returns "" for a kernel, which has nothing of its own to free.
func describeLeak(s *stack, n int) string {
	called, user := s.split()
	if called == "cleat.(*Program).Kernel" {
		return ""
	}
	var b strings.Builder
	if n == 1 {
		fmt.Fprintf(&b, "leak: an object from %s was not closed", called)
	} else {
		fmt.Fprintf(&b, "leak: %d objects from %s were not closed", n, called)
	}
	for _, f := range user[:min(len(user), 4)] {
		fmt.Fprintf(&b, "\n%s:%d", f.File, f.Line)
	}
	return b.String()
}
