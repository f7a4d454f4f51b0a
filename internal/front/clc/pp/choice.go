package pp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// choices are the definitions that a macro may have, as far as a flattener can
// tell without deciding conditions.
//
// An #include that expands such a macro is written once for each. So that the
// compiler can pick, every definition of the macro sets a tag to its number:
//
//	#ifdef A                #ifdef A
//	#define H "a.h"         #define H "a.h"
//	                        #define __cleat_which_H 1
//	#else                   #else
//	#define H "b.h"         #define H "b.h"
//	                        #define __cleat_which_H 2
//	#endif                  #endif
//	#include H              #if __cleat_which_H == 0
//	                        #error ...
//	                        #elif __cleat_which_H == 1
//	                        ...a.h...
type choices struct {
	all      []*Macro // the first is the one at the start; nil stands for none
	possible []int    // indices into all
	guards   string   // the include guards that must be undefined for possible to hold, each between spaces
}

// TagPrefix and a macro's name make the name of its tag.
const TagPrefix = "__cleat_which_"

// Beyond this many, definitions are not compared: each counts as new.
const mostCompared = 64

// redefine notes a #define or an #undef, which change obeys.
func (f *flattener) redefine(name Token, change func()) {
	if name.Kind != Ident {
		return
	}
	sym := name.Sym
	c := f.choices[sym]
	if c == nil {
		c = &choices{all: []*Macro{sym.macro}, possible: []int{0}}
		f.choices[sym] = c
	}
	defer f.settle(sym)
	sym.macro = nil
	change()

	number := slices.IndexFunc(c.all[:min(len(c.all), mostCompared)], func(m *Macro) bool {
		return m == sym.macro || m != nil && sym.macro != nil && sameDefinition(m, sym.macro)
	})
	isNew := number < 0
	if isNew {
		number, c.all = len(c.all), append(c.all, sym.macro)
	}
	// What looks like a guard's own definition may be a default: #ifndef H, #define H "a.h".
	if len(f.branches) == 1 && !strs.Contains(f.guards, " "+sym.Name+" ") { // no condition surrounds it
		c.possible, c.guards = []int{number}, f.guards
	} else if isNew || !slices.Contains(c.possible, number) {
		lists.Push(&c.possible, number)
	}
	if f.tagged[sym.Name] {
		f.write(fmt.Sprintf("\n#undef %s\n#define %[1]s %d\n", TagPrefix+sym.Name, number))
		f.defined[TagPrefix+sym.Name] = true
	}
}

// settle gives a macro its definition if it has one choice. Otherwise expanding it
// stops the preprocessor.
//
//go:noinline
func (f *flattener) settle(sym *Symbol) {
	if c := f.choices[sym]; len(c.possible) == 1 {
		sym.macro = c.all[c.possible[0]]
		return
	}
	sym.macro = &Macro{sym: sym, dynamic: func(p *Preprocessor, t Token) Token {
		f.undecided = sym
		p.log.Fatalf(t.Pos, "conditions decide what %s is", sym.Name)
		return Token{}
	}}
}

// noteLookup records what an option could change about a name in a file's name.
func (f *flattener) noteLookup(sym *Symbol) {
	c := f.choices[sym]
	if c == nil || len(c.possible) == 1 && c.possible[0] == 0 {
		f.dependOn(sym.Name, nil)
		return
	}
	for _, guard := range strings.Fields(c.guards) {
		f.dependOn(guard, nil)
	}
}

// dependOn records that a file was chosen by what a macro is at the start. If c is
// not nil, files are written for its other possible definitions too.
func (f *flattener) dependOn(name string, c *choices) {
	before, known := f.flat.Deciding[name]
	served := map[string]int{}
	f.flat.Deciding[name] = served
	if c == nil {
		return
	}
	for _, number := range c.possible {
		m := c.all[number]
		if number == 0 || m == nil || m.Function {
			continue
		}
		if body := m.Body(); !known || before[body] == number { // every #include must serve it
			served[body] = number
		}
	}
}

// includeEach writes an #include line once for each choice of a macro.
func (f *flattener) includeEach(sym *Symbol, from *outline, l line, depth int) error {
	f.tagged[sym.Name] = true
	defer f.settle(sym)
	c, directive := f.choices[sym], "#if"
	if slices.Contains(c.possible, 0) {
		f.dependOn(sym.Name, c)
	}
	for _, number := range slices.Clone(c.possible) {
		f.write(fmt.Sprintf("\n%s %s == %d\n", directive, TagPrefix+sym.Name, number))
		f.enterBranch()
		sym.macro, directive = c.all[number], "#elif"
		if err := errs.First(f.include(from, l, depth), f.checkSize()); err != nil {
			return err
		}
		f.leaveBranch()
	}
	f.write("\n#endif\n")
	return nil
}
