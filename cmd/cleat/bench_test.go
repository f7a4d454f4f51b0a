package main

import (
	"flag"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
)

var allCases = flag.Bool("all-cases", false, "check the sums of every benchmark case on every device")

// TestBenchSums compares the sums with the table in bench/README.md.
func TestBenchSums(t *testing.T) {
	readme := string(must(os.ReadFile("../../bench/README.md")))
	files := []string{"../../bench/kernels/histogram.cl", "../../bench/kernels/spmv.cl"}
	if *allCases {
		files = must(filepath.Glob("../../bench/kernels/*.cl"))
	}
	onEveryDevice(t, func(t *testing.T, device string, info cleat.DeviceInfo) {
		if info.Engine == "interpreter" && !*allCases {
			t.Skip("too slow without -all-cases")
		}
		out := cleatProcess(t, nil, append([]string{"bench", "--device", device}, files...)...).ok(t)
		t.Log("\n" + out)
		if strings.Count(out, "\n") != len(files) {
			t.Fatalf("want %d lines", len(files))
		}
		for line := range strings.Lines(out) {
			f := strings.Fields(line)
			want := must(strconv.ParseFloat(regexp.MustCompile(`(?m)^\| ` + f[0] + ` .* (\S+) \|$`).FindStringSubmatch(readme)[1], 64))
			tolerance := 1e-4
			if f[0] == "hash" || f[0] == "histogram" {
				tolerance = 0
			}
			if got := must(strconv.ParseFloat(f[3], 64)); len(f) != 4 || !(math.Abs(got-want) <= tolerance*want) {
				t.Errorf("got %q, want the sum %.9g", line, want)
			}
		}
	})
}

func TestBench(t *testing.T) {
	t.Chdir(t.TempDir())
	const kernel = "kernel void k(global int *in, global int *out, int by, local int *l) {" +
		" l[0] = in[get_global_id(0)]++; out[get_global_id(0)] = %s; }"
	bench := func(header, value string, more ...string) result {
		write(t, "k.cl", []byte(header+strings.Replace(kernel, "%s", value, 1)))
		return cleatProcess(t, nil, append([]string{"bench", "k.cl"}, more...)...)
	}
	const good = "\uFEFF// global: 3\r\n// local: 1\r\n// args: i32[3]=iota i32[3]=0 i32=-2 local=4\r\n"
	// 0, -2 and -4 weigh 1, 2 and 3.
	out := bench(good, "by * (int)get_global_id(0)", "--launch").ok(t)
	if !regexp.MustCompile(`^k {13} *\d+\.\d\d +\d+\.\d{4} 16\nqueued \d+\.\d\d us\nwaited \d+\.\d\d us\n$`).MatchString(out) {
		t.Errorf("got %q", out)
	}
	bench(good, "l[0]").fails(t, 1, "k.cl", "last launch differs")
	for header, want := range map[string]string{
		"// args: i32=1\n":                                                     `no "// global:"`,
		"// global: 3\n// args: f16[3]=0\n":                                    "f16[3]=0",
		"// global: 3\n// args: i32=1\n":                                       "1 in the header, and 4 in the kernel",
		"// global: 3\n// args: f32[3]=0 i32[3]=0 i32=1 local=4\n":             "parameter in",
		"// global: 3\n// args: i32[9000000000000]=0 i32[3]=0 i32=1 local=4\n": "over the device's limit",
	} {
		bench(header, "0").fails(t, 1, "k.cl", want)
	}
}
