package pp

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// MaxFlatBytes bounds the text that [Flatten] writes.
const MaxFlatBytes = 64 << 20

// FlatConfig says how to flatten a source.
type FlatConfig struct {
	Config
	Defines []lang.Define
	// Given are the macros that the other compiler gets as options.
	Given []lang.Define
	// Searches says that the compiler which gets the text has include folders of
	// its own, so a quoted name that is not found here is left to it.
	Searches bool
	// Stored says that cleat will preprocess the text again, with no files. An
	// #include of a missing file then stays one, and fails as it would have here.
	Stored bool
	// Rename, if not nil, gives what #line calls a file.
	Rename func(path string) string
}

// A Flat is one text that means what a source, its includes and its defines mean.
type Flat struct {
	Text string
	// Body is the offset in Text of what follows the defines.
	Body int
	// Tested has the macros that conditions ask about and nothing in Text defines.
	Tested []string
	// Outside has the offsets of the lines in Text that make the compiler read a file.
	Outside []int
	// Deciding has the names whose meaning at the start, as a macro or as none, chose
	// a file. With each are the other values that Text has the files for, and the
	// number that the macro's tag must then start as; see [choices].
	Deciding map[string]map[string]int

	marks    []mark
	refusals []string // pairs: an #error line, and the line that it stands for
}

// A mark is a #line directive.
type mark struct {
	at  int // the line of the text that follows it
	pos lang.Position
}

// Origin returns where a line of the text came from.
func (f *Flat) Origin(line int) (pos lang.Position, ok bool) {
	i := sort.Search(len(f.marks), func(i int) bool { return f.marks[i].at > line }) - 1
	if i < 0 {
		return pos, false
	}
	pos = f.marks[i].pos
	pos.Line += line - f.marks[i].at
	return pos, true
}

// Prepend puts whole lines before the text.
func (f *Flat) Prepend(text string) {
	f.Text, f.Body = text+f.Text, f.Body+len(text)
	for i := range f.Outside {
		f.Outside[i] += len(text)
	}
	lines := strings.Count(text, "\n")
	for i := range f.marks {
		f.marks[i].at += lines
	}
}

// Flatten prepares a source for a compiler that cannot read its includes. Each
// #include is replaced by its file, and #line keeps the positions right:
//
//	#ifdef FAST           #ifdef FAST
//	#include "fast.h"     #line 1 "fast.h"
//	#endif                ...the file...
//	                      #line 3 "main.cl"
//	                      #endif
//
// Conditions and macros are left to that compiler, which alone knows its own
// macros. So every #include is followed, and one that fails becomes an #error,
// which counts only if the compiler reaches it.
//
// Where conditions decide what a macro in an #include stands for, see [choices].
func Flatten(name, text string, cfg FlatConfig) (*Flat, error) {
	tagged := map[string]bool{}
	flat, err := flatten(name, text, cfg, tagged)
	if err == nil && len(tagged) > 0 {
		// Only now is it known whose definitions need a tag.
		return flatten(name, text, cfg, tagged)
	}
	return flat, err
}

func flatten(name, text string, cfg FlatConfig, tagged map[string]bool) (*Flat, error) {
	f := &flattener{
		p: New(&source.Log{Set: new(source.Set)}, cfg.Config), cfg: cfg, name: name,
		files: map[string]*outline{}, tested: map[string]bool{}, defined: map[string]bool{},
		choices: map[*Symbol]*choices{}, tagged: tagged, branches: []*branch{{open: true}},
	}
	f.p.maxBytes, f.p.onLookup, f.flat.Deciding = MaxFlatBytes, f.noteLookup, map[string]map[string]int{}
	for _, d := range cfg.Defines {
		f.write("#define " + d.Name + " " + d.Value + "\n")
		f.defined[d.Macro()] = true
	}
	for _, d := range slices.Concat(cfg.Defines, cfg.Given) {
		_ = f.try(func() { f.p.Obey(d) }) // its mistakes are the other compiler's to report
	}
	f.flat.Body = f.out.Len()
	err := f.try(func() { f.files[name] = f.p.newOutline(name, f.p.newText(name, text, 0), 0) })
	if err == nil {
		err = f.emit(f.files[name], 0)
	}
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(f.tested, func(name string, _ bool) bool { return f.defined[name] })
	f.flat.Text, f.flat.Tested = f.out.String(), lists.SortedKeys(f.tested)
	return &f.flat, nil
}

