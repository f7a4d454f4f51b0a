package once

import (
	"sync"
	"sync/atomic"
	"testing"
)

func TestValue(t *testing.T) {
	var calls atomic.Int32
	get := Value(func() int32 { return calls.Add(1) })
	if calls.Load() != 0 {
		t.Error("it was computed before it was needed")
	}
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			if got := get(); got != 1 {
				t.Errorf("got %d", got)
			}
		})
	}
	callers.Wait()
}
