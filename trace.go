package cleat

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/sys/dynlib"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/once"
	"github.com/cleat-go/cleat/internal/sys/replace"
	"github.com/cleat-go/cleat/internal/sys/trace"
)

// A Trace records how long each build, kernel and transfer takes on the devices
// that are opened with [Tracing]. The zero value is an empty trace. Its methods
// may be called at any time, and write the commands that have ended.
type Trace struct{ r trace.Recorder }

// Tracing records the device's commands in t, which other devices may share.
//
// Without it, the environment variable CLEAT_TRACE traces the device. It names
// a file, which is written at each [Device.Close] with all that the process has
// traced so far: the timeline if the name ends in .json, and else the table.
// "-" or "1" prints the device's table on standard error.
func Tracing(t *Trace) Option {
	return func(c *config) {
		c.Trace = nil
		if t != nil {
			c.Trace = &t.r
		}
	}
}

// WriteTable writes, for people, the count and the times of each kernel and of
// each kind of transfer.
func (t *Trace) WriteTable(w io.Writer) error { return t.r.WriteTable(w) }

// WriteJSON writes the timeline in Chrome's Trace Event Format, which Perfetto
// opens. It holds the first 250,000 commands.
func (t *Trace) WriteJSON(w io.Writer) error { return t.r.WriteJSON(w) }

// startTrace sets up tracing, if it is on.
func (d *Device) startTrace() error {
	t := d.config.Trace
	switch name := os.Getenv("CLEAT_TRACE"); {
	case t != nil:
	case name == "" || name == "0" || name == "off":
		return nil
	case name == "-" || name == "1":
		t = new(trace.Recorder)
		d.saveTrace = once.Value(func() error { return t.WriteTable(os.Stderr) })
	case dynlib.Privileged() && runtime.GOOS != "windows":
		return nil // the caller of a setuid program must not choose a file for it to write
	default:
		f, err := openTraceFile(name)
		if err != nil {
			return errs.Errorf("CLEAT_TRACE: %w", err)
		}
		t, d.saveTrace = &f.Recorder, once.Value(func() error { return wrap("CLEAT_TRACE", f.save()) })
	}
	d.trace = t.AddDevice(d.info.Name)
	if tracer, ok := d.drv.(driver.Tracer); ok {
		return wrap("tracing", tracer.Trace(d.trace))
	}
	return nil
}

// A traceFile is the trace of every device that was opened with one CLEAT_TRACE.
type traceFile struct {
	trace.Recorder
	mu   sync.Mutex
	path string
}

var traceFiles sync.Map // path to *traceFile

func openTraceFile(name string) (*traceFile, error) {
	path, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	// Better to fail now than after the work that was to be measured.
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return nil, err
	}
	f, _ := traceFiles.LoadOrStore(path, &traceFile{path: path})
	return f.(*traceFile), nil
}

func (f *traceFile) save() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	write := f.WriteTable
	if strings.EqualFold(filepath.Ext(f.path), ".json") {
		write = f.WriteJSON
	}
	var text bytes.Buffer
	if err := write(&text); err != nil {
		return err
	}
	return replace.WriteFile(f.path, text.Bytes(), 0o666)
}
