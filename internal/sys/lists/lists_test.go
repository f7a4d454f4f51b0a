package lists

import (
	"slices"
	"testing"
)

func TestSortedLeavesItsArgument(t *testing.T) {
	given := []string{"b", "c", "a"}
	if got := Sorted(given); !slices.Equal(got, []string{"a", "b", "c"}) || given[0] != "b" {
		t.Errorf("got %q, and the argument is now %q", got, given)
	}
}

func TestSortedKeys(t *testing.T) {
	if got := SortedKeys(map[string]int{"b": 1, "c": 2, "a": 3}); !slices.Equal(got, []string{"a", "b", "c"}) {
		t.Errorf("got %q", got)
	}
}

func TestEmptyResultsAreNil(t *testing.T) {
	if Sorted([]string{}) != nil || SortedKeys(map[string]int{}) != nil {
		t.Error("an empty result is not nil")
	}
}
