package bindgen

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/test/testenv"
)

var (
	seed    = flag.Uint64("seed", 1, "the seed of the random structs")
	structs = flag.Int("structs", 60, "how many random structs to make, at most 100")
)

// A cType is a random type, and the way to each of its numbers.
type cType struct {
	name   string
	leaves []string // such as ".f1[2].s0"
}

type typeMaker struct {
	*rand.Rand
	source  strings.Builder
	records []cType
	fields  int
}

func (m *typeMaker) pick(words string) string {
	list := strings.Fields(words)
	return list[m.IntN(len(list))]
}

func (m *typeMaker) member() (declaration string, leaves []string) {
	m.fields++
	name := fmt.Sprint("f", m.fields)
	t := cType{m.pick("char uchar short ushort int uint long ulong float double"), []string{""}}
	switch m.IntN(10) {
	case 0, 1, 2:
		lanes := []int{2, 3, 3, 4, 8, 16}[m.IntN(6)]
		t = cType{fmt.Sprint(t.name, lanes), []string{".s0", fmt.Sprintf(".s%x", lanes-1)}}
	case 3, 4:
		if len(m.records) > 0 {
			t = m.records[m.IntN(min(len(m.records), 20))]
		}
	case 5:
		t.name = m.pick("bool wide narrow size_t")
	case 6:
		if t = m.body(); m.IntN(2) == 0 {
			return t.name + ";", t.leaves // an anonymous member
		}
	}
	length := []int{0, 0, 0, 1, 3}[m.IntN(5)]
	for _, leaf := range t.leaves {
		if length == 0 {
			leaves = append(leaves, "."+name+leaf)
		} else {
			leaves = append(leaves, fmt.Sprintf(".%s[%d]%s", name, m.IntN(length), leaf))
		}
	}
	if length > 0 {
		name += fmt.Sprintf("[%d]", length)
	}
	return fmt.Sprintf("%s %s %s;", t.name, name, m.attribute(12)), leaves
}

func (m *typeMaker) attribute(oneIn int) string {
	if m.IntN(oneIn) > 1 {
		return ""
	}
	return "__attribute__((" + m.pick("packed packed packed aligned(2) aligned(8) aligned(32)") + "))"
}

// body returns a struct or a union without a name. Of a union's members, only
// the first or a later one is used.
func (m *typeMaker) body() (t cType) {
	keyword := m.pick("struct struct struct union")
	t.name = keyword + " " + m.attribute(6) + " {"
	for i := range 1 + m.IntN(5) {
		declaration, leaves := m.member()
		if t.name += " " + declaration; keyword == "struct" {
			t.leaves = append(t.leaves, leaves...)
		} else if m.IntN(i+1) == 0 {
			t.leaves = leaves
		}
	}
	t.name += " }"
	return t
}

// A kernel writes a number to each leaf of random structs, and Go must find it
// there by name, on every device.
func TestRandomStructsHaveTheDevicesLayout(t *testing.T) {
	m := &typeMaker{Rand: rand.New(rand.NewPCG(*seed, 0))}
	m.source.WriteString(`#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef enum { WIDE = -1 } wide;
typedef enum __attribute__((packed)) { NARROW = 200 } narrow;
`)
	var params, body, leaves strings.Builder
	for i := range *structs {
		r := m.body()
		fmt.Fprintf(&m.source, "typedef %s s%d;\n", r.name, i)
		m.records = append(m.records, cType{fmt.Sprint("s", i), r.leaves})
		fmt.Fprintf(&params, ", global s%d *p%[1]d", i)
		fmt.Fprintf(&body, "sizes[%d] = sizeof(s%[1]d);\n", i)
		fmt.Fprintf(&leaves, "\tlayout[LayoutS%d](%q),\n", i, strings.Join(r.leaves, " "))
		for j, leaf := range r.leaves {
			fmt.Fprintf(&body, "p%d[1]%s = %d;\n", i, leaf, 1+j%100)
		}
	}
	fmt.Fprintf(&m.source, "kernel void fill(global int *sizes%s) {\n%s}\n", &params, &body)

	dir := testenv.Module(t)
	file := filepath.Join(dir, "layout.cl")
	testenv.WriteFile(t, file, m.source.String())
	generate(t, file, dir, "user")
	test, err := os.ReadFile("testdata/layout_test.go")
	if err != nil {
		t.Fatal(err)
	}
	testenv.WriteFile(t, filepath.Join(dir, "layout_test.go"), fmt.Sprintf("%s\nvar cases = []structCase{\n%s}\n", test, &leaves))
	out := testenv.Go(t, dir, "test", "-v", "-vet=all", ".")
	t.Log(out)
	if !strings.Contains(out, "PASS: TestLayout/builtin") && os.Getenv("CLEAT_DEVICE") == "" {
		t.Error("the test did not run on builtin")
	}
	if !strings.Contains(out, "PASS: TestLayout/pocl") {
		testenv.Missing(t, "PoCL is not installed")
	}
}
