package cleat

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
)

// A Growable is an array on a device that can be appended to while kernels use what
// it holds so far. It is safe for use by many goroutines.
type Growable[T any] struct {
	dev       *Device
	appending turn

	mu    sync.Mutex
	store *sharedBuffer[T] // its length is the capacity; nil after Close
	n     int
}

// A sharedBuffer is closed when its last user lets go.
type sharedBuffer[T any] struct {
	*Buffer[T]
	users atomic.Int64
}

func newSharedBuffer[T any](dev *Device, n int) (*sharedBuffer[T], error) {
	b, err := Alloc[T](dev, n)
	if err != nil {
		return nil, err
	}
	s := &sharedBuffer[T]{Buffer: b}
	s.users.Store(1)
	return s, nil
}

func (s *sharedBuffer[T]) letGo() error {
	if s.users.Add(-1) > 0 {
		return nil
	}
	return s.Close()
}

// NewGrowable makes an empty array with room for capacity elements.
func NewGrowable[T any](dev *Device, capacity int) (*Growable[T], error) {
	store, err := newSharedBuffer[T](dev, capacity)
	if err != nil {
		return nil, err
	}
	return &Growable[T]{dev: dev, appending: newTurn(), store: store}, nil
}

// Len returns the number of elements.
func (g *Growable[T]) Len() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.n
}

// View returns the elements so far as a buffer, which the caller closes. Until then it
// is valid, whatever becomes of g. As with a Go slice, it shares g's memory only until an
// Append has to move the elements.
func (g *Growable[T]) View() (*Buffer[T], error) {
	store, n, err := g.borrow()
	if err != nil {
		return nil, wrap("view", err)
	}
	view, err := store.Slice(0, n)
	if err != nil {
		_ = store.letGo()
		return nil, err
	}
	view.v.onClose = sync.OnceValue(store.letGo)
	return view, nil
}

// borrow returns the length, and the store with one more user.
func (g *Growable[T]) borrow() (*sharedBuffer[T], int, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.store == nil {
		return nil, 0, ErrClosed
	}
	g.store.users.Add(1)
	return g.store, g.n, nil
}

// Append adds a copy of values at the end. If there is no room, it moves the elements
// on the device to memory half as large again. After an error, g is as it was.
//
// Like [Buffer.Write], it first waits for queued work on the views, and fails if that has.
func (g *Growable[T]) Append(ctx context.Context, values ...T) error {
	return wrap("append", g.append(ctx, values))
}

func (g *Growable[T]) append(ctx context.Context, values []T) error {
	if g.appending == nil {
		return ErrClosed // as with other zero objects
	}
	if err := g.appending.take(ctx); err != nil {
		return err
	}
	defer g.appending.leave()
	store, n, err := g.borrow()
	if err != nil {
		return err
	}
	defer store.letGo() //nolint:errcheck // closing a buffer cannot fail
	if len(values) > math.MaxInt-n {
		return fmt.Errorf("%w: the length would overflow", ErrOutOfMemory)
	}
	if n+len(values) > store.Len() {
		if store, err = g.larger(ctx, store.Buffer, n, n+len(values)); err != nil {
			return err
		}
		defer store.letGo() //nolint:errcheck // as above
	}
	if err := store.WriteAt(ctx, values, n); err != nil {
		return err
	}
	return g.publish(store, n+len(values))
}

// larger returns a store for at least need elements, which starts with old's first n.
func (g *Growable[T]) larger(ctx context.Context, old *Buffer[T], n, need int) (*sharedBuffer[T], error) {
	store, err := newSharedBuffer[T](g.dev, max(need, old.Len()+old.Len()/2))
	if errors.Is(err, ErrOutOfMemory) {
		store, err = newSharedBuffer[T](g.dev, need)
	}
	if err != nil {
		return nil, err
	}
	to, from := &Buffer[T]{store.v.slice(0, n)}, &Buffer[T]{old.v.slice(0, n)}
	if err := Copy(ctx, to, from); err != nil {
		_ = store.letGo()
		return nil, err
	}
	return store, nil
}

// publish makes later views see n elements of store.
func (g *Growable[T]) publish(store *sharedBuffer[T], n int) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	old := g.store
	if old == nil {
		return ErrClosed
	}
	store.users.Add(1)
	g.store, g.n = store, n
	return old.letGo()
}

// Close frees the array, once its views are closed too.
func (g *Growable[T]) Close() error {
	if g == nil {
		return nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	old := g.store
	if old == nil {
		return nil
	}
	g.store, g.n = nil, 0
	return old.letGo()
}
