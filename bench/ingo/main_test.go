package main

import (
	"regexp"
	"strings"
	"testing"

	_ "github.com/cleat-go/cleat/internal/test/testenv" // turns the cache off
)

// The report fails unless the sums of the kernel in C, that in Go and the loop agree.
func TestReport(t *testing.T) {
	var out strings.Builder
	o := options{dir: "..", device: "builtin", run: regexp.MustCompile("^reduce$"), rounds: 1}
	if err := o.report(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	if row := regexp.MustCompile(`(?m)^\| reduce (\| [\d.e+]+×? ){5}\|$`); !row.MatchString(out.String()) {
		t.Errorf("no row for reduce in\n%s", &out)
	}
	o.run = regexp.MustCompile("absent")
	if err := o.report(t.Context(), &out); err == nil {
		t.Error("no case matches, and that is no error")
	}
}
