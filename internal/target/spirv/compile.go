package spirv

import (
	"bytes"
	"cmp"
	"reflect"
	"slices"

	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/spv"
)

// Compile turns OpenCL C into a module. A fault in the source is a [*lang.BuildError].
//
// The module is for devices without doubles if the source can run on them. Where
// other devices read the source differently, it carries a second one for them.
func Compile(src *lang.Source, opts *lang.Options) ([]byte, error) {
	double, signatures, err := compileAs(src, opts, types.Double)
	if err != nil {
		return nil, err
	}
	module := double.Encode()

	// One module has one list of kernels and parameters, from which bindings are made.
	single, singleSignatures, err := compileAs(src, withoutDoubles(*opts), types.Float)
	standsIn := err == nil && !needsDoubles(single) && reflect.DeepEqual(signatures, singleSignatures)
	if standsIn && !bytes.Equal(single.Encode(), module) {
		single.CarryDoubles(module)
		module = single.Encode()
	}
	return module, nil
}

// compileAs makes the module for devices whose widest floating kind is given.
//
// With no version given, the source is OpenCL C 1.2 if it can be, as it is for a
// driver. That keeps generic pointers, which many devices lack, out of the module.
func compileAs(src *lang.Source, opts *lang.Options, widest types.Kind) (*spv.Binary, lang.Signatures, error) {
	plain := *opts
	plain.Standard = cmp.Or(opts.Standard, "CL1.2")
	p, err := front.Check(src, &plain)
	if err != nil && opts.Standard == "" {
		p, err = front.Check(src, opts)
	}
	if err == nil {
		err = p.Text.Unchecked()
	}
	if err != nil {
		return nil, nil, err
	}
	b, err := write(p.Text, opts.FastMath, widest)
	return b, p.Signatures(), err
}

func needsDoubles(b *spv.Binary) bool {
	return slices.ContainsFunc(b.Instructions, func(in spv.Instruction) bool {
		return in.Op == spv.OpCapability && in.Args[0] == spv.CapabilityFloat64
	})
}
