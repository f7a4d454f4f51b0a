package array

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A literal is a value written in Python, as in a NumPy file's header.
type literal struct {
	kind   literalKind
	text   string    // of a string or a name
	number int64     // of an integer
	items  []literal // of a tuple or a list; of a dictionary, each key and then its value
}

type literalKind int

const (
	nameLiteral literalKind = iota // True, False or None
	stringLiteral
	integerLiteral
	tupleLiteral
	listLiteral
	dictLiteral
)

// A literalParser reads literals off the start of its text.
type literalParser struct {
	rest   string
	values int // how many it has begun
}

// maxValues bounds the memory and the stack that a header can take.
const maxValues = 1 << 16

func parseLiteral(text string) (literal, error) {
	p := literalParser{rest: text}
	v, err := p.value()
	if p.skipSpace(); err == nil && p.rest != "" {
		err = p.unexpected()
	}
	return v, err
}

func (p *literalParser) unexpected() error {
	if p.rest == "" {
		return errors.New("it ends too soon")
	}
	return fmt.Errorf("%.20q is not expected", p.rest)
}

// skipSpace passes over white space, comments and joined lines.
func (p *literalParser) skipSpace() {
	for {
		p.rest = strings.TrimLeft(p.rest, " \t\r\n\f")
		if !strings.HasPrefix(p.rest, "#") && !strings.HasPrefix(p.rest, "\\\n") {
			return
		}
		_, p.rest, _ = strings.Cut(p.rest, "\n")
	}
}

func (p *literalParser) accept(token string) (ok bool) {
	p.skipSpace()
	p.rest, ok = strings.CutPrefix(p.rest, token)
	return ok
}

var (
	stringStart = regexp.MustCompile(`^(?i)(u|r|b|br|rb)?('''|"""|'|")`)
	// Python 2 wrote an L after a long integer.
	integerToken = regexp.MustCompile(`^([-+]?) *(0[xX][[:xdigit:]_]+|0[oObB][\d_]+|[1-9][\d_]*|0+)L?`)
)

func (p *literalParser) value() (literal, error) {
	if p.values++; p.values > maxValues {
		return literal{}, fmt.Errorf("it has over %d values", maxValues)
	}
	switch {
	case p.accept("("):
		return p.sequence(tupleLiteral, ")")
	case p.accept("["):
		return p.sequence(listLiteral, "]")
	case p.accept("{"):
		return p.sequence(dictLiteral, "}")
	case stringStart.MatchString(p.rest):
		return p.strings()
	}
	for _, name := range []string{"True", "False", "None"} {
		if p.accept(name) {
			return literal{kind: nameLiteral, text: name}, nil
		}
	}
	m := integerToken.FindStringSubmatch(p.rest)
	if m == nil {
		return literal{}, p.unexpected()
	}
	n, err := strconv.ParseInt(m[1]+m[2], 0, 64)
	if err != nil {
		return literal{}, fmt.Errorf("%.30s is no integer of 64 bits", m[0])
	}
	p.rest = p.rest[len(m[0]):]
	return literal{kind: integerLiteral, number: n}, nil
}

// sequence reads items up to their closing bracket.
func (p *literalParser) sequence(kind literalKind, closing string) (literal, error) {
	v := literal{kind: kind}
	for !p.accept(closing) {
		item, err := p.value()
		if err != nil {
			return v, err
		}
		v.items = append(v.items, item)
		isKey := kind == dictLiteral && len(v.items)%2 == 1
		switch {
		case isKey && p.accept(":") && !p.accept(closing), !isKey && p.accept(","):
		case isKey || !p.accept(closing):
			return v, p.unexpected()
		case kind == tupleLiteral && len(v.items) == 1:
			return item, nil // brackets without a comma only group
		default:
			return v, nil
		}
	}
	return v, nil
}

// strings reads a string, and those that follow and so are joined to it.
func (p *literalParser) strings() (literal, error) {
	var text strings.Builder
	for m := stringStart.FindStringSubmatch(p.rest); m != nil; m = stringStart.FindStringSubmatch(p.rest) {
		raw, quote := strings.ContainsAny(m[1], "rR"), m[2]
		p.rest = p.rest[len(m[0]):]
		for !strings.HasPrefix(p.rest, quote) {
			if len(p.rest) < 2 {
				return literal{}, errors.New("a string has no end")
			}
			// Go's escapes are Python's, where it matters.
			r, _, rest, err := strconv.UnquoteChar(p.rest, 0)
			switch {
			case p.rest[0] == '\\' && (raw || err != nil):
				text.WriteString(p.rest[:2])
				p.rest = p.rest[2:]
			default:
				text.WriteRune(r)
				p.rest = rest
			}
		}
		p.rest = p.rest[len(quote):]
		p.skipSpace()
	}
	return literal{kind: stringLiteral, text: text.String()}, nil
}
