package algo

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat"
)

// A Var is a variable of an expression, from [Each] or [Value].
type Var struct {
	name   string
	typ    numberType
	value  any             // what the kernel is passed
	length func(*call) int // nil for a Value
}

// Each makes a variable that stands for each element of a buffer in turn.
func Each[T Number](name string, b *cleat.Buffer[T]) Var {
	return Var{name, typeOf[T](), b, func(c *call) int { return length(c, name, b) }}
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

// checkVars checks the variables of an expression that writes dst and is
// evaluated for each of the n elements of the argument named over.
func (c *call) checkVars(vars []Var, dst buffer, inPlace bool, over string, n int) {
	for i, v := range vars {
		switch {
		case !isName(v.name):
			c.failf("the variable name %q is not a letter followed by letters, digits and _", v.name)
		case v.name == "i":
			c.failf("the variable name i is taken by the index")
		case slices.ContainsFunc(vars[:i], func(w Var) bool { return w.name == v.name }):
			c.failf("two variables are named %s", v.name)
		case v.length != nil:
			c.sameLength(v.name, v.length(c), over, n)
			if !inPlace || v.value != dst {
				c.apart("dst", dst, v.name, v.value.(buffer))
			}
		}
	}
}

// bind defines the macros that map.cl describes, and returns the arguments for
// PARAMS. A variable that is dst is not passed again: a driver cannot take a
// view twice if it has to align it.
func (r *recipe) bind(vars []Var, dst buffer) (args []any) {
	var params, at, loads, runs strings.Builder
	for i, v := range vars {
		p, t := "p"+strconv.Itoa(i), v.typ.name
		if v.length == nil {
			params.WriteString(", " + t + " " + p)
			at.WriteString(", " + p)
			runs.WriteString(", " + p)
			args = append(args, v.value)
			continue
		}
		run := "run_" + p
		if v.value == dst {
			p = "dst"
		} else {
			params.WriteString(", global const " + t + " *" + p)
			args = append(args, v.value)
		}
		at.WriteString(", " + p + "[i]")
		loads.WriteString("RUN_OF(" + t + ") " + run + "; " + run + ".whole = LOAD_RUN(" + t + ", " + p + ", r); ")
		runs.WriteString(", " + run + ".at[j]")
	}
	r.define("PARAMS", params.String()).define("ARGS(i)", at.String())
	r.define("LOAD_RUNS(r)", loads.String()).define("RUN_ARGS(j)", runs.String())
	return args
}
