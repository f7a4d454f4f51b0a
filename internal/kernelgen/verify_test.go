package kernelgen

import "github.com/cleat-go/cleat/internal/jit"

func init() { jit.Verify, jit.Vary = true, true }
