package spirv

import (
	"slices"

	"github.com/cleat-go/cleat/internal/front/clc/lib"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/spv"
	"github.com/cleat-go/cleat/internal/spv/clenv"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// overloaded calls a built-in function of OpenCL C. Most stay the calls that they
// were. Those that OpenCL C 1.2 lacks, or that take events, become instructions.
func (c *imported) overloaded(code string) *value {
	params, ok := demangleParams(code)
	c.callee = lib.Lookup(c.name)
	if !ok || c.callee == nil || !slices.EqualFunc(params, c.args, c.fits) {
		c.unknown()
	}
	op := c.callee.Op
	if a := clenv.Atomics[op]; a != (clenv.Atomic{}) {
		return c.atomicFunction(a, params)
	}
	c.checkOverload(params)

	// From here on the arguments suit the function.
	switch op {
	case lib.EnqueuedLocalSize, lib.LocalLinearID, lib.GlobalLinearID:
		return c.asBuiltInVariable(clenv.Queries[op].BuiltIn, "")
	case lib.Prefetch, lib.WaitGroupEvents:
		return nil
	case lib.Ilogb:
		return c.s.ilogb(c.t, c.args)
	case lib.AsyncCopy:
		return c.asyncCopy(params[0].Elem, c.s.word(1))
	case lib.AsyncStridedCopy:
		return c.asyncCopy(params[0].Elem, c.args[3])
	case lib.ToSpace:
		return c.s.value(c.s.perform(c.t, spv.OpGenericCastToPtrExplicit, c.args[0]))
	case lib.GetFence:
		return c.s.value(c.s.perform(c.t, spv.OpShiftRightLogical, c.s.perform(c.t, spv.OpGenericPtrMemSemantics, c.args[0]), c.s.word(clenv.FenceShift)))
	case lib.GroupBarrier:
		group := clenv.Group(c.callee)
		c.s.perform(c.t, spv.OpControlBarrier, c.s.word(group), c.choice(clenv.Scopes, 1, group), c.choice(clenv.Memories, 0, 0))
	case lib.WorkItemFence:
		c.s.fence(c.choice(clenv.Scopes, 2, 0), c.choice(clenv.Memories, 0, 0))
	default:
		return c.plainCall(params)
	}
	return nil
}

// fits reports whether an argument is what the mangled name says.
func (c *imported) fits(param *types.Type, arg spv.ID) bool {
	return param.Kind == types.Event || sameShape(param, c.s.value(arg).typ)
}

// sameShape reports whether two types differ only in what a module does not say:
// signs, and what a pointer points to.
func sameShape(a, b *types.Type) bool {
	if !a.Lane().IsArithmetic() || !b.Lane().IsArithmetic() {
		return a.Kind == b.Kind
	}
	return a.Lanes() == b.Lanes() && a.Lane().Size() == b.Lane().Size() && a.Lane().IsFloat() == b.Lane().IsFloat()
}

// checkOverload fails unless the library has a function of just this type. The
// user's own overload of a built-in name must not be taken for the nearest one.
func (c *imported) checkOverload(params []*types.Type) {
	args := lists.Clone(params)
	for i, p := range params {
		switch have := c.s.value(c.args[i]).typ; p.Kind {
		case types.Pointer:
			args[i] = types.PointerTo(p.Elem.In(have.Elem.Space))
		case types.Image:
			args[i] = types.ImageOf(have.Shape, have.Access)
		}
	}
	call, err := c.callee.Resolve(args)
	exact := func(a, b *types.Type) bool { return a.Lane() == b.Lane() && a.Lanes() == b.Lanes() }
	if err != nil || !slices.EqualFunc(call.Params, args, exact) {
		c.unknown()
	}
	if call.Result.Kind != types.Event && !sameShape(call.Result, c.t) {
		c.unknown()
	}
}

// plainCall gives the arguments the signs that choose the overload.
func (c *imported) plainCall(params []*types.Type) *value {
	c.s.useScope(c.callee.Scope)
	texts := make([]string, len(params))
	for i, id := range c.args {
		texts[i] = c.s.value(id).text
		if params[i].Lane().IsSigned() {
			texts[i] = c.s.value(id).signed()
		}
	}
	// Such a function has at most one pointer, which comes last.
	last := len(params) - 1
	if last < 0 || params[last].Kind != types.Pointer {
		return result(c.t, c.name+"("+list(texts)+")")
	}
	return result(c.t, c.s.callWithPointer(c.name, texts[:last], c.args[last], params[last].Elem))
}

func (c *imported) asyncCopy(elem *types.Type, stride spv.ID) *value {
	pointer := func(i int) spv.ID {
		p := c.s.pointer(c.args[i])
		return c.s.hold(c.s.cast(p, elem.Named(plain(elem)), p.text))
	}
	return c.s.value(c.s.perform(c.t, spv.OpGroupAsyncCopy, c.s.word(spv.ScopeWorkgroup), pointer(0), pointer(1), c.args[2], stride))
}

// choice returns the entry of a table for argument i, or absent if the call has
// no such argument. The last entry serves for one that is not constant.
func (c *imported) choice(table []uint32, i int, absent uint32) spv.ID {
	if i >= len(c.args) {
		return c.s.word(absent)
	}
	if n, known := c.s.numbers[c.args[i]]; known && n < uint64(len(table)) {
		return c.s.word(table[n])
	}
	return c.s.word(table[len(table)-1])
}

// atomicFunction goes by the mangled name's types, and asks the library for no overload.
func (c *imported) atomicFunction(a clenv.Atomic, params []*types.Type) *value {
	next := 1 + int(a.Values) // the first argument that gives an order
	if len(params) < next || params[0].Kind != types.Pointer || !params[0].Elem.Kind.IsArithmetic() {
		c.unknown()
	}
	elem, values := params[0].Elem, slices.Clone(c.args[1:next])
	if a.Values > 0 && !sameShape(params[a.Values], elem) {
		c.unknown()
	}
	if c.callee.Op == lib.AtomicSub && elem.Kind.IsFloat() {
		values[0] = c.s.perform(c.s.value(values[0]).typ, spv.OpFNegate, values[0])
	}

	// An exchange that may fail has a second order, which is never the stronger.
	op, semantics := a.On(elem.Kind), c.choice(clenv.Orders, next, clenv.Order(c.callee))
	operands := []spv.ID{c.args[0], c.choice(clenv.Scopes, next+max(int(a.Values), 1), spv.ScopeDevice), semantics}
	switch {
	case op == spv.OpStore:
		operands = []spv.ID{c.args[0], values[0]}
	case op != spv.OpAtomicCompareExchange:
		operands = append(operands, values...)
	case c.callee.Ordered:
		return c.compareExchange(numberType(elem.Kind.Unsigned(), 1), append(operands, semantics, values[1]))
	default:
		operands = append(operands, semantics, values[1], values[0])
	}
	id := c.s.perform(c.t, op, operands...)
	return c.s.values[id]
}

// compareExchange is C11's, which compares bits, and stores what it finds
// instead of the expected value. The operands lack only that value.
func (c *imported) compareExchange(word *types.Type, operands []spv.ID) *value {
	expected := c.s.perform(word, spv.OpLoad, c.args[1])
	found := c.s.perform(word, spv.OpAtomicCompareExchange, append(operands, expected)...)
	same := c.s.fill("$0 == $1", []spv.ID{found, expected})
	c.s.statement("if (!(%s)) %s", same, c.s.store(word, &spv.Instruction{Args: []spv.ID{c.args[1], found}}).text)
	return written(c.t, same)
}
