// Package spirv reads SPIR-V modules that hold OpenCL kernels.
//
// [Parse] checks a module and describes its kernels. [Module.Translate] writes
// it as OpenCL C, for drivers that take no SPIR-V. [Module.Build] passes that
// text through the front end, which gives the IR. So there is one reading of a
// module for every device, and the front end's type checks stand between a
// hostile module and the code generator.
package spirv

import (
	"errors"
	"fmt"

	"github.com/cleat-go/cleat/internal/spv"
	"github.com/cleat-go/cleat/internal/sys/errs"
)

// Is reports whether data starts as a module does, in either byte order.
func Is(data []byte) bool { return spv.Is(data) }

// Disassemble returns any module, a shader too, as text for Khronos's assembler.
func Disassemble(data []byte) (string, error) {
	b, err := spv.Decode(data)
	if err != nil {
		return "", err
	}
	return b.Disassemble()
}

// unsupportedError is valid SPIR-V that cannot be used here.
type unsupportedError struct{ what string }

func (e unsupportedError) Error() string        { return e.what }
func (e unsupportedError) Is(target error) bool { return target == errors.ErrUnsupported }

// unsupported and the others that make errors are not worth their size inlined.
//
//go:noinline
func unsupported(format string, args ...any) error {
	return unsupportedError{fmt.Sprintf(format, args...)}
}

// A failure unwinds to the nearest [try].
type failure struct{ err error }

//go:noinline
func fail(err error) { panic(failure{err}) }

// lacks fails on something that the translation cannot express.
func lacks(format string, args ...any) {
	fail(unsupported(format+" is not supported on this device", args...))
}

//go:noinline
func damaged(format string, args ...any) {
	fail(errs.Errorf("the module is damaged: "+format, args...))
}

func try(f func()) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case failure:
			err = r.err
		default:
			panic(r)
		}
	}()
	f()
	return nil
}
