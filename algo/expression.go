package algo

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/cleat-go/cleat"
)

// expressionFile is what diagnostics call the caller's expression.
const expressionFile = "expression"

// A userCode is a function around the caller's expression.
type userCode struct {
	text   string
	double bool // it computes in float64
}

// A formula is one of the caller's expressions, which becomes a function.
type formula struct {
	text     string
	result   numberType // none for a condition
	function string
	file     string // what diagnostics call it
}

// function returns the code of cleat_expression, which returns the expression as
// the scope's result.
func (c *call) function(expression string, s scope) userCode {
	return c.functions(s.vars, s.indexed, formula{expression, s.result, "cleat_expression", expressionFile})
}

// and returns the code followed by more.
func (code userCode) and(more userCode) userCode {
	return userCode{code.text + more.text, code.double || more.double}
}

// notInExpression lists what could end the function or reach the preprocessor,
// with the other spellings that C has for it.
var notInExpression = []string{";", "{", "}", "#", `\`, `"`, "'", "<%", "%>", "%:", "<:", ":>", "??", "\x00"}

var character = regexp.MustCompile(`^'(?:[^'\\\r\n\x00]|\\[ -~][0-9a-fA-F]{0,2})'`)

// cleanExpression checks that the text cannot be more than an expression, and
// blanks its comments. The rest is for the compiler to judge.
func cleanExpression(text string) (string, error) {
	text = strings.TrimPrefix(text, "\ufeff")
	if strings.Contains(text, "\r") {
		text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	}
	out := []byte(text)
	var open []int // where the unclosed brackets are
	for i := 0; i < len(text); i++ {
		switch c, rest := text[i], text[i:]; {
		case strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "/*"):
			n := commentLength(rest)
			if n == 0 {
				return "", expressionError(text, i, "the comment does not end")
			}
			blank(out[i : i+n])
			i += n - 1
		case c == '\'' && character.MatchString(rest):
			i += len(character.FindString(rest)) - 1
		case c == '(' || c == '[':
			open = append(open, i)
		case c == ')' || c == ']':
			if len(open) == 0 || (text[open[len(open)-1]] == '(') != (c == ')') {
				return "", expressionError(text, i, fmt.Sprintf("unexpected %c", c))
			}
			open = open[:len(open)-1]
		default:
			for _, token := range notInExpression {
				if c == token[0] && strings.HasPrefix(rest, token) {
					return "", expressionError(text, i, fmt.Sprintf("%q cannot be part of an expression", token))
				}
			}
		}
	}
	if len(open) > 0 {
		i := open[len(open)-1]
		return "", expressionError(text, i, fmt.Sprintf("%c is not closed", text[i]))
	}
	clean := strings.TrimRight(string(out), " \t\n")
	if clean == "" {
		return "", expressionError(text, 0, "the expression is empty")
	}
	return clean, nil
}

// commentLength measures the comment that text starts with; 0 if it has no end.
func commentLength(text string) int {
	if text[1] == '/' {
		line, _, _ := strings.Cut(text, "\n")
		return len(line)
	}
	if inside, _, ends := strings.Cut(text[2:], "*/"); ends {
		return len(inside) + len("/**/")
	}
	return 0
}

// blank erases text without moving what follows it.
func blank(text []byte) {
	for i, c := range text {
		if c != '\n' {
			text[i] = ' '
		}
	}
}

func expressionError(text string, offset int, message string) error {
	pos := positionOf(text, offset)
	return &cleat.BuildError{
		Source:      expressionFile,
		Diagnostics: []cleat.Diagnostic{{Pos: pos, Severity: "error", Message: message}},
		Log:         fmt.Sprintf("%v: error: %s\n", pos, message),
	}
}

// inFile makes an error from expressionError name another file.
func inFile(err error, file string) error {
	if failed, ok := errors.AsType[*cleat.BuildError](err); ok {
		failed.Source, failed.Diagnostics[0].Pos.File = file, file
		failed.Log = file + strings.TrimPrefix(failed.Log, expressionFile)
	}
	return err
}

func positionOf(text string, offset int) cleat.Position {
	before := text[:offset]
	return cleat.Position{File: expressionFile, Line: strings.Count(before, "\n") + 1, Column: offset - strings.LastIndexByte(before, '\n')}
}
