package cleat

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/sys/errs"
)

// A Range is the work-items of a launch and how they are grouped. A mistake in
// one is reported by the launch.
type Range struct {
	global, local, offset extent
	roundUp               bool
}

// An extent is a list of sizes. Only the first three are kept; n counts all.
type extent struct {
	size [3]int
	n    int
}

func newExtent(sizes []int) extent {
	e := extent{n: len(sizes)}
	copy(e.size[:], sizes)
	return e
}

func (e extent) String() string {
	var parts []string
	for _, s := range e.size[:min(e.n, 3)] {
		parts = append(parts, strconv.Itoa(s))
	}
	return strings.Join(parts, "x")
}

// Grid returns a range of one to three dimensions. A launch over a grid with a
// size of 0 does nothing.
func Grid(sizes ...int) Range { return Range{global: newExtent(sizes)} }

// Local sets the size of the work-groups, in as many dimensions as the grid
// has. The grid must be a multiple of it, unless the range is rounded up or
// the program was built with [NonUniformGroups]. Without Local, the size is
// the kernel's reqd_work_group_size, or else the device's choice.
func (r Range) Local(sizes ...int) Range {
	r.local = newExtent(sizes)
	return r
}

// RoundUp pads the grid to a multiple of the local size. The kernel must
// ignore the extra work-items.
func (r Range) RoundUp() Range {
	r.roundUp = true
	return r
}

// Offset sets the global id of the first work-item, in as many dimensions as
// the grid has.
func (r Range) Offset(offsets ...int) Range {
	r.offset = newExtent(offsets)
	return r
}

// isEmpty reports whether the range has no work-items.
func (r *Range) isEmpty() bool {
	return r.global.n == 0 || slices.Contains(r.global.size[:min(r.global.n, 3)], 0)
}

// resolve checks the range against a kernel and writes it to l. It reports
// whether there is any work.
func (r *Range) resolve(k *Kernel, l *driver.Launch) (work bool, err error) {
	if err := r.checkShape(); err != nil {
		return false, err
	}
	l.Dims, l.Global, l.Local, l.Offset = r.global.n, [3]int{1, 1, 1}, [3]int{}, r.offset.size
	copy(l.Global[:l.Dims], r.global.size[:])
	if err := r.resolveLocal(k, l); err != nil {
		return false, err
	}
	if l.Global[0] == 0 || l.Global[1] == 0 || l.Global[2] == 0 {
		return false, nil
	}
	items := 1
	for d, size := range l.Global[:l.Dims] {
		pad := 0
		if local := l.Local[d]; local > 0 && size%local != 0 {
			if r.roundUp {
				pad = local - size%local
			} else if !k.nonUniform {
				return false, errs.Errorf("grid %v is not a multiple of local size %v; RoundUp pads it", r.global, extent{l.Local, l.Dims})
			}
		}
		if size > math.MaxInt/items-pad || size+pad > math.MaxInt-l.Offset[d] {
			return false, errs.Errorf("grid %v is too large", r.global)
		}
		l.Global[d] += pad
		items *= l.Global[d]
	}
	return true, nil
}

func (r *Range) checkShape() error {
	dims := r.global.n
	switch {
	case dims < 1 || dims > 3:
		return errs.Errorf("a grid has 1 to 3 dimensions, not %d", dims)
	case r.local.n != 0 && r.local.n != dims:
		return errs.Errorf("grid %v has %d dimensions, but its local size has %d", r.global, dims, r.local.n)
	case r.offset.n != 0 && r.offset.n != dims:
		return errs.Errorf("grid %v has %d dimensions, but its offset has %d", r.global, dims, r.offset.n)
	}
	for d := range dims {
		switch {
		case r.global.size[d] < 0:
			return errs.Errorf("grid %v has a negative size", r.global)
		case r.offset.size[d] < 0:
			return errors.New("the grid's offset is negative")
		case r.local.n != 0 && r.local.size[d] < 1:
			return errs.Errorf("local size %v is not positive", r.local)
		}
	}
	return nil
}

func (r *Range) resolveLocal(k *Kernel, l *driver.Launch) error {
	required := k.sig.RequiredLocal
	switch {
	case r.local.n != 0:
		l.Local = [3]int{1, 1, 1}
		copy(l.Local[:l.Dims], r.local.size[:])
		if required[0] != 0 && l.Local != required {
			return errs.Errorf("local size %v differs from reqd_work_group_size %v", r.local, extent{required, 3})
		}
	case required[0] != 0:
		l.Local = required
		for _, size := range required[l.Dims:] {
			if size != 1 {
				return errs.Errorf("grid %v has too few dimensions for reqd_work_group_size %v", r.global, extent{required, 3})
			}
		}
	default:
		return nil
	}
	items := 1
	for d, size := range l.Local {
		if limit := k.dev.info.MaxLocalSize[d]; size > limit {
			return overLimit("local size %v is over the device's limit of %d in dimension %d", extent{l.Local, l.Dims}, limit, d)
		}
		items *= size
	}
	if items > k.sig.MaxGroupSize {
		return overLimit("local size %v has %d work-items, over the kernel's limit of %d", extent{l.Local, l.Dims}, items, k.sig.MaxGroupSize)
	}
	return nil
}
