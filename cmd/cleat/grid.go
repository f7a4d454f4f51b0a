package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/ir"
)

// largest returns the largest of the parameters that pass a test and have a size, or nil.
func (c *call) largest(test func(*param) bool) (largest *param) {
	for _, p := range c.params {
		if p.size != nil && test(p) && (largest == nil || p.size.count() > largest.size.count()) {
			largest = p
		}
	}
	return largest
}

func (p *param) hasInput() bool { return p.in != nil && p.in.format() != zerosFormat }

// largestInput returns the parameter that others take their size from, or nil.
func (c *call) largestInput() *param { return c.largest((*param).hasInput) }

// modelFor returns the input that p takes its size from, or nil. That is the
// largest, but the result of looking elements up is no larger for a large table.
func (c *call) modelFor(p *param) *param {
	largest := c.largestInput()
	if largest != nil && largest.use.Reach == ir.Fixed && p.use.Reach == ir.Own {
		return cmp.Or(c.largest(func(in *param) bool { return in.hasInput() && in.onePerItem() }), largest)
	}
	return largest
}

// defaultSize returns the size of memory that was given none: the grid's,
// unless the grid only covers the input.
func (c *call) defaultSize(input *param) sizes {
	if input == nil {
		return c.grid
	}
	covers := len(c.grid) == len(input.size) && len(c.local) == len(c.grid)
	for i := 0; covers && i < len(c.grid); i++ {
		covers = input.size[i] <= c.grid[i] && c.grid[i] < input.size[i]+c.local[i]
	}
	if c.grid == nil || covers || len(c.grid) == 1 && (c.grid[0] == input.size.count() || input.Lanes == 1 && c.grid[0] == input.data.Len()) {
		return input.size
	}
	return c.grid
}

// byPosition are the reaches for which the grid decides how much is reached.
const byPosition = ir.Own | ir.Swapped | ir.Moving

// onePerItem reports whether each work-item uses one element of p, and no
// other by its position.
func (p *param) onePerItem() bool {
	if p.use.Reach&byPosition != ir.Own {
		return false
	}
	return p.Kind == cleat.ImageParam || p.use.Stride*int64(p.size.count()) == int64(len(p.data.Data))
}

// gathers reports whether work-items add to elements of p that are not their own.
func (p *param) gathers() bool { return p.use.Reads && p.use.Writes && p.use.Reach != ir.Own }

// lead returns the parameter that has an element for each work-item, or nil.
func (c *call) lead() *param {
	i := slices.IndexFunc(c.params, func(p *param) bool { return p.out != nil })
	if i < 0 {
		return c.largestInput()
	}
	// The size of a histogram or a total says nothing of the work. A kernel that
	// works in groups needs their size too, which the device must not be left to pick.
	if c.params[i].use.Reach == ir.Fixed && c.groupsKnown() {
		return cmp.Or(c.largest((*param).onePerItem), c.params[i])
	}
	return c.params[i]
}

// groupsKnown reports whether the size of the groups is given, if the kernel works in them.
func (c *call) groupsKnown() bool {
	return !c.usage.groups || c.local != nil || c.kernel.Info().RequiredLocal[0] != 0
}

// askForGrid refuses to infer a grid, for a reason.
func (c *call) askForGrid(format string, args ...any) error {
	return usagef("%s; %s", fmt.Sprintf(format, args...), c.gridAdvice())
}

// inferGrid gives each element of the lead a work-item.
func (c *call) inferGrid() (sizes, error) {
	p := c.lead()
	if p == nil {
		return nil, c.askForGrid("no output or input gives the grid's size")
	}
	dims := cmp.Or(c.usage.dims, len(c.local), len(p.size))
	switch {
	case dims == 1 && p.hasChannels():
		return nil, c.askForGrid("%s has %d pixels of %d numbers, and a work-item could be for either", p.Name, p.size.count(), p.channels)
	case dims == 1 && (p.Kind == cleat.BufferParam || len(p.size) == 1):
		return c.padGrid(sizes{p.size.count()}), nil
	case len(p.size) > dims || len(p.size) > 3 || p.mayHaveChannels && c.usage.asked[2].Needed || len(p.size) == 1 && dims == 2:
		return nil, c.askForGrid("%s has the size %v, and the kernel works in %s", p.Name, p.size, plural(dims, "dimension"))
	}
	return c.padGrid(p.size), nil
}

// padGrid gives a grid as many dimensions as the local size.
func (c *call) padGrid(grid sizes) sizes {
	for len(grid) < len(c.local) {
		grid = append(slices.Clip(grid), 1)
	}
	return grid
}

