package cleattest

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/cleat-go/cleat"
)

// A Tolerance is how far a number may be from the one wanted. Of several, it
// must be within one. With none it must be equal. In any case a NaN matches
// only a NaN, an infinity only itself, and 0 matches -0.
type Tolerance struct {
	ulp uint64
	abs float64
}

// ULP allows n units in the last place: steps from one value of the number's
// type to the next. For an integer a step is 1.
func ULP(n uint64) Tolerance { return Tolerance{ulp: n} }

// Abs allows a difference of at most bound. Use it beside [ULP] where results
// cancel to near zero.
func Abs(bound float64) Tolerance { return Tolerance{abs: bound} }

// A distance is how far apart two numbers are.
type distance Tolerance

// unlike is the distance between values that no tolerance joins.
var unlike = distance{math.MaxUint64, math.Inf(1)}

func (d distance) within(tolerances []Tolerance) bool {
	return d.ulp == 0 || d != unlike && slices.ContainsFunc(tolerances, func(t Tolerance) bool { return d.ulp <= t.ulp || d.abs <= t.abs })
}

func (d distance) String() string {
	switch {
	case d == unlike:
		return ""
	case float64(d.ulp) == d.abs:
		return fmt.Sprintf(" (off by %d)", d.ulp)
	}
	return fmt.Sprintf(" (off by %.3g, %d ULP)", d.abs, d.ulp)
}

func describe(tolerances []Tolerance) string {
	var bounds []string
	for _, t := range tolerances {
		if t.ulp != 0 {
			bounds = append(bounds, fmt.Sprintf("%d ULP", t.ulp))
		} else if t.abs != 0 {
			bounds = append(bounds, fmt.Sprint(t.abs))
		}
	}
	if bounds == nil {
		return "differ"
	}
	return "differ by more than " + strings.Join(bounds, " and ")
}

// between measures two numbers of one type.
func between(a, b reflect.Value) distance {
	switch {
	case a.Type() == reflect.TypeFor[cleat.Half]():
		value := func(v reflect.Value) float64 { return float64(cleat.Half(v.Uint()).Float32()) }
		return betweenFloats(value(a), value(b), a.Uint(), b.Uint(), 16)
	case a.Kind() == reflect.Float32:
		bits := func(v reflect.Value) uint64 { return uint64(math.Float32bits(float32(v.Float()))) }
		return betweenFloats(a.Float(), b.Float(), bits(a), bits(b), 32)
	case a.Kind() == reflect.Float64:
		return betweenFloats(a.Float(), b.Float(), math.Float64bits(a.Float()), math.Float64bits(b.Float()), 64)
	case a.CanInt():
		return steps(uint64(max(a.Int(), b.Int())) - uint64(min(a.Int(), b.Int())))
	case a.CanUint():
		return steps(max(a.Uint(), b.Uint()) - min(a.Uint(), b.Uint()))
	case a.Kind() == reflect.Bool && a.Bool() == b.Bool():
		return distance{}
	}
	return unlike
}

func steps(n uint64) distance { return distance{n, float64(n)} }

func betweenFloats(a, b float64, aBits, bBits uint64, width int) distance {
	switch {
	case a == b || math.IsNaN(a) && math.IsNaN(b):
		return distance{}
	case math.IsNaN(a) || math.IsNaN(b) || math.IsInf(a, 0) || math.IsInf(b, 0):
		return unlike
	}
	// Without its sign, a float's bits count the steps from zero.
	sign := uint64(1) << (width - 1)
	x, y := aBits&^sign, bBits&^sign
	if (aBits^bBits)&sign != 0 {
		return distance{x + y, math.Abs(a - b)}
	}
	return distance{max(x, y) - min(x, y), math.Abs(a - b)}
}
