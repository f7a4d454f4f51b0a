package lib

import (
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// A row's signatures have semicolons between them. Each stands for one overload
// for each kind and length of the generic type. It is the result and then the
// parameters, of which those after a "|" are optional. A word is the name of a
// type, or:
//
//	T  the generic type           S  one component of it
//	G  signed, of the same size   U  unsigned, of the same size
//	I  as many ints               W  components of twice the size
//	R  the result of a comparison
//	N  S, as many as the last argument has
//	M  likewise, unsigned
//	V  S, as many as the name says
//	X  likewise, and a scalar does not stand for them
//	D  the type that the name says
//	A  the first argument, in the address space that the name says
//	C  a colour of the image
//	P  its coordinates as ints    Q  as floats
//
// A "*" in front makes a pointer that is written through, and a "&" one that is
// only read. A word that starts with "@" is an image; see [Call.suits].

// variadic, as the last word, takes any number of scalars, vectors and pointers.
const variadic = "..."

// words returns a signature's words for a number of arguments, if it takes so many.
func (f *Func) words(signature string, count int) (result string, params []string, ok bool) {
	switch {
	case f.Explicit && f.Op == AtomicCompareExchange:
		signature += " int int | int" // one order for success, and one for failure
	case f.Scan == Clustered:
		signature += " uint"
	case f.Explicit:
		signature += " int | int"
	}
	all := strings.Fields(signature)
	result, params = all[0], all[1:]
	least := len(params)
	if bar := slices.Index(params, "|"); bar >= 0 {
		params, least = slices.Delete(params, bar, bar+1), bar
	}
	for len(params) < count && strs.HasSuffix(signature, variadic) {
		lists.Push(&params, variadic)
	}
	return result, params, least <= count && count <= len(params)
}

// admits reports whether arg has the form that a word asks for, if it asks for one.
func (c *Call) admits(word string, arg *types.Type) bool {
	switch word[0] {
	case '*', '&':
		return arg.Kind == types.Pointer
	case '@':
		return arg.Kind == types.Image && c.suits(word, arg)
	case variadic[0]:
		return arg.Lane().IsScalar()
	case 'M':
		return arg.Lanes() != 1 && arg.Lanes() != 3
	case 'X':
		return arg.Lanes() == c.Lanes
	}
	// A scalar for these would leave the sign of a dot product to a guess.
	return arg.Kind == types.Vector || !strs.HasSuffix(word, "char4")
}

// suits reports whether an image is of the sort that a word names.
func (c *Call) suits(word string, image *types.Type) bool {
	holdsColour := !image.IsDepth() || c.Elem == types.Float
	switch word {
	case "@readable":
		return holdsColour && image.Access != lang.WriteOnly
	case "@writable":
		return holdsColour && image.Access != lang.ReadOnly
	case "@sampled":
		return holdsColour && image.Access == lang.ReadOnly && image.Shape != lang.Image1DBuffer
	case "@source":
		return image.Shape == lang.Image2D && image.Access != lang.WriteOnly
	case "@target":
		return image.Shape == lang.Image2D && image.Access != lang.ReadOnly
	case "@2d":
		return image.Shape.Dims() == 2
	case "@3d":
		return image.Shape.Dims() == 3
	case "@array":
		return image.Shape.Layered()
	}
	return word == "@any"
}

// typeOf returns the type that a word stands for.
func (c *Call) typeOf(word string, args []*types.Type) *types.Type {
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
	case "V", "X":
		return types.Vec(c.kind, c.Lanes)
	case "D":
		return types.Vec(c.Elem, c.Lanes)
	case "A":
		return types.PointerTo(args[0].Elem.In(c.Space))
	case "C":
		if args[0].IsDepth() {
			return types.Scalar(c.Elem)
		}
		return types.Vec(c.Elem, 4)
	case "P":
		return args[0].Coordinate(types.Int)
	case "Q":
		return args[0].Coordinate(types.Float)
	}
	return types.Builtin(word)
}
