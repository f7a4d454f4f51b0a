package main

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unsafe"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cmd/cleat/internal/array"
)

// view returns the same bytes as another type.
func view[T any](b []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/int(unsafe.Sizeof(*new(T))))
}

// argument returns what the kernel is passed for p.
func (c *call) argument(p *param) (any, error) {
	switch p.Kind {
	case cleat.BufferParam:
		data := view[cleat.Raw](p.data.Data)
		b, err := cleat.Upload(c.dev, data)
		p.fetch = func(ctx context.Context) error { return b.Read(ctx, data) }
		return b, err
	case cleat.ImageParam:
		upload, ok := imageUploaders[p.data.Type]
		if !ok {
			return nil, usagef("an image cannot hold %v", p.data.Type)
		}
		if len(p.size) != p.rank() {
			return nil, usagef("it has %s, and its size would be %v", plural(p.rank(), "dimension"), p.size)
		}
		return upload(c.dev, p)
	case cleat.LocalParam:
		return c.localMemory(p)
	case cleat.SamplerParam:
		return parseSampler(p.in.text)
	}
	return c.value(p)
}

var imageUploaders = map[array.Type]func(*cleat.Device, *param) (any, error){
	array.I8: uploadImage[int8], array.I16: uploadImage[int16], array.I32: uploadImage[int32],
	array.U8: uploadImage[uint8], array.U16: uploadImage[uint16], array.U32: uploadImage[uint32],
	array.F16: uploadImage[cleat.Half], array.F32: uploadImage[float32],
}

func uploadImage[T cleat.Channel](dev *cleat.Device, p *param) (any, error) {
	var extent [3]int
	copy(extent[:], p.size[:p.ImageDims])
	spec := cleat.ImageSpec{Width: extent[0], Height: extent[1], Depth: extent[2], Integer: !p.data.Type.IsFloat()}
	if p.ImageArray {
		spec.Layers = p.size[p.ImageDims]
	}
	data := view[T](p.data.Data)
	if p.data.Data == nil { // a tile's, which is filled on the device
		return cleat.AllocImage[T](dev, spec)
	}
	img, err := cleat.UploadImage(dev, spec, data)
	p.fetch = func(ctx context.Context) error { return img.Read(ctx, data) }
	return img, err
}

func (c *call) localMemory(p *param) (any, error) {
	t, err := c.numberType(p)
	if err != nil {
		return nil, err
	}
	element := p.Size
	if element == 0 && t == 0 {
		return nil, usagef("the size of its elements is not known; add a type, as in %s=1024:u8", p.Name)
	} else if element == 0 {
		element = t.Size()
	}
	n, err := parseSizes(p.in.text)
	if err != nil {
		return nil, usagef("it needs a number of elements: %w", err)
	}
	bytes, err := array.Count(element, n.count())
	return cleat.Local[cleat.Raw](bytes), err
}

var samplerWords = map[string]func(*cleat.Sampler){
	"nearest":    func(s *cleat.Sampler) { s.Linear = false },
	"linear":     func(s *cleat.Sampler) { s.Linear = true },
	"normalized": func(s *cleat.Sampler) { s.Normalized = true },
	"edge":       func(s *cleat.Sampler) { s.Address = cleat.ClampToEdge },
	"border":     func(s *cleat.Sampler) { s.Address = cleat.ClampToBorder },
	"repeat":     func(s *cleat.Sampler) { s.Address = cleat.Repeat },
	"mirror":     func(s *cleat.Sampler) { s.Address = cleat.MirroredRepeat },
}

func parseSampler(text string) (s cleat.Sampler, err error) {
	for word := range strings.SplitSeq(text, ",") {
		set, ok := samplerWords[word]
		if !ok {
			return s, usagef("%q is not nearest, linear, normalized, edge, border, repeat or mirror", word)
		}
		set(&s)
	}
	return s, nil
}

// value returns the bytes of a number, a vector or a struct.
func (c *call) value(p *param) (any, error) {
	t, err := c.numberType(p)
	if err != nil {
		return nil, err
	}
	text, err := c.replaceSizes(p.in.text)
	switch {
	case err != nil:
		return nil, err
	case p.in.format() == rawFormat && (t == 0 || p.inGo != nil && p.Lanes != 1):
		data, err := readFile(text)
		return view[cleat.Raw](data), cmp.Or(err, p.checkBools(data))
	case p.inGo != nil:
		data, err := p.goValue(text)
		return view[cleat.Raw](data), cmp.Or(err, p.checkBools(data))
	case t == 0 && p.in.format() == otherFormat:
		return nil, usageError{p.in.errOtherFormat()}
	case t == 0:
		return nil, errNoType
	}
	a, err := array.Parse(text, t)
	switch {
	case err != nil:
		return nil, usageError{err}
	case p.Lanes > 0 && a.Len() != p.Lanes:
		return nil, usagef("it needs %s, and %s has %d", plural(p.Lanes, "number"), text, a.Len())
	case p.Lanes > 0:
		a = a.Resize(p.slots())
	}
	return view[cleat.Raw](a.Data), nil
}

var (
	sizeReference = regexp.MustCompile(`^([\pL\p{Nd}_]+)\.(width|height|depth|len|x|y)$`)
	axes          = map[string]int{"width": 0, "height": 1, "depth": 2}
)

// replaceSizes replaces each NAME.width, and the like, in a list.
func (c *call) replaceSizes(list string) (string, error) {
	fields := strings.Split(list, ",")
	for i, field := range fields {
		m := sizeReference.FindStringSubmatch(field)
		if m == nil {
			continue
		}
		switch p := c.find(m[1]); {
		case p == nil || !p.isMemory():
			return "", usagef("in %s, %s is not a pointer or an image of the kernel", field, m[1])
		case m[2] == "x" || m[2] == "y":
			fields[i] = strconv.Itoa(c.origin[m[2][0]-'x'])
		case m[2] == "len" && p.Kind == cleat.BufferParam && p.Lanes == 1:
			fields[i] = strconv.Itoa(p.data.Len())
		case m[2] == "len":
			fields[i] = strconv.Itoa(p.size.count())
		case p.mayHaveChannels:
			return "", usagef("%s has the size %v, and %d could be its width or its channels; %s", p.Name, p.size, p.size[0], p.lastAxisAdvice())
		case axes[m[2]] >= len(p.size):
			return "", fmt.Errorf("%s has the size %v, so no %s", p.Name, p.size, m[2])
		default:
			fields[i] = strconv.Itoa(p.size[axes[m[2]]])
		}
	}
	return strings.Join(fields, ","), nil
}
