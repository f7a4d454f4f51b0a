package opencl

import (
	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// compiler describes the driver's compiler to the front end.
func (d *Device) compiler() *front.Driver {
	c := &front.Driver{Version: d.version, Extensions: d.Info().Extensions, OldAtomicsIf: d.OldAtomicsIf}
	if lists.Contains(c.Extensions, "cl_ext_float_atomics") {
		c.HasAtomic = d.hasAtomic
	}
	return c
}

// hasAtomic asks the device, since Intel's runtime has the functions without their
// features' macros.
func (d *Device) hasAtomic(a front.FloatAtomic) bool {
	query := cl.DeviceInfo(cl.DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT)
	if a.Double {
		query = cl.DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT
	}
	global, local := uint64(cl.DEVICE_GLOBAL_FP_ATOMIC_ADD_EXT), uint64(cl.DEVICE_LOCAL_FP_ATOMIC_ADD_EXT)
	if a.MinMax {
		global, local = cl.DEVICE_GLOBAL_FP_ATOMIC_MIN_MAX_EXT, cl.DEVICE_LOCAL_FP_ATOMIC_MIN_MAX_EXT
	}
	has := property[uint64](d.id, query)
	return (!a.Global || has&global != 0) && (!a.Local || has&local != 0)
}
