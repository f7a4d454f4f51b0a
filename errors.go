package cleat

import (
	"errors"
	"fmt"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/errs"
)

// Errors to test for with [errors.Is]. What a device cannot do wraps
// [errors.ErrUnsupported].
var (
	// ErrNoDevice means that no working device matches the selection.
	ErrNoDevice = errors.New("no device")
	// ErrClosed means that an object, or the device that it is on, was closed.
	ErrClosed = driver.ErrClosed
	// ErrOutOfMemory means that the device is full, or that one object is
	// larger than the device allows.
	ErrOutOfMemory = driver.ErrOutOfMemory
	// ErrReadOnly means that a call could change a buffer that [Wrap] has made of
	// memory which cannot be written.
	ErrReadOnly = errors.New("the buffer is read-only")
	// ErrDeviceLost means that the device stopped working. Close it; opening
	// it again may help.
	ErrDeviceLost = driver.ErrDeviceLost
)

// A Position is a place in a source: its File, and its Line and Column, which
// count from 1 and are 0 when unknown.
type Position = lang.Position

// A Diagnostic is one message of a compiler: its Pos, its Message, and its
// Severity, which is "error", "warning" or "note".
type Diagnostic = lang.Diagnostic

// A BuildError reports a source that does not compile. It prints as one line,
// and with %+v as that line and the whole log. Its fields are:
//
//	Source      string // the source's name
//	Diagnostics []Diagnostic
//	Log         string // all that the compiler printed
type BuildError = lang.BuildError

// A Fault is a kernel's mistake that the built-in device caught, or the panic of a
// kernel in Go on any device. The launch's outputs are unspecified. Its fields are:
//
//	Kind       FaultKind
//	Kernel     string
//	Access            // where it happened
//	Name       string // the parameter or variable that was accessed, if there is one
//	Index, Len int64  // in elements of Name's type
//	Other      Access // the second access of a DataRace
//	Detail     string // adds to the message
type Fault = lang.Fault

// An Access is the place where a work-item went wrong. Its fields are:
//
//	Pos      Position
//	WorkItem [3]int // the global id
//	Write    bool
type Access = lang.Access

// A FaultKind is a way in which a kernel can go wrong. It prints as its name,
// such as "out of bounds".
type FaultKind = lang.FaultKind

// The kinds of fault. Later releases may add more.
const (
	OutOfBounds      FaultKind = lang.OutOfBounds      // an access outside an argument or an array
	DivergentBarrier FaultKind = lang.DivergentBarrier // only part of a group reached a barrier
	DataRace         FaultKind = lang.DataRace         // found with [Checking]
	Uninitialized    FaultKind = lang.Uninitialized    // found with [Checking]
	ReadOnlyWrite    FaultKind = lang.ReadOnlyWrite    // a write to const or constant memory
	Panic            FaultKind = lang.Panic            // a kernel written in Go panicked
	OtherFault       FaultKind = lang.OtherFault       // Detail says what
)

// An ArgError reports an argument that does not suit its parameter.
type ArgError struct {
	Kernel string
	Index  int    // the parameter's position, from 0
	Param  string // the parameter's name
	Want   string // the parameter's type, in the kernel's language
	Got    string // the argument's type in Go
	Err    error  // what is wrong, if the two types do not say it all
}

func (e *ArgError) Error() string {
	msg := fmt.Sprintf("kernel %s: parameter %s is %s, got %s", e.Kernel, e.Param, e.Want, e.Got)
	if e.Err != nil {
		msg += ": " + e.Err.Error()
	}
	return msg
}

// Unwrap returns e.Err.
func (e *ArgError) Unwrap() error { return e.Err }

// wrap says what was being done when err, which may be nil, happened.
func wrap(doing string, err error) error {
	if err == nil {
		return nil
	}
	if f, ok := errors.AsType[*Fault](err); ok {
		return f // it says where it happened
	}
	return errs.Errorf("%s: %w", doing, err)
}
