package pp

import (
	"errors"
	"io/fs"
	"path"
	"strings"
	"syscall"

	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// Included is a file that was read for an #include line.
type Included struct {
	Path string // as given to Config.ReadFile
	Text string
}

type includedText struct {
	*source.Text
	once bool // it has #pragma once
}

func (p *Preprocessor) newText(name, raw string, at source.Pos) *source.Text {
	switch {
	case len(raw) > p.maxBytes:
		p.log.Limitf(at, "%s exceeds the limit of %d bytes of source", name, p.maxBytes)
	case strs.HasPrefix(raw, "\xff\xfe") || strs.HasPrefix(raw, "\xfe\xff"):
		p.log.Fatalf(at, "%s is encoded as UTF-16; save it as UTF-8", name)
	}
	// C hosts often leave a terminating NUL, and DOS editors a Ctrl-Z.
	raw = strings.TrimRight(raw, "\x00\x1a")
	if strings.IndexByte(raw[:min(len(raw), 4)], 0) >= 0 {
		p.log.Fatalf(at, "%s is binary or encoded as UTF-16; source must be UTF-8", name)
	}
	p.budget += ExpansionPerByte * len(raw)
	p.allowance += ExpansionPerByte * len(raw)
	return source.NewText(raw)
}

// SourceBytes returns the size of the distinct files read so far.
func (p *Preprocessor) SourceBytes() int { return (p.allowance - ExpansionTokens) / ExpansionPerByte }

func (p *Preprocessor) enter(name string, text *source.Text, at source.Pos) {
	if p.bytes += len(text.Logical); p.bytes > MaxSourceBytes {
		p.log.Limitf(at, "the program and its includes exceed the limit of %d bytes of source", MaxSourceBytes)
	}
	f := p.log.Set.Add(name, text, at)
	in := &input{scanner: scanner{p: p, src: f.Logical, base: f.Base, fresh: true}, file: f, parent: p.in}
	if p.in != nil {
		in.depth = p.in.depth + 1
	}
	p.in = in
}

// leave ends a file, and reports whether another one goes on.
func (p *Preprocessor) leave() bool {
	for _, c := range p.in.conds {
		p.log.Errorf(c.pos, "unterminated conditional directive")
	}
	p.in.conds = nil
	if p.in.parent == nil {
		return false
	}
	p.in = p.in.parent
	return true
}

// includeOperand reads the rest of an #include line.
func (p *Preprocessor) includeOperand(directive Token) (name string, angled, ok bool) {
	s := &p.in.scanner
	if s.peek(0) == '<' {
		// The name is not made of tokens: it may hold "//" or a lone quote.
		line, _, _ := strings.Cut(s.src[s.at+1:], "\n")
		if name, _, closed := strings.Cut(line, ">"); closed {
			s.at += len(name) + 2
			p.endDirective(s, "include")
			return name, true, true
		}
	}
	return p.headerName(directive.Pos, s.restOfLine(nil))
}

func (p *Preprocessor) include(directive Token) {
	p.in.skipSpace()
	at := p.in.base + source.Pos(p.in.at)
	name, angled, ok := p.includeOperand(directive)
	if !ok {
		return
	}
	found, text := p.find(at, name, angled)
	switch p.includes++; {
	case text == nil:
		p.log.Fatalf(at, "'%s' file not found", name)
	case text.once:
	case p.in.depth == MaxIncludeDepth:
		p.log.Limitf(at, "#include nesting exceeds the limit of %d levels: is '%s' in an include cycle?", MaxIncludeDepth, name)
	case p.includes > MaxIncludes:
		p.log.Limitf(at, "the program exceeds the limit of %d includes", MaxIncludes)
	default:
		p.enter(found, text.Text, at)
	}
}

// headerName reads "name" or <name> from tokens, expanding them if need be.
func (p *Preprocessor) headerName(at source.Pos, tokens []Token) (name string, angled, ok bool) {
	if len(tokens) > 0 && tokens[0].Kind == Ident {
		tokens = p.expandAll(nil, tokens)
	}
	switch n := len(tokens); {
	case n > 0 && tokens[0].Kind == String:
		if n > 1 {
			p.log.Warnf(tokens[1].Pos, "extra tokens after the file name")
		}
		text := tokens[0].Text()
		return text[1 : len(text)-1], false, true
	case n > 2 && tokens[0].Kind == Less && tokens[n-1].Kind == Greater:
		return join(tokens[1:n-1], false), true, true
	}
	p.log.Errorf(at, `expected "FILENAME" or <FILENAME>`)
	return "", false, false
}

// find looks beside the current file and in the include folders: in that order
// for a quoted name, and in the other for one in angle brackets.
func (p *Preprocessor) find(at source.Pos, name string, angled bool) (string, *includedText) {
	name = strings.ReplaceAll(name, `\`, "/")
	here := []string{path.Dir(p.in.file.Name)}
	dirs := [...][]string{here, p.cfg.IncludeDirs}
	switch {
	case path.IsAbs(name) || strs.HasPrefix(name[min(1, len(name)):], ":/"):
		dirs = [...][]string{{""}, nil}
	case angled:
		dirs[0], dirs[1] = dirs[1], dirs[0]
	}
	for _, group := range dirs {
		for _, dir := range group {
			full := path.Join(dir, name)
			if text := p.read(at, full); text != nil {
				return full, text
			}
		}
	}
	return "", nil
}

func (p *Preprocessor) read(at source.Pos, name string) *includedText {
	text, known := p.texts[name]
	if known || p.cfg.ReadFile == nil {
		return text
	}
	data, err := p.cfg.ReadFile(name)
	switch {
	case err == nil:
		raw := string(data)
		text = &includedText{Text: p.newText(name, raw, at)}
		p.Included = append(p.Included, Included{name, raw})
	case !isAbsent(err):
		p.log.Fatalf(at, "cannot include '%s': %v", name, err)
	}
	if p.texts == nil {
		p.texts = map[string]*includedText{}
	}
	p.texts[name] = text
	return text
}

// isAbsent reports whether an error means that a path names no file.
func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrInvalid) ||
		errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.EISDIR)
}
