package main

import (
	"testing"

	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/target/spirv"
)

func TestCheckModule(t *testing.T) {
	t.Chdir(t.TempDir())
	module := must(spirv.Compile(&lang.Source{Name: "k.cl", Text: []byte("kernel void k(global int *p) { *p = 1; }")}, &lang.Options{}))
	write(t, "k.spv", module)
	cleatRun(t, "check", "k.spv").ok(t)
	write(t, "k.spv", module[:len(module)-4])
	cleatRun(t, "check", "k.spv").fails(t, 1, "k.spv", "truncated")
}
