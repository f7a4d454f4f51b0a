package array

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	. "github.com/cleat-go/cleat/internal/test/expect"
)

func npyFile(version byte, header, data string) []byte {
	file := binary.LittleEndian.AppendUint32([]byte(npyMagic+string([]byte{version, 0})), uint32(len(header)+1))
	if version == 1 {
		file = file[:len(file)-2]
	}
	return append(file, header+"\n"+data...)
}

func describe(a NPY) string {
	return fmt.Sprint(a.Type, a.Shape, " ", strings.Join(strings.Fields(string(a.Text())), " "))
}

func plainHeader(descr, shape string) string {
	return "{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + "}"
}

func TestHeaderSpellings(t *testing.T) {
	for _, header := range []string{
		`{'descr': '<u1', 'fortran_order': False, 'shape': (2, 3)}`,
		`{"shape":(2,3,),"fortran_order":False,"descr":"|u1",}`,
		" {\r\n\t'descr' : 'B' , # 'shape': (9,)\n 'shape' : ( 2 ,\n 3 ) , \\\n 'fortran_order' : False } ",
		`{u'descr': u'uint8', u'fortran_order': False, u'shape': (2L, 3L)}`,
		`{'''descr''': '\x75' "1", r'fortran_order': (False), 'shape': ((0x2), +0b1_1)}`,
		`{'shape': (9,), 'descr': '>u1', 'fortran_order': False, 'shape': (2, 3)}`,
		plainHeader(`'u1'`, `(2, 3)`) + strings.Repeat(" ", 60000),
		plainHeader(`('u1', (3,))`, `(2,)`),
		plainHeader(`('u1', 3)`, `(2,)`),
		plainHeader(`'(2,3)u1'`, `()`),
		plainHeader(`'3u1'`, `(2,)`),
		plainHeader(`'u1, u1,u1'`, `(2,)`),
		plainHeader(`[('é}', 'u1'), (('title', 'it\'s'), '|u1', (2,))]`, `(2,)`),
	} {
		for version := byte(1); version <= 3; version++ {
			a, err := DecodeNPY(npyFile(version, header, "\x01\x02\x03\x04\x05\x06"))
			if err != nil || describe(a) != "uchar [2 3] 1 2 3 4 5 6" {
				t.Errorf("version %d, %.100s: got %v (%v)", version, header, a, err)
			}
		}
	}
}

func TestDtypes(t *testing.T) {
	for _, c := range [][3]string{
		{plainHeader(`'>h'`, `()`), "\xff\xfe", "short [1] -2"},
		{plainHeader(`'=i2'`, `(1,)`), "\x01\x02", "short [1] 513"},
		{plainHeader(`'b'`, `(1,)`), "\xff", "char [1] -1"},
		{plainHeader(`'?'`, `(2,)`), "\x00\x07", "uchar [2] 0 1"},
		{plainHeader(`'single'`, `(1,)`), "\x00\x00\x80\x3f", "float [1] 1"},
		{plainHeader(`'>F'`, `(1,)`), "\x3f\x80\x00\x00\x40\x00\x00\x00", "float [1 2] 1 2"},
		{plainHeader(`'float'`, `(0, 5)`), "", "double [0 5] "},
		{`{'descr': '2u1', 'fortran_order': True, 'shape': (2, 2)}`, "\x01\x02\x05\x06\x03\x04\x07\x08", "uchar [2 2 2] 1 2 3 4 5 6 7 8"},
	} {
		a, err := DecodeNPY(npyFile(1, c[0], c[1]))
		if err != nil || describe(a) != c[2] {
			t.Errorf("%s: got %v (%v), want %s", c[0], a, err, c[2])
		}
	}
}

func TestBadHeaders(t *testing.T) {
	for _, c := range [][2]string{
		{plainHeader(`'u1'`, `(1)`), "tuple"},
		{plainHeader(`'u1'`, `(-1,)`), "tuple"},
		{plainHeader(`'u1'`, `(1.0,)`), "not expected"},
		{plainHeader(`'u1'`, `(01,)`), "not expected"},
		{plainHeader(`'u1'`, `(99999999999999999999,)`), "64 bits"},
		{plainHeader(`'u1'`, `(1073741824, 1073741824, 16)`), "impossibly large"},
		{plainHeader(`'u1'`, `(2000000000,)`), "truncated"},
		{plainHeader(`'u1'`, "("+strings.Repeat("1,", 65)+")"), "axes"},
		{plainHeader(`'u1'`, strings.Repeat("(", 1<<20)), "values"},
		{plainHeader(`'|O'`, `(1,)`), `"|O" is no number`},
		{plainHeader(`'<M8[s]'`, `(1,)`), "no number"},
		{plainHeader(`'<f16'`, `(1,)`), "no number"},
		{plainHeader(`''`, `(1,)`), "no number"},
		{plainHeader(`[('a', '<i4'), ('b', '<f4')]`, `(1,)`), "several types"},
		{plainHeader(`[('a', 'u1'), ('', '|V3')]`, `(1,)`), "no number"},
		{plainHeader(`'u1'`, `(1,), 'strides': (2,)`), "just descr"},
		{`{'descr': 'u1', 'fortran_order': 'False', 'shape': (1,)}`, "True or False"},
		{`{'descr': 'u1', 'fortran_order': False, 'other': (1,)}`, "tuple"},
		{`{'descr': }`, "malformed"},
		{`{'descr`, "no end"},
	} {
		Refused(t, Second(DecodeNPY(npyFile(2, c[0], "\x01"))), c[1])
	}
	Refused(t, Second(DecodeNPY(npyFile(4, plainHeader(`'u1'`, `()`), "\x01"))), "version is 4.0")
	Refused(t, Second(DecodeNPY([]byte(npyMagic+"\x02\x00\xff\xff\xff\xff{}"))), "truncated")
}
