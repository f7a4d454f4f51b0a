package tune

import (
	"bytes"
	"fmt"
	"math"
	"strconv"

	"github.com/cleat-go/cleat/internal/lang"
)

// compareOutputs ignores padding, and takes all NaNs for one value. Floating-point
// numbers may differ by the tolerance times the largest finite one in want.
func compareOutputs(t *lang.Type, got, want []byte, tolerance float64) error {
	if len(got) != len(want) {
		return fmt.Errorf("it has %d bytes, not %d", len(got), len(want))
	}
	if bytes.Equal(got, want) {
		return nil
	}
	var largest float64
	eachNumber(t, len(want), func(n *lang.Type, at int) bool {
		if x, ok := floatAt(n, want[at:]); ok && math.Abs(x) < math.Inf(1) {
			largest = max(largest, math.Abs(x))
		}
		return true
	})
	var err error
	eachNumber(t, len(want), func(n *lang.Type, at int) bool {
		x, float := floatAt(n, got[at:])
		y, _ := floatAt(n, want[at:])
		switch {
		case bytes.Equal(got[at:at+n.Size], want[at:at+n.Size]):
		case !float:
			err = fmt.Errorf("element %d is not the same", at/t.Size)
		case !(math.IsNaN(x) && math.IsNaN(y) || math.Abs(x-y) <= tolerance*largest):
			bits := max(8*n.Size, 32)
			err = fmt.Errorf("element %d has %s, not %s", at/t.Size, strconv.FormatFloat(x, 'g', -1, bits), strconv.FormatFloat(y, 'g', -1, bits))
		}
		return err == nil
	})
	return err
}

// eachNumber visits the numbers in size bytes of elements of type t, and any
// part that has no known numbers, until visit returns false.
func eachNumber(t *lang.Type, size int, visit func(n *lang.Type, offset int) bool) {
	var walk func(t *lang.Type, at int) bool
	walk = func(t *lang.Type, at int) bool {
		ok := true
		switch t.Kind {
		case lang.Vector, lang.Array:
			for i := 0; ok && i < t.Len; i++ {
				ok = walk(t.Elem, at+i*t.Elem.Size)
			}
		case lang.Struct:
			for _, f := range t.Fields {
				ok = ok && walk(f.Type, at+f.Offset)
			}
		default:
			ok = visit(t, at)
		}
		return ok
	}
	for at := 0; at+t.Size <= size && walk(t, at); {
		at += t.Size
	}
}

func floatAt(t *lang.Type, b []byte) (value float64, ok bool) {
	if !t.Kind.IsFloat() {
		return 0, false
	}
	return lang.LoadNumber(t.Kind, b).Float(), true
}
