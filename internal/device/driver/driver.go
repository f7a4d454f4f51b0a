// Package driver is the seam between package cleat and its back ends.
//
// A back end that computes in host memory implements only [Engine], [Program]
// and [Kernel]; package host adds the memory objects and queues. A back end
// with memory of its own implements all of [Device], with the help of packages
// staging, bus and wait. What only some devices can do is in capability.go: the
// caller asks for the interface, and never for a kind of back end.
//
// The caller does every check that does not depend on the back end: argument
// types, ranges, sizes and lifetime. It calls Close once, when no other call
// on the object is running, and closes a Device after all that was made on it.
// Work that is still queued at that time must complete unharmed. Every other
// method may be called from many goroutines at once.
package driver

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/cleat-go/cleat/internal/lang"
)

// A back end wraps one of these where it applies.
var (
	ErrOutOfMemory = errors.New("out of device memory")
	ErrDeviceLost  = errors.New("device lost")
)

// ErrClosed is the cause with which [Launch.Life] ends.
var ErrClosed = errors.New("use after Close")

// An Engine builds programs.
type Engine interface {
	// Info describes the device. The result never changes.
	Info() *Info
	// Build compiles a source. A fault in the source is a *lang.BuildError.
	Build(ctx context.Context, src *lang.Source, opts *lang.Options, run Settings) (Program, error)
}

// Settings say how a program runs. They never change what a driver compiles, so
// they have no part in the key of a cached or a bundled binary. An engine that
// does not check accesses ignores them.
type Settings struct {
	Lenient bool      // out of bounds, reads give zero and writes are dropped
	Output  io.Writer // where printf writes; not nil, and safe for concurrent use
	// Check makes a new program of the built-in device, which calls it, report races and
	// reads of uninitialised memory. It is cpu.Check or nil.
	Check func(Program, *lang.Source)
	// Coverage, with Check, returns the counter for the statement at a place in a
	// file that has the given text. It may be nil.
	Coverage func(at lang.Position, text string) *atomic.Int64
	// Originals, for the go device, makes the program of a translated text call the Go
	// functions that it came from. It is nil for any other source.
	Originals func(Program) Program
}

// A Program is a built source. It owns its kernels.
type Program interface {
	// KernelNames lists the kernels.
	KernelNames() []string
	// Kernel returns one of KernelNames. It is called at most once for a name,
	// unless it fails.
	Kernel(name string) (Kernel, error)
	// Log returns the compiler's warnings.
	Log() string
	Close()
}

// A Kernel is an entry point of a Program.
type Kernel interface {
	// Signature describes the kernel. The result never changes.
	Signature() *Signature
	// Run launches the kernel and waits for it. If ctx ends first, it returns
	// ctx.Err(). Once it has returned, nothing touches l or the host memory
	// that l names. It may change l.Args.
	Run(ctx context.Context, l *Launch) error
}

// A Signature describes a kernel.
type Signature struct {
	Name           string
	Params         []lang.Param
	Untyped        bool   // a C function: there are no Params, and any arguments do
	RequiredLocal  [3]int // reqd_work_group_size, or zeros
	MaxGroupSize   int    // work-items in a group of this kernel
	PreferredGroup int    // a group's size is best a multiple of this
	LocalMemory    int    // bytes of local memory that the kernel declares
}

// A Device is an Engine with memory objects and queues.
type Device interface {
	Engine
	// NewBuffer makes a buffer of size > 0 bytes: a copy of data, or zeros if
	// data is nil.
	NewBuffer(size int, data []byte) (Buffer, error)
	// NewImage makes an image from tightly packed pixels, or of zeros if data
	// is nil.
	NewImage(desc *ImageDesc, data []byte) (Memory, error)
	// Copy copies between regions of one size that do not overlap, and waits.
	// Two images have the same description.
	Copy(ctx context.Context, dst, src Region) error
	// NewQueue makes an in-order queue. When ctx ends, the back end may drop
	// the queue's work, which then fails with the context's cause.
	NewQueue(ctx context.Context, profile bool) (Queue, error)
	Close()
}

// A Memory is a buffer or an image. Its methods block, and follow the rule of
// Kernel.Run for ctx and host memory. An image is only ever used whole.
type Memory interface {
	Read(ctx context.Context, offset int, dst []byte) error
	Write(ctx context.Context, offset int, src []byte) error
	Close()
}

// A Buffer is linear Memory.
type Buffer interface {
	Memory
	// Fill repeats pattern over size bytes. Both offset and size are multiples
	// of the pattern's length.
	Fill(ctx context.Context, offset, size int, pattern []byte) error
	// Map lends a part of the buffer to use, which may change it.
	Map(ctx context.Context, offset, size int, use func([]byte)) error
}

// A Region is a part of a buffer, or all of an image, in bytes.
type Region struct {
	Memory       Memory
	Offset, Size int
}

// Overlaps reports whether two regions have a byte in common.
func (r Region) Overlaps(other Region) bool {
	return r.Memory == other.Memory && max(r.Offset, other.Offset) < min(r.Offset+r.Size, other.Offset+other.Size)
}

// A Queue runs commands in order, without making the caller wait. After a
// command fails, those behind it may be dropped until Wait has reported it.
type Queue interface {
	// Launch queues a kernel. Its arguments name no host memory, and l may be
	// reused at once. The event is nil unless it is asked for.
	Launch(k Kernel, l *Launch, event bool) (Event, error)
	// Copy queues what Device.Copy does.
	Copy(dst, src Region) error
	// Fill queues what Buffer.Fill does. The pattern may be reused at once.
	Fill(dst Region, pattern []byte) error
	// Mark returns an event that ends with the commands queued so far.
	Mark() (Event, error)
	// After holds later commands back until an event of this device has ended.
	After(Event) error
	// Wait waits for the commands queued so far, and returns the first failure
	// since the last Wait. If ctx ends first, the commands go on.
	Wait(ctx context.Context) error
	Close()
}

// An Event is the end of a queued command.
type Event interface {
	// Wait waits for the command and returns its failure.
	Wait(ctx context.Context) error
	// Times is for an ended command of a profiling queue.
	Times() (Times, error)
	Close()
}

// Times are readings of a device's clock.
type Times struct{ Queued, Start, End time.Duration }
