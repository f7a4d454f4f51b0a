package lang

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// A Source is OpenCL C text or a SPIR-V module.
type Source struct {
	// Name is a slash-separated path, for diagnostics and for finding includes.
	Name string
	// Text is as the user gave it, with any BOM or CRLF.
	Text []byte
	// Read reads an included file by a clean, slash-separated path. An error that
	// matches fs.ErrNotExist continues the search. It may be nil.
	Read func(path string) ([]byte, error)
	// Declared has the signatures in the text that a module was compiled from, if
	// they are known. They tell what the module cannot.
	Declared Signatures
}

// CheckText names what a file is if it is not source text.
func CheckText(data []byte) error {
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")), bytes.HasPrefix(data, []byte("\xfe\xff")):
		return errors.New("the file is UTF-16; save it as UTF-8")
	case bytes.IndexByte(bytes.TrimRight(data, "\x00"), 0) >= 0:
		return errors.New("the file has NUL bytes, so it is not OpenCL C")
	}
	return nil
}

// Options are all that, beside the source, decides a program's code.
type Options struct {
	Defines     []Define       // with distinct names
	Constants   []SpecConstant // with distinct IDs
	IncludeDirs []string
	Standard    string // "", "CL1.1", "CL1.2", "CL2.0" or "CL3.0"
	FastMath    bool
	NonUniform  bool     // the grid need not be a multiple of the local size
	DriverFlags []string // passed to an OpenCL driver as they are
}

// A Define is a macro that is given as an option.
type Define struct {
	Name     string `json:"name"`  // with its parameters, if it has any
	Value    string `json:"value"` // one line of tokens
	Undefine bool   `json:"-"`     // it came from -U among the DriverFlags
}

// Macro returns the name without its parameters.
func (d Define) Macro() string {
	name, _, _ := strings.Cut(d.Name, "(")
	return name
}

// A SpecConstant is the value for a SPIR-V module's specialisation constant.
type SpecConstant struct {
	ID    uint32
	Value Number
}

// A Key stands for Options in comparisons and in maps. Options that mean the same
// have the same key, in any process.
type Key struct {
	Defines, Constants, IncludeDirs, Standard, DriverFlags string
	FastMath, NonUniform                                   bool
}

// Key returns the options' key.
func (o *Options) Key() Key {
	// Macros are expanded where they are used, so their order means nothing.
	var defines, constants []string
	for _, d := range o.Defines {
		lists.Push(&defines, d.Name+"="+d.Value)
	}
	for _, c := range o.Constants {
		lists.Push(&constants, fmt.Sprint(c.ID, c.Value.kind, c.Value.bits))
	}
	lists.Sort(defines)
	lists.Sort(constants)
	text := func(list []string) string { return fmt.Sprintf("%q", list) }
	return Key{text(defines), text(constants), text(o.IncludeDirs), o.Standard, text(o.DriverFlags), o.FastMath, o.NonUniform}
}

// Define adds a macro, in place of any other of that name. It refuses text that
// would mean more than that macro.
func (o *Options) Define(name, value string) error {
	if !isMacroName(name) {
		return errs.Errorf("define %q: the name is not an identifier, nor one with parameters such as F(x, y)", name)
	}
	if err := checkMacroLine(value); err != nil {
		return errs.Errorf("define %s: %w", name, err)
	}
	d := Define{Name: name, Value: value}
	o.Defines = lists.DeleteFunc(o.Defines, func(other Define) bool { return other.Macro() == d.Macro() })
	o.Defines = append(o.Defines, d)
	return nil
}

// SetStandard selects a version of OpenCL C, such as "1.2".
func (o *Options) SetStandard(version string) error {
	if !lists.Contains([]string{"1.1", "1.2", "2.0", "3.0"}, version) {
		return errs.Errorf("OpenCL C version %q is not 1.1, 1.2, 2.0 or 3.0", version)
	}
	o.Standard = "CL" + version
	return nil
}

// Validate refuses options that contradict each other.
func (o *Options) Validate() error {
	if o.NonUniform && strs.HasPrefix(o.Standard, "CL1") {
		return errors.New("non-uniform groups need OpenCL C 2.0 or later")
	}
	return nil
}

// isMacroName reports whether s is NAME or NAME(a, b), where the last may be "...".
func isMacroName(s string) bool {
	name, list, hasParams := strings.Cut(s, "(")
	list, closed := strs.CutSuffix(list, ")")
	if !isIdentifier(name) || name == "defined" || closed != hasParams {
		return false
	}
	params := strings.Split(list, ",")
	for i, p := range params {
		p = strings.Trim(p, " ")
		onlyAtEnd := p == "..." || p == "" && i == 0
		if !isIdentifier(p) && (!onlyAtEnd || i < len(params)-1) {
			return false
		}
	}
	return true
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

// checkMacroLine refuses text that would reach beyond its #define.
func checkMacroLine(s string) error {
	if strings.ContainsAny(s, "\n\r\x00") {
		return errors.New("the value is not one line")
	}
	if end := strings.TrimRight(s, " \t\v\f"); strs.HasSuffix(end, `\`) || strs.HasSuffix(end, "??/") {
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
		case strs.HasPrefix(s[i:], "//"):
			return nil
		case strs.HasPrefix(s[i:], "/*"):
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

// OpenCLVersion returns 120 for a driver's "OpenCL 1.2" and whatever follows it, and
// 0 for a text of another form.
func OpenCLVersion(text string) int {
	number, ok := strs.CutPrefix(text, "OpenCL ")
	major, rest, _ := strings.Cut(strings.TrimSpace(number), ".")
	minor := strs.TrimSuffix(rest, strings.TrimLeft(rest, "0123456789"))
	hundreds, err1 := strconv.Atoi(major)
	tens, err2 := strconv.Atoi(minor)
	if !ok || errs.First(err1, err2) != nil {
		return 0
	}
	return 100*hundreds + 10*tens
}
