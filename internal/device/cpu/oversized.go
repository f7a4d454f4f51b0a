package cpu

import (
	"context"

	"github.com/cleat-go/cleat/internal/device/driver"
)

// An oversized kernel is past one of the compiler's limits, and each launch says so. It is
// handed out nonetheless, since generated bindings ask for all of a program's kernels at once.
type oversized struct {
	sig driver.Signature
	err error
}

func (k *oversized) Signature() *driver.Signature { return &k.sig }

func (k *oversized) Run(context.Context, *driver.Launch) error { return k.err }
