package cpu_test

import "github.com/cleat-go/cleat/internal/device/cpu/jit"

func init() { jit.Verify = true }
