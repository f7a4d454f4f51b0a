package cl

import (
	"fmt"

	"github.com/cleat-go/cleat/internal/sys/errs"
)

// An Error is a status code other than success.
type Error int32

// Error returns the code's name and number, as "CL_INVALID_VALUE (-30)".
func (e Error) Error() string {
	name, ok := errorNames[e]
	if !ok {
		name = "unknown OpenCL error"
	}
	return fmt.Sprintf("%s (%d)", name, int32(e))
}

// status converts a returned cl_int, whose upper half is undefined.
func status(r uintptr) error {
	if int32(r) == SUCCESS {
		return nil
	}
	return Error(int32(r))
}

func lacks(function string) error {
	return errs.Errorf("the driver has no %s: %w", function, INVALID_OPERATION)
}

// allocated gives a status to clSVMAlloc, which only returns null.
func allocated(r uintptr) uintptr {
	code := Error(SUCCESS)
	if r == 0 {
		code = MEM_OBJECT_ALLOCATION_FAILURE
	}
	return uintptr(code)
}
