package cleattest

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/cleat-go/cleat"
)

// Equal reports whether two slices match, and fails the test if they do not. T
// is a number, or a vector, array or struct of numbers; each number is compared
// by itself, and padding is not. The failure shows how many elements differ,
// where they lie, the first few and the worst.
func Equal[T any](t testing.TB, got, want []T, tolerances ...Tolerance) bool {
	t.Helper()
	if len(got) != len(want) {
		t.Errorf("got %d elements, want %d", len(got), len(want))
		return false
	}
	d, err := compare(got, want, tolerances, func(i int) string { return fmt.Sprintf("[%d]", i) })
	if err != nil {
		t.Error(err)
		return false
	}
	if len(d.at) > 0 {
		t.Errorf("%d of %d elements %s, at %s%s", len(d.at), len(got), describe(tolerances), runs(d.at), d.examples())
	}
	return len(d.at) == 0
}

// A difference is one number that is out of tolerance.
type difference struct {
	distance
	text string
}

// differences sums up a comparison.
type differences struct {
	at    []int // the elements, in order
	first []difference
	worst difference
}

const shown = 5

// add notes a number of element i. It asks for a description only to keep it.
func (d *differences) add(i int, by distance, describe func() string) {
	if len(d.at) == 0 || d.at[len(d.at)-1] != i {
		d.at = append(d.at, i)
	}
	if len(d.first) < shown {
		d.first = append(d.first, difference{by, describe() + by.String()})
	}
	if by.abs > d.worst.abs || d.worst.text == "" {
		d.worst = difference{by, describe() + by.String()}
	}
}

func (d *differences) examples() string {
	var b strings.Builder
	for _, e := range d.first {
		b.WriteString("\n" + e.text)
	}
	if !slices.Contains(d.first, d.worst) {
		b.WriteString("\nthe worst: " + d.worst.text)
	}
	return b.String()
}

// runs spells the first few runs of consecutive indices.
func runs(at []int) string {
	var parts []string
	for len(at) > 0 && len(parts) < 2*shown {
		n := 1
		for n < len(at) && at[n] == at[0]+n {
			n++
		}
		if parts = append(parts, fmt.Sprint(at[0])); n > 1 {
			parts[len(parts)-1] += fmt.Sprint("-", at[n-1])
		}
		at = at[n:]
	}
	if len(at) > 0 {
		parts = append(parts, fmt.Sprint("... ", at[len(at)-1]))
	}
	return strings.Join(parts, ", ")
}

func compare[T any](got, want []T, tolerances []Tolerance, name func(i int) string) (*differences, error) {
	numbers, err := numbersOf(nil, reflect.TypeFor[T](), 0, "")
	if err != nil {
		return nil, fmt.Errorf("cannot compare %v: %w", reflect.TypeFor[T](), err)
	}
	d := new(differences)
	for i := range got {
		for _, n := range numbers {
			g, w := n.in(unsafe.Pointer(&got[i])), n.in(unsafe.Pointer(&want[i]))
			if by := between(g, w); !by.within(tolerances) {
				d.add(i, by, func() string { return fmt.Sprintf("%s%s is %v, want %v", name(i), n.path, g, w) })
			}
		}
	}
	return d, nil
}

// A number is a part of an element.
type number struct {
	typ    reflect.Type
	offset uintptr
	path   string // such as ".Pos[1]"
}

func (n number) in(element unsafe.Pointer) reflect.Value {
	return reflect.NewAt(n.typ, unsafe.Add(element, n.offset)).Elem()
}

// numbersOf appends the numbers in a value of type t.
func numbersOf(list []number, t reflect.Type, offset uintptr, path string) (_ []number, err error) {
	switch kind := t.Kind(); {
	case kind == reflect.Struct:
		for f := range t.Fields() {
			if f.Name != "_" && err == nil {
				list, err = numbersOf(list, f.Type, offset+f.Offset, path+"."+f.Name)
			}
		}
	case kind == reflect.Array:
		n := t.Len()
		if t.PkgPath() == reflect.TypeFor[cleat.Float3]().PkgPath() && strings.HasSuffix(t.Name(), "3") {
			n = 3
		}
		for i := 0; i < n && err == nil; i++ {
			list, err = numbersOf(list, t.Elem(), offset+uintptr(i)*t.Elem().Size(), fmt.Sprintf("%s[%d]", path, i))
		}
	case kind == reflect.Complex64 || kind == reflect.Complex128:
		part := reflect.TypeFor[float64]()
		if kind == reflect.Complex64 {
			part = reflect.TypeFor[float32]()
		}
		list = append(list, number{part, offset, path + ".real"}, number{part, offset + part.Size(), path + ".imag"})
	case reflect.Bool <= kind && kind <= reflect.Float64:
		list = append(list, number{t, offset, path})
	default:
		err = fmt.Errorf("%v is not a number", t)
	}
	return list, err
}
