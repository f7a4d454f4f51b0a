package driver

import "github.com/cleat-go/cleat/internal/sys/trace"

// A Tracer is a Device that can time its commands.
type Tracer interface {
	// Trace records all later commands in t. It precedes every other call.
	Trace(t *trace.Device) error
}

// Command describes the launch for a trace.
func (l *Launch) Command(lane trace.Lane, kernel string) trace.Command {
	return trace.Command{Lane: lane, Kind: trace.Kernel, Name: kernel, Dims: l.Dims, Global: l.Global, Local: l.Local}
}
