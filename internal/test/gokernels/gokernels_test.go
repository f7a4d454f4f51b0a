package gokernels

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/front/golang"
	. "github.com/cleat-go/cleat/internal/test/expect"
	"github.com/cleat-go/cleat/internal/test/testenv"
	"github.com/cleat-go/cleat/kern"
)

type kernel func(it kern.Item, in, out []int64)

func (f kernel) name() string {
	return strings.TrimPrefix(filepath.Ext(runtime.FuncForPC(reflect.ValueOf(f).Pointer()).Name()), ".")
}

var files = map[string][]kernel{
	"numbers.go": {Signed, Unsigned, Floats, Complex},
	"data.go":    {Structs, Pointers, Slices, Tables, Strings, Memories, Loops},
	"control.go": {Jumps, Functions, Generics, Iterators},
	"library.go": {Bits, Colours, Text, Searches, Sorts, Bytes, Random, Maths},
	"groups.go":  {Groups, Atomics},
}

var inputs = []int64{
	0, 1, -1, 2, 7, 9, 33, 64, 200, -128, 65535, math.MaxInt32, math.MinInt32, math.MaxInt64, math.MinInt64, 0x1234_5678_9abc_def1,
}

// selectors has one for each device, or else that of CLEAT_DEVICE.
func selectors() (all []string) {
	if one := os.Getenv("CLEAT_DEVICE"); one != "" {
		return []string{one}
	}
	for _, info := range Must(cleat.Devices()) {
		all = append(all, fmt.Sprint(info.Index))
	}
	return all
}

// binders returns what bindings would hand to the go device.
func binders(file string) map[string]any {
	all := map[string]any{
		"Panics": func(which, zero int, x []int32) func(kern.Item) {
			return func(it kern.Item) { Panics(it, which, zero, x) }
		},
		"Diverges": func(which, n int, x []int32) func(kern.Item) {
			return func(it kern.Item) { Diverges(it, which, n, x) }
		},
		"Guarded": func(x []int32) func(kern.Item) { return func(it kern.Item) { Guarded(it, x) } },
		"PanicsInGroup": func(tile kern.Local[int32], x []int32) func(kern.Item) {
			return func(it kern.Item) { PanicsInGroup(it, tile, x) }
		},
		"PanicsBeforeBarrier": func(tile kern.Local[int32], x []int32) func(kern.Item) {
			return func(it kern.Item) { PanicsBeforeBarrier(it, tile, x) }
		},
	}
	for _, f := range files[file] {
		all[f.name()] = func(in, out []int64) func(kern.Item) { return func(it kern.Item) { f(it, in, out) } }
	}
	return all
}

// onEveryDevice builds a file's kernels for each of the selectors, and for the go device.
func onEveryDevice(t *testing.T, file string, test func(*testing.T, *cleat.Program)) {
	testenv.Tool(t, "go")
	translation, err := golang.Translate(t.Context(), file)
	if err != nil {
		t.Fatalf("%+v", err)
	}
	for _, selector := range append(selectors(), "go") {
		t.Run(selector, func(t *testing.T) {
			dev := Must(cleat.Open(cleat.Select(selector)))
			defer dev.Close()
			program, err := dev.Compile(t.Context(), cleat.Translated(file, translation.Text, binders(file)))
			if err != nil {
				t.Fatalf("%+v", err)
			}
			if log := program.Log(); strings.Contains(log, "warning") {
				t.Errorf("%s warns: %s", dev.Info().Name, log)
			}
			test(t, program)
		})
	}
}

func TestResults(t *testing.T) {
	const groups = 16
	for file, kernels := range files {
		t.Run(file, func(t *testing.T) {
			onEveryDevice(t, file, func(t *testing.T, program *cleat.Program) {
				Equal(t, []int{len(program.KernelNames())}, len(kernels))
				for _, f := range kernels {
					got, want := make([]int64, groups*GroupSize*Width), make([]int64, groups*GroupSize*Width)
					for g := range groups {
						group := kern.Group{Size: [3]int{GroupSize}, Count: [3]int{groups}, Index: [3]int{g}}
						group.Run(func(it kern.Item) { f(it, inputs, want) })
					}
					err := Must(program.Kernel(f.name())).Run(t.Context(), cleat.Grid(groups*GroupSize).Local(GroupSize), inputs, got)
					if err != nil {
						t.Errorf("%s: %+v", f.name(), err)
					}
					for i := range got {
						if got[i] != want[i] {
							t.Errorf("%s: result %d of item %d is %#x, not %#x", f.name(), i%Width, i/Width, got[i], want[i])
							break
						}
					}
				}
			})
		})
	}
}

