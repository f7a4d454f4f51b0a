package main

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/device/cpu/jit"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/target/native/spmd"
)

// A machineListing prints one kernel's generated code beside its source.
type machineListing struct {
	w      *bytes.Buffer
	f      *ir.Func
	code   *jit.Compiled
	decode func(code []byte, offset int) (text string, size int, err error)
	line   func(ir.Pos) string
	inGo   bool
	paths  pathNames // of Go files
}

// position leaves out a column that is not the source's.
func (l *machineListing) position(pos ir.Pos) lang.Position {
	p := l.f.Position(pos)
	if l.inGo {
		p.File, p.Column = strings.TrimSuffix(l.paths.Replace(p.File+":"), ":"), 0
	}
	return p
}

// remarks prints each remark in the form of a compiler's diagnostic.
func (l *machineListing) remarks() {
	var lines []string
	for _, r := range slices.SortedStableFunc(slices.Values(l.code.Remarks), func(r, s spmd.Remark) int {
		a, b := l.position(r.Pos), l.position(s.Pos)
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column, cmp.Compare(r.Text, s.Text))
	}) {
		where := l.f.Name
		if p := l.position(r.Pos); p.Line > 0 {
			where = p.String()
		}
		lines = append(lines, where+": remark: "+r.Text+"\n")
	}
	l.w.WriteString(strings.Join(slices.Compact(lines), ""))
}

// lineOf returns a position without its column.
func (l *machineListing) lineOf(pos ir.Pos) lang.Position {
	p := l.position(pos)
	p.Column = 0
	return p
}

// instructions prints the code in its own order, which puts what seldom runs
// last. Each run of instructions follows its source line, and a line's remarks
// stand where it first appears.
func (l *machineListing) instructions() error {
	notes := map[lang.Position][]string{}
	for _, r := range l.code.Remarks {
		if at := l.lineOf(r.Pos); !slices.Contains(notes[at], r.Text) {
			notes[at] = append(notes[at], r.Text)
		}
	}
	marks, pos, shown := l.code.Marks, ir.Pos(0), lang.Position{}
	for at := 0; at < l.code.End; {
		if at == 0 || at == l.code.Cold {
			fmt.Fprintln(l.w, map[bool]string{true: "\nhot:", false: "\ncold:"}[at == 0])
			shown = lang.Position{}
		}
		for ; len(marks) > 0 && marks[0].Offset <= at; marks = marks[1:] {
			pos = marks[0].Pos
		}
		if here := l.lineOf(pos); here != shown {
			l.heading(here, pos, notes[here])
			shown, notes[here] = here, nil
		}
		text, size, err := l.decode(l.code.Bytes, at)
		if err != nil {
			return fmt.Errorf("%s: %w", l.f.Name, err)
		}
		fmt.Fprintf(l.w, "  %#6x  %s\n", at, text)
		at += size
	}
	return nil
}

func (l *machineListing) heading(here lang.Position, pos ir.Pos, notes []string) {
	if here.Line == 0 {
		fmt.Fprintln(l.w, "; no source line")
	} else {
		fmt.Fprintln(l.w, strings.TrimSpace(fmt.Sprintf("; %s:%d  %s", here.File, here.Line, strings.TrimSpace(strings.ToValidUTF8(l.line(pos), "\uFFFD")))))
	}
	for _, note := range notes {
		fmt.Fprintln(l.w, ";   remark:", note)
	}
}
