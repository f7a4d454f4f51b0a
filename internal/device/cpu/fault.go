package cpu

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/launch"
	"github.com/cleat-go/cleat/internal/lang"
)

var faultKinds = map[launch.FaultKind]lang.FaultKind{
	launch.OutOfBounds:      lang.OutOfBounds,
	launch.ReadOnlyWrite:    lang.ReadOnlyWrite,
	launch.Misaligned:       lang.OtherFault,
	launch.DivergentBarrier: lang.DivergentBarrier,
	launch.DataRace:         lang.DataRace,
	launch.Uninitialised:    lang.Uninitialized,
}

// describeFault puts an engine's fault in the source's terms. Other errors pass.
func describeFault(f *ir.Func, err error) error {
	fault, ok := errors.AsType[*launch.Fault](err)
	if !ok {
		return err
	}
	out := &lang.Fault{
		Kind: faultKinds[fault.Kind], Kernel: f.Name,
		Access: lang.Access{Pos: lang.Position(f.Position(fault.Pos)), Write: fault.Write},
		Other:  lang.Access{Pos: lang.Position(f.Position(fault.OtherPos)), Write: fault.OtherWrite},
	}
	for d := range 3 {
		out.WorkItem[d], out.Other.WorkItem[d] = int(fault.Item[d]), int(fault.OtherItem[d])
	}
	if fault.Kind == launch.DivergentBarrier {
		out.Detail = "it and another of its group do not both reach this barrier"
		return out
	}
	region := &f.Regions[fault.Region]
	if region.Origin == ir.Null {
		out.Detail = "it uses a null pointer, or one that points into no object"
		return out
	}
	onImage := slices.ContainsFunc(f.Params, func(p ir.Param) bool { return p.Kind == ir.Image && p.Region == fault.Region })
	if onImage && (fault.Kind == launch.OutOfBounds || fault.Kind == launch.ReadOnlyWrite) { // see [texel.Expand]
		out.Kind, out.Write = lang.OtherFault, false
		out.Detail = "the function does not suit the channels of " + region.Name + ": those that end in i and ui are for integers, and the others are not"
		return out
	}
	unit := max(region.ElemSize, 1)
	out.Name, out.Index, out.Len = region.Name, fault.Offset/unit, fault.Length/unit
	switch {
	case fault.Offset%unit < 0:
		out.Index-- // round down
	case fault.Kind == launch.OutOfBounds && out.Index >= 0:
		out.Index = max(out.Index, out.Len) // the access may start inside
	case fault.Kind == launch.Misaligned:
		out.Detail = fmt.Sprintf("an atomic access of %d bytes is misaligned, at byte %d", fault.Size, fault.Offset)
	}
	return out
}
