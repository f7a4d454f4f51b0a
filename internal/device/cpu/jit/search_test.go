package jit

import (
	"slices"
	"testing"

	"github.com/cleat-go/cleat/internal/target/native/spmd"
	"github.com/cleat-go/cleat/internal/target/native/spmd/cost"
)

// searchLanes returns the lanes that a search compiles, given the time that each number takes.
func searchLanes(first cost.Choice, times map[int]float64) (compiled []int) {
	with := func(lanes int) *program {
		p := &program{Program: &spmd.Program{Choice: first, Items: lanes}}
		p.Lanes, p.machine.Lanes, p.machine.Width = lanes, lanes, 8
		return p
	}
	holder := with(first.Lanes)
	s := search{tried: []spmd.Machine{holder.machine}}
	for m, ok := s.next(holder); ok; m, ok = s.next(holder) {
		s.tried, compiled = append(s.tried, m), append(compiled, m.Lanes)
		rival, ratio := with(m.Lanes), times[m.Lanes]/times[holder.Lanes]
		s.compare(holder, rival, ratio)
		if ratio < margin {
			holder = rival
		}
	}
	return compiled
}

func TestSearchCompilesOnlyWhatMayWin(t *testing.T) {
	for _, c := range []struct {
		name  string
		first cost.Choice
		times map[int]float64
		want  []int
	}{
		{"flat", cost.Choice{Lanes: 16}, map[int]float64{8: 1.03, 16: 1}, []int{8}},
		{"falling", cost.Choice{Lanes: 16}, map[int]float64{8: 1.5, 16: 1, 32: 0.75, 64: 0.6}, []int{8, 32, 64}},
		{"levelling", cost.Choice{Lanes: 16}, map[int]float64{8: 1.2, 16: 1, 32: 0.94}, []int{8, 32}},
		{"rising", cost.Choice{Lanes: 32}, map[int]float64{8: 0.8, 16: 0.7, 32: 1}, []int{16, 8}},
		{"narrow", cost.Choice{Lanes: 8}, map[int]float64{8: 1, 16: 1.2}, []int{16}},
		{"crowded", cost.Choice{Lanes: 8, Crowded: true}, nil, nil},
		{"long", cost.Choice{Lanes: 8, Long: true}, nil, nil},
		{"long but falling", cost.Choice{Lanes: 16, Long: true}, map[int]float64{8: 1.4, 16: 1, 32: 1}, []int{8, 32}},
	} {
		c.first.MostLanes = 64
		if got := searchLanes(c.first, c.times); !slices.Equal(got, c.want) {
			t.Errorf("%s: compiled %v lanes, want %v", c.name, got, c.want)
		}
	}
}
