package array

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

const npyMagic = "\x93NUMPY"

// IsNPY reports whether data starts as a NumPy file does.
func IsNPY(data []byte) bool { return bytes.HasPrefix(data, []byte(npyMagic)) }

// An NPY is the contents of a NumPy file.
type NPY struct {
	Array
	Boolean bool // it held booleans, which are now the bytes 0 and 1
}

// DecodeNPY reads a NumPy file of numbers in either byte order and either
// memory order. The numbers of a complex number or a record become a last axis.
// The array may share the file's bytes, and change them.
func DecodeNPY(file []byte) (NPY, error) {
	text, data, err := splitNPY(file)
	if err != nil {
		return NPY{}, err
	}
	h, err := parseHeader(text)
	if err != nil {
		return NPY{}, err
	}
	t, shape := h.item.number, slices.Concat(h.shape, h.item.shape)
	size, err := Count(append([]int{t.Size()}, shape...)...)
	switch {
	case err != nil:
		return NPY{}, err
	case len(data) < size:
		return NPY{}, fmt.Errorf("truncated: shape %s needs %d bytes of data, and there are %d", tuple(h.shape), size, len(data))
	case len(data) > size:
		return NPY{}, fmt.Errorf("%d bytes follow the array; save one array to a file", len(data)-size)
	}

	// Bring the data to the one form that an Array has.
	if h.item.bigEndian {
		for number := range slices.Chunk(data, t.Size()) {
			slices.Reverse(number)
		}
	}
	if h.item.boolean {
		for i, b := range data {
			data[i] = min(b, 1)
		}
	}
	if h.fortran && size > 0 {
		items, _ := Count(h.shape...) // a factor of size
		data = rowMajor(data, h.shape, size/items)
	}
	if len(shape) == 0 {
		shape = []int{1}
	}
	return NPY{Array{t, shape, data}, h.item.boolean}, nil
}

// splitNPY returns the text of a file's header, and what follows it.
func splitNPY(file []byte) (header string, data []byte, err error) {
	rest, ok := bytes.CutPrefix(file, []byte(npyMagic))
	switch {
	case !ok:
		return "", nil, errors.New("not a NumPy .npy file")
	case len(rest) < 6:
		return "", nil, errors.New("truncated in its header")
	case rest[0] < 1 || rest[0] > 3 || rest[1] != 0:
		return "", nil, fmt.Errorf("its version is %d.%d, and only 1.0, 2.0 and 3.0 are known", rest[0], rest[1])
	}
	// The versions differ in the width of the length, and in how names are encoded.
	start, length := 6, binary.LittleEndian.Uint32(rest[2:])
	if rest[0] == 1 {
		start, length = 4, length&0xFFFF
	}
	rest = rest[start:]
	if int64(length) > int64(len(rest)) {
		return "", nil, errors.New("truncated in its header")
	}
	return string(rest[:length]), rest[length:], nil
}

type npyHeader struct {
	item    dtype
	fortran bool
	shape   []int
}

func parseHeader(text string) (h npyHeader, err error) {
	dict, err := parseLiteral(text)
	if err != nil {
		return h, fmt.Errorf("its header is malformed: %w", err)
	}
	values := map[string]literal{}
	if dict.kind == dictLiteral {
		for pair := range slices.Chunk(dict.items, 2) {
			values[pair[0].text] = pair[1]
		}
	}
	order := values["fortran_order"]
	isBoolean := order.kind == nameLiteral && (order.text == "True" || order.text == "False")
	if len(values) != 3 || !isBoolean {
		return h, errors.New("its header is malformed: it needs just descr, shape, and fortran_order as True or False")
	}
	h.fortran = order.text == "True"
	if h.shape, err = parseShape(values["shape"]); err != nil {
		return h, err
	}
	h.item, err = parseDtype(values["descr"])
	return h, err
}

// maxAxes is NumPy's own limit.
const maxAxes = 64

var errTooManyAxes = fmt.Errorf("it has over %d axes", maxAxes)

func parseShape(v literal) (shape []int, err error) {
	errMalformed := errors.New("its header is malformed: a shape is a tuple of sizes")
	switch {
	case v.kind != tupleLiteral:
		return nil, errMalformed
	case len(v.items) > maxAxes:
		return nil, errTooManyAxes
	}
	for _, size := range v.items {
		if size.kind != integerLiteral || size.number < 0 || size.number > math.MaxInt {
			return nil, errMalformed
		}
		shape = append(shape, int(size.number))
	}
	return shape, nil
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

// EncodeNPY returns the bytes that numpy.save writes.
func (a Array) EncodeNPY() []byte {
	order := "<"
	if a.Type.Size() == 1 {
		order = "|"
	}
	header := fmt.Sprintf("{'descr': '%s%s', 'fortran_order': False, 'shape': %s, }", order, a.Type.npyCode(), tuple(a.Shape))
	header += strings.Repeat(" ", 63-(10+len(header))%64) + "\n"
	return slices.Concat([]byte(npyMagic), []byte{1, 0, byte(len(header)), byte(len(header) >> 8)}, []byte(header), a.Data)
}
