package pp

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// scanner cuts one text into tokens.
type scanner struct {
	_ [0]func() // so no equality function is linked

	p      *Preprocessor
	src    string
	at     int
	base   source.Pos
	fresh  bool // no token has been read from this line
	inLine bool // a directive is being read, so a newline is a token
}

func isDigit(c byte) bool { return c-'0' < 10 }

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 || c == '_' || c == '$' }

// peek returns the byte n places ahead, or 0.
func (s *scanner) peek(n int) byte {
	if s.at+n < len(s.src) {
		return s.src[s.at+n]
	}
	return 0
}

// skipSpace passes white space and comments.
func (s *scanner) skipSpace() {
	for s.at < len(s.src) {
		switch s.src[s.at] {
		case ' ', '\t', '\v', '\f':
			s.at++
		case '\n':
			if s.inLine {
				return
			}
			s.fresh = true
			s.at++
		case '/':
			if !s.skipComment() {
				return
			}
		case 0xC2: // a no-break space, as pasted from a web page
			if s.peek(1) != 0xA0 {
				return
			}
			s.at += 2
		default:
			return
		}
	}
}

func (s *scanner) skipComment() bool {
	switch s.peek(1) {
	case '/':
		if n := strings.IndexByte(s.src[s.at:], '\n'); n >= 0 {
			s.at += n
		} else {
			s.at = len(s.src)
		}
		return true
	case '*':
		n := strings.Index(s.src[s.at+2:], "*/")
		if n < 0 {
			s.p.log.Fatalf(s.base+source.Pos(s.at), "unterminated /* comment")
		}
		s.at += n + 4
		return true
	}
	return false
}

func (s *scanner) next() Token {
	before := s.at
	s.skipSpace()
	t := Token{Pos: s.base + source.Pos(s.at)}
	if s.at != before {
		t.flags = spaced
	}
	if s.inLine && (s.at == len(s.src) || s.src[s.at] == '\n') {
		t.Kind = endOfLine
		return t
	}
	if s.at == len(s.src) {
		return t
	}
	if s.fresh {
		t.flags, s.fresh = spaced|lineStart, false
	}
	start := s.at
	if t.Kind = s.token(); t.Kind < LParen {
		t.Sym = s.p.intern(s.src[start:s.at])
	}
	return t
}

// token passes one token and returns its kind.
func (s *scanner) token() Kind {
	switch c := s.src[s.at]; {
	case isLetter(c):
		s.identifier()
		return Ident
	case isDigit(c) || c == '.' && isDigit(s.peek(1)):
		s.number()
		return Number
	case c == '"':
		return s.quoted(String)
	case c == '\'':
		return s.quoted(CharLit)
	case c >= utf8.RuneSelf:
		r, n := utf8.DecodeRuneInString(s.src[s.at:])
		if s.at += n; !unicode.IsLetter(r) {
			return Other
		}
		s.identifier()
		return Ident
	}
	return s.punctuation()
}

func (s *scanner) identifier() {
	src, i := s.src, s.at
	for i < len(src) {
		c := src[i]
		if isLetter(c) || isDigit(c) {
			i++
			continue
		}
		if c < utf8.RuneSelf {
			break
		}
		r, n := utf8.DecodeRuneInString(src[i:])
		if !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) {
			break
		}
		i += n
	}
	s.at = i
}

func (s *scanner) number() {
	for s.at++; s.at < len(s.src); s.at++ {
		c, before := s.src[s.at], s.src[s.at-1]|0x20
		signed := (c == '+' || c == '-') && (before == 'e' || before == 'p')
		if !signed && c != '.' && !isDigit(c) && !isLetter(c) {
			return
		}
	}
}

// quoted passes a literal, or the rest of the line if it is not closed there.
func (s *scanner) quoted(kind Kind) Kind {
	quote := s.src[s.at]
	for s.at++; s.at < len(s.src) && s.src[s.at] != '\n'; s.at++ {
		switch s.src[s.at] {
		case quote:
			s.at++
			return kind
		case '\\':
			if s.at+1 < len(s.src) && s.src[s.at+1] != '\n' {
				s.at++
			}
		}
	}
	return Other
}

// operators gives each character's meaning alone, doubled, and before '='.
var operators = [utf8.RuneSelf]struct{ alone, doubled, assign Kind }{
	'(': {alone: LParen}, ')': {alone: RParen}, '[': {alone: LBracket}, ']': {alone: RBracket},
	'{': {alone: LBrace}, '}': {alone: RBrace}, '.': {alone: Dot}, ',': {alone: Comma},
	';': {alone: Semicolon}, ':': {alone: Colon}, '?': {alone: Question}, '~': {alone: Tilde},
	'#': {alone: Hash, doubled: HashHash},
	'!': {alone: Not, assign: NotEq},
	'=': {alone: Assign, assign: Eq},
	'*': {alone: Star, assign: StarAssign},
	'/': {alone: Slash, assign: SlashAssign},
	'%': {alone: Percent, assign: PercentAssign},
	'^': {alone: Caret, assign: CaretAssign},
	'+': {Plus, Inc, PlusAssign},
	'-': {Minus, Dec, MinusAssign},
	'&': {Amp, AndAnd, AmpAssign},
	'|': {Pipe, OrOr, PipeAssign},
	'<': {Less, Shl, LessEq},
	'>': {Greater, Shr, GreaterEq},
}

// irregular lists the other operators and the digraphs, longest first.
var irregular = [...]struct {
	text string
	kind Kind
}{
	{"%:%:", HashHash}, {"...", Ellipsis}, {"<<=", ShlAssign}, {">>=", ShrAssign}, {"->", Arrow},
	{"<:", LBracket}, {":>", RBracket}, {"<%", LBrace}, {"%>", RBrace}, {"%:", Hash},
}

func (s *scanner) punctuation() Kind {
	c, d := s.src[s.at], s.peek(1)
	if d == '>' || d == '<' || d == ':' || d == '%' || d == '.' {
		for _, op := range irregular {
			if strs.HasPrefix(s.src[s.at:], op.text) {
				s.at += len(op.text)
				return op.kind
			}
		}
	}
	s.at++
	switch op := operators[c]; {
	case op.alone == 0:
		return Other
	case d == c && op.doubled != 0:
		s.at++
		return op.doubled
	case d == '=' && op.assign != 0:
		s.at++
		return op.assign
	default:
		return op.alone
	}
}

// skipLine passes the rest of a line without making tokens, and returns it.
func (s *scanner) skipLine() string {
	start := s.at
	for s.at < len(s.src) && s.src[s.at] != '\n' {
		switch c := s.src[s.at]; {
		case c == '"' || c == '\'':
			s.quoted(String)
		case c == '/' && s.skipComment():
		default:
			s.at++
		}
	}
	return s.src[start:s.at]
}

// restOfLine appends the remaining tokens of a directive to buf.
func (s *scanner) restOfLine(buf []Token) []Token {
	for t := s.next(); t.Kind != endOfLine; t = s.next() {
		lists.Push(&buf, t)
		s.p.spend(t.Pos, 1)
	}
	return buf
}
