package spirv

import (
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/constant"
	"github.com/cleat-go/cleat/internal/front/clc/lib"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/spv"
)

// sampler returns an integer as a sampler.
func (w *writer) sampler(e *ast.Expr) id {
	c := constant.Eval(e)
	if c == nil {
		return w.fail("SPIR-V cannot make a sampler from an integer that is not constant")
	}
	return w.constant(types.Scalar(types.Sampler), c.Lanes...)
}

func (s *site) coordinate(i int) id {
	if t := s.params[0].Coordinate(s.params[i].Lane()); t.Lanes() > s.params[i].Lanes() {
		return s.splat(t, s.args[i])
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
	k, at := s.callee.Elem, s.coordinate(len(s.args)-1)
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
	if !s.params[0].IsDepth() {
		s.widen(2, 4)
	}
	s.do(spv.OpImageWrite, withOperands(extension(s.callee.Elem), s.args[0], s.coordinate(1), s.args[2])...)
	return 0
}

// imageFormat is a query that counts from zero, and the first of OpenCL C's constants.
type imageFormat struct {
	op    spv.Op
	first uint32
}

func (f imageFormat) write(s *site) id {
	return s.op(spv.OpIAdd, s.returns, s.op(f.op, s.returns, s.args[0]), s.word(f.first))
}

// imageSize is the axis that a function asks about. Layers are the last, however few
// come before it.
type imageSize int

func (axis imageSize) write(s *site) id {
	n := s.params[0].Axes()
	op, args, typ := spv.OpImageQuerySizeLod, []id{s.args[0], s.word(0)}, s.typ(types.Vec(types.Int, n))
	if s.params[0].Shape == lang.Image1DBuffer {
		op, args = spv.OpImageQuerySize, args[:1]
	}
	size := s.op(op, typ, args...)
	switch {
	case s.callee.Op == lib.ImageDim:
		return s.shuffle(s.returns, size, s.null(types.Vec(types.Int, n)), []int{0, 1, 2, 3}[:s.Type.Lanes()])
	case n > 1:
		size = s.op(spv.OpCompositeExtract, s.typ(intType), size, uint32(min(int(axis), n-1)))
	}
	return s.number(size, intType, s.Type)
}
