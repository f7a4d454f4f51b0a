package main

import (
	"bytes"
	"encoding/xml"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/test/testenv"
	"github.com/cleat-go/cleat/internal/tool/benchcase"
)

func TestMain(m *testing.M) {
	if _, isChild := os.LookupEnv(childVariable); isChild {
		main()
	}
	os.Exit(m.Run())
}

func wantMatch(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, p := range patterns {
		if !regexp.MustCompile(p).MatchString(text) {
			t.Errorf("no %q in:\n%s", p, text)
		}
	}
}

// command returns both outputs. They are a file, which children can share.
func command(t *testing.T, status int, args ...string) string {
	t.Helper()
	out, err := os.Create(filepath.Join(t.TempDir(), "out"))
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	got := execute(args, out, out)
	text, err := os.ReadFile(out.Name())
	if err != nil || got != status {
		t.Fatalf("%v: status %d, want %d (%v):\n%s", args, got, status, err, text)
	}
	return string(text)
}

func TestRatios(t *testing.T) {
	column := func(name string, kind cleat.DeviceKind) *device {
		return &device{name: name, info: cleat.DeviceInfo{Kind: kind, Engine: name}}
	}
	nan := math.NaN()
	r := &report{
		devices: []*device{column("avx2", cleat.Builtin), column("P", cleat.CPU), column("Q", cleat.CPU), column("G", cleat.GPU)},
		suites: []suite{{"s",
			[]row{{"a<", []float64{1, 8, 9, 0.1}}, {"b", []float64{4, nan, 2, 0.1}}},
			[]row{{"a<", []float64{nan, 1, 1, 1}}, {"b", []float64{1, 1, 1, 1}}},
		}},
		scaling: []scalingStep{{1, []row{{"a", []float64{6}}}}, {4, []row{{"a", []float64{2}}}}},
	}
	r.scaled = r.devices[:1]
	var b bytes.Buffer
	r.writeMarkdown(&b)
	wantMatch(t, strings.ReplaceAll(b.String(), "|", "/"),
		`a< / 1.00 / 8.00 / 9.00 / 0.100 / 8.00× /\n/ b / 4.00 / - / 2.00 / 0.100 / 0.500× /\n/ geometric mean / 2.00 .* 2.00× /\n/ lowest .* 0.500× /`,
		`geometric mean / - .* - /`, `4 cores /\n.*\n/ a / avx2 / 6.00 / 3.00× /`)
	b.Reset()
	r.writeChart(&b)
	var chart struct {
		Text []string `xml:"text"`
	}
	if err := xml.Unmarshal(b.Bytes(), &chart); err != nil {
		t.Fatal(err)
	}
	wantMatch(t, strings.Join(chart.Text, " "), `a< 8.00× b 0.500× s, geometric mean 2.00×`)
}

func TestAgree(t *testing.T) {
	result := func(sum, sample float64) *benchcase.Result {
		return &benchcase.Result{Outputs: []benchcase.Digest{{Sum: sum, Samples: []float64{sample}}}}
	}
	for _, c := range []struct {
		file, photo string
		sum, sample float64
		want        bool
	}{
		{"hash", "", 1e9, 1, true}, {"hash", "", 1e9 + 1, 1, false},
		{"saxpy", "", 1e9 + 1, 2, true}, {"saxpy", "", 1.001e9, 1, false}, {"saxpy", "", math.Inf(1), 1, false},
		{"saxpy", "photo", 1e9, 1.01, false},
	} {
		q := request{File: "../kernels/" + c.file + ".cl", Photo: c.photo}
		if err := q.agree(result(1e9, 1), result(c.sum, c.sample)); (err == nil) != c.want {
			t.Errorf("%v: got %v", c, err)
		}
	}
}

func TestCommand(t *testing.T) {
	dir := t.TempDir()
	const header = "// global: 64\n// args: i32[64]=0\n"
	if err := os.CopyFS(dir, fstest.MapFS{
		"kernels/good.cl": {Data: []byte(header + "kernel void good(global int *p) { p[get_global_id(0)] = 1; }")},
		"more/bad.cl":     {Data: []byte(header + "kernel void bad(global int *p) { p[get_global_id(0) + 1] = 1; }")},
		"field/notes.txt": {},
	}); err != nil {
		t.Fatal(err)
	}
	builtin := []string{"-dir", dir, "-devices", "builtin", "-corpus", dir}
	markdown := filepath.Join(dir, "out.md")
	wantMatch(t, command(t, 0, append(builtin, "-run", "good", "-scaling", "-markdown", markdown)...),
		`Run time in ms: kernels\n.*cleat.*\n +good +\d`, `waited +\d`, "darktable was left out", "Speed-up")
	text, _ := os.ReadFile(markdown)
	wantMatch(t, string(text), `\| good \| \d`)
	wantMatch(t, command(t, 1, append(builtin, "-suites", "more")...), `bad failed on cleat .*bad.cl:3`)
	wantMatch(t, command(t, 1, append(builtin, "-suites", "kernels", "-run", "nothing")...), "no case matches")
	wantMatch(t, command(t, 1, "-devices", "abacus"), `no device matches "abacus"; there are cleat`)
	wantMatch(t, command(t, 2, "-suites", "all"), `no suite "all"`)
}

func TestDarktableCases(t *testing.T) {
	corpus := filepath.Dir(testenv.Corpus(t, "darktable"))
	out := command(t, 0, "-corpus", corpus, "-suites", "darktable", "-picture", "70x30", "-devices", levels()[0])
	for _, f := range filters {
		wantMatch(t, out, f.kernel+` +\d`)
	}
}
