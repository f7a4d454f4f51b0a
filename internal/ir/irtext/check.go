package irtext

import (
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/cleat-go/cleat/internal/ir"
)

// Read returns the function in text, or ends the test.
func Read(t testing.TB, text string) *ir.Func {
	t.Helper()
	f, err := Parse(text)
	if err != nil {
		t.Fatalf("%v, in\n%s", err, text)
	}
	return f
}

// Named returns the values of f, as [Read] gave it, by their names in text.
func Named(f *ir.Func, text string) map[string]*ir.Value {
	// The parser numbers values in the order of the text.
	results := slices.DeleteFunc(slices.Collect(f.Values()), func(v *ir.Value) bool { return v.Type == ir.Void })
	slices.SortFunc(results, func(v, w *ir.Value) int { return int(v.ID - w.ID) })
	values := map[string]*ir.Value{}
	for i, match := range definition.FindAllStringSubmatch(text, -1) {
		values[match[1]] = results[i]
	}
	return values
}

var (
	definition = regexp.MustCompile(`(?m)^\s*(\w+):\S+ = `)
	valueName  = regexp.MustCompile(`[\t ]v\d+\b`)
)

// Format returns the listing of f with its blocks in reverse postorder and its
// values numbered as they are first named, so that equal functions read the same.
func Format(f *ir.Func) string {
	f.Prune()
	numbers := map[string]int{}
	return valueName.ReplaceAllStringFunc(f.Listing(), func(match string) string {
		if numbers[match[1:]] == 0 {
			numbers[match[1:]] = len(numbers) + 1
		}
		return fmt.Sprintf("%cv%d", match[0], numbers[match[1:]])
	})
}

// Want fails the test unless f is the function in text, but for names.
func Want(t testing.TB, f *ir.Func, text string) {
	t.Helper()
	if got, want := Format(f), Format(Read(t, text)); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

// Verify panics if a step has left f malformed. It suits a compiler's After.
func Verify(step string, f *ir.Func) {
	if err := f.Verify(); err != nil {
		panic(fmt.Sprintf("after %s: %v", step, err))
	}
}
