package conformance

import (
	"math/bits"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

// fill allocates until the device is full, and returns what it got. No page is touched.
func fill(t *testing.T, dev *cleat.Device, size int) (held []*cleat.Buffer[byte]) {
	for total := int64(0); total <= dev.Info().GlobalMemory; total += int64(size) {
		b, err := cleat.Alloc[byte](dev, size)
		if err != nil {
			Is(t, err, cleat.ErrOutOfMemory)
			return held
		}
		held = append(held, b)
	}
	t.Fatalf("%d buffers of %d bytes are more than the device has", len(held), size)
	return nil
}

func closeAll(buffers []*cleat.Buffer[byte]) {
	for _, b := range buffers {
		b.Close()
	}
}

func TestBuiltinBecomesFull(t *testing.T) {
	a, b := builtinRig(t).dev, builtinRig(t).dev
	third := int(a.Info().GlobalMemory / 3)
	held := fill(t, a, third)
	Equal(t, []int{len(fill(t, b, third))}, 0) // devices share the process's memory
	closeAll(held)
	Equal(t, []int{len(fill(t, b, third))}, len(held))
}

func TestBuiltinKeepsToTheProcessLimit(t *testing.T) {
	const child, room = "CLEAT_TEST_LIMITED", 1 << 30
	if raceDetector || bits.UintSize == 32 {
		t.Skip("needs plain 64-bit address space")
	}
	if os.Getenv(child) == "" {
		cmd := exec.Command(Must(os.Executable()), "-test.run=^"+t.Name()+"$")
		// Each thread takes address space, for its stack and for an arena of malloc.
		cmd.Env = append(os.Environ(), child+"=1", "GOMAXPROCS=2", "MALLOC_ARENA_MAX=1")
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	pages := Must(strconv.ParseUint(strings.Fields(string(Must(os.ReadFile("/proc/self/statm"))))[0], 10, 64))
	limit := pages*uint64(os.Getpagesize()) + room
	Check(t, unix.Setrlimit(unix.RLIMIT_AS, &unix.Rlimit{Cur: limit, Max: limit}))

	r := builtinRig(t)
	k, large := r.kernel(addSource), make([]int32, 25<<20)
	// What mapped buffers took comes back for any size. The last are in Go's heap,
	// which must reuse its room.
	for _, size := range []int{100 << 20, 3 << 20, 100 << 20, 128 << 10, 128 << 10} {
		held := fill(t, r.dev, size)
		if len(held)*size < room/8 {
			t.Errorf("only %d buffers of %d bytes fitted", len(held), size)
		}
		// The kernel could write to it, so it gets a copy.
		Is(t, k.Run(r.ctx, cleat.Grid(1), cleat.In(large), 1), cleat.ErrOutOfMemory)
		Is(t, Second(cleat.AllocImage[float32](r.dev, cleat.ImageSpec{Width: 4096, Height: 4096})), cleat.ErrOutOfMemory)
		closeAll(held)
		r.run(k, cleat.Grid(1), []int32{1}, 1)
	}
}

func TestQueuedCommandsKeepLargeBuffers(t *testing.T) {
	r := builtinRig(t)
	k, q := r.kernel(slowSource), Must(r.dev.NewQueue())
	large, out := Must(cleat.Alloc[uint32](r.dev, 20<<20)), Must(cleat.Alloc[uint32](r.dev, 1))
	Check(t, q.Launch(k, cleat.Grid(1), large, 1<<20))
	Check(t, q.Copy(out, Must(large.Slice(0, 1))))
	Check(t, large.Close())
	Equal(t, read(r, out), slowResult(0, 1<<20))
}
