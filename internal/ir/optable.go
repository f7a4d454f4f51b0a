package ir

import (
	"math"
	"math/bits"
)

// Kind is a set of properties of ops; see [Op.Is].
type Kind uint32

// The properties.
const (
	Wrapping    Kind = 1 << iota // a sum, difference or product, whose low bits need only the arguments' low bits
	HighProduct                  // the high half of a product
	Division                     // a quotient or remainder of integers
	Logic                        // and, or, xor
	Shift                        // or a rotation
	Minimum                      // of integers
	Maximum                      //
	Floating                     // arithmetic on floats
	Equality                     // of integers or regions, or its opposite
	Order                        // of integers
	FloatTest                    // any comparison of floats
	LaneTest                     // of any lane, or of all
	Extension                    // from 32 to 64 bits
	GridQuery                    // an id, size or offset in one dimension
	RegionQuery                  // about a region or an address
	Access                       // a checked one: the first two arguments are a region and an offset
	Direct                       // an access to an address of the machine
	Collective                   // the items of a sub-group meet in it
	Natural                      // it reads its arguments as unsigned
	conversion
	pure
	commutes
	droppable // it is not pure, but does nothing besides giving its result

	Extreme    = Minimum | Maximum
	IntTest    = Equality | Order
	Comparison = IntTest | FloatTest
	Conversion = Extension | conversion
	symmetric  = pure | commutes
)

const variadic = -1

// opInfo describes an op once, for the printer, the verifier, the constant
// folder and the interpreter. The types that it takes are in [typeRule].
type opInfo struct {
	name string
	args int
	kind Kind
	eval evaluator
}

// kinds repeats a column of ops with a place for every byte, so that the many
// inlined calls of [Op.Is] check no index.
var kinds = func() (column [256]Kind) {
	for op := range ops {
		column[op] = ops[op].kind
	}
	return column
}()

