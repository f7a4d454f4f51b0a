package cleat

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/cleat-go/cleat/internal/front/spirv"
)

// SpecConstant sets the specialisation constant that has the given SpecId in a
// SPIR-V module, on any device. The value is a bool, or a number that the
// constant's type can represent. An id that the module lacks is an error. The
// last value for an id counts.
func SpecConstant(id uint32, value any) BuildOption {
	if h, ok := value.(Half); ok {
		value = h.Float32()
	}
	return func(c *buildConfig) error {
		s := spirv.Setting{ID: id}
		switch v := reflect.ValueOf(value); {
		case v.Kind() == reflect.Bool:
			s.Value = v.Bool()
		case v.CanInt():
			s.Value = v.Int()
		case v.CanUint():
			s.Value = v.Uint()
		case v.CanFloat():
			s.Value = v.Float()
		default:
			return fmt.Errorf("specialisation constant %d: a %T is not a number or a bool", id, value)
		}
		i, found := slices.BinarySearchFunc(c.Constants, id, func(s spirv.Setting, id uint32) int { return cmp.Compare(s.ID, id) })
		if !found {
			c.Constants = slices.Insert(c.Constants, i, s)
		}
		c.Constants[i] = s
		return nil
	}
}
