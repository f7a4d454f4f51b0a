package spirv

import (
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/lib"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/spv"
)

// overloaded calls a built-in function of OpenCL C. Most stay the calls that they
// were. Those that OpenCL C 1.2 lacks, or that take events, become instructions.
func (c *imported) overloaded(code string) *value {
	params, ok := demangleParams(code)
	if !ok || !slices.EqualFunc(params, c.args, c.fits) {
		c.unknown()
	}
	if strings.HasPrefix(c.name, "atom") && c.name != "atomic_work_item_fence" {
		return c.atomicFunction(params)
	}
	c.checkOverload(params)

	// From here on the name is one of the library's, and the arguments suit it.
	if which, ok := newerQueries[c.name]; ok {
		return c.asBuiltInVariable(which, "")
	}
	switch c.name {
	case "prefetch", "wait_group_events":
		return nil
	case "ilogb":
		return c.ilogb(c.t, c.args)
	case "async_work_group_copy":
		return c.asyncCopy(params[0].Elem, c.word(1))
	case "async_work_group_strided_copy":
		return c.asyncCopy(params[0].Elem, c.args[3])
	case "to_global", "to_local", "to_private":
		return c.value(c.perform(c.t, spv.OpGenericCastToPtrExplicit, c.args[0]))
	case "get_fence":
		return c.value(c.perform(c.t, spv.OpShiftRightLogical, c.perform(c.t, spv.OpGenericPtrMemSemantics, c.args[0]), c.word(spv.FenceShift)))
	case "work_group_barrier":
		c.barrierFunction(spv.ScopeWorkgroup)
	case "sub_group_barrier":
		c.barrierFunction(spv.ScopeSubgroup)
	case "atomic_work_item_fence":
		c.fence(c.word(c.choice(spv.Scopes, 2, 0)), c.word(c.choice(spv.Memories, 0, 0)))
	default:
		return c.plainCall(params)
	}
	return nil
}

// newerQueries has the work-item functions that OpenCL C 1.2 lacks.
var newerQueries = map[string]uint32{
	"get_enqueued_local_size": spv.BuiltInEnqueuedWorkgroupSize,
	"get_local_linear_id":     spv.BuiltInLocalInvocationIndex, "get_global_linear_id": spv.BuiltInGlobalLinearId,
}

// fits reports whether an argument is what the mangled name says.
func (c *imported) fits(param *types.Type, arg spv.ID) bool {
	return param.Kind == types.Event || sameShape(param, c.value(arg).typ)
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
	f := lib.Lookup(c.name)
	if f == nil {
		c.unknown()
	}
	args := slices.Clone(params)
	for i, p := range params {
		switch have := c.value(c.args[i]).typ; p.Kind {
		case types.Pointer:
			args[i] = types.PointerTo(p.Elem.In(have.Elem.Space))
		case types.Image:
			args[i] = types.ImageOf(have.Shape, have.Access)
		}
	}
	call, err := f.Resolve(args)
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
	if strings.Contains(c.name, "sub_group") {
		c.useSubGroups()
	} else if strings.HasPrefix(c.name, "work_group") {
		c.modern = true
	}
	texts := make([]string, len(params))
	for i, id := range c.args {
		if texts[i] = c.value(id).text; params[i].Lane().IsSigned() {
			texts[i] = c.value(id).signed()
		}
	}
	// Such a function has at most one pointer, which comes last.
	last := len(params) - 1
	if last < 0 || params[last].Kind != types.Pointer {
		return result(c.t, c.name+"("+list(texts)+")")
	}
	return result(c.t, c.callWithPointer(c.name, texts[:last], c.args[last], params[last].Elem))
}

func (c *imported) asyncCopy(elem *types.Type, stride spv.ID) *value {
	pointer := func(i int) spv.ID {
		p := c.pointer(c.args[i])
		return c.hold(c.cast(p, elem.Named(plain(elem)), p.text))
	}
	return c.value(c.perform(c.t, spv.OpGroupAsyncCopy, c.word(spv.ScopeWorkgroup), pointer(0), pointer(1), c.args[2], stride))
}

// choice returns the entry of a table for argument i, or absent if the call has
// no such argument. The last entry serves for one that is not constant.
func (c *imported) choice(table []uint32, i int, absent uint32) uint32 {
	if i >= len(c.args) {
		return absent
	}
	if n, known := c.numbers[c.args[i]]; known && n < uint64(len(table)) {
		return table[n]
	}
	return table[len(table)-1]
}

func (c *imported) barrierFunction(group uint32) {
	c.perform(c.t, spv.OpControlBarrier, c.word(group), c.word(c.choice(spv.Scopes, 1, group)), c.word(c.choice(spv.Memories, 0, 0)))
}

