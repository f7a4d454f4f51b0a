package array

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A dtype is NumPy's type of an item, for items that are numbers of one type.
type dtype struct {
	number    Type
	boolean   bool
	bigEndian bool
	shape     []int // of an item that has several numbers
}

func (t Type) npyCode() string { return t.class() + strconv.Itoa(t.Size()) }

// dtypeNames gives the other spellings of each code. Those that follow C's long
// are as on 64-bit Unix; if the writer's was shorter, the data is found short.
var dtypeNames = map[string]string{
	"b1": "? bool bool_ bool8",
	"i1": "b int8 byte", "i2": "h int16 short", "i4": "i int32 intc", "i8": "l q p n int64 int int_ intp int0 long longlong",
	"u1": "B uint8 ubyte", "u2": "H uint16 ushort", "u4": "I uint32 uintc", "u8": "L Q P N uint64 uint uintp uint0 ulong ulonglong",
	"f2": "e float16 half", "f4": "f float32 single", "f8": "d float64 float float_ double",
	"c8": "F complex64 csingle singlecomplex", "c16": "D complex128 complex complex_ cdouble cfloat",
}

// parseDtype reads what can be passed to numpy.dtype.
func parseDtype(descr literal) (dtype, error) {
	switch items := descr.items; {
	case descr.kind == stringLiteral:
		return parseDtypeText(descr.text)
	case descr.kind == tupleLiteral && len(items) == 2: // a type and a shape
		return parseRepeated(items[0], items[1])
	case descr.kind != listLiteral:
		return dtype{}, errors.New("its descr is not a dtype")
	}
	var fields []dtype
	for _, field := range descr.items { // a name, a type and perhaps a shape
		if len(field.items) != 2 && len(field.items) != 3 {
			return dtype{}, errors.New("its descr has a malformed field")
		}
		shape := literal{kind: tupleLiteral}
		if len(field.items) == 3 {
			shape = field.items[2]
		}
		d, err := parseRepeated(field.items[1], shape)
		if err != nil {
			return d, err
		}
		fields = append(fields, d)
	}
	return joinFields(fields)
}

func parseRepeated(descr, shape literal) (dtype, error) {
	d, err := parseDtype(descr)
	if err != nil {
		return d, err
	}
	if shape.kind == integerLiteral {
		shape = literal{kind: tupleLiteral, items: []literal{shape}}
	}
	outer, err := parseShape(shape)
	if d.shape = append(outer, d.shape...); len(d.shape) > maxAxes {
		err = errTooManyAxes
	}
	return d, err
}

// dtypeField matches one of the fields in a text such as "<f4, (2,3)f4".
var dtypeField = regexp.MustCompile(`^ *([<>|=]?) *(\([\d, ]*\)|\d*) *([<>|=]?)([^, ]+) *(?:,|$)`)

func parseDtypeText(text string) (dtype, error) {
	var fields []dtype
	for rest := text; rest != "" || fields == nil; {
		m := dtypeField.FindStringSubmatch(rest)
		if m == nil || len(fields) == maxValues {
			return dtype{}, errNotNumbers(text)
		}
		rest = rest[len(m[0]):]
		d := dtypeNamed(m[4])
		if d.number == 0 {
			return d, errNotNumbers(text)
		}
		d.bigEndian = m[1]+m[3] == ">" && d.number.Size() > 1
		if m[2] != "" && m[2] != "()" {
			shape, err := parseSizes(m[2])
			if err != nil {
				return d, err
			}
			d.shape = append(shape, d.shape...)
		}
		fields = append(fields, d)
	}
	if len(fields) == 1 {
		return fields[0], nil
	}
	return joinFields(fields)
}

// parseSizes reads "3" or "(2,3)".
func parseSizes(text string) ([]int, error) {
	sizes, err := parseLiteral("(" + strings.Trim(text, "(), ") + ",)")
	if err != nil {
		return nil, fmt.Errorf("its descr is malformed: %w", err)
	}
	return parseShape(sizes)
}

func errNotNumbers(descr string) error {
	return fmt.Errorf("its dtype %.40q is no number that OpenCL has; convert it with astype, or save it with tofile as .bin", descr)
}

func dtypeNamed(name string) dtype {
	for code, names := range dtypeNames {
		if slices.Contains(strings.Fields(names), name) {
			name = code
			break
		}
	}
	switch name {
	case "b1":
		return dtype{number: U8, boolean: true}
	case "c8":
		return dtype{number: F32, shape: []int{2}}
	case "c16":
		return dtype{number: F64, shape: []int{2}}
	}
	for t := I8; t <= F64; t++ {
		if name == t.npyCode() {
			return dtype{number: t}
		}
	}
	return dtype{}
}

// joinFields makes a record's numbers one axis. Fields of several types would
// have to be matched with a struct's, which the file cannot vouch for.
func joinFields(fields []dtype) (dtype, error) {
	if len(fields) == 0 {
		return dtype{}, errors.New("its dtype has no fields")
	}
	all, total := fields[0], 0
	for _, f := range fields {
		if f.number != all.number || f.boolean != all.boolean || f.bigEndian != all.bigEndian {
			return dtype{}, errors.New("its dtype has fields of several types; lay them out as the kernel's struct, and save them with tofile as .bin")
		}
		n, err := Count(f.shape...)
		if err == nil {
			total, err = Count(total + n)
		}
		if err != nil {
			return dtype{}, err
		}
	}
	if len(fields) > 1 {
		all.shape = []int{total}
	}
	return all, nil
}
