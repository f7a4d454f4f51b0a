package cleat

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/device/driver"
)

// Errors to test for with [errors.Is]. What a device cannot do wraps
// [errors.ErrUnsupported].
var (
	// ErrNoDevice means that no working device matches the selection.
	ErrNoDevice = errors.New("no device")
	// ErrClosed means that an object, or the device that it is on, was closed.
	ErrClosed = errors.New("use after Close")
	// ErrOutOfMemory means that the device is full, or that one object is
	// larger than the device allows.
	ErrOutOfMemory = driver.ErrOutOfMemory
	// ErrDeviceLost means that the device stopped working. Close it; opening
	// it again may help.
	ErrDeviceLost = driver.ErrDeviceLost
)

// A Position is a place in a source. Line and Column count from 1, and are 0
// when unknown.
type Position struct {
	File         string
	Line, Column int
}

// String returns file:line:column, without the parts that are unknown.
func (p Position) String() string { return driver.Position(p).String() }

// A Diagnostic is one message of a compiler.
type Diagnostic struct {
	Pos      Position
	Severity string // "error", "warning" or "note"
	Message  string
}

// A BuildError reports a source that does not compile. It prints as one line,
// and with %+v as that line and the whole log.
type BuildError struct {
	Source      string // the source's name
	Diagnostics []Diagnostic
	Log         string // all that the compiler printed
}

func newBuildError(source string, e *driver.BuildError) *BuildError {
	out := &BuildError{Source: source, Log: e.Log}
	for _, d := range e.Diagnostics {
		out.Diagnostics = append(out.Diagnostics, Diagnostic{Position(d.Pos), d.Severity, d.Message})
	}
	return out
}

// Error returns the first error and the number of further ones.
func (e *BuildError) Error() string {
	var errs []Diagnostic
	for _, d := range e.Diagnostics {
		if d.Severity == "error" {
			errs = append(errs, d)
		}
	}
	if len(errs) == 0 {
		// A linker's or an assembler's message has no position.
		lines := strings.Split(strings.TrimSpace(e.Log), "\n")
		i := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(strings.ToLower(line), "error") })
		return strings.TrimSuffix(e.Source+": build failed: "+strings.TrimSpace(lines[max(i, 0)]), ": ")
	}
	line := fmt.Sprintf("%v: %s", errs[0].Pos, errs[0].Message)
	if len(errs) > 1 {
		line += fmt.Sprintf(" (and %d more)", len(errs)-1)
	}
	return line
}

// Format implements [fmt.Formatter].
func (e *BuildError) Format(s fmt.State, verb rune) {
	if verb == 'v' && s.Flag('+') {
		_, _ = io.WriteString(s, e.Error()+"\n"+strings.TrimRight(e.Log, "\n"))
		return
	}
	_, _ = fmt.Fprintf(s, fmt.FormatString(s, verb), e.Error())
}

// An ArgError reports an argument that does not suit its parameter.
type ArgError struct {
	Kernel string
	Index  int    // the parameter's position, from 0
	Param  string // the parameter's name
	Want   string // the parameter's type in OpenCL C
	Got    string // the argument's type in Go
	Err    error  // what is wrong, if the two types do not say it all
}

func (e *ArgError) Error() string {
	msg := fmt.Sprintf("kernel %s: parameter %s is %s, got %s", e.Kernel, e.Param, e.Want, e.Got)
	if e.Err != nil {
		msg += ": " + e.Err.Error()
	}
	return msg
}

// Unwrap returns e.Err.
func (e *ArgError) Unwrap() error { return e.Err }

// wrap says what was being done when err, which may be nil, happened.
func wrap(doing string, err error) error {
	if err == nil {
		return nil
	}
	if f, ok := errors.AsType[*driver.Fault](err); ok {
		return newFault(f)
	}
	return fmt.Errorf("%s: %w", doing, err)
}
