package cleat

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/cleat-go/cleat/internal/driver"
)

// An Arg is an argument of [Kernel.RunArgs] or [Queue.LaunchArgs].
type Arg struct {
	kind    argKind
	dir     direction
	sampler Sampler
	typ     *goType // of the value, or of the elements
	n       int     // elements
	data    []byte  // of a slice, or of a value that inline cannot hold
	view    *view
	inline  [16]uint64
}

type argKind uint8

const (
	argNil argKind = iota
	argValue
	argSlice
	argBuffer
	argImage
	argLocal
	argSampler
)

// A direction says which way a slice travels.
type direction uint8

const (
	dirByParam direction = iota
	dirIn
	dirOut
	dirInOut
)

// An argument is one of this package's types that a kernel can take.
type argument interface{ arg() Arg }

// ArgOf returns v, which is anything that [Kernel.Run] takes, as an Arg. It
// allocates only for a struct of more than 128 bytes.
func ArgOf[T any](v T) Arg {
	t := typeFor[T]()
	switch {
	case t.Kind() == reflect.Interface || t.Kind() == reflect.Pointer:
		return boxedArg(v)
	case t.elem != nil:
		header := *(*[]byte)(unsafe.Pointer(&v)) // right but for the unit of its length
		return sliceArg(t.elem, unsafe.Pointer(unsafe.SliceData(header)), len(header))
	case t.Type == reflect.TypeFor[Sampler]():
		return (*(*Sampler)(unsafe.Pointer(&v))).arg()
	case t.localOf != nil:
		return Arg{kind: argLocal, typ: t.localOf, n: *(*int)(unsafe.Pointer(&v))}
	case t.isArgument:
		return boxedArg(v)
	}
	a := Arg{kind: argValue, typ: t}
	if t.err == nil || t.number != driver.Unknown {
		copy(a.makeValue(), unsafe.Slice((*byte)(unsafe.Pointer(&v)), t.size))
	}
	return a
}

func boxedArg(v any) Arg {
	switch v := v.(type) {
	case nil:
		return Arg{}
	case argument:
		return v.arg()
	}
	rv := reflect.ValueOf(v)
	t := typeOf(rv.Type())
	if t.elem != nil {
		return sliceArg(t.elem, rv.UnsafePointer(), rv.Len())
	}
	a := Arg{kind: argValue, typ: t}
	if t.err == nil || t.number != driver.Unknown {
		// An interface holds a value without pointers by its address.
		// Package reflect could copy it only to the heap.
		value := (*[2]unsafe.Pointer)(unsafe.Pointer(&v))[1]
		copy(a.makeValue(), unsafe.Slice((*byte)(value), t.size))
	}
	return a
}

func (a Arg) arg() Arg { return a }

func sliceArg(elem *goType, first unsafe.Pointer, n int) Arg {
	a := Arg{kind: argSlice, typ: elem, n: n}
	if elem.err == nil {
		a.data = unsafe.Slice((*byte)(first), n*elem.size)
	}
	return a
}

// makeValue makes room for the bytes of a value.
func (a *Arg) makeValue() []byte {
	if a.typ.size > int(unsafe.Sizeof(a.inline)) {
		a.data = make([]byte, a.typ.size)
	}
	return a.value()
}

func (a *Arg) value() []byte {
	if a.data != nil {
		return a.data
	}
	return bytesOf(a.inline[:])[:a.typ.size]
}

// typeName spells the argument's type as the caller wrote it.
func (a *Arg) typeName() string {
	switch a.kind {
	case argValue:
		return a.typ.String()
	case argSlice:
		return "[]" + a.typ.String()
	case argBuffer:
		return fmt.Sprintf("*cleat.Buffer[%v]", a.typ)
	case argImage:
		return fmt.Sprintf("*cleat.Image[%v]", a.typ)
	case argLocal:
		return fmt.Sprintf("cleat.Local[%v]", a.typ)
	case argSampler:
		return "cleat.Sampler"
	}
	return "nil"
}

// A Mem is an argument for a global or constant pointer to T: a [*Buffer], or
// a slice from [In], [Out] or [InOut].
type Mem[T any] interface {
	// Len returns the number of elements.
	Len() int
	argument
	memOf(T)
}

// In passes a slice that is never changed, even if the kernel writes to it.
func In[T any](s []T) Mem[T] { return sliceMem[T]{s, dirIn} }

// Out passes memory that starts zeroed and is read back into the slice.
func Out[T any](s []T) Mem[T] { return sliceMem[T]{s, dirOut} }

// InOut passes a slice that the kernel reads and writes.
func InOut[T any](s []T) Mem[T] { return sliceMem[T]{s, dirInOut} }

type sliceMem[T any] struct {
	s   []T
	dir direction
}

func (m sliceMem[T]) Len() int { return len(m.s) }
func (m sliceMem[T]) memOf(T)  {}

func (m sliceMem[T]) arg() Arg {
	a := sliceArg(typeFor[T](), unsafe.Pointer(unsafe.SliceData(m.s)), len(m.s))
	a.dir = m.dir
	return a
}

// A LocalMem is an argument for a local pointer to T.
type LocalMem[T any] struct{ n int }

// Local gives each work-group n elements of local memory, with unspecified
// contents.
func Local[T any](n int) LocalMem[T] { return LocalMem[T]{n} }

func (l LocalMem[T]) arg() Arg { return Arg{kind: argLocal, typ: typeFor[T](), n: l.n} }
