package conformance

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/store/cache"
	"github.com/cleat-go/cleat/internal/target/spirv"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

// A journal is a device's log.
type journal struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (j *journal) Write(p []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text.Write(p)
}

func (j *journal) count(message string) int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return strings.Count(j.text.String(), message)
}

func (j *journal) option() cleat.Option {
	return cleat.Logger(slog.New(slog.NewTextHandler(j, &slog.HandlerOptions{Level: slog.LevelDebug})))
}

// withHeader returns a source whose kernel stores VALUE + ADD, with VALUE from a header.
func withHeader(value int) fstest.MapFS {
	return fstest.MapFS{
		"src/k.cl": {Data: []byte(`#ifndef __OPENCL_VERSION__
			#include <stdint.h>
			#endif
			#include "value.h"
			#warning kept
			typedef struct { int a; float b; } Pair;
			kernel void k(global int *out, Pair p) { out[0] = VALUE + ADD + p.a; }`)},
		"value.h": {Data: fmt.Appendf(nil, "#define VALUE %d\n", value)},
	}
}

type intAndFloat struct {
	A int32
	B float32
}

func valueOf(t testing.TB, p *cleat.Program) int {
	t.Helper()
	k, out := Must(p.Kernel("k")), make([]int32, 1)
	defer k.Close()
	Check(t, k.Run(context.Background(), cleat.Grid(1), out, intAndFloat{}))
	return int(out[0])
}

func TestEqualBuildsAreShared(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		var log journal
		dev := r.open(log.option())
		compile := func(fsys fs.FS, options ...cleat.BuildOption) *cleat.Program {
			return Must(dev.Compile(r.ctx, cleat.File(fsys, "src/k.cl"), options...))
		}
		add, other := cleat.Define("ADD", 10), cleat.Define("OTHER", 1)
		programs := make([]*cleat.Program, 8)
		var wg sync.WaitGroup
		for i := range programs {
			options := [][]cleat.BuildOption{{add, other}, {other, cleat.Define("ADD", 3), add}}[i%2]
			wg.Go(func() { programs[i] = compile(withHeader(1), options...) })
		}
		wg.Wait()
		for _, p := range programs[1:] {
			p.Close()
		}
		Is(r, Second(programs[1].Kernel("k")), cleat.ErrClosed)
		Equal(r, []int{valueOf(r, programs[0]), log.count("built program")}, 11, 1)

		// The same size, and then a header that hides the first.
		Equal(r, []int{valueOf(r, compile(withHeader(2), add, other))}, 12)
		if r.info.Kind == cleat.Builtin || r.simulated() { // the others are slower to tell the same
			hidden := withHeader(1)
			hidden["src/value.h"] = withHeader(3)["value.h"]
			Equal(r, []int{valueOf(r, compile(hidden, add, other)), valueOf(r, compile(withHeader(1), cleat.Define("ADD", 20), other))}, 13, 21)
			programs[0].Close()
			compile(withHeader(1), add, other)
			Equal(r, []int{log.count("built program")}, 5)
		}
	})
}

// gatedFS holds up each read of a header until it is told to go on.
type gatedFS struct {
	fs.FS
	reached, proceed chan struct{}
}

func (g gatedFS) Open(name string) (fs.File, error) {
	if name == "value.h" {
		select {
		case g.reached <- struct{}{}:
		default:
		}
		<-g.proceed
	}
	return g.FS.Open(name)
}

func TestCancellingOneOfEqualBuilds(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		gate := gatedFS{withHeader(1), make(chan struct{}, 1), make(chan struct{})}
		compile := func(ctx context.Context, fsys fs.FS) error {
			return Second(r.dev.Compile(ctx, cleat.File(fsys, "src/k.cl"), cleat.Define("ADD", 10), cleat.Define("OTHER", 1)))
		}
		first, cancelFirst := context.WithCancel(r.ctx)
		waiting, cancelWaiting := context.WithCancel(r.ctx)
		firstErr, waitingErr, lastErr := make(chan error), make(chan error), make(chan error)
		go func() { firstErr <- compile(first, gate) }()
		<-gate.reached
		go func() { lastErr <- compile(r.ctx, withHeader(1)) }()
		go func() { waitingErr <- compile(waiting, withHeader(1)) }()
		cancelWaiting()
		Is(r, <-waitingErr, context.Canceled)
		cancelFirst()
		close(gate.proceed)
		<-firstErr
		Check(r, <-lastErr)
	})
}

