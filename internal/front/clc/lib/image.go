package lib

import (
	"slices"

	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/builtin/texel"
)

// shape returns that of the first argument.
func (s *site) shape() texel.Shape {
	return texel.Shape{Dims: s.Params[0].Shape.Dims(), Layered: s.Params[0].Shape.Layered()}
}

// channelKind returns the kind in which package texel handles channels of kind k.
func channelKind(k types.Kind) types.Kind {
	if k == types.Half {
		return types.Float
	}
	return k
}

func readImage(s *site) Value {
	shape, k, sampler := s.shape(), s.Elem, s.B.Int(ir.I32, 0)
	if len(s.args) == 3 {
		sampler = s.args[1][0]
	}
	c := texel.Read(s.B, shape, Types[channelKind(k)], s.args[0][0], sampler, s.vector(len(s.args)-1, shape.Coordinates()))
	return convertAll(s.B, c[:s.Result.Lanes()], channelKind(k), k)
}

func writeImage(s *site) Value {
	shape, c := s.shape(), convertAll(s.B, s.vector(2, 4), s.Elem, channelKind(s.Elem))
	texel.Write(s.B, shape, s.args[0][0], s.vector(1, shape.Coordinates()), texel.Colour(c))
	return nil
}

// imageInfo is the field that a function gives.
type imageInfo ir.ImageField

func (field imageInfo) emit(s *site) Value { return s.imageFields(ir.ImageField(field)) }

func imageDim(s *site) Value {
	return s.imageFields([]ir.ImageField{ir.ImageWidth, ir.ImageHeight, ir.ImageDepth}[:s.shape().Dims]...)
}

// imageFields gives the fields as the result's components, and zero for any others.
func (s *site) imageFields(fields ...ir.ImageField) Value {
	out := slices.Repeat(Value{s.B.Int(ir.I64, 0)}, s.Result.Lanes())
	for i, field := range fields {
		out[i] = s.B.Emit(ir.OpImageInfo, ir.I64, uint64(field), s.args[0][0])
	}
	return convertAll(s.B, out, types.ULong, s.Result.Lane())
}
