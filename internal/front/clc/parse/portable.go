package parse

import (
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/lib"
	"github.com/cleat-go/cleat/internal/front/clc/pp"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// Some programs have one plain meaning, which this compiler gives them, and yet
// clang refuses them, as do the drivers that are built on it. The portable
// files report those and change nothing else. This one has what depends on the
// version or on a pragma.

// portability is what those checks remember.
type portability struct {
	halfReported bool
	sizeNames    map[string]bool // the program's typedefs of size_t and its kin
	// Each has the name of a record's first member of its sort, at any depth.
	unpassable, readOnly map[*types.Record]string
	// These count operations that are folded here, but that clang takes for no
	// constant: the first anywhere, the second in an array's size.
	bitOperations, floatOperations int
}

// unportable reports something that drivers may refuse. The format names it, and
// then gives the cure.
//
//go:noinline
func (p *parser) unportable(at source.Pos, format string, args ...any) {
	p.log.Pedanticf(at, "drivers may refuse "+format, args...)
}

// needVersion reports something that came with a later version of the language.
func (p *parser) needVersion(at source.Pos, version int, what string) {
	if p.cfg.Version < version {
		p.unportable(at, "'%s' before OpenCL C %d.%d; ask for that version, or do without it", what, version/100, version/10%10)
	}
}

// needHalf reports the first use of a half without its extension.
func (p *parser) needHalf(at source.Pos, t *types.Type) {
	if t.Kind == types.Half && !p.pp.HalfEnabled && !p.halfReported {
		p.halfReported = true
		p.unportable(at, "a 'half' value without '#pragma OPENCL EXTENSION cl_khr_fp16 : enable'; add that line, or use vload_half and vstore_half")
	}
}

func (p *parser) countBitOperation() {
	if p.discard == 0 {
		p.bitOperations++
	}
}

// versionOfName returns the first version that has a built-in type or enumerator.
func versionOfName(name string) int {
	switch {
	case name == "memory_scope_all_devices":
		return 300
	case strs.HasPrefix(name, "atomic_"), strs.HasPrefix(name, "memory_"):
		return 200
	}
	return 100
}

// versionOfFunction returns the first version that has a built-in function.
func versionOfFunction(f *lib.Func) int {
	switch f.Op {
	case lib.EnqueuedLocalSize, lib.LocalLinearID, lib.GlobalLinearID, lib.EnqueuedNumSubGroups,
		lib.WorkItemFence, lib.Ctz, lib.ToSpace, lib.GetFence, lib.AtomicInit:
		return 200
	case lib.Popcount, lib.Printf:
		return 120
	}
	switch {
	case f.Ordered, f.Scope == lib.WorkGroup:
		return 200
	case f.Scope == lib.SubGroup: // by Intel's extension
		return 120
	}
	return 100
}

// portableUse checks a use of a type's or an enumerator's name.
func (p *parser) portableUse(id pp.Token) {
	if p.lookup(id.Sym).object.level < 0 {
		p.needVersion(id.Pos, versionOfName(id.Text()), id.Text())
	}
}

// portableName checks a name that is about to be declared as o.
func (p *parser) portableName(id pp.Token, o *object) {
	name, old := id.Text(), p.lookup(id.Sym).object
	taken := name == "pipe" && p.cfg.Version >= 200 && !p.cfg.Mixed
	switch {
	case old != nil && old.level < 0:
		// To clang an image's type is a keyword. The rest are declared at program scope.
		isImage := old.typ != nil && old.typ.Kind == types.Image
		repeats := old.typ != nil && o.typ != nil && types.Identical(old.typ, o.typ)
		taken = isImage || p.level == 0 && !repeats && versionOfName(name) <= p.cfg.Version
	case p.level == 0 && o != p.linked[id.Sym]: // a function may have a built-in one's name
		f := lib.Lookup(name)
		taken = taken || f != nil && versionOfFunction(f) <= p.cfg.Version
	}
	if taken {
		p.unportable(id.Pos, "a declaration of '%s', which is built in; choose another name", name)
	}
}

// portableSpecifier checks the current token, which is a storage class or the like.
func (p *parser) portableSpecifier(k keyword, s *specifiers) {
	switch word := p.tok.Text(); {
	case word == "register" || word == "auto":
		p.unportable(p.tok.Pos, "the storage class '%s'; remove it", word)
	case k == kwIgnored || k == kwKernel:
		s.forFunction = word
	case k == kwStatic || k == kwExtern:
		p.needVersion(p.tok.Pos, 120, word)
	}
}

// portablePragma checks where a pragma stands: after the current token, and before next.
func (p *parser) portablePragma(pragma, next pp.Token) {
	switch text := pragma.Text(); {
	case strs.HasPrefix(text, "unroll"), text == "nounroll":
		p.needLoop(pragma.Pos, next)
		p.portableCount(pragma.Pos, strings.Fields(text)[1:])
	case p.braces > 0 && p.tok.Kind != pp.LBrace && strs.Contains(text, "FP_CONTRACT"):
		p.unportable(pragma.Pos, "this pragma in the middle of a block; move it to the start of one")
	}
}

// portableCount checks the tokens of the count in #pragma unroll.
func (p *parser) portableCount(at source.Pos, words []string) {
	for _, word := range words {
		if word == "sizeof" {
			return
		}
		valid := word != "0" || len(words) > 1
		if c := word[0] | 0x20; c >= 'a' && c <= 'z' || word[0] == '_' {
			n := p.lookup(p.pp.Symbol(word))
			valid = n.keyword != notKeyword || n.object != nil && (n.object.variable == nil || n.object.variable.Value != nil)
		}
		if !valid {
			p.unportable(at, "'%s' in the count of #pragma unroll; give a positive constant, or none", word)
		}
	}
}

// needLoop checks the token that follows a hint to unroll.
func (p *parser) needLoop(hint source.Pos, next pp.Token) {
	if k := p.keywordOf(next); k != kwFor && k != kwWhile && k != kwDo && k != kwAttribute {
		p.unportable(hint, "a hint to unroll what is not a loop; put it straight before 'for', 'while' or 'do'")
	}
}
