package front

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/cleat-go/cleat/internal/lang"
)

// diamond returns headers that each include the next one twice.
func diamond(depth int, guarded bool) *lang.Source {
	fsys := fstest.MapFS{fmt.Sprintf("%d.h", depth): {Data: []byte("int last;" + strings.Repeat(" ", 4096))}}
	for i := range depth {
		text := strings.Repeat(fmt.Sprintf("#include \"%d.h\"\n", i+1), 2)
		if guarded {
			text = fmt.Sprintf("/* licence */\n#if !defined(H%d)\n#define H%[1]d\n%s#endif // H\n", i, text)
		}
		fsys[fmt.Sprintf("%d.h", i)] = &fstest.MapFile{Data: []byte(text)}
	}
	return &lang.Source{Name: "main.cl", Text: []byte(`#include "0.h"`), Read: Reader(fsys)}
}

func TestFlattenStaysLinear(t *testing.T) {
	flat, err := Flatten(diamond(100, true), &lang.Options{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if n := strings.Count(flat.Text, "int last;"); n != 2 {
		t.Errorf("the last header is there %d times, want 2", n)
	}
}

func TestFlattenLimits(t *testing.T) {
	for word, src := range map[string]*lang.Source{"64 MiB": diamond(40, false), "200 deep": diamond(300, true)} {
		if _, err := Flatten(src, &lang.Options{}, nil); err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got %v, want an error with %q", err, word)
		}
	}
}

func FuzzFlatten(f *testing.F) {
	for _, seed := range []string{"#include \"a\"\n#if\n#endif", "'\\", "/*", "\"\\\\\n", "#define A A\n#include A", "#pragma once\r#include <a>"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		flat, err := Flatten(&lang.Source{Name: "a", Text: text, Read: Reader(fstest.MapFS{"a": {Data: text}})}, &lang.Options{}, nil)
		if err != nil {
			return
		}
		lines := strings.Split(flat.Text, "\n")
		for i, line := range lines {
			if pos, _ := flat.Origin(i + 2); strings.HasSuffix(line, ` "a"`) && !bytes.Contains(text, []byte("line")) && strings.HasPrefix(line, "#line") {
				if want := fmt.Sprintf("#line %d \"a\"", pos.Line); line != want {
					t.Fatalf("line %d is %q, want %q", i+1, line, want)
				}
			}
		}
		flat.Sealed("sealed")
	})
}

// A header that is included again in the same branch is sure to be empty.
func TestFlattenStaysLinearUnderACondition(t *testing.T) {
	src := diamond(100, true)
	src.Text = []byte("#ifdef A\n#include \"0.h\"\n#else\n#include \"0.h\"\n#endif")
	flat, err := Flatten(src, &lang.Options{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if n := strings.Count(flat.Text, "int last;"); n != 4 {
		t.Errorf("the last header is there %d times, want 4", n)
	}
}
