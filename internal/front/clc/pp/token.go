package pp

import (
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/source"
)

// Kind is the class of a token.
type Kind uint8

// The kinds of token. Keywords are Idents: only the parser knows them.
const (
	EOF Kind = iota
	Ident
	Number
	CharLit
	String
	Other  // a stray character or an unterminated literal
	Pragma // one for the parser; the text is its tokens, with a space between each two
	param  // a parameter in the body of a macro
	endOfLine

	LParen
	RParen
	LBracket
	RBracket
	LBrace
	RBrace
	Dot
	Arrow
	Comma
	Semicolon
	Colon
	Question
	Ellipsis
	Inc
	Dec
	Tilde
	Not
	Hash
	HashHash

	Star
	Slash
	Percent
	Plus
	Minus
	Shl
	Shr
	Amp
	Caret
	Pipe
	Less
	Greater
	LessEq
	GreaterEq
	Eq
	NotEq
	AndAnd
	OrOr

	// The compound assignments are in the order of Star to Pipe.
	Assign
	StarAssign
	SlashAssign
	PercentAssign
	PlusAssign
	MinusAssign
	ShlAssign
	ShrAssign
	AmpAssign
	CaretAssign
	PipeAssign

	numKinds
)

var spellings = [numKinds]string{
	EOF: "end of file", Ident: "identifier", Number: "number", CharLit: "character", String: "string literal",
	LParen: "(", RParen: ")", LBracket: "[", RBracket: "]", LBrace: "{", RBrace: "}",
	Dot: ".", Arrow: "->", Comma: ",", Semicolon: ";", Colon: ":", Question: "?", Ellipsis: "...",
	Inc: "++", Dec: "--", Tilde: "~", Not: "!", Hash: "#", HashHash: "##",
	Star: "*", Slash: "/", Percent: "%", Plus: "+", Minus: "-", Shl: "<<", Shr: ">>",
	Amp: "&", Caret: "^", Pipe: "|", Less: "<", Greater: ">", LessEq: "<=", GreaterEq: ">=",
	Eq: "==", NotEq: "!=", AndAnd: "&&", OrOr: "||", Assign: "=",
	StarAssign: "*=", SlashAssign: "/=", PercentAssign: "%=", PlusAssign: "+=", MinusAssign: "-=",
	ShlAssign: "<<=", ShrAssign: ">>=", AmpAssign: "&=", CaretAssign: "^=", PipeAssign: "|=",
}

func (k Kind) String() string { return spellings[k] }

var precedences = [numKinds]uint8{
	OrOr: 1, AndAnd: 2, Pipe: 3, Caret: 4, Amp: 5, Eq: 6, NotEq: 6,
	Less: 7, Greater: 7, LessEq: 7, GreaterEq: 7, Shl: 8, Shr: 8,
	Plus: 9, Minus: 9, Star: 10, Slash: 10, Percent: 10,
}

// Precedence returns how tightly k binds as a binary operator, or 0.
func (k Kind) Precedence() int { return int(precedences[k]) }

// Operator returns what k, from Star to OrOr, does between two operands.
func (k Kind) Operator() ast.Op { return ast.Mul + ast.Op(k-Star) }

// Symbol is an interned spelling.
type Symbol struct {
	_ [0]func() // so no equality function is linked

	Name  string
	ID    int32 // dense, from 0
	param int32 // while a macro is being defined, its place among the parameters + 1
	macro *Macro
}

// Token is a preprocessing token.
type Token struct {
	Kind  Kind
	flags uint8
	param uint16
	Pos   source.Pos
	Sym   *Symbol // nil for punctuation
}

const (
	spaced    = 1 << iota // white space comes before it
	lineStart             // it is the first on its line
	painted               // it named a macro that was being expanded, so never expands
)

// Text returns the token's spelling.
//
//go:noinline
func (t Token) Text() string {
	if t.Sym != nil {
		return t.Sym.Name
	}
	return spellings[t.Kind]
}

//go:noinline
func (t Token) is(name string) bool { return t.Kind == Ident && t.Sym.Name == name }

// StartsLine reports whether t is the first token on its line.
func (t Token) StartsLine() bool { return t.flags&lineStart != 0 }
