//go:build amd64 || arm64

package jit_test

import (
	"errors"
	"fmt"
	"slices"
	"syscall"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/device/cpu/jit"
)

// sparse returns zeros that take memory only where they are written.
func sparse(t *testing.T, size int) []byte {
	data, err := syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON|syscall.MAP_NORESERVE)
	if err != nil {
		t.Skipf("mapping %d bytes: %v", size, err)
	}
	t.Cleanup(func() { must(0, syscall.Munmap(data)) })
	return data
}

// TestLargeRegions reads and writes on both sides of 2^31 and 2^32 bytes, and of the end.
func TestLargeRegions(t *testing.T) {
	const items = 200
	indices := map[string]func(start, id int) int{
		"start + id":                func(start, id int) int { return start + id },
		"start + 3 * id":            func(start, id int) int { return start + 3*id },
		"start + (id * 37 & 255)":   func(start, id int) int { return start + id*37&255 },
		"(uint)start + (uint)id":    func(start, id int) int { return int(uint32(start + id)) },
		"(uint)(start + (id ^ 21))": func(start, id int) int { return int(uint32(start + (id ^ 21))) },
		"(int)(start + id)":         func(start, id int) int { return int(int32(start + id)) },
	}
	onTargets(t, func(t *testing.T, _ jit.Target) {
		dev := open(t)
		for text, index := range indices {
			for name, unit := range map[string]int{"uchar": 1, "uint": 4, "uint4": 16} {
				k := build(t, dev, fmt.Sprintf(`kernel void k(global uchar *bytes, long start) {
					int id = get_global_id(0); ((global %s *)bytes)[%s] += (%[1]s)(id + 1); }`, name, text))
				for _, size := range []int{1<<31 - 1<<20, 1<<31 + 1<<20, 1<<32 + 1<<20} {
					data := sparse(t, size)
					for _, edge := range []int{1 << 31, 1 << 32, size, unit << 31, unit << 32} {
						start := edge/unit - items/2
						err := k.Run(t.Context(), cleat.Grid(items), data, start)
						if err := checkUpdate(data, unit, items, func(id int) int { return index(start, id) }, err); err != nil {
							t.Errorf("%s[%s] from %#x in %#x bytes: %v", name, text, start, size, err)
						}
					}
				}
			}
		}
	})
}

// checkUpdate wants each item's number in its element, or if an element is
// outside, a fault that names it. It zeroes the elements again.
func checkUpdate(data []byte, unit, items int, index func(id int) int, err error) (wrong error) {
	var outside []int
	for id := range items {
		if at := index(id) * unit; at < 0 || at >= len(data) {
			outside = append(outside, id)
		} else if got := data[at]; got != 0 || err == nil {
			if clear(data[at : at+unit]); int(got) != id+1 {
				wrong = fmt.Errorf("item %d left %d", id, got)
			}
		}
	}
	if fault, ok := errors.AsType[*cleat.Fault](err); outside == nil {
		return errors.Join(wrong, err)
	} else if !ok || !slices.Contains(outside, fault.WorkItem[0]) || int(fault.Index) != index(fault.WorkItem[0])*unit {
		return fmt.Errorf("got %v, want a fault in items %d to %d", err, outside[0], outside[len(outside)-1])
	}
	return wrong
}

func TestLargeOffsets(t *testing.T) {
	onTargets(t, func(t *testing.T, _ jit.Target) {
		k := build(t, open(t), `kernel void k(global long2 *out) {
			out[get_global_id(0) - get_global_offset(0)] = (long2)(get_global_id(0), (int)get_global_id(0)); }`)
		for _, edge := range []int{1 << 29, 1 << 30, 1 << 31, 1 << 32, 1 << 45} {
			out := make([]cleat.Long2, 100)
			if err := k.Run(t.Context(), cleat.Grid(len(out)).Offset(edge-50), out); err != nil {
				t.Fatal(err)
			}
			for i, got := range out {
				if id := int64(edge - 50 + i); got != (cleat.Long2{id, int64(int32(id))}) {
					t.Fatalf("item %#x saw %#x", id, got)
				}
			}
		}
	})
}

// TestLargeGrids counts, and adds up, the ids that are 5 modulo 2^20.
func TestLargeGrids(t *testing.T) {
	grids := [][]int{{1<<31 + 1<<10}}
	if *long {
		grids = append(grids, []int{1<<32 + 1<<10}, []int{1<<16 + 64, 1 << 16}, []int{64, 1<<26 + 1}, []int{1 << 11, 1 << 11, 1<<10 + 1})
	}
	onTargets(t, func(t *testing.T, _ jit.Target) {
		for _, id := range []string{"get_global_id(0)", "(get_group_id(0) * get_local_size(0) + get_local_id(0))"} {
			k := build(t, open(t), `kernel void k(global ulong *out) {
				ulong id = `+id+` + get_global_size(0) * (get_global_id(1) + get_global_size(1) * get_global_id(2));
				if ((id & 0xfffff) == 5) { atom_inc(out); atom_add(out + 1, id); }
			}`)
			for _, grid := range grids {
				items, want, got := 1, make([]uint64, 2), make([]uint64, 2)
				for _, size := range grid {
					items *= size
				}
				for id := 5; id < items; id += 1 << 20 {
					want[0], want[1] = want[0]+1, want[1]+uint64(id)
				}
				if err := k.Run(t.Context(), cleat.Grid(grid...), got); err != nil || !slices.Equal(got, want) {
					t.Errorf("%s over %v: got %v, want %v (%v)", id, grid, got, want, err)
				}
			}
		}
	})
}
