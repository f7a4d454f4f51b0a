package user

import (
	"context"
	"testing"
	"unsafe"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cleattest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func move[Item any, Step int32 | uint32](t *testing.T,
	run func(context.Context, cleat.Range, cleat.Mem[Item], cleat.Mem[Step], cleat.LocalMem[float32], cleat.Float2) error,
) {
	items := make([]Item, 2)
	err := run(t.Context(), cleat.Grid(2).Local(2), cleat.InOut(items), cleat.In([]Step{3}), cleat.Local[float32](2), cleat.Float2{0, 5})
	if err != nil || unsafe.Sizeof(items[0]) != 48 {
		t.Fatalf("%T has %d bytes: %v", items[0], unsafe.Sizeof(items[0]), err)
	}
	cleattest.Equal(t, (*FullItem)(unsafe.Pointer(&items[1])).At[:3], []float32{0, 0, 30})
}

func TestBinaries(t *testing.T) {
	cleattest.Run(t, func(t *testing.T, dev *cleat.Device) {
		defer dev.Close()
		move(t, must(NewModule(t.Context(), dev)).Move)
		move(t, must(NewOutside(t.Context(), dev)).Move)
		move(t, must(NewFull(t.Context(), dev)).Move)
		move(t, must(NewBare(t.Context(), dev)).Move)
	})
}
