package tiles

import (
	"sync/atomic"
	"testing"

	. "github.com/cleat-go/cleat/internal/test/expect"
)

func TestTilesDoNotWaitForTrials(t *testing.T) {
	var tiles atomic.Int32
	allDone := make(chan struct{})
	Check(t, onCards(t, func(tile *Tile, in, out []byte) {
		copy(out, in)
		if tile.trial && !tile.undo {
			<-allDone
		} else if !tile.trial && int(tiles.Add(1)) == tile.slot.layout.tiles() {
			close(allDone)
		}
	}))
}

func TestPanicBesideTilesReachesTheCaller(t *testing.T) {
	defer func() { Equal(t, []bool{recover() == "in a trial"}, true) }()
	_ = onCards(t, func(tile *Tile, in, out []byte) {
		if copy(out, in); tile.slot.trialPixels > 0 {
			panic("in a trial")
		}
	})
}

func TestTrialSlotsKeepToTheBudget(t *testing.T) {
	Check(t, onCards(t, func(tile *Tile, in, out []byte) {
		copy(out, in)
		s, l := tile.slot.stream, tile.slot.layout
		for pixels := 1; pixels < l.room; pixels *= 2 {
			if slots := s.trialSlots(pixels); slots*pixels+l.slots*l.largest() > l.room {
				t.Errorf("%d slots of %d pixels are over the budget", slots, pixels)
			}
		}
	}))
}
