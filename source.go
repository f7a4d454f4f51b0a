package cleat

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/store/bundled"
	"github.com/cleat-go/cleat/internal/sys/errs"
)

// A Source is a program to compile.
type Source struct {
	name  string
	data  []byte
	fsys  fs.FS
	file  bool              // it is in fsys
	files map[string]string // or in here, if this is not nil

	units   []Source                                         // of a [Link], which has nothing else
	link    func(Source, *buildConfig) (*lang.Source, error) // a field, so that only a program that calls Link has its code
	unnamed bool                                             // it is a [Text]

	originals func(driver.Program) driver.Program // see [driver.Settings]
}

// Text returns a source in OpenCL C. Diagnostics call it source.cl. It cannot
// include files.
func Text(text string) Source { return Source{name: "source.cl", data: []byte(text), unnamed: true} }

// File returns the source in a file, which is read by [Device.Compile].
// #include is resolved in the same file system: beside the including file,
// then in each [IncludeDir], then at the root.
func File(fsys fs.FS, name string) Source { return Source{name: name, fsys: fsys, file: true} }

// Bytes returns the source in a copy of data. The name is for diagnostics. It
// cannot include files.
func Bytes(name string, data []byte) Source { return Source{name: name, data: bytes.Clone(data)} }

// Files is [File] for a source that is held in strings, as "cleat gen" writes
// it. The keys are slash-separated paths, and name is one of them.
func Files(files map[string]string, name string) Source {
	s := Source{name: name, files: map[string]string{}}
	maps.Copy(s.files, files)
	return s
}

// announce shows the device's observer what bindings have embedded.
func (s Source) announce(d *Device) {
	switch {
	case d == nil || d.config.Observer == nil:
	case s.units != nil:
		for _, u := range s.units {
			u.announce(d)
		}
	case s.files != nil:
		d.config.Observer.Compiling(s.name, s.files)
	case s.originals != nil:
		d.config.Observer.CompilingGo(s.name, string(s.data))
	}
}

// load reads the main file, and gives the way to its includes.
func (s Source) load(c *buildConfig) (_ *lang.Source, err error) {
	if s.units != nil {
		return s.link(s, c)
	}
	src := &lang.Source{Name: cmp.Or(s.name, "source.cl"), Text: s.data}
	switch {
	case s.files != nil:
		src.Read = func(name string) ([]byte, error) {
			text, ok := s.files[name]
			if !ok {
				return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
			}
			return []byte(text), nil
		}
		src.Text, err = src.Read(s.name)
	case s.file && s.fsys == nil:
		err = errs.Errorf("%s: the file system is nil", s.name)
	case s.file:
		src.Read = front.Reader(s.fsys)
		src.Text, err = fs.ReadFile(s.fsys, s.name)
	}
	if err != nil || bundled.Is(src.Text) || front.IsModule(src.Text) {
		return src, err
	}
	return src, wrap(src.Name, lang.CheckText(src.Text))
}

// A BuildOption configures [Device.Compile].
type BuildOption func(*buildConfig) error

type buildConfig struct {
	lang.Options
	lenient   bool
	symbols   symbolSource                        // or nil
	originals func(driver.Program) driver.Program // the source's
	linked    map[string]string                   // the files that a [Link] was made from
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
	c.IncludeDirs = append(c.IncludeDirs, ".") // the root of the source's file system comes last
	return c, c.Validate()
}

// Define defines a macro. A number keeps its exact value and its kind: 2.0
// stays floating, a float32 is a float and a uint32 is unsigned. A bool is 1
// or 0, and a string is one line of source tokens. Any other value is an
// error. The last definition of a name counts. The name may have parameters, as in
// Define("TWICE(x)", "(2 * (x))").
func Define(name string, value any) BuildOption {
	return func(c *buildConfig) error {
		text, err := macroText(value)
		if err != nil {
			return errs.Errorf("define %s: %w", name, err)
		}
		return c.Options.Define(name, text)
	}
}

// SpecConstant sets the specialisation constant that has the given SpecId in a
// SPIR-V module, on any device. The value is a bool, or a number that the
// constant's type can represent. An id that the module lacks is an error. The
// last value for an id counts.
func SpecConstant(id uint32, value any) BuildOption {
	return func(c *buildConfig) error {
		constant := lang.SpecConstant{ID: id}
		switch v, a := reflect.ValueOf(value), operandOf(value); {
		case v.Kind() == reflect.Bool:
			constant.Value = lang.BoolNumber(v.Bool())
		case a.kind == argValue && a.typ.number != lang.Unknown:
			constant.Value = lang.LoadNumber(a.typ.number, a.value())
		default:
			return errs.Errorf("specialisation constant %d: a %T is not a number or a bool", id, value)
		}
		c.Constants = slices.DeleteFunc(c.Constants, func(other lang.SpecConstant) bool { return other.ID == id })
		c.Constants = append(c.Constants, constant)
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
			return errs.Errorf("include folder %q is not a path within the source's file system", dir)
		}
		c.IncludeDirs = append(c.IncludeDirs, clean)
		return nil
	}
}

// Standard selects the version of OpenCL C: "1.1", "1.2", "2.0" or "3.0".
func Standard(version string) BuildOption {
	return func(c *buildConfig) error { return c.SetStandard(version) }
}

// NonUniformGroups allows grids that are no multiple of their local size; the
// last groups are then smaller. It implies OpenCL C 2.0 or later. The build
// fails with [errors.ErrUnsupported] on a device that has no such groups.
func NonUniformGroups() BuildOption {
	return func(c *buildConfig) error { c.NonUniform = true; return nil }
}

// LenientBounds is for kernels that overrun their arrays by habit. On the
// built-in device a read out of bounds then gives zero and a write is dropped,
// where each would be a [*Fault]. Other devices ignore it, and so do kernels in Go.
func LenientBounds() BuildOption {
	return func(c *buildConfig) error { c.lenient = true; return nil }
}

// DriverFlags passes flags, such as "-cl-mad-enable", to an OpenCL driver's
// compiler as they are. The built-in device follows those that OpenCL
// defines, refuses those of clang that would change the program's meaning, and
// ignores the rest.
func DriverFlags(flags ...string) BuildOption {
	return func(c *buildConfig) error {
		for _, f := range flags {
			if strings.ContainsRune(f, 0) {
				return errs.Errorf("driver flag %q has a NUL byte", f)
			}
		}
		c.DriverFlags = append(c.DriverFlags, flags...)
		return nil
	}
}

// macroText spells a Go value in OpenCL C.
func macroText(value any) (string, error) {
	if h, ok := value.(Half); ok {
		value = h.Float32()
	}
	switch v := reflect.ValueOf(value); {
	case v.Kind() == reflect.String:
		return v.String(), nil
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
	return "", errs.Errorf("a %T is not a number, a bool or a string", value)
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
