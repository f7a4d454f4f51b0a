// Package testhook lets package cleattest watch a device, without adding to the
// public API.
package testhook

import "sync/atomic"

// Option returns the cleat.Option that attaches a watcher to a device. Package
// cleat sets it; its type cannot be named from down here.
var Option func(Watcher) any

// A Watcher is told what happens on one device, from many goroutines.
type Watcher interface {
	// Made is called by the goroutine that makes an object. The result is called
	// when the user closes the object, and not when the collector does.
	Made() (closed func())
	// Compiling is called by the goroutine that compiles a cleat.Files source.
	Compiling(name string, files map[string]string)
	// Counter returns where the checking mode counts the runs of a statement.
	Counter(in File, line, column int) *atomic.Int64
}

// A File is a source file as the compiler read it.
type File struct{ Name, Text string }
