package spirv

import (
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/spv"
)

// An entry point may be an initializer or a finalizer, which is where a compiler
// puts the constructors and destructors of program-scope variables. Drivers
// differ in whether they run these, so to every driver they are plain kernels,
// and the back end launches the initializers itself.

// role says when an entry point runs.
type role uint8

const (
	launched role = iota
	initializer
	finalizer
)

// enlist files an entry point by its role.
func (m *Module) enlist(e *entry, k *ast.Func) {
	alone := e.localSize == [3]int{} || e.localSize == [3]int{1, 1, 1}
	switch {
	case e.role == launched:
		m.Kernels, m.entries = append(m.Kernels, k), append(m.entries, e)
	case len(k.Params) > 0:
		damaged("%q is an initializer or a finalizer, but has parameters", e.name)
	case e.role == initializer && !alone:
		fail(unsupported("the Initializer %q needs more than one work-item, which is not supported", e.name))
	case e.role == initializer:
		m.Initializers, m.initializers = append(m.Initializers, k), append(m.initializers, e)
	case m.prints(e.function):
		// All else that a finalizer can change ends with the program, so the
		// others need not run.
		fail(unsupported("the Finalizer %q prints, but nothing runs when a program is closed; make it a kernel, and launch it last", e.name))
	}
}

// prints reports whether a function, or one that it calls, may call printf.
func (m *Module) prints(start spv.ID) bool {
	printf, _ := spv.StdNumber("printf")
	for pending := []spv.ID{start}; len(pending) > 0; pending = pending[1:] {
		f := m.functions[pending[0]]
		if f == nil || f.searched {
			continue
		}
		f.searched = true
		if name, _ := m.imports(pending[0]); name == "printf" {
			return true
		}
		for _, b := range f.blocks {
			for _, in := range m.binary.Instructions[b.label:b.end] {
				if in.Op == spv.OpFunctionCall {
					pending = append(pending, in.Args[0])
				} else if in.Op == spv.OpExtInst && m.text(in.Args[0]) == spv.OpenCLStd && in.Args[1] == printf {
					return true
				}
			}
		}
	}
	return false
}
