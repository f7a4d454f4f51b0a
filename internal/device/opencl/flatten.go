package opencl

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat/internal/device/driver"
)

// Limits on includes, far above what real programs need.
const (
	maxFlatSize     = 64 << 20
	maxIncludeDepth = 200
)

// flatten returns one text that means what the source and its defines mean. A
// driver cannot read an fs.FS, so each #include is replaced by its file, and
// #line keeps the positions right.
//
// Conditions are left to the driver, which alone knows its macros. So every
// #include is followed, and one that fails becomes an #error, which counts only
// if the driver reaches it.
func flatten(src *driver.Source, opts *driver.Options) (*flatSource, error) {
	f := flattener{fsys: src.FS, opts: opts, files: map[string]*file{}, macros: map[string][]string{}}
	for _, d := range opts.Defines {
		fmt.Fprintf(&f.out, "#define %s %s\n", d.Name, d.Value)
		f.define(d.Name, strings.TrimSpace(d.Value))
	}
	f.files[src.Name] = newFile(src.Name, src.Text, 0)
	if err := f.emit(f.files[src.Name], true, 0); err != nil {
		return nil, err
	}
	return &flatSource{f.out.String(), f.marks}, nil
}

// A flatSource is a text for a driver, and where its parts came from.
type flatSource struct {
	text  string
	marks []mark
}

// A mark is a #line directive.
type mark struct {
	at  int // the line of the text that follows it
	pos driver.Position
	own bool // the source had it
}

// origin returns where a line of the text came from.
func (s *flatSource) origin(line int) (pos driver.Position, ok bool) {
	i := sort.Search(len(s.marks), func(i int) bool { return s.marks[i].at > line }) - 1
	if i < 0 {
		return pos, false
	}
	pos = s.marks[i].pos
	pos.Line += line - s.marks[i].at
	return pos, true
}

type flattener struct {
	fsys   fs.FS
	opts   *driver.Options
	out    strings.Builder
	marks  []mark
	marked int // the length of out at the last mark
	files  map[string]*file
	macros map[string][]string // every value seen that may name a header
}

type file struct {
	name  string
	lines []line
	guard string // the macro that makes a second inclusion empty, if any
	once  bool   // the guard is ours, for #pragma once
	open  int    // inclusions in progress
	seen  bool   // the driver is sure to have read it already
}

func newFile(name string, data []byte, number int) *file {
	f := &file{name: name, lines: splitLines(data)}
	if slices.ContainsFunc(f.lines, isPragmaOnce) {
		f.guard, f.once = fmt.Sprintf("__cleat_once_%d", number), true
	} else {
		f.guard = includeGuard(f.lines)
	}
	return f
}

func isPragmaOnce(l line) bool { return l.directive == "pragma" && l.rest == "once" }

// nesting gives each directive's effect on the depth of conditions.
var nesting = map[string]int{"if": 1, "ifdef": 1, "ifndef": 1, "endif": -1}

// includeGuard returns X if the lines are #ifndef X, #define X, ..., #endif.
func includeGuard(lines []line) string {
	lines = slices.DeleteFunc(slices.Clone(lines), func(l line) bool {
		_, code := scanLine(l.text, nil)
		return strings.TrimSpace(string(code)) == ""
	})
	if len(lines) < 3 || lines[1].directive != "define" {
		return ""
	}
	name, _ := cutWord(lines[1].rest)
	condition := lines[0].directive + strings.NewReplacer(" ", "", "\t", "", "(", "", ")", "").Replace(lines[0].rest)
	if condition != "ifndef"+name && condition != "if!defined"+name {
		return ""
	}
	depth := 0
	for i, l := range lines {
		depth += nesting[l.directive]
		if (depth == 0) != (i == len(lines)-1) || depth == 1 && (l.directive == "else" || l.directive == "elif") {
			return ""
		}
	}
	return name
}

func (f *flattener) define(name, value string) {
	if _, _, ok := headerName(value); (ok || isWord(value)) && !slices.Contains(f.macros[name], value) {
		f.macros[name] = append(f.macros[name], value)
	}
}

func isWord(s string) bool {
	word, rest := cutWord(s)
	return word != "" && rest == "" && word[0] > '9'
}

func (f *flattener) position(in *file, number int) {
	fmt.Fprintf(&f.out, "#line %d %s\n", number, quote(in.name))
	f.mark(driver.Position{File: in.name, Line: number}, false)
}

// mark records that the next line comes from pos.
func (f *flattener) mark(pos driver.Position, own bool) {
	at := 1
	if n := len(f.marks); n > 0 {
		at = f.marks[n-1].at
	}
	at += strings.Count(f.out.String()[f.marked:], "\n")
	f.marks, f.marked = append(f.marks, mark{at, pos, own}), f.out.Len()
}

