package tiles

import (
	"bytes"
	"image"
	"math/rand/v2"
	"slices"
)

// A fill says which pixels a probe's window holds.
type fill uint8

const (
	realPixels fill = 0
	noise      fill = 1 // the palette at random

	// A step has one pixel throughout one of the two patches, and another
	// beyond it. It shows a maximum or a minimum, which noise saturates.
	stepAfter  fill = 2
	stepBefore fill = 4
	swapped    fill = 8 // the two pixels change places
)

// A palette holds pixels of a stream that differ from one another. Probes are
// painted with whole pixels of the real data, taken from one place in all the
// planes, since a job may accept only some values: indices, say, or no NaN.
type palette struct {
	planes []*Plane
	// For each input that is not flat, the numbers of pixels that differ in it.
	// A sparse plane's few get as much of the noise as a busy plane's many.
	choices [][]int
}

const (
	paletteSamples = 256
	noisePeriod    = 4099 // a prime, so that no row or block repeats the last
)

func newPalette(planes []*Plane) palette {
	pal := palette{planes: planes}
	for _, p := range planes {
		if !p.Reads {
			continue
		}
		if distinct := p.distinctPixels(); len(distinct) > 1 {
			pal.choices = append(pal.choices, distinct)
		}
	}
	return pal
}

func (pal palette) varied() bool { return len(pal.choices) > 0 }

func (m raster) pixel(i int) []byte { return m.data[i*m.pixelSize:][:m.pixelSize] }

// distinctPixels returns the numbers of some pixels that all differ.
func (m raster) distinctPixels() (found []int) {
	seen, n := map[string]bool{}, area(m.bounds)
	add := func(i int) {
		if !seen[string(m.pixel(i))] {
			seen[string(m.pixel(i))], found = true, append(found, i)
		}
	}
	rng := rand.New(rand.NewPCG(1, 1))
	for range paletteSamples {
		add(rng.IntN(n))
	}
	if len(found) > paletteSamples/16 {
		return found
	}

	// The data is mostly flat, and samples miss a lone spot. So take the first
	// change in each stretch.
	stretch := ceilDiv(n, paletteSamples)
	for start := 0; start < n; start += stretch {
		if i := m.firstChange(start, min(start+stretch, n-1)); i >= 0 {
			add(i)
			add(i + 1)
		}
	}
	return found
}

// firstChange returns the first pixel from start up to end that differs from
// the next, or -1.
func (m raster) firstChange(start, end int) int {
	const run = 1024 // pixels that are compared at once
	for ; start < end; start += run {
		data := m.data[start*m.pixelSize : (min(start+run, end)+1)*m.pixelSize]
		if bytes.Equal(data[m.pixelSize:], data[:len(data)-m.pixelSize]) {
			continue
		}
		for bytes.Equal(m.pixel(start), m.pixel(start+1)) {
			start++
		}
		return start
	}
	return -1
}

// paint returns the source of each input's pixels in a probe's window.
func (pal palette) paint(p probe, at placed) func(*Plane) raster {
	if p.fill == realPixels {
		return realSource
	}
	painted := map[*Plane]raster{}
	for _, plane := range pal.planes {
		switch {
		case !plane.Reads:
		case p.fill == noise:
			painted[plane] = plane.source.repeat(pal.noise(p.seed, area(at.window)), at.window)
		default:
			patch := at.patches[0]
			if p.fill&stepBefore != 0 {
				patch = at.patches[len(at.patches)-1]
			}
			two := pal.twoPixels(p.fill&swapped != 0)
			painted[plane] = plane.source.repeat(two[:1], at.window)
			painted[plane].copyFrom(plane.source.repeat(two[1:], patch), patch)
		}
	}
	return func(plane *Plane) raster { return painted[plane] }
}

// noise returns up to n of the palette's pixels, in an order that the seed fixes.
func (pal palette) noise(seed uint64, n int) []int {
	if !pal.varied() {
		return []int{0}
	}
	rng, picks := rand.New(rand.NewPCG(2, seed)), make([]int, min(n, noisePeriod))
	for i := range picks {
		choices := pal.choices[rng.IntN(len(pal.choices))]
		picks[i] = choices[rng.IntN(len(choices))]
	}
	return picks
}

// twoPixels returns two that differ in the flattest input, which is the one
// whose seams show least.
func (pal palette) twoPixels(swap bool) []int {
	flattest := slices.MinFunc(pal.choices, func(a, b []int) int { return len(a) - len(b) })
	first, last := flattest[0], flattest[len(flattest)-1]
	if swap {
		return []int{last, first}
	}
	return []int{first, last}
}

// repeat fills a new raster with the pixels of m that picks lists, over and over.
func (m raster) repeat(picks []int, bounds image.Rectangle) raster {
	data, n := make([]byte, area(bounds)*m.pixelSize), 0
	for _, i := range picks {
		n += copy(data[n:], m.pixel(i))
	}
	for n < len(data) {
		n += copy(data[n:], data[:n])
	}
	return raster{data, bounds, m.pixelSize}
}
