package cleat

import (
	"errors"
	"math/bits"
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// A goType is what launches need to know of a Go type, worked out once.
type goType struct {
	Type   reflect.Type // embedded, it would link a wrapper for each of its methods
	size   int
	number lang.Kind // what a number is as a value; otherwise Unknown
	raw    bool
	err    error   // why a device cannot hold it, or nil
	errInC error   // the same, or why OpenCL C has nothing like it
	elem   *goType // of a slice

	valueKind argKind // argValue or argSampler
	inline    bool    // an Arg holds a value of it in place
	localOf   *goType // T, for a LocalMem[T]
}

func (g *goType) String() string     { return g.Type.String() }
func (g *goType) Kind() reflect.Kind { return g.Type.Kind() }

var (
	goTypes  sync.Map // reflect.Type to *goType
	halfType = reflect.TypeFor[Half]()
	rootPath = reflect.TypeFor[Raw]().PkgPath()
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
	g := &goType{Type: t, size: int(t.Size()), raw: t == reflect.TypeFor[Raw](), err: plainData(t, nil)}
	if g.err == nil && g.size == 0 {
		g.err = errs.Errorf("%v has no size", t)
	}
	g.errInC = errs.First(plainData(t, errPlatformInt), g.err)
	if t.PkgPath() == rootPath && t.Kind() == reflect.Struct {
		if a, ok := reflect.Zero(t).Interface().(argument); ok && a.arg().kind == argLocal {
			g.localOf = a.arg().typ
		}
	}
	if g.valueKind = argValue; t == reflect.TypeFor[Sampler]() {
		g.valueKind = argSampler
	}
	switch kind := scalarKind(t); {
	case t.Kind() == reflect.Int:
		g.number = platformInt
	case t.Kind() == reflect.Uint:
		g.number = platformInt.Unsigned()
	case kind != lang.Bool:
		g.number = kind
	}
	g.inline = g.err == nil && g.size <= int(unsafe.Sizeof(Arg{}.inline))
	return g
}

// platformInt is the kind that has the size of Go's int.
var platformInt = [...]lang.Kind{32: lang.Int, 64: lang.Long}[bits.UintSize]

var scalarKinds = map[reflect.Kind]lang.Kind{
	reflect.Bool: lang.Bool,
	reflect.Int8: lang.Char, reflect.Uint8: lang.UChar,
	reflect.Int16: lang.Short, reflect.Uint16: lang.UShort,
	reflect.Int32: lang.Int, reflect.Uint32: lang.UInt,
	reflect.Int64: lang.Long, reflect.Uint64: lang.ULong,
	reflect.Float32: lang.Float, reflect.Float64: lang.Double,
}

// scalarKind returns the OpenCL C type with t's representation, or Unknown.
//
//go:noinline
func scalarKind(t reflect.Type) lang.Kind {
	if t == halfType {
		return lang.Half
	}
	return scalarKinds[t.Kind()]
}

// kindInGo is scalarKind for a kernel in Go, where only the layout counts.
func kindInGo(t reflect.Type) lang.Kind {
	switch t.Kind() {
	case reflect.Bool:
		return lang.UChar
	case reflect.Int:
		return platformInt
	case reflect.Uint, reflect.Uintptr:
		return platformInt.Unsigned()
	}
	return scalarKinds[t.Kind()]
}

// errFor says why g cannot face the type c, whatever its layout.
func (g *goType) errFor(c *lang.Type) error {
	if c.Go {
		return g.err
	}
	return g.errInC
}

var errPlatformInt = errors.New("the size of Go's int and uint depends on the platform; use int32 or int64")

// plainData says why a device cannot hold values of t, if it cannot. For an int
// or a uint it gives forInt.
func plainData(t reflect.Type, forInt error) error {
	switch t.Kind() {
	case reflect.Int, reflect.Uint, reflect.Uintptr:
		return forInt
	case reflect.Complex64, reflect.Complex128:
		return nil
	case reflect.Array:
		return plainData(t.Elem(), forInt)
	case reflect.Struct:
		for f := range t.Fields() {
			if err := plainData(f.Type, forInt); err != nil {
				return errs.Errorf("field %s: %w", f.Name, err)
			}
		}
		return nil
	}
	if scalarKind(t) == lang.Unknown {
		return errs.Errorf("%v holds Go pointers", t)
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

// lanesOf describes a Go type that is a run of one kind of number.
func lanesOf(g reflect.Type) (kind lang.Kind, n int) {
	switch g.Kind() {
	case reflect.Complex64:
		return lang.Float, 2
	case reflect.Complex128:
		return lang.Double, 2
	case reflect.Array:
		if g.PkgPath() == rootPath && strs.HasSuffix(g.Name(), "3") {
			return scalarKind(g.Elem()), 3 // Float3 and its like
		}
		return scalarKind(g.Elem()), g.Len()
	case reflect.Struct:
		fields := dataFields(g)
		for i, f := range fields {
			if scalarKind(f.Type) != scalarKind(fields[0].Type) || f.Offset != uintptr(i)*f.Type.Size() {
				return lang.Unknown, 0
			}
			kind = scalarKind(f.Type)
		}
		return kind, len(fields)
	}
	return lang.Unknown, 0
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

// deviceType returns the OpenCL C type with the layout of plain data.
func deviceType(g reflect.Type) *lang.Type {
	size := int(g.Size())
	switch kind, n := lanesOf(g); {
	case g.Kind() == reflect.Struct:
		t := &lang.Type{Kind: lang.Struct, Name: g.String(), Size: size}
		for _, f := range dataFields(g) {
			t.Fields = append(t.Fields, lang.Field{Name: f.Name, Offset: int(f.Offset), Type: deviceType(f.Type)})
		}
		return t
	case kind > lang.Bool && n > 1 && lang.VectorOf(kind, n).Size == size:
		return lang.VectorOf(kind, n)
	case g.Kind() == reflect.Array:
		return &lang.Type{Kind: lang.Array, Size: size, Elem: deviceType(g.Elem()), Len: g.Len()}
	}
	return lang.Scalar(scalarKind(g))
}
