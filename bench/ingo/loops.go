package main

import (
	"math"
	"math/bits"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cleat-go/cleat/internal/sys/clock"
	"github.com/cleat-go/cleat/internal/tool/benchcase"
)

// A loop is a case as one would write it with no cleat. It takes the case's arguments,
// and computes the same outputs.
type loop func(args []any)

// measureLoop follows the rule for kernels: the best of at least three runs and 300 ms.
func measureLoop(c *benchcase.Case, run loop) *benchcase.Result {
	args, outputs := c.OnHost()
	run(args)
	r := &benchcase.Result{Run: math.MaxInt64, Outputs: outputs()}
	for runs, began := 0, time.Now(); runs < 3 || time.Since(began) < 300*time.Millisecond; runs++ {
		start := clock.Now()
		run(args)
		r.Run = min(r.Run, clock.Now()-start)
	}
	return r
}

// parallel shares the numbers below n among all cores, in enough parts to balance them.
func parallel(n int, part func(lo, hi int)) {
	cores := runtime.GOMAXPROCS(0)
	size := max(n/(16*cores), 1)
	var taken atomic.Int64
	var wg sync.WaitGroup
	for range cores {
		wg.Go(func() {
			for {
				lo := int(taken.Add(int64(size))) - size
				if lo >= n {
					return
				}
				part(lo, min(lo+size, n))
			}
		})
	}
	wg.Wait()
}

var loops = map[string]loop{
	"blackscholes": blackScholes, "blur": blur, "hash": hash, "histogram": histogram, "mandelbrot": mandelbrot,
	"matmul_naive": matMul, "matmul_tiled": matMulByRows, "nbody": nBody, "reduce": reduce, "saxpy": saxpy,
	"spmv": spMV, "tonemap": toneMap,
}

func floats(arg any) []float32 { return arg.([]float32) }
func integer(arg any) int      { return int(arg.(int32)) }

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
func exp(x float32) float32  { return float32(math.Exp(float64(x))) }

func normalCDF(d float32) float32 {
	k := 1 / (1 + 0.2316419*float32(math.Abs(float64(d))))
	p := k * (0.31938153 + k*(-0.356563782+k*(1.781477937+k*(-1.821255978+k*1.330274429))))
	tail := 0.39894228 * exp(-0.5*d*d) * p
	if d > 0 {
		return 1 - tail
	}
	return tail
}

func blackScholes(args []any) {
	spot, strike, years, call := floats(args[0]), floats(args[1]), floats(args[2]), floats(args[3])
	rate, vol := args[4].(float32), args[5].(float32)
	parallel(len(call), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			s, x, t := 5+25*spot[i], 1+99*strike[i], 0.25+10*years[i]
			spread := vol * sqrt(t)
			d1 := (float32(math.Log(float64(s/x))) + (rate+0.5*vol*vol)*t) / spread
			call[i] = s*normalCDF(d1) - x*exp(-rate*t)*normalCDF(d1-spread)
		}
	})
}

func blur(args []any) {
	in, out, w, h, radius := floats(args[0]), floats(args[1]), integer(args[2]), integer(args[3]), integer(args[4])
	parallel(h, func(lo, hi int) {
		for y := lo; y < hi; y++ {
			for x := range w {
				var sum float32
				for dy := -radius; dy <= radius; dy++ {
					row := in[min(max(y+dy, 0), h-1)*w:]
					for dx := -radius; dx <= radius; dx++ {
						sum += row[min(max(x+dx, 0), w-1)]
					}
				}
				out[y*w+x] = sum / float32((2*radius+1)*(2*radius+1))
			}
		}
	})
}

// mix takes values, so that Go inlines it and needs no memory for them.
func mix(a, b, c, d uint32) (_, _, _, _ uint32) {
	a += b
	d = bits.RotateLeft32(d^a, 16)
	c += d
	b = bits.RotateLeft32(b^c, 12)
	a += b
	d = bits.RotateLeft32(d^a, 8)
	c += d
	return a, bits.RotateLeft32(b^c, 7), c, d
}

func hash(args []any) {
	seed, out := args[0].([]uint32), args[1].([]uint32)
	parallel(len(out), func(lo, hi int) {
		for id := lo; id < hi; id++ {
			var s [16]uint32
			for i := range s {
				s[i] = seed[id]*uint32(2*i+1) + uint32(i)
			}
			for range 10 {
				s[0], s[4], s[8], s[12] = mix(s[0], s[4], s[8], s[12])
				s[1], s[5], s[9], s[13] = mix(s[1], s[5], s[9], s[13])
				s[2], s[6], s[10], s[14] = mix(s[2], s[6], s[10], s[14])
				s[3], s[7], s[11], s[15] = mix(s[3], s[7], s[11], s[15])
				s[0], s[5], s[10], s[15] = mix(s[0], s[5], s[10], s[15])
				s[1], s[6], s[11], s[12] = mix(s[1], s[6], s[11], s[12])
				s[2], s[7], s[8], s[13] = mix(s[2], s[7], s[8], s[13])
				s[3], s[4], s[9], s[14] = mix(s[3], s[4], s[9], s[14])
			}
			var folded uint32
			for _, word := range s {
				folded ^= word
			}
			out[id] = folded
		}
	})
}

