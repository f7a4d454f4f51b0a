package algo

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat"
)

// A Var is a variable of an expression, from [Each], [Value] or [Scalar].
type Var struct {
	name   string
	typ    numberType
	value  any                            // what the kernel is passed
	length func(c *call, name string) int // nil for a Value
	pick   pick
}

// A pick says which element of its buffer a variable stands for.
type pick int

const (
	pickEach   pick = iota // element i
	pickOnly               // the one that there is
	pickColumn             // the one at i's place in its row
)

// Each makes a variable that stands for each element of a buffer in turn.
func Each[T Number](name string, b *cleat.Buffer[T]) Var {
	return Var{name, typeOf[T](), b, func(c *call, name string) int { return length(c, name, b) }, pickEach}
}

// Scalar makes a variable that is the same for all elements, from a buffer that has
// one. The device reads it, so one call's result can feed the next with no wait.
func Scalar[T Number](name string, b *cleat.Buffer[T]) Var {
	v := Each(name, b)
	v.pick = pickOnly
	return v
}

// eachOf is [Each] for a buffer that needs no check, such as working memory.
func eachOf(t numberType, b buffer, p pick) Var {
	return Var{typ: t, value: b, length: func(*call, string) int { return b.Len() }, pick: p}
}

// isValue reports whether the variable is passed as a number, not in a buffer.
func (v *Var) isValue() bool { return v.length == nil }

// isElement reports whether the variable is an element of a buffer, or an operand of an Op.
func (v *Var) isElement() bool { return v.length != nil || v.value == nil }

// widestElement returns the size of the widest type among t and the elements that
// the variables go through.
func widestElement(t numberType, vars []Var) int {
	size := t.size
	for _, v := range vars {
		if !v.isValue() && v.pick != pickOnly {
			size = max(size, v.typ.size)
		}
	}
	return size
}

// Value makes a variable that is the same for all elements. It has its Go type,
// but a float64 that meets a float32 is rounded to one, as a literal is. Unlike a
// change to the expression, a new value needs no new build.
func Value[T Number](name string, value T) Var {
	return Var{name: name, typ: typeOf[T](), value: value}
}

// isName reports whether s is an identifier that C leaves to programs.
func isName(s string) bool {
	for i, c := range []byte(s) {
		if letter := c|0x20 >= 'a' && c|0x20 <= 'z'; !letter && (i == 0 || c != '_' && (c < '0' || c > '9')) {
			return false
		}
	}
	return s != ""
}

// checkVars checks the variables of an expression that is evaluated for each of the
// n elements of the argument named over.
func (c *call) checkVars(vars []Var, over string, n int) {
	for i, v := range vars {
		switch {
		case !isName(v.name):
			c.failf("the variable name %q is not a letter followed by letters, digits and _", v.name)
		case v.name == "i":
			c.failf("the variable name i is taken by the index")
		case slices.ContainsFunc(vars[:i], func(w Var) bool { return w.name == v.name }):
			c.failf("two variables are named %s", v.name)
		case v.isValue():
		case v.pick == pickOnly:
			if has := v.length(c, v.name); has != 1 {
				c.failf("%s has %d elements, but a Scalar has one", v.name, has)
			}
		default:
			c.sameLength(v.name, v.length(c, v.name), over, n)
		}
	}
}

// apartFromVars checks that an output shares no memory with the variables. If it
// is written in place, it may be the very buffer of an Each.
func (c *call) apartFromVars(name string, dst buffer, vars []Var, inPlace bool) {
	for _, v := range vars {
		allowed := inPlace && v.pick == pickEach && v.value == dst
		if !v.isValue() && !allowed {
			c.apart(name, dst, v.name, v.value.(buffer))
		}
	}
}

// bind defines the macros that map.cl describes, and returns the arguments for
// PARAMS. A variable that is one of the outputs, dst0 and so on, is not passed
// again: a driver cannot take a view twice if it has to align it.
func (r *recipe) bind(vars []Var, outputs ...buffer) (args []any) {
	var params, at, loads, runs strings.Builder
	for i, v := range vars {
		p, t := "p"+strconv.Itoa(i), v.typ.name
		run := "run_" + p
		switch output := slices.IndexFunc(outputs, func(b buffer) bool { return v.value == b }); {
		case v.isValue():
			params.WriteString(", " + t + " " + p)
			args = append(args, v.value)
		case output >= 0:
			p = "dst" + strconv.Itoa(output)
		default:
			params.WriteString(", global const " + t + " *" + p)
			args = append(args, v.value)
		}

		one, ofRun := p, p
		switch {
		case v.isValue():
		case v.pick == pickOnly:
			one, ofRun = "*"+p, "*"+p
		default:
			index := "(i)"
			if v.pick == pickColumn {
				index = "column"
			}
			one, ofRun = p+"["+index+"]", run+".at[j]"
			loads.WriteString("RUN_OF(" + t + ") " + run + "; " + run + ".whole = LOAD_RUN(" + t + ", " + p + " + " + index + ", 0); ")
		}
		at.WriteString(", " + one)
		runs.WriteString(", " + ofRun)
	}
	r.define("PARAMS", params.String()).define("ARGS(i)", at.String())
	r.define("LOAD_RUNS(i)", loads.String()).define("RUN_ARGS(j)", runs.String())
	return args
}
