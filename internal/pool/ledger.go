package pool

import (
	"bytes"
	"context"
	"hash/maphash"
	"maps"
	"runtime"
	"slices"
	"sync"
	"unsafe"
	"weak"
)

// A Ledger stops a job that runs again from using a slice which an earlier
// attempt has changed.
//
// A copy of every slice would cost a job that never fails as much as its
// transfers do. So an attempt only notes each slice that a device may write, with
// a weak pointer and a hash of a sample. When a later attempt uses one that is
// still alive, and so is not a new slice at an old address:
//
//   - If it overwrites the slice without having read it, all is well.
//   - If the sample has changed, it is refused.
//   - Otherwise the slice is as it was, or was changed only outside the sample.
//     Its next change tells which, since the job does the same each time.
type Ledger struct {
	Refusal error // what a refused call returns

	declared []Use           // these are restored between attempts
	last     bool            // no attempt can follow this one
	entries  map[span]*entry // of this attempt
	earlier  map[span]*entry // of those before it
	pruneAt  int             // the number of entries at which the dead are next dropped
	recent   [4]weak.Pointer[byte]
}

// A span is the addresses of a slice. Unlike the slice, it keeps nothing alive.
type span struct{ start, end uintptr }

type entry struct {
	alive   weak.Pointer[byte]
	foreign bool   // it is not Go's memory, and has no weak pointer
	sample  uint64 // before its first change
	read    bool   // a later attempt has read it
}

// One lock guards all ledgers, and the lists of those with an attempt under way.
var (
	ledgerMu sync.Mutex
	underWay = map[Device][]*Ledger{}
)

type ledgerKey struct{}

// Attempt calls job, whose calls to dev go through [Note].
func (l *Ledger) Attempt(ctx context.Context, dev Device, job func(context.Context) error) error {
	ledgerMu.Lock()
	if l.entries != nil {
		maps.DeleteFunc(l.earlier, isDead)
		maps.Copy(l.entries, l.earlier) // the oldest sample is the one that counts
		l.earlier, l.entries = l.entries, nil
	}
	underWay[dev] = append(underWay[dev], l)
	ledgerMu.Unlock()

	defer func() {
		ledgerMu.Lock()
		defer ledgerMu.Unlock()
		underWay[dev] = slices.DeleteFunc(underWay[dev], func(other *Ledger) bool { return other == l })
		if len(underWay[dev]) == 0 {
			delete(underWay, dev)
		}
	}()
	return job(context.WithValue(ctx, ledgerKey{}, l))
}

// Note returns the hook that shows a device's calls to the ledgers.
func Note(dev Device) Hook {
	return func(ctx context.Context, uses []Use) (func(error) error, error) {
		var doubts []doubt
		for _, u := range uses {
			more, err := enter(ctx, dev, u)
			if err != nil {
				return nil, err
			}
			doubts = append(doubts, more...)
		}
		return resolveAll(doubts), nil
	}
}

// enter shows a use to the ledger of its job. A call that does not have its
// job's context could be from any job on the device.
func enter(ctx context.Context, dev Device, u Use) (doubts []doubt, _ error) {
	if len(u.Host) == 0 {
		return nil, nil
	}
	ledgerMu.Lock()
	defer ledgerMu.Unlock()
	ledgers := underWay[dev]
	if own, ok := ctx.Value(ledgerKey{}).(*Ledger); ok {
		ledgers = []*Ledger{own}
	}
	if slices.ContainsFunc(ledgers, func(l *Ledger) bool { return l.declares(u.Host) }) {
		return nil, nil
	}
	at := spanOf(u.Host)
	for _, l := range ledgers {
		for old, e := range l.earlier {
			overlaps := max(old.start, at.start) < min(old.end, at.end)
			if !overlaps || isDead(old, e) {
				continue
			}
			// These are the three cases in the type's comment.
			e.read = e.read || u.Reads
			switch {
			case !e.read:
				delete(l.earlier, old)
			case old == at && sample(u.Host) != e.sample:
				return nil, l.Refusal
			case u.Writes:
				doubts = append(doubts, doubt{l, old, u.Host, slices.Clone(u.Host)})
			}
		}
		if u.Writes && !l.last {
			l.add(at, u.Host)
		}
	}
	return doubts, nil
}

func (l *Ledger) declares(slice []byte) bool {
	at := spanOf(slice)
	return slices.ContainsFunc(l.declared, func(u Use) bool {
		all := spanOf(u.Host)
		return all.start <= at.start && at.end <= all.end
	})
}

// add notes a slice that is about to be written, unless it is known.
func (l *Ledger) add(at span, slice []byte) {
	if e := l.entries[at]; e != nil && !isDead(at, e) {
		return
	}
	if l.entries == nil {
		l.entries = map[span]*entry{}
	}
	if len(l.entries) >= l.pruneAt {
		maps.DeleteFunc(l.entries, isDead)
		l.pruneAt = 2 * len(l.entries)
	}
	e := &entry{sample: sample(slice), foreign: refusesCleanup(&slice[0], nil)}
	if !e.foreign {
		e.alive = l.weakInto(&slice[0])
	}
	l.entries[at] = e
}

func isDead(_ span, e *entry) bool { return !e.foreign && e.alive.Value() == nil }

// weakInto returns a weak pointer into the allocation that holds p. The runtime
// keeps an allocation's in a list, so the many rows of an array must share one.
func (l *Ledger) weakInto(p *byte) weak.Pointer[byte] {
	const many = 256
	for _, w := range l.recent {
		if len(l.entries) > many && refusesCleanup(p, w.Value()) {
			return w
		}
	}
	copy(l.recent[1:], l.recent[:])
	l.recent[0] = weak.Make(p)
	return l.recent[0]
}

// refusesCleanup reports whether p lies outside Go's memory, or in the same
// allocation as other. The runtime tells neither in any other way, and weak.Make
// answers the first by ending the process.
func refusesCleanup(p, other *byte) (refuses bool) {
	defer func() { refuses = recover() != nil }()
	runtime.AddCleanup(p, func(*byte) {}, other).Stop()
	return false
}

// A doubt is a write to a slice that an earlier attempt may have changed.
type doubt struct {
	ledger        *Ledger
	old           span
	slice, before []byte
}

// resolveAll returns what must follow a call that has raised doubts, or nil.
func resolveAll(doubts []doubt) func(error) error {
	if len(doubts) == 0 {
		return nil
	}
	return func(err error) error {
		for _, d := range doubts {
			if err == nil {
				err = d.resolve()
			}
		}
		return err
	}
}

// resolve follows the write.
func (d doubt) resolve() error {
	if bytes.Equal(d.slice, d.before) {
		return nil
	}
	// Had the earlier attempt come this far, would its sample have shown it?
	if d.old != spanOf(d.slice) || sample(d.slice) == sample(d.before) {
		return d.ledger.Refusal
	}
	ledgerMu.Lock()
	defer ledgerMu.Unlock()
	delete(d.ledger.earlier, d.old)
	return nil
}

func spanOf(slice []byte) span {
	start := uintptr(unsafe.Pointer(unsafe.SliceData(slice)))
	return span{start, start + uintptr(len(slice))}
}

var seed = maphash.MakeSeed()

// sample hashes all of a short slice, and of a long one some evenly spread pieces.
func sample(slice []byte) (hash uint64) {
	const pieces, size = 16, 256
	for at := 0; at < len(slice); at += max(len(slice)/pieces, size) {
		hash = 31*hash + maphash.Bytes(seed, slice[at:min(at+size, len(slice))])
	}
	return hash
}
