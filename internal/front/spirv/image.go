package spirv

import (
	"fmt"

	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/spv"
)

func (s *scope) sampledImage(_ *types.Type, in *spv.Instruction) *value {
	image := s.image(in.Args[0])
	return &value{typ: image.typ, text: image.text, sampler: s.value(in.Args[1]).text}
}

func (s *scope) plainImage(t *types.Type, in *spv.Instruction) *value {
	return written(t, s.image(in.Args[0]).text)
}

func (s *scope) image(id spv.ID) *value {
	v := s.value(id)
	if v.typ.Kind != types.Image {
		damaged("line %d uses %%%d as an image", spv.Line(s.index), id)
	}
	return v
}

// coordinate cuts or pads a coordinate to the length that C wants.
func (s *scope) coordinate(image *value, id spv.ID) string {
	at := s.value(id)
	switch have, want := at.typ.Lanes(), image.typ.Axes(); {
	case have == 3 && want == 3:
		return at.signed() + ".xyzz"
	case have > want && want < 3:
		return at.signed() + ".xy"[:1+want]
	}
	return at.signed()
}

// channelSuffix names the function for a colour. Before SPIR-V 1.4 nothing says
// whether integers are signed, and drivers go by the image's format.
func channelSuffix(colour *types.Type, operands []uint32) string {
	switch {
	case colour.Lane() == types.Half:
		return "h"
	case colour.Lane().IsFloat():
		return "f"
	case len(operands) > 0 && operands[0]&spv.ImageOperandsZeroExtend != 0:
		return "ui"
	}
	return "i"
}

func (s *scope) readImage(t *types.Type, in *spv.Instruction) *value {
	image, sampler := s.image(in.Args[0]), ""
	if image.sampler != "" {
		sampler = image.sampler + ", "
	}
	text := fmt.Sprintf("read_image%s(%s, %s%s)", channelSuffix(t, in.Args[2:]), image.text, sampler, s.coordinate(image, in.Args[1]))
	if image.typ.IsDepth() {
		return vector(t, []string{text})
	}
	return result(t, text)
}

func (s *scope) writeImage(t *types.Type, in *spv.Instruction) *value {
	image, colour := s.image(in.Args[0]), s.value(in.Args[2])
	suffix, text := channelSuffix(colour.typ, in.Args[3:]), colour.text
	if suffix == "i" {
		text = colour.signed()
	}
	return written(t, fmt.Sprintf("write_image%s(%s, %s, %s)", suffix, image.text, s.coordinate(image, in.Args[1]), text))
}

func (s *scope) imageSize(t *types.Type, in *spv.Instruction) *value {
	image := s.image(in.Args[0])
	parts := make([]string, t.Lanes())
	for i := range parts {
		switch {
		case i < image.typ.Shape.Dims():
			parts[i] = "get_image_" + [...]string{"width", "height", "depth"}[i] + "(" + image.text + ")"
		case i < image.typ.Axes():
			parts[i] = "get_image_array_size(" + image.text + ")"
		default:
			parts[i] = "0"
		}
		parts[i] = fmt.Sprintf("(%v)%s", t.Lane(), parts[i])
	}
	return vector(t, parts)
}
