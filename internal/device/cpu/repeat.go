package cpu

import (
	"context"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/ir/launch"
)

// A repeated is a kernel that is bound to one launch for good.
type repeated struct {
	*kernel
	variant *variant
	code    launch.Kernel
	binding *binding
}

// Repeat implements [driver.Repeater].
func (k *kernel) Repeat(l *driver.Launch) (driver.Kernel, error) {
	v, err := k.variantFor(l.Args)
	if err != nil {
		return nil, err
	}
	r := &repeated{kernel: k, variant: v, code: v.code, binding: v.bindings.Get().(*binding)}
	if engine, ok := v.code.(interface{ Repeater() launch.Kernel }); ok {
		r.code = engine.Repeater()
	}
	r.binding.setGrid(k, l)
	r.binding.bind(v.fn, l.Args)
	return r, nil
}

func (r *repeated) Run(ctx context.Context, l *driver.Launch) error {
	return r.runBound(ctx, l.Life, r.variant, r.code, r.binding)
}
