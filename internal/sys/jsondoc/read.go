package jsondoc

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// Parse returns the value in a document.
func Parse(text []byte) (*Value, error) {
	d := jsontext.NewDecoder(bytes.NewBuffer(text), lenient...)
	v, err := next(d)
	if err != nil {
		return nil, errs.Errorf("not JSON: %.200w", err)
	}
	if _, err := d.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("not JSON: more follows the value")
	}
	return v, nil
}

// next reads a value, or returns nil for a closing bracket. The decoder limits the depth.
func next(d *jsontext.Decoder) (*Value, error) {
	token, err := d.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '}', ']':
		return nil, nil
	case '"':
		return Text(token.String()), nil
	case '{', '[':
		v := &Value{token: token.Clone()}
		for {
			part, err := next(d)
			if err != nil || part == nil {
				return v, err
			}
			lists.Push(&v.parts, part)
		}
	}
	return &Value{token: token.Clone()}, nil
}

// A Node is a place in a document that is being read. One that is absent or null
// reads as zero. So does one of the wrong type, which makes [Read] fail.
type Node struct {
	value *Value
	key   string // the nearest, for messages
	err   *error // the document's first
}

// Read parses a document and gives its root to read. A value of the wrong type is
// reported ahead of read's own error, which it may have caused.
func Read(text []byte, read func(Node) error) error {
	root, err := Parse(text)
	if err != nil {
		return err
	}
	var mistyped error
	err = read(Node{value: root, err: &mistyped})
	return errs.First(mistyped, err)
}

// Exists reports whether n is there, and is not null.
//
//go:noinline
func (n Node) Exists() bool { return n.value != nil && n.value.token.Kind() != 'n' }

// is reports whether n is of a kind, and objects if it is of another.
func (n Node) is(kind jsontext.Kind, name string) bool {
	if !n.Exists() {
		return false
	}
	if n.value.token.Kind() != kind {
		n.isNot(name)
		return false
	}
	return true
}

func (n Node) isNot(name string) {
	if *n.err == nil {
		*n.err = errs.Errorf("%.40q is not %s", cmp.Or(n.key, "the document"), name)
	}
}

// Each visits the members of an object.
func (n Node) Each(visit func(key string, member Node)) {
	if !n.is('{', "an object") {
		return
	}
	for parts := n.value.parts; len(parts) > 0; parts = parts[2:] {
		key := parts[0].token.String()
		visit(key, Node{parts[1], key, n.err})
	}
}

// Get returns a member of an object. As in encoding/json, the case of its key does
// not matter, and the last of several counts.
func (n Node) Get(key string) Node {
	found := Node{nil, key, n.err}
	n.Each(func(other string, member Node) {
		if strings.EqualFold(key, other) && member.Exists() {
			found = member
		}
	})
	return found
}

// List returns the elements of an array.
func (n Node) List() (list []Node) {
	if n.is('[', "an array") {
		for _, v := range n.value.parts {
			list = append(list, Node{v, n.key, n.err})
		}
	}
	return list
}

// Text returns a string.
func (n Node) Text() string {
	if !n.is('"', "a string") {
		return ""
	}
	return n.value.token.String()
}

// Texts returns an array of strings.
func (n Node) Texts() (list []string) {
	for _, element := range n.List() {
		lists.Push(&list, element.Text())
	}
	return list
}

// Int returns an integer that fits an int.
func (n Node) Int() int { return int(n.integer(strconv.IntSize)) }

// Int64 returns an integer.
func (n Node) Int64() int64 { return n.integer(64) }

func (n Node) integer(bits int) int64 {
	if !n.is('0', "an integer") {
		return 0
	}
	i, err := strconv.ParseInt(n.value.token.String(), 10, bits)
	if err != nil {
		n.isNot("an integer in range")
	}
	return i
}

// Bool returns a truth value.
func (n Node) Bool() bool {
	return n.Exists() && n.value.token.Kind() != 'f' && n.is('t', "true or false")
}

// Bytes returns n's text, or nil if it is absent.
func (n Node) Bytes() []byte {
	if n.value == nil {
		return nil
	}
	return n.value.Bytes()
}
