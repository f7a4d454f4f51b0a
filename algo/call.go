package algo

import (
	"context"
	"fmt"
	"unsafe"

	"github.com/cleat-go/cleat"
)

// A call is one use of an algorithm. After its first error, its steps do nothing.
type call struct {
	*Engine
	ctx      context.Context
	name     string
	err      error
	borrowed []*scratch
	report   *report // nil unless a kernel can find a fault in the data
	// rewriting leads from the expression that is compiled back to the caller's.
	rewriting *rewriting
}

// A buffer is a *cleat.Buffer of any type.
type buffer interface {
	cleat.Storage
	Len() int
}

func begin(ctx context.Context, e *Engine, name string) *call {
	c := &call{Engine: e, ctx: ctx, name: name, err: e.check()}
	if c.err != nil {
		c.Engine = &Engine{shape: serialShape, shared: new(shared)}
	} else {
		c.err = ctx.Err()
	}
	return c
}

// end returns the call's error, and its working memory to the engine.
func (c *call) end() error {
	c.keepOnly(0)
	fault := c.endReport()
	if c.err != nil {
		return fmt.Errorf("algo.%s: %w", c.name, c.err)
	}
	return fault
}

// keepOnly gives back all but the first n pieces of working memory.
func (c *call) keepOnly(n int) {
	for _, s := range c.borrowed[n:] {
		c.giveBack(s)
	}
	c.borrowed = c.borrowed[:n]
}

func (c *call) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *call) failf(format string, args ...any) { c.fail(fmt.Errorf(format, args...)) }

// length returns the length of the argument with that name, which must be open.
func length[T any](c *call, name string, b *cleat.Buffer[T]) int {
	if b == nil {
		c.failf("%s is nil", name)
		return 0
	}
	if _, err := b.Slice(0, 0); err != nil {
		c.failf("%s: %w", name, cleat.ErrClosed)
	}
	return b.Len()
}

func (c *call) sameLength(name string, n int, other string, want int) {
	if n != want {
		c.failf("%s has %d elements, but %s has %d", name, n, other, want)
	}
}

// apart checks that an output shares no memory with another argument.
func (c *call) apart(name string, b buffer, other string, o buffer) {
	if cleat.Overlap(b, o) {
		c.failf("%s and %s overlap", name, other)
	}
}

// scratch borrows at least n bytes until the call ends.
func (c *call) scratch(n int) *scratch {
	if c.err != nil {
		return nil
	}
	s, err := c.borrow(n)
	if err != nil {
		c.failf("working memory: %w", err)
		return nil
	}
	c.borrowed = append(c.borrowed, s)
	return s
}

// run launches a kernel: into the engine's queue, or else at once, and waits. A queue
// of the call's own would be quicker between launches, but would not wait for the
// caller's queues, nor stop when cancelled.
func (c *call) run(k *cleat.Kernel, grid cleat.Range, args ...any) {
	switch {
	case c.err != nil:
	case c.q != nil:
		c.err = c.q.Launch(k, grid, args...)
	default:
		c.err = k.Run(c.ctx, grid, args...)
	}
}

// copy copies all of src to dst, in the way that run launches.
func (c *call) copy(dst, src buffer) {
	switch {
	case c.err != nil:
	case c.q != nil:
		c.err = c.q.Copy(dst, src)
	default:
		c.err = cleat.Copy(c.ctx, dst, src)
	}
}

// fill sets every element of dst, in the way that run launches.
func fill[T any](c *call, dst *cleat.Buffer[T], value T) {
	switch {
	case c.err != nil:
	case c.q != nil:
		c.err = dst.QueueFill(c.q, value)
	default:
		c.err = dst.Fill(c.ctx, value)
	}
}

// head returns a view of the first n bytes of s, for transfers. Kernels get s
// whole, which spares a driver a sub-buffer for each length.
func (c *call) head(s *scratch, n int) (view *scratch) {
	if c.err == nil {
		view, c.err = s.Slice(0, n)
	}
	return view
}

// copyOut fills dst, which has n bytes, from s.
func (c *call) copyOut(dst buffer, s *scratch, n int) {
	c.copy(dst, c.head(s, n))
}

// read returns the first n values in s, or zeros after an error. It waits for the
// engine's queue, so it is only for calls that return a value.
func read[A any](c *call, s *scratch, n int) []A {
	if c.q.Recording() {
		c.failf("it returns a value, and so cannot be recorded")
	}
	out := make([]A, n)
	bytes := unsafe.Slice((*cleat.Raw)(unsafe.Pointer(unsafe.SliceData(out))), n*sizeOf[A]())
	if view := c.head(s, len(bytes)); c.err == nil {
		c.err = view.Read(c.ctx, bytes)
	}
	c.heedQueuedFaults()
	return out
}
