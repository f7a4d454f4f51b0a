package golang

import (
	"go/ast"
	"go/types"
)

// A handle is an image or a sampler.
type handle struct{}

func (k *kernel) handleParameter(t types.Type, c string) (value, func() string) {
	return k.refused(t, "images are not translated yet"), func() string { return "" }
}

// handleLiteral returns a literal of one of kern's opaque types.
func (k *kernel) handleLiteral(_ *ast.CompositeLit, t types.Type) value {
	return k.refused(t, "a kernel cannot make a %s; use the one that it is given", k.typeName(t))
}
