package algo

import (
	"cmp"
	"strconv"
	"strings"
)

// A translation is what some formulas become. Reading them takes longer than a short
// kernel runs, so an engine remembers it.
type translation struct {
	code       userCode
	rewritings []rewriting
	// rounded has the float64 Values that are only ever rounded. They are passed as
	// float32s, which needs no float64 of the device.
	rounded []bool
}

// maxTranslations bounds the memory of a caller whose expressions keep changing.
const maxTranslations = 1024

// functions returns the code of a function for each formula. All take the same
// variables, after the index i if they are indexed. It may change a float64 Value
// among those to a float32.
func (c *call) functions(vars []Var, indexed bool, formulas ...formula) userCode {
	if c.err != nil {
		return userCode{}
	}
	key := translationKey(make([]byte, 0, 256), vars, indexed, formulas)
	c.mu.Lock()
	t := c.translations[string(key)]
	c.mu.Unlock()
	if t == nil {
		if t, c.err = translate(vars, indexed, formulas); c.err != nil {
			return userCode{}
		}
		c.mu.Lock()
		if c.translations == nil || len(c.translations) >= maxTranslations {
			c.translations = map[string]*translation{}
		}
		c.translations[string(key)] = t
		c.mu.Unlock()
	}
	for _, w := range t.rewritings {
		w.earlier, c.rewriting = c.rewriting, &w
	}
	for i, v := range vars {
		if t.rounded[i] {
			vars[i] = Value(v.name, float32(v.value.(float64)))
		}
	}
	return t.code
}

// translationKey appends all that a reader can see. Of a Value, that is whether an
// integer is negative, and whether a float64 fits a float32.
func translationKey(key []byte, vars []Var, indexed bool, formulas []formula) []byte {
	text := func(s string) {
		key = append(append(strconv.AppendInt(key, int64(len(s)), 10), ':'), s...)
	}
	flag := func(on bool) { key = append(key, "-+"[oneIf(on)]) }
	flag(indexed)
	for _, v := range vars {
		exact, _ := v.value.(float64)
		text(v.name)
		text(v.typ.name)
		flag(v.isElement())
		flag(v.mayBeNegative())
		flag(fitsFloat32(exact))
	}
	for _, f := range formulas {
		text(f.text)
		text(f.result.name)
		text(f.function)
		text(f.file)
	}
	return key
}

func translate(vars []Var, indexed bool, formulas []formula) (*translation, error) {
	t, exactUses := new(translation), map[*Var]int{}
	for _, f := range formulas {
		r := reader{scope: scope{vars, indexed, f.result}, rewriting: rewriting{file: f.file}, exactUses: exactUses}
		if r.original, r.err = cleanExpression(f.text); r.err == nil {
			r.read()
		}
		if r.err != nil {
			return nil, inFile(r.err, f.file)
		}
		r.apply()
		t.rewritings = append(t.rewritings, r.rewriting)
		t.code.double = t.code.double || r.needsDouble || f.result.double()
	}

	var params, uses []string
	if indexed {
		params = append(params, "const long i")
	}
	for i, v := range vars {
		exact, used := exactUses[&vars[i]]
		t.rounded = append(t.rounded, used && exact == 0)
		if t.rounded[i] {
			v.typ = cFloat
		}
		// A name that the language has taken is an error at one of these lines. It
		// takes both, since "const long long" declares a parameter too.
		line := "\n#line 1 \"variable " + v.name + "\"\n"
		params, uses = append(params, line+"const "+v.typ.name+" "+v.name), append(uses, line+"(void)"+v.name+";")
		t.code.double = t.code.double || v.typ.double()
	}
	for i, f := range formulas {
		t.code.text += cmp.Or(f.result.name, "bool") + " " + f.function + "(" + strings.Join(params, ", ") + ") {" + strings.Join(uses, "") + " return\n" +
			"#line 1 \"" + f.file + "\"\n" + t.rewritings[i].rewritten + ";}\n#line 1 \"algo.cl\"\n"
	}
	return t, nil
}
