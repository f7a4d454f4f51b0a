package regalloc

// maxCopies bounds the cold blocks that may each repeat an instruction.
const maxCopies = 4

// sinkToCold takes out of hot blocks what only cold ones use, such as the offset that a
// fault reports, and computes it in each of those.
//
//	o = 4 * i; if (i >= n) trap(o);   =>   if (i >= n) { o = 4 * i; trap(o); }
func (f *Func[Op]) sinkToCold() {
	sunk := f.takeColdOnly()
	if len(sunk) == 0 {
		return
	}
	var code []Instr[Op]
	for b := range f.Blocks {
		block := &f.Blocks[b]
		if !block.Cold {
			continue
		}
		code = code[:0]
		renamed := map[Reg]Reg{}
		var add func(c Instr[Op])
		add = func(c Instr[Op]) {
			for i, r := range c.In {
				def := sunk[r]
				if def == nil {
					continue
				}
				if renamed[r] == 0 {
					again := *def
					again.Out = f.NewReg(f.Homes[r])
					renamed[r] = again.Out
					add(again)
				}
				c.In[i] = renamed[r]
			}
			code = append(code, c)
		}
		for _, c := range block.Code {
			add(c)
		}
		block.Code = append(block.Code[:0], code...)
	}
}

// takeColdOnly removes the instructions that are to sink, and returns them by their results.
func (f *Func[Op]) takeColdOnly() map[Reg]*Instr[Op] {
	const stays = maxCopies + 1
	sunk := map[Reg]*Instr[Op]{}
	copies, lastUser := make([]uint8, len(f.Homes)), make([]int32, len(f.Homes))
	for b := range f.Blocks {
		for _, phi := range f.Blocks[b].Phis {
			for _, r := range phi.In {
				copies[r] = stays
			}
		}
	}
	// Backwards, so that an instruction's users have been counted when it is met.
	for b := len(f.Blocks) - 1; b >= 0; b-- {
		block := &f.Blocks[b]
		kept := len(block.Code)
		for i := kept - 1; i >= 0; i-- {
			c, n := &block.Code[i], uint8(stays)
			sinks := !block.Cold && copies[c.Out] < stays && f.repeatable(c)
			if sinks {
				sunk[c.Out], n = new(*c), copies[c.Out]
			} else if block.Cold {
				n = 1
			}
			for _, r := range c.In {
				if !block.Cold || lastUser[r] != int32(b) {
					copies[r], lastUser[r] = min(copies[r]+n, stays), int32(b)
				}
			}
			if !sinks {
				kept--
				if kept != i {
					block.Code[kept] = *c
				}
			}
		}
		block.Code = block.Code[kept:]
	}
	return sunk
}

// repeatable reports whether c can run later, without keeping more values alive until then.
func (f *Func[Op]) repeatable(c *Instr[Op]) bool {
	variables := 0
	for _, r := range c.In {
		if r != 0 && f.Homes[r].Where == Nowhere {
			variables++
		}
	}
	return c.Hints&Pure != 0 && c.Traits&Effect == 0 && c.Temp == 0 && variables <= 1
}
