package piglit

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"unsafe"

	"github.com/cleat-go/cleat"
)

// A binding is an argument as the device takes it.
type binding struct {
	value   any
	read    func() ([]byte, error) // what it holds after the launch
	release func() error           // may be nil
}

func runLaunch(ctx context.Context, dev *cleat.Device, program *cleat.Program, test section) error {
	grid, err := test.grid()
	if err != nil {
		return err
	}
	k, err := program.Kernel(test.values["kernel_name"])
	if err != nil {
		return err
	}
	defer k.Close()
	params := k.Params()
	bindings, args := make([]binding, len(params)), make([]any, len(params))
	for i, a := range slices.Concat(test.ins, test.outs) {
		if a.index < 0 || a.index >= len(params) {
			return fmt.Errorf("the kernel has no parameter %d", a.index)
		}
		if args[a.index] != nil {
			continue
		}
		data := a.encode()
		if i >= len(test.ins) {
			clear(data)
		}
		b, err := bind(ctx, dev, a, data, params[a.index])
		if err != nil {
			return err
		}
		if b.release != nil {
			defer b.release() //nolint:errcheck // the test's result is already known
		}
		bindings[a.index], args[a.index] = b, b.value
	}
	if err := k.Run(ctx, grid, args...); err != nil {
		return err
	}
	for _, a := range test.outs {
		data, err := bindings[a.index].read()
		if err == nil {
			err = a.check(data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var addressingModes = map[string]cleat.Addressing{"NONE": cleat.NoAddressing, "CLAMP_TO_EDGE": cleat.ClampToEdge,
	"CLAMP": cleat.ClampToBorder, "REPEAT": cleat.Repeat, "MIRRORED_REPEAT": cleat.MirroredRepeat}

func bind(ctx context.Context, dev *cleat.Device, a *argument, data []byte, p cleat.Param) (binding, error) {
	b := binding{read: func() ([]byte, error) { return data, nil }}
	switch {
	case a.kind == "image":
		if bindImage := imageBinders[a.properties["image_channel_data_type"]]; bindImage != nil {
			return bindImage(ctx, dev, a, data)
		}
		return b, errors.New("unknown image_channel_data_type")
	case a.kind == "sampler":
		b.value = cleat.Sampler{Normalized: a.properties["normalized_coords"] == "1",
			Linear: a.properties["filter_mode"] == "LINEAR", Address: addressingModes[a.properties["addressing_mode"]]}
	case p.Kind == cleat.LocalParam:
		b.value = cleat.Local[cleat.Raw](len(data))
	case a.numbers == nil:
		b.value = []cleat.Raw{}
	default:
		// Some tests overrun, which would damage a driver's heap.
		if p.Kind == cleat.BufferParam && dev.Info().Kind != cleat.Builtin {
			data = append(data, make([]byte, 1<<16)...)
		}
		// OpenCL's C interface takes a buffer that ends within an element.
		if p.Kind == cleat.BufferParam && p.Size > 0 {
			data = append(data, make([]byte, (p.Size-len(data)%p.Size)%p.Size)...)
		}
		b.value = unsafe.Slice((*cleat.Raw)(unsafe.SliceData(data)), len(data))
	}
	return b, nil
}

var imageBinders = map[string]func(context.Context, *cleat.Device, *argument, []byte) (binding, error){
	"FLOAT":       bindImage[float32],
	"SIGNED_INT8": bindImage[int8], "SIGNED_INT16": bindImage[int16], "SIGNED_INT32": bindImage[int32],
	"UNSIGNED_INT8": bindImage[uint8], "UNSIGNED_INT16": bindImage[uint16], "UNSIGNED_INT32": bindImage[uint32],
}

func bindImage[T cleat.Channel](ctx context.Context, dev *cleat.Device, a *argument, data []byte) (binding, error) {
	width, errWidth := strconv.Atoi(a.properties["image_width"])
	height, errHeight := strconv.Atoi(a.properties["image_height"])
	if errWidth != nil || errHeight != nil || a.properties["image_type"] != "2d" || a.properties["image_channel_order"] != "RGBA" {
		return binding{}, errors.New("want a 2d RGBA image with a width and a height")
	}
	channels := make([]T, len(data)/binary.Size(T(0)))
	if _, err := binary.Decode(data, binary.LittleEndian, channels); err != nil {
		return binding{}, err
	}
	image, err := cleat.UploadImage(dev, cleat.ImageSpec{Width: width, Height: height, Integer: !a.typ.float}, channels)
	if err != nil {
		return binding{}, err
	}
	return binding{image, func() ([]byte, error) {
		if err := image.Read(ctx, channels); err != nil {
			return nil, err
		}
		return binary.Append(nil, binary.LittleEndian, channels)
	}, image.Close}, nil
}
