package lib

import (
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/ir"
)

//go:generate go run ./gen

// A row describes one operation. Its key in the table becomes a constant of type
// [Op] by go generate.
type row struct {
	names      string // see names.go
	signatures string // see signature.go
	traits     traits
	emitter    emitter // writes the IR; see emit.go
}

// traits say for which generic types an operation is overloaded.
type traits uint64

// The kinds of component.
const (
	concrete traits = 0 // the signature has no generic type
	narrow   traits = 1<<types.Char | 1<<types.UChar | 1<<types.Short | 1<<types.UShort
	ints32   traits = 1<<types.Int | 1<<types.UInt
	signed   traits = 1<<types.Char | 1<<types.Short | 1<<types.Int | 1<<types.Long
	single   traits = 1 << types.Float
	double   traits = 1 << types.Double
	words           = ints32 | 1<<types.Long | 1<<types.ULong
	integers        = narrow | words
	floats          = 1<<types.Half | single | double
	numbers         = integers | floats
)

// The numbers of components: lane<<n stands for n. A row that names none has all.
const (
	lane        traits = 1 << 32
	anyLength          = upToFour | powersOfTwo
	upToFour           = lane<<1 | lane<<2 | threeOrFour
	threeOrFour        = lane<<3 | lane<<4
	powersOfTwo        = lane<<2 | lane<<4 | lane<<8 | lane<<16
	collectable        = numbers | lane<<1
)

// The traits that are not about overloads.
const (
	typed    traits = 1 << 63 // see [Func.DependsOnTypes]
	alone    traits = 1 << 62 // though its name has a scope, it needs no other work-item
	anyItems traits = 1 << 61 // not all of its scope need call it, under any name
)

// The parts that names share.
const (
	anInteger = "{char,uchar,short,ushort,int,uint,long,ulong}"
	lanes     = "{,2,3,4,8,16}"
	rounded   = "{,_rte,_rtz,_rtp,_rtn}"
	relaxable = "{,half_,native_}"
	group     = "{work_group,sub_group}_"
	scans     = "{reduce,scan_inclusive,scan_exclusive}_"
	partial   = " {sub_group}_{non_uniform_reduce,non_uniform_scan_inclusive,non_uniform_scan_exclusive,clustered_reduce}_"
	intels    = "intel_{sub_group}_" + scans
	blocks    = "{_uc,_us,_ui,_ul,}{,2,4,8}"
	explicit  = "{,_explicit}"
	packed    = "_4x8packed_{uu_uint,ss_int,us_int,su_int}"
)

