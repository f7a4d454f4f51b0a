package mathgen

import (
	"math"

	"github.com/cleat-go/cleat/internal/ir"
)

// An angle's unit is given by the measure of half a turn.
const (
	radians   = math.Pi
	halfTurns = 1
)

func (g Gen) inUnit(angle val, unit float64) val {
	if unit == radians {
		return angle
	}
	return g.times(angle, unit/math.Pi)
}

// arcsine returns asin(|x|) if |x| <= 1/2. If not, it returns acos(|x|)/2.
func (g Gen) arcsine(x val, unit float64) (angle, outer val) {
	a := g.abs(x)
	outer = g.above(a, 0.5)
	square := g.sel(outer, g.fma(a, g.k(-0.5), g.k(0.5)), g.mul(a, a))
	return g.inUnit(g.odd(asinPoly, g.sel(outer, g.sqrt(square), a), square), unit), outer
}

func (g Gen) asin(x val, unit float64) val {
	angle, outer := g.arcsine(x, unit)
	return g.flip(g.sel(outer, g.fma(angle, g.k(-2), g.k(unit/2)), angle), g.signOf(x))
}

func (g Gen) acos(x val, unit float64) val {
	angle, outer := g.arcsine(x, unit)
	angle = g.flip(angle, g.signOf(x))
	return g.sel(outer, g.fma(angle, g.k(2), g.sel(g.below(x, 0), g.k(unit), g.k(0))), g.sub(g.k(unit/2), angle))
}

// arctangent returns atan(q), or atan(1/q) if steep is true, for q from 0 to 1.
func (g Gen) arctangent(q, steep val, unit float64) val {
	angle := g.inUnit(g.odd(atanPoly, q, g.mul(q, q)), unit)
	return g.sel(steep, g.sub(g.k(unit/2), angle), angle)
}

func (g Gen) atan(x val, unit float64) val {
	a := g.abs(x)
	steep := g.above(a, 1)
	return g.flip(g.arctangent(g.sel(steep, g.div(g.k(1), a), a), steep, unit), g.signOf(x))
}

func (g Gen) atan2(y, x val, unit float64) val {
	rise, run := g.abs(y), g.abs(x)
	steep := g.lt(run, rise)
	angle := g.arctangent(g.div(g.sel(steep, run, rise), g.sel(steep, rise, run)), steep, unit)
	// Two zeros or two infinities have no quotient.
	angle = g.sel(g.eq(rise, run), g.sel(g.is(run, 0), run, g.k(unit/4)), angle)
	return g.flip(g.sel(g.signed(x), g.sub(g.k(unit), angle), angle), g.signOf(y))
}

// Asin returns the arc sine.
func (g Gen) Asin(x *ir.Value) *ir.Value { return g.asin(x, radians) }

// Asinpi returns asin(x)/pi.
func (g Gen) Asinpi(x *ir.Value) *ir.Value { return g.asin(x, halfTurns) }

// Acos returns the arc cosine.
func (g Gen) Acos(x *ir.Value) *ir.Value { return g.acos(x, radians) }

// Acospi returns acos(x)/pi.
func (g Gen) Acospi(x *ir.Value) *ir.Value { return g.acos(x, halfTurns) }

// Atan returns the arc tangent.
func (g Gen) Atan(x *ir.Value) *ir.Value { return g.atan(x, radians) }

// Atanpi returns atan(x)/pi.
func (g Gen) Atanpi(x *ir.Value) *ir.Value { return g.atan(x, halfTurns) }

// Atan2 returns the angle of the point (x, y).
func (g Gen) Atan2(y, x *ir.Value) *ir.Value { return g.atan2(y, x, radians) }

// Atan2pi returns atan2(y, x)/pi.
func (g Gen) Atan2pi(y, x *ir.Value) *ir.Value { return g.atan2(y, x, halfTurns) }
