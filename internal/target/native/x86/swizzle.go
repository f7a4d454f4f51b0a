package x86

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/target/native/isel"
	"github.com/cleat-go/cleat/internal/target/native/regalloc"
)

func (s *selector) swizzle(v *ir.Value) []vreg {
	parts := s.Swizzle(v, s.permute)
	if s.Class(v.Type) == regalloc.Scalar {
		return []vreg{s.firstLane(v.Type, parts[0])}
	}
	return parts
}

// A shuffle is an instruction with an immediate that takes words from two registers.
type shuffle struct {
	code    opcode
	imm     int64
	swapped bool // it takes the second register first
}

// source returns the word that c puts in place i, counted as in a pick.
func (c shuffle) source(i, width int) int {
	lane, second, word := i&^3, i%2, 0
	switch c.code {
	case vunpcklps:
		word = lane + i%4/2
	case vunpckhps:
		word = lane + 2 + i%4/2
	case vshufps:
		second, word = i%4/2, lane+int(c.imm>>(i%4*2)&3)
	case vblendps:
		second, word = int(c.imm>>i&1), i
	case vperm2f128:
		second, word = int(c.imm>>(lane+1)&1), int(c.imm>>lane&1)*4+i%4
	}
	return (second^int(bit(c.swapped)))*width + word
}

// shuffles returns those that may give the words of p, in its order or another.
func (s *selector) shuffles(p isel.Pick) (list []shuffle) {
	var inPlace, blend int64
	var places [2][]int // within 128 bits, of the words of each register
	var lanes []int     // of 128 bits
	for i, word := range p {
		if word < 0 {
			continue
		}
		inPlace, blend = inPlace|int64(word%4)<<(i%4*2), blend|int64(word/s.width)<<(word%s.width)
		if mine := &places[word/s.width]; !slices.Contains(*mine, word%4) {
			lists.Push(mine, word%4)
		}
		if !slices.Contains(lanes, word/4) {
			lists.Push(&lanes, word/4)
		}
	}
	if s.level == AVX2 {
		twoOf := func(places []int) int64 { return int64(places[0] | places[len(places)-1]<<2) }
		list = []shuffle{{vblendps, blend, false}, {vshufps, twoOf(places[0]) | twoOf(places[1])<<4, false},
			{vperm2f128, int64(lanes[0] | lanes[1]<<4), false}}
	}
	for _, swapped := range []bool{false, true} {
		list = append(list, shuffle{vshufps, inPlace, swapped}, shuffle{vunpcklps, 0, swapped}, shuffle{vunpckhps, 0, swapped})
	}
	return list
}

// permute carries out p.
func (s *selector) permute(x, y vreg, p isel.Pick) vreg {
	if y == 0 {
		return s.permuteOne(x, p)
	}
	emit := func(c shuffle) vreg {
		if c.swapped {
			return s.binary(c.code, c.imm, y, x)
		}
		return s.binary(c.code, c.imm, x, y)
	}
	shuffles := s.shuffles(p)
	for _, c := range shuffles {
		if p.Is(func(i int) int { return c.source(i, s.width) }) {
			return emit(c)
		}
	}
	if s.level == AVX512 {
		return s.Emit(regalloc.Vector, opOf(formIndexed, vpermi2d), regalloc.Distinct|third, x, y, s.indices(p))
	}

	// AVX2 takes two steps if one shuffle gives all the words, and otherwise three.
	for _, c := range shuffles {
		given := isel.NewPick(s.width, func(i int) int { return c.source(i, s.width) })
		rest := isel.NewPick(s.width, func(i int) int { return slices.Index(given, p[i]) })
		if p.Is(func(i int) int { return given[max(rest[i], 0)] }) {
			return s.permuteOne(emit(c), rest)
		}
	}
	var blend int64
	side := func(source vreg, n int) vreg {
		return s.permuteOne(source, isel.NewPick(s.width, func(i int) int {
			if p[i] < 0 || p[i]/s.width != n {
				return -1
			}
			blend |= int64(n) << i
			return p[i] % s.width
		}))
	}
	x, y = side(x, 0), side(y, 1)
	return s.binary(vblendps, blend, x, y)
}

// permuteOne needs no table of indices where an immediate can say them.
func (s *selector) permuteOne(x vreg, p isel.Pick) vreg {
	var words, pairs int64
	for i, word := range p {
		words, pairs = words|int64(max(word, 0)%4)<<(i%4*2), pairs|int64(max(word, 0)/2%4)<<(i/2%4*2)
	}
	switch {
	case p.InPlace():
		return x
	case p.Is(func(i int) int { return i&^3 + int(words>>(i%4*2)&3) }):
		return s.unary(vpshufd, words, x)
	case p.Is(func(i int) int { return i&^7 + int(pairs>>(i/2%4*2)&3)*2 + i%2 }):
		return s.unary(vpermq, pairs, x)
	case p.Is(func(int) int { return 0 }):
		return s.unary(vbroadcast[0], 0, x)
	}
	return s.binary(vpermd, 0, s.indices(p), x)
}

//go:noinline
func (s *selector) indices(p isel.Pick) vreg {
	return s.Table(ir.I32, func(i int) uint64 { return uint64(max(p[i], 0)) })
}