// atomicFunctions gives the instruction for each operation on unsigned integers,
// the number of values that follow its pointer, and whether it is one of C11's,
// which order memory unless they are told otherwise.
var atomicFunctions = map[string]struct {
	op      spv.Op
	values  int
	ordered bool
}{
	"add": {spv.OpAtomicIAdd, 1, false}, "sub": {spv.OpAtomicISub, 1, false},
	"inc": {spv.OpAtomicIIncrement, 0, false}, "dec": {spv.OpAtomicIDecrement, 0, false},
	"min": {spv.OpAtomicUMin, 1, false}, "max": {spv.OpAtomicUMax, 1, false},
	"and": {spv.OpAtomicAnd, 1, false}, "or": {spv.OpAtomicOr, 1, false}, "xor": {spv.OpAtomicXor, 1, false},
	"xchg": {spv.OpAtomicExchange, 1, false}, "cmpxchg": {spv.OpAtomicCompareExchange, 2, false},

	"init": {spv.OpStore, 1, false}, "load": {spv.OpAtomicLoad, 0, true}, "store": {spv.OpAtomicStore, 1, true},
	"exchange":                {spv.OpAtomicExchange, 1, true},
	"compare_exchange_strong": {spv.OpAtomicCompareExchange, 2, true}, "compare_exchange_weak": {spv.OpAtomicCompareExchange, 2, true},
	"flag_clear": {spv.OpAtomicFlagClear, 0, true}, "flag_test_and_set": {spv.OpAtomicFlagTestAndSet, 0, true},
}

// The instructions that differ for other kinds of number.
var (
	signedAtomics = map[spv.Op]spv.Op{spv.OpAtomicUMin: spv.OpAtomicSMin, spv.OpAtomicUMax: spv.OpAtomicSMax}
	floatAtomics  = map[spv.Op]spv.Op{
		spv.OpAtomicIAdd: spv.OpAtomicFAddEXT, spv.OpAtomicISub: spv.OpAtomicFAddEXT,
		spv.OpAtomicUMin: spv.OpAtomicFMinEXT, spv.OpAtomicUMax: spv.OpAtomicFMaxEXT,
	}
)

// atomicFunction does not ask the library, which lacks arithmetic on floats.
func (c *imported) atomicFunction(params []*types.Type) *value {
	family, name, _ := strings.Cut(strings.TrimSuffix(c.name, "_explicit"), "_")
	name, fetches := strings.CutPrefix(name, "fetch_")
	f, known := atomicFunctions[name]
	known = known && (family == "atom" || family == "atomic")
	next := 1 + f.values // the first argument that gives an order
	if !known || len(params) < next || params[0].Kind != types.Pointer || !params[0].Elem.Kind.IsArithmetic() {
		c.unknown()
	}
	elem, op, values := params[0].Elem, f.op, slices.Clone(c.args[1:next])
	if f.values > 0 && !sameShape(params[f.values], elem) {
		c.unknown()
	}

	switch {
	case elem.Kind.IsFloat() && floatAtomics[op] != 0:
		if op == spv.OpAtomicISub {
			values[0] = c.perform(c.value(values[0]).typ, spv.OpFNegate, values[0])
		}
		op = floatAtomics[op]
	case elem.Kind.IsSigned() && signedAtomics[op] != 0:
		op = signedAtomics[op]
	}

	// An exchange that may fail has a second order, which is never the stronger.
	order := uint32(spv.MemorySemanticsRelaxed)
	if f.ordered || fetches {
		order = spv.MemorySemanticsSequentiallyConsistent
	}
	semantics := c.word(c.choice(spv.Orders, next, order))
	operands := []spv.ID{c.args[0], c.word(c.choice(spv.Scopes, next+max(f.values, 1), spv.ScopeDevice)), semantics}
	switch {
	case op == spv.OpStore:
		operands = []spv.ID{c.args[0], values[0]}
	case op != spv.OpAtomicCompareExchange:
		operands = append(operands, values...)
	case f.ordered:
		return c.compareExchange(numberType(elem.Kind.Unsigned(), 1), append(operands, semantics, values[1]))
	default:
		operands = append(operands, semantics, values[1], values[0])
	}
	id := c.perform(c.t, op, operands...)
	return c.values[id]
}

// compareExchange is C11's, which compares bits, and stores what it finds
// instead of the expected value. The operands lack only that value.
func (c *imported) compareExchange(word *types.Type, operands []spv.ID) *value {
	expected := c.perform(word, spv.OpLoad, c.args[1])
	found := c.perform(word, spv.OpAtomicCompareExchange, append(operands, expected)...)
	same := c.fill("$0 == $1", []spv.ID{found, expected})
	c.statement("if (!(%s)) %s", same, c.store(word, &spv.Instruction{Args: []spv.ID{c.args[1], found}}).text)
	return &value{typ: c.t, text: same}
}
