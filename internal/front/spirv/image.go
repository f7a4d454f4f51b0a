package spirv

import (
	"fmt"

	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/spv"
)

var imageRules = map[spv.Op]rule{
	spv.OpSampledImage: func(s *scope, _ *types.Type, in *spv.Instruction) *value {
		image := s.image(in.Args[0])
		return &value{typ: image.typ, text: image.text, sampler: s.value(in.Args[1]).text}
	},
	spv.OpImage: func(s *scope, t *types.Type, in *spv.Instruction) *value {
		return &value{typ: t, text: s.image(in.Args[0]).text}
	},
	spv.OpImageQueryOrder: func(s *scope, t *types.Type, in *spv.Instruction) *value {
		return result(t, s.fill("get_image_channel_order($0) - CLK_R", in.Args))
	},
	spv.OpImageQueryFormat: func(s *scope, t *types.Type, in *spv.Instruction) *value {
		return result(t, s.fill("get_image_channel_data_type($0) - CLK_SNORM_INT8", in.Args))
	},
	spv.OpImageSampleExplicitLod: (*scope).readImage, spv.OpImageRead: (*scope).readImage, spv.OpImageWrite: (*scope).writeImage,
	spv.OpImageQuerySize: (*scope).imageSize, spv.OpImageQuerySizeLod: (*scope).imageSize,
}

// extents names an image's coordinates, as the queries for their sizes do.
var extents = [...][]string{
	lang.Image1D: {"width"}, lang.Image1DBuffer: {"width"}, lang.Image1DArray: {"width", "array_size"},
	lang.Image2D: {"width", "height"}, lang.Image2DArray: {"width", "height", "array_size"},
	lang.Image2DDepth: {"width", "height"}, lang.Image2DArrayDepth: {"width", "height", "array_size"},
	lang.Image3D: {"width", "height", "depth"},
}

func isDepth(image *types.Type) bool {
	return image.Shape == lang.Image2DDepth || image.Shape == lang.Image2DArrayDepth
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
	switch have, want := at.typ.Lanes(), len(extents[image.typ.Shape]); {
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
	if isDepth(image.typ) {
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
	return &value{typ: t, text: fmt.Sprintf("write_image%s(%s, %s, %s)", suffix, image.text, s.coordinate(image, in.Args[1]), text)}
}

func (s *scope) imageSize(t *types.Type, in *spv.Instruction) *value {
	image := s.image(in.Args[0])
	parts := make([]string, t.Lanes())
	for i := range parts {
		if parts[i] = "0"; i < len(extents[image.typ.Shape]) {
			parts[i] = fmt.Sprintf("get_image_%s(%s)", extents[image.typ.Shape][i], image.text)
		}
		parts[i] = fmt.Sprintf("(%v)%s", t.Lane(), parts[i])
	}
	return vector(t, parts)
}
