package main

import (
	"fmt"
	"path/filepath"
	"testing"
)

func TestCheck(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, filepath.Join("my héaders", "scale.h"), []byte("\ufeff#define SCALE(x) ((x) * FACTOR)\r\n// caf\xe9"))
	write(t, "k.cl", []byte("#include \"scale.h\"\nkernel void k(global int *p) {\n\t*p = SCALE(*p);\n}\n"))
	write(t, "warns.cl", []byte("#warning look here\n"))
	write(t, "main.cl", []byte("kernel void main() {}"))
	write(t, "new.cl", []byte("global int counter;\n"))

	if r := cleatRun(t, "check", "-I", "my héaders", "-DFACTOR=2", "k.cl", "new.cl"); r != (result{}) {
		t.Errorf("a clean check gave %+v", r)
	}
	_, missing := readFile("gone.cl")
	want := result{status: 1, stderr: "cleat: " + missing.Error() + `
k.cl:3:7: error: use of undeclared identifier 'FACTOR'
	*p = SCALE(*p);
	     ^
my héaders/scale.h:1:25: note: expanded from macro 'SCALE'
#define SCALE(x) ((x) * FACTOR)
                        ^
`}
	if r := cleatRun(t, "check", "-I", "my héaders", "gone.cl", "k.cl", "new.cl"); r != want {
		t.Errorf("got status %d and\n%s", r.status, r.stderr)
	}
	for _, c := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{"warns.cl"}, 0, "warning: look here"},
		{[]string{"--strict", "warns.cl"}, 1, "error: look here"},
		{[]string{"main.cl"}, 0, "warning: drivers may refuse"},
		{[]string{"--strict", "main.cl"}, 1, "error: drivers may refuse"},
		{[]string{"--std", "1.2", "new.cl"}, 1, "constant address space"},
		{[]string{"k.cl"}, 1, "'scale.h' file not found"},
		{[]string{"-D", "A=1\n#error", "new.cl"}, 2, "not one line"},
		{[]string{"--std", "9", "k.cl"}, 2, "--std"},
		{nil, 2, "name a file"},
	} {
		r := cleatRun(t, append([]string{"check"}, c.args...)...)
		if contains(t, r.stderr, c.want); r.status != c.status {
			t.Errorf("%q: status %d, want %d", c.args, r.status, c.status)
		}
	}
}

func TestMessagesShowWhatWasWritten(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	header := filepath.ToSlash(filepath.Join(dir, "lib", "h.h"))
	line := fmt.Sprintf("int f(void) { return nothing; } // %s", header[1:])
	write(t, "lib/h.h", []byte(line))
	write(t, "absolute.cl", []byte(`#include "`+header+`"`))
	write(t, "relative.cl", []byte(`#include "lib/h.h"`))
	contains(t, cleatRun(t, "run", "-d", "builtin", "absolute.cl").stderr, "\n"+header+":1:22: error", "from absolute.cl:1", "\n"+line+"\n")
	contains(t, cleatRun(t, "run", "-d", "builtin", "relative.cl").stderr, "\nlib/h.h:1:22: error", "\n"+line+"\n")
}