// emit writes a file. It is sure if no condition surrounds it.
func (f *flattener) emit(in *file, sure bool, depth int) error {
	if depth > maxIncludeDepth {
		return fmt.Errorf("%s: includes are nested more than %d deep", in.name, maxIncludeDepth)
	}
	in.open++
	defer func() { in.open-- }()
	in.seen = in.seen || sure
	level, shifted, number := 0, false, 1
	if in.once {
		fmt.Fprintf(&f.out, "#ifndef %s\n#define %[1]s\n", in.guard)
		defer f.out.WriteString("#endif\n")
	} else if in.guard != "" {
		level = -1
	}
	f.position(in, 1)
	for _, l := range in.lines {
		level += nesting[l.directive]
		switch {
		case l.directive == "include":
			if err := f.include(in, l, number, sure && level == 0, depth); err != nil {
				return err
			}
			f.position(in, l.next)
			shifted = true
		case isPragmaOnce(l):
			f.position(in, l.next)
		default:
			f.copyLine(l)
			// A #line in a branch that the driver skips is skipped too.
			if shifted && (l.directive == "else" || l.directive == "elif" || l.directive == "endif") {
				f.position(in, l.next)
			}
		}
		if number = l.next; f.out.Len() > maxFlatSize {
			return fmt.Errorf("the source and its includes are over the limit of %d MiB", maxFlatSize>>20)
		}
	}
	return nil
}

func (f *flattener) copyLine(l line) {
	f.out.WriteString(l.text)
	switch l.directive {
	case "define":
		f.define(cutWord(l.rest))
	case "line":
		digits, name, _ := strings.Cut(l.rest, " ")
		number, err1 := strconv.Atoi(digits)
		name, err2 := strconv.Unquote(strings.TrimSpace(name))
		if err1 == nil && err2 == nil {
			f.mark(driver.Position{File: name, Line: number}, true)
		}
	case "undef":
		for _, other := range f.files {
			other.seen = other.seen && other.guard != l.rest
		}
	}
}

func (f *flattener) include(from *file, l line, number int, sure bool, depth int) error {
	refuse := func(format string, args ...any) error {
		f.position(from, number)
		fmt.Fprintf(&f.out, "#error %s\n", quote(fmt.Sprintf(format, args...)))
		return nil
	}
	name, quoted, ok := f.resolveMacro(l.rest)
	if !ok {
		return refuse("cannot tell which file #include %s names", l.rest)
	}
	in, err := f.find(from, name, quoted)
	switch {
	case errors.Is(err, fs.ErrNotExist) && (!quoted || f.driverSearches()):
		f.out.WriteString(l.text)
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return refuse("'%s' file not found", name)
	case err != nil:
		return refuse("%v", err)
	case in.guard != "" && (in.open > 0 || in.seen):
		return nil
	case in.open > 1: // a file may include itself once, under a condition
		return refuse("#include cycle through %s", in.name)
	}
	return f.emit(in, sure, depth+1)
}

func (f *flattener) driverSearches() bool {
	return slices.ContainsFunc(f.opts.DriverFlags, func(flag string) bool { return strings.Contains(" "+flag, " -I") })
}

// resolveMacro follows macros that have only ever had one value.
func (f *flattener) resolveMacro(operand string) (name string, quoted, ok bool) {
	for range maxIncludeDepth {
		if values := f.macros[operand]; len(values) == 1 {
			operand = values[0]
		}
	}
	return headerName(operand)
}

func headerName(s string) (name string, quoted, ok bool) {
	if rest, ok := strings.CutPrefix(s, `"`); ok {
		name, _, ok = strings.Cut(rest, `"`)
		return name, true, ok
	}
	if rest, ok := strings.CutPrefix(s, "<"); ok {
		name, _, ok = strings.Cut(rest, ">")
		return name, false, ok
	}
	return "", false, false
}

func (f *flattener) find(from *file, name string, quoted bool) (*file, error) {
	dirs := append(slices.Clone(f.opts.IncludeDirs), ".")
	if quoted {
		dirs = slices.Insert(dirs, 0, path.Dir(from.name))
	}
	if path.IsAbs(name) {
		dirs = []string{"."}
	}
	for _, dir := range dirs {
		full := path.Join(dir, name)
		if f.fsys == nil || !fs.ValidPath(full) {
			continue
		}
		if in, ok := f.files[full]; ok {
			return in, nil
		}
		info, err := fs.Stat(f.fsys, full)
		if err != nil || info.IsDir() {
			continue
		}
		if !info.Mode().IsRegular() || info.Size() > maxFlatSize {
			return nil, fmt.Errorf("%s is not a regular file of at most %d MiB", full, maxFlatSize>>20)
		}
		data, err := fs.ReadFile(f.fsys, full)
		if err != nil {
			return nil, err
		}
		f.files[full] = newFile(full, data, len(f.files))
		return f.files[full], nil
	}
	return nil, fs.ErrNotExist
}
