package front

import (
	"fmt"
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/lib"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// This file writes the sub-group functions for NVIDIA's driver, which lacks them. A
// sub-group is a warp there, and four instructions of PTX 6.2 give all the rest.

// WarpSize is the size of those sub-groups.
const WarpSize = 32

// WarpInstructions defines what [WarpFunctions] builds on. A mask has the lanes that call.
const WarpInstructions = `__cleat_own uint __cleat_here(void) { uint __r; __asm__ volatile("activemask.b32 %0;" : "=r"(__r)); return __r; }
__cleat_own uint __cleat_shfl(uint __m, uint __x, uint __l) { uint __r; __asm__ volatile("shfl.sync.idx.b32 %0, %1, %2, 31, %3;" : "=r"(__r) : "r"(__x), "r"(__l), "r"(__m)); return __r; }
__cleat_own uint __cleat_vote(uint __m, uint __x) { uint __r; __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }" : "=r"(__r) : "r"(__x), "r"(__m)); return __r; }
__cleat_own void __cleat_sync(uint __m) { __asm__ volatile("bar.warp.sync %0;" : : "r"(__m) : "memory"); }
`

// In these macros __m is the mask, __l the caller's lane and __t the type of the first
// argument. A fold combines the lanes from lo up to hi: in a whole warp by steps, and
// otherwise one by one.
const warpMacros = `#define __cleat_items (uint)(get_local_size(0) * get_local_size(1) * get_local_size(2))
#define __cleat_index (uint)((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0))
#define __cleat_size min(__cleat_items - (__cleat_index & ~31u), 32u)
#define __cleat_first(bits) (31 - clz((bits) & -(bits)))
#define __cleat_from(x, lane) ({ uint __f = (lane) & 31; union { uint __w[(sizeof(x) + 3) / 4]; __t __v; } __u = {{0}}; __u.__v = x; \
for (uint __i = 0; __i < sizeof __u / 4; __i++) __u.__w[__i] = __cleat_shfl(__m, __u.__w[__i], __f); __u.__v; })
#define __cleat_reduce(op, n) for (uint __d = (n) / 2; __d > 0; __d /= 2) { __y = __cleat_from(__x, __l ^ __d); __x = op; }
#define __cleat_scan(op) for (uint __d = 1; __d < 32; __d *= 2) { __y = __cleat_from(__x, __l - __d); if (__l >= __d) __x = op; }
#define __cleat_fold(op, none, lo, hi, steps) ({ __t __x = __a, __y; if (__m == ~0u) { steps } else { __x = none; \
for (uint __r = __m; __r; __r &= __r - 1) { uint __k = __cleat_first(__r); __y = __cleat_from(__a, __k); if (__k >= (lo) && __k < (hi)) __x = op; } } __x; })
`

// WarpFunctions returns definitions of the calls, and macros that lead to them. It
// leaves out those on images and halves, for which the driver has no way.
func WarpFunctions(calls []*lib.Call) string {
	text, macros := warpMacros, ""
	for _, c := range calls {
		params := make([]string, len(c.Params))
		for i, p := range c.Params {
			params[i] = fmt.Sprintf("%v __%c", p, 'a'+i)
		}
		header := fmt.Sprintf("__cleat_own %v __cleat_%s(%s) {", c.Result, c.Name, strings.Join(params, ", "))
		if strs.Contains(text, header) || strs.Contains(header, "image") || strs.Contains(header, "half") {
			continue
		}
		mask := "__cleat_here()"
		if c.NeedsAll() || !c.Meets() { // which waits for those that lag
			mask = "~0u >> (32 - __cleat_size)"
		}
		if len(c.Params) > 0 {
			header += fmt.Sprintf(" typedef %v __t;", c.Params[0])
		}
		text += fmt.Sprintf("%s uint __l = __cleat_index & 31, __m = %s; %s; }\n", header, mask, warpBody(c))
		macros += fmt.Sprintf("#undef %s\n#define %[1]s __cleat_%[1]s\n", c.Name)
	}
	return text + macros
}

func warpBody(c *lib.Call) string {
	switch c.Op {
	case lib.GroupBarrier:
		return "mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); __cleat_sync(__m)"
	case lib.BlockRead:
		return fmt.Sprintf("%v __r; for (uint __i = 0; __i < %d; __i++) ((%v *)&__r)[__i] = __a[__l + 32 * __i]; return __r", c.Result, c.Lanes, c.BlockElem())
	case lib.BlockWrite:
		return fmt.Sprintf("for (uint __i = 0; __i < %d; __i++) __a[__l + 32 * __i] = ((%v *)&__b)[__i]", c.Lanes, c.BlockElem())
	case lib.IntelShuffleUp:
		return "__a = __cleat_from(__a, __l - __c); __b = __cleat_from(__b, __l - __c); return __c > __l ? __a : __b"
	case lib.IntelShuffleDown:
		return "__a = __cleat_from(__a, __l + __c); __b = __cleat_from(__b, __l + __c); return __l + __c < 32 ? __a : __b"
	case lib.GroupBoth, lib.GroupEither, lib.GroupParity:
		return "__a = __a != 0; return 1 & " + warpFold(c)
	}
	if result := warpResult(c); result != "" {
		return "return " + result
	}
	return "return " + warpFold(c)
}

// warpResult returns the expression for a function that is no fold, or else "".
func warpResult(c *lib.Call) string {
	switch c.Op {
	case lib.SubGroupSize:
		return "__cleat_size"
	case lib.MaxSubGroupSize:
		return "32"
	case lib.SubGroupLocalID:
		return "__l"
	case lib.SubGroupID:
		return "__cleat_index / 32"
	case lib.NumSubGroups, lib.EnqueuedNumSubGroups: // the driver's groups are uniform
		return "(__cleat_items + 31) / 32"
	case lib.EqualMask:
		return "(uint4)(1u << __l, 0, 0, 0)"
	case lib.AtLeastMask:
		return "(uint4)(~0u << __l, 0, 0, 0)"
	case lib.AboveMask:
		return "(uint4)(~1u << __l, 0, 0, 0)"
	case lib.AtMostMask:
		return "(uint4)(~(~1u << __l), 0, 0, 0)"
	case lib.BelowMask:
		return "(uint4)(~(~0u << __l), 0, 0, 0)"
	case lib.GroupAll:
		return "!__cleat_vote(__m, !__a)"
	case lib.GroupAny:
		return "!!__cleat_vote(__m, __a)"
	case lib.AllEqual:
		return "!__cleat_vote(__m, __a != __cleat_from(__a, __cleat_first(__m)))"
	case lib.Elect:
		return "__l == __cleat_first(__m)"
	case lib.Ballot:
		return "(uint4)(__cleat_vote(__m, __a), 0, 0, 0)"
	case lib.BallotOwnBit:
		return "__a.x >> __l & 1"
	case lib.BallotBit:
		return "__a.x >> __b & 1"
	case lib.BallotCount:
		return "popcount(__a.x" + [...]string{lib.Reduce: "", lib.Inclusive: " & ~(~1u << __l)", lib.Exclusive: " & ~(~0u << __l)"}[c.Scan] + ")"
	case lib.BallotLowest:
		return "__cleat_first(__a.x)"
	case lib.BallotHighest:
		return "31 - clz(__a.x)"
	case lib.SubGroupBroadcast, lib.LaneShuffle, lib.IntelShuffle:
		return "__cleat_from(__a, __b)"
	case lib.BroadcastFirst:
		return "__cleat_from(__a, __cleat_first(__m))"
	case lib.LaneShuffleXor, lib.IntelShuffleXor:
		return "__cleat_from(__a, __l ^ __b)"
	case lib.LaneRotate:
		if c.Scan == lib.Clustered {
			return "__cleat_from(__a, (__l & -__c) | ((__l + __b) & (__c - 1)))"
		}
		return "__cleat_from(__a, __l + __b)"
	case lib.LaneShuffleUp:
		return "__cleat_from(__a, __l - __b)"
	case lib.LaneShuffleDown:
		return "__cleat_from(__a, __l + __b)"
	}
	return ""
}

// warpFold returns the expression for a reduction or a scan.
func warpFold(c *lib.Call) string {
	kind := c.Result.Kind
	prefix, least, greatest := "", "0", "~0ul"
	switch {
	case kind.IsFloat():
		prefix, least, greatest = "f", "-INFINITY", "INFINITY"
	case kind.IsSigned():
		greatest = fmt.Sprintf("(LONG_MAX >> %d)", 64-8*kind.Size())
		least = "~" + greatest
	}
	op, none := "__x + __y", "0"
	switch c.Op {
	case lib.GroupMul:
		op, none = "__x * __y", "1"
	case lib.GroupMin:
		op, none = prefix+"min(__x, __y)", greatest
	case lib.GroupMax:
		op, none = prefix+"max(__x, __y)", least
	case lib.GroupAnd, lib.GroupBoth:
		op, none = "__x & __y", "~0ul"
	case lib.GroupOr, lib.GroupEither:
		op = "__x | __y"
	case lib.GroupXor, lib.GroupParity:
		op = "__x ^ __y"
	}
	span := [...]string{
		lib.Reduce:    "0, 32, __cleat_reduce(%[1]s, 32)",
		lib.Clustered: "__l & -__b, (__l & -__b) + __b, __cleat_reduce(%[1]s, __b)",
		lib.Inclusive: "0, __l + 1, __cleat_scan(%[1]s)",
		lib.Exclusive: "0, __l, __cleat_scan(%[1]s) __x = __cleat_from(__x, __l - 1); if (__l == 0) __x = %[2]s;",
	}[c.Scan]
	return fmt.Sprintf("__cleat_fold(%[1]s, %[2]s, "+span+")", op, fmt.Sprintf("(%v)%s", types.Scalar(kind), none))
}
