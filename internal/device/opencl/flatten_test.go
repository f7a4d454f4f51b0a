package opencl

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/cleat-go/cleat/internal/device/driver"
)

// diamond returns headers that each include the next one twice.
func diamond(depth int, guarded bool) *driver.Source {
	fsys := fstest.MapFS{fmt.Sprintf("%d.h", depth): {Data: []byte("int last;" + strings.Repeat(" ", 4096))}}
	for i := range depth {
		text := strings.Repeat(fmt.Sprintf("#include \"%d.h\"\n", i+1), 2)
		if guarded {
			text = fmt.Sprintf("/* licence */\n#if !defined(H%d)\n#define H%[1]d\n%s#endif // H\n", i, text)
		}
		fsys[fmt.Sprintf("%d.h", i)] = &fstest.MapFile{Data: []byte(text)}
	}
	return &driver.Source{Name: "main.cl", Text: []byte(`#include "0.h"`), FS: fsys}
}

func TestFlattenStaysLinear(t *testing.T) {
	flat, err := flatten(diamond(100, true), &driver.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if n := strings.Count(flat.text, "int last;"); n != 2 {
		t.Errorf("the last header is there %d times, want 2", n)
	}
}

func TestFlattenLimits(t *testing.T) {
	for word, src := range map[string]*driver.Source{"64 MiB": diamond(40, false), "200 deep": diamond(300, true)} {
		if _, err := flatten(src, &driver.Options{}); err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got %v, want an error with %q", err, word)
		}
	}
}

func TestParseLog(t *testing.T) {
	at := func(file string, line, column int) driver.Position {
		return driver.Position{File: file, Line: line, Column: column}
	}
	got := parseLog(`error: a b.cl:3:9 <Spelling=x.h:1:2>: no m: here
Compilation started
C:\k.cl:4:1: warning: unused
k.cl:5:2: fatal error: 'x.h' file not found
    v[0] = m;`)
	want := []driver.Diagnostic{
		{Pos: at("a b.cl", 3, 9), Severity: "error", Message: "no m: here"},
		{Pos: at(`C:\k.cl`, 4, 1), Severity: "warning", Message: "unused"},
		{Pos: at("k.cl", 5, 2), Severity: "error", Message: "'x.h' file not found"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func FuzzFlatten(f *testing.F) {
	for _, seed := range []string{"#include \"a\"\n#if\n#endif", "'\\", "/*", "\"\\\\\n", "#define A A\n#include A", "#pragma once\r#include <a>"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		flat, err := flatten(&driver.Source{Name: "a", Text: text, FS: fstest.MapFS{"a": {Data: text}}}, &driver.Options{})
		if err != nil {
			return
		}
		lines := strings.Split(flat.text, "\n")
		for _, m := range flat.marks {
			if want := fmt.Sprintf("#line %d \"a\"", m.pos.Line); lines[m.at-2] != want {
				t.Fatalf("line %d is %q, want %q", m.at-1, lines[m.at-2], want)
			}
		}
	})
}
