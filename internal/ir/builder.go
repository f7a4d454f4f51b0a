package ir

import "math"

// Builder appends values to a block. It folds constants and applies exact
// identities, so a method may return a constant or an earlier value.
type Builder struct {
	Func  *Func
	Block *Block // where values go; after a terminator, set it before going on
	Pos   Pos    // given to new values and terminators

	// Number, if set, sees each pure value before it is appended, and returns
	// it or an earlier value that is equal.
	Number func(*Value) *Value

	known      []knownVar
	truncating int // how deep the folding of a truncation is
}

// knownVar is the value that a variable has at the end of a block.
type knownVar struct {
	block *Block
	value *Value
}

// NewBuilder returns a builder at the end of f's entry block.
//
//go:noinline
func NewBuilder(f *Func) *Builder { return &Builder{Func: f, Block: f.Blocks[0]} }

// Emit adds an operation.
func (b *Builder) Emit(op Op, t Type, aux uint64, args ...*Value) *Value {
	return b.EmitFlags(op, t, aux, 0, args...)
}

// EmitFlags adds an operation with flags.
func (b *Builder) EmitFlags(op Op, t Type, aux uint64, flags Flags, args ...*Value) *Value {
	v := b.Func.NewValue(op, t, aux, args...)
	v.Flags, v.Pos = flags, b.Pos
	return b.Insert(v)
}

// Insert appends v, or returns something simpler that equals it.
func (b *Builder) Insert(v *Value) *Value {
	v.Block = b.Block
	if v.Op.Pure() {
		if w := b.fold(v); w != nil {
			return w
		}
		if b.Number != nil {
			if w := b.Number(v); w != v {
				return w
			}
		}
	}
	if v.Op == OpCheck && v.Pair == 0 && v.Last().Is(1) {
		return v.Last()
	}
	if cap(b.Block.Values) == 0 { // append would start with room for one
		b.Block.Values = make([]*Value, 0, 4)
	}
	b.Block.Values = append(b.Block.Values, v)
	return v
}

// Op adds an operation on two values of one type. It is [Builder.Apply] without a
// slice, which each of its hundreds of callers would have to build.
//
//go:noinline
func (b *Builder) Op(op Op, x, y *Value) *Value { return b.Apply(op, x, y) }

// Unary is [Builder.Op] for one value.
//
//go:noinline
func (b *Builder) Unary(op Op, x *Value) *Value { return b.Apply(op, x) }

// Apply adds an arithmetic operation or a comparison: one whose arguments have one type.
func (b *Builder) Apply(op Op, args ...*Value) *Value {
	t := args[0].Type
	if op.IsCompare() {
		t = Bool.Like(t)
	}
	return b.Emit(op, t, 0, args...)
}

// Convert adds a conversion of x to t.
func (b *Builder) Convert(op Op, t Type, x *Value) *Value { return b.Emit(op, t.Like(x.Type), 0, x) }

// Int returns an integer constant.
//
//go:noinline
func (b *Builder) Int(t Type, n int64) *Value { return b.Func.Const(t, uint64(n)) }

// Float returns a float constant, rounded to t.
func (b *Builder) Float(t Type, x float64) *Value {
	if t.Wide() {
		return b.Func.Const(t, math.Float64bits(x))
	}
	return b.Func.Const(t, b32(float32(x)))
}

// Bool returns a Bool constant.
//
//go:noinline
func (b *Builder) Bool(x bool) *Value { return b.Func.Const(Bool, bit(x)) }

// Imm adds an operation on x and the integer constant n.
func (b *Builder) Imm(op Op, x *Value, n int64) *Value { return b.Apply(op, x, b.Int(x.Type, n)) }

// Not negates a Bool or inverts an integer.
//
//go:noinline
func (b *Builder) Not(x *Value) *Value { return b.Imm(OpXor, x, -1) }

// Select gives x if c is true, else y.
//
//go:noinline
func (b *Builder) Select(c, x, y *Value) *Value { return b.Emit(OpSelect, x.Type, 0, c, x, y) }

// Extend keeps the part of the I32 x that fits c, and extends it as a load would.
func (b *Builder) Extend(c Cell, x *Value) *Value {
	spare := 32 - 8*c.Size()
	switch {
	case spare <= 0:
		return x
	case c.Signed():
		return b.Imm(OpShrS, b.Imm(OpShl, x, spare), spare)
	}
	return b.Imm(OpAnd, x, 1<<(32-spare)-1)
}

// Recast returns the bits of x as a t, cut or extended with zeros.
func (b *Builder) Recast(x *Value, t Type) *Value {
	t = t.Like(x.Type)
	if x.Type == t {
		return x
	}
	if !x.Type.IsInt() {
		x = b.Convert(OpBitcast, x.Type.Int(), x)
	}
	switch {
	case x.Type.Wide() && !t.Wide():
		x = b.Convert(OpTrunc, I32, x)
	case !x.Type.Wide() && t.Wide():
		x = b.Convert(OpZExt, I64, x)
	}
	if !t.IsInt() {
		x = b.Convert(OpBitcast, t, x)
	}
	return x
}

// InGroup is the coordinate of OpItem that counts the work-items of a group.
const InGroup = 3

// Item returns a coordinate of the work-item, which is below limit.
func (b *Builder) Item(t Type, coordinate int, limit int64) *Value {
	if limit == 1 {
		return b.Int(t, 0)
	}
	return b.Emit(OpItem, t, uint64(limit)<<2|uint64(coordinate))
}

// Coordinate returns which one the OpItem v is.
func (v *Value) Coordinate() int { return int(v.Aux & 3) }

// Splat returns the scalar x in every lane.
//
//go:noinline
func (b *Builder) Splat(x *Value) *Value { return b.Emit(OpSplat, x.Type.Vector(), 0, x) }

