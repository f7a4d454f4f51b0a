// Package setup holds what the options of cleat.Open set. It stands apart from
// package cleat so that package cleattest can write an option of its own.
package setup

import (
	"io"
	"sync/atomic"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/trace"
)

// Config says which device to open, and how.
type Config struct {
	Selection string
	Log       driver.Log
	Output    io.Writer
	Check     func(driver.Program, *lang.Source) // see [driver.Settings.Check]
	Mixed     bool                               // the go device runs other sources as the built-in one does
	CacheDir  string
	Trace     *trace.Recorder               // or nil
	Observer  Observer                      // or nil
	Builtin   func() (driver.Engine, error) // makes the built-in device
}

// An Observer is told what happens on one device, from many goroutines. It has no
// say in it: what is built and run is the same without one.
type Observer interface {
	// Made is called by the goroutine that makes an object. The result is called
	// when the user closes the object, and not when the collector does.
	Made() (closed func())
	// Compiling is called by the goroutine that compiles a cleat.Files source.
	Compiling(name string, files map[string]string)
	// CompilingGo is the same for the translation of a Go file.
	CompilingGo(name, text string)
	// Counters returns the [driver.Settings.Coverage] for a build of a source.
	Counters(*lang.Source) func(at lang.Position, text string) *atomic.Int64
}
