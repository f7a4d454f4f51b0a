package driver

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/front/spirv"
)

// LoadModule returns the specialised SPIR-V module in a source, or nil if the
// source is OpenCL C.
func LoadModule(src *Source, opts *Options) (*spirv.Module, error) {
	switch is := spirv.Is(src.Text); {
	case !is && len(opts.Constants) > 0:
		return nil, errors.New("only a SPIR-V module has specialisation constants; use Define for OpenCL C")
	case !is:
		return nil, nil
	case len(opts.Defines) > 0:
		return nil, fmt.Errorf("cannot define %s: a SPIR-V module has no macros, only specialisation constants", opts.Defines[0].Name)
	}
	m, err := spirv.Parse(src.Text)
	if err == nil && len(m.Kernels) == 0 {
		err = errors.New("the SPIR-V module has no kernels")
	}
	if err != nil {
		return nil, ModuleError(src, err)
	}
	return m.Specialize(opts.Constants)
}

// ModuleError returns a fault in a module as a *BuildError, unless it is only
// that something is unsupported.
func ModuleError(src *Source, err error) error {
	if errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return &BuildError{
		Diagnostics: []Diagnostic{{Pos: Position{File: src.Name}, Severity: "error", Message: err.Error()}},
		Log:         fmt.Sprintf("%s: error: %v", src.Name, err),
	}
}

// ModuleLog warns of the kernels that a translation left out.
func ModuleLog(src *Source, t *spirv.Translation) string {
	var log strings.Builder
	for _, name := range slices.Sorted(maps.Keys(t.Errors)) {
		fmt.Fprintf(&log, "%s: warning: kernel %s cannot run: %v\n", src.Name, name, t.Errors[name])
	}
	return log.String()
}
