package lib

import "github.com/cleat-go/cleat/internal/ir"

// A ballot is a uint4 with a bit for each lane. Here it is worked on as one integer,
// which is no wider than the sub-group needs.

func (s *site) ballotType() ir.Type {
	if s.SubGroupSize > 32 {
		return ir.I64
	}
	return ir.I32
}

// allLanes returns the ballot of a full sub-group.
func (s *site) allLanes() *ir.Value {
	return s.B.Func.Const(s.ballotType(), ^uint64(0)>>(64-s.SubGroupSize))
}

// asBallot returns the uint4 that has the given bits.
func (s *site) asBallot(bits *ir.Value) Value {
	b, zero := s.B, s.B.Int(ir.I32, 0)
	out := Value{b.Recast(bits, ir.I32), zero, zero, zero}
	if s.ballotType().Wide() {
		out[1] = b.Recast(b.Imm(ir.OpShrU, bits, 32), ir.I32)
	}
	return out
}

// ballotBits returns the bits of the first argument that stand for lanes.
func (s *site) ballotBits() *ir.Value {
	b, t := s.B, s.ballotType()
	bits := b.Recast(s.lane(0, 0), t)
	if t.Wide() {
		bits = b.Op(ir.OpOr, bits, b.Imm(ir.OpShl, b.Recast(s.lane(0, 1), t), 32))
	}
	return b.Op(ir.OpAnd, bits, s.allLanes())
}

func ballot(s *site) Value { return s.asBallot(s.B.Ballot(s.B.Imm(ir.OpNe, s.args[0][0], 0))) }

// A laneMask is the set of lanes that stand in some relation to the caller's.
type laneMask struct{ below, own, above bool }

func (m laneMask) emit(s *site) Value { return s.asBallot(m.bits(s)) }

func (m laneMask) bits(s *site) *ir.Value {
	b, t := s.B, s.ballotType()
	own := b.Op(ir.OpShl, b.Int(t, 1), b.Recast(ownLane(s), t))
	below, bits := b.Imm(ir.OpSub, own, 1), b.Int(t, 0)
	if m.below {
		bits = below
	}
	if m.above {
		bits = b.Op(ir.OpXor, b.Op(ir.OpOr, below, own), s.allLanes())
	}
	if m.own {
		bits = b.Op(ir.OpOr, bits, own)
	}
	return bits
}

func (s *site) ballotBit(lane *ir.Value) *ir.Value {
	return s.B.Imm(ir.OpAnd, s.B.Op(ir.OpShrU, s.ballotBits(), s.B.Recast(lane, s.ballotType())), 1)
}

func ownBit(s *site) *ir.Value    { return s.ballotBit(ownLane(s)) }
func namedBit(s *site) *ir.Value  { return s.ballotBit(namedLane(s)) }
func lowestBit(s *site) *ir.Value { return s.B.Unary(ir.OpCtz, s.ballotBits()) }

func highestBit(s *site) *ir.Value {
	bits := s.ballotBits()
	return s.B.Op(ir.OpSub, s.B.Int(bits.Type, int64(bits.Type.Bits()-1)), s.B.Unary(ir.OpClz, bits))
}

func countBits(s *site) *ir.Value {
	bits := s.ballotBits()
	if s.Scan != Reduce {
		bits = s.B.Op(ir.OpAnd, bits, laneMask{below: true, own: s.Scan == Inclusive}.bits(s))
	}
	return s.B.Unary(ir.OpPopcount, bits)
}
