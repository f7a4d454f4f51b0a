package host

import "github.com/cleat-go/cleat/internal/sys/trace"

// Trace implements [driver.Tracer].
func (d *device) Trace(t *trace.Device) error {
	d.trace = t
	return nil
}
