// Package lib is OpenCL C's library of built-in functions: their names, their
// overloads, and the IR that a call becomes. Each has a row in table.go.
//
// The checker calls [Lookup], which is the only code that reads a name, and
// [Func.Resolve]. Whatever comes later goes by the call's [Identity]. Lowering
// converts the arguments to [Call.Params] and calls [Call.Emit], which inlines
// the function one component at a time.
package lib

import (
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
)

// Op is what a built-in function does, without the variations in its name.
type Op uint16

// An Identity is all that a built-in function's name says. That of
// convert_uchar4_sat_rte is
//
//	Identity{Op: Conversion, Elem: types.UChar, Lanes: 4, Saturate: true, Rounding: ToEven}
type Identity struct {
	Op         Op
	Elem       types.Kind // of a conversion's or a dot product's result, of an image's channels, or of a block
	Lanes      int        // that are converted, loaded or stored; 1 if the name has no number
	Rounding   Rounding
	Saturate   bool
	Accuracy   Accuracy
	Scope      Scope
	Scan       Scan
	Space      lang.Space // that ToSpace converts to
	Signs      [2]bool    // which vectors of a packed dot product are signed
	NonUniform bool       // it is the form that only some of a sub-group need call
	Ordered    bool       // it is one of C11's atomics, which are sequentially consistent unless Explicit
	Explicit   bool       // its last arguments are the memory's order, and perhaps a scope
}

// Rounding is a rounding mode.
type Rounding uint8

// The rounding modes.
const (
	Natural Rounding = iota // towards zero for an integer result, else to nearest even
	ToEven
	ToZero
	Upward
	Downward
)

// Accuracy says how near a math function must come.
type Accuracy uint8

// The accuracies. The last two are only for floats.
const (
	FullAccuracy   Accuracy = iota
	HalfAccuracy            // about ten bits, with all the special cases
	NativeAccuracy          // whatever is fast
)

// Scope is the group that a function works across or asks about, if its name has one.
type Scope uint8

// The scopes.
const (
	WorkGroup Scope = iota + 1
	SubGroup
)

// Scan says which work-items' values a group's function combines.
type Scan uint8

// The scans.
const (
	Reduce    Scan = iota // all
	Inclusive             // up to the caller's
	Exclusive             // before the caller's
	Clustered             // those of the caller's cluster, whose size is one more argument
)

// Func is a built-in function with all its overloads.
type Func struct {
	Name string
	Identity
}

// Overloaded reports whether the function has more than one signature in OpenCL C.
func (f *Func) Overloaded() bool {
	row := &table[f.Op]
	return row.traits&numbers != concrete || strings.ContainsAny(row.signatures, "|@") && f.Op != Printf || f.Op == Prefetch || f.Op == DotAccSat
}

// Extended lists the operations that cl_khr_integer_dot_product and
// cl_ext_float_atomics add, or give more overloads.
var Extended = [...]Op{Dot, DotAccSat, PackedDot, PackedDotAccSat, AtomicAdd, AtomicSub, AtomicMin, AtomicMax}

// FromExtension reports whether the overload comes from one of those two.
func (c *Call) FromExtension() bool {
	if !slices.Contains(Extended[:], c.Op) {
		return false
	}
	isAtomic := c.Params[0].Kind == types.Pointer
	return isAtomic == c.Result.Kind.IsFloat()
}

// DependsOnTypes reports whether another overload of the function could give
// another result for the same numbers, other than by rounding.
func (f *Func) DependsOnTypes() bool { return table[f.Op].traits&typed != 0 }
