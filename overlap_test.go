package cleat_test

import (
	"testing"

	"github.com/cleat-go/cleat"
)

func TestOverlap(t *testing.T) {
	dev := must(cleat.Open(cleat.Select("builtin")))
	defer dev.Close()
	b := must(cleat.Alloc[int32](dev, 10))
	head := must(b.Slice(0, 5))
	for i, c := range []struct {
		other cleat.Storage
		want  bool
	}{
		{b, true}, {head, true}, {must(b.Slice(4, 6)), true},
		{must(b.Slice(5, 10)), false}, {must(b.Slice(2, 2)), false},
		{must(cleat.Alloc[int32](dev, 10)), false}, {(*cleat.Buffer[int32])(nil), false}, {nil, false},
	} {
		if cleat.Overlap(head, c.other) != c.want || cleat.Overlap(c.other, head) != c.want {
			t.Errorf("case %d: want %v", i, c.want)
		}
	}
}
