package main

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/ir"
)

// A gridFlag is the text of --grid, whose sizes may be those of parameters.
type gridFlag string

var sizeInGrid = regexp.MustCompile(`((?:\b[A-Za-z_]|[^\x00-\x7f])[\pL\p{Nd}_]*)\.(?:width|height|depth|len)\b`)

// Set, String and Type make it a flag.
func (g *gridFlag) Set(text string) error {
	*g = gridFlag(text)
	if _, err := parseSizes(sizeInGrid.ReplaceAllString(text, "1")); err != nil {
		return usagef("%q is not a size such as 1024, 640x480, in.len or in.width,in.height", text)
	}
	return nil
}
func (g *gridFlag) String() string { return string(*g) }
func (*gridFlag) Type() string     { return "size" }

// expandGrid returns the text of --grid with numbers for NAME.width and the like,
// once the inputs are loaded. It notes a + before it.
func (c *call) expandGrid(text string) (_ string, err error) {
	text, c.gridMeant = strings.CutPrefix(text, "+")
	text = sizeInGrid.ReplaceAllStringFunc(text, func(reference string) string {
		name, _, _ := strings.Cut(reference, ".")
		// An output that gives the grid its size cannot take the grid's.
		if p := c.find(name); p != nil && p.isMemory() {
			err = cmp.Or(err, p.blame(c.allocate(p)))
		}
		if err == nil {
			reference, err = c.replaceSizes(reference)
		}
		return reference
	})
	return text, err
}

// checkDimensions refuses a grid in other dimensions than the kernel's.
func (c *call) checkDimensions(grid, local sizes) error {
	asked := c.usage.asked
	// To a kernel that never asks where it is, a grid is just a number.
	if c.gridMeant || !slices.ContainsFunc(asked[:], func(d ir.Dimension) bool { return d.Global }) {
		return nil
	}
	if required := c.kernel.Info().RequiredLocal; local == nil {
		local = required[:]
	}
	for d, dim := range asked {
		inOneGroup := d < min(len(grid), len(local)) && dim.Local && grid[d] <= local[d]
		data := c.largest(func(p *param) bool { return p.use.Reach&^ir.Fixed != 0 && p.spans(d) })
		switch {
		case d < len(grid) && grid[d] > 1 && !dim.Global && !inOneGroup:
			return usagef("kernel %s does not ask where it is in dimension %d, so a grid of %v would do the same work %d times; %s; to run the grid anyway, write --grid +%[3]v",
				c.kernel.Name(), d, grid, grid[d], c.gridAdvice())
		case d >= len(grid) && dim.Needed && data != nil:
			return usagef("kernel %s asks for its id in dimension %d, which %s has and a grid of %v lacks; %s; to run the grid anyway, write --grid +%[4]v",
				c.kernel.Name(), d, data.Name, grid, c.gridAdvice())
		}
	}
	return nil
}

// spans reports whether p has several elements, or else channels, along a dimension.
func (p *param) spans(dim int) bool {
	return dim < len(p.size) && p.size[dim] > 1 || dim == len(p.size) && p.hasChannels()
}

// gridAdvice asks for --grid, with its value as far as that is known.
func (c *call) gridAdvice() string {
	// An input says more than an output, which may be a histogram.
	placed := func(p *param) bool { return p.use.Reach&byPosition != 0 }
	p := cmp.Or(c.largest(func(p *param) bool { return placed(p) && p.hasInput() }), c.largest(placed))
	if p == nil {
		return "use --grid with the number of work-items that the kernel needs"
	}
	grid, condition := c.gridOver(p)
	if single := c.largest((*param).onePerItem); single != nil && p.endsBefore(grid) {
		grid, condition = c.gridOver(single) // each work-item takes several of p's elements
	}
	short := c.largest(func(q *param) bool { return q.endsBefore(grid) })
	switch {
	case p.mayHaveChannels && len(grid) != 1:
		return p.lastAxisAdvice() + ", or use --grid"
	case grid == nil:
		return "use --grid with " + plural(c.usage.dims, "size")
	case short != nil:
		return fmt.Sprintf("%s is too small for a grid of %v; change a size, or use --grid with no more than %s", short.Name, grid, plural(int(short.parts()), "work-item"))
	case !c.groupsKnown():
		condition += ", with --local if the size of its groups matters"
	}
	return fmt.Sprintf("use --grid %v%s", grid, condition)
}

// gridOver returns the grid that covers p, or nil, and what that assumes.
func (c *call) gridOver(p *param) (grid sizes, condition string) {
	asked, reach := c.usage.asked, p.use.Reach&byPosition
	flat := c.usage.dims <= 1 || asked[0].Global && !asked[1].Global && !asked[2].Global
	condition = " if each work-item is for one element of " + p.Name
	if p.hasChannels() {
		condition = " if each work-item is for one pixel of " + p.Name
	}
	switch rank := len(p.size); {
	case flat && reach == ir.Own && p.Kind == cleat.BufferParam:
		return sizes{int(p.parts())}, ""
	case flat:
		return sizes{p.size.count()}, condition
	case rank < len(asked) && asked[rank].Needed && p.hasChannels():
		return append(slices.Clip(p.size), p.channels), " if the last id is the channel"
	case rank > c.usage.dims || rank == 1 && asked[1].Needed:
		return nil, ""
	case reach == ir.Swapped:
		return reversed(p.size), condition
	case p.onePerItem():
		return p.size, ""
	}
	return p.size, condition
}
