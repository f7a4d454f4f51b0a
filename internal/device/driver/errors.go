package driver

import (
	"errors"
	"fmt"
)

// A back end wraps one of these where it applies.
var (
	ErrOutOfMemory = errors.New("out of device memory")
	ErrDeviceLost  = errors.New("device lost")
)

// A Position is a place in a source. Line and Column count from 1, and are 0
// when unknown.
type Position struct {
	File         string
	Line, Column int
}

// String returns file:line:column, without the parts that are unknown.
func (p Position) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// A Diagnostic is one message of a compiler.
type Diagnostic struct {
	Pos      Position
	Severity string // "error", "warning" or "note"
	Message  string
}

// A BuildError is a fault in a source.
type BuildError struct {
	Diagnostics []Diagnostic
	Log         string // all that the compiler printed
}

func (e *BuildError) Error() string { return "build failed: " + e.Log }

// A FaultKind is a way in which a kernel can go wrong.
type FaultKind uint8

// The kinds of fault.
const (
	OutOfBounds      FaultKind = iota + 1
	DivergentBarrier           // only part of a group reached a barrier
	DataRace                   // found with Options.Check
	Uninitialized              // found with Options.Check
	ReadOnlyWrite              // a write to memory that is not Writable
	Panic                      // a kernel written in Go panicked
	OtherFault                 // Detail says what
)

// A Fault is a kernel's mistake, caught while it ran. Package cleat words the
// message; a back end fills in what it knows.
type Fault struct {
	Kind     FaultKind
	Kernel   string // filled in by package host
	Pos      Position
	WorkItem [3]int // the global id
	// Name is the parameter or variable that was accessed, if there is one.
	Name  string
	Write bool
	// Index and Len count elements of Name's type.
	Index, Len int64
	// The other access of a DataRace.
	OtherPos      Position
	OtherWorkItem [3]int
	OtherWrite    bool
	// Detail adds to the message.
	Detail string
}

func (f *Fault) Error() string { return fmt.Sprintf("kernel fault: %+v", *f) }
