package cleat

import (
	"fmt"
	"reflect"
	"unsafe"
)

// A launch deals with each argument in three steps. This file describes it: whatever
// the caller passed becomes an operand. match.go holds the operand against its
// parameter, and launch.go binds it for the back end.

// An Arg is an argument of [Kernel.RunArgs] or [Queue.LaunchArgs].
type Arg struct {
	op     operand
	inline [16]uint64 // a value's bytes, unless op.first points to them
}

// An operand is an argument of any type. It has four words, the most that the
// compiler keeps in registers.
type operand struct {
	argTag
	typ   *goType        // of the value, or of the elements
	n     int            // elements
	first unsafe.Pointer // a slice's first element, a value, or a view
}

type argTag struct {
	kind argKind
	dir  direction
}

// view returns a buffer's or an image's view.
func (a *operand) view() *view { return (*view)(a.first) }

type argKind uint32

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
type direction uint32

const (
	dirByParam direction = iota
	dirIn
	dirOut
	dirInOut
)

// An argument is one of this package's types that a kernel can take.
type argument interface{ arg() operand }

// ArgOf returns v, which is anything that [Kernel.Run] takes, as an Arg. It
// allocates only for a struct of more than 128 bytes.
func ArgOf[T any](v T) (a Arg) {
	switch t := typeFor[T](); {
	case t.elem != nil:
		header := *(*[]byte)(unsafe.Pointer(&v)) // right but for the unit of its length
		a.op = operand{argTag: argTag{kind: argSlice}, typ: t.elem, first: unsafe.Pointer(unsafe.SliceData(header)), n: len(header)}
	case t.localOf != nil:
		a.op = operand{argTag: argTag{kind: argLocal}, typ: t.localOf, n: *(*int)(unsafe.Pointer(&v))}
	case t.inline:
		a.op = operand{argTag: argTag{kind: t.valueKind}, typ: t}
		*(*T)(unsafe.Pointer(&a.inline)) = v
	default:
		a.op = operandOf(v)
	}
	return a
}

func operandOf(v any) operand {
	switch v := v.(type) {
	case nil:
		return operand{}
	case argument:
		return v.arg()
	case Arg:
		return v.detached()
	}
	t := typeOf(reflect.TypeOf(v))
	if t.elem != nil {
		slice := reflect.ValueOf(v)
		return operand{argTag: argTag{kind: argSlice}, typ: t.elem, first: slice.UnsafePointer(), n: slice.Len()}
	}
	// An interface holds a value without pointers by its address, which package
	// reflect keeps to itself. Matching refuses other values before reading.
	return operand{argTag: argTag{kind: t.valueKind}, typ: t, first: (*[2]unsafe.Pointer)(unsafe.Pointer(&v))[1]}
}

// isInline reports whether the Arg itself holds a value's bytes.
func (a *Arg) isInline() bool {
	isValue := a.op.kind == argValue || a.op.kind == argSampler
	return isValue && a.op.first == nil && a.op.typ.inline
}

// detached returns an operand that does not need its Arg.
func (a Arg) detached() operand {
	if a.isInline() {
		a.op.first = unsafe.Pointer(&a.inline)
	}
	return a.op
}

// bytes returns the memory of a slice that has matched its parameter.
func (a *operand) bytes() []byte { return unsafe.Slice((*byte)(a.first), a.n*a.typ.size) }

// value returns the bytes of a value that has matched its parameter.
func (a *operand) value() []byte { return unsafe.Slice((*byte)(a.first), a.typ.size) }

// typeName spells the argument's type as the caller wrote it.
func (a *operand) typeName() string {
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
	AnyMem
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

func (m sliceMem[T]) arg() operand {
	return operand{argTag: argTag{argSlice, m.dir}, typ: typeFor[T](), first: unsafe.Pointer(unsafe.SliceData(m.s)), n: len(m.s)}
}

// A LocalMem is an argument for a local pointer to T.
type LocalMem[T any] struct{ n int }

// Local gives each work-group n elements of local memory, with unspecified
// contents.
func Local[T any](n int) LocalMem[T] { return LocalMem[T]{n} }

func (l LocalMem[T]) arg() operand {
	return operand{argTag: argTag{kind: argLocal}, typ: typeFor[T](), n: l.n}
}

// Raw is a byte of data whose type is known only at run time. A slice, a
// [Buffer] or a [Local] of Raw suits a pointer to any type, in whole elements,
// and a []Raw of the right length gives the bytes of any value. So does an
// array of Raw, which is how a Go struct holds a field that it cannot align.
type Raw byte

// An AnyMem is a [Mem] of any element type, such as the argument for a pointer
// to void.
type AnyMem interface {
	// Len returns the number of elements.
	Len() int
	argument
	anyMem()
}

func (m sliceMem[T]) anyMem() {}
func (b *Buffer[T]) anyMem()  {}

// An AnyImage is an [*Image] of any channel type. A kernel's image parameter
// does not fix one.
type AnyImage interface {
	// Spec returns the image's shape and format.
	Spec() ImageSpec
	Storage
	argument
}
