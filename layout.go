package cleat

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/cleat-go/cleat/internal/device/driver"
)

// errMismatch says that two types differ in a way that their names show.
var errMismatch = errors.New("the types differ")

// matchElement checks that arrays of g and of c have the same layout.
func matchElement(g reflect.Type, c *driver.Type) error {
	if c.Kind == driver.Unknown || c.Kind == driver.Void {
		return nil
	}
	if err := matchType(g, c); err != nil {
		return err
	}
	if int(g.Size()) != c.Size {
		return fmt.Errorf("%v has %d bytes, but %v has %d", g, g.Size(), c, c.Size)
	}
	return nil
}

// matchType checks that g has c's members at c's offsets. Padding at the end
// is left to the caller: a struct's next field may supply it.
func matchType(g reflect.Type, c *driver.Type) error {
	if g.Kind() == reflect.Array && g.Elem() == reflect.TypeFor[Raw]() && g.Len() == c.Size {
		return nil
	}
	switch c.Kind {
	case driver.Vector:
		return matchVector(g, c)
	case driver.Struct:
		return matchStruct(g, c)
	case driver.Array:
		if g.Kind() != reflect.Array || g.Len() != c.Len {
			return errMismatch
		}
		return matchElement(g.Elem(), c.Elem)
	case driver.Union, driver.Pointer:
		// Go has nothing like these, so any bytes will do.
		if int(g.Size()) != c.Size {
			return fmt.Errorf("%v has %d bytes, but %v has %d", g, g.Size(), c, c.Size)
		}
		return nil
	}
	if !c.Admits(scalarKind(g)) {
		return errMismatch
	}
	return nil
}

func matchVector(g reflect.Type, c *driver.Type) error {
	kind, n := lanesOf(g)
	padded := c.Len == 3 && n == 4
	if c.Elem.Admits(kind) && (n == c.Len || padded) {
		return nil
	}
	if c.Len == 3 && c.Elem.Admits(scalarKind(g)) {
		return fmt.Errorf("a %v has a fourth component of padding; use cleat.%s", c, goVectorName(c))
	}
	return errMismatch
}

func goVectorName(c *driver.Type) string {
	name := c.String()
	capitals := 1
	if name[0] == 'u' {
		capitals = 2
	}
	return strings.ToUpper(name[:capitals]) + name[capitals:]
}

// lanesOf describes a Go type that is a run of one kind of number.
func lanesOf(g reflect.Type) (kind driver.Kind, n int) {
	switch g.Kind() {
	case reflect.Complex64:
		return driver.Float, 2
	case reflect.Complex128:
		return driver.Double, 2
	case reflect.Array:
		if g.PkgPath() == halfType.PkgPath() && strings.HasSuffix(g.Name(), "3") {
			return scalarKind(g.Elem()), 3 // Float3 and its like
		}
		return scalarKind(g.Elem()), g.Len()
	case reflect.Struct:
		fields := dataFields(g)
		for i, f := range fields {
			if scalarKind(f.Type) != scalarKind(fields[0].Type) || f.Offset != uintptr(i)*f.Type.Size() {
				return driver.Unknown, 0
			}
			kind = scalarKind(f.Type)
		}
		return kind, len(fields)
	}
	return driver.Unknown, 0
}

// dataFields returns the fields of a struct that are not padding.
func dataFields(g reflect.Type) []reflect.StructField {
	var fields []reflect.StructField
	for f := range g.Fields() {
		if f.Name != "_" && f.Type.Size() > 0 {
			fields = append(fields, f)
		}
	}
	return fields
}

func matchStruct(g reflect.Type, c *driver.Type) error {
	if g.Kind() != reflect.Struct {
		return errMismatch
	}
	fields := dataFields(g)
	for _, cf := range c.Fields {
		aligned := len(fields) > 0 && int(fields[0].Offset) == cf.Offset
		if cf.Type.Size == 0 || !aligned && isPadding(cf.Name) {
			continue
		}
		if len(fields) == 0 {
			return fmt.Errorf("%v has no field for %s, at offset %d", g, cf.Name, cf.Offset)
		}
		gf := fields[0]
		fields = fields[1:]
		if !aligned {
			return fmt.Errorf("field %s is at offset %d in Go, but %s is at offset %d in the kernel", gf.Name, gf.Offset, cf.Name, cf.Offset)
		}
		if err := matchType(gf.Type, cf.Type); errors.Is(err, errMismatch) {
			return fmt.Errorf("field %s is %v in Go, but %s is %v in the kernel", gf.Name, gf.Type, cf.Name, cf.Type)
		} else if err != nil {
			return fmt.Errorf("field %s: %w", gf.Name, err)
		}
	}
	if len(fields) > 0 {
		return fmt.Errorf("field %s, at offset %d, is not in %v; name padding _", fields[0].Name, fields[0].Offset, c)
	}
	return nil
}

// isPadding reports whether a kernel's field is named as padding. C has no
// blank name, so such a field may face a _ in Go.
func isPadding(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, "_") || strings.HasPrefix(name, "pad")
}
