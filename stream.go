package cleat

import (
	"context"
	"errors"
	"fmt"

	"github.com/cleat-go/cleat/internal/pool"
	"github.com/cleat-go/cleat/internal/pool/tiles"
)

// Stream runs a job over an image or an array that need not fit a device, one
// [Tile] at a time. Each plane is a slice from [In], [Out] or [InOut], with the
// same number of elements for every pixel, row by row. The job finds its part
// of each on the device with [Part], and treats the tile as if it were the whole
// image. Stream moves the parts, and drops the border from those that come back.
//
// Stream checks that cutting does not change what the job writes, by calling it
// on some patches as well; see [Tile.Trial]. If it does, Stream runs the job
// uncut where the data fits, or returns a [*SeamError] that says what the job
// needs. After that error, a slice from InOut is as it was.
//
// Several tiles are under way at once, so that transfers overlap with kernels.
// All the selected devices share the tiles, each taking as many as it is fast
// enough for. The built-in device does only if it was selected or the others
// have failed. A tile that fails for a device's reasons, as for [Pool.Do], runs
// again on another, unless it may have added to a total already. After an error,
// the slices hold a mix of old and new tiles.
func (p *Pool) Stream(ctx context.Context, t Tiling, job func(context.Context, *Tile) error, planes ...AnyMem) error {
	if p == nil {
		return pool.ErrClosed
	}
	if job == nil {
		return errors.New("stream: the job is nil")
	}
	var cut []*tiles.Plane
	for i, slice := range planes {
		u, err := sliceUse(slice)
		if err != nil {
			return fmt.Errorf("stream: slice %d: %w", i+1, err)
		}
		cut = append(cut, &tiles.Plane{Use: u, Elem: deviceType(slice.arg().typ.Type)})
	}
	err := tiles.Stream(ctx, &p.devices, tiles.Tiling(t), cut, func(ctx context.Context, tile *tiles.Tile) error {
		r := tile.Bounds
		return job(ctx, &Tile{tile.Device().(pooledDevice).Device, r.Min.X, r.Min.Y, r.Dx(), r.Dy(), tile})
	})
	if need, ok := errors.AsType[*tiles.Need](err); ok {
		return (*SeamError)(need)
	}
	return err
}

// A Tiling describes an image, or an array, to [Pool.Stream].
type Tiling struct {
	// Width and Height count pixels. Height is 0 for an array of one dimension.
	Width, Height int
	// Border is how far from a pixel the job reads to compute it.
	Border int
	// Align makes every tile start at multiples of it, for a job that depends on
	// a pattern, such as a sensor's mosaic or the bounds of work-groups.
	Align int
	// MaxSide, unless 0, limits a tile's width and height, for a job that copies
	// its tile to an [Image].
	MaxSide int

	// Budget is the most memory in bytes that the tiles take on each device. If
	// 0, it is half the smallest device's memory, and at most 1 GiB.
	Budget int64
	// Scratch is how many bytes the job itself allocates for each pixel of a
	// tile. They count towards the budget.
	Scratch int

	// Progress, unless nil, is called after each tile with the pixels that are
	// done and their total. Calls come one at a time, and hold up the work.
	Progress func(done, total int)
}

// A Tile is a part of an image on a device, with its border. The border is cut
// off at the image's edges. A Tile is valid until its job returns.
type Tile struct {
	Device        *Device
	X, Y          int // where its first pixel lies in the image
	Width, Height int // Height is 1 in an array of one dimension

	call *tiles.Tile
}

// Trial reports whether the tile is a patch on which [Pool.Stream] checks the
// job. Its result is dropped, and its pixels may be rearranged.
//
// A trial must not count in a job's totals. So unless the job calls Trial, what
// its kernels write outside the tile's parts is undone, and a call that would
// bring a total to the host fails. If the job writes an output after such a
// call, Stream runs it uncut or refuses it. A job that does call Trial runs to
// its end, and leaves its totals and other effects alone itself.
func (t *Tile) Trial() bool { return t != nil && t.call != nil && t.call.Trial() }

// Part returns the tile's part of a slice that was given to [Pool.Stream], row
// by row with no padding. The part of an [Out] slice starts zeroed. The buffer
// stays the stream's. Part returns nil for any other Mem.
func Part[T any](t *Tile, m Mem[T]) *Buffer[T] {
	slice, err := sliceUse(m)
	if err != nil || t == nil || t.call == nil {
		return nil
	}
	part, size := t.call.Part(slice.Host)
	if part == nil {
		return nil
	}
	elem := typeFor[T]()
	return &Buffer[T]{view{mem: part.(*memory), elem: elem, n: size / elem.size, size: size, part: true}}
}

// A SeamError reports a job whose result in tiles would differ from that of one
// launch. Border and Align are values for the [Tiling] with which it passed the
// check. Both are 0 if none were found: the job then depends on its tile's
// position or size, or reads further than there was room to try.
type SeamError struct {
	Border, Align int
}

func (e *SeamError) Error() string {
	const problem = "stream: cutting changes the job's result: "
	switch {
	case e.Align > 1:
		return fmt.Sprintf(problem+"it needs a Border of %d and an Align of %d", e.Border, e.Align)
	case e.Align == 1:
		return fmt.Sprintf(problem+"it needs a Border of %d", e.Border)
	}
	return problem + "if it uses its position or the image's size, give it Tile.X, Tile.Y and the whole size; " +
		"if it reads other pixels, give it a wider Border or a larger Budget"
}
