package spirv

import (
	"github.com/cleat-go/cleat/internal/front/clc/lib"
	"github.com/cleat-go/cleat/internal/spv"
)

// A form writes a call of a built-in function. The atomic and work-item functions
// have their rows in package clenv, and the others here. One that has no row is the
// instruction of OpenCL.std that has its name.
type form interface{ write(s *site) id }

// own is a form that no other family of functions shares.
type own func(s *site) id

func (f own) write(s *site) id { return f(s) }

var computations = [lib.NumOps]form{
	lib.Conversion: own((*site).convertTo),
	lib.Min:        forFloats("fmin_common"),
	lib.Max:        forFloats("fmax_common"),
	lib.Clamp:      forFloats("fclamp"),
	lib.Dot:        own((*site).dot),
	lib.Any:        topBits(spv.OpAny),
	lib.All:        topBits(spv.OpAll),

	lib.DotAccSat:       own((*site).integerDot),
	lib.PackedDot:       own((*site).integerDot),
	lib.PackedDotAccSat: own((*site).integerDot),

	lib.IsEqual:        predicate(spv.OpFOrdEqual),
	lib.IsNotEqual:     predicate(spv.OpFUnordNotEqual),
	lib.IsLess:         predicate(spv.OpFOrdLessThan),
	lib.IsLessEqual:    predicate(spv.OpFOrdLessThanEqual),
	lib.IsGreater:      predicate(spv.OpFOrdGreaterThan),
	lib.IsGreaterEqual: predicate(spv.OpFOrdGreaterThanEqual),
	lib.IsLessGreater:  predicate(spv.OpFOrdNotEqual),
	lib.IsOrdered:      predicate(spv.OpOrdered),
	lib.IsUnordered:    predicate(spv.OpUnordered),
	lib.IsNan:          predicate(spv.OpIsNan),
	lib.IsInf:          predicate(spv.OpIsInf),
	lib.IsFinite:       predicate(spv.OpIsFinite),
	lib.IsNormal:       predicate(spv.OpIsNormal),
	lib.Signbit:        predicate(spv.OpSignBitSet),
}

// effects may fault, so each comes with its line.
var effects = [lib.NumOps]form{
	lib.Barrier:       own((*site).barrier),
	lib.GroupBarrier:  own((*site).barrier),
	lib.MemFence:      fence(spv.MemorySemanticsAcquireRelease),
	lib.ReadMemFence:  fence(spv.MemorySemanticsAcquire),
	lib.WriteMemFence: fence(spv.MemorySemanticsRelease),
	lib.WorkItemFence: fence(spv.MemorySemanticsRelaxed),

	lib.GroupAdd:          fold{spv.OpGroupIAdd, spv.OpGroupIAdd, spv.OpGroupFAdd},
	lib.GroupMin:          fold{spv.OpGroupSMin, spv.OpGroupUMin, spv.OpGroupFMin},
	lib.GroupMax:          fold{spv.OpGroupSMax, spv.OpGroupUMax, spv.OpGroupFMax},
	lib.GroupAll:          vote(spv.OpGroupAll),
	lib.GroupAny:          vote(spv.OpGroupAny),
	lib.Broadcast:         own((*site).broadcast),
	lib.SubGroupBroadcast: own((*site).broadcast),

	lib.Vload:            vectorAccess{vector: "vloadn"},
	lib.VloadHalf:        vectorAccess{"vload_half", "vload_halfn"},
	lib.VloadaHalf:       vectorAccess{"vload_half", "vloada_halfn"},
	lib.Vstore:           vectorAccess{vector: "vstoren"},
	lib.VstoreHalf:       vectorAccess{"vstore_half", "vstore_halfn"},
	lib.VstoreaHalf:      vectorAccess{"vstore_half", "vstorea_halfn"},
	lib.AsyncCopy:        own((*site).groupCopy),
	lib.AsyncStridedCopy: own((*site).groupCopy),
	lib.WaitGroupEvents:  own((*site).waitForCopies),
	lib.Prefetch:         own(func(*site) id { return 0 }),
	lib.ToSpace:          own((*site).toSpace),
	lib.GetFence:         own((*site).pointerFence),

	lib.ReadImage:      own((*site).readImage),
	lib.WriteImage:     own((*site).writeImage),
	lib.ImageWidth:     imageSize(0),
	lib.ImageHeight:    imageSize(1),
	lib.ImageDepth:     imageSize(2),
	lib.ImageArraySize: imageSize(2),
	lib.ImageDim:       imageSize(0),
	lib.ImageOrder:     imageFormat{spv.OpImageQueryOrder, 0x10B0},
	lib.ImageDataType:  imageFormat{spv.OpImageQueryFormat, 0x10D0},

	lib.Printf: own((*site).printf),
}
