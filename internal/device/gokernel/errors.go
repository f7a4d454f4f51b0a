package gokernel

import (
	"errors"
	"strings"

	"github.com/cleat-go/cleat/internal/lang"
)

// inGoTerms returns a back end's error, which may be nil, with the names of Go and
// without the columns of C.
func inGoTerms(err error) error {
	if err == nil {
		return nil
	}
	if found, ok := errors.AsType[*lang.Fault](err); ok {
		kernel, isGo := lang.GoName(found.Kernel, lang.GoKernelPrefix)
		if !isGo {
			return err // a queue may have kernels in C too
		}
		f := *found // several events may report the same one
		f.Kernel, f.Name = kernel, VariableName(f.Name)
		f.Pos.Column, f.Other.Pos.Column = 0, 0
		return &f
	}
	if found, ok := errors.AsType[*lang.BuildError](err); ok {
		e := &lang.BuildError{Source: found.Source, Log: withGoNames(found.Log)}
		for _, d := range found.Diagnostics {
			d.Message, d.Pos.Column = withGoNames(d.Message), 0
			e.Diagnostics = append(e.Diagnostics, d)
		}
		return e
	}
	if text := withGoNames(err.Error()); text != err.Error() {
		return &reworded{text, err}
	}
	return err
}

// withGoNames takes the prefixes from the kernels and parameters that a message names.
func withGoNames(text string) string {
	text = strings.ReplaceAll(text, lang.GoKernelPrefix, "")
	return strings.ReplaceAll(text, "parameter "+lang.GoParamPrefix, "parameter ")
}

type reworded struct {
	text  string
	cause error
}

func (e *reworded) Error() string { return e.text }
func (e *reworded) Unwrap() error { return e.cause }
