package lang

// Kind is the outermost form of a type.
type Kind uint8

// The kinds. Each signed integer kind is followed by its unsigned one. An
// enumeration has the kind of its integer type.
const (
	Unknown Kind = iota // a driver gave only the type's name, or an expression had an error
	Void
	Bool
	Char
	UChar
	Short
	UShort
	Int
	UInt
	Long
	ULong
	Half
	Float
	Double
	Sampler
	Event
	Vector
	Pointer
	Array
	Struct
	Union
	Func
	Image
)

var kinds = [...]struct {
	name string
	size int
}{
	Unknown: {"<invalid>", 1}, Void: {"void", 1}, Bool: {"bool", 1},
	Char: {"char", 1}, UChar: {"uchar", 1}, Short: {"short", 2}, UShort: {"ushort", 2},
	Int: {"int", 4}, UInt: {"uint", 4}, Long: {"long", 8}, ULong: {"ulong", 8},
	Half: {"half", 2}, Float: {"float", 4}, Double: {"double", 8},
	Sampler: {"sampler_t", 4}, Event: {"event_t", 8}, Pointer: {"pointer", 8}, Func: {"function", 1}, Image: {"image", 8},
	Vector: {name: "vector"}, Array: {name: "array"}, Struct: {name: "struct"}, Union: {name: "union"},
}

//go:noinline
func (k Kind) String() string { return kinds[k].name }

// Size returns what sizeof gives for a kind that has no parts, and else 0.
//
//go:noinline
func (k Kind) Size() int { return kinds[k].size }

// IsInteger reports whether k is bool or an integer kind.
//
//go:noinline
func (k Kind) IsInteger() bool { return k >= Bool && k <= ULong }

// IsFloat reports whether k is half, float or double.
//
//go:noinline
func (k Kind) IsFloat() bool { return k >= Half && k <= Double }

// IsArithmetic reports whether k is an integer or floating kind.
//
//go:noinline
func (k Kind) IsArithmetic() bool { return k >= Bool && k <= Double }

// IsScalar reports whether k is arithmetic or a pointer.
//
//go:noinline
func (k Kind) IsScalar() bool { return k.IsArithmetic() || k == Pointer }

// IsSigned reports whether k is a signed integer kind.
//
//go:noinline
func (k Kind) IsSigned() bool { return k == Char || k == Short || k == Int || k == Long }

// Unsigned returns the unsigned integer kind of k's size.
//
//go:noinline
func (k Kind) Unsigned() Kind { return k.Signed() + 1 }

// Signed returns the signed integer kind of k's size.
//
//go:noinline
func (k Kind) Signed() Kind { return [9]Kind{1: Char, 2: Short, 4: Int, 8: Long}[k.Size()] }

// Space is an address space.
type Space uint8

// The address spaces. Only a front end meets NoSpace and Generic.
const (
	NoSpace Space = iota
	Private
	Global
	Constant
	Local
	Generic
)

// String returns the qualifier's name in OpenCL C.
//
//go:noinline
func (s Space) String() string {
	return [...]string{"", "private", "global", "constant", "local", "generic"}[s]
}

// An ImageShape is one of OpenCL C's image types.
type ImageShape uint8

// The shapes of image. No argument has one of the last two.
const (
	Image1D ImageShape = iota
	Image1DArray
	Image1DBuffer
	Image2D
	Image2DArray
	Image3D
	Image2DDepth
	Image2DArrayDepth
)

var shapes = [...]struct {
	name    string
	dims    int
	layered bool
}{
	Image1D: {"image1d_t", 1, false}, Image1DArray: {"image1d_array_t", 1, true}, Image1DBuffer: {"image1d_buffer_t", 1, false},
	Image2D: {"image2d_t", 2, false}, Image2DArray: {"image2d_array_t", 2, true}, Image3D: {"image3d_t", 3, false},
	Image2DDepth: {"image2d_depth_t", 2, false}, Image2DArrayDepth: {"image2d_array_depth_t", 2, true},
}

// String returns the type's name in OpenCL C.
//
//go:noinline
func (s ImageShape) String() string { return shapes[s].name }

// Dims returns the image's dimensions, without its layers.
//
//go:noinline
func (s ImageShape) Dims() int { return shapes[s].dims }

// Layered reports whether the image is an array.
func (s ImageShape) Layered() bool { return shapes[s].layered }

// ImageAccess says what a kernel may do with an image.
type ImageAccess uint8

// The access qualifiers.
const (
	ReadOnly ImageAccess = iota
	WriteOnly
	ReadWrite
)

// String returns the qualifier's name in OpenCL C.
func (a ImageAccess) String() string { return [...]string{"read_only", "write_only", "read_write"}[a] }
