package front

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/cleat-go/cleat/internal/front/spirv"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/spv"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// A Module is a SPIR-V module with its constants set, and what to call it.
type Module struct {
	*spirv.Module
	Name string

	declared lang.Signatures
}

// IsModule reports whether a source's text is SPIR-V.
//
//go:noinline
func IsModule(text []byte) bool { return spirv.Is(text) }

// LoadModule returns the module in a source, or nil if the source is OpenCL C.
// It is the one for a device that has doubles, or for one that has not.
func LoadModule(src *lang.Source, opts *lang.Options, doubles bool) (*Module, error) {
	switch is := IsModule(src.Text); {
	case !is && len(opts.Constants) > 0:
		return nil, errors.New("only a SPIR-V module has specialisation constants; use Define for OpenCL C")
	case !is:
		return nil, nil
	case len(opts.Defines) > 0:
		return nil, errs.Errorf("cannot define %s: a SPIR-V module has no macros, only specialisation constants", opts.Defines[0].Name)
	}
	m := &Module{Name: src.Name, declared: src.Declared}
	text := src.Text
	if doubles {
		var err error
		if text, err = spv.WithDoubles(text); err != nil {
			return nil, m.failure(err)
		}
	}
	parsed, err := spirv.Parse(text)
	if err == nil && len(parsed.Kernels) == 0 {
		err = errors.New("the SPIR-V module has no kernels")
	}
	if err != nil {
		return nil, m.failure(err)
	}
	if m.Module, err = parsed.Specialize(opts.Constants); err != nil {
		return nil, err
	}
	return m, nil
}

// A Translation is a module in OpenCL C.
type Translation = spirv.Translation

// Translate writes the module in OpenCL C for a driver.
func (m *Module) Translate() (*Translation, error) {
	t, err := m.Module.Translate()
	return t, m.failure(err)
}

// KernelNames lists the module's kernels.
func (m *Module) KernelNames() []string { return namesOf(m.Kernels) }

// InitializerNames lists what must be launched once, in order, before any kernel.
func (m *Module) InitializerNames() []string { return namesOf(m.Initializers) }

// failure returns a fault in the module as a [*lang.BuildError], unless it is only
// that something is unsupported.
func (m *Module) failure(err error) error {
	if _, built := errors.AsType[*lang.BuildError](err); err == nil || built || errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return &lang.BuildError{
		Source:      m.Name,
		Diagnostics: []lang.Diagnostic{{Pos: lang.Position{File: m.Name}, Severity: "error", Message: err.Error()}},
		Log:         fmt.Sprintf("%s: error: %v\n", m.Name, err),
	}
}

// Warnings tells of the kernels that a translation left out.
func (m *Module) Warnings(t *Translation) string {
	var log bytes.Buffer
	for _, name := range lists.SortedKeys(t.Errors) {
		fmt.Fprintf(&log, "%s: warning: kernel %s cannot run: %v\n", m.Name, name, t.Errors[name])
	}
	return log.String()
}
