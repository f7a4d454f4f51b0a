// Package lib is OpenCL C's library of built-in functions: their names, their
// overloads, and the IR that a call becomes. Each has a row in table.go.
//
// The checker calls [Lookup], which is the only code that reads a name, and
// [Func.Resolve]. Whatever comes later goes by the call's [Identity]. Lowering
// converts the arguments to [Call.Params] and calls [Call.Emit], which inlines
// the function one component at a time.
package lib

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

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
	Op       Op
	Elem     types.Kind // of a conversion's result, or of an image's channels
	Lanes    int        // that are converted, loaded or stored; 1 if the name has no number
	Rounding Rounding
	Saturate bool
	Accuracy Accuracy
	Scope    Scope
	Scan     Scan
	Space    lang.Space // that ToSpace converts to
	Ordered  bool       // it is one of C11's atomics, which are sequentially consistent unless Explicit
	Explicit bool       // its last arguments are the memory's order, and perhaps a scope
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

var roundingSuffixes = [...]string{"", "_rte", "_rtz", "_rtp", "_rtn"}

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
)

// Func is a built-in function with all its overloads.
type Func struct {
	Name string
	Identity
}

// Lookup returns the built-in function with the given name, or nil.
func Lookup(name string) *Func { return functions().named[name] }

// Funcs yields every built-in function, in no order.
func Funcs(yield func(*Func) bool) { maps.Values(functions().named)(yield) }

// Func returns the operation under its first name.
func (op Op) Func() *Func { return functions().first[op] }

// DependsOnTypes reports whether another overload of the function could give
// another result for the same numbers, other than by rounding.
func (f *Func) DependsOnTypes() bool { return table[f.Op].traits&typed != 0 }

// An index finds the functions that the table describes.
type index struct {
	named map[string]*Func
	first [NumOps]*Func
}

var functions = sync.OnceValue(func() *index {
	x := &index{named: make(map[string]*Func, 1024)}
	for op := range NumOps {
		for pattern := range strings.FieldsSeq(table[op].names) {
			x.add("", pattern, Identity{Op: op, Lanes: 1, Ordered: strings.HasSuffix(pattern, explicit)})
		}
	}
	return x
})

// add enters each name that is start and then a pattern. Braces in that hold
// alternatives, as in a shell, and the one taken goes into the identity.
func (x *index) add(start, pattern string, id Identity) {
	plain, rest, varies := strings.Cut(pattern, "{")
	if !varies {
		f := &Func{start + plain, id}
		x.named[f.Name] = f
		x.first[id.Op] = cmp.Or(x.first[id.Op], f)
		return
	}
	alternatives, rest, _ := strings.Cut(rest, "}")
	for word := range strings.SplitSeq(alternatives, ",") {
		x.add(start+plain+word, rest, id.with(word))
	}
}

// with adds the meaning of a word in braces.
func (id Identity) with(word string) Identity {
	switch word {
	case "", "ic", "reduce", "strong", "weak": // these change nothing
	case "_rte", "_rtz", "_rtp", "_rtn":
		id.Rounding = Rounding(slices.Index(roundingSuffixes[:], word))
	case "_sat":
		id.Saturate = true
	case "half_":
		id.Accuracy = HalfAccuracy
	case "native_":
		id.Accuracy = NativeAccuracy
	case "work_group":
		id.Scope = WorkGroup
	case "sub_group":
		id.Scope = SubGroup
	case "scan_inclusive":
		id.Scan = Inclusive
	case "scan_exclusive":
		id.Scan = Exclusive
	case "_explicit":
		id.Explicit = true
	case "global":
		id.Space = lang.Global
	case "local":
		id.Space = lang.Local
	case "private":
		id.Space = lang.Private
	case "f", "h", "i", "ui":
		id.Elem = [...]types.Kind{'f': types.Float, 'h': types.Half, 'i': types.Int, 'u': types.UInt}[word[0]]
	case "2", "3", "4", "8", "16":
		id.Lanes, _ = strconv.Atoi(word)
	default:
		id.Elem = types.Builtin(word).Kind
	}
	return id
}
