package cleat

import "unsafe"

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

// Vectors views numbers as vectors, without copying, as in
// Vectors[UChar4](picture.Pix). What follows the last whole vector is left out.
// A 3-vector takes four numbers.
func Vectors[V ~[2]E | ~[4]E | ~[8]E | ~[16]E, E any](numbers []E) []V {
	var v V
	if len(numbers) < len(v) {
		return nil
	}
	return unsafe.Slice((*V)(unsafe.Pointer(&numbers[0])), len(numbers)/len(v))
}
