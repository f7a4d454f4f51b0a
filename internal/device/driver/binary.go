package driver

import "context"

// A BinaryEngine is an Engine that can load what it built earlier. The built-in
// device is not one, since it runs only code that it has checked itself.
type BinaryEngine interface {
	// BuildBinary loads a binary that was built with opts. A driver may crash on
	// a binary that is damaged or that another driver made. Drivers forget
	// parameters, so params gives those of each kernel.
	BuildBinary(ctx context.Context, binary []byte, opts *Options, params map[string][]Param) (Program, error)
}

// A BinaryProgram is a Program of a BinaryEngine.
type BinaryProgram interface {
	// Binary returns the program in the driver's own format.
	Binary() ([]byte, error)
}
