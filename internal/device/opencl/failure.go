package opencl

import (
	"errors"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/sys/errs"
)

// nvidiaFault is what NVIDIA's driver reports after an illegal access.
const nvidiaFault cl.Error = -9999

// classify adds the sentinel that a driver's status stands for.
func (d *Device) classify(err error) error {
	if err == nil {
		return nil
	}
	status, ok := errors.AsType[cl.Error](err)
	if !ok || errors.Is(err, driver.ErrOutOfMemory) || errors.Is(err, driver.ErrDeviceLost) {
		return err
	}
	full := status == cl.MEM_OBJECT_ALLOCATION_FAILURE || status == cl.OUT_OF_HOST_MEMORY || status == cl.INVALID_BUFFER_SIZE
	switch status {
	case cl.DEVICE_NOT_AVAILABLE, cl.INVALID_COMMAND_QUEUE, nvidiaFault:
		d.lost.Store(true)
	case cl.OUT_OF_RESOURCES:
		// The drivers that say this when they are full also say it after a reset.
		if full = d.FullIsOutOfResources; full && !d.lost.Load() && !d.answers() {
			d.lost.Store(true)
		}
	}
	switch {
	case d.lost.Load():
		return errs.Errorf("%w: %w", driver.ErrDeviceLost, err)
	case full:
		return errs.Errorf("%w: %w", driver.ErrOutOfMemory, err)
	case status == cl.IMAGE_FORMAT_NOT_SUPPORTED || status == cl.INVALID_IMAGE_FORMAT_DESCRIPTOR:
		return errs.Errorf("%w: the device lacks the format: %w", errors.ErrUnsupported, err)
	}
	return err
}

// answers reports whether a command that needs no memory ends well. One that is not
// even taken tells nothing.
func (d *Device) answers() bool {
	e, err := marker(d.transfer)
	return err != nil || finishEvent(e) == nil
}

// failed classifies the status of a command that was accepted and then failed.
// Unless memory ran out, OpenCL promises nothing of the context after that.
func (d *Device) failed(status cl.Error) error {
	if status != cl.MEM_OBJECT_ALLOCATION_FAILURE && status != cl.OUT_OF_HOST_MEMORY {
		d.lost.Store(true)
	}
	return d.classify(errs.Errorf("the command failed: %w", status))
}
