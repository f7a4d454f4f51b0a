package spirv

import (
	"cmp"

	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/lang"
)

// Compile turns OpenCL C into a module. A fault in the source is a [*lang.BuildError].
//
// With no version given, the source is OpenCL C 1.2 if it can be, as it is for a
// driver. That keeps generic pointers, which many devices lack, out of the module.
func Compile(src *lang.Source, opts *lang.Options) ([]byte, error) {
	plain := *opts
	plain.Standard = cmp.Or(opts.Standard, "CL1.2")
	p, err := front.Check(src, &plain)
	if err != nil && opts.Standard == "" {
		p, err = front.Check(src, opts)
	}
	if err != nil {
		return nil, err
	}
	return Module(p.Text, opts.FastMath)
}
