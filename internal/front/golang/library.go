package golang

import (
	_ "embed"
	"regexp"
	"strings"

	"github.com/cleat-go/cleat/internal/front/golang/code"
)

//go:embed library.cl
var library string

// templates has, for each mark in library.cl, the substitutions that make its definitions.
var templates = map[string][][]string{
	"$F": {{"$F", "float", "$U", "uint", "$C", "go_complex64"}, {"$F", "double", "$U", "ulong", "$C", "go_complex128"}},
	"$I": {{"$I", "int", "$U", "uint"}, {"$I", "long", "$U", "ulong"}},
	"$A": {
		{"$A", "add", "$E", "base"}, {"$A", "xchg", "$E", "base"}, {"$A", "cmpxchg", "$E", "base"},
		{"$A", "and", "$E", "extended"}, {"$A", "or", "$E", "extended"}, {"$A", "min", "$E", "extended"}, {"$A", "max", "$E", "extended"},
	},
}

var (
	definedName = regexp.MustCompile(`#define (\w+)|(go_\w+)(?:[(;]| =)`)
	commentLine = regexp.MustCompile(`(?m)^ *//.*\n?`)
)

// newLibrary returns a unit with the definitions of library.cl.
func newLibrary() *code.Unit {
	unit := code.NewUnit()
	for definition := range strings.SplitSeq(strings.ReplaceAll(library, "\r\n", "\n"), "\n\n") {
		definition = strings.TrimSpace(commentLine.ReplaceAllString(definition, ""))
		variants := [][]string{nil}
		for mark, substitutions := range templates {
			if strings.Contains(definition, mark) {
				variants = substitutions
			}
		}
		for _, substitution := range variants {
			text := strings.NewReplacer(substitution...).Replace(definition)
			if name := definedName.FindStringSubmatch(text); name != nil {
				unit.Define(name[1]+name[2], text)
			}
		}
	}
	return unit
}
