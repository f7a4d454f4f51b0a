package golang

import (
	"go/types"
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/front/golang/code"
)

// The functions of sub-groups, in C. Not all of a sub-group need call these, which matters
// because an item that has panicked may leave a loop alone.
var (
	subGroupQueries = map[string]string{
		"Item.SubGroup": "get_sub_group_id()", "Item.Lane": "get_sub_group_local_id()", "Item.Lanes": "get_sub_group_size()",
	}
	subGroupCollectives = map[string]string{
		"Item.Ballot":    "as_ulong(sub_group_ballot($2).xy)",
		"Shuffle":        "sub_group_shuffle($2, (uint)$3 % get_sub_group_size())",
		"SubGroupSum":    "sub_group_non_uniform_reduce_add($2)",
		"SubGroupPrefix": "sub_group_non_uniform_scan_exclusive_add($2)",
	}
)

// allLanesHere is the test that makes a call by a part of a sub-group a fault, as it is in Go.
const allLanesHere = "(sub_group_ballot_bit_count(sub_group_ballot(1)) == get_sub_group_size())"

func init() {
	for name, c := range subGroupQueries {
		intrinsics[kernPath+"."+name] = formula(c)
	}
	for name, c := range subGroupCollectives {
		intrinsics[kernPath+"."+name] = collective(formula(c))
	}
}

// subGroupNames returns the functions of those formulas. Each may differ within a group.
func subGroupNames() (names []string) {
	for _, formulas := range []map[string]string{subGroupQueries, subGroupCollectives} {
		for _, c := range formulas {
			names = slices.AppendSeq(names, code.Names(c))
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return !strings.Contains(name, "sub_group") })
}

// collective computes a result where the call stands. As part of a later expression, it
// might be computed by only some of the items.
func collective(compute intrinsic) intrinsic {
	return func(k *kernel, results *types.Tuple, args []value) []value {
		k.check(k.stable(expression(boolType, allLanesHere)), "lanes", intValue(0), intValue(0))
		args, x := slices.Clone(args), args[1]
		args[1] = expression(x.typ, "(("+k.ctype(x.typ)+")"+x.c+")") // its type chooses the overload
		return []value{k.stable(compute(k, results, args)[0])}
	}
}
