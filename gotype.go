package cleat

import (
	"errors"
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/cleat-go/cleat/internal/device/driver"
)

// Raw is a byte of data whose type is known only at run time. A slice, a
// [Buffer] or a [Local] of Raw suits a pointer to any type, in whole elements,
// and a []Raw of the right length gives the bytes of any value. So does an
// array of Raw, which is how a Go struct holds a field that it cannot align.
type Raw byte

// A goType is what launches need to know of a Go type, worked out once.
type goType struct {
	reflect.Type
	size   int
	number driver.Kind // what a number is as a value; otherwise Unknown
	raw    bool
	err    error   // why a device cannot hold it, or nil
	elem   *goType // of a slice

	valueKind argKind // argValue or argSampler
	inline    bool    // an Arg holds a value of it in place
	localOf   *goType // T, for a LocalMem[T]
}

var (
	goTypes  sync.Map // reflect.Type to *goType
	halfType = reflect.TypeFor[Half]()
)

func typeFor[T any]() *goType { return typeOf(reflect.TypeFor[T]()) }

// recentTypes spares most launches the hashing of goTypes.
var recentTypes [256]atomic.Pointer[goType]

func typeOf(t reflect.Type) *goType {
	slot := &recentTypes[reflect.ValueOf(t).Pointer()/32%uintptr(len(recentTypes))]
	g := slot.Load()
	if g == nil || g.Type != t {
		g = internType(t)
		slot.Store(g)
	}
	return g
}

func internType(t reflect.Type) *goType {
	if g, ok := goTypes.Load(t); ok {
		return g.(*goType)
	}
	g := newGoType(t)
	if t.Kind() == reflect.Slice {
		if t.Elem().Kind() == reflect.Slice {
			g.elem = newGoType(t.Elem()) // a slice type may be its own element
		} else {
			g.elem = typeOf(t.Elem())
		}
	}
	known, _ := goTypes.LoadOrStore(t, g)
	return known.(*goType)
}

func newGoType(t reflect.Type) *goType {
	g := &goType{Type: t, size: int(t.Size()), raw: t == reflect.TypeFor[Raw](), err: plainData(t)}
	if g.err == nil && g.size == 0 {
		g.err = fmt.Errorf("%v has no size", t)
	}
	if t.PkgPath() == halfType.PkgPath() && t.Kind() == reflect.Struct {
		if a, ok := reflect.Zero(t).Interface().(argument); ok && a.arg().kind == argLocal {
			g.localOf = a.arg().typ
		}
	}
	if g.valueKind = argValue; t == reflect.TypeFor[Sampler]() {
		g.valueKind = argSampler
	}
	switch kind := scalarKind(t); {
	case t.Kind() == reflect.Int:
		g.number = driver.Long
	case t.Kind() == reflect.Uint:
		g.number = driver.ULong
	case kind != driver.Bool:
		g.number = kind
	}
	g.inline = (g.err == nil || g.number != driver.Unknown) && g.size <= int(unsafe.Sizeof(Arg{}.inline))
	return g
}

var scalarKinds = map[reflect.Kind]driver.Kind{
	reflect.Bool: driver.Bool,
	reflect.Int8: driver.Char, reflect.Uint8: driver.UChar,
	reflect.Int16: driver.Short, reflect.Uint16: driver.UShort,
	reflect.Int32: driver.Int, reflect.Uint32: driver.UInt,
	reflect.Int64: driver.Long, reflect.Uint64: driver.ULong,
	reflect.Float32: driver.Float, reflect.Float64: driver.Double,
}

// scalarKind returns the OpenCL C type with t's representation, or Unknown.
func scalarKind(t reflect.Type) driver.Kind {
	if t == halfType {
		return driver.Half
	}
	return scalarKinds[t.Kind()]
}

var errPlatformInt = errors.New("the size of Go's int and uint depends on the platform; use int32 or int64")

// plainData says why a device cannot hold values of t, if it cannot.
func plainData(t reflect.Type) error {
	switch t.Kind() {
	case reflect.Int, reflect.Uint, reflect.Uintptr:
		return errPlatformInt
	case reflect.Complex64, reflect.Complex128:
		return nil
	case reflect.Array:
		return plainData(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if err := plainData(f.Type); err != nil {
				return fmt.Errorf("field %s: %w", f.Name, err)
			}
		}
		return nil
	}
	if scalarKind(t) == driver.Unknown {
		return fmt.Errorf("%v holds Go pointers", t)
	}
	return nil
}

// bytesOf views a slice of plain data as bytes.
func bytesOf[T any](s []T) []byte {
	var zero T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(zero)))
}

// elementsOf is the inverse of bytesOf.
func elementsOf[T any](b []byte) []T {
	var zero T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/int(unsafe.Sizeof(zero)))
}
