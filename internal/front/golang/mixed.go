package golang

import (
	"go/types"
	"slices"

	"github.com/cleat-go/cleat/internal/front/golang/code"
)

// One variable may point to an argument at one time and to a local array at another, which
// no pointer of OpenCL C 1.2 can. A kernel that has such a variable is translated again with
// mixed bases: a pointer for each address space, and a number that says which one counts.
// Where that number is constant, as it mostly is, the device's compiler drops the rest.

// spaces are in the order of a mixed base's parts. The number comes after them.
var spaces = []*space{private, global, local, readOnly}

func (k *kernel) newMixedBase(name string, elem types.Type) value {
	v := value{typ: elem, mixed: true}
	for _, s := range spaces {
		address := k.newAddress(name, elem)
		address.points.space = s
		v.parts = append(v.parts, address)
	}
	v.parts = append(v.parts, k.newData(name, name+"_space", runeType))
	return v
}

// addresses returns the C pointers that a stable base of plain data may be.
func addresses(base value) []spot {
	if !base.mixed {
		return []spot{{value: base}}
	}
	var list []spot
	for i := range spaces {
		list = append(list, spot{base.parts[len(spaces)].c + " == " + itoa(int64(i)), base.parts[i]})
	}
	return list
}

// assignBase assigns to a variable that holds a base of plain data. With recast, that
// points to another type.
func (k *kernel) assignBase(to, from value, recast bool) {
	if !to.mixed {
		k.assignAddress(to, from, recast)
		return
	}
	// What is not mixed is nil, or lies in one space that is known by now.
	var number value
	if from.mixed {
		number = from.parts[len(spaces)]
	} else {
		number = intValue(int64(slices.Index(spaces, spaceOf(from.points))))
	}
	for i, s := range spaces {
		switch {
		case from.mixed:
			k.assignAddress(to.parts[i], from.parts[i], recast)
		case spaceOf(from.points) == s:
			k.assignAddress(to.parts[i], from, recast)
		default:
			k.assignAddress(to.parts[i], k.nilBase(to.typ), false)
		}
	}
	k.assign(to.parts[len(spaces)], number)
}

// relate returns a comparison of two stable bases of plain data. C refuses one across
// address spaces, so it is false for those that cannot overlap.
func (k *kernel) relate(a, b value, comparison func(p, q string) string) value {
	out := k.copyOf("related", boolValue(false))
	for _, p := range addresses(a) {
		for _, q := range addresses(b) {
			k.when(both(p.when, q.when), func() {
				s := k.emit(code.Define, out.c, "")
				k.afterFlow(func() {
					if mayOverlap(p.points, q.points) {
						s.Text = out.c + " = " + comparison(p.c, q.c) + ";"
					}
				})
			})
		}
	}
	return out.frozen()
}
