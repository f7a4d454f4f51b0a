package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cmd/cleat/internal/array"
)

// tileFlags ask for a run in tiles.
type tileFlags struct {
	on     bool
	border uint16
	align  uint16
	memory string
}

func (t *tileFlags) register(f *pflag.FlagSet) {
	f.BoolVar(&t.on, "tile", false, "cut data that does not fit a device into tiles, which all that --device matches share")
	f.Uint16Var(&t.border, "border", 0, "how many `pixels` away the kernel reads; implies --tile")
	f.Uint16Var(&t.align, "align", 0, "start tiles at multiples of this many `pixels`, for a kernel with a pattern; implies --tile")
	f.StringVar(&t.memory, "memory", "", "the most that tiles take on a device, a `size` such as 512MiB; implies --tile")
}

func (t *tileFlags) wanted() bool { return t.on || t.border > 0 || t.align > 0 || t.memory != "" }

// A tiledCall is a call that is cut into tiles.
type tiledCall struct {
	*call
	tiling cleat.Tiling
	planes map[string]cleat.Mem[cleat.Raw] // by parameter
}

// cutUp makes planes of the pointers and images that have the first output's size.
func (r *runner) cutUp(c *call) (*tiledCall, error) {
	i := slices.IndexFunc(c.params, func(p *param) bool { return p.out != nil })
	switch {
	case r.grid != nil || r.offset != nil:
		return nil, usagef("each tile has a grid of its own; leave out --grid and --offset")
	case i < 0 || len(c.params[i].size) > 2:
		return nil, usagef("tiles need an output of one or two dimensions")
	}
	size := c.params[i].size
	t := &tiledCall{call: c, planes: map[string]cleat.Mem[cleat.Raw]{}}
	t.tiling = cleat.Tiling{Width: size[0], Height: size[1:].count(), Border: int(r.tile.border), Align: max(int(r.tile.align), 1)}
	if r.tile.memory != "" {
		n, err := humanize.ParseBytes(r.tile.memory)
		if err != nil || n == 0 || n > math.MaxInt64 {
			return nil, usagef("--memory %s is not a size such as 512MiB", r.tile.memory)
		}
		t.tiling.Budget = int64(n)
	}
	required := c.kernel.Info().RequiredLocal
	for _, n := range slices.Concat(required[:], r.local) {
		// Groups then lie as they would in one launch.
		for step := t.tiling.Align; n > 0 && t.tiling.Align%n != 0; {
			t.tiling.Align += step
		}
	}
	for _, p := range c.params {
		if err := t.addPlane(p, size); err != nil {
			return nil, p.blame(err)
		}
	}
	return t, t.checkLiterals(size)
}

func (t *tiledCall) addPlane(p *param, size sizes) error {
	if !p.isMemory() {
		return nil
	}
	if !slices.Equal(p.size, size) {
		if !p.ReadOnly && (p.in == nil || p.out != nil || p.in.format() == zerosFormat) {
			return usagef("it is written, and its size is %v, so it cannot be cut into the tiles of %v", p.size, size)
		}
		return nil
	}
	t.planes[p.Name] = planeOf[cleat.Raw](p)
	if p.Kind == cleat.ImageParam {
		limit := t.dev.Info().MaxImage2D
		t.tiling.Scratch, t.tiling.MaxSide = t.tiling.Scratch+p.slots()*p.data.Type.Size(), min(limit[0], limit[1])
	}
	return nil
}

// planeOf returns a parameter's data as elements of T, in its direction.
func planeOf[T any](p *param) cleat.Mem[T] {
	switch data := view[T](p.data.Data); {
	case p.out == nil:
		return cleat.In(data)
	case p.in == nil:
		return cleat.Out(data)
	default:
		return cleat.InOut(data)
	}
}

// typedPlane tells the check of seams which bytes are floats, and which are the
// padding of a 3-vector.
func typedPlane(p *param) cleat.AnyMem {
	if p.isPadded() {
		switch p.data.Type {
		case array.F32:
			return planeOf[cleat.Float3](p)
		case array.F64:
			return planeOf[cleat.Double3](p)
		case array.I8, array.U8:
			return planeOf[cleat.UChar3](p)
		case array.I16, array.U16, array.F16:
			return planeOf[cleat.UShort3](p)
		case array.I32, array.U32:
			return planeOf[cleat.UInt3](p)
		case array.I64, array.U64:
			return planeOf[cleat.ULong3](p)
		}
	}
	switch p.data.Type {
	case array.F16:
		return planeOf[cleat.Half](p)
	case array.F32:
		return planeOf[float32](p)
	case array.F64:
		return planeOf[float64](p)
	}
	return planeOf[cleat.Raw](p)
}

// keepWhole makes the data one tile if that fits every device of the pool. A
// stream would cut it for speed, and devices may round differently.
func (t *tiledCall) keepWhole(devices []cleat.PoolStatus) (fits bool) {
	width, height := t.tiling.Width, max(t.tiling.Height, 1)
	total, largest := int64(t.tiling.Scratch)*int64(width*height), int64(0)
	for name := range t.planes {
		size := int64(len(t.find(name).data.Data))
		total, largest = total+size, max(largest, size)
	}
	tooSmall := func(s cleat.PoolStatus) bool {
		return total > cmp.Or(t.tiling.Budget, s.Device.GlobalMemory/2) || largest > s.Device.MaxAlloc
	}
	longest := max(width, height)
	fits = longest <= cmp.Or(t.tiling.MaxSide, longest) && !slices.ContainsFunc(devices, tooSmall)
	if fits {
		t.tiling.Budget, t.tiling.Align = total, longest // no second tile can start
	}
	return fits
}

