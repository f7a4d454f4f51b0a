package arm64

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/isel"
)

// inRuns returns where part i of the runs at the addresses is. A run is whole registers.
func (s *selector) inRuns(v *ir.Value, addresses []*ir.Value, i int) mode {
	n := int(v.Aux) / vectorBytes
	return s.mode(addresses[i/n%len(addresses)], vectorBytes, n).plus(int64(i%n) * vectorBytes)
}

func (s *selector) readRuns(v *ir.Value) []vreg {
	return isel.Each(s.Count(v.Type), func(i int) vreg { return s.load(load|toVector, vectorBytes, s.inRuns(v, v.Args, i)) })
}

func (s *selector) writeRuns(v *ir.Value) {
	addresses := v.Args[:len(v.Args)-1]
	for i, part := range s.Parts(v.Last())[:len(addresses)*int(v.Aux)/vectorBytes] {
		s.store(vectorBytes, s.inRuns(v, addresses, i), part)
	}
}
