package algo

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// maxNesting bounds the brackets and prefix operators within each other.
const maxNesting = 1000

// A reader goes through a clean expression once. It finds the type of each part,
// as far as literals depend on it, and notes the edits that give them theirs.
// What else may be wrong is for the compiler to find.
type reader struct {
	scope
	rewriting
	token      string // "" at the end, and after an error
	start, end int    // of the token
	passed     int    // the end of the token before
	sized      int    // where the operand of the latest sizeof starts
	nesting    int
	err        error

	needsDouble bool
	exactUses   map[*Var]int // for each float64 Value that is used, the uses that do not round it
}

var (
	// A number takes in the letters after it, and the sign of an exponent.
	numberToken = regexp.MustCompile(`^(?:0[xX](?:[pP][+-]|[\w.])*|\.?\d(?:[eE][+-]|[\w.])*)`)
	pairs       = []string{"<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "--"}
	precedence  = map[string]int{
		"||": 1, "&&": 2, "|": 3, "^": 4, "&": 5, "==": 6, "!=": 6, "<": 7, ">": 7, "<=": 7, ">=": 7,
		"<<": 8, ">>": 8, "+": 9, "-": 9, "*": 10, "/": 10, "%": 10,
	}
	goPrecedence = map[string]int{
		"||": 1, "&&": 2, "==": 3, "!=": 3, "<": 3, ">": 3, "<=": 3, ">=": 3,
		"+": 4, "-": 4, "|": 4, "^": 4, "*": 5, "/": 5, "%": 5, "<<": 5, ">>": 5, "&": 5,
	}
)

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(c byte) bool { return c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' || c >= 0x80 }

func isNumber(s string) bool { return isDigit(s[0]) || len(s) > 1 && s[0] == '.' && isDigit(s[1]) }

// next moves on one token, and returns the one that it leaves.
func (r *reader) next() string {
	left, rest := r.token, strings.TrimLeft(r.original[r.end:], " \t\n\v\f")
	n := 1
	switch {
	case rest == "" || r.err != nil:
		n = 0
	case isNumber(rest):
		n = len(numberToken.FindString(rest))
	case rest[0] == '\'':
		n = len(character.FindString(rest))
	case isLetter(rest[0]):
		for n < len(rest) && (isLetter(rest[n]) || isDigit(rest[n])) {
			n++
		}
	case len(rest) > 1 && slices.Contains(pairs, rest[:2]):
		n = 2
	}
	r.passed, r.start = r.end, len(r.original)-len(rest)
	r.token, r.end = rest[:n], r.start+n
	return left
}

// failf notes the first error, which ends the tokens.
func (r *reader) failf(offset int, format string, args ...any) {
	if r.err == nil {
		r.err, r.token = expressionError(r.original, offset, fmt.Sprintf(format, args...)), ""
	}
}

// expect passes the token that must follow a whole expression.
func (r *reader) expect(token string) {
	switch r.token {
	case token:
		r.next()
	case ",":
		r.failf(r.start, "the comma operator would drop what is before it; a fraction is written with a point, as in 0.5")
	case "":
		r.failf(r.start, "expected '%s'", token)
	case "=":
		r.failf(r.start, "nothing can be assigned to; '==' compares")
	default:
		r.failf(r.start, "unexpected '%s'", r.token)
	}
}

// enter counts one level of nesting, until leave.
func (r *reader) enter() {
	if r.nesting++; r.nesting > maxNesting {
		r.failf(r.start, "nesting exceeds the limit of %d levels", maxNesting)
	}
}

func (r *reader) leave() { r.nesting-- }

// spanning returns x as the part that reaches from start to the current token.
func (r *reader) spanning(start int, x operand) operand {
	x.start, x.end = start, r.passed
	return x
}

// conditional = binary [ "?" [ conditional ] ":" conditional ]
func (r *reader) conditional() operand {
	start := r.start
	c, _ := r.binary(1)
	if r.token != "?" {
		return c
	}
	r.enter()
	defer r.leave()
	r.next()
	yes := r.settled(c)
	if r.token != ":" {
		yes = r.conditional()
	}
	r.expect(":")
	return r.spanning(start, r.choice(yes, r.conditional()))
}

// An infix is a binary operator in the text.
type infix struct {
	op string
	at int
}

// binary = unary { operator unary }
//
// It also returns the operator that is applied last, if one is outside all brackets.
func (r *reader) binary(least int) (x operand, last infix) {
	start := r.start
	x = r.unary()
	for precedence[r.token] >= least {
		this := infix{r.token, r.start}
		r.next()
		y, right := r.binary(precedence[this.op] + 1)
		r.checkGrouping(start, last, this, true)
		r.checkGrouping(start, this, right, false)
		x, last = r.spanning(start, r.operate(this.at, this.op, x, y)), this
	}
	return x, last
}

// checkGrouping refuses "a first b second c", which reaches from start to the
// current token, if it may not mean what C makes of it. leftFirst is C's order.
func (r *reader) checkGrouping(start int, first, second infix, leftFirst bool) {
	chain := isComparison(first.op) && isComparison(second.op)
	asInGo := leftFirst == (goPrecedence[first.op] >= goPrecedence[second.op])
	if r.err != nil || first.op == "" || second.op == "" || asInGo && !chain {
		return
	}
	text := func(from, to int) string { return strings.TrimSpace(r.original[from:to]) }
	a, b, c := text(start, first.at), text(first.at+len(first.op), second.at), text(second.at+len(second.op), r.passed)
	left, right := a+" "+first.op+" "+b, b+" "+second.op+" "+c
	if chain {
		r.failf(second.at, "comparisons do not chain; write %s && %s, or bracket the one whose 0 or 1 is compared", left, right)
		return
	}
	r.failf(second.at, "C and Go group '%s' and '%s' differently; write (%s) %[2]s %[4]s or %s %[1]s (%[6]s)", first.op, second.op, left, c, a, right)
}

// unary = prefix-operator unary | primary { "." name | "[" conditional "]" }
func (r *reader) unary() operand {
	r.enter()
	defer r.leave()
	start := r.start
	switch r.token {
	case "sizeof", "vec_step":
		r.next()
		r.sized = r.start
		r.settled(r.unary())
		return r.spanning(start, operand{})
	case "+", "-", "~", "!", "&", "*":
		op := r.next()
		return r.spanning(start, r.prefix(start, op, r.unary()))
	}
	x := r.primary()
	for r.token == "." || r.token == "[" {
		x = r.settled(x)
		if r.next() == "." {
			name := strings.TrimLeft(r.next(), "sS")
			x = operand{typ: x.typ, vector: len(name) > 1}
			continue
		}
		r.settled(r.conditional())
		r.expect("]")
		x = operand{typ: x.typ}
	}
	return r.spanning(start, x)
}

// primary = literal | name [ arguments ] | "(" conditional ")" | cast
func (r *reader) primary() operand {
	start, token := r.start, r.token
	switch {
	case token == "":
	case isNumber(token):
		r.next()
		return r.number(start, token)
	case token[0] == '\'':
		r.next()
		return operand{typ: cInt}
	case isLetter(token[0]):
		if r.next(); r.token == "(" {
			return r.call(token, r.arguments())
		}
		return r.name(start, token)
	case token == "(":
		if r.next(); r.startsType() {
			return r.cast(start)
		}
		x := r.conditional()
		r.expect(")")
		return x
	}
	r.failf(start, "expected expression")
	return operand{}
}

// arguments = "(" [ conditional { "," conditional } ] ")"
func (r *reader) arguments() (args []operand) {
	if r.next(); r.token != ")" {
		args = append(args, r.conditional())
	}
	for r.token == "," {
		r.next()
		args = append(args, r.conditional())
	}
	r.expect(")")
	return args
}

var typeWords = []string{
	"unsigned", "signed", "bool", "half", "size_t", "ptrdiff_t", "intptr_t", "uintptr_t", "void",
	"const", "volatile", "private", "__private", "typeof", "__typeof", "__typeof__",
}

func (r *reader) startsType() bool {
	isType := typeNamed(r.token).known() || slices.Contains(typeWords, r.token)
	return isType && r.variable(r.token) < 0
}

// cast = "(" type ")" [ unary | arguments ], after the first bracket. The operand
// is missing in sizeof(type), and the arguments are those of a vector literal.
func (r *reader) cast(start int) operand {
	var words []string
	for depth := 0; r.token != "" && (r.token != ")" || depth > 0); {
		switch r.token {
		case "(":
			depth++
		case ")":
			depth--
		}
		words = append(words, r.next())
	}
	r.expect(")")
	to := typeNamed(strings.Join(words, " "))

	var parts []operand
	switch {
	case start == r.sized && start > 0:
	case to.vector && r.token == "(":
		parts = r.arguments()
	default:
		parts = []operand{r.unary()}
	}
	for _, x := range parts {
		r.convertTo(to.typ, x)
	}
	to.cast = true
	return to
}
