// Package reference runs random kernels as the Go compiler built them.
package reference

import (
	"encoding/gob"
	"fmt"
	"log"
	"os"
	"path"
	"runtime"
	"strings"

	"github.com/cleat-go/cleat/internal/test/gogen/lib"
	"github.com/cleat-go/cleat/kern"
)

// A Kernel is a case, and the seed of its data.
type Kernel struct {
	Seed uint64
	Call func(it kern.Item, tile kern.Local[int32], d *lib.Data)
}

// An Outcome is what Go makes of a kernel.
type Outcome struct {
	Results map[string][]uint64
	// Panics has "FILE:LINE: TEXT" or "" for each item. A panic ends only its own item,
	// but the rest of the group goes no further than the next barrier.
	Panics [lib.Items]string
}

// Main writes the kernels' outcomes to standard output, as a gob.
func Main(kernels ...Kernel) {
	outcomes := make([]Outcome, len(kernels))
	for i, k := range kernels {
		o, d := &outcomes[i], lib.NewData(k.Seed)
		const groups = lib.Items / lib.GroupSize
		for group := range groups {
			tile := make(kern.Local[int32], lib.Tile)
			kern.Group{Size: [3]int{lib.GroupSize}, Count: [3]int{groups}, Index: [3]int{group}}.Run(func(it kern.Item) {
				defer func() { o.Panics[it.Global(0)] = describe(recover()) }()
				k.Call(it, tile, d)
			})
		}
		o.Results = d.Results()
	}
	if err := gob.NewEncoder(os.Stdout).Encode(outcomes); err != nil {
		log.Fatal(err)
	}
}

// describe is called by the deferred function, while the frames that panicked are still there.
func describe(panicked any) string {
	if panicked == nil || panicked == any(kern.ErrDivergent) {
		return ""
	}
	calls := make([]uintptr, 32)
	frames := runtime.CallersFrames(calls[:runtime.Callers(3, calls)])
	frame, more := frames.Next()
	for more && strings.HasPrefix(frame.Function, "runtime.") {
		frame, more = frames.Next()
	}
	return fmt.Sprintf("%s:%d: %s", path.Base(frame.File), frame.Line, strings.TrimPrefix(fmt.Sprint(panicked), "runtime error: "))
}
