package cleat

import "github.com/cleat-go/cleat/internal/device/gofunc"

// Translated returns the source of kernels that are written in Go. It is for the
// bindings that "cleat gen" writes: name is the Go file's, and text is its translation.
//
// The go device calls the original functions instead. For each kernel, binders has a
// function that takes its arguments and returns the func(kern.Item) that runs one item.
func Translated(name, text string, binders map[string]any) Source {
	return Source{name: name, data: []byte(text), originals: gofunc.Originals(text, binders)}
}
