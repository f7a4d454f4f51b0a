package main

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/cleat-go/cleat/cmd/cleat/internal/array"
	"github.com/cleat-go/cleat/internal/tool/benchcase"
)

// sizes are an extent in the order of a grid, x first.
type sizes []int

func (s sizes) String() string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint([]int(s)), "[]"), " ", "x")
}

func (s sizes) count() int {
	n := 1
	for _, size := range s {
		n *= size
	}
	return n
}

// reversed converts between the order of a grid and that of an array's shape.
func reversed(s []int) []int {
	s = slices.Clone(s)
	slices.Reverse(s)
	return s
}

// parseSizes reads "640x480" or "640,480".
func parseSizes(text string) (sizes, error) {
	s, err := benchcase.ParseSizes(text)
	if err != nil {
		return nil, err
	}
	_, err = array.Count(s...)
	return s, err
}

// Set and Type make sizes a flag.
func (s *sizes) Set(text string) (err error) { *s, err = parseSizes(text); return err }
func (*sizes) Type() string                  { return "size" }

// A spec is what follows NAME= on the command line: a file or numbers, and
// suffixes.
type spec struct {
	typed     string // all of it
	text      string // without the suffixes
	size      sizes
	typ       array.Type
	channels  int
	bits      int
	raw, clip bool
}

var (
	sizeSuffix      = regexp.MustCompile(`^\d+([x,]\d+)*$`)
	channelSuffixes = map[string]int{"gray": 1, "grey": 1, "rgb": 3, "rgba": 4}
	bitSuffixes     = map[string]int{"8bit": 8, "16bit": 16}
)

// parseSpec takes suffixes off text, unless they belong to a file's name.
func parseSpec(text string) (*spec, error) {
	s := &spec{typed: text, text: text}
	for {
		i := strings.LastIndexByte(s.text, ':')
		if _, err := os.Stat(s.text); i < 0 || err == nil {
			return s, nil
		}
		twice := false
		switch suffix := s.text[i+1:]; {
		case sizeSuffix.MatchString(suffix):
			twice = s.size != nil
			if err := s.size.Set(suffix); err != nil {
				return nil, err
			}
		case array.TypeNamed(suffix) != 0:
			twice, s.typ = s.typ != 0, array.TypeNamed(suffix)
		case channelSuffixes[suffix] != 0:
			twice, s.channels = s.channels != 0, channelSuffixes[suffix]
		case bitSuffixes[suffix] != 0:
			twice, s.bits = s.bits != 0, bitSuffixes[suffix]
		case suffix == "raw":
			s.raw = true
		case suffix == "clip":
			s.clip = true
		case formatOf(s.text[:i]) != otherFormat && !strings.ContainsAny(suffix, `./\`):
			return nil, fmt.Errorf("%q is not a size, a type, gray, rgb, rgba, 8bit, 16bit, raw or clip", suffix)
		default:
			return s, nil
		}
		if twice {
			return nil, fmt.Errorf("%s has two suffixes of the kind of %s", text, s.text[i:])
		}
		s.text = s.text[:i]
	}
}

// A format is a way of giving or keeping numbers.
type format int

const (
	otherFormat format = iota // a file whose name does not say how to read it
	rawFormat
	npyFormat
	pictureFormat
	textFormat // numbers on the command line, or on standard output
	zerosFormat
)

// rawFiles have names that say that they are bare numbers.
var rawFiles = regexp.MustCompile(`(?i)\.(bin|raw)$`)

func formatOf(text string) format {
	switch {
	case text == "zeros":
		return zerosFormat
	case text == "-" || array.IsNumbers(text):
		return textFormat
	case strings.HasSuffix(strings.ToLower(text), ".npy"):
		return npyFormat
	case array.IsPicture(text):
		return pictureFormat
	case rawFiles.MatchString(text) || text == os.DevNull:
		return rawFormat
	}
	return otherFormat
}

func (s *spec) format() format {
	if s.raw && s.isFile() {
		return rawFormat
	}
	return formatOf(s.text)
}

// isFile reports whether s, which may be nil, names a file.
func (s *spec) isFile() bool {
	return s != nil && formatOf(s.text) != zerosFormat && formatOf(s.text) != textFormat
}

func (s *spec) errOtherFormat() error {
	return fmt.Errorf("%s is in a format that cleat lacks; use .npy, .png, .jpg or .tif, or for bytes with no header .bin or %s:raw", s.text, s.typed)
}