// checkGrid refuses a run without --grid, if the inferred one could leave work undone.
func (c *call) checkGrid() error {
	grid, err := c.inferGrid()
	if err != nil {
		return err
	}
	lead := c.lead()
	if err := c.checkLead(lead, grid); err != nil {
		return err
	}
	// If each work-item makes its own element of the lead, more would have nowhere
	// to write. Each may then use any amount of other memory, as for a matrix product.
	full := lead.out != nil && lead.use.Reach == ir.Own && lead.onePerItem() && !slices.ContainsFunc(c.params, (*param).gathers)
	for _, p := range c.params {
		if c.overruns(p, grid) {
			return usagef("a grid of %v, the size of %s, would take the kernel past the end of %s, which has the size %v; change a size, or use --grid %d", grid, lead.Name, p.Name, p.size, p.parts())
		}
		reach := p.use.Reach & byPosition
		if !p.isMemory() || reach == 0 || p.coveredBy(grid) || full && reach != ir.Own {
			continue
		}
		if p.takesChannelsForPixels() && len(grid) == 2 && len(p.size) == 2 {
			return usagef("%s has %d channels, and the kernel takes one number for a pixel; use :gray, or for each number to be a pixel --grid %dx%d and a width of %[3]d",
				p.Name, p.channels, p.size[0]*p.channels, p.size[1])
		}
		return c.askForGrid("a grid of %v, the size of %s, could leave out part of %s, which has the size %v", grid, lead.Name, p.Name, p.size)
	}
	return c.checkDimensions(grid, c.local)
}

// hasChannels reports whether p's pixels have more numbers than its type says.
func (p *param) hasChannels() bool {
	return p.Kind == cleat.BufferParam && p.channels > max(p.Lanes, 1)
}

// takesChannelsForPixels reports whether a work-item's part of p is one number of several in a pixel.
func (p *param) takesChannelsForPixels() bool {
	return p.hasChannels() && p.use.Stride == int64(p.data.Type.Size())
}

// overruns reports whether a flat grid is sure to leave p, on a driver, which
// would not notice. The built-in device says where it happens.
func (c *call) overruns(p *param, grid sizes) bool {
	return c.dev.Info().Kind != cleat.Builtin && c.usage.dims == 1 && p.endsBefore(grid)
}

// endsBefore reports whether every work-item needs a part of p, and some have none.
func (p *param) endsBefore(grid sizes) bool {
	return p.Kind == cleat.BufferParam && p.use.Always && p.parts() < int64(grid.count())
}

// parts returns for how many work-items a buffer has a part of their own.
func (p *param) parts() int64 { return (int64(len(p.data.Data)) + p.use.Stride - 1) / p.use.Stride }

// checkLead refuses a grid that has the lead's size for no good reason.
func (c *call) checkLead(lead *param, grid sizes) error {
	some := func(test func(*param) bool) bool { return slices.ContainsFunc(c.params, test) }
	blind := !c.usage.known() && c.usage.dims == 0 && c.local == nil
	// Where the position picks no element, each further work-item adds once more.
	// Tiles refuse such a kernel with a better reason.
	placed := some(func(p *param) bool { return p.use.Reach&^ir.Fixed != 0 })
	single := c.usage.dims == 0 && grid.count() == 1
	square := len(grid) < 2 || grid[0] == grid[1]
	switch {
	case blind && lead.Kind == cleat.BufferParam && slices.Max(grid) < grid.count():
		return usagef("%s has the size %v, and cleat cannot tell in how many dimensions the kernel works; use --grid %d or --grid %[2]v", lead.Name, lead.size, grid.count())
	case !placed && !single && !c.tiled && some((*param).gathers):
		return c.askForGrid("the size of %s does not say how many work-items the kernel needs", lead.Name)
	case lead.use.Reach&ir.Swapped != 0 && !square && !some((*param).onePerItem):
		return usagef("%s has the size %v, and the kernel takes id 0 for its row; use --grid %v", lead.Name, lead.size, sizes(reversed(grid)))
	}
	return nil
}

// coveredBy reports whether a grid has a work-item for every part of p.
func (p *param) coveredBy(grid sizes) bool {
	if p.use.Reach&byPosition != ir.Own {
		return p.size.count() <= grid.count()
	}
	if p.onePerItem() && len(p.size) == len(grid) {
		for i, n := range p.size {
			if n > grid[i] {
				return false
			}
		}
	}
	if p.Kind == cleat.ImageParam {
		return p.size.count() <= grid.count()
	}
	return p.parts() <= int64(grid.count())
}
