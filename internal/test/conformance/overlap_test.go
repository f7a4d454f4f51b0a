package conformance

import (
	"testing"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

func TestOverlap(t *testing.T) {
	dev := Must(cleat.Open(cleat.Select("builtin")))
	defer dev.Close()
	b := Must(cleat.Alloc[int32](dev, 10))
	head := Must(b.Slice(0, 5))
	for i, c := range []struct {
		other cleat.Storage
		want  bool
	}{
		{b, true}, {head, true}, {Must(b.Slice(4, 6)), true},
		{Must(b.Slice(5, 10)), false}, {Must(b.Slice(2, 2)), false},
		{Must(cleat.Alloc[int32](dev, 10)), false}, {(*cleat.Buffer[int32])(nil), false}, {nil, false},
	} {
		if cleat.Overlap(head, c.other) != c.want || cleat.Overlap(c.other, head) != c.want {
			t.Errorf("case %d: want %v", i, c.want)
		}
	}
}
