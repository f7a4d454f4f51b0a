package printf

import (
	"math"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat/internal/sys/strs"
)

// maxField limits a width or a precision. C promises no more than 4095.
const maxField = 1 << 12

// spec is a conversion: %[flags][width][.precision][vN][length]verb.
type spec struct {
	flags     string
	width     int
	precision int // -1 if none
	lanes     int
	bits      int // of an integer
	verb      byte
}

//go:noinline
func (s *spec) has(flag byte) bool { return strings.IndexByte(s.flags, flag) >= 0 }

// span splits off the bytes at the start of text that are in a set.
func span(text, set string) (prefix, rest string) {
	rest = strings.TrimLeft(text, set)
	return text[:len(text)-len(rest)], rest
}

func number(text string) (n int, rest string) {
	digits, rest := span(text, "0123456789")
	n, _ = strconv.Atoi(digits) // 0 if there are none, and the greatest int if too many
	return min(n, maxField), rest
}

// parseSpec reads what follows a percent sign. The verb is 0 if the text ends early.
func parseSpec(text string) (s spec, rest string) {
	s.precision, s.lanes = -1, 1
	s.flags, text = span(text, "-+ #0")
	s.width, text = number(text)
	if after, ok := strs.CutPrefix(text, "."); ok {
		s.precision, text = number(after)
	}
	if after, ok := strs.CutPrefix(text, "v"); ok {
		s.lanes, text = number(after)
	}
	length, text := span(text, "hlzjt")
	switch length {
	case "hh":
		s.bits = 8
	case "h":
		s.bits = 16
	case "", "hl":
		s.bits = 32
	default:
		s.bits = 64
	}
	if text == "" {
		return s, ""
	}
	s.verb = text[0]
	return s, text[1:]
}

// print formats one record. A conversion that is malformed or has no argument
// is printed as it was written.
func (p *printer) print(format string, args []uint64) {
	for {
		literal, after, found := strings.Cut(format, "%")
		p.put(literal)
		if !found {
			return
		}
		s, rest := parseSpec(after)
		switch {
		case s.verb == '%':
			p.put("%")
		case strings.IndexByte("diouxXfFeEgGaAcsp", s.verb) < 0 || len(args) == 0 || args[0] >= uint64(len(args)):
			p.put("%" + after[:len(after)-len(rest)])
		default:
			for i, word := range args[1 : 1+min(int(args[0]), s.lanes)] {
				if i > 0 {
					p.put(",")
				}
				p.put(p.convert(s, word))
			}
			args = args[1+args[0]:]
		}
		format = rest
	}
}

func (p *printer) convert(s spec, word uint64) string {
	switch s.verb {
	case 'c':
		return s.pad("", string([]byte{byte(word)}), false)
	case 's':
		text := p.text(word)
		if s.precision >= 0 {
			text = text[:min(len(text), s.precision)]
		}
		return s.pad("", text, false)
	case 'p':
		return s.pad("0x", strconv.FormatUint(word, 16), true)
	}
	var text string
	if strings.IndexByte("diouxX", s.verb) >= 0 {
		text = s.integer(word)
	} else {
		text = s.float(math.Float64frombits(word))
	}
	if s.verb < 'a' {
		return strings.ToUpper(text)
	}
	return text
}

// pad fills the width, with zeros after the prefix if they are asked for and allowed.
func (s *spec) pad(prefix, body string, zeros bool) string {
	room := max(s.width-len(prefix)-len(body), 0)
	switch {
	case s.has('-'):
		return prefix + body + strings.Repeat(" ", room)
	case zeros && s.has('0'):
		return prefix + strings.Repeat("0", room) + body
	}
	return strings.Repeat(" ", room) + prefix + body
}

func (s *spec) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case s.has('+'):
		return "+"
	case s.has(' '):
		return " "
	}
	return ""
}

func (s *spec) integer(word uint64) string {
	spare := 64 - s.bits
	n, base, prefix := word<<spare>>spare, 10, ""
	switch s.verb {
	case 'd', 'i':
		signed := int64(word) << spare >> spare
		if prefix = s.sign(signed < 0); signed < 0 {
			n = -uint64(signed)
		}
	case 'o':
		base = 8
	case 'x', 'X':
		if base = 16; s.has('#') && n != 0 {
			prefix = "0x"
		}
	}
	digits := strconv.FormatUint(n, base)
	if n == 0 && s.precision == 0 {
		digits = ""
	}
	digits = strings.Repeat("0", max(s.precision-len(digits), 0)) + digits
	if s.verb == 'o' && s.has('#') && !strs.HasPrefix(digits, "0") {
		digits = "0" + digits
	}
	return s.pad(prefix, digits, s.precision < 0)
}

func (s *spec) float(x float64) string {
	prefix := s.sign(math.Signbit(x))
	switch x = math.Abs(x); {
	case math.IsNaN(x):
		return s.pad(s.sign(false), "nan", false) // a NaN's sign differs between processors
	case math.IsInf(x, 0):
		return s.pad(prefix, "inf", false)
	}
	digits, exponent := s.digits(x)
	if s.verb|0x20 == 'a' {
		prefix += "0x"
	}
	if s.has('#') && !strs.Contains(digits, ".") {
		digits += "."
	}
	return s.pad(prefix, digits+exponent, true)
}

// digits writes a finite x that is not negative.
func (s *spec) digits(x float64) (digits, exponent string) {
	precision := s.precision
	if precision < 0 {
		precision = 6
	}
	switch s.verb | 0x20 {
	case 'f':
		return strconv.FormatFloat(x, 'f', precision, 64), ""
	case 'e':
		digits, exponent, _ = strings.Cut(strconv.FormatFloat(x, 'e', precision, 64), "e")
		return digits, "e" + exponent
	case 'a':
		digits, exponent, _ = strings.Cut(strconv.FormatFloat(x, 'x', s.precision, 64)[len("0x"):], "p")
		return digits, "p" + exponent[:1] + strs.TrimPrefix(exponent[1:], "0")
	}
	precision = max(precision, 1)
	digits, exponent, _ = strings.Cut(strconv.FormatFloat(x, 'e', precision-1, 64), "e")
	if e, _ := strconv.Atoi(exponent); e >= -4 && e < precision {
		digits, exponent = strconv.FormatFloat(x, 'f', precision-1-e, 64), ""
	} else {
		exponent = "e" + exponent
	}
	if !s.has('#') && strs.Contains(digits, ".") {
		digits = strs.TrimSuffix(strings.TrimRight(digits, "0"), ".")
	}
	return digits, exponent
}
