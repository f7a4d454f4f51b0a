package x86

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/isel"
)

// A run is whole registers, or a half or a quarter of one.

func (s *selector) readRuns(v *ir.Value) []vreg {
	run, register := int(v.Aux), 4*s.width
	address := func(at int) *ir.Value { return v.Args[at/run%len(v.Args)] } // of the run that has a byte
	first, insert, repeat := vmovups|xmm, vinsertLane, vbroadcastLane
	if run > 16 {
		first, insert, repeat = vmovups|half, vinsertHalf, vbroadcastHalf
	}
	filled := min(register, 4*s.Func.Lanes>>v.Type.Shortness()) // shorts may take only half a register
	return isel.Each(max(s.Count(v.Type), 1), func(part int) vreg {
		start := part * register
		m := s.mode(address(start), false)
		switch {
		case run >= register:
			return s.load(vmovups, 0, m.plus(start%run), 0)
		case len(v.Args) == 1:
			return s.load(repeat, 0, m, 0)
		}
		x := s.load(first, 0, m, 0)
		for i := 1; i < filled/run; i++ {
			x = s.load(insert, int64(i), s.mode(address(start+i*run), false), x)
		}
		return x
	})
}

func (s *selector) writeRuns(v *ir.Value) {
	run, register, parts := int(v.Aux), 4*s.width, s.Parts(v.Last())
	for at := 0; at < run*(len(v.Args)-1); at += min(run, register) {
		m, x, place := s.mode(v.Args[at/run], false).plus(at%run), parts[at/register], at%register/run
		switch {
		case run >= register:
			s.store(vmovupsStore, 0, m, x, 0)
		case run == 16:
			s.writeRow(m, 16, x, place)
		case place == 0:
			s.store(vmovupsStore|half, 0, m, x, 0)
		default:
			s.store(vextractHalf, 1, m, x, 0)
		}
	}
}
