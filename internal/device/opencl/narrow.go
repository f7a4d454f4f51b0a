package opencl

import (
	"errors"

	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// The front end lays types out for addresses of 64 bits. This file finds their
// layouts on a narrow device, whose addresses have 32, and refuses a kernel where
// it cannot.

var errNarrowModule = errs.Errorf("%w: the module is for addresses of 64 bits, and the device's have 32", errors.ErrUnsupported)

// narrowMacros give a source the integer types of a narrow device.
const narrowMacros = `#define size_t uint
#define uintptr_t uint
#define ptrdiff_t int
#define intptr_t int
#define atomic_size_t atomic_uint
#define atomic_uintptr_t atomic_uint
#define atomic_ptrdiff_t atomic_int
#define atomic_intptr_t atomic_int
#define get_global_id(d) ((uint)get_global_id(d))
#define get_global_size(d) ((uint)get_global_size(d))
#define get_global_offset(d) ((uint)get_global_offset(d))
#define get_local_id(d) ((uint)get_local_id(d))
#define get_local_size(d) ((uint)get_local_size(d))
#define get_group_id(d) ((uint)get_group_id(d))
#define get_num_groups(d) ((uint)get_num_groups(d))
`

// signatures returns the parameters of a source's kernels, as the device lays them
// out. A type that cannot be told is Unknown.
func (d *Device) signatures(units front.Units, opts *lang.Options) lang.Signatures {
	if !d.narrow {
		return units.Read(d.version, d.Info().Extensions).Signatures()
	}
	read := func(macros string) lang.Signatures {
		bare := *opts
		bare.Defines = nil // they are in the text
		again, err := front.FlattenUnits(units.Join(func(f *front.Flat) string { return macros + f.Sealed(seal) }), &bare, nil)
		if err != nil {
			return nil
		}
		return again.Read(d.version, d.Info().Extensions).Signatures()
	}
	// No macro can narrow a pointer. So a type is not known if it holds one, or if it
	// changes with sizeof, which may be measuring one.
	all := read(narrowMacros)
	skewed := all
	if units.Mention("sizeof") {
		skewed = read(narrowMacros + "#define sizeof 2 * sizeof\n")
	}
	for name, params := range all {
		for i, p := range params {
			steady := len(skewed[name]) == len(params) && p.Type.Equal(skewed[name][i].Type)
			if !steady || holdsPointer(pointee(p.Type)) {
				params[i].Type = &lang.Type{Kind: lang.Unknown}
			}
		}
	}
	return all
}

// pointee returns what a pointer points to, and any other type as it is.
func pointee(t *lang.Type) *lang.Type {
	if t.Kind == lang.Pointer {
		return t.Elem
	}
	return t
}

// holdsPointer visits each record's fields once, which nesting could otherwise multiply.
func holdsPointer(t *lang.Type) bool {
	seen := map[*lang.Type]bool{}
	var holds func(*lang.Type) bool
	holds = func(t *lang.Type) bool {
		if t == nil || seen[t] {
			return false
		}
		seen[t] = true
		return t.Kind == lang.Pointer || holds(t.Elem) || lists.Any(t.Fields, func(f lang.Field) bool { return holds(f.Type) })
	}
	return holds(t)
}

// checkNarrow refuses a kernel with a parameter whose layout is not known. Elsewhere
// that goes unchecked, but here a Go type that suits other devices may well be wrong.
func checkNarrow(params []lang.Param) error {
	for _, p := range params {
		if vague(p.Type) {
			return errs.Errorf("%w: the device's addresses have 32 bits, and the layout of parameter %s may depend on that; "+
				"declare its type without pointers, sizeof or a vendor's macros, or as global void*", errors.ErrUnsupported, p.Name)
		}
	}
	return nil
}
