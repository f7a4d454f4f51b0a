package lib

import (
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// Call is one overload of a function.
type Call struct {
	*Func
	Params []*types.Type
	Result *types.Type
	// Ambiguous is set if no overload was best for every argument, so that a
	// driver's compiler would refuse the call. This one is then the likeliest.
	Ambiguous bool

	kind types.Kind // of the generic type's components
	n    int        // their number
}

// rank orders implicit conversions as C++'s overloading does.
type rank uint8

const (
	exact rank = iota
	promotion
	conversion
	splat    // a scalar for a vector, whatever the components
	mismatch // a pointer to integers of the other signedness: a last resort
	impossible
)

// candidate is an overload that can take the arguments.
type candidate struct {
	Call
	ranks []rank
	cost  int // settles what the ranks leave open
}

// Resolve picks the overload for arguments of the given types.
func (f *Func) Resolve(args []*types.Type) (*Call, error) {
	var found []candidate
	for signature := range strings.SplitSeq(table[f.Op].signatures, ";") {
		found = f.candidates(found, signature, args)
	}
	if len(found) == 0 {
		return nil, errs.Errorf("no matching function for call to '%s' with arguments (%s)", f.Name, types.List(args))
	}
	// One that has no rival wins. Otherwise the cheapest is the likeliest.
	best := &found[0]
	for i := range found {
		c := &found[i]
		c.Ambiguous = c.hasRival(found)
		if best.Ambiguous && !c.Ambiguous || best.Ambiguous == c.Ambiguous && c.cost < best.cost {
			best = c
		}
	}
	call := best.Call // a copy, which lets the others go
	return &call, nil
}

// hasRival reports whether c fails to beat another of the candidates. One that
// needs a mismatch loses to any that needs none.
func (c *candidate) hasRival(all []candidate) bool {
	return lists.Any(all, func(d candidate) bool {
		if mine, theirs := slices.Contains(c.ranks, mismatch), slices.Contains(d.ranks, mismatch); mine != theirs {
			return mine
		}
		return !c.beats(&d) && !slices.Equal(c.Params, d.Params)
	})
}

// beats reports whether c is worse than d for no argument, and better for one.
func (c *candidate) beats(d *candidate) bool {
	for i, r := range c.ranks {
		if r > d.ranks[i] {
			return false
		}
	}
	return !slices.Equal(c.ranks, d.ranks)
}

// candidates appends the overloads of one signature that can take args.
func (f *Func) candidates(found []candidate, signature string, args []*types.Type) []candidate {
	result, params, ok := f.words(signature, len(args))
	if !ok {
		return found
	}
	kinds := table[f.Op].traits
	if f.Scope == WorkGroup {
		kinds &^= narrow // only sub-groups have an extension for these
	}
	n, hasHalf := survey(params, args)
	switch {
	case kinds&anyLength != 0 && kinds&(lane<<n) == 0:
		return found
	case kinds&numbers == concrete:
		kinds = 1 << types.Int // any one will do
	case f.Op == BlockRead || f.Op == BlockWrite:
		kinds = 1 << f.BlockElem()
	case f.IsLegacyArithmetic():
		kinds &= words
	case f.Accuracy != FullAccuracy:
		kinds = single
	case !hasHalf && f.Op != Nan:
		// Half overloads wait for a half argument, as if their extension were off.
		// Only nan has none to wait for.
		kinds &^= 1 << types.Half
	}
	for k := types.Char; k <= types.Double; k++ {
		c := candidate{Call: Call{Func: f, kind: k, n: n}}
		if kinds&(1<<k) != 0 && c.match(params, args) {
			c.Result = c.typeOf(result, args)
			found = append(found, c)
		}
	}
	return found
}

// IsLegacyArithmetic reports whether f is atomic_add or one of its kin, which has no
// floating overloads though its form in C11 has.
func (f *Func) IsLegacyArithmetic() bool {
	_, hasFloating := table[f.Op].emitter.(byObject)
	return hasFloating && !f.Ordered
}

// survey returns the length of the generic type, which the first vector among
// the arguments decides, and whether any argument is made of halves.
func survey(params []string, args []*types.Type) (n int, hasHalf bool) {
	n = 1
	for i, t := range args {
		if t.Kind == types.Pointer {
			t = t.Elem
		}
		hasHalf = hasHalf || t.Lane() == types.Half
		if w := strings.TrimLeft(params[i], "*&"); n == 1 && len(w) == 1 && strs.Contains("TGUI", w) {
			n = t.Lanes()
		}
	}
	return n, hasHalf
}

// match fills in c's parameters, and reports whether it can take args.
func (c *candidate) match(params []string, args []*types.Type) bool {
	c.Params, c.ranks = make([]*types.Type, len(args)), make([]rank, len(args))
	for i, arg := range args {
		param, r := c.pass(params[i], arg, args)
		if r == impossible {
			return false
		}
		c.Params[i], c.ranks[i] = param, r
		if r == splat {
			r = scalarRank(arg.Kind, param.Kind)
		}
		c.cost += [...]int{exact: 0, promotion: 1, conversion: 4, mismatch: 1000}[r] + loss(arg.Lane(), param.Lane())
	}
	// A pointer of the wrong type is no ground for making vectors of scalars.
	return !slices.Contains(c.ranks, splat) || !slices.Contains(c.ranks, mismatch)
}

// pass returns the type to which arg is converted for the parameter word.
func (c *candidate) pass(word string, arg *types.Type, args []*types.Type) (*types.Type, rank) {
	switch {
	case !c.admits(word, arg):
		return nil, impossible
	case word == variadic && arg.Kind == types.Bool:
		return types.Scalar(types.Int), promotion
	case word == variadic || word[0] == '@':
		return arg.Plain(), exact
	case word[0] == '*' || word[0] == '&':
		return arg.Plain(), pointeeRank(arg.Elem, c.typeOf(word[1:], args), word[0] == '*')
	}
	want := c.typeOf(word, args)
	switch from, to := arg.Kind, want.Lane(); {
	case arg.Plain() == want:
		return want, exact
	case to == types.Sampler && from.IsInteger():
		return types.Scalar(types.Int), conversion
	case to == types.Event && from.IsInteger():
		return types.Scalar(types.ULong), conversion
	case !from.IsArithmetic() || !to.IsArithmetic():
		return nil, impossible
	case want.Kind == types.Vector:
		return want.Elem, splat // the emitter copies it to each component
	default:
		return want, scalarRank(from, to)
	}
}

func scalarRank(from, to types.Kind) rank {
	switch {
	case from == to:
		return exact
	case from < types.Int && to == types.Int, from.IsFloat() && to > from:
		return promotion
	}
	return conversion
}

func pointeeRank(have, want *types.Type, written bool) rank {
	switch {
	case written && (have.Space == lang.Constant || have.Qual&types.Const != 0):
		return impossible
	case have.Plain() == want || want.Kind == types.Void:
		return exact
	case have.Lane().IsInteger() && want.Lane().IsInteger() && have.Lanes() == want.Lanes() && have.Size() == want.Size():
		return mismatch
	}
	return impossible
}

// loss weighs what a conversion throws away, so that an ambiguous call is done
// in the type that C's arithmetic would use.
func loss(from, to types.Kind) int {
	switch {
	case !from.IsArithmetic() || !to.IsArithmetic():
		return 0
	case from.IsFloat() && !to.IsFloat():
		return 64
	case to < from:
		return 8
	}
	return 0
}
