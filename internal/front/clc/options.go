package clc

import (
	"bytes"
	"cmp"
	"errors"
	"strings"
	"unicode"

	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// ParseDefine reads the argument of -D: NAME=VALUE, or NAME for NAME=1.
func ParseDefine(arg string) lang.Define {
	name, value, ok := strings.Cut(arg, "=")
	if !ok {
		value = "1"
	}
	return lang.Define{Name: name, Value: value}
}

// Options configure a build.
type Options struct {
	Defines     []lang.Define
	IncludeDirs []string
	// ReadFile reads an included file by a clean, slash-separated path. An error
	// that matches fs.ErrNotExist continues the search. It may be nil.
	ReadFile func(path string) ([]byte, error)
	// Version is that of OpenCL C, from 100 to 300. Zero is 300, widened to
	// take all of 120.
	Version int

	FastMath         bool
	SingleConstants  bool // an unsuffixed floating literal is a float
	NoWarnings       bool
	WarningsAsErrors bool
	Pedantic         bool // what clang refuses is an error, not a warning
	Macros           bool // fill in Program.Constants
	GoChecks         bool // define [lang.GoChecksMacro], and the functions that it promises

	// Restate is that of [source.Log]. It may be nil.
	Restate func(d lang.Diagnostic, overLimit bool) lang.Diagnostic

	// These come only from Parse.
	noContract, exactDivision bool
	refusal                   string // of an option that changes meaning and cannot be followed
}

//go:noinline
func (o *Options) version() int { return cmp.Or(o.Version, 300) }

// hints are the standard options that this compiler is free to ignore.
var hints = [...]string{
	"-cl-denorms-are-zero", "-cl-opt-disable", "-cl-mad-enable", "-cl-uniform-work-group-size",
	"-cl-no-signed-zeros", "-cl-unsafe-math-optimizations", "-cl-finite-math-only", "-cl-strict-aliasing",
	"-cl-kernel-arg-info", "-cl-no-subgroup-ifp", "-g", "-ffp-contract=on", "-ffp-contract=fast",
}

// unfollowed are the beginnings of clang's options that change what a program
// means, and that this compiler does not have.
var unfollowed = [...]string{
	"-funsigned-char", "-fno-signed-char", "-fshort-enums", "-fpack-struct", "-ffp-eval-method=d", "-ffp-eval-method=e",
	"-ftrapv", "-include", "-imacros",
}

// Parse adds the options in a string of the form that clBuildProgram takes.
//
// It goes on after an option that it does not know, which may be meant for another
// compiler. An error that cannot be passed over in this way also fails [Compile].
func (o *Options) Parse(flags string) error {
	words, err := splitFlags(flags)
	if err != nil {
		return o.refuse(err)
	}
	for i := 0; i < len(words); i++ {
		word := words[i]
		if word == "-D" || word == "-U" || word == "-I" {
			if i++; i == len(words) {
				return o.refuse(errs.Errorf("build option %s needs an argument", word))
			}
			word += words[i]
		}
		err = errs.First(err, o.set(word))
	}
	return err
}

// refuse makes err, if there is one, the outcome of every build with o.
func (o *Options) refuse(err error) error {
	if err != nil {
		o.refusal = cmp.Or(o.refusal, err.Error())
	}
	return err
}

func (o *Options) set(word string) error {
	switch {
	case word == "-w":
		o.NoWarnings = true
	case word == "-Werror":
		o.WarningsAsErrors = true
	case word == "-pedantic-errors":
		o.Pedantic = true
	case word == "-cl-fast-relaxed-math":
		o.FastMath = true
	case word == "-cl-single-precision-constant":
		o.SingleConstants = true
	case word == "-cl-fp32-correctly-rounded-divide-sqrt":
		o.exactDivision = true
	case word == "-ffp-contract=off":
		o.noContract = true
	case strs.HasPrefix(word, "-D"):
		o.Defines = append(o.Defines, ParseDefine(word[2:]))
	case strs.HasPrefix(word, "-U"):
		o.Defines = append(o.Defines, lang.Define{Name: word[2:], Undefine: true})
	case strs.HasPrefix(word, "-I"):
		lists.Push(&o.IncludeDirs, word[2:])
	case strs.HasPrefix(word, "-cl-std="):
		return o.refuse(o.SetVersion(word[len("-cl-std="):]))
	case lists.Any(unfollowed[:], func(start string) bool { return strs.HasPrefix(word, start) }):
		return o.refuse(errs.Errorf("build option %q is not supported, and would change what the program means; say it in the source", word))
	case !lists.Contains(hints[:], word):
		return errs.Errorf("unknown build option %q", word)
	}
	return nil
}

// SetVersion sets the version from the value of -cl-std, such as CL1.2.
func (o *Options) SetVersion(std string) error {
	switch name := strings.ToUpper(std); name {
	case "CL1.0", "CL1.1", "CL1.2", "CL2.0", "CL3.0":
		o.Version = 100*int(name[2]-'0') + 10*int(name[4]-'0')
		return nil
	}
	return errs.Errorf("unknown OpenCL C version %q: use CL1.0, CL1.1, CL1.2, CL2.0 or CL3.0", std)
}

// splitFlags cuts at white space outside double quotes, and drops the quotes.
func splitFlags(flags string) (words []string, err error) {
	var word bytes.Buffer
	quoted := false
	for rest := flags + " "; rest != ""; rest = rest[1:] {
		switch c := rest[0]; {
		case strs.HasPrefix(rest, `\"`):
			word.WriteByte('"')
			rest = rest[1:]
		case c == '"':
			quoted = !quoted
		case quoted || c > unicode.MaxASCII || !unicode.IsSpace(rune(c)):
			word.WriteByte(c)
		case word.Len() > 0:
			lists.Push(&words, word.String())
			word.Reset()
		}
	}
	if quoted {
		return nil, errors.New("build options have an unclosed quote")
	}
	return words, nil
}
