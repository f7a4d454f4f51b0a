package front

import (
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/lib"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// SubGroupCalls returns the overloads of the sub-group functions that the source calls,
// whatever the vendor's macros are.
func (r *Reading) SubGroupCalls() (calls []*lib.Call) {
	if r.usual == nil {
		return nil
	}
	for _, c := range lists.Concat(r.usual.Builtins, r.flipped.Builtins) {
		named := func(other *lib.Call) bool { return other.Name == c.Name }
		if c.Scope == lib.SubGroup && lists.Any(r.usual.Builtins, named) && lists.Any(r.flipped.Builtins, named) {
			calls = append(calls, c)
		}
	}
	// The order is part of the text, by which a build is cached.
	slices.SortStableFunc(calls, func(a, b *lib.Call) int {
		return strings.Compare(a.Name+types.List(a.Params), b.Name+types.List(b.Params))
	})
	return calls
}

// SubGroupSize returns the size that a kernel requires, whatever the vendor's macros are.
// It is zero if any will do, as for a kernel that calls no function that could tell.
func (r *Reading) SubGroupSize(kernel string) int {
	if r.usual == nil {
		return 0
	}
	if size := r.usual.requiredSubGroupSize(kernel); size == r.flipped.requiredSubGroupSize(kernel) {
		return size
	}
	return 0
}

func (p *Program) requiredSubGroupSize(kernel string) int {
	for _, k := range p.Kernels {
		if k.Name == kernel && k.SubGroupSize != 0 && usesSubGroups(k, map[*ast.Func]bool{}) {
			return k.SubGroupSize
		}
	}
	return 0
}

func usesSubGroups(fn *ast.Func, seen map[*ast.Func]bool) (uses bool) {
	seen[fn] = true
	ast.Walk(fn.Body, func(e *ast.Expr) {
		switch {
		case e.Op == ast.Builtin && e.Builtin.Scope == lib.SubGroup:
			uses = true
		case e.Op == ast.Call && !seen[e.Func]:
			uses = uses || usesSubGroups(e.Func, seen)
		}
	})
	return uses
}

// SupplyWarps adds the sub-group functions that the source calls, for NVIDIA's driver. No
// macro tells of them, so a source that has a way of its own keeps to that.
func (units Units) SupplyWarps(version int, extensions []string) {
	if !units.Mention("sub_group") {
		return
	}
	calls := units.Read(version, extensions).SubGroupCalls()
	for _, f := range units {
		if len(calls) > 0 && strs.Contains(f.Text, "sub_group") {
			f.Prepend("#ifndef __CLEAT__\n" + commonText + WarpInstructions + WarpFunctions(calls) + "#endif\n")
		}
	}
}
