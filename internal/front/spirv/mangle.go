package spirv

import (
	"strconv"
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// Clang names an overloaded function as the Itanium C++ ABI does:
// _Z5fractDv4_fPU3AS1S_ is fract(float4, global float4 *). The name is all that
// tells the signs of a built-in function's integers and, now that LLVM's
// pointers have no types, what its pointers point to.

// maxMangled is far above the length of any built-in function's name. It bounds
// the recursion.
const maxMangled = 512

// demangle splits a symbol into the function's name and the code for its
// parameters. A symbol that is not mangled is all name.
func demangle(symbol string) (name, params string) {
	rest, ok := strs.CutPrefix(symbol, "_Z")
	d := demangler{rest: rest}
	if name = d.name(); !ok || name == "" {
		return symbol, ""
	}
	return name, d.rest
}

// demangleParams returns the types that a code stands for, without qualifiers or
// address spaces. An image has only its Kind.
func demangleParams(code string) (params []*types.Type, ok bool) {
	if code == "" || len(code) > maxMangled {
		return nil, false
	}
	for d := (demangler{rest: code}); d.rest != "" && code != "v"; {
		t := d.typ()
		if t == nil {
			return nil, false
		}
		lists.Push(&params, t)
	}
	return params, true
}

type demangler struct {
	rest string
	seen []*types.Type // what the substitutions S_, S0_, S1_ and so on repeat
}

// letters gives the codes of the simple types. None starts with another.
var letters = [...][]string{
	types.Void: {"v"}, types.Bool: {"b"}, types.Char: {"c", "a"}, types.UChar: {"h"}, types.Short: {"s"}, types.UShort: {"t"},
	types.Int: {"i"}, types.UInt: {"j"}, types.Long: {"l", "x"}, types.ULong: {"m", "y"},
	types.Half: {"Dh", "DF16_"}, types.Float: {"f"}, types.Double: {"d"},
}

//go:noinline
func (d *demangler) accept(prefix string) (ok bool) {
	d.rest, ok = strs.CutPrefix(d.rest, prefix)
	return ok
}

// number reads decimal digits. It gives 0 if there are none.
func (d *demangler) number() int {
	rest := strings.TrimLeft(d.rest, "0123456789")
	n, _ := strconv.ParseInt(d.rest[:len(d.rest)-len(rest)], 10, 32)
	d.rest = rest
	return int(n)
}

// name reads a length and that many bytes. It gives "" if they are not there.
func (d *demangler) name() (name string) {
	if n := d.number(); n <= len(d.rest) {
		name, d.rest = d.rest[:n], d.rest[n:]
	}
	return name
}

// typ reads a type. It gives nil for one that no built-in function takes.
func (d *demangler) typ() *types.Type {
	for k := range letters {
		if lists.Any(letters[k], d.accept) {
			return types.Scalar(types.Kind(k))
		}
	}
	if d.accept("S") {
		return d.substitution()
	}
	t := d.compound()
	lists.Push(&d.seen, t)
	return t
}

func (d *demangler) substitution() *types.Type {
	digits, rest, closed := strings.Cut(d.rest, "_")
	index := uint64(0)
	if digits != "" {
		n, err := strconv.ParseUint(digits, 36, 16)
		index, closed = n+1, closed && err == nil
	}
	if !closed || index >= uint64(len(d.seen)) {
		return nil
	}
	d.rest = rest
	return d.seen[index]
}

// compound reads a type that a substitution can repeat.
func (d *demangler) compound() *types.Type {
	switch {
	case d.accept("U7_Atomic"), d.qualifiers():
		return d.typ()
	case d.accept("P"):
		if elem := d.typ(); elem != nil {
			return types.PointerTo(elem)
		}
		return nil
	case d.accept("Dv"):
		return d.vector()
	}
	switch name := d.name(); {
	case strs.HasPrefix(name, "ocl_image"):
		return &types.Type{Kind: types.Image}
	case name == "ocl_sampler":
		return types.Scalar(types.Sampler)
	case name == "ocl_event":
		return types.Scalar(types.Event)
	case name == "memory_order" || name == "memory_scope":
		return types.Scalar(types.Int)
	}
	return nil
}

// qualifiers skips an address space, restrict, volatile and const, which count
// as one for substitutions. It reports whether there were any.
func (d *demangler) qualifiers() bool {
	before := d.rest
	if d.accept("U") {
		d.name()
	}
	d.rest = strings.TrimLeft(d.rest, "rVK")
	return d.rest != before
}

func (d *demangler) vector() *types.Type {
	lanes := d.number()
	if !d.accept("_") || !types.ValidLanes(lanes) {
		return nil
	}
	elem := d.typ()
	if elem == nil || !elem.Kind.IsArithmetic() || elem.Kind == types.Bool {
		return nil
	}
	return types.Vec(elem.Kind, lanes)
}
