package golang

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/lang"
)

// A refusal does not stop the translation, so that one run finds them all. What was
// refused gives the zero value of its type, and the text is thrown away.

// A trail is a place in the source, with the calls that led there.
type trail struct {
	pos   token.Pos
	frame *frame
}

// A report collects refusals.
type report struct {
	diagnostics []lang.Diagnostic
	log         strings.Builder
	said        map[refusal]bool
	refusals    int // with those that repeat another
}

type refusal struct {
	line    lang.Position
	message string
}

// What to write instead of the things that no device has.
const (
	noMaps       = "a kernel cannot use a map; index an array, or search a sorted slice"
	noChannels   = "a kernel cannot use a channel; work-items share data through slices, with Barrier or sync/atomic"
	noInterfaces = "a kernel cannot use an interface; use the concrete type, a type parameter or a function argument"
	noErrors     = "a kernel cannot use an error, which is an interface; return a bool or a code, or panic, which the launch returns as a Fault"
	noUnsafe     = "a kernel cannot use unsafe pointers; index a slice, or use math.Float32bits and its like"
	noAppend     = "a kernel cannot append, since a device has no heap; fill an array or an argument by index, or reslice within the capacity: s = s[:len(s)+1]"
	noGoroutines = "a kernel cannot start a goroutine; its work-items already run in parallel, so launch a larger grid"
	noDefer      = "a kernel cannot defer; make the call before each return"
	noRecover    = "a kernel cannot recover; test first, or let the launch return the panic as a Fault"
	noNewStrings = "a kernel cannot make a string at run time; use an array or a slice of bytes"
	noRecursion  = "%s calls itself, and a device has no stack; write a loop, with an array for what is still to do"
)

// unsupported says why no value of t can exist on a device, if none can.
func unsupported(t types.Type) string {
	switch u := t.Underlying().(type) {
	case *types.Map:
		return noMaps
	case *types.Chan:
		return noChannels
	case *types.Interface:
		if types.Identical(t, types.Universe.Lookup("error").Type()) {
			return noErrors
		}
		return noInterfaces
	case *types.Basic:
		if u.Kind() == types.UnsafePointer {
			return noUnsafe
		}
	}
	return ""
}

func (k *kernel) here() trail { return trail{k.pos, k.frame} }

// refuse reports what is being translated.
func (k *kernel) refuse(format string, args ...any) {
	k.refuseAt(k.here(), fmt.Sprintf(format, args...))
}

// refused is refuse for an expression of type t.
func (k *kernel) refused(t types.Type, format string, args ...any) value {
	k.refuse(format, args...)
	return k.zero(t)
}

// supports reports whether a device can have a value of t, and refuses one that it cannot.
func (k *kernel) supports(t types.Type) bool {
	why := unsupported(t)
	if why != "" {
		k.refuse("%s", why)
	}
	return why == ""
}

// ownCall returns the innermost part of a trail that lies in the user's own module.
func (t *translator) ownCall(at trail) trail {
	for at.frame != nil && at.frame.call.pos.IsValid() && !t.program.Own(at.pos) {
		at = at.frame.call
	}
	return at
}

func (t *translator) refuseAt(at trail, message string) {
	t.refusals++
	// Users cannot mend a library, so it is their own call that is refused, and only once.
	own := t.ownCall(at)
	key := refusal{t.program.Position(own.pos), message}
	key.line.Column = 0
	if own != at {
		key.message = ""
	}
	if t.said[key] {
		return
	}
	if t.said == nil {
		t.said = map[refusal]bool{}
	}
	t.said[key] = true

	if own == at {
		t.diagnose("error", own.pos, message)
	} else {
		called := at.frame
		for called.call != own {
			called = called.call.frame
		}
		reason, _, _ := strings.Cut(message, ";")
		t.diagnose("error", own.pos, called.name+" cannot run on a device; write what the kernel needs of it yourself, or pass its result as an argument")
		t.diagnose("note", at.pos, "here, "+reason)
	}
	var shown []token.Pos // recursion repeats its calls
	for f := own.frame; f != nil && f.call.pos.IsValid(); f = f.call.frame {
		if !slices.Contains(shown, f.call.pos) {
			shown = append(shown, f.call.pos)
			t.diagnose("note", f.call.pos, fmt.Sprintf("%s is reached from here, in %s", f.name, f.call.frame.name))
		}
	}
}

func (t *translator) diagnose(severity string, pos token.Pos, message string) {
	at := t.program.Position(pos)
	t.diagnostics = append(t.diagnostics, lang.Diagnostic{Pos: at, Severity: severity, Message: message})
	fmt.Fprintf(&t.log, "%v: %s: %s\n", at, severity, message)
	line := t.program.Line(pos)
	if severity != "error" || at.Column < 1 || at.Column > len(line) {
		return
	}
	indent := strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, line[:at.Column-1])
	fmt.Fprintf(&t.log, "%s\n%s^\n", line, indent)
}

// reach notes that a declaration is used, and reports whether it is free of type errors.
func (k *kernel) reach(obj types.Object) bool {
	for _, err := range k.program.Reach(obj) {
		k.broken[obj] = true
		k.refuseAt(trail{pos: err.Pos}, err.Msg)
	}
	return !k.broken[obj]
}

// typeName spells a type as the user would.
func (t *translator) typeName(typ types.Type) string {
	return types.TypeString(typ, func(p *types.Package) string {
		if p == t.program.Package {
			return ""
		}
		return p.Name()
	})
}
