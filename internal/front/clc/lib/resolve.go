package lib

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
)

// form is a family of overloads, one for each kind and vector length of a
// generic type. Its signature is the result and then the parameters, of which
// those after a "|" are optional. A word is the name of a type, or:
//
//	T  the generic type           S  one component of it
//	G  signed, of the same size   U  unsigned, of the same size
//	I  as many ints               W  components of twice the size
//	R  the result of a comparison
//	N  S, as many as the last argument has
//	M  likewise, unsigned
//	=  the argument's own type; as a result, the first argument's
//
// A "*" in front makes a pointer that is written through, and a "&" one that is
// only read.
type form struct {
	sig   string
	kinds kindSet // none if the signature has no generic type
	lanes laneSet // none for every length
	emit  emitter
}

type kindSet uint32

const (
	ints32   kindSet = 1<<types.Int | 1<<types.UInt
	ints64   kindSet = 1<<types.Long | 1<<types.ULong
	narrow   kindSet = 1<<types.Char | 1<<types.UChar | 1<<types.Short | 1<<types.UShort
	integers         = narrow | ints32 | ints64
	single   kindSet = 1 << types.Float
	floats           = 1<<types.Half | single | 1<<types.Double
	numbers          = integers | floats
	concrete kindSet = 0
)

type laneSet uint32

const scalarOnly laneSet = 1 << 1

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
	forms := f.forms
	if f.derive != nil {
		forms = f.derive(args)
	}
	var found []candidate
	for i := range forms {
		found = forms[i].candidates(found, args)
	}
	if len(found) == 0 {
		names := make([]string, len(args))
		for i, a := range args {
			names[i] = a.String()
		}
		return nil, fmt.Errorf("no matching function for call to '%s' with arguments (%s)", f.name, strings.Join(names, ", "))
	}
	slices.SortStableFunc(found, func(a, b candidate) int { return a.cost - b.cost })
	unrivalled := slices.IndexFunc(found, func(c candidate) bool { return !c.hasRival(found) })
	best := found[max(unrivalled, 0)]
	best.Name, best.Ambiguous = f.name, unrivalled < 0
	return &best.Call, nil
}

// hasRival reports whether c fails to beat another of the candidates. One that
// needs a mismatch loses to any that needs none.
func (c *candidate) hasRival(all []candidate) bool {
	return slices.ContainsFunc(all, func(d candidate) bool {
		if mine, theirs := slices.Contains(c.ranks, mismatch), slices.Contains(d.ranks, mismatch); mine != theirs {
			return mine
		}
		return !c.beats(&d) && !slices.Equal(c.Params, d.Params)
	})
}

// DependsOnTypes reports whether another overload of the function could give
// another result for the same numbers, other than by rounding.
func (c *Call) DependsOnTypes() bool {
	switch c.Name {
	case "add_sat", "sub_sat", "mad_sat", "mul_hi", "mad_hi", "rotate", "upsample", "clz", "ctz", "popcount",
		"any", "all", "bitselect", "nextafter", "nan", "shuffle", "shuffle2":
		return true
	}
	return strings.HasPrefix(c.Name, "read_image")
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

// candidates appends those of f's overloads that can take args.
func (f *form) candidates(found []candidate, args []*types.Type) []candidate {
	words := strings.Fields(f.sig)
	least := len(words) - 1
	if i := slices.Index(words, "|"); i >= 0 {
		words, least = slices.Delete(words, i, i+1), i-1
	}
	if len(args) < least || len(args) >= len(words) {
		return found
	}
	n, hasHalf := survey(words[1:], args)
	if f.lanes != 0 && f.lanes&(1<<n) == 0 {
		return found
	}
	// Half overloads wait for a half argument, as if their extension were off,
	// unless they are all that the form has.
	kinds := f.kinds
	if !hasHalf && kinds != 1<<types.Half {
		kinds &^= 1 << types.Half
	}
	if f.kinds == concrete {
		kinds = 1 << types.Int
	}
	for k := types.Char; k <= types.Double; k++ {
		if kinds&(1<<k) == 0 {
			continue
		}
		if c := (candidate{Call: Call{emit: f.emit, kind: k, n: n}}); c.match(words, args) {
			found = append(found, c)
		}
	}
	return found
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
		if w := strings.TrimLeft(params[i], "*&"); n == 1 && len(w) == 1 && strings.Contains("TGUI", w) {
			n = t.Lanes()
		}
	}
	return n, hasHalf
}

