package piglit

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat"
)

// A numberType is a scalar or a vector.
type numberType struct {
	size          int // of a component
	signed, float bool
	lanes         int
}

var scalarTypes = map[string]numberType{
	"char": {1, true, false, 1}, "short": {2, true, false, 1}, "int": {4, true, false, 1}, "long": {8, true, false, 1},
	"uchar": {1, false, false, 1}, "ushort": {2, false, false, 1}, "uint": {4, false, false, 1}, "ulong": {8, false, false, 1},
	"half": {2, true, true, 1}, "float": {4, true, true, 1}, "double": {8, true, true, 1},
}

func parseType(name string) (t numberType, err error) {
	scalar := strings.TrimRight(name, "0123456789")
	t, ok := scalarTypes[scalar]
	if scalar != name {
		t.lanes, err = strconv.Atoi(name[len(scalar):])
	}
	if !ok || err != nil || t.lanes == 0 {
		return t, fmt.Errorf("unknown type %s", name)
	}
	return t, nil
}

// offset returns the place in memory of the ith component of an array.
func (t numberType) offset(i int) int {
	if t.lanes == 3 {
		i += i / 3
	}
	return i * t.size
}

// parse returns the bits of one component. Numbers are written as in C.
func (t numberType) parse(word string) (uint64, error) {
	word = strings.ToLower(word)
	if !t.float {
		n, ok := new(big.Int).SetString(word, 0)
		if !ok {
			return 0, fmt.Errorf("%s is no integer", word)
		}
		return n.And(n, new(big.Int).SetUint64(math.MaxUint64>>(64-8*t.size))).Uint64(), nil
	}
	if strings.Contains(word, "x") && !strings.Contains(word, "p") {
		word += "p0"
	}
	x, err := strconv.ParseFloat(strings.Replace(word, "-nan", "nan", 1), 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return 0, err
	}
	if math.IsNaN(x) && word[0] == '-' {
		x = math.Copysign(x, -1)
	}
	switch t.size {
	case 2:
		return uint64(cleat.NewHalf(x)), nil
	case 4:
		return uint64(math.Float32bits(float32(x))), nil
	}
	return math.Float64bits(x), nil
}

func (t numberType) value(bits uint64) float64 {
	switch spare := 64 - 8*t.size; {
	case !t.signed:
		return float64(bits)
	case !t.float:
		return float64(int64(bits) << spare >> spare)
	case t.size == 2:
		return float64(cleat.Half(bits).Float32())
	case t.size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// ulps returns the distance between two floats in representable values.
func (t numberType) ulps(x, y uint64) uint64 {
	sign := uint64(1) << (8*t.size - 1)
	if (x^y)&sign != 0 {
		return x&^sign + y&^sign
	}
	return max(x, y) - min(x, y)
}

func (a *argument) size() int { return a.typ.offset(a.length * a.typ.lanes) }

func (a *argument) encode() []byte {
	data := make([]byte, a.size())
	for i, bits := range a.numbers {
		copy(data[a.typ.offset(i):], binary.LittleEndian.AppendUint64(nil, bits)[:a.typ.size])
	}
	return data
}

var errMismatch = errors.New("wrong result")

// check compares data with what a expects.
func (a *argument) check(data []byte) error {
	if len(data) < a.size() {
		return fmt.Errorf("argument %d has %d bytes going in and %d coming out", a.index, len(data), a.size())
	}
	for i, want := range a.numbers {
		var word [8]byte
		copy(word[:a.typ.size], data[a.typ.offset(i):])
		if got := binary.LittleEndian.Uint64(word[:]); !a.accepts(got, want) {
			return fmt.Errorf("%w: component %d of argument %d is %v (%#x), want %v (%#x)",
				errMismatch, i, a.index, a.typ.value(got), got, a.typ.value(want), want)
		}
	}
	return nil
}

func (a *argument) accepts(got, want uint64) bool {
	x, y := a.typ.value(got), a.typ.value(want)
	switch {
	case got == want:
		return true
	case !a.typ.float && a.tolerance == 0:
		return false
	case math.IsNaN(x) || math.IsNaN(y):
		return math.IsNaN(x) && math.IsNaN(y)
	case a.typ.float && a.inULP:
		return float64(a.typ.ulps(got, want)) <= a.tolerance
	}
	return math.Abs(x-y) <= a.tolerance
}
