package ast

import (
	"fmt"

	"github.com/cleat-go/cleat/internal/front/clc/lib"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
)

// Unit is a whole program. Its lists are in order of declaration.
type Unit struct {
	Kernels   []*Func
	Globals   []*Var // variables that live as long as the program, but not strings
	Records   []*types.Record
	Enums     []*types.Enum
	Constants []Constant
	Builtins  []*lib.Call // the overloads that it calls anywhere, in no order
	Linkages  []Linkage   // of each translation unit, if it has several
	// KeepsOrder says that some part of it forbids reordering floats, even under fast math.
	KeepsOrder bool
}

// Constant is an object-like macro that stands for a number.
type Constant struct {
	Name  string
	Pos   source.Pos
	Doc   string
	Value *Expr // a Const
}

// Func is a function.
type Func struct {
	Name   string
	Pos    source.Pos
	Doc    string
	Type   *types.Type
	Params []*Var
	Body   *Stmt // nil if it is only declared
	Locals int   // how many Vars it numbers, parameters included
	Kernel bool
	// Refusal is set in an empty stand-in for what cannot run, such as a recursive
	// call. It is the error for a kernel that reaches it.
	Refusal   string
	Undefined bool // it stands in for a function that is only declared
	Suspect   bool // it may reach a stand-in, or a variable that is never defined
	Oversized bool // it is too large to run, and Body is empty
	Inlining  Inlining
	Attributes
}

// MaxFunctionNodes bounds the statements and operations of a function that is to run, constants
// apart. So many mostly come to more instructions than a kernel may have.
const MaxFunctionNodes = 1 << 20

// TooLarge returns the error for a function that is oversized.
func (f *Func) TooLarge() string {
	return fmt.Sprintf("'%s' exceeds the limit of %d operations in a function", f.Name, MaxFunctionNodes)
}

// Inlining is what a function's attributes ask of its calls.
type Inlining uint8

// The requests. Zero leaves it to the compiler, and the last wins over the other.
const (
	AlwaysInline Inlining = iota + 1
	NeverInline
)

// Attributes are a kernel's attributes; zero where not given.
type Attributes struct {
	WorkGroupSize     [3]int // reqd_work_group_size
	WorkGroupSizeHint [3]int
	SubGroupSize      int // intel_reqd_sub_group_size
}

// Var is a variable, a parameter, or a string or compound literal.
type Var struct {
	Name string
	Pos  source.Pos
	// Index numbers the private variables of a function.
	Index int32
	// Changes counts the places that may change it, by name or by a pointer.
	Changes int32
	// Type has the space Global, Constant or Local unless the Var is private.
	Type *types.Type
	// Inits are applied in order, to an object that is all zero if Initialised.
	Inits       []Init
	Initialised bool
	Defined     bool // false while it is only declared extern
	Addressed   bool // its address is taken
	IsString    bool
	Text        string // a string's bytes, without the final NUL
	Value       *Value // set if it is a constant scalar, vector or pointer
}

// Static reports whether v lives as long as the program.
func (v *Var) Static() bool { return v.Type.Space == lang.Global || v.Type.Space == lang.Constant }

// Init gives a value to the part of an object at Offset that has X's type.
type Init struct {
	Offset int64
	X      *Expr
}

// Value is a constant. Its lanes are encoded as in a Const. A pointer has one
// lane, an offset from Base if that is not nil.
type Value struct {
	Lanes []uint64
	Base  *Var
}

// StmtKind says what a statement does.
type StmtKind uint8

// The kinds of statement. Labels of both sorts stand alone, before the
// statement that they mark.
const (
	Block    StmtKind = iota // List
	Eval                     // X
	Declare                  // Var
	If                       // if X Body else Else
	While                    // while X, which may be nil: Body, then Post
	Do                       // do Body while X
	Switch                   // switch X Body; List holds its Case and Default statements
	Case                     // the constants X to Post
	Default                  //
	Break                    //
	Continue                 //
	Return                   // X, which may be nil
	Label                    //
	Goto                     // to the Label in Body
)

// Stmt is a statement. Conditions are bools.
type Stmt struct {
	Kind       StmtKind
	HasLabel   bool // a jump from outside may enter it
	Pos        source.Pos
	X, Post    *Expr
	Body, Else *Stmt
	Var        *Var
	List       []*Stmt
}
