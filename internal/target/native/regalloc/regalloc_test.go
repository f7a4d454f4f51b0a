package regalloc

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cleat-go/cleat/internal/ir"
)

// generator writes a random function of nested branches and loops, with cold
// arms and with swaps, which make cycles of moves. I32 and I64 stand for two
// classes of register.
type generator struct {
	*ir.Builder
	*rand.Rand
	vars []ir.Var
}

func (g *generator) value(t ir.Type) *ir.Value {
	x := g.Get(g.vars[g.IntN(len(g.vars))])
	switch {
	case g.IntN(8) == 0:
		return g.Builder.Int(t, g.Int64N(6)+2)
	case x.Type == t:
		return x
	case t == ir.I32:
		return g.Convert(ir.OpTrunc, t, x)
	}
	return g.Convert(ir.OpSExt, t, x)
}

func (g *generator) statements(depth int) {
	inner := func() { g.statements(depth + 1) }
	for range 1 + g.IntN(5) {
		i := g.IntN(len(g.vars))
		x, other := g.vars[i], g.vars[(i+2)%len(g.vars)]
		t := g.Func.VarType(x)
		switch choice := g.IntN(9 - 3*(depth/3)); choice {
		case 0:
			a, b := g.Get(x), g.Get(other)
			g.Set(x, b)
			g.Set(other, a)
		case 1:
			g.Emit(ir.OpKeep, ir.Void, 0, g.value(t))
		case 6, 7:
			g.IfElse(g.Op(ir.OpLtS, g.Get(x), g.value(t)), func() { g.Block.Cold = g.Block.Cold || choice == 7; inner() }, inner)
		case 8:
			n := g.Func.NewVar(ir.I32)
			g.Set(n, g.Builder.Int(ir.I32, 0))
			g.DoWhile(func() *ir.Value {
				inner()
				g.Set(n, g.Imm(ir.OpAdd, g.Get(n), 1))
				return g.Imm(ir.OpLtS, g.Get(n), 3)
			})
		default:
			g.Set(x, g.Op([]ir.Op{ir.OpAdd, ir.OpSub, ir.OpXor, ir.OpRotl}[g.IntN(4)], g.value(t), g.value(t)))
		}
	}
}

func generate(random *rand.Rand) *ir.Func {
	f := ir.NewFunc("random")
	g := &generator{Builder: ir.NewBuilder(f), Rand: random}
	for i := range 4 + 2*g.IntN(8) {
		t := []ir.Type{ir.I32, ir.I64}[i%2]
		g.vars = append(g.vars, f.NewVar(t))
		g.Set(g.vars[i], g.Emit(ir.OpArg, t, g.Uint64()&t.Mask()))
	}
	g.statements(0)
	g.statements(0)
	for _, x := range g.vars[g.IntN(3):] {
		g.Emit(ir.OpKeep, ir.Void, 0, g.Get(x))
	}
	f.Finish()
	for _, b := range f.Blocks {
		for _, s := range slices.Clone(b.Succs) {
			if len(b.Succs) > 1 && len(s.Preds) > 1 {
				f.SplitEdge(b, s)
			}
		}
	}
	return f
}

// machine is code whose operations are IR values, and nil for a branch or a call.
type machine struct {
	Func[*ir.Value]
	pool []uint64
}

func translate(f *ir.Func, random *rand.Rand, mayCall bool) *machine {
	nest, regs, calls := f.Loops(), map[*ir.Value]Reg{}, random.IntN(2) == 0 && mayCall
	m := &machine{Func: Func[*ir.Value]{Blocks: Outline[*ir.Value](nest)}}
	regsOf := func(values ...*ir.Value) (list []Reg) {
		for _, v := range values {
			if home := (Loc{Class: Class(v.Type.Bits() / 64)}); regs[v] == 0 && v.Type != ir.Void {
				if v.IsConst() {
					home.Where, home.At, m.pool = InPool, int32(len(m.pool)), append(m.pool, v.Aux)
				}
				regs[v] = m.NewReg(home)
			}
			list = append(list, regs[v])
		}
		return list
	}
	for i, b := range nest.Order {
		out := &m.Blocks[i]
		for _, v := range b.Values {
			if v.Op == ir.OpPhi {
				out.Phis = append(out.Phis, Phi{regsOf(v)[0], regsOf(v.Args...)})
				continue
			}
			c := Instr[*ir.Value]{Op: v, Out: regsOf(v)[0], Traits: Traits(random.IntN(4)) | Distinct*Traits(random.IntN(2))}
			if copy(c.In[:], regsOf(v.Args...)); v.Op == ir.OpKeep {
				c.Traits |= Effect
			}
			if c.Hints = Hints(random.IntN(int(Ordered))) | Pure; random.IntN(5) == 0 {
				c.Temp = m.NewReg(Loc{Class: Class(random.IntN(2))})
			}
			out.Code = append(out.Code, c)
			if calls && random.IntN(12) == 0 {
				out.Code = append(out.Code, Instr[*ir.Value]{Traits: Effect | Clobbers})
			}
		}
		if b.Cond != nil {
			out.Code = append(out.Code, Instr[*ir.Value]{Traits: Effect, In: [MaxInputs]Reg{regsOf(b.Cond)[0]}})
		}
	}
	return m
}