// panicOf returns what Go says when f panics, and the lines of this package that led there.
func panicOf(f func()) (message string, lines []string) {
	defer func() {
		message = strings.TrimPrefix(fmt.Sprint(recover()), "runtime error: ")
		callers := make([]uintptr, 32)
		frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
		for frame, more := frames.Next(); more; frame, more = frames.Next() {
			if filepath.Base(frame.File) == "panics.go" {
				lines = append(lines, fmt.Sprint("panics.go:", frame.Line))
			}
		}
	}()
	f()
	return "", nil
}

func TestPanics(t *testing.T) {
	onEveryDevice(t, "panics.go", func(t *testing.T, program *cleat.Program) {
		k, x := Must(program.Kernel("Panics")), make([]int32, 8)
		for which := range PanicCases {
			message, lines := panicOf(func() { Panics(kern.Item{}, which, 0, x) })
			fault, ok := errors.AsType[*cleat.Fault](k.Run(t.Context(), cleat.Grid(1), which, 0, x))
			if !ok {
				t.Errorf("case %d gives no fault, where Go has %q", which, message)
				continue
			}
			// A panic within a library names the line that called it too.
			detail, caller, _ := strings.Cut(strings.TrimSuffix(fault.Detail, ")"), " (called from ")
			if fault.Kind != cleat.Panic || detail != message || !slices.Contains([]string{fault.Pos.String(), caller}, lines[0]) {
				t.Errorf("case %d gives %v, where Go has %q at %s", which, fault, message, lines[0])
			}
		}
		Check(t, k.Run(t.Context(), cleat.Grid(1), PanicCases, 0, x))

		err := Must(program.Kernel("PanicsInGroup")).Run(t.Context(), cleat.Grid(GroupSize).Local(GroupSize), cleat.Local[int32](1), x)
		Refused(t, err, "panics.go:", "kernel PanicsInGroup", "[5 0 0]", "index out of range [8] with length 8")
		err = Must(program.Kernel("PanicsBeforeBarrier")).Run(t.Context(), cleat.Grid(GroupSize).Local(GroupSize), cleat.Local[int32](1), x)
		Refused(t, err, "[5 0 0]", "slice bounds out of range [:13] with capacity 8")
	})
}

func TestDivergentBarriers(t *testing.T) {
	onEveryDevice(t, "panics.go", func(t *testing.T, program *cleat.Program) {
		grid, x := cleat.Grid(GroupSize).Local(GroupSize), make([]int32, GroupSize)
		diverges, guarded := Must(program.Kernel("Diverges")), Must(program.Kernel("Guarded"))
		for which := range DivergentCases {
			Refused(t, diverges.Run(t.Context(), grid, which, 5, x), "panics.go:", "divergent barrier")
			clear(x)
			Check(t, diverges.Run(t.Context(), grid, which, GroupSize, x))
			Equal(t, x, slices.Repeat([]int32{7}, GroupSize)...)
		}
		clear(x)
		Refused(t, guarded.Run(context.WithoutCancel(t.Context()), grid, x[:GroupSize-3]), "panics.go:", "divergent barrier")
		Equal(t, x[GroupSize-3:], 0, 0, 0)
		Check(t, guarded.Run(t.Context(), grid, x))
	})
}

func TestRaceNamesAnElement(t *testing.T) {
	testenv.Tool(t, "go")
	dev := Must(cleat.Open(cleat.Select("builtin"), cleat.Checking()))
	defer dev.Close()
	program := Must(dev.Compile(t.Context(), cleat.Text(Must(golang.Translate(t.Context(), "panics.go")).Text)))
	err := Must(program.Kernel("Races")).Run(t.Context(), cleat.Grid(GroupSize).Local(GroupSize), make([]int32, GroupSize))
	Refused(t, err, "panics.go:", "data race", "shared[8]")
}
