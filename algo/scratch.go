package algo

import (
	"slices"
	"weak"

	"github.com/cleat-go/cleat"
)

// A scratch is working memory. Its contents are left from its last use.
type scratch = cleat.Buffer[cleat.Raw]

// A loan is working memory and its last user: a queue, or zero for the calls
// that wait. That user may have it again at once, since its commands run in order.
// (So do those that follow a cancelled launch which still runs.) Others must not
// until the commands have ended.
type loan struct {
	*scratch
	user weak.Pointer[cleat.Queue]
}

// borrow returns working memory of at least n bytes.
func (e *Engine) borrow(n int) (*scratch, error) {
	const grain = 4096 // a multiple of every type's size
	s := e.takeIdle(n)
	if s != nil && s.Len() >= n {
		return s, nil
	}
	_ = s.Close()
	return cleat.Alloc[cleat.Raw](e.dev, roundUp(n, grain))
}

// takeIdle returns the shortest memory of at least n bytes that e's queue may use. Failing
// that it returns the longest, or nil; replacing that one bounds their number.
func (e *Engine) takeIdle(n int) *scratch {
	e.mu.Lock()
	defer e.mu.Unlock()
	found := -1
	for i, l := range e.idle {
		if l.user == e.user || cleat.Reclaim(l.scratch) {
			found = i
			if l.Len() >= n {
				break
			}
		}
	}
	if found < 0 {
		return nil
	}
	s := e.idle[found].scratch
	if s.Len() < n && e.q.Recording() && !cleat.Reclaim(s) {
		return nil // the sequence needs it for an earlier call
	}
	e.idle = slices.Delete(e.idle, found, found+1)
	return s
}

func (e *Engine) giveBack(s *scratch) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		_ = s.Close()
		return
	}
	i, _ := slices.BinarySearchFunc(e.idle, s.Len(), func(l loan, n int) int { return l.Len() - n })
	e.idle = slices.Insert(e.idle, i, loan{s, e.user})
}
