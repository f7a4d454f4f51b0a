package launch

import (
	"errors"
	"fmt"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/lang"
)

// Misaligned is the kind of an atomic access at an offset that is no multiple of
// its size. No other trap is a [lang.OtherFault].
const Misaligned = lang.OtherFault

// ErrAgain stops a launch whose code assumed too much. The launch has done no harm,
// and is to be started again.
var ErrAgain = errors.New("the launch needs other code")

// A Trap is the error of a launch that a work-item stopped, in the IR's terms. A
// device makes a [lang.Fault] of it.
type Trap struct {
	Kind lang.FaultKind
	Pos  ir.Pos
	Item [3]int64 // the global id

	SubGroup bool // a divergent barrier is a sub-group's

	// The access, unless the trap is a barrier's.
	Region       int
	Offset, Size int64 // in bytes
	Length       int64 // of the region, in bytes
	Write        bool

	// The check of a panic, which has no access: its Aux and its two numbers.
	Site int
	A, B int64

	// The other access of a data race.
	OtherPos   ir.Pos
	OtherItem  [3]int64
	OtherWrite bool
}

func (t *Trap) Error() string { return fmt.Sprintf("%v in work-item %v", t.Kind, t.Item) }