type flattener struct {
	p               *Preprocessor
	cfg             FlatConfig
	name            string // the main file's
	files           map[string]*outline
	tested, defined map[string]bool
	branches        []*branch // those that surround the current line; the first is the whole text
	guards          string    // those of the files being written, each between spaces

	choices   map[*Symbol]*choices
	tagged    map[string]bool // the macros among whose definitions an #include chooses
	undecided *Symbol         // the one that stopped the last expansion, or nil

	flat  Flat
	out   bytes.Buffer
	lines int // in out
}

// A branch is a run of lines under one condition. While it is open, the compiler
// is sure to have read what came earlier in it.
type branch struct{ open bool }

// try returns the error that a step of the preprocessor reports.
func (f *flattener) try(step func()) error {
	f.p.log = &source.Log{Set: f.p.log.Set, NoWarnings: true}
	f.undecided = nil
	f.p.log.Run(step)
	f.p.abandonExpansions()
	return f.p.log.Err(f.name)
}

func (f *flattener) write(text string) {
	f.out.WriteString(text)
	f.lines += strings.Count(text, "\n")
}

// position says that what follows is from an offset in a file.
func (f *flattener) position(in *outline, offset int) {
	pos := lang.Position{File: in.Name, Line: in.LineNumber(offset) + in.shift}
	if in.alias != "" {
		pos.File = in.alias
	} else if f.cfg.Rename != nil {
		pos.File = f.cfg.Rename(pos.File)
	}
	f.write(fmt.Sprintf("#line %d %s\n", pos.Line, source.Quote(pos.File)))
	f.flat.marks = append(f.flat.marks, mark{f.lines + 1, pos})
}

func (f *flattener) enterBranch() { f.branches = append(f.branches, &branch{open: true}) }

func (f *flattener) leaveBranch() {
	last := len(f.branches) - 1
	f.branches[last].open, f.branches = false, f.branches[:last]
}

// emit writes a file.
func (f *flattener) emit(in *outline, depth int) error {
	if depth > MaxIncludeDepth {
		return errs.Errorf("%s: includes are nested more than %d deep", in.Name, MaxIncludeDepth)
	}
	in.open++
	defer func() { in.open-- }()
	// A guard's condition fails only where its lines were read before, so it is no
	// branch, unless something else has defined the macro.
	guarded := in.guard != "" && !in.once && (in.seenIn != nil || f.p.intern(in.guard).macro == nil)
	outer := f.guards
	if guarded {
		f.guards = outer + " " + in.guard + " "
	}
	in.seenIn, in.shift, in.alias = f.branches[len(f.branches)-1], 0, ""

	if in.once {
		f.write(fmt.Sprintf("#ifndef %s\n#define %[1]s\n", in.guard))
		defer f.write("#endif\n")
	}
	f.position(in, 0)
	level, renumbered := 0, false
	var outermost *line // the last one at level 0
	for i := range in.lines {
		l := &in.lines[i]
		endsBranch := l.isAlternative() || l.directive == "endif"
		if level == 0 {
			outermost = l
		}
		if endsBranch && level == 0 { // it would end a condition of another file
			f.refuse(in, l, "#"+l.directive+" without #if")
			continue
		}
		step := nesting[l.directive]
		isGuards := guarded && min(level, level+step) == 0
		level += step
		if endsBranch && !isGuards {
			f.leaveBranch()
		}
		if (l.isAlternative() || step > 0) && !isGuards {
			f.enterBranch()
		}

		changed, err := f.emitLine(in, *l, depth)
		if err != nil {
			return err
		}
		renumbered = renumbered || changed
		// A #line in a branch that the compiler skips is skipped too.
		if changed || renumbered && endsBranch {
			f.write("\n") // the line may have been the last, and had no end
			f.position(in, l.end)
		}
	}
	f.write("\n\n") // two, in case the file ends in a backslash
	for range level {
		f.write("#endif\n")
		f.leaveBranch()
	}
	if level > 0 {
		f.refuse(in, outermost, "unterminated conditional directive")
	}
	f.guards = outer
	return f.checkSize()
}

func (f *flattener) checkSize() error {
	if f.out.Len() > MaxFlatBytes {
		return errs.Errorf("the source and its includes are over the limit of %d MiB", MaxFlatBytes>>20)
	}
	return nil
}

// emitLine writes what stands for a line, and reports whether that is anything else.
func (f *flattener) emitLine(in *outline, l line, depth int) (changed bool, err error) {
	switch {
	case l.directive == "":
		f.write(in.Written(l.start, l.end))
		return false, nil
	case l.directive == "include":
		return true, f.include(in, l, depth)
	case l.directive == "include_next" || l.directive == "import":
		f.leaveOutside(in, l)
		return true, nil
	case f.p.isPragmaOnce(in, l):
		return true, nil
	case strs.Contains(in.Logical[l.start:l.end], "__has_include"):
		f.write(f.answerHasInclude(in, l))
		changed = true
	default:
		f.write(in.Written(l.start, l.end))
	}
	written := f.out.Len()
	_ = f.try(func() { f.note(in, l) }) // its mistakes are the other compiler's to report
	return changed || f.out.Len() > written, nil
}

