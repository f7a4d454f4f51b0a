package opt

import "testing"

// LowerRelays makes kernels of a few lines need relays, until the test ends.
func LowerRelays(t *testing.T) {
	pending, targets := mostPending, relayTargets
	mostPending, relayTargets = 1, 1
	t.Cleanup(func() { mostPending, relayTargets = pending, targets })
}
