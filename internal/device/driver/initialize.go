package driver

import (
	"context"

	"github.com/cleat-go/cleat/internal/sys/errs"
)

// Initialize runs the initializers of a program that was just built, and
// returns it. If one fails, it closes p. The program's Kernel method must
// take an initializer's name.
func Initialize(ctx context.Context, p Program, initializers []string) (Program, error) {
	one := [3]int{1, 1, 1}
	for _, name := range initializers {
		k, err := p.Kernel(name)
		if err == nil {
			err = k.Run(ctx, &Launch{Dims: 1, Global: one, Local: one})
		}
		if err != nil {
			p.Close()
			return nil, errs.Errorf("the initializer %s: %w", name, err)
		}
	}
	return p, nil
}
