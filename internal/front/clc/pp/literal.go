package pp

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cleat-go/cleat/internal/sys/errs"
)

// Integer is an integer literal, taken apart.
type Integer struct {
	Value                   uint64
	Decimal, Unsigned, Long bool
}

func hasRadix(text string, letter byte) bool {
	return len(text) > 2 && text[0] == '0' && text[1]|0x20 == letter
}

// IsFloat reports whether a Number token is meant as a floating literal.
func IsFloat(text string) bool {
	if hasRadix(text, 'x') {
		return strings.ContainsAny(text, ".pP")
	}
	return strings.ContainsAny(text, ".eE")
}

// ParseInteger reads an integer literal.
func ParseInteger(text string) (Integer, error) {
	digits := strings.TrimRight(text, "uUlL")
	var n Integer
	switch strings.ToLower(text[len(digits):]) {
	case "":
	case "u":
		n.Unsigned = true
	case "l", "ll":
		n.Long = true
	case "ul", "lu", "ull", "llu":
		n.Unsigned, n.Long = true, true
	default:
		return n, errs.Errorf("invalid suffix on integer constant '%s'", text)
	}
	base := 10
	switch {
	case hasRadix(digits, 'x'):
		base, digits = 16, digits[2:]
	case hasRadix(digits, 'b'):
		base, digits = 2, digits[2:]
	case digits[0] == '0':
		base = 8
	}
	n.Decimal = base == 10
	var err error
	if n.Value, err = strconv.ParseUint(digits, base, 64); errors.Is(err, strconv.ErrRange) {
		return n, errors.New("integer literal is too large to be represented in any integer type")
	} else if err != nil {
		return n, errs.Errorf("invalid digit or suffix in integer constant '%s'", text)
	}
	return n, nil
}

// ParseChar reads a character literal, whose type is int.
func ParseChar(text string) (int32, error) {
	s, err := Unquote(text)
	switch {
	case err != nil:
		return 0, err
	case s == "":
		return 0, errors.New("empty character constant")
	case len(s) == 1:
		return int32(int8(s[0])), nil
	}
	var v int32
	for _, c := range []byte(s) {
		v = v<<8 | int32(c)
	}
	return v, nil
}

// Unquote returns the bytes that a string or character literal stands for.
func Unquote(text string) (string, error) {
	s := text[1 : len(text)-1]
	var out []byte
	for {
		plain, rest, found := strings.Cut(s, `\`)
		if !found && out == nil {
			return s, nil
		}
		if out = append(out, plain...); rest == "" {
			return string(out), nil
		}
		var err error
		if out, s, err = appendEscape(out, rest); err != nil {
			return "", err
		}
	}
}

// appendEscape decodes the escape sequence that starts s, after its backslash.
func appendEscape(out []byte, s string) (_ []byte, rest string, err error) {
	const hex = "0123456789abcdefABCDEF"
	run := func(s, set string, most int) string {
		s = s[:min(most, len(s))]
		return s[:len(s)-len(strings.TrimLeft(s, set))]
	}
	var v uint64
	switch c := s[0]; {
	case c >= '0' && c <= '7':
		digits := run(s, hex[:8], 3)
		v, err = strconv.ParseUint(digits, 8, 8)
		out, rest = append(out, byte(v)), s[len(digits):]
	case c == 'x':
		digits := run(s[1:], hex, len(s))
		v, err = strconv.ParseUint(digits, 16, 8)
		out, rest = append(out, byte(v)), s[1+len(digits):]
	case c == 'u' || c == 'U':
		var r rune
		r, _, rest, err = strconv.UnquoteChar(`\`+s[:min(len(s), 9)], 0)
		out, rest = utf8.AppendRune(out, r), s[min(len(s), 9)-len(rest):]
	default:
		if i := strings.IndexByte("abefnrtv", c); i >= 0 {
			c = "\a\b\x1b\f\n\r\t\v"[i]
		}
		out, rest = append(out, c), s[1:]
	}
	if err != nil {
		err = errors.New("escape sequence is malformed or out of range")
	}
	return out, rest, err
}
