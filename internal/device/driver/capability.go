package driver

import (
	"context"
	"fmt"

	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/store/cache"
	"github.com/cleat-go/cleat/internal/sys/trace"
)

// A BinaryEngine is an Engine that can load what it built earlier. The built-in
// device is not one, since it runs only code that it has checked itself.
type BinaryEngine interface {
	// BuildBinary loads a binary that was built with opts. A driver may crash on
	// a binary that is damaged or that another driver made. Drivers forget
	// parameters, so params gives those of each kernel.
	BuildBinary(ctx context.Context, binary []byte, opts *lang.Options, params lang.Signatures) (Program, error)
}

// A BinaryProgram is a Program of a BinaryEngine.
type BinaryProgram interface {
	// Binary returns the program in the driver's own format.
	Binary() ([]byte, error)
}

// A PrivateProgram is a Program that may be unfit to stand in for another build of
// the same source and options.
type PrivateProgram interface {
	// Private reports whether it is. It may have variables that its kernels change,
	// or the driver may have read a header from the disk for itself.
	Private() bool
}

// IsPrivate reports whether p is a [PrivateProgram] that says so.
func IsPrivate(p Program) bool {
	private, ok := p.(PrivateProgram)
	return ok && private.Private()
}

// A Cacher is a Device that can keep what it builds for later processes.
type Cacher interface {
	// UseCache makes builds look in c, and fill it. It precedes them.
	UseCache(c *cache.Cache, log Log)
}

// A Placement is a special kind of buffer.
type Placement uint8

// The placements.
const (
	// Pinned is host memory that the device reaches at the bus's full rate.
	Pinned Placement = iota
	// Virtual memory has the same addresses in kernels and in Map.
	Virtual
	// Unshared memory is used by one goroutine at a time, so its transfers need
	// not wait for the calls of others. It starts with unspecified contents.
	Unshared
)

// MaxMirror is the size of the largest mirror; see [Placer].
const MaxMirror = 1024

// A Placer is a Device with memory of its own.
type Placer interface {
	// PlaceBuffer makes a buffer of size > 0 bytes, zeroed unless p says otherwise.
	PlaceBuffer(size int, p Placement) (Buffer, error)
	// NewMirror makes up to [MaxMirror] bytes of the host's memory, with unspecified
	// contents. [Launch.Mirror] and [Queue.Copy] fill it from the start of a buffer, at
	// little more cost than the wait that follows, and its Read waits for nothing. It
	// is closed when no queue has such a copy left to do.
	NewMirror(size int) (Buffer, error)
}

// A Wrapper is a Device that may be able to work in the caller's memory.
type Wrapper interface {
	// WrapBuffer returns a buffer that lies in data, or nil if there must be a copy. The
	// data is up to date once a Map has returned. Unless it is writable, the buffer is only read.
	WrapBuffer(data []byte, writable bool) (Buffer, error)
}

// A RectCopier is a Device that can copy rectangles.
type RectCopier interface {
	// CopyRect copies between rectangles with the same Width and Rows, which are not 0, and
	// waits. They may overlap, and at most one is in the host's memory.
	CopyRect(ctx context.Context, dst, src Rect) error
}

// A Rect is rows of Width bytes, which start Pitch bytes apart. An image counts as its
// tightly packed pixels, and a Rect lies in one of its layers or slices.
type Rect struct {
	Memory             Memory // or nil
	Offset             int    // of the first row in Memory
	Host               []byte // without Memory: the rows, tightly packed
	Pitch, Width, Rows int
}

// Row returns a row of a Rect that has Memory.
func (r Rect) Row(y int) Region { return Region{r.Memory, r.Offset + y*r.Pitch, r.Width} }

// A Recycler is an [Unshared] buffer whose memory can serve the next one.
type Recycler interface {
	// Recycle says, before Close, that no queued command uses the buffer.
	Recycle()
}

// A Tracer is a Device that can time its commands.
type Tracer interface {
	// Trace records all later commands in t. It precedes every other call.
	Trace(t *trace.Device) error
}

// A FunctionRunner is a Device that can run Go and C functions as kernels.
type FunctionRunner interface {
	// Function returns a kernel that is host code. For each launch, start is given
	// the arguments, all in host memory, and a context that ends if the launch is
	// stopped.
	Function(sig *Signature, start func(context.Context, *Launch) Body) Kernel
	// OpenLibrary loads a shared library. The empty name is the running process.
	OpenLibrary(name string) (Library, error)
}

// A Body runs the work-items from begin up to end of one launch, counted with
// dimension 0 varying fastest. It is called from many goroutines at once.
type Body func(begin, end int) error

// A Library is a place to look for C functions.
type Library interface {
	fmt.Stringer
	// Kernel returns the function that an untyped signature names, or nil.
	Kernel(sig *Signature) Kernel
}
