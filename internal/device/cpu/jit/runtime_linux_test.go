package jit_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/device/cpu/jit"
)

// patience ends a test that would otherwise hang. Nothing here should come near it.
const patience = time.Minute

func bounded(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

// mappings returns the number of the process's mappings, and the bytes of generated code.
func mappings() (count int, code uint64) {
	for line := range strings.Lines(string(must(os.ReadFile("/proc/self/maps")))) {
		var from, to uint64
		var permissions string
		must(fmt.Sscanf(line, "%x-%x %s", &from, &to, &permissions))
		if count++; len(strings.Fields(line)) == 5 && permissions[2] == 'x' {
			code += to - from
		}
		if strings.HasPrefix(permissions, "rwx") {
			panic("a mapping is writable and executable: " + line)
		}
	}
	return count, code
}

func liveHeap() int64 {
	var m runtime.MemStats
	// This empties the pools, and gives the cleanups of forgotten kernels their turn.
	for range 5 {
		runtime.GC()
		time.Sleep(5 * time.Millisecond)
	}
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

func TestClosingProgramsFreesThem(t *testing.T) {
	programs := 400
	if *long {
		programs = 10000
	}
	onTargets(t, func(t *testing.T, _ jit.Target) {
		dev, out := open(t), make([]int32, 64)
		cycle := func(from, to int, whileOpen func()) {
			for i := from; i < to; i++ {
				p := must(dev.Compile(t.Context(), cleat.Text(fmt.Sprintf("kernel void k(global int *p) { p[get_global_id(0)] = %d; }", i))))
				err := must(p.Kernel("k")).Run(t.Context(), cleat.Grid(len(out)), out)
				whileOpen()
				if err = errors.Join(err, p.Close()); err != nil || out[63] != int32(i) {
					t.Fatalf("program %d gave %d, %v", i, out[63], err)
				}
			}
		}
		awaitIdle(t) // an earlier test's code is freed when its last compilation ends
		_, codeBefore := mappings()
		seen := false // QEMU's list of mappings can miss one now and then
		cycle(0, 20, func() {
			_, code := mappings()
			seen = seen || code > codeBefore
		})
		if !seen {
			t.Fatal("generated code is not seen among the mappings")
		}
		heapBefore := liveHeap()
		countBefore, _ := mappings()
		cycle(20, 20+programs, func() {})
		awaitIdle(t)
		growth := liveHeap() - heapBefore
		count, code := mappings()
		t.Logf("after %d programs the heap grew by %d bytes, code by %d, and the mappings by %d", programs, growth, code-codeBefore, count-countBefore)
		// The runtime may have started threads or grown its arenas.
		if code != codeBefore || count > countBefore+40 || growth > int64(64<<10+8*programs) {
			t.Fail()
		}
	})
}

// whileRunning calls during while every core is in generated code, which holds
// values in registers all along, and checks those afterwards.
func whileRunning(t *testing.T, during func()) {
	k := build(t, open(t), `kernel void k(global int *started, global volatile int *flags, global float4 *out) {
		int id = get_global_id(0);
		float4 x = (float4)(id, id + 1, id + 2, id + 3);
		long n = id;
		*started = 1;
		while (!flags[0]) { x = -x.yzwx; x = -x.wxyz * (1 + flags[1]); n = n * (1 + flags[1]); }
		out[n] = x;
	}`)
	flags, out, done := make([]int32, 3), make([]cleat.Float4, 1<<14), make(chan error, 1)
	ctx := bounded(t)
	go func() { done <- k.Run(ctx, cleat.Grid(len(out)), flags[:1], flags[1:], out) }()
	for atomic.LoadInt32(&flags[0]) == 0 && len(done) == 0 {
		time.Sleep(time.Millisecond)
	}
	during()
	atomic.StoreInt32(&flags[1], 1)
	if err := <-done; err != nil {
		t.Fatal(err)
	}
	for i, got := range out {
		if x := float32(i); got != (cleat.Float4{x, x + 1, x + 2, x + 3}) {
			t.Fatalf("item %d has %v", i, got)
		}
	}
}

// The kernel ends only after the collections, so they cannot have waited for it.
func TestCollectorDoesNotWaitForAKernel(t *testing.T) {
	onTargets(t, func(t *testing.T, _ jit.Target) {
		for _, procs := range []int{1, 3} {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(procs))
			whileRunning(t, func() {
				for range 3 {
					runtime.GC()
				}
			})
		}
	})
}

func stacks() string {
	buffer := make([]byte, 1<<20)
	return string(buffer[:runtime.Stack(buffer, true)])
}

func TestProfilersAndSignals(t *testing.T) {
	onTargets(t, func(t *testing.T, _ jit.Target) {
		// Each fails only if the test binary's flags have started it already.
		if pprof.StartCPUProfile(io.Discard) == nil {
			defer pprof.StopCPUProfile()
		}
		if trace.Start(io.Discard) == nil {
			defer trace.Stop()
		}
		received := make(chan os.Signal, 1)
		signal.Notify(received, syscall.SIGUSR1)
		defer signal.Stop(received)
		whileRunning(t, func() {
			if all := stacks(); !strings.Contains(all, "jit.enter") {
				t.Errorf("no goroutine is in generated code:\n%s", all)
			}
			for range 30 {
				for _, task := range must(os.ReadDir("/proc/self/task")) {
					for _, s := range []syscall.Signal{syscall.SIGURG, syscall.SIGPROF, syscall.SIGUSR1} {
						_ = syscall.Tgkill(os.Getpid(), must(strconv.Atoi(task.Name())), s) // the thread may have ended
					}
				}
				<-received
				if err := pprof.Lookup("goroutine").WriteTo(io.Discard, 1); err != nil {
					t.Error(err)
				}
				time.Sleep(3 * time.Millisecond)
			}
		})
	})
}

var awake = regexp.MustCompile(`(?m)^goroutine \d+ \[(running|runnable|syscall|sleep)[^\n]*\n(.+\n)*?.*cleat/internal/device/(cpu/jit|cpu/sched|host|cpu)\.`)

// awaitIdle fails the test unless the device's goroutines come to rest.
func awaitIdle(t *testing.T) {
	ctx := bounded(t)
	for quiet := 0; quiet < 10; quiet++ {
		if all := stacks(); awake.MatchString(all) {
			if quiet = 0; ctx.Err() != nil {
				t.Fatal(all)
			}
		}
		time.Sleep(time.Millisecond)
	}
}

func TestNothingRunsWhenIdle(t *testing.T) {
	onTargets(t, func(t *testing.T, _ jit.Target) {
		whileRunning(t, func() {
			if !awake.MatchString(stacks()) {
				t.Error("a running kernel is not seen")
			}
		})
		awaitIdle(t)
	})
}

// Groups wait until as many are running as there should be threads, and then
// stay a while, so that one too many would be seen.
func TestThreadsFollowGOMAXPROCS(t *testing.T) {
	onTargets(t, func(t *testing.T, _ jit.Target) {
		for _, procs := range []int{1, 2, 5} {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(procs))
			k := build(t, open(t), `kernel void k(global volatile int *running, global volatile int *most, int want) {
				atomic_max(most, atomic_inc(running) + 1);
				barrier(CLK_GLOBAL_MEM_FENCE);
				for (int i = 0; i < 200000; i += *most >= want);
				atomic_dec(running);
			}`)
			most := []int32{0}
			if err := k.Run(bounded(t), cleat.Grid(200).Local(1), []int32{0}, most, procs); err != nil || int(most[0]) != procs {
				t.Errorf("GOMAXPROCS is %d, and %d groups ran at once (%v)", procs, most[0], err)
			}
		}
	})
}
