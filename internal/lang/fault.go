package lang

import (
	"bytes"
	"fmt"
)

// A FaultKind is a way in which a kernel can go wrong.
type FaultKind uint8

// The kinds of fault. Later releases may add more.
const (
	OutOfBounds      FaultKind = iota + 1 // an access outside an argument or an array
	DivergentBarrier                      // only part of a group reached a barrier
	DataRace                              // found with the checking mode
	Uninitialized                         // found with the checking mode
	ReadOnlyWrite                         // a write to const or constant memory
	Panic                                 // a kernel written in Go panicked
	OtherFault                            // Detail says what
)

var faultNames = [...]string{
	OutOfBounds:      "out of bounds",
	DivergentBarrier: "divergent barrier",
	DataRace:         "data race",
	Uninitialized:    "uninitialised memory",
	ReadOnlyWrite:    "read-only memory",
	Panic:            "panic",
}

// String names the kind, such as "out of bounds".
func (k FaultKind) String() string {
	if k >= OutOfBounds && int(k) < len(faultNames) {
		return faultNames[k]
	}
	return "fault"
}

// An Access is the place where a work-item went wrong.
type Access struct {
	Pos      Position
	WorkItem [3]int // the global id
	Write    bool
}

func (a Access) verb() string {
	if a.Write {
		return "writes"
	}
	return "reads"
}

// A Fault is a kernel's mistake that the built-in device caught, or the panic of a
// kernel in Go on any device. The launch's outputs are unspecified.
type Fault struct {
	Kind   FaultKind
	Kernel string
	Access
	// Name is the parameter or variable that was accessed, if there is one.
	Name string
	// Index and Len count elements of Name's type.
	Index, Len int64
	// Other is the second access of a DataRace.
	Other Access
	// Detail adds to the message.
	Detail string
}

func (f *Fault) Error() string {
	var b bytes.Buffer
	if f.Pos.File != "" {
		fmt.Fprintf(&b, "%v: ", f.Pos)
	}
	fmt.Fprintf(&b, "kernel %s: %v: work-item %v", f.Kernel, f.Kind, f.WorkItem)
	if f.Name != "" {
		fmt.Fprintf(&b, " %s %s[%d]", f.verb(), f.Name, f.Index)
		if f.Kind == OutOfBounds {
			fmt.Fprintf(&b, ", but the length is %d", f.Len)
		}
	}
	if f.Kind == DataRace {
		fmt.Fprintf(&b, ", and work-item %v %s it at %v", f.Other.WorkItem, f.Other.verb(), f.Other.Pos)
	}
	if f.Detail != "" {
		b.WriteString(": " + f.Detail)
	}
	return b.String()
}

// The Details of a [DivergentBarrier].
const (
	BarrierDetail  = "it and another of its group do not both reach this barrier"
	SubGroupDetail = "it and another of its sub-group do not both reach this call, which all must make"
)
