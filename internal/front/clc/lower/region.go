package lower

import (
	"cmp"
	"fmt"

	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/constant"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

func (l *lowerer) addRegion(r ir.Region) int {
	total, limit, what := &l.staticBytes, int64(MaxStaticBytes), "local, constant and global"
	if r.Space == lang.Private {
		total, limit, what = &l.privateBytes, MaxPrivateBytes, "private"
	}
	at := source.Pos(l.b.Pos)
	if *total += r.Size; *total > limit {
		l.log.Limitf(at, "kernel '%s' exceeds the limit of %d bytes of %s variables", l.kernel.Name, limit, what)
	}
	const spare = 16 // for the regions that built-in functions add
	if len(l.f.Regions) >= ir.MaxRegions-spare {
		l.log.Limitf(at, "kernel '%s' exceeds the limit of %d objects in memory", l.kernel.Name, ir.MaxRegions-spare)
	}
	return l.f.AddRegion(r)
}

func describe(name string, t *types.Type, origin ir.Origin) ir.Region {
	elem := t
	for elem.Kind == types.Array || wrapsArray(elem) {
		if elem.IsRecord() {
			elem = elem.Record.Fields[0].Type
		}
		elem = elem.Elem
	}
	r := ir.Region{Name: name, Space: cmp.Or(t.Space, lang.Private), Origin: origin, Size: t.Size(), Align: t.Align(), ElemSize: max(elem.Size(), 1)}
	if origin == ir.Literal && r.Space == lang.Private { // all work-items share it
		r.Space = lang.Constant
	}
	if elem == t && t.IsRecord() {
		r.ElemSize = 1
	}
	return r
}

// wrapsArray reports whether a struct has only an array, as Go's arrays are in C.
func wrapsArray(t *types.Type) bool {
	return t.IsRecord() && len(t.Record.Fields) == 1 && t.Record.Fields[0].Type.Kind == types.Array
}

func isWritable(v *ast.Var) bool {
	return v.Type.Space != lang.Constant && v.Type.Qual&(types.Const|types.Volatile) != types.Const
}

// placeStatics gives the program's variables the same region numbers in every
// kernel, if any is writable and so could carry an address between kernels.
func (l *lowerer) placeStatics(unit *ast.Unit) {
	if !lists.Any(unit.Globals, isWritable) {
		return
	}
	taken := map[string]bool{}
	for i, v := range unit.Globals {
		l.at(v.Pos)
		n := l.region(v)
		if taken[v.Name] { // static variables of different functions
			l.f.Regions[n].Name = fmt.Sprintf("%s.%d", v.Name, i)
		}
		taken[v.Name] = true
	}
	l.fillRegions()
}

// region returns the number of the region that holds a variable.
func (l *lowerer) region(v *ast.Var) int {
	if n := cmp.Or(l.private[v], l.regions[v]); n != 0 {
		return n
	}
	origin := ir.Scratch
	switch {
	case v.Static() && isWritable(v):
		origin = ir.Static
	case v.Static(), !isWritable(v) && v.Type.IsAggregate() && hasConstantInits(v):
		origin = ir.Literal
	}
	n := l.addRegion(describe(v.Name, v.Type, origin))
	if l.f.Regions[n].PerItem() {
		l.private[v] = n
	} else {
		l.regions[v] = n
	}
	if origin != ir.Scratch {
		lists.Push(&l.unfilled, v)
	}
	return n
}

func hasConstantInits(v *ast.Var) bool {
	return v.Initialised && !lists.Any(v.Inits, func(init ast.Init) bool {
		return init.X.Op != ast.Const && constant.Eval(init.X) == nil
	})
}

// fillRegions computes the bytes of the constant data used so far, and of any
// that their addresses bring in.
func (l *lowerer) fillRegions() {
	for i := 0; i < len(l.unfilled); i++ {
		v := l.unfilled[i]
		data := l.image(v)
		l.f.Regions[l.regions[v]].Init = data
	}
	l.unfilled = nil
}

// image returns the first bytes of a variable with a constant initializer.
//
//go:noinline
func (l *lowerer) image(v *ast.Var) []byte {
	return constant.Bytes(v, func(_ int64, base *ast.Var) uint64 {
		if base == nil {
			return 0
		}
		n := l.region(base)
		l.f.Regions[n].Pinned = true
		return uint64(n) << ir.AddressShift
	})
}

// temporary returns private memory for the aggregate value of e.
func (l *lowerer) temporary(e *ast.Expr) place {
	if l.temporaries[e] == 0 {
		l.temporaries[e] = l.addRegion(describe("temporary", e.Type.Plain(), ir.Scratch))
	}
	return wholeAt(e.Type, l.b.Base(l.temporaries[e]))
}

// variable returns the place of a variable.
func (l *lowerer) variable(v *ast.Var) place {
	t := v.Type
	if t.Space > lang.Private {
		return wholeAt(t, l.b.Base(l.region(v)))
	}
	slot := &l.slots[v.Index]
	switch {
	case slot.typ != nil:
	case t.IsAggregate() || v.Addressed:
		*slot = wholeAt(t, l.b.Base(l.region(v)))
	default:
		*slot = l.newVariables(t)
	}
	return *slot
}

// declare runs a variable's declaration.
func (l *lowerer) declare(v *ast.Var) {
	l.at(v.Pos)
	if v.Type.Space > lang.Private {
		return
	}
	if l.cfg.Uninitialised && !v.Initialised && l.slots[v.Index].typ == nil {
		l.slots[v.Index] = wholeAt(v.Type, l.b.Base(l.region(v)))
	}
	switch p := l.variable(v); {
	case v.Initialised && v.Type.IsAggregate():
		l.initialize(&p, v)
	case v.Initialised:
		x := l.value(v.Inits[0].X)
		l.at(v.Pos)
		l.store(&p, x)
	case !p.inMemory(): // so that no value from an earlier iteration stays alive
		l.store(&p, l.each(components(v.Type), func(i int) *ir.Value { return l.f.Const(componentType(v.Type, i), 0) }))
	}
}
