package opencl

import (
	"os"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/sys/dynlib"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/once"
)

// printfProperties returns what a context needs for its kernels' output to be seen.
// With cl_arm_printf, as on Mali, that is discarded unless a callback takes it.
func (d *Device) printfProperties() []cl.ContextProperties {
	if !lists.Contains(d.Info().Extensions, "cl_arm_printf") {
		return nil
	}
	const callbackProperty = 0x40B0 // CL_PRINTF_CALLBACK_ARM
	return []cl.ContextProperties{callbackProperty, cl.ContextProperties(printfCallback())}
}

var printfCallback = once.Value(func() dynlib.Func {
	return dynlib.Callback(func(text, length, _, _ uintptr) uintptr {
		_, _ = os.Stdout.Write(dynlib.View(text, length)) // the kernel has ended, and cannot be told
		return 0
	})
})
