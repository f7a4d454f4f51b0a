// Package benchcase reads and measures benchmark cases, by the rules of
// bench/README.md.
package benchcase

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat"
)

// CachesOff holds the environment variables that make a build start from its source.
var CachesOff = map[string]string{
	"CLEAT_CACHE": "off", "POCL_KERNEL_CACHE": "0", "CUDA_CACHE_DISABLE": "1",
	"NEO_CACHE_PERSISTENT": "0", "MESA_SHADER_CACHE_DISABLE": "true",
}

// A Case says how to run a kernel.
type Case struct {
	Kernel        string
	Global, Local []int // Local may be nil
	Args          []Arg
	inGo          bool
}

// kernel returns the case's kernel. One in Go may be MatMul in mat_mul.go.
func (c *Case) kernel(prog *cleat.Program) (*cleat.Kernel, error) {
	bare := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
	alike := slices.DeleteFunc(prog.KernelNames(), func(name string) bool { return bare(name) != bare(c.Kernel) })
	if c.inGo && len(alike) == 1 {
		return prog.Kernel(alike[0])
	}
	return prog.Kernel(c.Kernel)
}

// Grid returns the range of a launch.
func (c *Case) Grid() cleat.Range { return cleat.Grid(c.Global...).Local(c.Local...) }

var (
	headerLine = regexp.MustCompile(`//[ \t]*(global|local|args):([^\r\n]*)`)
	bufferText = regexp.MustCompile(`^(f32|f64|i32|u32|u8)\[(\d+)\]=(rand|iota|0)$`)
	scalarText = regexp.MustCompile(`^(f32|i32|u32)=([^,]+)$`)
	localText  = regexp.MustCompile(`^local=(\d+)$`)
)

// Name returns the name of the case, and of the kernel, in a file.
func Name(file string) string {
	name, _, _ := strings.Cut(filepath.Base(file), ".")
	return name
}

// Parse reads the header of a file, whose text is source.
func Parse(file, source string) (_ *Case, err error) {
	lines := map[string]string{}
	for _, m := range headerLine.FindAllStringSubmatch(source, -1) {
		if _, seen := lines[m[1]]; !seen {
			lines[m[1]] = strings.TrimSpace(m[2])
		}
	}
	for _, key := range []string{"global", "args"} {
		if _, ok := lines[key]; !ok {
			return nil, fmt.Errorf(`not a benchmark case: it has no "// %s:" line`, key)
		}
	}
	c := &Case{Kernel: Name(file), inGo: filepath.Ext(file) == ".go"}
	if c.Global, err = ParseSizes(lines["global"]); err != nil {
		return nil, fmt.Errorf("global: %w", err)
	}
	if text, ok := lines["local"]; ok {
		if c.Local, err = ParseSizes(text); err != nil {
			return nil, fmt.Errorf("local: %w", err)
		}
	}
	for text := range strings.FieldsSeq(lines["args"]) {
		a, err := parseArg(text)
		if err != nil {
			return nil, fmt.Errorf("argument %s: %w", text, err)
		}
		a.text = text
		c.Args = append(c.Args, a)
	}
	return c, nil
}

// ParseSizes reads sizes such as 640,480 or 640x480.
func ParseSizes(text string) (sizes []int, err error) {
	for field := range strings.SplitSeq(strings.ReplaceAll(text, "x", ","), ",") {
		n, err := strconv.Atoi(strings.TrimSpace(field))
		if err != nil || n < 0 {
			return nil, fmt.Errorf("%q is not a size such as 1024 or 640x480", text)
		}
		sizes = append(sizes, n)
	}
	return sizes, nil
}

var bufferTypes = map[string]func(count int, fill string) Arg{
	"f32": generated[float32], "f64": generated[float64],
	"i32": generated[int32], "u32": generated[uint32], "u8": generated[uint8],
}

func parseArg(text string) (Arg, error) {
	if m := bufferText.FindStringSubmatch(text); m != nil {
		count, err := strconv.Atoi(m[2])
		return bufferTypes[m[1]](count, m[3]), err
	}
	if m := localText.FindStringSubmatch(text); m != nil {
		size, err := strconv.Atoi(m[1])
		return Local(size), err
	}
	m := scalarText.FindStringSubmatch(text)
	if m == nil {
		return Arg{}, errors.New("it is not TYPE[N]=rand, =iota or =0, f32=X, i32=N, u32=N or local=BYTES")
	}
	base := 10
	if strings.Contains(strings.ToLower(m[2]), "0x") {
		base = 0
	}
	switch m[1] {
	case "i32":
		x, err := strconv.ParseInt(m[2], base, 32)
		return scalar(int32(x)), errors.Unwrap(err)
	case "u32":
		x, err := strconv.ParseUint(m[2], base, 32)
		return scalar(uint32(x)), errors.Unwrap(err)
	}
	x, err := strconv.ParseFloat(m[2], 32)
	return scalar(float32(x)), errors.Unwrap(err)
}
