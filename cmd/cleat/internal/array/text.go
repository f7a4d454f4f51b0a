package array

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat/internal/lang"
)

// IsNumbers reports whether text is numbers separated by commas.
func IsNumbers(text string) bool {
	for _, field := range fields(text) {
		if _, ok := parseInteger(field); !ok {
			if _, err := parseFloat(field); err != nil && !errors.Is(err, strconv.ErrRange) {
				return false
			}
		}
	}
	return true
}

func fields(text string) []string {
	list := strings.Split(strings.TrimSuffix(text, ","), ",")
	for i := range list {
		list[i] = strings.TrimSpace(list[i])
	}
	return list
}

// parseInteger reads decimal, or hexadecimal after 0x. A leading zero does not
// mean octal.
func parseInteger(text string) (_ lang.Number, ok bool) {
	base := 10
	if strings.HasPrefix(strings.TrimLeft(strings.ToLower(text), "+-"), "0x") {
		base = 0
	}
	if n, err := strconv.ParseInt(text, base, 64); err == nil {
		return lang.NumberOf(lang.Long, uint64(n)), true
	}
	v, err := strconv.ParseUint(text, base, 64)
	return lang.NumberOf(lang.ULong, v), err == nil
}

// parseFloat also reads C's 2.5f.
func parseFloat(text string) (float64, error) {
	if strings.Contains(text, ".") {
		text = strings.TrimSuffix(text, "f")
	}
	return strconv.ParseFloat(text, 64)
}

// Parse reads numbers that are separated by commas.
func Parse(text string, t Type) (Array, error) {
	list := fields(text)
	a := New(t, len(list))
	for i, field := range list {
		whole, isInteger := parseInteger(field)
		real, err := parseFloat(field)
		var ok bool
		switch {
		case isInteger && !t.IsFloat():
			ok = a.setNumber(i, whole)
		case err == nil && !t.IsFloat() && math.Abs(real) > 1<<53: // parsing may have rounded it
		case err == nil:
			ok = a.Set(i, real)
		case isInteger:
			ok = a.setNumber(i, whole)
		case !IsNumbers(field):
			return Array{}, fmt.Errorf("%q is not a number", field)
		}
		if !ok {
			return Array{}, &UnfitError{t.String(), field}
		}
	}
	return a, nil
}

func (a Array) appendText(b []byte, i int) []byte {
	if a.Type.IsFloat() {
		return strconv.AppendFloat(b, a.At(i), 'g', -1, max(32, 8*a.Type.Size()))
	}
	return append(b, a.number(i).String()...)
}

// Text returns a line for each run of the last axis.
func (a Array) Text() []byte {
	var b []byte
	for i := range a.Len() {
		end := byte(' ')
		if (i+1)%a.Shape[len(a.Shape)-1] == 0 {
			end = '\n'
		}
		b = append(a.appendText(b, i), end)
	}
	return b
}
