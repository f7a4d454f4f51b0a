package cpu_test

import "github.com/cleat-go/cleat/internal/jit"

func init() { jit.Verify = true }
