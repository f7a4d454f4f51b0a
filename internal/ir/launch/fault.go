package launch

import (
	"fmt"

	"github.com/cleat-go/cleat/internal/ir"
)

// FaultKind says what a work-item did wrong.
type FaultKind uint8

// The kinds of fault.
const (
	OutOfBounds FaultKind = iota
	ReadOnlyWrite
	Misaligned // an atomic access at an offset that is no multiple of its size
	DivergentBarrier
	DataRace
	Uninitialised
)

var faultNames = [...]string{"access out of bounds", "write to read-only memory", "misaligned atomic access",
	"divergent barrier", "data race", "read of uninitialised memory"}

func (k FaultKind) String() string { return faultNames[k] }

// Fault is the error of a launch that a work-item stopped.
type Fault struct {
	Kind FaultKind
	Pos  ir.Pos
	Item [3]int64 // the global id

	// The access, unless the fault is a barrier's.
	Region       int
	Offset, Size int64 // in bytes
	Length       int64 // of the region, in bytes
	Write        bool

	// The other access of a data race.
	OtherPos   ir.Pos
	OtherItem  [3]int64
	OtherWrite bool
}

func (f *Fault) Error() string { return fmt.Sprintf("%v in work-item %v", f.Kind, f.Item) }
