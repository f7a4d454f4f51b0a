package cleat

import (
	"cmp"
	"context"
	"sync/atomic"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
)

// A Kernel is an entry point of a [Program]. It holds no arguments, so many
// goroutines can launch it at once.
type Kernel struct {
	handle
	drv        driver.Kernel
	sig        *driver.Signature
	nonUniform bool
	// matched has, for each parameter, the Go type whose layout last passed.
	matched   []atomic.Pointer[goType]
	symbols   symbolSource // for an Untyped kernel
	standsFor *Kernel      // see typedFor; usually nil
}

// original returns the kernel whose handle the collector watches.
func (k *Kernel) original() *Kernel { return cmp.Or(k.standsFor, k) }

func newKernel(drv driver.Kernel, nonUniform bool) *Kernel {
	sig := drv.Signature()
	return &Kernel{drv: drv, sig: sig, nonUniform: nonUniform, matched: make([]atomic.Pointer[goType], len(sig.Params))}
}

// Name returns the kernel's name.
func (k *Kernel) Name() string { return k.sig.Name }

// Run launches the kernel over a grid and waits for it. There is one argument
// for each parameter:
//
//	Parameter                    Argument
//	a number                     any Go number that it can represent
//	a vector or a struct         a Go value with the same layout
//	a global or constant pointer a slice, or a Mem: In, Out, InOut, *Buffer
//	a local pointer              Local
//	an image                     *Image
//	a sampler                    Sampler
//
// A bare slice is [In] for a const or constant pointer, and otherwise [InOut].
// Its elements have the type and layout that the parameter points to; a
// vector's component type will do, in whole vectors, except for 3-vectors. The
// same slice passed twice is the same memory. Slices that overlap in part are
// an error if one is writable. An unsuitable argument is an [*ArgError].
//
// A kernel in Go takes the same, with its slices for pointers. Its panic is a [*Fault].
//
// If ctx ends, Run returns at once. The built-in device stops the kernel. A
// driver cannot, so later calls on the device wait their turn behind it. So a
// driver works in the slices themselves only if ctx can never end.
func (k *Kernel) Run(ctx context.Context, grid Range, args ...any) error {
	c := newCall(k)
	defer c.finish()
	c.describe(args)
	if err := c.prepare(&grid); err != nil {
		return err
	}
	return c.run(ctx)
}

// RunArgs is [Kernel.Run] without boxing: with buffers, images and values it
// allocates nothing.
func (k *Kernel) RunArgs(ctx context.Context, grid Range, args ...Arg) error {
	c := newCall(k)
	defer c.finish()
	c.describeArgs(args)
	if err := c.prepare(&grid); err != nil {
		return err
	}
	return c.run(ctx)
}

// Close closes the kernel.
func (k *Kernel) Close() error {
	if k == nil {
		return nil
	}
	return k.close()
}

// KernelInfo gives a kernel's limits on its device.
type KernelInfo struct {
	RequiredLocal  [3]int // its reqd_work_group_size, or zeros
	MaxGroupSize   int    // the most work-items in a group
	PreferredGroup int    // a group's size is best a multiple of this
	LocalMemory    int    // bytes of local memory that it declares
}

// Info returns the kernel's limits.
func (k *Kernel) Info() KernelInfo {
	return KernelInfo{k.sig.RequiredLocal, k.sig.MaxGroupSize, k.sig.PreferredGroup, k.sig.LocalMemory}
}

// A ParamKind says what sort of argument a parameter takes.
type ParamKind string

// The kinds of parameter.
const (
	ValueParam   ParamKind = "value"   // a number, a vector or a struct
	BufferParam  ParamKind = "buffer"  // a global or constant pointer
	LocalParam   ParamKind = "local"   // a local pointer
	ImageParam   ParamKind = "image"   // an image
	SamplerParam ParamKind = "sampler" // a sampler
)

// A Param describes a parameter, for programs that choose arguments at run
// time.
type Param struct {
	Name string
	Kind ParamKind
	Type string // in OpenCL C, such as "global const float4*"; for a kernel in Go, in Go

	// Scalar, Lanes and Size describe a value, or what a pointer points to.
	Scalar string // "float" for a float or a float4; "" unless a number or a vector
	Lanes  int    // 4 for a float4; 1 for a float; otherwise 0
	Size   int    // in bytes; 0 for void, or where a driver gives only a name

	ReadOnly  bool // a const or constant pointer, or a read_only image
	WriteOnly bool // a write_only image

	ImageDims  int  // 1 to 3
	ImageArray bool // the image has layers
}

// Params describes the kernel's parameters, in order.
func (k *Kernel) Params() []Param {
	params := make([]Param, len(k.sig.Params))
	for i, p := range k.sig.Params {
		params[i] = newParam(p)
	}
	return params
}

func newParam(p lang.Param) Param {
	t := p.Type
	out := Param{Name: p.Name, Kind: ValueParam, Type: t.String()}
	switch t.Kind {
	case lang.Sampler:
		out.Kind = SamplerParam
		return out
	case lang.Image:
		out.Kind, out.ReadOnly, out.WriteOnly = ImageParam, t.ReadOnly(), t.Access == lang.WriteOnly
		out.ImageDims, out.ImageArray = t.Shape.Dims(), t.Shape.Layered()
		return out
	case lang.Pointer:
		out.Kind, out.ReadOnly = BufferParam, t.ReadOnly()
		if t.Space == lang.Local {
			out.Kind = LocalParam
		}
		t = t.Elem
	}
	out.Size = t.Size
	if t.Kind == lang.Vector {
		out.Scalar, out.Lanes = t.Elem.Kind.String(), t.Len
	} else if t.Kind.IsArithmetic() {
		out.Scalar, out.Lanes = t.Kind.String(), 1
	}
	return out
}
