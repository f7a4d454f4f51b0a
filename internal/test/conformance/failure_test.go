package conformance

import (
	"flag"
	"testing"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

var exhaust = flag.Bool("exhaust", false, "fill each GPU's memory, and make a kernel fault on it; run these tests alone")

func onGPUs(t *testing.T, test func(*rig)) {
	onEveryDevice(t, func(r *rig) {
		if !*exhaust || r.info.Kind != cleat.GPU || r.info.SharedMemory {
			r.Skip("needs -exhaust and a discrete GPU")
		}
		test(r)
	})
}

func TestGPUOutOfMemory(t *testing.T) {
	onGPUs(t, func(r *rig) {
		var held []*cleat.Buffer[cleat.Raw]
		var err error
		for total := int64(0); err == nil && total <= r.info.GlobalMemory; total += r.info.MaxAlloc {
			var b *cleat.Buffer[cleat.Raw]
			b, err = cleat.Alloc[cleat.Raw](r.dev, int(r.info.MaxAlloc))
			held = append(held, b)
		}
		Is(r, err, cleat.ErrOutOfMemory)
		for _, b := range held {
			Check(r, b.Close())
		}
		v := []int32{1}
		r.run(r.kernel(addSource), cleat.Grid(1), v, 1)
		Equal(r, v, 2)
	})
}

func TestGPULost(t *testing.T) {
	onGPUs(t, func(r *rig) {
		k := r.kernel(addSource)
		err := k.Run(r.ctx, cleat.Grid(1), []int32(nil), 1)
		r.Log(err)
		Is(r, err, cleat.ErrDeviceLost)
		Is(r, k.Run(r.ctx, cleat.Grid(1), []int32{0}, 1), cleat.ErrDeviceLost)
		Check(r, r.dev.Close())
	})
}
