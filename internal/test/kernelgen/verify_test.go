package kernelgen

import "github.com/cleat-go/cleat/internal/device/cpu/jit"

func init() { jit.Verify, jit.Vary = true, true }
