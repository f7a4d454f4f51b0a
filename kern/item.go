// Package kern is what a kernel written in Go asks of its device.
//
// A kernel is a function with the mark //cleat:kernel, whose first parameter is an
// [Item]. It is called once for each point of a grid:
//
//	//go:generate go tool cleat gen filters.go
//
//	//cleat:kernel
//	func Saxpy(it kern.Item, a float32, x, y []float32) {
//		i := it.Global(0)
//		y[i] += a * x[i]
//	}
//
// On a device, each function of this package becomes the device's own operation. Each
// is also ordinary Go, so a kernel or its helpers can be called from a test: see [Group].
package kern

// An Item is one work-item of a launch: one call of the kernel. It may be passed on to
// helpers. Its methods take a dimension, from 0 to 2; along one that the grid lacks, an
// index is 0 and a size is 1.
//
// The zero Item is the only item of a grid of one.
type Item struct {
	group *running
	local [3]int
}

// Local is memory that the items of one group share. It is zero when the group
// starts. A kernel's parameter of this type takes cleat.Local[T](n).
type Local[T any] []T

// Global returns the item's index in the grid, which includes the grid's offset.
func (it Item) Global(dim int) int {
	if !it.has(dim) {
		return 0
	}
	g := it.group
	return g.Offset[dim] + g.Index[dim]*g.Size[dim] + it.local[dim]
}

// Local returns the item's index in its group.
func (it Item) Local(dim int) int {
	if !it.has(dim) {
		return 0
	}
	return it.local[dim]
}

// Group returns the index of the item's group.
func (it Item) Group(dim int) int {
	if !it.has(dim) {
		return 0
	}
	return it.group.Index[dim]
}

// GlobalSize returns the number of items in the grid.
func (it Item) GlobalSize(dim int) int { return it.Groups(dim) * it.LocalSize(dim) }

// LocalSize returns the number of items in a group.
func (it Item) LocalSize(dim int) int {
	if !it.has(dim) {
		return 1
	}
	return it.group.Size[dim]
}

// Groups returns the number of groups in the grid.
func (it Item) Groups(dim int) int {
	if !it.has(dim) {
		return 1
	}
	return it.group.Count[dim]
}

func (it Item) has(dim int) bool { return it.group != nil && 0 <= dim && dim < len(it.local) }

// Barrier waits until every item of the group has reached this call. What they wrote
// before it, to any memory, they all see after it. It is a fault for only some of the
// group to reach it.
func (it Item) Barrier() {
	if it.group != nil {
		it.group.barrier(it.index(), callers())
	}
}

// Shared returns a variable that the items of the group share, and that is zero when
// the group starts. It is local memory whose size is fixed by its type:
//
//	tile := kern.Shared[[16][16]float32](it)
//
// Each place that calls Shared has one variable, however often it runs. A helper that
// is called from two places has two.
func Shared[T any](it Item) *T {
	if it.group == nil {
		return new(T)
	}
	return it.group.variable(callers(), func() any { return new(T) }).(*T)
}
