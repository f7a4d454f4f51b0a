package bindgen

import (
	"go/token"
	gotypes "go/types"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A scope hands out distinct names.
type scope struct {
	taken map[string]bool
	tries map[string]int // so that many equal names stay linear work
}

func newScope(reserved ...string) scope {
	s := scope{map[string]bool{}, map[string]int{}}
	for _, name := range reserved {
		s.taken[name] = true
	}
	return s
}

// fileScope has what Go predeclares, the imports, and the local variables of
// functions that name the file's types.
func fileScope() scope {
	return newScope(append(gotypes.Universe.Names(), strings.Fields(
		"_ init main cleat context embed unsafe ctx dev options program err p s v")...)...)
}

// methodScope has the program type's own members, and the names for which go
// vet demands a standard signature.
func methodScope() scope {
	return newScope(strings.Fields(`Close Program Kernels GobDecode GobEncode MarshalJSON MarshalXML
		UnmarshalJSON UnmarshalXML ReadByte ReadRune UnreadByte UnreadRune WriteByte`)...)
}

// claim returns the first of name, name_, name_2, name_3... that is free.
func (s scope) claim(name string) string {
	try := name
	for s.taken[try] || token.IsKeyword(try) {
		s.tries[name]++
		if try = name + "_"; s.tries[name] > 1 {
			try += strconv.Itoa(s.tries[name])
		}
	}
	s.taken[try] = true
	return try
}

func inName(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// identifier replaces what C or SPIR-V allows in a name and Go does not.
func identifier(name string) string {
	name = strings.Map(func(r rune) rune {
		if inName(r) {
			return r
		}
		return '_'
	}, name)
	if first, _ := utf8.DecodeRuneInString(name); unicode.IsDigit(first) {
		return "_" + name
	}
	return name
}

// camel joins the words of a name: blur_x and BLUR_X are both BlurX.
func camel(name string) string {
	if name == strings.ToUpper(name) {
		name = strings.ToLower(name)
	}
	var out []rune
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return !inName(r) }) {
		letters := []rune(word)
		if len(out) > 0 && unicode.IsDigit(out[len(out)-1]) && unicode.IsDigit(letters[0]) {
			out = append(out, '_') // m_1_2 is not m_12
		}
		letters[0] = unicode.ToUpper(letters[0])
		out = append(out, letters...)
	}
	return string(out)
}

// Exported returns the exported Go name for a name in a kernel, or a file's.
func Exported(name string) string {
	if name = camel(name); !token.IsExported(name) {
		return "X" + name
	}
	return name
}

// constructorOf returns the name of a type's constructor, exported if the type is.
func constructorOf(typ string) string {
	if token.IsExported(typ) {
		return "New" + typ
	}
	return "new" + mapFirst(unicode.ToUpper, typ)
}

func mapFirst(f func(rune) rune, name string) string {
	first, size := utf8.DecodeRuneInString(name)
	return string(f(first)) + name[size:]
}

// global claims the package-level name for a struct, an enum or a constant. A
// name that starts with the prefix already does not get it twice.
func (g *generator) global(name string) string {
	if g.Prefix == "" {
		return g.names.claim(Exported(name))
	}
	name = camel(name)
	if rest, ok := strings.CutPrefix(name, mapFirst(unicode.ToUpper, g.Prefix)); ok && token.IsExported(rest) {
		name = rest
	}
	return g.names.claim(g.Prefix + name)
}
