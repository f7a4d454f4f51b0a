package main

import (
	"flag"
	"os"
	"strings"
	"testing"
)

var all = flag.Bool("all", false, "fit every polynomial again, not only the first")

func TestTablesAreCurrent(t *testing.T) {
	stored, err := os.ReadFile("../tables.go")
	if err != nil {
		t.Fatal(err)
	}
	if !*all {
		polynomials = polynomials[:1]
	}
	fresh, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	for declaration := range strings.SplitSeq(string(fresh), "\n\n") {
		if !strings.Contains(string(stored), declaration) {
			t.Errorf("tables.go is stale; run go generate. It lacks:\n%s", declaration)
		}
	}
}
