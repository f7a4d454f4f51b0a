package driver

import (
	"context"
	"fmt"

	"github.com/cleat-go/cleat/internal/front/spirv"
)

// Initialize runs the initializers of the module from which p was just built,
// and returns p. If one fails, it closes p. The program's Kernel method must
// take an initializer's name.
func Initialize(ctx context.Context, p Program, m *spirv.Module) (Program, error) {
	one := [3]int{1, 1, 1}
	for _, initializer := range m.Initializers {
		k, err := p.Kernel(initializer.Name)
		if err == nil {
			err = k.Run(ctx, &Launch{Dims: 1, Global: one, Local: one})
		}
		if err != nil {
			p.Close()
			return nil, fmt.Errorf("the initializer %s: %w", initializer.Name, err)
		}
	}
	return p, nil
}
