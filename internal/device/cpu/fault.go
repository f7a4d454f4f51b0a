package cpu

import (
	"errors"
	"fmt"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/launch"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// describeFault puts an engine's trap in the source's terms. Other errors pass.
func describeFault(f *ir.Func, err error) error {
	trap, ok := errors.AsType[*launch.Trap](err)
	if !ok {
		return err
	}
	out := &lang.Fault{
		Kind: trap.Kind, Kernel: f.Name,
		Access: lang.Access{Pos: f.Position(trap.Pos), Write: trap.Write},
		Other:  lang.Access{Pos: f.Position(trap.OtherPos), Write: trap.OtherWrite},
	}
	for d := range 3 {
		out.WorkItem[d], out.Other.WorkItem[d] = int(trap.Item[d]), int(trap.OtherItem[d])
	}
	if trap.Kind == lang.Panic {
		name, _ := lang.GoName(f.Name, lang.GoKernelPrefix)
		return f.Sites[trap.Site].Fault(name, out.WorkItem, trap.A, trap.B)
	}
	if trap.Kind == lang.DivergentBarrier {
		out.Detail = lang.BarrierDetail
		if trap.SubGroup {
			out.Detail = lang.SubGroupDetail
		}
		return out
	}
	region := &f.Regions[trap.Region]
	if region.Origin == ir.Null {
		out.Detail = "it uses a null pointer, or one that points into no object"
		return out
	}
	onImage := lists.Any(f.Params, func(p ir.Param) bool { return p.Kind == ir.Image && p.Region == trap.Region })
	if onImage && (trap.Kind == lang.OutOfBounds || trap.Kind == lang.ReadOnlyWrite) { // see [texel.Expand]
		out.Kind, out.Write = lang.OtherFault, false
		out.Detail = "the function does not suit the channels of " + region.Name + ": those that end in i and ui are for integers, and the others are not"
		return out
	}
	if trap.Kind == lang.Uninitialized && region.Space == lang.Local {
		out.Detail = "if another work-item writes that, a barrier must come between"
	}
	unit := max(region.ElemSize, 1)
	out.Name, out.Index, out.Len = region.Name, trap.Offset/unit, trap.Length/unit
	switch {
	case trap.Offset%unit < 0:
		out.Index-- // round down
	case trap.Kind == lang.OutOfBounds && out.Index >= 0:
		out.Index = max(out.Index, out.Len) // the access may start inside
	case trap.Kind == launch.Misaligned:
		out.Detail = fmt.Sprintf("an atomic access of %d bytes is misaligned, at byte %d", trap.Size, trap.Offset)
	}
	return out
}