// Read reads a t, stored as c, at an address of the machine.
//
//go:noinline
func (b *Builder) Read(t Type, c Cell, address *Value, flags Flags) *Value {
	return b.EmitFlags(OpRead, t, uint64(c), flags, address)
}

// Write writes x, as c, at an address of the machine.
//
//go:noinline
func (b *Builder) Write(c Cell, address, x *Value, flags Flags) {
	b.EmitFlags(OpWrite, Void, uint64(c), flags, address, x)
}

// Pointer is a place in memory.
type Pointer struct {
	Region *Value // a Reg
	Offset *Value // an I64, in bytes
}

// Base returns a pointer to the start of a region. Base(0) is the null pointer.
func (b *Builder) Base(region int) Pointer {
	return Pointer{b.Int(Reg, int64(region)), b.Int(I64, 0)}
}

// Advance returns p moved by n bytes.
//
//go:noinline
func (b *Builder) Advance(p Pointer, n int64) Pointer {
	return Pointer{p.Region, b.Imm(OpAdd, p.Offset, n)}
}

// Index returns p moved by i elements of the given size. The type of i is I64.
func (b *Builder) Index(p Pointer, i *Value, size int64) Pointer {
	return Pointer{p.Region, b.Op(OpAdd, p.Offset, b.Imm(OpMul, i, size))}
}

// Address returns p as an integer.
//
//go:noinline
func (b *Builder) Address(p Pointer) *Value { return b.Emit(OpAddress, I64, 0, p.Region, p.Offset) }

// PointerAt returns the pointer that has the given address.
func (b *Builder) PointerAt(address *Value) Pointer {
	return Pointer{b.Emit(OpRegionOf, Reg, 0, address), b.Emit(OpOffsetOf, I64, 0, address)}
}

// Load reads a t, stored as c, from p.
//
//go:noinline
func (b *Builder) Load(t Type, c Cell, p Pointer, flags Flags) *Value {
	return b.EmitFlags(OpLoad, t, uint64(c), flags, p.Region, p.Offset)
}

// Store writes x to p, as c.
//
//go:noinline
func (b *Builder) Store(c Cell, p Pointer, x *Value, flags Flags) {
	b.EmitFlags(OpStore, Void, uint64(c), flags, p.Region, p.Offset, x)
}

// Atomic updates the integer at p with x and returns its old value. Only
// AtomicCmpXchg takes the value that it expects.
func (b *Builder) Atomic(a AtomicOp, p Pointer, x *Value, expected ...*Value) *Value {
	args := append([]*Value{p.Region, p.Offset, x}, expected...)
	return b.EmitFlags(OpAtomic, x.Type, AtomicAux(a, x.Type), Volatile|Atomic, args...)
}

// Var is a mutable variable. It is zero until it is set.
type Var int32

// NewVar adds a variable.
//
//go:noinline
func (f *Func) NewVar(t Type) Var {
	f.vars = append(f.vars, t)
	return Var(len(f.vars) - 1)
}

func (b *Builder) knownVar(x Var) *knownVar {
	for len(b.known) <= int(x) {
		b.known = append(b.known, knownVar{})
	}
	return &b.known[x]
}

// Let adds a variable and sets it.
func (b *Builder) Let(v *Value) Var {
	x := b.Func.NewVar(v.Type)
	b.Set(x, v)
	return x
}

// Get reads a variable.
func (b *Builder) Get(x Var) *Value {
	k := b.knownVar(x)
	if k.block != b.Block {
		*k = knownVar{b.Block, b.Emit(OpGet, b.Func.vars[x], uint64(x))}
	}
	return k.value
}

// Set writes a variable.
func (b *Builder) Set(x Var, v *Value) {
	b.Emit(OpSet, Void, uint64(x), v)
	*b.knownVar(x) = knownVar{b.Block, v}
}

// Jump ends the block with a jump. A block that is given no terminator returns.
//
//go:noinline
func (b *Builder) Jump(to *Block) {
	b.Block.Pos = b.Pos
	b.Block.Link(to)
}

// Branch ends the block with a branch on the Bool c.
func (b *Builder) Branch(c *Value, yes, no *Block) {
	switch {
	case yes == no || c.Is(1):
		b.Jump(yes)
	case c.Is(0):
		b.Jump(no)
	default:
		b.Block.Cond = c
		b.Jump(yes)
		b.Jump(no)
	}
}

// If builds then, to run if c is true, and goes on after it.
//
//go:noinline
func (b *Builder) If(c *Value, then func()) { b.IfElse(c, then, func() {}) }

// IfElse builds both arms, or one if c is constant, and goes on after them.
func (b *Builder) IfElse(c *Value, then, otherwise func()) {
	if c.IsConst() {
		if c.Is(0) {
			then = otherwise
		}
		then()
		return
	}
	yes, no, end := b.NewBlock(), b.NewBlock(), b.NewBlock()
	b.Branch(c, yes, no)
	b.Block = yes
	then()
	b.Jump(end)
	b.Block = no
	otherwise()
	b.Jump(end)
	b.Block = end
}

// DoWhile builds body, which repeats while the Bool that it returns is true,
// and goes on after the loop.
func (b *Builder) DoWhile(body func() *Value) {
	head, end := b.NewBlock(), b.NewBlock()
	b.Jump(head)
	b.Block = head
	b.Branch(body(), head, end)
	b.Block = end
}

// NewBlock adds a block that is as cold as the current one.
//
//go:noinline
func (b *Builder) NewBlock() *Block {
	n := b.Func.NewBlock()
	n.Cold = b.Block.Cold
	return n
}

// VarType returns the type of a variable.
func (f *Func) VarType(x Var) Type { return f.vars[x] }
