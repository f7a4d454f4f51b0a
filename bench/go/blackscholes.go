// global: 2097152
// args: f32[2097152]=rand f32[2097152]=rand f32[2097152]=rand f32[2097152]=0 f32=0.02 f32=0.3

// This folder has the twelve kernels of the benchmark, as a Go programmer writes
// them. Each file is a case; see the README of the folder above.
package main

import "github.com/cleat-go/cleat/kern"

func normalCDF(d float32) float32 {
	k := 1 / (1 + 0.2316419*kern.Abs(d))
	p := k * (0.31938153 + k*(-0.356563782+k*(1.781477937+k*(-1.821255978+k*1.330274429))))
	tail := 0.39894228 * kern.Exp(-0.5*d*d) * p
	if d > 0 {
		return 1 - tail
	}
	return tail
}

// BlackScholes prices a call option for each element.
//
//cleat:kernel
func BlackScholes(it kern.Item, spot, strike, years, call []float32, rate, vol float32) {
	i := it.Global(0)
	s, x, t := 5+25*spot[i], 1+99*strike[i], 0.25+10*years[i]
	spread := vol * kern.Sqrt(t)
	d1 := (kern.Log(s/x) + (rate+0.5*vol*vol)*t) / spread
	call[i] = s*normalCDF(d1) - x*kern.Exp(-rate*t)*normalCDF(d1-spread)
}

// The package is a command only so that no program can import it.
func main() {}
