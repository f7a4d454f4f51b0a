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

func TestConcatSharesNothing(t *testing.T) {
	first := make([]int, 1, 8)
	all := Concat(first, []int{2, 3})
	if all[0] = 1; !slices.Equal(all, []int{1, 2, 3}) || first[0] != 0 {
		t.Errorf("got %v, and the first part is now %v", all, first)
	}
}

func TestInsertWithAndWithoutRoom(t *testing.T) {
	for room := range 4 {
		for at := range 4 {
			list := append(make([]int, 0, 3+room), 1, 2, 3)
			want := slices.Insert([]int{1, 2, 3}, at, 8, 9)
			if got := Insert(list, at, 8, 9); !slices.Equal(got, want) {
				t.Errorf("with room for %d: got %v, want %v", room, got, want)
			}
		}
	}
}

func TestDeleteFuncClearsTheRest(t *testing.T) {
	list := []int{1, 2, 3, 4, 5}
	if got := DeleteFunc(list, func(x int) bool { return x%2 == 0 }); len(got) != 3 || !slices.Equal(list, []int{1, 3, 5, 0, 0}) {
		t.Errorf("got %v, in %v", got, list)
	}
}
