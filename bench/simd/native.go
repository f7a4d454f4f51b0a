package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"time"
	"unsafe"

	"github.com/cleat-go/cleat/internal/sys/dynlib"
	"github.com/cleat-go/cleat/internal/tool/benchcase"
)

// native is the function run of a file of C; see ../README.md.
type native dynlib.Func

// The grid is cut only at multiples of grain, so that the C needs no tails of its own.
const grain = 16

// build compiles a file of C and loads it.
func build(ctx context.Context, file string, l level) (native, error) {
	dir, err := os.MkdirTemp("", "simd")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	library := filepath.Join(dir, l.name+".so")
	args := append(strings.Fields("-O3 -ffast-math -shared -fPIC -nostartfiles "+l.flags), "-o", library, file)
	if output, err := exec.CommandContext(ctx, "cc", args...).CombinedOutput(); err != nil {
		return 0, fmt.Errorf("cc: %w\n%s", err, output)
	}
	loaded, err := dynlib.Open(library)
	if err != nil {
		return 0, err
	}
	run := loaded.Func("run")
	if run == 0 {
		return 0, fmt.Errorf("%s has no function run", file)
	}
	return native(run), nil
}

// measure runs the case for as long as a kernel would be, with an equal share for each core.
func (run native) measure(c *benchcase.Case, cores int) (*benchcase.Result, error) {
	items := c.Global[len(c.Global)-1]
	if items == 0 {
		return nil, errors.New("no item is left of the grid")
	}
	var pins runtime.Pinner
	defer pins.Unpin()
	address := func(p unsafe.Pointer) uintptr {
		pins.Pin(p)
		return uintptr(p)
	}
	args, outputs := c.OnHost()
	var pointers []uintptr
	for _, a := range args {
		v := reflect.ValueOf(a)
		if v.Kind() != reflect.Slice {
			v = reflect.New(v.Type())
			v.Elem().Set(reflect.ValueOf(a))
		}
		pointers = append(pointers, address(v.UnsafePointer()))
	}
	list, sizes := address(unsafe.Pointer(&pointers[0])), address(unsafe.Pointer(&c.Global[0]))
	share := func(core int) {
		edge := func(core int) uintptr { return uintptr(min((items+grain-1)/grain*core/cores*grain, items)) }
		dynlib.Func(run).Call([]uintptr{list, sizes, edge(core), edge(core + 1)})
	}

	best := time.Duration(math.MaxInt64)
	for began := time.Now(); time.Since(began) < 300*time.Millisecond; {
		var others sync.WaitGroup
		start := time.Now()
		for core := 1; core < cores; core++ {
			others.Go(func() { share(core) })
		}
		share(0)
		others.Wait()
		best = min(best, time.Since(start))
	}
	return &benchcase.Result{Run: best, Outputs: outputs()}, nil
}
