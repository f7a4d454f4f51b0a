package tiles

import (
	"context"
	"slices"
	"sync"

	"github.com/cleat-go/cleat/internal/pool"
)

// A trial moves little, but each of its steps waits behind the tiles' on the bus
// and on the device, so it holds a slot for as long as a tile does. Trials therefore
// get small slots of their own. With too few of those they would outlast the tiles.
const (
	mostTrialSlots   = 8
	fewestTrialSlots = 4
)

// trialSlots returns how many slots of so many pixels a device can have beside the
// tiles', or 0 if trials had better share those.
func (s *stream) trialSlots(pixels int) int {
	hasBus := func(m *pool.Member) bool { return !m.Reserve && !m.Info.SharedMemory }
	l := s.layout
	slots := min((l.room-l.slots*l.largest())/max(pixels, 1), mostTrialSlots)
	if slots < fewestTrialSlots || !slices.ContainsFunc(s.pool.Members, hasBus) {
		return 0
	}
	return slots
}

// runBeside computes the result, and meanwhile does tasks whose trials have at most
// so many pixels.
func (s *stream) runBeside(outer context.Context, tasks []task, pixels int) error {
	slots := s.trialSlots(pixels)
	if slots == 0 {
		return s.runTiles(outer, tasks)
	}

	// The first pass to fail ends the other, and has the reason.
	ctx, stop := context.WithCancel(outer)
	defer stop()
	var failed *pass
	var first sync.Once
	share := func(p *pass) {
		if p.share(ctx); p.undone > 0 || p.panicked != nil {
			first.Do(func() { failed = p })
			stop()
		}
	}
	tiles, trials := s.tilePass(nil), s.taskPass(slots, tasks)
	trials.trialPixels = pixels
	var wg sync.WaitGroup
	wg.Go(func() { share(trials) })
	share(tiles)
	wg.Wait()

	tiles.passOnPanic()
	trials.passOnPanic()
	if failed != nil {
		return failed.failure(outer)
	}
	return nil
}
