package tiles

import (
	"image"
	"slices"
)

// A probe describes one comparison of a window with patches of it, which are
// shorter along one axis. Its fields and methods speak as if that were y.
type probe struct {
	sideways bool // the axis is x
	y        int  // the window lies around this row, as far as the image allows
	depth    int  // how far it reaches to each side, beyond the border
	x, width int  // its columns without the border, where tiles are not whole rows
	fill     fill
	seed     uint64

	// A long probe lies at an edge of the image, and has a patch of the edge's
	// row alone. That shows a job which reads anywhere else in the window.
	long bool
	// A narrow probe takes the place of whole rows, when few of those fit. The
	// job sees an image with shorter rows.
	narrow bool
}

// turn exchanges x and y if the probe is sideways.
func (p probe) turn(r image.Rectangle) image.Rectangle {
	if p.sideways {
		return image.Rect(r.Min.Y, r.Min.X, r.Max.Y, r.Max.X)
	}
	return r
}

// A placed is a probe's rectangles under one rule.
type placed struct {
	rule
	image, window image.Rectangle
	patches       []image.Rectangle // none if there is no room for any
}

// trusted returns the pixels of r that have their whole border in it.
func (at placed) trusted(r image.Rectangle) image.Rectangle {
	trim := func(low, high *int, size int) {
		if *low > 0 {
			*low += at.border
		}
		if *high < size {
			*high -= at.border
		}
	}
	trim(&r.Min.X, &r.Max.X, at.image.Max.X)
	trim(&r.Min.Y, &r.Max.Y, at.image.Max.Y)
	return r
}

// place lays the probe out in at most room pixels. Like a tile's, each side of
// its rectangles lies at a multiple of the alignment or at the image's edge.
func (p probe) place(l *layout, r rule, room int) placed {
	at := placed{rule: r, image: image.Rectangle{Max: l.size}}
	size, step := p.turn(at.image).Max, p.turn(image.Rectangle{Max: l.step}).Max
	down := func(n int) int { return n / r.align * r.align }
	length := min(2*r.border+2*roundUp(p.depth, r.align), size.Y)

	// Where every tile has whole rows, so has the window: a job may use them.
	left, right := 0, size.X
	if p.narrow {
		right = min(roundUp(p.width, l.align), size.X)
		at.image = p.turn(image.Rect(0, 0, right, size.Y))
	} else if step.X < size.X {
		width := roundUp(p.width, r.align)
		if p.fill != realPixels || r != l.rule {
			width = min(width, max(down(min(room/length, l.side)-2*r.border), r.align))
		}
		left, right = max(down(p.x)-r.border, 0), min(down(p.x)+width+r.border, size.X)
	}
	if most := min(room/(right-left), l.side); length > most {
		length = down(most)
	}
	if length == 0 || right-left > l.side {
		return at
	}
	top := min(down(max(p.y-length/2, 0)), roundUp(size.Y-length, r.align))
	bottom := min(top+length, size.Y)
	rows := func(from, to int) image.Rectangle {
		return p.turn(image.Rectangle{image.Pt(left, max(from, top)), image.Pt(right, min(to, bottom))})
	}
	at.window = rows(top, bottom)

	// The patches are the two tiles of a cut at p.y. A long probe's cut is next
	// to the image's edge, and its window moved by one step is a patch too.
	cut := down(p.y)
	patches := []image.Rectangle{rows(top, cut+r.border), rows(cut-r.border, bottom)}
	switch {
	case p.long && p.y == 0:
		patches = []image.Rectangle{rows(0, r.align+r.border), rows(r.align, bottom)}
	case p.long:
		patches = []image.Rectangle{rows(down(bottom-1)-r.border, bottom)}
	}
	at.patches = slices.DeleteFunc(patches, func(patch image.Rectangle) bool {
		return patch.Empty() || patch == at.window || at.trusted(patch).Empty()
	})
	return at
}

// surveyProbes returns the probes on rearranged pixels, for each axis that is cut.
func (c *check) surveyProbes() (probes []probe) {
	l := c.layout
	for _, sideways := range []bool{false, true} {
		p := probe{sideways: sideways}
		size, step := p.turn(image.Rectangle{Max: l.size}).Max, p.turn(image.Rectangle{Max: l.step}).Max
		if step.Y >= size.Y {
			continue
		}
		p.width = size.X
		if step.X < size.X {
			p.width = min(step.X, narrowWidth)
			p.x = (size.X - p.width) / 2
		}
		probes = c.appendProbes(probes, p, size.Y)
		if p.width > narrowWidth && !l.fits() {
			p.narrow, p.width = true, narrowWidth
			probes = c.appendProbes(probes, p, size.Y)
		}
	}
	return probes
}

const narrowWidth = 24

// appendProbes adds every kind of probe in the columns of p.
func (c *check) appendProbes(probes []probe, p probe, height int) []probe {
	add := func(y, depth int, fill fill) {
		p.y, p.depth, p.fill, p.seed = y, depth, fill, uint64(len(probes))
		probes = append(probes, p)
	}

	// Short probes have a cut in the middle. They share one depth, since a driver
	// may compile again for each size of grid. It is also the distance between
	// the origins of window and patch, so an odd one upsets patterns.
	const shortDepth = 3
	tries := 2
	if p.width < narrowWidth {
		tries = 6 // a short seam shows less each time
	}
	for range tries {
		add(height/2, shortDepth, noise)
	}
	if c.palette.varied() {
		for _, step := range []fill{stepAfter, stepBefore, stepAfter | swapped, stepBefore | swapped} {
			add(height/2, shortDepth, step)
		}
	}

	// Long ones find far reads, wrapping and slow changes with position.
	p.long = true
	depth := min(max(c.effort/p.width/2, 32), 1<<15)
	add(0, depth, noise)
	add(height, depth, noise)
	return probes
}

// deepestSeam bounds an array's seams, which are compared when its tiles are done
// and so hold up the stream's end.
const deepestSeam = 2048

// seamProbes returns the probes of the seams above each tile and to its left.
func (c *check) seamProbes() (probes []probe) {
	l := c.layout
	allSeams := (ceilDiv(l.size.Y, l.step.Y)-1)*l.size.X + (ceilDiv(l.size.X, l.step.X)-1)*l.size.Y
	depth := min(max(c.effort/allSeams/2, 1), deepestSeam)
	for tile := range l.tiles() {
		inner, _ := l.tile(tile)
		for _, sideways := range []bool{false, true} {
			p := probe{sideways: sideways, fill: realPixels, depth: depth}
			if r := p.turn(inner); r.Min.Y > 0 {
				p.x, p.width, p.y = r.Min.X, r.Dx(), r.Min.Y
				probes = append(probes, p)
			}
		}
	}
	return probes
}

// suits reports whether a slot's device can run the probe. A job may count on
// the width that all its tiles have, and run out of bounds with another. That
// is harmless only where every access is checked.
func (p probe) suits(s *slot) bool { return !p.narrow || s.crew.Info.ChecksAccesses }
