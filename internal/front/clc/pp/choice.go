package pp

import (
	"cmp"
	"fmt"
	"slices"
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
}

const (
	tagPrefix = "__cleat_which_"
	// Beyond this many, definitions are not compared: each counts as new.
	mostCompared = 64
)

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
	if len(f.branches) == 1 { // no condition surrounds it
		c.possible = []int{number}
	} else if isNew || !slices.Contains(c.possible, number) {
		c.possible = append(c.possible, number)
	}
	if f.tagged[sym.Name] {
		f.write(fmt.Sprintf("\n#undef %s\n#define %[1]s %d\n", tagPrefix+sym.Name, number))
		f.defined[tagPrefix+sym.Name] = true
	}
}

// settle gives a macro its definition if it has one choice. Otherwise expanding it
// stops the preprocessor.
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

// includeEach writes an #include line once for each choice of a macro.
func (f *flattener) includeEach(sym *Symbol, from *outline, l line, depth int) error {
	f.tagged[sym.Name] = true
	defer f.settle(sym)
	c, directive := f.choices[sym], "#if"
	for _, number := range slices.Clone(c.possible) {
		f.write(fmt.Sprintf("\n%s %s == %d\n", directive, tagPrefix+sym.Name, number))
		f.enterBranch()
		sym.macro, directive = c.all[number], "#elif"
		if err := cmp.Or(f.include(from, l, depth), f.checkSize()); err != nil {
			return err
		}
		f.leaveBranch()
	}
	f.write("\n#endif\n")
	return nil
}