// table is static data: an emitter here is a conversion or a literal, never a call,
// which would add code to every program that imports the compiler.
var table = [NumOps]row{
	// Work-items.
	GlobalID:          {"get_global_id", "ulong uint", concrete, inDimension{ir.OpGlobalID, 0}},
	LocalID:           {"get_local_id", "ulong uint", concrete, inDimension{ir.OpLocalID, 0}},
	GroupID:           {"get_group_id", "ulong uint", concrete, inDimension{ir.OpGroupID, 0}},
	GlobalOffset:      {"get_global_offset", "ulong uint", concrete, inDimension{ir.OpGlobalOffset, 0}},
	GlobalSize:        {"get_global_size", "ulong uint", concrete, inDimension{ir.OpGlobalSize, 1}},
	LocalSize:         {"get_local_size", "ulong uint", concrete, inDimension{ir.OpLocalSize, 1}},
	EnqueuedLocalSize: {"get_enqueued_local_size", "ulong uint", concrete, inDimension{ir.OpEnqueuedSize, 1}},
	NumGroups:         {"get_num_groups", "ulong uint", concrete, inDimension{ir.OpNumGroups, 1}},
	WorkDim:           {"get_work_dim", "uint", concrete, query(workDim)},
	LocalLinearID:     {"get_local_linear_id", "ulong", concrete, query(localLinearID)},
	GlobalLinearID:    {"get_global_linear_id", "ulong", concrete, query(globalLinearID)},

	// A work-item's place in its sub-group.
	SubGroupSize:         {"get_{sub_group}_size", "uint", alone, subGroupQuery(subGroupSize)},
	MaxSubGroupSize:      {"get_max_{sub_group}_size", "uint", alone, subGroupQuery(maxSubGroupSize)},
	SubGroupLocalID:      {"get_{sub_group}_local_id", "uint", alone, subGroupQuery(ownLane)},
	SubGroupID:           {"get_{sub_group}_id", "uint", alone, subGroupQuery(subGroupID)},
	NumSubGroups:         {"get_num_{sub_group}s", "uint", alone, subGroupsIn(ir.OpLocalSize)},
	EnqueuedNumSubGroups: {"get_enqueued_num_{sub_group}s", "uint", alone, subGroupsIn(ir.OpEnqueuedSize)},
	EqualMask:            {"get_{sub_group}_eq_mask", "uint4", alone, laneMask{own: true}},
	AtLeastMask:          {"get_{sub_group}_ge_mask", "uint4", alone, laneMask{own: true, above: true}},
	AboveMask:            {"get_{sub_group}_gt_mask", "uint4", alone, laneMask{above: true}},
	AtMostMask:           {"get_{sub_group}_le_mask", "uint4", alone, laneMask{below: true, own: true}},
	BelowMask:            {"get_{sub_group}_lt_mask", "uint4", alone, laneMask{below: true}},

	// Barriers and fences.
	Barrier:       {"barrier", "void uint", concrete, whole(barrier)},
	GroupBarrier:  {group + "barrier", "void uint | int", concrete, whole(barrier)},
	MemFence:      {"mem_fence", "void uint", concrete, fence(ir.AcqRel)},
	ReadMemFence:  {"read_mem_fence", "void uint", concrete, fence(ir.Acquire)},
	WriteMemFence: {"write_mem_fence", "void uint", concrete, fence(ir.Release)},
	WorkItemFence: {"atomic_work_item_fence", "void uint int int", concrete, whole(workItemFence)},

	// Groups.
	GroupAdd:    {intels + "add " + group + scans + "add" + partial + "add", "T T", collectable, fold{ir.OpAdd, ir.OpAdd, ir.OpFAdd}},
	GroupMin:    {intels + "min " + group + scans + "min" + partial + "min", "T T", collectable, least},
	GroupMax:    {intels + "max " + group + scans + "max" + partial + "max", "T T", collectable, greatest},
	GroupMul:    {partial + "mul", "T T", collectable, fold{ir.OpMul, ir.OpMul, ir.OpFMul}},
	GroupAnd:    {partial + "and", "T T", collectable &^ floats, both},
	GroupOr:     {partial + "or", "T T", collectable &^ floats, either},
	GroupXor:    {partial + "xor", "T T", collectable &^ floats, parity},
	GroupBoth:   {partial + "logical_and", "int int", concrete, vote(both)},
	GroupEither: {partial + "logical_or", "int int", concrete, vote(either)},
	GroupParity: {partial + "logical_xor", "int int", concrete, vote(parity)},
	GroupAll:    {group + "all {sub_group}_{non_uniform_}all", "int int", concrete, vote(both)},
	GroupAny:    {group + "any {sub_group}_{non_uniform_}any", "int int", concrete, vote(either)},
	AllEqual:    {"{sub_group}_{non_uniform_}all_equal", "int T", collectable, whole(allEqual)},
	Elect:       {"{sub_group}_elect", "int", anyItems, whole(elect)},
	Broadcast:   {"{work_group}_broadcast", "T T ulong | ulong ulong", collectable, whole(broadcast)},

	// Ballots.
	Ballot:        {"{sub_group}_ballot", "uint4 int", anyItems, whole(ballot)},
	BallotOwnBit:  {"{sub_group}_inverse_ballot", "int uint4", alone, subGroupQuery(ownBit)},
	BallotBit:     {"{sub_group}_ballot_bit_extract", "int uint4 uint", alone, subGroupQuery(namedBit)},
	BallotCount:   {"{sub_group}_ballot_{bit_count,inclusive_scan,exclusive_scan}", "uint uint4", alone, subGroupQuery(countBits)},
	BallotLowest:  {"{sub_group}_ballot_find_lsb", "uint uint4", alone, subGroupQuery(lowestBit)},
	BallotHighest: {"{sub_group}_ballot_find_msb", "uint uint4", alone, subGroupQuery(highestBit)},

	// Values from other lanes of a sub-group.
	SubGroupBroadcast: {"intel_{sub_group}_broadcast {sub_group}_{,non_uniform_}broadcast", "T T uint", numbers, source(namedLane)},
	BroadcastFirst:    {"{sub_group}_broadcast_first", "T T", collectable | anyItems, source(firstLane)},
	LaneShuffle:       {"{sub_group}_shuffle", "T T uint", collectable | anyItems, source(namedLane)},
	LaneShuffleXor:    {"{sub_group}_shuffle_xor", "T T uint", collectable | anyItems, source(xorLane)},
	LaneShuffleUp:     {"{sub_group}_shuffle_up", "T T uint", collectable | anyItems, source(lowerLane)},
	LaneShuffleDown:   {"{sub_group}_shuffle_down", "T T uint", collectable | anyItems, source(upperLane)},
	LaneRotate:        {"{sub_group}_{,clustered_}rotate", "T T int", collectable | anyItems, source(rotatedLane)},
	IntelShuffle:      {"intel_{sub_group}_shuffle", "T T uint", numbers | anyItems, source(namedLane)},
	IntelShuffleXor:   {"intel_{sub_group}_shuffle_xor", "T T uint", numbers | anyItems, source(xorLane)},
	IntelShuffleUp:    {"intel_{sub_group}_shuffle_up", "T T T uint", numbers | anyItems, window{lowerLane, 1}},
	IntelShuffleDown:  {"intel_{sub_group}_shuffle_down", "T T T uint", numbers | anyItems, window{upperLane, 0}},
	BlockRead:         {"intel_{sub_group}_block_read" + blocks + " intel_{sub_group}_block_read{_uc,_us}{16}", "V &S; V @source int2", integers, whole(blockRead)},
	BlockWrite:        {"intel_{sub_group}_block_write" + blocks + " intel_{sub_group}_block_write{_uc,_us}{16}", "void *S V; void @target int2 V", integers, whole(blockWrite)},

	// Integers.
	Abs:      {"abs", "U T", integers, lanewise(abs)},
	AbsDiff:  {"abs_diff", "U T T", integers, lanewise(absDiff)},
	AddSat:   {"add_sat", "T T T", integers | typed, lanewise(addSat)},
	SubSat:   {"sub_sat", "T T T", integers | typed, lanewise(subSat)},
	MadSat:   {"mad_sat", "T T T T", integers | typed, lanewise(madSat)},
	Hadd:     {"hadd", "T T T", integers, lanewise(hadd)},
	Rhadd:    {"rhadd", "T T T", integers, lanewise(rhadd)},
	MulHi:    {"mul_hi", "T T T", integers | typed, lanewise(mulHi)},
	MadHi:    {"mad_hi", "T T T T", integers | typed, lanewise(madHi)},
	Rotate:   {"rotate", "T T T", integers | typed, lanewise(rotate)},
	Popcount: {"popcount", "T T", integers | typed, lanewise(popcount)},
	Clz:      {"clz", "T T", integers | typed, lanewise(clz)},
	Ctz:      {"ctz", "T T", integers | typed, lanewise(ctz)},
	Upsample: {"upsample", "W T U", narrow | ints32 | typed, lanewise(upsample)},
	Mul24:    {"mul24", "T T T", ints32, lanewise(mul24)},
	Mad24:    {"mad24", "T T T T", ints32, lanewise(mad24)},

	// Dot products of bytes. Dot has some too.
	DotAccSat:       {"dot_acc_sat", "uint uchar4 uchar4 uint; int char4 char4 int; int uchar4 char4 int; int char4 uchar4 int", concrete | typed, whole(integerDot)},
	PackedDot:       {"dot" + packed, "D uint uint", concrete, whole(integerDot)},
	PackedDotAccSat: {"dot_acc_sat" + packed, "D uint uint D", concrete, whole(integerDot)},

	// Common functions.
	Min:        {"min", "T T T", numbers, byKind{lesser, binary(gen.Min)}},
	Max:        {"max", "T T T", numbers, byKind{greater, binary(gen.Max)}},
	Clamp:      {"clamp", "T T T T", numbers, byKind{clamp, ternary(gen.Clamp)}},
	Degrees:    {"degrees", "T T", floats, unary(gen.Degrees)},
	Radians:    {"radians", "T T", floats, unary(gen.Radians)},
	Sign:       {"sign", "T T", floats, unary(gen.Sign)},
	Step:       {"step", "T T T", floats, binary(gen.Step)},
	Mix:        {"mix", "T T T T", floats, ternary(gen.Mix)},
	Smoothstep: {"smoothstep", "T T T T", floats, ternary(gen.Smoothstep)},

	// Geometry.
	Dot:           {"dot", "S T T; uint uchar4 uchar4; int char4 char4; int uchar4 char4; int char4 uchar4", floats | upToFour, whole(anyDot)},
	Cross:         {"cross", "T T T", floats | threeOrFour, geometric(gen.Cross)},
	Length:        {"length", "S T", floats | upToFour, norm(gen.Length)},
	Distance:      {"distance", "S T T", floats | upToFour, norm(gen.Length)},
	Normalize:     {"normalize", "T T", floats | upToFour, direction(gen.Normalize)},
	FastLength:    {"fast_length", "S T", single | upToFour, norm(gen.FastLength)},
	FastDistance:  {"fast_distance", "S T T", single | upToFour, norm(gen.FastLength)},
	FastNormalize: {"fast_normalize", "T T", single | upToFour, direction(gen.FastNormalize)},

	// Math.
	Fabs:      {"fabs", "T T", floats, direct(ir.OpFAbs)},
	Floor:     {"floor", "T T", floats, direct(ir.OpFloor)},
	Ceil:      {"ceil", "T T", floats, direct(ir.OpCeil)},
	Trunc:     {"trunc", "T T", floats, direct(ir.OpFTrunc)},
	Rint:      {"rint", "T T", floats, direct(ir.OpRint)},
	Sqrt:      {relaxable + "sqrt", "T T", floats, function(ir.Sqrt)},
	Rsqrt:     {relaxable + "rsqrt", "T T", floats, function(ir.Rsqrt)},
	Divide:    {"{half_,native_}divide", "T T T", single, function(ir.Divide)},
	Recip:     {"{half_,native_}recip", "T T", single, lanewise(recip)},
	Exp:       {relaxable + "exp", "T T", floats, function(ir.Exp)},
	Exp2:      {relaxable + "exp2", "T T", floats, function(ir.Exp2)},
	Exp10:     {relaxable + "exp10", "T T", floats, function(ir.Exp10)},
	Expm1:     {"expm1", "T T", floats, function(ir.Expm1)},
	Log:       {relaxable + "log", "T T", floats, function(ir.Log)},
	Log2:      {relaxable + "log2", "T T", floats, function(ir.Log2)},
	Log10:     {relaxable + "log10", "T T", floats, function(ir.Log10)},
	Log1p:     {"log1p", "T T", floats, function(ir.Log1p)},
	Sin:       {relaxable + "sin", "T T", floats, function(ir.Sin)},
	Cos:       {relaxable + "cos", "T T", floats, function(ir.Cos)},
	Tan:       {relaxable + "tan", "T T", floats, function(ir.Tan)},
	Sinpi:     {"sinpi", "T T", floats, function(ir.Sinpi)},
	Cospi:     {"cospi", "T T", floats, function(ir.Cospi)},
	Tanpi:     {"tanpi", "T T", floats, function(ir.Tanpi)},
	Asin:      {"asin", "T T", floats, function(ir.Asin)},
	Acos:      {"acos", "T T", floats, function(ir.Acos)},
	Atan:      {"atan", "T T", floats, function(ir.Atan)},
	Asinpi:    {"asinpi", "T T", floats, function(ir.Asinpi)},
	Acospi:    {"acospi", "T T", floats, function(ir.Acospi)},
	Atanpi:    {"atanpi", "T T", floats, function(ir.Atanpi)},
	Sinh:      {"sinh", "T T", floats, function(ir.Sinh)},
	Cosh:      {"cosh", "T T", floats, function(ir.Cosh)},
	Tanh:      {"tanh", "T T", floats, function(ir.Tanh)},
	Asinh:     {"asinh", "T T", floats, function(ir.Asinh)},
	Acosh:     {"acosh", "T T", floats, function(ir.Acosh)},
	Atanh:     {"atanh", "T T", floats, function(ir.Atanh)},
	Erf:       {"erf", "T T", floats, function(ir.Erf)},
	Erfc:      {"erfc", "T T", floats, function(ir.Erfc)},
	Tgamma:    {"tgamma", "T T", floats, function(ir.Tgamma)},
	Lgamma:    {"lgamma", "T T", floats, function(ir.Lgamma)},
	Cbrt:      {"cbrt", "T T", floats, function(ir.Cbrt)},
	Round:     {"round", "T T", floats, unary(gen.Round)},
	Logb:      {"logb", "T T", floats, unary(gen.Logb)},
	Pow:       {"pow", "T T T", floats, function(ir.Pow)},
	Powr:      {relaxable + "powr", "T T T", floats, function(ir.Powr)},
	Atan2:     {"atan2", "T T T", floats, function(ir.Atan2)},
	Atan2pi:   {"atan2pi", "T T T", floats, function(ir.Atan2pi)},
	Hypot:     {"hypot", "T T T", floats, function(ir.Hypot)},
	Fmin:      {"fmin", "T T T", floats, binary(gen.Fmin)},
	Fmax:      {"fmax", "T T T", floats, binary(gen.Fmax)},
	Minmag:    {"minmag", "T T T", floats, binary(gen.Minmag)},
	Maxmag:    {"maxmag", "T T T", floats, binary(gen.Maxmag)},
	Fmod:      {"fmod", "T T T", floats, function(ir.Fmod)},
	Remainder: {"remainder", "T T T", floats, function(ir.Remainder)},
	Fdim:      {"fdim", "T T T", floats, binary(gen.Fdim)},
	Copysign:  {"copysign", "T T T", floats, binary(gen.Copysign)},
	Pown:      {"pown", "T T I", floats, function(ir.Pown)},
	Rootn:     {"rootn", "T T I", floats, function(ir.Rootn)},
	Ldexp:     {"ldexp", "T T I", floats, binary(gen.Ldexp)},
	Ilogb:     {"ilogb", "I T", floats, unary(gen.Ilogb)},
	Mad:       {"mad", "T T T T", floats, direct(ir.OpFMA)},
	Fma:       {"fma", "T T T T", floats, lanewise(fma)},
	Nextafter: {"nextafter", "T T T", floats | typed, lanewise(nextafter)},
	Nan:       {"nan", "T U", floats | typed, lanewise(nan)},

	// Math with a second result.
	Frexp:   {"frexp", "T T *I", floats, twoResults(frexp)},
	LgammaR: {"lgamma_r", "T T *I", floats, twoResults(lgammaR)},
	Modf:    {"modf", "T T *T", floats, twoResults(modf)},
	Sincos:  {"sincos", "T T *T", floats, twoResults(sincos)},
	Fract:   {"fract", "T T *T", floats, twoResults(fract)},
	Remquo:  {"remquo", "T T T *I", floats, twoResults(remquo)},

	// Relations.
	IsEqual:        {"isequal", "R T T", floats, compare(ir.OpFEq)},
	IsNotEqual:     {"isnotequal", "R T T", floats, compare(ir.OpFNe)},
	IsLess:         {"isless", "R T T", floats, compare(ir.OpFLt)},
	IsLessEqual:    {"islessequal", "R T T", floats, compare(ir.OpFLe)},
	IsGreater:      {"isgreater", "R T T", floats, predicate(isGreater)},
	IsGreaterEqual: {"isgreaterequal", "R T T", floats, predicate(isGreaterEqual)},
	IsLessGreater:  {"islessgreater", "R T T", floats, predicate(isLessGreater)},
	IsOrdered:      {"isordered", "R T T", floats, predicate(isOrdered)},
	IsUnordered:    {"isunordered", "R T T", floats, predicate(isUnordered)},
	IsNan:          {"isnan", "R T", floats, predicate(isNan)},
	IsInf:          {"isinf", "R T", floats, predicate(isInf)},
	IsFinite:       {"isfinite", "R T", floats, predicate(isFinite)},
	IsNormal:       {"isnormal", "R T", floats, predicate(isNormal)},
	Signbit:        {"signbit", "R T", floats, predicate(signbit)},
	Any:            {"any", "int T", signed | typed, topBits(ir.OpOr)},
	All:            {"all", "int T", signed | typed, topBits(ir.OpAnd)},
	Bitselect:      {"bitselect", "T T T T", numbers | typed, lanewise(bitselect)},
	Select:         {"select", "T T T G; T T T U", numbers, lanewise(selectLane)},
	Shuffle:        {"shuffle", "N T M", numbers | powersOfTwo | typed, whole(shuffle)},
	Shuffle2:       {"shuffle2", "N T T M", numbers | powersOfTwo | typed, whole(shuffle)},

	// Conversions. Only an integer can saturate.
	Conversion: {"convert_" + anInteger + lanes + "{,_sat}" + rounded + " convert_{half,float,double}" + lanes + rounded, "D X", numbers, whole(convertNamed)},

	// Memory.
	Vload:            {"vload{2,3,4,8,16}", "V ulong &S", numbers, whole(vectorLoad)},
	VloadHalf:        {"vload_half" + lanes, "V ulong &half", single, whole(vectorLoad)},
	VloadaHalf:       {"vloada_half" + lanes, "V ulong &half", single, whole(vectorLoad)},
	Vstore:           {"vstore{2,3,4,8,16}", "void V ulong *S", numbers, whole(vectorStore)},
	VstoreHalf:       {"vstore_half" + lanes + rounded, "void V ulong *half", single | double, whole(vectorStore)},
	VstoreaHalf:      {"vstorea_half" + lanes + rounded, "void V ulong *half", single | double, whole(vectorStore)},
	AsyncCopy:        {"async_work_group_copy", "event_t *T &T ulong event_t", numbers, whole(groupCopy)},
	AsyncStridedCopy: {"async_work_group_strided_copy", "event_t *T &T ulong ulong event_t", numbers, whole(groupCopy)},
	WaitGroupEvents:  {"wait_group_events", "void int &event_t", concrete, whole(waitForCopies)},
	Prefetch:         {"prefetch", "void &void ulong", concrete, whole(nothing)},
	ToSpace:          {"to_{global,local,private}", "A &void", concrete, whole(toSpace)},
	GetFence:         {"get_fence", "uint &void", concrete, whole(fenceOf)},

	// Atomics that OpenCL C 1.2 has, and C11's forms of them.
	AtomicAdd:     {"atom{,ic}_add atomic_fetch_add" + explicit, "S *S S", words | single | double, byObject{update{ir.AtomicAdd, ir.AtomicAdd}, floatSum}},
	AtomicSub:     {"atom{,ic}_sub atomic_fetch_sub" + explicit, "S *S S", words | single | double, byObject{whole(atomicSub), floatDifference}},
	AtomicAnd:     {"atom{,ic}_and atomic_fetch_and" + explicit, "S *S S", words, update{ir.AtomicAnd, ir.AtomicAnd}},
	AtomicOr:      {"atom{,ic}_or atomic_fetch_or" + explicit, "S *S S", words, update{ir.AtomicOr, ir.AtomicOr}},
	AtomicXor:     {"atom{,ic}_xor atomic_fetch_xor" + explicit, "S *S S", words, update{ir.AtomicXor, ir.AtomicXor}},
	AtomicMin:     {"atom{,ic}_min atomic_fetch_min" + explicit, "S *S S", words | single | double, byObject{update{ir.AtomicMinS, ir.AtomicMinU}, gen.Fmin}},
	AtomicMax:     {"atom{,ic}_max atomic_fetch_max" + explicit, "S *S S", words | single | double, byObject{update{ir.AtomicMaxS, ir.AtomicMaxU}, gen.Fmax}},
	AtomicInc:     {"atom{,ic}_inc", "S *S", words, updateWith{ir.AtomicAdd, 1}},
	AtomicDec:     {"atom{,ic}_dec", "S *S", words, updateWith{ir.AtomicAdd, -1}},
	AtomicXchg:    {"atom{,ic}_xchg", "S *S S", words | single, update{ir.AtomicXchg, ir.AtomicXchg}},
	AtomicCmpxchg: {"atom{,ic}_cmpxchg", "S *S S S", words, whole(cmpxchg)},

	// C11's other atomics.
	AtomicInit:            {"atomic_init", "void *S S", words | single | double, whole(atomicInit)},
	AtomicLoad:            {"atomic_load" + explicit, "S &S", words | single | double, whole(atomicLoad)},
	AtomicStore:           {"atomic_store" + explicit, "void *S S", words | single | double, update{ir.AtomicXchg, ir.AtomicXchg}},
	AtomicExchange:        {"atomic_exchange" + explicit, "S *S S", words | single | double, update{ir.AtomicXchg, ir.AtomicXchg}},
	AtomicCompareExchange: {"atomic_compare_exchange_{strong,weak}" + explicit, "bool *S *S S", words | single | double, whole(compareExchange)},
	AtomicFlagClear:       {"atomic_flag_clear" + explicit, "void *S", ints32, updateWith{ir.AtomicXchg, 0}},
	AtomicFlagTestAndSet:  {"atomic_flag_test_and_set" + explicit, "bool *S", ints32, whole(testAndSet)},

	// Images.
	ReadImage:      {"read_image{f,h,i,ui}", "C @readable P; C @sampled sampler_t P; C @sampled sampler_t Q", concrete | typed, whole(readImage)},
	WriteImage:     {"write_image{f,h,i,ui}", "void @writable P C", concrete, whole(writeImage)},
	ImageWidth:     {"get_image_width", "int @any", concrete, imageInfo(ir.ImageWidth)},
	ImageHeight:    {"get_image_height", "int @2d; int @3d", concrete, imageInfo(ir.ImageHeight)},
	ImageDepth:     {"get_image_depth", "int @3d", concrete, imageInfo(ir.ImageDepth)},
	ImageArraySize: {"get_image_array_size", "ulong @array", concrete, imageInfo(ir.ImageLayers)},
	ImageOrder:     {"get_image_channel_order", "int @any", concrete, imageInfo(ir.ImageOrder)},
	ImageDataType:  {"get_image_channel_data_type", "int @any", concrete, imageInfo(ir.ImageChannelType)},
	ImageDim:       {"get_image_dim", "int2 @2d; int4 @3d", concrete, whole(imageDim)},

	// Output.
	Printf: {"printf", "int &char | ...", concrete, whole(emitPrintf)},
}
