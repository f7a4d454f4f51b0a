package spirv

import (
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/constant"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/spv"
)

// sampler returns e, which may be an integer, as a sampler.
func (w *writer) sampler(e *ast.Expr) id {
	if e.Type.Kind == types.Sampler {
		return w.value(e)
	}
	c := constant.Eval(e)
	if c == nil {
		return w.fail("SPIR-V cannot make a sampler from an integer that is not constant")
	}
	return w.constant(types.Scalar(types.Sampler), c.Lanes...)
}

// sizes returns the number of an image's coordinates.
func sizes(image *types.Type) int {
	shape := imageShapes[image.Shape]
	return int([...]uint32{spv.Dim1D: 1, spv.Dim2D: 2, spv.Dim3D: 3, spv.DimBuffer: 1}[shape[0]] + shape[2])
}

func (s *site) coordinate(i int) id {
	if n := sizes(s.params[0]); n > 1 && s.params[i].Kind != types.Vector {
		return s.splat(types.Vec(s.params[i].Kind, n+n%2), s.args[i])
	}
	return s.args[i]
}

// extension returns the image operand that gives the sign of a colour's integers.
func extension(colour types.Kind) uint32 {
	switch {
	case colour.IsFloat():
		return 0
	case colour.IsSigned():
		return spv.ImageOperandsSignExtend
	}
	return spv.ImageOperandsZeroExtend
}

func withOperands(mask uint32, args ...uint32) []uint32 {
	if mask != 0 {
		return append(args, mask)
	}
	return args
}

// readImage always reads four channels, even of depth.
func (s *site) readImage() (colour id) {
	k, at := s.Type.Lane(), s.coordinate(len(s.args)-1)
	typ := s.typ(types.Vec(k, 4))
	if len(s.args) == 2 {
		colour = s.op(spv.OpImageRead, typ, withOperands(extension(k), s.args[0], at)...)
	} else {
		sampler := s.args[1]
		if s.params[1].Kind != types.Sampler {
			sampler = s.sampler(s.Args[1])
		}
		both := s.op(spv.OpSampledImage, s.global(spv.OpTypeSampledImage, 0, s.typeOf[s.args[0]]), s.args[0], sampler)
		colour = s.op(spv.OpImageSampleExplicitLod, typ, both, at, spv.ImageOperandsLod|extension(k), s.integer(types.Scalar(types.Float), 0))
	}
	if s.Type.Kind != types.Vector {
		return s.op(spv.OpCompositeExtract, s.returns, colour, 0)
	}
	return colour
}

func (s *site) writeImage() id {
	if isDepth := imageShapes[s.params[0].Shape][1] != 0; !isDepth {
		s.widen(2, 4)
	}
	s.do(spv.OpImageWrite, withOperands(extension(s.params[2].Lane()), s.args[0], s.coordinate(1), s.args[2])...)
	return 0
}

func (s *site) imageQuery() id {
	const firstOrder, firstChannelType = 0x10B0, 0x10D0
	what, image, n := strings.TrimPrefix(s.callee, "get_image_"), s.args[0], sizes(s.params[0])
	switch what {
	case "channel_order":
		return s.op(spv.OpIAdd, s.returns, s.op(spv.OpImageQueryOrder, s.returns, image), s.word(firstOrder))
	case "channel_data_type":
		return s.op(spv.OpIAdd, s.returns, s.op(spv.OpImageQueryFormat, s.returns, image), s.word(firstChannelType))
	}
	op, args, typ := spv.OpImageQuerySizeLod, []id{image, s.word(0)}, s.typ(types.Vec(types.Int, n))
	if s.params[0].Shape == lang.Image1DBuffer {
		op, args = spv.OpImageQuerySize, args[:1]
	}
	all := s.op(op, typ, args...)
	switch {
	case what == "dim":
		return s.op(spv.OpVectorShuffle, s.returns, []uint32{all, s.null(types.Vec(types.Int, n)), 0, 1, 2, 3}[:2+s.Type.Lanes()]...)
	case n > 1:
		all = s.op(spv.OpCompositeExtract, s.typ(intType), all, map[string]uint32{"height": 1, "depth": 2, "array_size": uint32(n - 1)}[what])
	}
	return s.number(all, intType, s.Type)
}
