// global: 8192
// args: f32[32768]=rand f32[32768]=0 i32=8192

package main

import "github.com/cleat-go/cleat/kern"

// A Body is a place and a mass, or an acceleration.
type Body struct{ X, Y, Z, Mass float32 }

// NBody sums the pull of all bodies on each.
//
//cleat:kernel
func NBody(it kern.Item, body, accel []Body, n int) {
	i := it.Global(0)
	here := body[i]
	var sum Body
	for _, other := range body[:n] {
		dx, dy, dz := other.X-here.X, other.Y-here.Y, other.Z-here.Z
		inv := kern.Rsqrt(dx*dx + dy*dy + dz*dz + 0.01)
		pull := other.Mass * inv * inv * inv
		sum.X += dx * pull
		sum.Y += dy * pull
		sum.Z += dz * pull
	}
	accel[i] = sum
}
