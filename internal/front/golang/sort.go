package golang

import (
	"go/token"
	"go/types"
)

// Package slices sorts by recursion. Its own insertion sort and heapsort, which it uses for
// short slices and as a last resort, need none, so they stand in. Should a release of Go
// rename them, sorting is refused as any recursion is.

// sorts has, for each recursive function, the ending of its stand-ins' names.
var sorts = map[string]string{
	"slices.pdqsortOrdered": "Ordered", // (data, a, b, limit)
	"slices.pdqsortCmpFunc": "CmpFunc", // (data, a, b, limit, cmp)
	"slices.stableCmpFunc":  "CmpFunc", // (data, n, cmp)
}

// maxInsertion is the length up to which package slices sorts by insertion.
const maxInsertion = 12

// sortInstead translates a call of one of sorts, and reports whether fn is one.
func (k *kernel) sortInstead(fn *types.Func, typeArgs []types.Type, args []value) bool {
	ending, ok := sorts[intrinsicName(fn)]
	insertion, _ := fn.Pkg().Scope().Lookup("insertionSort" + ending).(*types.Func)
	heap, _ := fn.Pkg().Scope().Lookup("heapSort" + ending).(*types.Func)
	stable := fn.Name() == "stableCmpFunc"
	if !ok || insertion == nil || heap == nil && !stable {
		return false
	}
	by := func(sort *types.Func, args []value) func() {
		return func() { k.callDeclared(sort, sort.Signature(), typeArgs, args) }
	}
	if stable {
		by(insertion, []value{args[0], intValue(0), args[1], args[2]})()
		return true
	}
	args = append(args[:3:3], args[4:]...)
	short := k.binary(token.LEQ, k.binary(token.SUB, args[2], args[1]), intValue(maxInsertion))
	k.decide(short, by(insertion, args), by(heap, args))
	return true
}