var ops = [NumOps]opInfo{
	OpInvalid: {"invalid", 0, 0, nil},
	OpConst:   {"const", 0, pure, nil},
	OpPhi:     {"phi", variadic, droppable, nil},
	OpGet:     {"get", 0, droppable, nil},
	OpSet:     {"set", 1, 0, nil},
	OpExtract: {"extract", 1, pure, nil},
	OpSelect:  {"select", 3, pure, always(func(c, x, y uint64) uint64 { return x&-c | y&^-c })},

	OpAdd:      {"add", 2, symmetric | Wrapping, unsigned(func(x, y uint64) uint64 { return x + y })},
	OpSub:      {"sub", 2, pure | Wrapping, unsigned(func(x, y uint64) uint64 { return x - y })},
	OpMul:      {"mul", 2, symmetric | Wrapping, unsigned(func(x, y uint64) uint64 { return x * y })},
	OpMulHiS:   {"mulhis", 2, symmetric | HighProduct, byWidth(mulHiS32, mulHiS64)},
	OpMulHiU:   {"mulhiu", 2, symmetric | HighProduct | Natural, byWidth(mulHiU32, mulHiU64)},
	OpDivS:     {"divs", 2, pure | Division, signed(quotient[int64])},
	OpDivU:     {"divu", 2, pure | Division | Natural, unsigned(quotient[uint64])},
	OpRemS:     {"rems", 2, pure | Division, signed(remainder[int64])},
	OpRemU:     {"remu", 2, pure | Division | Natural, unsigned(remainder[uint64])},
	OpAnd:      {"and", 2, symmetric | Logic, always(func(x, y, _ uint64) uint64 { return x & y })},
	OpOr:       {"or", 2, symmetric | Logic, always(func(x, y, _ uint64) uint64 { return x | y })},
	OpXor:      {"xor", 2, symmetric | Logic, always(func(x, y, _ uint64) uint64 { return x ^ y })},
	OpShl:      {"shl", 2, pure | Shift, byWidth(shl32, func(x, y, _ uint64) uint64 { return x << (y & 63) })},
	OpShrS:     {"shrs", 2, pure | Shift, byWidth(shrS32, func(x, y, _ uint64) uint64 { return uint64(int64(x) >> (y & 63)) })},
	OpShrU:     {"shru", 2, pure | Shift | Natural, byWidth(shrU32, func(x, y, _ uint64) uint64 { return x >> (y & 63) })},
	OpRotl:     {"rotl", 2, pure | Shift, byWidth(rotl32, func(x, y, _ uint64) uint64 { return bits.RotateLeft64(x, int(y&63)) })},
	OpMinS:     {"mins", 2, symmetric | Minimum, signed(func(x, y int64) int64 { return min(x, y) })},
	OpMinU:     {"minu", 2, symmetric | Minimum | Natural, always(func(x, y, _ uint64) uint64 { return min(x, y) })},
	OpMaxS:     {"maxs", 2, symmetric | Maximum, signed(func(x, y int64) int64 { return max(x, y) })},
	OpMaxU:     {"maxu", 2, symmetric | Maximum | Natural, always(func(x, y, _ uint64) uint64 { return max(x, y) })},
	OpAbs:      {"abs", 1, pure, signed(func(x, _ int64) int64 { return max(x, -x) })},
	OpClz:      {"clz", 1, pure, byWidth(count(bits.LeadingZeros32), count(bits.LeadingZeros64))},
	OpCtz:      {"ctz", 1, pure, byWidth(count(bits.TrailingZeros32), count(bits.TrailingZeros64))},
	OpPopcount: {"popcount", 1, pure, always(count(bits.OnesCount64))},

	OpFAdd:   {"fadd", 2, symmetric | Floating, floating(func(x, y float64) float64 { return x + y })},
	OpFSub:   {"fsub", 2, pure | Floating, floating(func(x, y float64) float64 { return x - y })},
	OpFMul:   {"fmul", 2, symmetric | Floating, floating(func(x, y float64) float64 { return x * y })},
	OpFDiv:   {"fdiv", 2, pure | Floating, floating(func(x, y float64) float64 { return x / y })},
	OpFMA:    {"fma", 3, symmetric | Floating, byWidth(fma32, fma64)},
	OpFMin:   {"fmin", 2, pure | Floating, choose(func(x, y float64) bool { return x < y })},
	OpFMax:   {"fmax", 2, pure | Floating, choose(func(x, y float64) bool { return x > y })},
	OpFNeg:   {"fneg", 1, pure | Floating, byWidth(flip(1<<31), flip(1<<63))},
	OpFAbs:   {"fabs", 1, pure | Floating, byWidth(keep(1<<31-1), keep(1<<63-1))},
	OpSqrt:   {"sqrt", 1, pure | Floating, rounding(math.Sqrt)},
	OpRSqrt:  {"rsqrt", 1, pure | Floating, rounding(rsqrt)},
	OpFloor:  {"floor", 1, pure | Floating, rounding(math.Floor)},
	OpCeil:   {"ceil", 1, pure | Floating, rounding(math.Ceil)},
	OpFTrunc: {"ftrunc", 1, pure | Floating, rounding(math.Trunc)},
	OpRint:   {"rint", 1, pure | Floating, rounding(math.RoundToEven)},
	OpMath:   {"math", variadic, pure, nil},

	OpEq:  {"eq", 2, symmetric | Equality, always(func(x, y, _ uint64) uint64 { return bit(x == y) })},
	OpNe:  {"ne", 2, symmetric | Equality, always(func(x, y, _ uint64) uint64 { return bit(x != y) })},
	OpLtS: {"lts", 2, pure | Order, signed(func(x, y int64) int64 { return int64(bit(x < y)) })},
	OpLeS: {"les", 2, pure | Order, signed(func(x, y int64) int64 { return int64(bit(x <= y)) })},
	OpLtU: {"ltu", 2, pure | Order | Natural, always(func(x, y, _ uint64) uint64 { return bit(x < y) })},
	OpLeU: {"leu", 2, pure | Order | Natural, always(func(x, y, _ uint64) uint64 { return bit(x <= y) })},
	OpFEq: {"feq", 2, symmetric | FloatTest, ordering(func(x, y float64) bool { return x == y })},
	OpFNe: {"fne", 2, symmetric | FloatTest, ordering(func(x, y float64) bool { return x != y })},
	OpFLt: {"flt", 2, pure | FloatTest, ordering(func(x, y float64) bool { return x < y })},
	OpFLe: {"fle", 2, pure | FloatTest, ordering(func(x, y float64) bool { return x <= y })},

	OpSExt:     {"sext", 1, pure | Extension, always(func(x, _, _ uint64) uint64 { return uint64(int32(x)) })},
	OpZExt:     {"zext", 1, pure | Extension | Natural, always(keep(math.MaxUint32))},
	OpTrunc:    {"trunc", 1, pure | conversion, always(keep(math.MaxUint32))},
	OpFToS:     {"ftos", 1, pure | conversion, toInteger(false)},
	OpFToU:     {"ftou", 1, pure | conversion, toInteger(true)},
	OpSToF:     {"stof", 1, pure | conversion, signedToFloat},
	OpUToF:     {"utof", 1, pure | conversion, unsignedToFloat},
	OpFExt:     {"fext", 1, pure | conversion, always(func(x, _, _ uint64) uint64 { return b64(float64(f32(x))) })},
	OpFNarrow:  {"fnarrow", 1, pure | conversion, always(func(x, _, _ uint64) uint64 { return b32(float32(f64(x))) })},
	OpBitcast:  {"bitcast", 1, pure | conversion, always(keep(math.MaxUint64))},
	OpFromHalf: {"fromhalf", 1, pure | conversion, always(fromHalf)},
	OpToHalf:   {"tohalf", 1, pure | conversion, always(toHalf)},

	OpPacked: {"packed", 2, pure, nil}, // its evaluator depends on its Aux

	OpArg:          {"arg", 0, pure, nil},
	OpWorkDim:      {"workdim", 0, pure, nil},
	OpGlobalID:     {"globalid", 0, pure | GridQuery, nil},
	OpLocalID:      {"localid", 0, pure | GridQuery, nil},
	OpGroupID:      {"groupid", 0, pure | GridQuery, nil},
	OpGlobalSize:   {"globalsize", 0, pure | GridQuery, nil},
	OpLocalSize:    {"localsize", 0, pure | GridQuery, nil},
	OpEnqueuedSize: {"enqueuedsize", 0, pure | GridQuery, nil},
	OpNumGroups:    {"numgroups", 0, pure | GridQuery, nil},
	OpGlobalOffset: {"globaloffset", 0, pure | GridQuery, nil},
	OpLocalIndex:   {"localindex", 0, pure | GridQuery, nil},

	OpAddress:     {"address", 2, pure | RegionQuery, nil},
	OpRegionOf:    {"regionof", 1, pure | RegionQuery, nil},
	OpOffsetOf:    {"offsetof", 1, pure | RegionQuery, always(offsetOf)},
	OpRegionLen:   {"regionlen", 1, pure | RegionQuery, nil},
	OpRegionSpace: {"regionspace", 1, pure | RegionQuery, nil},
	OpImageInfo:   {"imageinfo", 1, pure | RegionQuery, nil},

	OpLoad:       {"load", 2, Access, nil},
	OpStore:      {"store", 3, Access, nil},
	OpAtomic:     {"atomic", variadic, Access, nil},
	OpFence:      {"fence", 0, 0, nil},
	OpBarrier:    {"barrier", 0, 0, nil},
	OpCheck:      {"check", variadic, 0, nil},
	OpCall:       {"call", variadic, 0, nil},
	OpResult:     {"result", 0, droppable, nil},
	OpParam:      {"param", 0, 0, nil},
	OpReturn:     {"give", variadic, 0, nil},
	OpImageRead:  {"imageread", variadic, 0, nil},
	OpImageWrite: {"imagewrite", variadic, 0, nil},

	OpBallot:  {"ballot", 1, Collective, nil},
	OpShuffle: {"shuffle", 2, Collective, nil},
	OpCombine: {"combine", 2, Collective, nil},
	OpMeet:    {"meet", 0, Collective, nil},

	OpUndef:      {"undef", 0, pure, nil},
	OpLeave:      {"leave", 1, droppable, nil},
	OpItem:       {"item", 0, pure, nil},
	OpRestore:    {"restore", 0, droppable, nil},
	OpKeep:       {"keep", 1, 0, nil},
	OpAcross:     {"across", 1, droppable, nil},
	OpSplat:      {"splat", 1, pure, nil},
	OpRamp:       {"ramp", 0, pure, nil},
	OpAny:        {"any", 1, pure | LaneTest, nil},
	OpAll:        {"all", 1, pure | LaneTest, nil},
	OpMaskBits:   {"maskbits", 1, pure, nil},
	OpFrame:      {"frame", 0, pure, nil},
	OpField:      {"field", 0, pure, nil},
	OpRead:       {"read", 1, Direct, nil},
	OpWrite:      {"write", variadic, Direct, nil},
	OpUpdate:     {"update", variadic, Direct, nil},
	OpGather:     {"gather", 3, Direct | droppable, nil},
	OpPermute:    {"permute", 2, Direct | droppable, nil},
	OpReadRows:   {"readrows", variadic, Direct | droppable, nil},
	OpWriteRows:  {"writerows", variadic, Direct, nil},
	OpWiden:      {"widen", 1, pure, nil},
	OpShorten:    {"shorten", 1, pure, nil},
	OpReadRuns:   {"readruns", variadic, Direct | droppable, nil},
	OpWriteRuns:  {"writeruns", variadic, Direct, nil},
	OpSwizzle:    {"swizzle", 2, pure, nil},
	OpRSqrtGuess: {"rsqrtguess", 1, pure, rounding(rsqrt)},
}
