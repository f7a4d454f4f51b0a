package main

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cmd/cleat/internal/array"
)

// A benchCase is the header of a file in the format of bench/README.md.
type benchCase struct {
	grid cleat.Range
	args []benchArg
}

// A benchArg is a buffer if it has a fill, local memory if it has no type, and
// otherwise a scalar.
type benchArg struct {
	text  string
	typ   array.Type
	count int
	fill  string
	value array.Array
}

var (
	headerLine = regexp.MustCompile(`//[ \t]*(global|local|args):([^\r\n]*)`)
	bufferArg  = regexp.MustCompile(`^(f32|f64|i32|u32|u8)\[(\d+)\]=(rand|iota|0)$`)
	scalarArg  = regexp.MustCompile(`^(f32|i32|u32)=([^,]+)$`)
	localArg   = regexp.MustCompile(`^local=(\d+)$`)
)

func parseCase(source string) (benchCase, error) {
	lines := map[string]string{}
	for _, m := range headerLine.FindAllStringSubmatch(source, -1) {
		if _, seen := lines[m[1]]; !seen {
			lines[m[1]] = strings.TrimSpace(m[2])
		}
	}
	var c benchCase
	for _, key := range []string{"global", "args"} {
		if _, ok := lines[key]; !ok {
			return c, fmt.Errorf(`not a benchmark case: it has no "// %s:" line`, key)
		}
	}
	global, err := parseSizes(lines["global"])
	if err != nil {
		return c, fmt.Errorf("global: %w", err)
	}
	c.grid = cleat.Grid(global...)
	if text, ok := lines["local"]; ok {
		local, err := parseSizes(text)
		if err != nil {
			return c, fmt.Errorf("local: %w", err)
		}
		c.grid = c.grid.Local(local...)
	}
	for text := range strings.FieldsSeq(lines["args"]) {
		a, err := parseBenchArg(text)
		if err != nil {
			return c, fmt.Errorf("argument %s: %w", text, err)
		}
		c.args = append(c.args, a)
	}
	return c, nil
}

func parseBenchArg(text string) (a benchArg, err error) {
	a.text = text
	if m := bufferArg.FindStringSubmatch(text); m != nil {
		a.typ, a.fill = array.TypeNamed(m[1]), m[3]
		a.count, err = strconv.Atoi(m[2])
	} else if m := scalarArg.FindStringSubmatch(text); m != nil {
		a.typ = array.TypeNamed(m[1])
		a.value, err = array.Parse(m[2], a.typ)
	} else if m := localArg.FindStringSubmatch(text); m != nil {
		a.count, err = strconv.Atoi(m[1])
	} else {
		err = errors.New("it is not TYPE[N]=rand, =iota or =0, f32=X, i32=N, u32=N or local=BYTES")
	}
	return a, err
}

// contents returns a buffer's first values. The position seeds the generator.
func (a benchArg) contents(position int) array.Array {
	data := array.New(a.typ, a.count)
	if a.fill == "0" {
		return data
	}
	state := uint64(position + 1)
	for i := range a.count {
		whole, real := uint64(i), float64(i)
		if a.fill == "rand" {
			state = state*6364136223846793005 + 1442695040888963407
			whole = state >> 32
			real = float64(whole>>8) / (1 << 24)
		}
		if a.typ.IsFloat() {
			data.Set(i, real)
		} else {
			data.SetBits(i, whole)
		}
	}
	return data
}

// weightedSum weighs each number by its place, so a permutation changes it.
func weightedSum(a array.Array) (sum float64) {
	for i := range a.Len() {
		sum += float64(math.Abs(a.At(i)) * float64(1+i%251)) // the conversion forbids fusing
	}
	return sum
}