// onEveryDriver is for tests of the disk cache. Its session is one short
// program's life: it returns the kernel's value and whether the cache served.
func onEveryDriver(t *testing.T, test func(r *rig, dir string, session func(fs.FS, ...cleat.BuildOption) (int, bool))) {
	t.Setenv("CUDA_CACHE_DISABLE", "1") // or NVIDIA's programs are left to its own cache
	onEveryDevice(t, func(r *rig) {
		if r.info.Kind == cleat.Builtin || r.simulated() {
			r.Skip("the device has no binaries")
		}
		dir := filepath.Join(r.TempDir(), "é cache")
		test(r, dir, func(fsys fs.FS, options ...cleat.BuildOption) (int, bool) {
			var log journal
			dev := r.open(log.option(), cleat.CacheDir(dir))
			defer dev.Close()
			p, err := dev.Compile(r.ctx, cleat.File(fsys, "src/k.cl"), append([]cleat.BuildOption{cleat.Define("ADD", 10)}, options...)...)
			Check(r, err)
			k := Must(p.Kernel("k"))
			Refused(r, k.Run(r.ctx, cleat.Grid(1), []float32{0}, intAndFloat{}), "out", "global int*")
			Refused(r, k.Run(r.ctx, cleat.Grid(1), []int32{0}, struct{ A, B int32 }{}), "Pair")
			return valueOf(r, p), log.count("from the cache") > 0
		})
	})
}

func wantSession(t testing.TB, what string, value int, hit bool) func(int, bool) {
	return func(gotValue int, gotHit bool) {
		t.Helper()
		if gotValue != value || gotHit != hit {
			t.Errorf("%s: got %d, cached %t; want %d, cached %t", what, gotValue, gotHit, value, hit)
		}
	}
}

func TestCacheKey(t *testing.T) {
	onEveryDriver(t, func(r *rig, _ string, session func(fs.FS, ...cleat.BuildOption) (int, bool)) {
		wantSession(r, "first", 11, false)(session(withHeader(1)))
		wantSession(r, "second", 11, true)(session(withHeader(1)))
		wantSession(r, "another header", 12, false)(session(withHeader(2)))
		wantSession(r, "another define", 21, false)(session(withHeader(1), cleat.Define("ADD", 20)))
		wantSession(r, "fast math", 11, false)(session(withHeader(1), cleat.FastMath()))
		wantSession(r, "the first again", 11, true)(session(withHeader(1)))
	})
}

func TestCacheOfModules(t *testing.T) {
	module := Must(spirv.Compile(&lang.Source{Name: "k.cl", Text: []byte(`kernel void k(global int *v, int add) { v[0] += add; }`)}, &lang.Options{}))
	onEveryDriver(t, func(r *rig, dir string, _ func(fs.FS, ...cleat.BuildOption) (int, bool)) {
		for hits := range 2 {
			var log journal
			dev, v := r.open(log.option(), cleat.CacheDir(dir)), []int32{1}
			k := Must(Must(dev.Compile(r.ctx, cleat.Bytes("k.spv", module))).Kernel("k"))
			r.run(k, cleat.Grid(1), v, 2)
			Refused(r, k.Run(r.ctx, cleat.Grid(1), []float32{0}, 2), "int*")
			Equal(r, []int{int(v[0]), log.count("from the cache")}, 3, hits)
			dev.Close()
		}
	})
}

