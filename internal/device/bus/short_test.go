package bus

import (
	"errors"
	"testing"

	"github.com/cleat-go/cleat/internal/device/driver"
)

func TestShortTransfersTakeASeat(t *testing.T) {
	for _, refusal := range []error{nil, errors.New("no page-locked memory")} {
		locked := 0
		b := New(func(size int) ([]byte, func(), error) {
			if refusal == nil {
				locked++
			}
			return make([]byte, size), func() { locked-- }, refusal
		})
		sent, device, got := []byte("pixels"), make([]byte, 6), make([]byte, 6)
		command := func(slice []byte, move func(data []byte)) Command {
			return func(_ int, data []byte) (func() error, error) {
				if seated := !driver.Overlap(data, slice); seated != (refusal == nil) {
					t.Errorf("seated is %v, when locking gives %v", seated, refusal)
				}
				return func() error { move(data); return nil }, nil
			}
		}
		for range 2 * seats { // each seat must come back
			err := errors.Join(
				b.Up.MoveShort(sent, command(sent, func(data []byte) { copy(device, data) })),
				b.Down.MoveShort(got, command(got, func(data []byte) { copy(data, device) })))
			if err != nil || string(got) != "pixels" {
				t.Fatalf("got %q, %v", got, err)
			}
		}
		if b.Close(); locked != 0 {
			t.Errorf("%d blocks are still locked", locked)
		}
	}
}

func TestBusyDuringALongTransfer(t *testing.T) {
	b, during := New(nil), false
	err := b.Up.MoveWhole(nil, func(int, []byte) (func() error, error) {
		return func() error { during = b.Down.Busy(); return nil }, nil
	})
	if err != nil || !during || b.Down.Busy() {
		t.Errorf("busy is %v during the transfer and %v after it: %v", during, b.Down.Busy(), err)
	}
}