// note learns from a line that is copied as it is.
func (f *flattener) note(in *outline, l line) {
	words := append(f.p.words(in, l), Token{}, Token{})
	switch l.directive {
	case "define":
		f.defined[words[0].Text()] = true
		f.redefine(words[0], func() { f.p.define(f.p.scan(in, l.operand)) })
	case "undef":
		for _, other := range f.files {
			if words[0].is(other.guard) {
				other.seenIn = nil
			}
		}
		f.redefine(words[0], func() { words[0].Sym.macro = nil })
	case "if", "ifdef", "ifndef", "elif", "elifdef", "elifndef":
		for _, t := range words {
			if t.Kind == Ident {
				f.tested[t.Text()] = true
			}
		}
	case "line":
		number, err := strconv.Atoi(words[0].Text())
		if err != nil {
			return
		}
		if words[1].Kind == String {
			in.alias, _ = Unquote(words[1].Text())
		}
		in.shift = number - in.LineNumber(l.end)
		f.flat.marks = append(f.flat.marks, mark{f.lines + 1, lang.Position{File: cmp.Or(in.alias, in.Name), Line: number}})
	}
}

// include writes what stands for an #include line.
func (f *flattener) include(from *outline, l line, depth int) error {
	var in *outline
	missing := ""
	err := f.try(func() {
		at := f.p.scan(from, l.operand).base + source.Pos(l.operand)
		name, angled, ok := f.p.includeOperand(Token{Pos: at})
		if !ok {
			return
		}
		path, text := f.p.find(at, name, angled)
		if text == nil && !angled && !f.cfg.Searches {
			missing = name
			f.p.log.Fatalf(at, "'%s' file not found", name)
		}
		if text != nil && f.files[path] == nil {
			f.files[path] = f.p.newOutline(path, text.Text, len(f.files))
		}
		in = f.files[path]
	})
	switch failed, _ := errors.AsType[*lang.BuildError](err); {
	case f.undecided != nil:
		return f.includeEach(f.undecided, from, l, depth)
	case missing != "" && f.cfg.Stored:
		f.position(from, l.start)
		f.write(`#include "` + missing + "\"\n")
	case failed != nil:
		f.refuse(from, &l, failed.Diagnostics[0].Message)
	case in == nil:
		f.leaveOutside(from, l)
	case in.guard != "" && (in.open > 0 || in.seenIn != nil && in.seenIn.open):
	case in.open > 1: // a file may include itself once, under a condition
		f.refuse(from, &l, "#include cycle through "+in.Name)
	default:
		return f.emit(in, depth+1)
	}
	return nil
}

// answerHasInclude returns a directive with each __has_include(name) replaced by 1
// or 0, since the other compiler would look for the file somewhere else.
func (f *flattener) answerHasInclude(in *outline, l line) string {
	var out bytes.Buffer
	words, done := f.p.words(in, l), l.start
	for i, t := range words {
		isCall := t.is("__has_include") && i+1 < len(words) && words[i+1].Kind == LParen
		if !isCall || int(t.Pos-in.Base) < done {
			continue
		}
		length := slices.IndexFunc(words[i:], func(t Token) bool { return t.Kind == RParen })
		if length < 0 {
			break
		}
		// In a macro, the name may be a parameter. This makes its use an error.
		answer := "__has_include_needs_its_file_written_out()"
		_ = f.try(func() {
			f.p.scan(in, l.operand)
			name, angled, ok := f.p.headerName(t.Pos, words[i+2:i+length])
			if !ok {
				return
			}
			switch _, text := f.p.find(t.Pos, name, angled); {
			case text != nil:
				answer = "1"
			case angled || f.cfg.Searches:
				answer = "" // the other compiler may have it
			default:
				answer = "0"
			}
		})
		if answer != "" {
			out.WriteString(in.Logical[done:t.Pos-in.Base] + " " + answer + " ")
			done = int(words[i+length].Pos-in.Base) + 1
		}
	}
	return out.String() + in.Logical[done:l.end]
}

// leaveOutside copies a directive that names a file which is not here, as one line.
func (f *flattener) leaveOutside(in *outline, l line) {
	f.position(in, l.start)
	lists.Push(&f.flat.Outside, f.out.Len())
	f.write("#" + l.directive + " " + strings.ReplaceAll(in.Logical[l.operand:l.end], "\n", " ") + "\n")
}
