package algo

import (
	"slices"
	"testing"
)

// A limit of 8 is below the least group of the tiled kernels, and a tile's side.
func TestGroupsNarrowToTheLimit(t *testing.T) {
	r := onBuiltin(t)
	r.e.shape, r.e.info.MaxGroupSize = small(gpuShape(1, 32<<10)), 8
	const rows, cols = 37, 41
	x := exactNumbers[float32](r, rows*cols)
	a, turned, product := upload(r, x), dirty[float32](r, len(x)), dirty[float32](r, rows*rows)

	r.check(Transpose(r.ctx, r.e, turned, a, rows, cols))
	r.check(MatMul(r.ctx, r.e, product, a, turned, rows, cols, rows))
	expect(r, "MatMul", download(r, product), tabulate(rows*rows, func(i int) (sum float32) {
		for k := range cols {
			sum += x[i/rows*cols+k] * x[i%rows*cols+k]
		}
		return sum
	}), equal)
	r.check(Sort(r.ctx, r.e, a))
	expect(r, "Sort", download(r, a), slices.Sorted(slices.Values(x)), equal)

	narrowest := map[string]int{}
	for _, p := range r.e.programs {
		for name, k := range p.kernels {
			size := k.Info().RequiredLocal
			if items := size[0] * size[1]; narrowest[name] == 0 || items < narrowest[name] {
				narrowest[name] = items
			}
		}
	}
	expect(r, "the groups", []int{narrowest["transpose"], narrowest["sort_count"], narrowest["scan"], narrowest["multiply"], narrowest["sort_serial"]}, []int{8, 8, 8, 1, 1}, equal)
}
