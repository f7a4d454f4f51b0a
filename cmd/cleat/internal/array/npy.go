package array

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"codeberg.org/sbinet/npyio/npy"
)

// DecodeNPY reads a NumPy file of numbers in either byte order and either
// memory order. A complex number becomes a last axis of two. The array may
// share the file's bytes.
func DecodeNPY(file []byte) (Array, error) {
	header, data, err := npyHeader(file)
	if err != nil {
		return Array{}, err
	}
	descr := strings.Trim(header.Descr.Type, `'"`)
	code := strings.TrimLeft(descr, "<>|=")
	t, parts := npyType(code)
	if t == 0 {
		return Array{}, fmt.Errorf("its dtype %s is not a plain number; save it with tofile and pass that", header.Descr.Type)
	}
	shape := header.Descr.Shape
	size, err := Count(append([]int{parts * t.Size()}, shape...)...)
	switch {
	case err != nil:
		return Array{}, err
	case len(data) < size:
		return Array{}, fmt.Errorf("truncated: shape %s needs %d bytes of data, and there are %d", tuple(shape), size, len(data))
	case len(data) > size:
		return Array{}, fmt.Errorf("%d bytes follow the array; save one array to a file", len(data)-size)
	}
	if descr[0] == '>' {
		for number := range slices.Chunk(data, t.Size()) {
			slices.Reverse(number)
		}
	}
	if header.Descr.Fortran {
		data = rowMajor(data, shape, parts*t.Size())
	}
	if parts > 1 || len(shape) == 0 {
		shape = append(shape, parts)
	}
	return Array{t, shape, data}, nil
}

func npyHeader(file []byte) (header npy.Header, data []byte, err error) {
	const lengthAt = len(npy.Magic) + 2
	if !bytes.HasPrefix(file, npy.Magic[:]) {
		return header, nil, errors.New("not a NumPy .npy file")
	}
	// The reader trusts the header's length, and panics on malformed text.
	if len(file) < lengthAt+4 {
		return header, nil, errors.New("truncated in its header")
	}
	length := binary.LittleEndian.Uint32(file[lengthAt:])
	if file[len(npy.Magic)] == 1 {
		length &= 0xFFFF
	}
	if int64(length) > int64(len(file)-lengthAt-2) {
		return header, nil, errors.New("truncated in its header")
	}
	defer func() {
		if recover() != nil {
			err = errors.New("its header is malformed")
		}
	}()
	in := bytes.NewReader(file)
	r, err := npy.NewReader(in)
	if err != nil {
		return header, nil, fmt.Errorf("its header is malformed: %w", err)
	}
	return r.Header, file[len(file)-in.Len():], nil
}

func (t Type) npyCode() string { return string(types[t].class) + strconv.Itoa(t.Size()) }

func npyType(code string) (t Type, parts int) {
	switch code {
	case "b1":
		return U8, 1
	case "c8":
		return F32, 2
	case "c16":
		return F64, 2
	}
	for t := I8; t <= F64; t++ {
		if code == t.npyCode() {
			return t, 1
		}
	}
	return 0, 0
}

// rowMajor reorders items of size bytes whose first axis varies fastest.
func rowMajor(data []byte, shape []int, size int) []byte {
	out := make([]byte, len(data))
	index, strides := make([]int, len(shape)), make([]int, len(shape))
	stride := size
	for axis, n := range shape {
		strides[axis] = stride
		stride *= n
	}
	for from, to := 0, 0; to < len(out); to += size {
		copy(out[to:to+size], data[from:])
		for axis := len(shape) - 1; axis >= 0; axis-- {
			from += strides[axis]
			if index[axis]++; index[axis] < shape[axis] {
				break
			}
			from -= strides[axis] * shape[axis]
			index[axis] = 0
		}
	}
	return out
}

func tuple(shape []int) string {
	text := strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", ", ")
	if len(shape) == 1 {
		text += ","
	}
	return "(" + text + ")"
}

// EncodeNPY returns the bytes that numpy.save writes. The library's writer
// takes its shape from a Go type, so it cannot write one chosen at run time.
func (a Array) EncodeNPY() []byte {
	order := "<"
	if a.Type.Size() == 1 {
		order = "|"
	}
	header := fmt.Sprintf("{'descr': '%s%s', 'fortran_order': False, 'shape': %s, }", order, a.Type.npyCode(), tuple(a.Shape))
	header += strings.Repeat(" ", 63-(10+len(header))%64) + "\n"
	return slices.Concat(npy.Magic[:], []byte{1, 0, byte(len(header)), byte(len(header) >> 8)}, []byte(header), a.Data)
}
