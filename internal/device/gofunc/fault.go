package gofunc

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/kern"
)

// fileNames has the names that a translated text gives to Go files. Faults use the
// same ones, and say nothing of code that the text lacks, such as package kern's.
type fileNames map[string]bool

func filesOf(text string) fileNames {
	names := fileNames{}
	for line := range strings.Lines(text) {
		if quote := strings.IndexByte(line, '"'); quote >= 0 && strings.HasPrefix(line, "#line ") {
			name, _ := strconv.Unquote(strings.TrimSpace(line[quote:])) // its escapes are Go's too
			names[name] = true
		}
	}
	return names
}

// fault describes a panic. It is called by the deferred function that recovered it.
func (names fileNames) fault(panicked any, it kern.Item) *lang.Fault {
	f := &lang.Fault{Kind: lang.Panic, Detail: fmt.Sprint(panicked)}
	f.WorkItem = [3]int{it.Global(0), it.Global(1), it.Global(2)}
	if _, fromRuntime := panicked.(runtime.Error); fromRuntime {
		f.Detail = strings.TrimPrefix(f.Detail, "runtime error: ")
	}
	frames := kernelFrames()
	innermost, own := names.positions(frames)
	f.Pos = innermost
	if err, _ := panicked.(error); errors.Is(err, kern.ErrDivergent) {
		f.Kind, f.Detail = lang.DivergentBarrier, lang.BarrierDetail
		if !slices.ContainsFunc(frames, isBarrier) {
			f.Detail = lang.SubGroupDetail
		}
	} else if own != innermost {
		f.Detail += " (called from " + own.String() + ")"
	}
	return f
}

func isBarrier(f runtime.Frame) bool {
	return f.Function == reflect.TypeFor[kern.Item]().PkgPath()+".Item.Barrier"
}

// kernelFrames returns the calls in progress, from the innermost to the kernel's.
func kernelFrames() (frames []runtime.Frame) {
	const deepest = 1024 // a kernel cannot recurse
	pcs := make([]uintptr, deepest)
	item := reflect.TypeFor[run]().PkgPath() + ".(*run).item"
	for all, more := runtime.CallersFrames(pcs[:runtime.Callers(1, pcs)]), true; more; {
		var f runtime.Frame
		if f, more = all.Next(); f.Function == item {
			break
		}
		frames = append(frames, f)
	}
	return frames[:len(frames)-1] // the last is the binder's closure
}

// positions returns the innermost place that the text has, and the innermost in the
// kernel's own module.
func (names fileNames) positions(frames []runtime.Frame) (innermost, own lang.Position) {
	home := filepath.Dir(frames[len(frames)-1].File)
	for i := len(frames) - 1; i >= 0; i-- {
		f := frames[i]
		near, _ := filepath.Rel(home, f.File) // a failure names no file
		near = filepath.ToSlash(near)
		far := importPath(f.Function) + "/" + path.Base(f.File)
		switch {
		case names[near] || own.File == "":
			own = lang.Position{File: near, Line: f.Line}
			innermost = own
		case names[far]:
			innermost = lang.Position{File: far, Line: f.Line}
		}
	}
	return innermost, own
}

// importPath returns the package of a function, given its name in a stack.
func importPath(function string) string {
	function, _, _ = strings.Cut(function, "[") // type arguments may have slashes
	dir, last := path.Split(function)
	last, _, _ = strings.Cut(last, ".")
	// Of what a module's import paths may have, the linker escapes only the last element's dots.
	return dir + strings.ReplaceAll(last, "%2e", ".")
}
