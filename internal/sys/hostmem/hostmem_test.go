package hostmem

import (
	"runtime"
	"testing"
)

// A container's limit is only a number to the ledger, so a small one stands for it.
func TestLedgerCountsGoAndItsOwn(t *testing.T) {
	const mib = 1 << 20
	l := ledger{limit: func() int64 { return 512 * mib }}
	want := func(fits bool, size int64) {
		t.Helper()
		if l.reserve(size, true) != fits {
			t.Fatalf("with %d MiB outside, room for %d MiB: %v", l.outside/mib, size/mib, !fits)
		}
	}
	want(true, 300*mib)
	want(false, 300*mib)
	l.settle(300 * mib)

	held := make([]byte, 300*mib)
	want(false, 300*mib)
	runtime.KeepAlive(held)
	want(true, 300*mib) // the slice is garbage now

	granted := 0
	for l.reserve(mib, false) {
		granted++
	}
	if granted < 150 || granted > 212 {
		t.Errorf("%d small blocks of 1 MiB fitted in the last 212 MiB", granted)
	}
}
