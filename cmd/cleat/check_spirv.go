package main

import (
	"fmt"
	"io"

	"github.com/cleat-go/cleat/internal/front/spirv"
)

// checkModule is checkFile for SPIR-V.
func checkModule(w io.Writer, file string, data []byte) bool {
	m, err := spirv.Parse(data)
	var p *spirv.Program
	if err == nil {
		p, err = m.Build(file, false)
	}
	if err != nil {
		fmt.Fprintf(w, "%s: error: %v\n", file, err)
		return false
	}
	for _, k := range m.Kernels {
		if err := p.Errors[k.Name]; err != nil {
			fmt.Fprintf(w, "%s: error: kernel %s: %v\n", file, k.Name, err)
		}
	}
	return len(p.Errors) == 0
}
