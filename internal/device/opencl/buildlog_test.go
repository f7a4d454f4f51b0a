package opencl

import (
	"reflect"
	"testing"

	"github.com/cleat-go/cleat/internal/lang"
)

func TestParseLog(t *testing.T) {
	at := func(file string, line, column int) lang.Position {
		return lang.Position{File: file, Line: line, Column: column}
	}
	got := parseLog(`error: a b.cl:3:9 <Spelling=x.h:1:2>: no m: here
Compilation started
C:\k.cl:4:1: warning: unused
k.cl:5:2: fatal error: 'x.h' file not found
    v[0] = m;`)
	want := []lang.Diagnostic{
		{Pos: at("a b.cl", 3, 9), Severity: "error", Message: "no m: here"},
		{Pos: at(`C:\k.cl`, 4, 1), Severity: "warning", Message: "unused"},
		{Pos: at("k.cl", 5, 2), Severity: "error", Message: "'x.h' file not found"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
