package cleat

import (
	"errors"
	"fmt"

	"github.com/cleat-go/cleat/internal/device/driver"
)

// AllocPinned makes a buffer of n zeroed elements in page-locked host memory,
// for transfers at the full rate of the bus. Fill it with [Buffer.Map], which
// copies nothing, and move it with [Copy] or [Queue.Copy]. As an argument it
// travels to the device and back with each launch. Where the device shares the
// host's memory, it is an ordinary buffer.
func AllocPinned[T any](dev *Device, n int) (*Buffer[T], error) {
	return placeBuffer[T](dev, n, driver.Pinned)
}

// AllocShared makes a buffer of n zeroed elements in shared virtual memory: an
// element has the same address in a kernel and in [Buffer.Map], so the buffer
// can hold pointers into itself, as uint64. The error is
// [errors.ErrUnsupported] on a device without such memory, such as the
// built-in one.
func AllocShared[T any](dev *Device, n int) (*Buffer[T], error) {
	return placeBuffer[T](dev, n, driver.Virtual)
}

func placeBuffer[T any](dev *Device, n int, where driver.Placement) (*Buffer[T], error) {
	elem := typeFor[T]()
	mem, err := dev.newMemory(n, elem, func() (driver.Memory, error) {
		if placer, ok := dev.drv.(driver.Placer); ok {
			return placer.PlaceBuffer(n*elem.size, where)
		}
		if where == driver.Virtual {
			return nil, fmt.Errorf("%w: the device has no shared virtual memory", errors.ErrUnsupported)
		}
		return dev.drv.NewBuffer(n*elem.size, nil)
	})
	if err != nil {
		return nil, fmt.Errorf("buffer of %d %v: %w", n, elem, err)
	}
	return &Buffer[T]{view{mem: mem, elem: elem, n: n, size: n * elem.size}}, nil
}
