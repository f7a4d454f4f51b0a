package jit_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cleat-go/cleat/internal/device/cpu"
	"github.com/cleat-go/cleat/internal/device/cpu/jit"
	"github.com/cleat-go/cleat/internal/front/clc"
	"github.com/cleat-go/cleat/internal/target/native/arm64"
	"github.com/cleat-go/cleat/internal/target/native/arm64/arm64text"
	"github.com/cleat-go/cleat/internal/target/native/x86"
	"github.com/cleat-go/cleat/internal/target/native/x86/x86text"
	"github.com/cleat-go/cleat/internal/test/testenv"
	"github.com/cleat-go/cleat/internal/tool/benchcase"
)

// levels can be compiled for on any machine.
var levels = []jit.Target{x86.AVX2, x86.AVX512, arm64.NEON{}}

func glob(t *testing.T, pattern string) []string {
	files := must(filepath.Glob(pattern))
	if len(files) == 0 {
		t.Fatalf("nothing matches %s", pattern)
	}
	return files
}

func compileFile(t *testing.T, path string) (*clc.Program, string) {
	text := string(must(os.ReadFile(path)))
	p, err := clc.Compile(filepath.ToSlash(path), text, clc.Options{ReadFile: os.ReadFile})
	if err != nil {
		t.Fatal(err)
	}
	return p, text
}

func TestBenchmarkCodeDecodes(t *testing.T) {
	for _, path := range glob(t, "../../../../bench/*/*.cl") {
		program, text := compileFile(t, path)
		c := must(benchcase.Parse(path, text))
		f := must(program.Lower(program.Kernel(c.Kernel), clc.LowerOptions{}))
		for _, level := range levels {
			preview := cpu.Preview{Compiler: compiler(level, 0), Global: c.Global, Local: c.Local}
			code, err := preview.Compile(f)
			if err == nil {
				err = checkCode(code)
			}
			if err != nil {
				t.Errorf("%s for %s: %v", c.Kernel, level.Name(), err)
			}
		}
	}
}

// TestDarktableCompiles generates code for every kernel at every level. With -v
// it lists the slowest, whose times include verification.
func TestDarktableCompiles(t *testing.T) {
	type timing struct {
		name  string
		took  time.Duration
		bytes int
	}
	var times []timing
	var total time.Duration
	for _, path := range glob(t, filepath.Join(testenv.Corpus(t, "darktable"), "usr/share/darktable/kernels/*.cl")) {
		program, _ := compileFile(t, path)
		for _, k := range program.Kernels {
			f := must(program.Lower(k, clc.LowerOptions{}))
			for _, level := range levels {
				preview := cpu.Preview{Compiler: compiler(level, 0), Global: []int{4096, 3072}}
				name, start := k.Name+" for "+level.Name(), time.Now()
				code, err := preview.Compile(f)
				if took := time.Since(start); err == nil {
					times, total = append(times, timing{name, took, code.End}), total+took
					err = checkCode(code)
				}
				if err != nil {
					t.Errorf("%s: %v", name, err)
				}
			}
		}
	}
	slices.SortFunc(times, func(a, b timing) int { return cmp.Compare(b.took, a.took) })
	t.Logf("%d compilations took %v; the median, %v", len(times), total, times[len(times)/2].took)
	for _, x := range times[:min(len(times), 12)] {
		t.Logf("%s: %v, %d bytes", x.name, x.took, x.bytes)
	}
}

var isBranch = regexp.MustCompile(`^(j|b |b\.|cbn?z )`)

// checkCode decodes all of the code, and checks that jumps and marks land on
// instructions, and that constants are read from beyond them.
func checkCode(c *jit.Compiled) error {
	starts, wanted := make([]bool, c.End+1), []int{c.Cold, c.End}
	for _, m := range c.Marks {
		wanted = append(wanted, m.Offset)
	}
	at, decode := 0, x86text.Decode
	if c.Target.Name() == "neon" {
		decode = arm64text.Decode
	}
	for at < c.End {
		text, size, err := decode(c.Bytes, at)
		if err != nil {
			return err
		}
		if isBranch.MatchString(text) {
			wanted = append(wanted, int(must(strconv.ParseInt(text[strings.LastIndexByte(text, ' ')+1:], 0, 64))))
		} else if _, rest, ok := strings.Cut(text, "[0x"); ok {
			digits, _, _ := strings.Cut(rest, "]")
			if n := int(must(strconv.ParseInt(digits, 16, 64))); n < c.End || n >= len(c.Bytes) {
				return fmt.Errorf("%#x: %s is outside the constants", at, text)
			}
		}
		if c.Target == x86.AVX2 && c.Bytes[at] == 0x62 {
			return fmt.Errorf("%#x: %s needs AVX-512", at, text)
		}
		starts[at] = true
		at += size
	}
	starts[c.End] = at == c.End
	for _, offset := range wanted {
		if offset < 0 || offset > c.End || !starts[offset] {
			return fmt.Errorf("no instruction starts at %#x", offset)
		}
	}
	return nil
}
