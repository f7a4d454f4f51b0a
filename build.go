package cleat

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat/internal/device/driver"
)

// A BuildOption configures [Device.Compile].
type BuildOption func(*buildConfig) error

type buildConfig struct {
	driver.Options
	libraries []string
}

func newBuildConfig(options []BuildOption) (*buildConfig, error) {
	c := new(buildConfig)
	for _, o := range options {
		if o == nil {
			continue
		}
		if err := o(c); err != nil {
			return nil, err
		}
	}
	if c.NonUniform && strings.HasPrefix(c.Standard, "CL1") {
		return nil, errors.New("non-uniform groups need OpenCL C 2.0 or later")
	}
	return c, nil
}

// Define defines a macro. A number keeps its exact value and its kind: 2.0
// stays floating, a float32 is a float and a uint32 is unsigned. A bool is 1
// or 0, and a string is one line of source tokens. Any other value is an
// error. The last definition of a name counts.
func Define(name string, value any) BuildOption {
	return func(c *buildConfig) error {
		if !isIdentifier(name) || name == "defined" {
			return fmt.Errorf("define %q: the name is not an identifier", name)
		}
		text, err := macroText(value)
		if err != nil {
			return fmt.Errorf("define %s: %w", name, err)
		}
		c.Defines = slices.DeleteFunc(c.Defines, func(d driver.Define) bool { return d.Name == name })
		c.Defines = append(c.Defines, driver.Define{Name: name, Value: text})
		return nil
	}
}

// FastMath lets the compiler trade the accuracy of floating point for speed,
// assume that there are no NaNs or infinities, and flush denormals to zero.
func FastMath() BuildOption {
	return func(c *buildConfig) error { c.FastMath = true; return nil }
}

// IncludeDir adds a folder of the [File]'s file system to those that #include
// searches.
func IncludeDir(dir string) BuildOption {
	return func(c *buildConfig) error {
		clean := path.Clean(dir)
		if !fs.ValidPath(clean) {
			return fmt.Errorf("include folder %q is not a path within the source's file system", dir)
		}
		c.IncludeDirs = append(c.IncludeDirs, clean)
		return nil
	}
}

// Standard selects the version of OpenCL C: "1.1", "1.2", "2.0" or "3.0".
func Standard(version string) BuildOption {
	return func(c *buildConfig) error {
		if !slices.Contains([]string{"1.1", "1.2", "2.0", "3.0"}, version) {
			return fmt.Errorf("OpenCL C version %q is not 1.1, 1.2, 2.0 or 3.0", version)
		}
		c.Standard = "CL" + version
		return nil
	}
}

// NonUniformGroups allows grids that are no multiple of their local size; the
// last groups are then smaller. It implies OpenCL C 2.0 or later. The build
// fails with [errors.ErrUnsupported] on a device that has no such groups.
func NonUniformGroups() BuildOption {
	return func(c *buildConfig) error { c.NonUniform = true; return nil }
}

// LenientBounds is for kernels that overrun their arrays by habit. On the
// built-in device a read out of bounds then gives zero and a write is dropped,
// where each would be a [*Fault]. Other devices ignore it.
func LenientBounds() BuildOption {
	return func(c *buildConfig) error { c.Lenient = true; return nil }
}

// DriverFlags passes flags, such as "-cl-mad-enable", to an OpenCL driver's
// compiler as they are. The built-in device follows those that OpenCL
// defines, and ignores the rest.
func DriverFlags(flags ...string) BuildOption {
	return func(c *buildConfig) error {
		for _, f := range flags {
			if strings.ContainsRune(f, 0) {
				return fmt.Errorf("driver flag %q has a NUL byte", f)
			}
		}
		c.DriverFlags = append(c.DriverFlags, flags...)
		return nil
	}
}

func isIdentifier(s string) bool {
	for i, c := range s {
		letter := c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		if !letter && (i == 0 || c < '0' || c > '9') {
			return false
		}
	}
	return s != ""
}

// macroText spells a Go value in OpenCL C.
func macroText(value any) (string, error) {
	if h, ok := value.(Half); ok {
		value = h.Float32()
	}
	switch v := reflect.ValueOf(value); {
	case v.Kind() == reflect.String:
		return v.String(), checkMacroLine(v.String())
	case v.Kind() == reflect.Bool:
		if v.Bool() {
			return "1", nil
		}
		return "0", nil
	case v.CanInt():
		return intLiteral(v.Int(), v.Kind() == reflect.Int64), nil
	case v.CanUint():
		suffix := map[reflect.Kind]string{reflect.Uint: "u", reflect.Uint32: "u", reflect.Uint64: "UL", reflect.Uintptr: "UL"}
		return strconv.FormatUint(v.Uint(), 10) + suffix[v.Kind()], nil
	case v.CanFloat():
		return floatLiteral(v.Float(), v.Type().Bits()), nil
	}
	return "", fmt.Errorf("a %T is not a number, a bool or a string", value)
}

func intLiteral(n int64, long bool) string {
	suffix := ""
	if long {
		suffix = "L"
	}
	switch {
	case n == math.MinInt32 || n == math.MinInt64:
		// C has no negative literals, and the magnitude would have a wider type.
		return fmt.Sprintf("(%d%s-1)", n+1, suffix)
	case n < 0:
		return fmt.Sprintf("(%d%s)", n, suffix)
	}
	return fmt.Sprintf("%d%s", n, suffix)
}

func floatLiteral(f float64, bits int) string {
	if math.Signbit(f) && !math.IsNaN(f) {
		return "(-" + floatLiteral(-f, bits) + ")"
	}
	text := strconv.FormatFloat(f, 'g', -1, bits)
	if name, ok := map[string]string{"+Inf": "INFINITY", "NaN": "NAN"}[text]; ok {
		if bits == 64 {
			return "((double)" + name + ")"
		}
		return name
	}
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	if bits == 32 {
		text += "f"
	}
	return text
}

// checkMacroLine refuses text that would reach beyond its #define.
func checkMacroLine(s string) error {
	if strings.ContainsAny(s, "\n\r\x00") {
		return errors.New("the value is not one line")
	}
	if end := strings.TrimRight(s, " \t\v\f"); strings.HasSuffix(end, `\`) || strings.HasSuffix(end, "??/") {
		return errors.New("the value ends in a backslash")
	}
	var quote byte
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case quote != 0 && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case strings.HasPrefix(s[i:], "//"):
			return nil
		case strings.HasPrefix(s[i:], "/*"):
			n := strings.Index(s[i+2:], "*/")
			if n < 0 {
				return errors.New("the value has an unclosed comment")
			}
			i += n + 3
		}
	}
	if quote != 0 {
		return errors.New("the value has an unclosed quote")
	}
	return nil
}
