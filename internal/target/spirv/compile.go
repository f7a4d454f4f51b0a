package spirv

import "github.com/cleat-go/cleat/internal/front/clc"

// Compile turns OpenCL C into a module. A fault in the source is a [*clc.Error].
//
// With no version given, the source is OpenCL C 1.2 if it can be, as it is for a
// driver. That keeps generic pointers, which many devices lack, out of the module.
func Compile(name, text string, o clc.Options) ([]byte, error) {
	if plain := o; o.Version == 0 {
		plain.Version = 120
		if p, err := clc.Compile(name, text, plain); err == nil {
			return Module(p, o.FastMath)
		}
	}
	p, err := clc.Compile(name, text, o)
	if err != nil {
		return nil, err
	}
	return Module(p, o.FastMath)
}
