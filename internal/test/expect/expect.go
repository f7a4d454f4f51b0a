// Package expect holds the assertions that tests share. Tests import it with a dot.
package expect

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// Must returns v, and panics with the whole of any error.
func Must[T any](v T, err error) T {
	if err != nil {
		panic(fmt.Sprintf("%+v", err))
	}
	return v
}

// Second returns the error of a call that has two results.
func Second[T any](_ T, err error) error { return err }

// Check ends the test if there is an error.
func Check(t testing.TB, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

// Equal ends the test unless got holds exactly the elements of want.
func Equal[T comparable](t testing.TB, got []T, want ...T) {
	t.Helper()
	if slices.Equal(got, want) {
		return
	}
	if len(got) != len(want) || len(got) <= 32 {
		t.Fatalf("got %v, want %v", got[:min(len(got), 32)], want[:min(len(want), 32)])
	}
	for i := range got {
		if got[i] != want[i] {
			t.Fatalf("element %d is %v, want %v", i, got[i], want[i])
		}
	}
}

// Refused wants a one-line error that has all the words.
func Refused(t testing.TB, err error, words ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", words)
	}
	for _, w := range words {
		if !strings.Contains(err.Error(), w) || strings.Contains(err.Error(), "\n") {
			t.Errorf("error %q is not one line with %q", err, w)
		}
	}
}

// Is wants an error that wraps want.
func Is(t testing.TB, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got error %v, want %v", err, want)
	}
}