// explainSeams puts a refusal by the check of seams in the command's terms.
func (t *tiledCall) explainSeams(err error) error {
	need, ok := errors.AsType[*cleat.SeamError](err)
	if !ok {
		return err
	}
	var flags []string
	if need.Border >= t.tiling.Border+max(need.Align, 1) { // a border is rounded up to the alignment
		flags = append(flags, fmt.Sprint("--border ", need.Border))
	}
	if need.Align > t.tiling.Align {
		flags = append(flags, fmt.Sprint("--align ", need.Align))
	}
	problem := "tiles would change the result of kernel " + t.kernel.Name()
	if flags != nil {
		return fmt.Errorf("%s: it needs %s", problem, strings.Join(flags, " "))
	}
	return fmt.Errorf("%s: if it uses its position or the whole size, pass it %s.x and %[2]s.y, where its tile starts, "+
		"and the size as in +%d; if it reads other pixels, give a wider --border or more --memory",
		problem, t.firstOutput().Name, t.tiling.Width)
}

func (t *tiledCall) firstOutput() *param {
	return t.params[slices.IndexFunc(t.params, func(p *param) bool { return p.out != nil })]
}

// checkLiterals refuses a number that is the whole picture's size: the kernel
// would take it for the tile's, and run out of bounds.
func (t *tiledCall) checkLiterals(size sizes) error {
	names := map[string]string{strconv.Itoa(size.count()): "len"}
	if len(size) == 2 {
		names[strconv.Itoa(size[0])], names[strconv.Itoa(size[1])] = "width", "height"
	}
	out := t.firstOutput()
	for _, p := range t.params {
		if p.Kind != cleat.ValueParam || p.Scalar == "" || array.TypeNamed(p.Scalar).IsFloat() {
			continue
		}
		for field := range strings.SplitSeq(p.in.text, ",") {
			if name := names[field]; name != "" {
				return p.blame(usagef("%s is the %s of %s; write %[3]s.%[2]s for each tile's, or +%[1]s for the number", field, name, out.Name))
			}
		}
	}
	return nil
}

// A kernelBuilder makes the kernel for a device.
type kernelBuilder func(context.Context, *cleat.Device) (*cleat.Kernel, error)

// runTiles runs the call on a pool.
func (r *runner) runTiles(ctx context.Context, c *call, build kernelBuilder) error {
	t, err := r.cutUp(c)
	if err != nil {
		return err
	}
	pool, err := r.openPool()
	if err != nil {
		return err
	}
	defer pool.Close()
	var planes []cleat.AnyMem
	for _, p := range c.params {
		if t.planes[p.Name] != nil {
			planes = append(planes, typedPlane(p))
		}
	}
	bar, kernel := startProgress(r.stderr, c.kernel.Name()), cleat.OncePerDevice(build)

	// After a sample that differs, the stream still runs its trials: its own check
	// may find a border that will do.
	differs := !t.keepWhole(pool.Status()) && r.differsFromUncut(ctx, t, build)
	if !differs {
		t.tiling.Progress = bar.set
	}
	err = pool.Stream(ctx, t.tiling, func(ctx context.Context, tile *cleat.Tile) error {
		k, err := kernel(ctx, tile.Device)
		if err != nil || differs && !tile.Trial() {
			return err
		}
		return t.runTile(ctx, tile, k, *r)
	}, planes...)
	bar.end()
	for _, s := range pool.Status() {
		r.logf("%s: %s", s.Device.Name, plural(s.Done, "tile"))
	}
	if differs && err == nil {
		err = new(cleat.SeamError)
	}
	return t.explainSeams(err)
}

// narrow returns the call as the kernel sees it in one tile.
func (t *tiledCall) narrow(tile *cleat.Tile) *call {
	c := *t.call
	c.dev, c.origin, c.params = tile.Device, [2]int{tile.X, tile.Y}, nil
	for _, whole := range t.params {
		p := *whole
		if t.planes[p.Name] != nil {
			p.size = sizes{tile.Width, tile.Height}[:len(p.size)]
			// These are the tile's pixels if it has whole rows, and else as many.
			pixelSize := len(p.data.Data) / whole.size.count()
			p.data.Data = p.data.Data[(tile.Y*t.tiling.Width+tile.X)*pixelSize:][:p.size.count()*pixelSize]
		}
		c.params = append(c.params, &p)
	}
	return &c
}

func (t *tiledCall) runTile(ctx context.Context, tile *cleat.Tile, k *cleat.Kernel, r runner) (err error) {
	c := t.narrow(tile)
	if r.grid, err = c.inferGrid(); err != nil {
		return err
	}
	args := make([]any, len(c.params))
	for i, p := range c.params {
		switch plane := t.planes[p.Name]; {
		case plane == nil:
			args[i], err = c.argument(p)
		case p.Kind == cleat.BufferParam:
			args[i] = cleat.Part(tile, plane)
		default:
			p.data.Data = nil
			if args[i], err = c.argument(p); err == nil && p.in != nil {
				err = cleat.Copy(ctx, args[i].(cleat.Storage), cleat.Part(tile, plane))
			}
		}
		if made, ok := args[i].(io.Closer); ok {
			defer made.Close()
		}
		if err != nil {
			return p.blame(err)
		}
	}
	err = k.Run(ctx, r.launchRange(), args...)
	for i, p := range c.params {
		if err == nil && p.Kind == cleat.ImageParam && p.out != nil {
			err = cleat.Copy(ctx, cleat.Part(tile, t.planes[p.Name]), args[i].(cleat.Storage))
		}
	}
	return err
}

// suggestTiles adds to an error that tiles may be the way out.
func suggestTiles(err error) error {
	if errors.Is(err, cleat.ErrOutOfMemory) {
		return errors.New(err.Error() + " (--tile runs a kernel on parts of its data)")
	}
	return err
}
