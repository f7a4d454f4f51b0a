package manual

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/store/bundled"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

const linkLate = `package main

import (
	"context"
	"fmt"
	"os"

	"github.com/cleat-go/cleat"
)

func main() {
	dev, err := cleat.Open()
	if err != nil {
		panic(err)
	}
	src := cleat.File(os.DirFS("."), "k.cleat")
	_, before := dev.Compile(context.Background(), src)
	_, after := dev.Compile(context.Background(), cleat.Link(src))
	fmt.Println(before, "THEN", after)
}
`

// It takes a process of its own, in which nothing has called Link.
func TestSourceOfALinkedBundleAsksForLink(t *testing.T) {
	dir := testenv.Module(t)
	text := lang.JoinUnits([]lang.Unit{
		{Name: "k.cl", Text: "int f(void); kernel void k(global int *out) { *out = f(); }\n"},
		{Name: "f.cl", Text: "int f(void) { return 3; }\n"},
	})
	data, err := (&bundled.Program{Name: "k.cl", Source: []byte(text)}).Bytes()
	check(t, err)
	check(t, os.WriteFile(filepath.Join(dir, "k.cleat"), data, 0o666))
	testenv.WriteFile(t, filepath.Join(dir, "main.go"), linkLate)
	before, after, _ := strings.Cut(testenv.Go(t, dir, "run", "."), "THEN")
	if !strings.Contains(before, "cleat.Link(source)") || strings.TrimSpace(after) != "<nil>" {
		t.Errorf("without Link: %s; with it: %s", before, after)
	}
}
