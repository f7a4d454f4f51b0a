// Package launch holds what the built-in device and its engines share: the
// description of a launch, the interface of an engine, and faults.
package launch

import (
	"context"
	"sync/atomic"
	"unsafe"

	"github.com/cleat-go/cleat/internal/ir"
)

// Grid is the shape of a launch. Unused dimensions have size 1 and offset 0.
type Grid struct {
	Dims   int
	Global [3]int64
	Offset [3]int64
	Local  [3]int64 // the last group of a dimension is smaller if this does not divide Global
}

// Groups returns the number of groups in dimension d.
//
//go:noinline
func (g *Grid) Groups(d int) int64 { return (g.Global[d] + g.Local[d] - 1) / g.Local[d] }

// Memory is what a launch binds to a region.
type Memory struct {
	// Data is the bytes of any region but a local or private one, which the
	// engine allocates.
	Data []byte
	// Size is the length of a local argument.
	Size int64
	// ReadOnly makes a write a fault.
	ReadOnly bool
	// Number is what stands for the region in an address: its own number, or
	// that of the first region with the same Data, or 0 for a null argument.
	Number int
	// Image describes an image argument.
	Image [ir.NumImageFields]int64
}

// Launch is one run of a kernel.
type Launch struct {
	Grid
	Words   []uint64 // what OpArg reads
	Regions []Memory // by region number
	Lenient bool     // out of bounds, a read gives zero and a write is dropped
}

// Kernel is a function as an engine runs it. It is safe for concurrent use.
type Kernel interface {
	// Start prepares l, and compiles for it if need be. In the steady state it
	// allocates nothing. The caller leaves l alone until the job is released.
	// If ctx ends during a compilation, that goes on for the next launch.
	Start(ctx context.Context, l *Launch) (Job, error)
	// Close frees the kernel once all its jobs are released.
	Close()
}

// Job is a launch, cut into units that can run in any order and in parallel.
type Job interface {
	// Units returns the number of units.
	Units() int64
	// Run runs the units from lo up to hi on the calling goroutine. It returns
	// nil, also when stopped, or the first *Trap, or [ErrAgain].
	Run(lo, hi int64) error
	// Stop makes all calls of Run, present and future, return soon. It may be
	// called from any goroutine, but not during or after Release.
	Stop()
	// Release ends the job, after all calls of Run have returned. Only then
	// is all that it wrote in place.
	Release()
}

// Pulse is memory through which the groups of a launch that waits tell the
// scheduler how they fare.
type Pulse struct {
	Moved   atomic.Uint32 // set by an item that has got somewhere
	Call    atomic.Uint32 // raised by the scheduler
	Answers atomic.Uint32 // raised once for each call by each group that is waiting
}

// The layout of a Pulse, in bytes.
const PulseMoved, PulseCall, PulseAnswers, PulseSize = 0, 4, 8, 12

// Bytes returns the memory of p.
func (p *Pulse) Bytes() []byte { return unsafe.Slice((*byte)(unsafe.Pointer(p)), PulseSize) }