// match fills in c's signature, and reports whether it can take args.
func (c *candidate) match(words []string, args []*types.Type) bool {
	c.Params, c.ranks = make([]*types.Type, len(args)), make([]rank, len(args))
	for i, arg := range args {
		param, r := c.pass(words[i+1], arg, args)
		if r == impossible {
			return false
		}
		c.Params[i], c.ranks[i] = param, r
		if r == splat {
			r = scalarRank(arg.Kind, param.Kind)
		}
		c.cost += [...]int{exact: 0, promotion: 1, conversion: 4, mismatch: 1000}[r] + loss(arg.Lane(), param.Lane())
	}
	c.Result = c.typeOf(words[0], args)
	// A pointer of the wrong type is no ground for making vectors of scalars.
	return !slices.Contains(c.ranks, splat) || !slices.Contains(c.ranks, mismatch)
}

// pass returns the type to which arg is converted for the parameter word.
func (c *candidate) pass(word string, arg *types.Type, args []*types.Type) (*types.Type, rank) {
	switch word[0] {
	case '=':
		return arg.Plain(), exact
	case 'M':
		if lanes := arg.Lanes(); lanes == 1 || lanes == 3 {
			return nil, impossible
		}
	case '*', '&':
		if arg.Kind != types.Pointer {
			return nil, impossible
		}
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

// typeOf returns the type that a word of a signature stands for.
func (c *candidate) typeOf(word string, args []*types.Type) *types.Type {
	switch word {
	case "T":
		return types.Vec(c.kind, c.n)
	case "S":
		return types.Scalar(c.kind)
	case "G":
		return types.Vec(c.kind.Signed(), c.n)
	case "U":
		return types.Vec(c.kind.Unsigned(), c.n)
	case "I":
		return types.Vec(types.Int, c.n)
	case "W":
		return types.Vec(c.kind+2, c.n)
	case "R":
		if c.n == 1 {
			return types.Scalar(types.Int)
		}
		return types.Vec(c.kind.Signed(), c.n)
	case "N":
		return types.Vec(c.kind, args[len(args)-1].Lanes())
	case "M":
		return types.Vec(c.kind.Unsigned(), args[len(args)-1].Lanes())
	case "=":
		return args[0].Plain()
	}
	if word[0] == 'S' { // a vector of a fixed length, such as S4
		n, _ := strconv.Atoi(word[1:])
		return types.Vec(c.kind, n)
	}
	for s := lang.Private; word[0] == '*' && s < lang.Generic; s++ {
		if word[1:] == s.String() { // the first argument, moved to that space
			return types.PointerTo(args[0].Elem.In(s))
		}
	}
	return typeNamed(word)
}

// typeNamed returns the scalar or vector type with the given name, or nil.
func typeNamed(name string) *types.Type {
	base, n := cutLanes(name)
	for k := types.Void; k <= types.Event && n > 0; k++ {
		if t := types.Vec(k, n); k.String() == base && t.Kind != types.Invalid {
			return t
		}
	}
	return nil
}

// cutLanes splits the vector length off the end of a name. It is 1 if there is
// none, and 0 if it is no valid length.
func cutLanes(name string) (base string, n int) {
	base = strings.TrimRight(name, "0123456789")
	if base == name {
		return base, 1
	}
	n, _ = strconv.Atoi(name[len(base):])
	if !types.ValidLanes(n) || name[len(base)] == '0' {
		return base, 0
	}
	return base, n
}