// run returns the values that the code keeps. Before allocation each virtual
// register is a place of its own, and after it there are no phis.
func (m *machine) run(allocated bool) (kept []uint64) {
	const junk = 0xdeadbeef
	places := map[Loc]uint64{}
	at := func(r Reg, l Loc) Loc {
		switch {
		case !allocated && m.Homes[r].Where != InPool:
			return Loc{At: int32(r)}
		case !allocated:
			l = m.Homes[r]
		}
		if l.Where != InRegister {
			l.Class = 0 // the classes share memory
		}
		return l
	}
	for i, x := range m.pool {
		places[Loc{Where: InPool, At: int32(i)}] = x
	}
	for b, from, steps := 0, -1, 0; steps < 1e5; steps++ {
		block, next := &m.Blocks[b], 0
		if !allocated {
			var incoming []uint64
			for _, phi := range block.Phis {
				incoming = append(incoming, places[at(phi.In[slices.Index(block.Preds, from)], Loc{})])
			}
			for i, phi := range block.Phis {
				places[at(phi.Out, Loc{})] = incoming[i]
			}
		}
		for _, c := range block.Code {
			// An instruction may write these before it reads its inputs.
			if c.Temp != 0 {
				places[at(c.Temp, c.TempLoc)] = junk
			}
			if c.Traits&Distinct != 0 && c.Out != 0 {
				places[at(c.Out, c.OutLoc)] = junk
			}
			switch x, y := places[at(c.In[0], c.InLoc[0])], places[at(c.In[1], c.InLoc[1])]; {
			case c.Traits&Copy != 0:
				places[at(0, c.OutLoc)] = x
			case c.Traits&Clobbers != 0:
				maps.DeleteFunc(places, func(l Loc, _ uint64) bool { return l.Where == InRegister })
			case c.Op == nil:
				next = int(1 - x&1)
			case c.Op.Op == ir.OpKeep:
				kept = append(kept, x)
			case c.Op.Op == ir.OpArg:
				places[at(c.Out, c.OutLoc)] = c.Op.Aux
			default:
				places[at(c.Out, c.OutLoc)] = c.Op.Eval()(x, y, 0)
			}
		}
		if len(block.Succs) == 0 {
			break
		}
		b, from = block.Succs[next], b
	}
	return kept
}

// checkPlaces wants only allowed registers, slots between start and end, and at
// most one operand in memory, where the instruction allows it.
func checkPlaces(c *Instr[*ir.Value], t *Target, start, end int32) error {
	inMemory := 0
	for i, l := range append(c.InLoc[:], c.OutLoc, c.TempLoc) {
		switch l.Where {
		case InRegister:
			if t.Allowed[l.Class]>>l.At&1 == 0 {
				return fmt.Errorf("%v is not allowed", l)
			}
		case InFrame, InPool:
			if size := t.Size[l.Class]; l.Where == InFrame && (l.At < start || l.At+size > end || l.At%size != 0) {
				return fmt.Errorf("%v is misplaced in the frame", l)
			}
			if inMemory++; inMemory > 1 || c.Traits&Copy == 0 && (i >= MaxInputs || c.Traits&FromMemory(i) == 0) {
				return fmt.Errorf("operand %d of %+v is in memory", i, *c)
			}
		}
	}
	return nil
}

var functions = flag.Uint64("functions", 1500, "how many random functions to allocate")

func TestAllocationKeepsMeaning(t *testing.T) { checkAllocation(t, *functions) }

func TestValuesThatAreCrowdedOutKeepTheirMeaning(t *testing.T) {
	defer func(block, whole int32) { blockRoom, funcRoom = block, whole }(blockRoom, funcRoom)
	for _, room := range []int32{0, 4} {
		blockRoom, funcRoom = room, 0
		checkAllocation(t, *functions/10)
	}
}

func checkAllocation(t *testing.T, seeds uint64) {
	const start = 100
	copies := 0
	for seed := range seeds {
		random := rand.New(rand.NewPCG(seed, 0))
		m := translate(generate(random), random, true)
		sets := []uint32{0b110101, 0xf6, 0xffffffff}
		target := &Target{Allowed: [...]uint32{sets[seed%3], sets[seed/3%3], 0}, Size: [...]int32{8, 32, 2}}
		want := m.run(false)
		end := Allocate(&m.Func, target, start)
		if got := m.run(true); !slices.Equal(got, want) || len(want) == 0 {
			t.Fatalf("seed %d: got %x, want %x", seed, got, want)
		}
		for _, b := range m.Blocks {
			for _, c := range b.Code {
				if err := checkPlaces(&c, target, start, int32(end)); err != nil {
					t.Fatalf("seed %d: %v", seed, err)
				}
				if c.OutLoc.Where == InFrame {
					copies++
				}
			}
		}
	}
	if copies == 0 {
		t.Error("nothing was spilled")
	}
}
