package spirv

import (
	"slices"

	"github.com/cleat-go/cleat/internal/spv"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// NeedsTranslation reports whether a driver that takes SPIR-V might accept the
// module and misread it. Such a driver must get the translation, which is right
// or refuses.
func (m *Module) NeedsTranslation() bool {
	volatile := m.volatileSpaces()
	if len(m.byteChains) > 0 || slices.Contains(volatile[:], true) || m.hasStrayTerms() {
		return true
	}
	for id := range m.functions {
		// Intel's runtime links these, to functions that give wrong answers.
		if name, imported := m.imports(id); imported && lists.Contains(spaceCasts, name) {
			return true
		}
	}
	return lists.Any(m.globals, func(i int) bool {
		in := m.at(i)
		converted := m.has(in.Result, spv.DecorationSaturatedConversion) || m.has(in.Result, spv.DecorationFPRoundingMode)
		return converted || m.initializesLocal(in)
	})
}

// hasStrayTerms reports whether the module has a refused term that is outside
// OpenCL too, so that drivers skip it. One that comes with a capability or an
// extension which we lack is for the driver to judge, except that OpenCL has no
// capability that brings an execution mode of rounding or flushing.
func (m *Module) hasStrayTerms() bool {
	foreign := lists.Any(m.Extensions, func(name string) bool { return !knownExtensions.has(name) })
	for i := range m.refusals {
		if m.refusal == nil || !foreign && m.at(i).Op == spv.OpExecutionMode {
			return true
		}
	}
	return false
}

// Bytes returns the module as a driver should get it: least significant byte
// first, and with its initializers and finalizers as plain kernels.
func (m *Module) Bytes() []byte {
	b := *m.binary
	b.Instructions = lists.DeleteFunc(slices.Clone(b.Instructions), func(in spv.Instruction) bool {
		return in.Op == spv.OpExecutionMode && (in.Args[1] == spv.ExecutionModeInitializer || in.Args[1] == spv.ExecutionModeFinalizer)
	})
	return b.Encode()
}