func TestCacheSurvivesBadEntries(t *testing.T) {
	onEveryDriver(t, func(r *rig, dir string, session func(fs.FS, ...cleat.BuildOption) (int, bool)) {
		Check(r, os.WriteFile(dir, nil, 0o666))
		wantSession(r, "a folder that cannot be made", 11, false)(session(withHeader(1)))
		Check(r, os.Remove(dir))
		session(withHeader(1))
		store := Must(cache.Open(dir))
		item := Must(store.List())[0]
		Check(r, os.Truncate(filepath.Join(dir, item.Key+".cleat"), item.Size/2))
		wantSession(r, "cut short", 11, false)(session(withHeader(1)))
		wantSession(r, "mended", 11, true)(session(withHeader(1)))
	})
}

func TestHeadersThatOnlyTheDriverReads(t *testing.T) {
	onEveryDriver(t, func(r *rig, dir string, _ func(fs.FS, ...cleat.BuildOption) (int, bool)) {
		include := Must(os.MkdirTemp("", "include"))
		defer os.RemoveAll(include)
		dev := r.open(cleat.CacheDir(dir))
		source := cleat.Bytes("k.cl", withHeader(0)["src/k.cl"].Data)
		if r.traits().OwnCache {
			r.Skip("the driver's own cache misses a change in a header")
		}
		for value := range 2 {
			Check(r, os.WriteFile(filepath.Join(include, "value.h"), withHeader(value)["value.h"].Data, 0o666))
			Equal(r, []int{valueOf(r, Must(dev.Compile(r.ctx, source, cleat.Define("ADD", 0), cleat.DriverFlags("-I", include))))}, value)
		}
		dev.Close()
		Equal(r, Must(Must(cache.Open(dir)).List()))
	})
}

// cacheChild is the process that TestCacheBetweenProcesses starts.
func cacheChild(t *testing.T) {
	var log journal
	dev := Must(cleat.Open(log.option()))
	defer dev.Close()
	p := Must(dev.Compile(t.Context(), cleat.File(withHeader(1), "src/k.cl"), cleat.Define("ADD", 10)))
	fmt.Printf("value %d, hits %d, warns %t\n", valueOf(t, p), log.count("from the cache"), strings.Contains(p.Log(), "kept"))
}

func TestCacheBetweenProcesses(t *testing.T) {
	if os.Getenv("CLEAT_TEST_CACHE_CHILD") != "" {
		cacheChild(t)
		return
	}
	onEveryDriver(t, func(r *rig, dir string, _ func(fs.FS, ...cleat.BuildOption) (int, bool)) {
		pair := func() string {
			var outputs [2][]byte
			var wg sync.WaitGroup
			for i := range outputs {
				cmd := exec.CommandContext(r.ctx, Must(os.Executable()), "-test.run=^TestCacheBetweenProcesses$")
				cmd.Env = append(os.Environ(), "CLEAT_TEST_CACHE_CHILD=1", "CLEAT_CACHE="+dir, fmt.Sprint("CLEAT_DEVICE=", r.info.Index))
				// Without its cache, PoCL deletes a binary's folder under another process.
				cmd.Env = append(cmd.Env, "POCL_CACHE_DIR="+r.TempDir())
				cmd.Env = append(cmd.Env, "POCL_KERNEL_CACHE=0", "CUDA_CACHE_DISABLE=1")
				wg.Go(func() { outputs[i], _ = cmd.CombinedOutput() })
			}
			wg.Wait()
			return string(outputs[0]) + string(outputs[1])
		}
		if out := pair(); strings.Count(out, "value 11") != 2 || strings.Count(out, "PASS") != 2 {
			r.Fatalf("two writers at once:\n%s", out)
		}
		warns := r.info.Platform != "rusticl" // it has no log of a build that succeeds
		if out := pair(); strings.Count(out, fmt.Sprint("value 11, hits 1, warns ", warns)) != 2 {
			r.Errorf("two readers at once:\n%s", out)
		}
		// PoCL names the code for a launch after its local size.
		hasLaunch := func(path string) bool { return bytes.Contains(Must(os.ReadFile(path)), []byte("/k/1-1-1")) }
		if r.traits().CompilesAtLaunch && !slices.ContainsFunc(Must(filepath.Glob(filepath.Join(dir, "*.cleat"))), hasLaunch) {
			r.Error("the entry lacks the code that the launch generated")
		}
	})
}
