package benchcase

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"unsafe"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/lang"
)

// An Arg is a recipe for an argument.
type Arg struct {
	text   string
	kind   cleat.ParamKind
	class  class
	bind   func(dev *cleat.Device, position int) (binding, error)
	scalar *lang.Number
	host   func(position int) (value any, read func() Digest) // see [Case.OnHost]
}

// A binding is an argument on a device. Only an output can be read and zeroed.
type binding struct {
	value any
	owned io.Closer
	read  func(context.Context) (Digest, error)
	zero  func(context.Context) error
}

// A class tells floats from integers, which is all that a header must get right
// of a type: a kernel may see bytes as words.
type class uint8

const (
	unknown class = iota
	integer
	float
)

type number interface {
	float32 | float64 | int32 | uint32 | uint8
}

func classOf[T number]() class {
	if T(1)/2 != 0 {
		return float
	}
	return integer
}

func (a *Arg) suits(p *cleat.Param) bool {
	isFloat := slices.Contains([]string{"half", "float", "double"}, p.Scalar)
	return p.Kind == a.kind && (a.class == unknown || p.Scalar == "" || isFloat == (a.class == float))
}

func raw[T number](s []T) []cleat.Raw {
	return unsafe.Slice((*cleat.Raw)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(T(0))))
}

func fixed(kind cleat.ParamKind, c class, v any) Arg {
	return Arg{text: fmt.Sprintf("%T", v), kind: kind, class: c, bind: func(*cleat.Device, int) (binding, error) { return binding{value: v}, nil }}
}

func scalar[T number](x T) Arg {
	a := fixed(cleat.ValueParam, classOf[T](), raw([]T{x}))
	a.scalar = new(lang.FloatNumber(float64(x))) // it holds any of 32 bits
	a.host = func(int) (any, func() Digest) { return x, nil }
	return a
}

// takeWidth gives a scalar the type of its parameter, and reports whether that can represent it.
func (a *Arg) takeWidth(p *cleat.Param) bool {
	for kind := lang.Char; kind <= lang.Double && a.scalar != nil; kind++ {
		if kind.String() == p.Scalar {
			bits, ok := a.scalar.Bits(kind, false)
			a.bind = fixed(a.kind, a.class, raw(binary.LittleEndian.AppendUint64(nil, bits)[:kind.Size()])).bind
			return ok
		}
	}
	return true
}

// Value is a number or a vector.
func Value(v any) Arg { return fixed(cleat.ValueParam, unknown, v) }

// Local is local memory.
func Local(bytes int) Arg { return fixed(cleat.LocalParam, unknown, cleat.Local[cleat.Raw](bytes)) }

// Floats is an input buffer.
func Floats(data []float32) Arg {
	return Arg{text: "floats", kind: cleat.BufferParam, class: float, bind: func(dev *cleat.Device, _ int) (binding, error) {
		b, err := cleat.Upload(dev, raw(data))
		return binding{value: b, owned: b}, err
	}}
}

// Image is an image of floats: an input, or if pixels is nil an RGBA output.
func Image(spec cleat.ImageSpec, pixels []float32) Arg {
	return Arg{text: "image", kind: cleat.ImageParam, bind: func(dev *cleat.Device, _ int) (binding, error) {
		if pixels != nil {
			m, err := cleat.UploadImage(dev, spec, pixels)
			return binding{value: m, owned: m}, err
		}
		host := make([]float32, 4*spec.Width*spec.Height)
		m, err := cleat.UploadImage(dev, spec, host)
		return binding{m, m,
			func(ctx context.Context) (Digest, error) { err := m.Read(ctx, host); return digest(host), err },
			func(ctx context.Context) error { clear(host); return m.Write(ctx, host) },
		}, err
	}}
}

func generated[T number](count int, fill string) Arg {
	onHost := func(position int) (any, func() Digest) {
		data := contents[T](count, fill, position)
		if fill != "0" {
			return data, nil
		}
		return data, func() Digest { return digest(data) }
	}
	return Arg{kind: cleat.BufferParam, class: classOf[T](), host: onHost, bind: func(dev *cleat.Device, position int) (binding, error) {
		if limit := dev.Info().MaxAlloc; int64(count) > limit/int64(unsafe.Sizeof(T(0))) {
			return binding{}, fmt.Errorf("it is over the device's limit of %d bytes", limit)
		}
		host := contents[T](count, fill, position)
		b, err := cleat.Upload(dev, raw(host))
		if fill != "0" {
			return binding{value: b, owned: b}, err
		}
		return binding{b, b,
			func(ctx context.Context) (Digest, error) { err := b.Read(ctx, raw(host)); return digest(host), err },
			func(ctx context.Context) error { return b.Fill(ctx, 0) },
		}, err
	}}
}

// OnHost returns the slices and numbers of the case's header, with nil for local memory,
// and a function that gives the outputs as they are then.
func (c *Case) OnHost() (args []any, outputs func() []Digest) {
	args = make([]any, len(c.Args))
	var reads []func() Digest
	for i, a := range c.Args {
		var read func() Digest
		if a.host != nil {
			args[i], read = a.host(i)
		}
		if read != nil {
			reads = append(reads, read)
		}
	}
	return args, func() (all []Digest) {
		for _, read := range reads {
			all = append(all, read())
		}
		return all
	}
}

// contents returns a buffer's first values. The position seeds the generator.
func contents[T number](count int, fill string, position int) []T {
	data := make([]T, count)
	if fill == "0" {
		return data
	}
	state, random, isFloat := uint64(position+1), fill == "rand", classOf[T]() == float
	for i := range data {
		state = state*6364136223846793005 + 1442695040888963407
		switch {
		case !random:
			data[i] = T(i)
		case isFloat:
			data[i] = T(float64(state>>40) / (1 << 24))
		default:
			data[i] = T(state >> 32)
		}
	}
	return data
}

// A Digest stands for the contents of an output.
type Digest struct {
	Sum     float64   // weighs each number by its place, so a permutation changes it
	Samples []float64 // a few thousand of the numbers, evenly spread
}

func digest[T number](data []T) (d Digest) {
	for i, x := range data {
		d.Sum += float64(math.Abs(float64(x)) * float64(1+i%251)) // the conversion forbids fusing
	}
	// An odd step visits every channel of a picture.
	for i := 0; i < len(data); i += len(data)/4096 | 1 {
		d.Samples = append(d.Samples, float64(data[i]))
	}
	return d
}
