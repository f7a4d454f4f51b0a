package cl

import (
	"strings"
	"unsafe"
)

// InfoValue returns a fixed-size property through one of the Get…Info
// functions. T must have the layout that the specification gives it.
//
//	units, err := cl.InfoValue[uint32](cl.GetDeviceInfo, dev, cl.DEVICE_MAX_COMPUTE_UNITS)
func InfoValue[T, H any, P ~uint32](get func(H, P, uint, unsafe.Pointer, *uint) error, object H, param P) (T, error) {
	var v T
	err := get(object, param, uint(unsafe.Sizeof(v)), unsafe.Pointer(&v), nil)
	return v, err
}

// InfoSlice is [InfoValue] for a property that is an array of T.
func InfoSlice[T, H any, P ~uint32](get func(H, P, uint, unsafe.Pointer, *uint) error, object H, param P) ([]T, error) {
	var size uint
	if err := get(object, param, 0, nil, &size); err != nil || size == 0 {
		return nil, err
	}
	elem := uint(unsafe.Sizeof(*new(T)))
	s := make([]T, (size+elem-1)/elem)
	if err := get(object, param, size, unsafe.Pointer(&s[0]), nil); err != nil {
		return nil, err
	}
	return s, nil
}

// InfoString is [InfoValue] for a property that is text.
func InfoString[H any, P ~uint32](get func(H, P, uint, unsafe.Pointer, *uint) error, object H, param P) (string, error) {
	b, err := InfoSlice[byte](get, object, param)
	s, _, _ := strings.Cut(string(b), "\x00")
	return s, err
}
