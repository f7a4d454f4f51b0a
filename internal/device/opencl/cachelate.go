package opencl

import (
	"sync"
	"time"

	"github.com/cleat-go/cleat/internal/sys/once"
)

// PoCL generates a kernel's machine code when it is launched, for that local
// size, and that takes longer than the build. A binary holds the code of the
// launches so far, and PoCL makes only one for a program. So it is taken late.

// A program that stays open is stored when no kernel has had its first launch
// for this long.
var settleTime = 5 * time.Second

// For a binary, PoCL also compiles every kernel once more, used or not. With
// more unused ones than this, the program is left to PoCL's own cache.
const maxUnusedKernels = 4

// A lateStore stores a program once: when it has settled, or when it is closed.
type lateStore struct {
	store func() // does nothing after its first call has returned

	mu       sync.Mutex
	launched int // kernels
	timer    *time.Timer
}

//go:noinline
func (p *program) storeAfterLaunches(slot *cacheSlot, stored *storedProgram) {
	s := new(lateStore)
	s.store = once.Func(func() {
		s.mu.Lock()
		launched := s.launched
		s.mu.Unlock()
		if len(stored.Kernels)-launched <= maxUnusedKernels || p.d.ownCacheIsOff() {
			stored.Unlaunched = launched == 0
			p.store(slot, stored)
		}
	})
	p.onLaunch, p.onClose = s.noteLaunch, s.close
}

func (s *lateStore) noteLaunch() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.launched++; s.timer == nil {
		s.timer = time.AfterFunc(settleTime, s.store)
	} else {
		s.timer.Reset(settleTime)
	}
}

func (s *lateStore) close() {
	s.mu.Lock()
	if s.timer != nil {
		s.timer.Stop()
	}
	s.mu.Unlock()
	s.store()
}
