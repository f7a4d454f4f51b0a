// Package jsondoc holds the JSON that any program may meet, in bundles, the cache
// and traces, as a tree of jsontext's tokens. The reflection of encoding/json would
// add 200 kB to every program.
package jsondoc

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// A Value is a value in JSON. Its constructors are called often, so they are not inlined.
type Value struct {
	token jsontext.Token // all of it, or its opening bracket
	parts []*Value       // an array's elements, or an object's keys and members in turn
	zero  bool           // it is a zero, as made by a constructor
}

// lenient takes what encoding/json does. Bytes that are not UTF-8 become U+FFFD.
var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// Text returns a string.
//
//go:noinline
func Text(s string) *Value { return &Value{token: jsontext.String(s), zero: s == ""} }

// Int returns an integer.
func Int(n int) *Value { return Int64(int64(n)) }

// Int64 returns an integer.
//
//go:noinline
func Int64(n int64) *Value { return &Value{token: jsontext.Int(n), zero: n == 0} }

// Float returns a number.
//
//go:noinline
func Float(x float64) *Value { return &Value{token: jsontext.Float(x), zero: x == 0} }

// Bool returns a truth value.
//
//go:noinline
func Bool(b bool) *Value { return &Value{token: jsontext.Bool(b), zero: !b} }

// List returns an array.
//
//go:noinline
func List(elements []*Value) *Value {
	return &Value{token: jsontext.BeginArray, parts: elements, zero: len(elements) == 0}
}

// Texts returns an array of strings.
func Texts(list []string) *Value {
	elements := make([]*Value, len(list))
	for i, s := range list {
		elements[i] = Text(s)
	}
	return List(elements)
}

// Object returns an empty object.
//
//go:noinline
func Object() *Value { return &Value{token: jsontext.BeginObject, zero: true} }

// Add adds a member to an object.
//
//go:noinline
func (v *Value) Add(key string, member *Value) {
	v.parts, v.zero = append(v.parts, Text(key), member), false
}

// AddNonzero adds a member unless it is zero or empty, which is how an absent one reads.
//
//go:noinline
func (v *Value) AddNonzero(key string, member *Value) {
	if !member.zero {
		v.Add(key, member)
	}
}

// Bytes returns the value's text, on one line.
func (v *Value) Bytes() []byte {
	var out bytes.Buffer
	v.write(jsontext.NewEncoder(&out, lenient...))
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

// write cannot fail: a tree is well formed, and it is written to memory.
func (v *Value) write(e *jsontext.Encoder) {
	_ = e.WriteToken(v.token)
	for _, part := range v.parts {
		part.write(e)
	}
	switch v.token.Kind() {
	case '{':
		_ = e.WriteToken(jsontext.EndObject)
	case '[':
		_ = e.WriteToken(jsontext.EndArray)
	}
}
