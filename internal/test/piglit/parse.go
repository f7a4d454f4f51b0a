package piglit

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat"
)

type file struct {
	source     cleat.Source
	path, text string // of the source
	config     section
	tests      []section // each starts with the values of config
}

type section struct {
	values    map[string]string
	ins, outs []*argument
}

func (s section) is(key string) bool { return s.values[key] == "true" }

func parseFile(fsys fs.FS, name string) (*file, error) {
	data, err := fs.ReadFile(fsys, name)
	if err != nil {
		return nil, err
	}
	f := &file{source: cleat.File(fsys, name), path: name, text: string(data)}
	f.config.values = map[string]string{"dimensions": "1", "global_size": "1"}
	text := string(data)
	if path.Ext(name) == ".cl" {
		_, text, _ = strings.Cut(text, "/*!")
		text, _, _ = strings.Cut(text, "!*/")
	} else if head, source, ok := strings.Cut(text, "[program source]"); ok {
		text, f.source, f.text = head, cleat.Bytes(name, []byte(source)), source
	}
	current := &f.config
	for _, line := range logicalLines(text) {
		switch line {
		case "[config]":
		case "[test]":
			f.tests = append(f.tests, section{values: maps.Clone(f.config.values)})
			current = &f.tests[len(f.tests)-1]
		default:
			if err := current.parseLine(line); err != nil {
				return nil, fmt.Errorf("%s: %.60q: %w", name, line, err)
			}
		}
	}
	if other := f.config.values["program_source_file"]; other != "" {
		f.path = path.Join(path.Dir(name), other)
		data, err = fs.ReadFile(fsys, f.path)
		f.source, f.text = cleat.File(fsys, f.path), string(data)
	}
	return f, err
}

// logicalLines drops comments and empty lines, and joins continued lines.
func logicalLines(text string) []string {
	var lines []string
	var pending string
	for line := range strings.Lines(text + "\n\n") {
		line, _, _ = strings.Cut(line, "#")
		line, continues := strings.CutSuffix(strings.TrimSpace(line), `\`)
		pending = strings.TrimSpace(pending + " " + line)
		if !continues && pending != "" {
			lines, pending = append(lines, pending), ""
		}
	}
	return lines
}

func (s *section) parseLine(line string) error {
	key, value, ok := strings.Cut(line, ":")
	if !ok {
		return errors.New("want a key and a value")
	}
	switch key, value = strings.TrimSpace(key), strings.TrimSpace(value); key {
	case "arg_in", "arg_out":
		a, err := parseArgument(strings.Fields(value))
		if key == "arg_in" {
			s.ins = append(s.ins, a)
		} else {
			s.outs = append(s.outs, a)
		}
		return err
	default:
		s.values[key] = value
		return nil
	}
}

// An argument is an arg_in or an arg_out line.
type argument struct {
	index      int
	kind       string // "value", "buffer", "image" or "sampler"
	typ        numberType
	length     int      // in elements
	numbers    []uint64 // the bits of each component; none for NULL
	properties map[string]string
	tolerance  float64
	inULP      bool
}

var propertyNames = []string{"image_type", "image_width", "image_height", "image_channel_order",
	"image_channel_data_type", "normalized_coords", "addressing_mode", "filter_mode", "tolerance"}

// parseArgument reads: index [kind] type[length] numbers {property value} [ulp]
func parseArgument(words []string) (*argument, error) {
	a := &argument{kind: "value", length: 1, properties: map[string]string{}}
	if n := len(words); n > 0 && words[n-1] == "ulp" {
		a.inULP, words = true, words[:n-1]
	}
	for n := len(words); n > 2 && slices.Contains(propertyNames, words[n-2]); n -= 2 {
		a.properties[words[n-2]], words = words[n-1], words[:n-2]
	}
	if len(words) < 2 {
		return nil, errors.New("too few words")
	}
	var err error
	if a.index, err = strconv.Atoi(words[0]); err != nil {
		return nil, err
	}
	if text, ok := a.properties["tolerance"]; ok {
		if a.tolerance, err = strconv.ParseFloat(text, 64); err != nil {
			return nil, err
		}
	}
	switch words = words[1:]; words[0] {
	case "sampler":
		a.kind = words[0]
		return a, nil
	case "buffer", "image":
		a.kind, words = words[0], words[1:]
	}
	return a, a.parseData(words)
}

func (a *argument) parseData(words []string) (err error) {
	if len(words) < 2 {
		return errors.New("want a type and its values")
	}
	name, length, _ := strings.Cut(strings.TrimSuffix(words[0], "]"), "[")
	if a.typ, err = parseType(name); err != nil {
		return err
	}
	words = words[1:]
	switch a.kind {
	case "buffer":
		if a.length, err = strconv.Atoi(length); err != nil || words[0] == "NULL" {
			return err
		}
	case "image":
		a.length = len(words) / a.typ.lanes
	}
	n, repeat := a.length*a.typ.lanes, words[0] == "repeat" && len(words) > 1
	if repeat {
		words = words[1:]
	} else if len(words) != n {
		return fmt.Errorf("%d values for %d components", len(words), n)
	}
	a.numbers = make([]uint64, n)
	for i := range a.numbers {
		if a.numbers[i], err = a.typ.parse(words[i%len(words)]); err != nil {
			return err
		}
	}
	return nil
}
