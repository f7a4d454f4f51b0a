// Package ast is the typed tree of a checked OpenCL C program. Every
// conversion is explicit in it, and scalar constants are already folded.
package ast

import (
	"github.com/cleat-go/cleat/internal/front/clc/lib"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/front/clc/types"
)

// Op says what an expression does.
type Op uint8

// The operations. An operand that designates an object is read wherever a
// value is needed. The operands of Mul to NotEq have one type.
const (
	Bad     Op = iota // had an error
	Const             // Val: an integer extended to 64 bits, or the bits of a float64
	Ref               // the variable Var
	Literal           // the compound literal Var, initialised here
	Deref             // *X
	Member            // the part of the record X at offset Val
	Swizzle           // components of X; see Expr.Component
	Lane              // component Y of the vector X
	AddrOf            // &X, or an array's decay
	Convert           // X as Type; a scalar that becomes a vector has its lane type
	Bitcast           // X's bytes as Type
	Vector            // the components of Args, end to end
	Neg
	Complement

	Mul
	Div
	Rem
	Add
	Sub
	Shl
	Shr
	And
	Xor
	Or
	Less
	Greater
	LessEq
	GreaterEq
	Eq
	NotEq
	AndAnd // on bools, or on vectors of one type
	OrOr

	PtrAdd     // X moved by the long Y times Val bytes
	PtrDiff    // the distance from Y to X, in units of Val bytes
	Cond       // X ? Args[0] : Args[1], where X is a bool or an integer vector
	Comma      // X, Y
	Assign     // X = Y, where Y may hold an Old
	PostAssign // Assign, but gives the value that Old read
	Old        // the value of the target of the nearest assignment
	Call       // Func(Args)
	Builtin    // Builtin(Args)
	Statements // Body, then the value of X if there is one
	Intrinsic  // the function Val, for kernels in Go, of Args; Var is the string that tells its site
)

// The functions of an Intrinsic.
const (
	GoCheck = iota // panics unless the first is true, and reports two longs
	GoIndex        // panics unless the first is from 0 to below the second
	GoLen          // the elements of the object that a pointer is into
	GoZero         // the local object that a pointer is into starts as zeros
)

// IsComparison reports whether op is one of Less to NotEq.
func (op Op) IsComparison() bool { return op >= Less && op <= NotEq }

// Expr is an expression.
type Expr struct {
	Op    Op
	Flags Flags
	Depth uint16 // the height of this tree
	Pos   source.Pos
	Type  *types.Type
	X, Y  *Expr
	Val   uint64
	Var   *Var
	*More
}

// Flags are facts about an expression.
type Flags uint8

// The flags.
const (
	LValue   Flags = 1 << iota
	NoWrap         // signed overflow is undefined
	Contract       // an Add or Sub that may fuse with a Mul operand
	HasLabel       // a label is defined inside it
)

// More holds the fields that few expressions need.
type More struct {
	Args    []*Expr
	Func    *Func
	Builtin *lib.Call
	Body    *Stmt
}

// Component returns which component of X is component i of a Swizzle.
func (e *Expr) Component(i int) int { return int(e.Val >> (4 * i) & 15) }

// Picks returns the components of a vector of n that a Swizzle names, where X is
// those of its components that are listed, or all for nil. The fourth component of
// three does not exist, and gets the number n.
func (e *Expr) Picks(listed []int, n int) []int {
	picks := make([]int, e.Type.Lanes())
	for i := range picks {
		switch c := e.Component(i); {
		case listed == nil:
			picks[i] = c
		case c < len(listed):
			picks[i] = listed[c]
		default:
			picks[i] = n
		}
	}
	return picks
}

// Unconverted returns e without the conversions around it.
func (e *Expr) Unconverted() *Expr {
	for e.Op == Convert {
		e = e.X
	}
	return e
}
