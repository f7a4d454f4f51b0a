package ir

import (
	"iter"
	"math"
	"slices"

	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// Func is a kernel, or a function that one calls.
type Func struct {
	Name      string
	Params    []Param
	Regions   []Region
	GroupSize [3]int                  // reqd_work_group_size, or zeros
	Locate    func(Pos) lang.Position // may be nil
	Blocks    []*Block                // the first is the entry, which has no predecessor
	Lanes     int                     // the lanes of a vector type
	// InStep, if not zero, is how many neighbours in a group must run in step: all
	// of them that come to an access make it before any goes on.
	InStep int
	// SubGroup is the size of a sub-group, or zero if the kernel cannot tell; see [Builder.Ballot].
	SubGroup int
	// Reorder says that sums and extremes of floats may be taken in any order.
	Reorder  bool
	Swizzles [][]uint8 // by the Aux of an OpSwizzle
	Weaves   []*Weave
	Tables   []*Table
	Sites    []lang.GoSite // by the Aux of an OpCheck

	// Callees are a kernel's, by the Aux of an OpCall in it or in any of them. Its
	// clones have the same ones, so whoever would change one makes a copy.
	Callees []*Func
	Called  bool // it is a callee

	numValues int32
	numBlocks int32
	vars      []Type
	consts    map[constKey]*Value
	slab      []Value
}

type constKey struct {
	bits uint64
	typ  uint64
}

// NewFunc returns a function with an empty entry block and the null region.
func NewFunc(name string) *Func {
	f := &Func{Name: name, Regions: []Region{{Name: "null pointer", Space: lang.Global, ElemSize: 1}}}
	f.NewBlock()
	return f
}

// Sibling returns a function with f's signature, regions and variables, and an
// empty body.
func (f *Func) Sibling() *Func {
	g := &Func{Name: f.Name, Params: f.Params, Regions: f.Regions, Callees: f.Callees, Called: f.Called,
		GroupSize: f.GroupSize, Locate: f.Locate, Lanes: f.Lanes, InStep: f.InStep, SubGroup: f.SubGroup,
		Reorder: f.Reorder, Sites: f.Sites, Tables: f.Tables, vars: slices.Clone(f.vars)}
	if !f.Called { // a callee has its kernel's
		g.Regions = slices.Clone(f.Regions)
	}
	g.NewBlock()
	return g
}

// Position decodes p.
func (f *Func) Position(p Pos) lang.Position {
	if f.Locate == nil || p == 0 {
		return lang.Position{}
	}
	return f.Locate(p)
}

// NumValues returns a bound on the IDs of f's values.
//
//go:noinline
func (f *Func) NumValues() int { return int(f.numValues) }

// NumBlocks returns a bound on the IDs of f's blocks.
func (f *Func) NumBlocks() int { return int(f.numBlocks) }

// Size returns the number of values in f's blocks.
//
//go:noinline
func (f *Func) Size() int {
	n := 0
	for _, b := range f.Blocks {
		n += len(b.Values)
	}
	return n
}

// Values yields the values of each block in turn.
func (f *Func) Values() iter.Seq[*Value] { return ValuesOf(f.Blocks) }

// ValuesOf yields the values of each of the blocks in turn.
func ValuesOf(blocks []*Block) iter.Seq[*Value] {
	return func(yield func(*Value) bool) {
		for _, b := range blocks {
			for _, v := range b.Values {
				if !yield(v) {
					return
				}
			}
		}
	}
}

// NumWords returns the number of argument words that OpArg can read.
//
//go:noinline
func (f *Func) NumWords() int {
	n := 0
	for _, p := range f.Params {
		n = max(n, p.Word+p.Count)
	}
	return n
}

// AddRegion adds r and returns its number.
//
//go:noinline
func (f *Func) AddRegion(r Region) int {
	f.Regions = append(f.Regions, r)
	return len(f.Regions) - 1
}

// RegionOf returns the region that v accesses, or nil if v is no access or its
// region is not a constant.
//
//go:noinline
func (f *Func) RegionOf(v *Value) *Region {
	if !v.Op.IsAccess() || !v.Args[0].IsConst() {
		return nil
	}
	return &f.Regions[v.Args[0].Aux]
}

// InSpace reports whether v is an access that is known to be in the given space.
//
//go:noinline
func (f *Func) InSpace(v *Value, s lang.Space) bool {
	r := f.RegionOf(v)
	return r != nil && r.Space == s
}

// NewBlock adds an empty block that returns.
//
//go:noinline
func (f *Func) NewBlock() *Block {
	b := &Block{ID: f.numBlocks}
	b.Succs, b.Preds = b.succs[:0], b.preds[:0]
	f.numBlocks++
	f.Blocks = append(f.Blocks, b)
	return b
}

// NewValue returns a value that is in no block yet.
//
//go:noinline
func (f *Func) NewValue(op Op, t Type, aux uint64, args ...*Value) *Value {
	if len(f.slab) == 0 {
		f.slab = make([]Value, min(max(f.numValues/2, 32), 512))
	}
	v := &f.slab[0]
	f.slab = f.slab[1:]
	v.ID, v.Op, v.Type, v.Aux = f.numValues, op, t, aux
	v.Args = append(v.args[:0], args...)
	f.numValues++
	return v
}

// Const returns the constant with the given bits, in every lane if t is a vector.
//
//go:noinline
func (f *Func) Const(t Type, bits uint64) *Value { return f.intern(OpConst, t, bits&t.Mask()) }

// Undef returns a value whose bits do not matter.
func (f *Func) Undef(t Type) *Value { return f.intern(OpUndef, t, 0) }

// Ramp returns the vector of type t whose lane i holds i*step.
func (f *Func) Ramp(t Type, step int64) *Value {
	if step == 0 {
		return f.Const(t, 0)
	}
	return f.intern(OpRamp, t, uint64(step))
}

// Frame returns the address of the worker's frame.
func (f *Func) Frame() *Value { return f.intern(OpFrame, I64, 0) }

// Field returns the integer at the given offset of the frame. If bits is not
// zero, the integer is known to be from 0 to below 2^bits.
func (f *Func) Field(t Type, offset int64, bits int) *Value {
	return f.intern(OpField, t, uint64(bits)<<32|uint64(offset))
}

func (f *Func) intern(op Op, t Type, bits uint64) *Value {
	key := constKey{bits, uint64(op)<<8 | uint64(t)}
	v := f.consts[key]
	if v == nil {
		if f.consts == nil {
			f.consts = map[constKey]*Value{}
		}
		v = f.NewValue(op, t, bits)
		f.consts[key] = v
	}
	return v
}

// Import returns f's own copy of a value that is in no block.
func (f *Func) Import(v *Value) *Value { return f.intern(v.Op, v.Type, v.Aux) }

// Block is a run of values, phis first. With no successor it returns, with one
// it jumps, and with two it goes to the first if Cond is true. The two differ.
type Block struct {
	ID     int32
	Cold   bool // seldom reached
	Pos    Pos
	place  int32 // where it was last seen among many predecessors; see PredIndex
	Values []*Value
	Cond   *Value
	Succs  []*Block
	Preds  []*Block // in the order of each phi's arguments

	succs, preds [2]*Block
}

// Phis returns the phis at the start of b.
//
//go:noinline
func (b *Block) Phis() []*Value {
	n := 0
	for n < len(b.Values) && b.Values[n].Op == OpPhi {
		n++
	}
	return b.Values[:n:n]
}

// PhisFrom gives the phis of b one more argument, the same as they have from p.
//
//go:noinline
func (b *Block) PhisFrom(p *Block) {
	for _, phi := range b.Phis() {
		lists.Push(&phi.Args, phi.Args[b.PredIndex(p)])
	}
}

// Link adds an edge from b to s. The caller extends the phis of s.
//
//go:noinline
func (b *Block) Link(s *Block) {
	b.Succs = append(b.Succs, s)
	s.Preds = append(s.Preds, b)
}

// PredIndex returns the place of p among b's predecessors.
//
//go:noinline
func (b *Block) PredIndex(p *Block) int {
	if int(p.place) < len(b.Preds) && b.Preds[p.place] == p { // which spares a long search
		return int(p.place)
	}
	return slices.Index(b.Preds, p)
}

// Unlink removes the edge from b to s, with its phi arguments.
func (b *Block) Unlink(s *Block) {
	i := slices.Index(b.Succs, s)
	b.Succs = slices.Delete(b.Succs, i, i+1)
	b.Cond = nil
	s.dropPred(b)
}

func (b *Block) dropPred(p *Block) {
	i := b.PredIndex(p)
	b.Preds = slices.Delete(b.Preds, i, i+1)
	for _, phi := range b.Phis() {
		phi.Args = slices.Delete(phi.Args, i, i+1)
	}
}

// SplitEdge puts an empty block on the edge from b to s.
func (f *Func) SplitEdge(b, s *Block) *Block {
	m := f.NewBlock()
	m.Cold, m.Pos = b.Cold || s.Cold, b.Pos
	b.Succs[slices.Index(b.Succs, s)] = m
	s.Preds[s.PredIndex(b)] = m
	lists.Push(&m.Preds, b)
	lists.Push(&m.Succs, s)
	return m
}

// Flags qualify a value.
type Flags uint8

// The flags.
const (
	// NoWrap marks signed arithmetic whose overflow C leaves undefined. The
	// result still wraps, and no check on memory is dropped on its word.
	NoWrap Flags = 1 << iota
	// Volatile marks an access that is neither merged, moved nor removed.
	Volatile
	// Atomic marks a volatile access that is no data race.
	Atomic
	// InBounds marks an access that cannot leave its region, whatever the
	// kernel and its arguments are, once the checks before it have passed. An engine
	// may leave it unchecked.
	InBounds
	// Copy marks an access that moves part of an aggregate. Undefined bytes,
	// such as padding, may pass through it.
	Copy
	// Stream marks a store whose data need not stay in the cache, or an
	// OpReadRows whose next vectors of rows are worth fetching early.
	Stream
	// Unsigned marks an access whose index is unsigned but is read as signed.
	// A negative index stands for that plus 2^32.
	Unsigned
	// Shared marks an OpRestore of a value that the whole group has alike.
	Shared
)

// Value is an operation and its result.
type Value struct {
	ID      int32
	Op      Op
	Type    Type
	Flags   Flags
	Promise Promise
	Pos     Pos
	Pair    int32  // if not zero, it ties a check to an access; see [Builder.Check]
	Aux     uint64 // see the op
	Args    []*Value
	Block   *Block // nil for a constant

	forward *Value
	args    [3]*Value
}

// IsConst reports whether v is a constant.
func (v *Value) IsConst() bool { return v.Op == OpConst }

// Is reports whether v is the integer or Bool constant n.
//
//go:noinline
func (v *Value) Is(n int64) bool { return v.Op == OpConst && v.Aux == uint64(n)&v.Type.Mask() }

// Int returns the signed value of an integer constant.
//
//go:noinline
func (v *Value) Int() int64 { return v.Type.Signed(v.Aux) }

// Float returns the value of a float constant.
//
//go:noinline
func (v *Value) Float() float64 {
	if v.Type.Wide() {
		return math.Float64frombits(v.Aux)
	}
	return float64(f32(v.Aux))
}

// Cell returns the form in memory of what v loads, stores or updates.
func (v *Value) Cell() Cell { return Cell(v.Aux) }

// Moved returns the type of the value that v loads, stores or updates.
//
//go:noinline
func (v *Value) Moved() Type {
	if v.Op == OpStore {
		return v.Args[2].Type
	}
	return v.Type
}

// Last returns the last argument of v.
func (v *Value) Last() *Value { return v.Args[len(v.Args)-1] }

// SplitConst returns the variable part of the integer v, or nil, and its constant part.
func (v *Value) SplitConst() (*Value, int64) {
	switch {
	case v.IsConst():
		return nil, v.Int()
	case v.HasImm(OpAdd):
		return v.Args[0], v.Args[1].Int()
	}
	return v, 0
}

// ReplaceWith makes w stand for v in all its uses, which see the change after
// [Value.Resolve] or [Func.Sweep].
//
//go:noinline
func (v *Value) ReplaceWith(w *Value) { v.forward = w }

// Resolve returns the value that stands for v.
func (v *Value) Resolve() *Value {
	w := v
	for w.forward != nil {
		w = w.forward
	}
	for v.forward != nil {
		v, v.forward = v.forward, w
	}
	return w
}

// ResolveArgs resolves each argument of v.
func (v *Value) ResolveArgs() {
	for i, a := range v.Args {
		if a.forward != nil {
			v.Args[i] = a.Resolve()
		}
	}
}

// Sweep drops the values that were replaced and points their uses to what
// stands for them.
func (f *Func) Sweep() {
	for _, b := range f.Blocks {
		kept := b.Values[:0]
		for _, v := range b.Values {
			if v.forward == nil {
				v.ResolveArgs()
				kept = append(kept, v)
			}
		}
		b.Values = kept
		if b.Cond != nil {
			b.Cond = b.Cond.Resolve()
		}
	}
}
