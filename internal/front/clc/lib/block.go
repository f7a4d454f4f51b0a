package lib

import (
	"cmp"

	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/ir"
)

// Intel's block functions move a word for each lane and component. In a buffer the
// components are a sub-group apart. In an image they are a row apart, and the words are
// its bytes as they are.

// BlockElem returns the kind of a block function's words.
func (id Identity) BlockElem() types.Kind { return cmp.Or(id.Elem, types.UInt) }

func (s *site) wordSize() int64 { return int64(s.kind.Size()) }

func blockRead(s *site) Value {
	b, out := s.B, make(Value, s.Lanes)
	for i := range out {
		if s.Params[0].Kind != types.Image {
			out[i] = b.LoadIn(natural(s.kind), Types[s.kind], Cells[s.kind], s.blockWord(i), 0)
			continue
		}
		// Beyond an edge, the word at that edge stands in.
		p := s.blockPlace(i)
		clamp := func(x, end *ir.Value, size int64) *ir.Value {
			return b.Imm(ir.OpMaxS, b.Op(ir.OpMinS, x, b.Imm(ir.OpSub, end, size)), 0)
		}
		x := clamp(p.x, p.width, s.wordSize())
		word := b.Load(Types[s.kind], Cells[s.kind], s.imageByte(x, clamp(p.y, p.height, 1)), 0)
		// One that starts in the last pixels of its row has them first.
		past := b.Op(ir.OpSub, p.x, x)
		skipped := b.Select(b.Imm(ir.OpLtU, past, s.wordSize()), b.Imm(ir.OpMul, past, 8), b.Int(ir.I64, 0))
		out[i] = b.Op(ir.OpShrU, word, b.Recast(skipped, word.Type))
	}
	return out
}

func blockWrite(s *site) Value {
	b := s.B
	for i, word := range s.vector(len(s.args)-1, s.Lanes) {
		if s.Params[0].Kind != types.Image {
			b.StoreIn(natural(s.kind), Cells[s.kind], s.blockWord(i), word, 0)
			continue
		}
		// What falls outside is dropped, which may be part of a word.
		p := s.blockPlace(i)
		room := b.Op(ir.OpSub, p.width, p.x)
		b.If(b.Op(ir.OpAnd, b.Op(ir.OpLtU, p.x, p.width), b.Op(ir.OpLtU, p.y, p.height)), func() {
			at := s.imageByte(p.x, p.y)
			b.IfElse(b.Imm(ir.OpLtS, room, s.wordSize()), func() {
				countUp(b, b.Int(ir.I64, 0), room, b.Int(ir.I64, 1), func(n *ir.Value) {
					rest := b.Op(ir.OpShrU, word, b.Recast(b.Imm(ir.OpMul, n, 8), word.Type))
					b.Store(ir.U8, b.Index(at, n, 1), b.Recast(rest, ir.I32), 0)
				})
			}, func() { b.Store(Cells[s.kind], at, word, 0) })
		})
	}
	return nil
}

// blockWord returns the caller's place for component i in a buffer.
func (s *site) blockWord(i int) ir.Pointer {
	own := s.B.Index(s.pointer(0), s.B.Recast(ownLane(s), ir.I64), s.wordSize())
	return s.B.Advance(own, int64(i*s.SubGroupSize)*s.wordSize())
}

// A blockPlace is a place in an image, and the image's size: in bytes and rows, as I64s.
type blockPlace struct{ x, y, width, height *ir.Value }

// blockPlace returns the caller's place for component i in an image.
func (s *site) blockPlace(i int) blockPlace {
	b := s.B
	coordinate := func(d int) *ir.Value { return b.Convert(ir.OpSExt, ir.I64, s.lane(1, d)) }
	return blockPlace{
		x:      b.Op(ir.OpAdd, coordinate(0), b.Imm(ir.OpMul, b.Recast(ownLane(s), ir.I64), s.wordSize())),
		y:      b.Imm(ir.OpAdd, coordinate(1), int64(i)),
		width:  b.Op(ir.OpMul, s.imageField(ir.ImageWidth), s.imageField(ir.ImagePixelSize)),
		height: s.imageField(ir.ImageHeight),
	}
}

func (s *site) imageField(f ir.ImageField) *ir.Value {
	return s.B.Emit(ir.OpImageInfo, ir.I64, uint64(f), s.args[0][0])
}

func (s *site) imageByte(x, y *ir.Value) ir.Pointer {
	return ir.Pointer{Region: s.args[0][0], Offset: s.B.Op(ir.OpAdd, s.B.Op(ir.OpMul, y, s.imageField(ir.ImageRowPitch)), x)}
}