func histogram(args []any) {
	in, bins := args[0].([]byte), args[1].([]uint32)
	parallel(len(in), func(lo, hi int) {
		var mine [256]uint32
		for _, b := range in[lo:hi] {
			mine[b]++
		}
		for i, n := range mine {
			atomic.AddUint32(&bins[i], n)
		}
	})
}

func mandelbrot(args []any) {
	out, side, limit := args[0].([]int32), integer(args[1]), integer(args[2])
	parallel(side, func(lo, hi int) {
		for py := lo; py < hi; py++ {
			for px := range side {
				cr, ci := -2+3*float32(px)/float32(side), -1.5+3*float32(py)/float32(side)
				var r, i float32
				n := 0
				for n < limit && r*r+i*i <= 4 {
					r, i = r*r-i*i+cr, 2*r*i+ci
					n++
				}
				out[py*side+px] = int32(n)
			}
		}
	})
}

func matMul(args []any) {
	a, b, c, n := floats(args[0]), floats(args[1]), floats(args[2]), integer(args[3])
	parallel(n, func(lo, hi int) {
		for row := lo; row < hi; row++ {
			for col := range n {
				var sum float32
				for k := range n {
					sum += a[row*n+k] * b[k*n+col]
				}
				c[row*n+col] = sum
			}
		}
	})
}

// matMulByRows stands for the tiles: it is how a plain loop spares the cache.
func matMulByRows(args []any) {
	a, b, c, n := floats(args[0]), floats(args[1]), floats(args[2]), integer(args[3])
	parallel(n, func(lo, hi int) {
		for row := lo; row < hi; row++ {
			sums := c[row*n:][:n]
			clear(sums)
			for k, x := range a[row*n:][:n] {
				for col, y := range b[k*n:][:n] {
					sums[col] += x * y
				}
			}
		}
	})
}

func nBody(args []any) {
	body, accel, n := floats(args[0]), floats(args[1]), integer(args[2])
	parallel(n, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			here := [4]float32(body[4*i:])
			var x, y, z float32
			for other := body; len(other) >= 4; other = other[4:] {
				dx, dy, dz := other[0]-here[0], other[1]-here[1], other[2]-here[2]
				inv := 1 / sqrt(dx*dx+dy*dy+dz*dz+0.01)
				pull := other[3] * inv * inv * inv
				x, y, z = x+dx*pull, y+dy*pull, z+dz*pull
			}
			accel[4*i], accel[4*i+1], accel[4*i+2], accel[4*i+3] = x, y, z, 0
		}
	})
}

func reduce(args []any) {
	in, partial := floats(args[0]), floats(args[1])
	size := len(in) / len(partial)
	parallel(len(partial), func(lo, hi int) {
		for group := lo; group < hi; group++ {
			var sum float32
			for _, x := range in[group*size:][:size] {
				sum += x
			}
			partial[group] = sum
		}
	})
}

func saxpy(args []any) {
	x, y, out, a := floats(args[0]), floats(args[1]), floats(args[2]), args[3].(float32)
	parallel(len(out), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			out[i] = a*x[i] + y[i]
		}
	})
}

func spMV(args []any) {
	column, value, x, y := args[0].([]uint32), args[1].([]float64), args[2].([]float64), args[3].([]float64)
	n := int(args[4].(uint32))
	parallel(len(y), func(lo, hi int) {
		for row := lo; row < hi; row++ {
			first := row * 16
			count := 4 + int(column[first]%13)
			var sum float64
			for k := first; k < first+count; k++ {
				sum += value[k] * x[int(column[k])&(n-1)]
			}
			y[row] = sum
		}
	})
}

func linear(c uint8) float32     { return float32(math.Pow(float64(float32(c)/255), 2.2)) }
func encode(light float32) uint8 { return uint8(min(sqrt(light)*255+0.5, 255)) }

func toneMap(args []any) {
	in, out, exposure := args[0].([]byte), args[1].([]byte), args[2].(float32)
	parallel(len(in)/4, func(lo, hi int) {
		for i := 4 * lo; i < 4*hi; i += 4 {
			r, g, b := linear(in[i])*exposure, linear(in[i+1])*exposure, linear(in[i+2])*exposure
			scale := 1 + (0.2126*r + 0.7152*g + 0.0722*b)
			out[i], out[i+1], out[i+2], out[i+3] = encode(r/scale), encode(g/scale), encode(b/scale), in[i+3]
		}
	})
}
