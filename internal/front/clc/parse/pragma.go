package parse

import (
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/pp"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// savedPack is an entry of #pragma pack's stack.
type savedPack struct {
	label string
	pack  int64
}

// pragma obeys or refuses a pragma that can change a program's meaning.
func (p *parser) pragma(t pp.Token) {
	p.count(1)
	// Padding lets a short pragma be indexed like a whole one.
	words := append(strings.Fields(t.Text()), "", "", "")
	switch words[0] {
	case "pack":
		p.pragmaPack(t)
	case "float_control":
		p.floatControl(t.Pos, operands(t.Text()))
	case "align", "options":
		if lists.Contains(words, "align") {
			p.refusePragma(t, "use #pragma pack")
		}
	case "scalar_storage_order":
		if words[1] == "big" {
			p.refusePragma(t, "memory is little-endian")
		}
	case "redefine_extname", "weak":
		if words[0] != "weak" || words[2] == "=" {
			p.refusePragma(t, "a function has one name; use a macro")
		}
	}
	// The others have a family, and then a name.
	switch words[0] + " " + words[1] {
	case "OPENCL FP_CONTRACT", "STDC FP_CONTRACT":
		if !lists.Contains([]string{"ON", "OFF", "DEFAULT"}, words[2]) {
			p.log.Warnf(t.Pos, "expected ON, OFF or DEFAULT in pragma")
			break
		}
		p.contract = words[2] == "ON" || words[2] == "DEFAULT" && !p.cfg.NoContract
	case "OPENCL SELECT_ROUNDING_MODE", "STDC FENV_ROUND":
		if !lists.Contains([]string{"rte", "FE_TONEAREST", "FE_DYNAMIC"}, words[2]) {
			p.refusePragma(t, "arithmetic rounds to nearest; a conversion takes a mode, as in convert_float_rtz")
		}
	case "clang fp":
		p.clangFP(t.Pos, words[2:])
	case "clang attribute":
		if lists.Any(words, changesMeaning) {
			p.refusePragma(t, "write the attribute on each declaration")
		}
	case "GCC error":
		p.log.Errorf(t.Pos, "%s", strs.TrimPrefix(t.Text(), "GCC error "))
	}
}

func (p *parser) refusePragma(t pp.Token, reason string) {
	p.log.Errorf(t.Pos, "#pragma %s is not supported: %s", t.Text(), reason)
}

// operands returns what commas separate within a pragma's parentheses.
func operands(pragma string) []string {
	_, inside, _ := strings.Cut(pragma, "(")
	inside, _, _ = strings.Cut(inside, ")")
	return strings.Split(strings.ReplaceAll(inside, " ", ""), ",")
}

// clangFP obeys a list of option(value). Nothing can see floating exceptions, so the
// option for those changes nothing.
func (p *parser) clangFP(at source.Pos, words []string) {
	for ; len(words) >= 4; words = words[4:] {
		switch option, value := words[0], words[2]; {
		case option == "contract":
			p.contract = value != "off"
		case option == "reassociate" && value == "off":
			p.unit.KeepsOrder = true
		case option == "reciprocal" && value == "off":
			p.needPrecision(at)
		case option == "eval_method" && value != "source":
			p.log.Errorf(at, "eval_method(%s) is not supported: an operation has the type of its operands; cast them", value)
		}
	}
}

// floatControl obeys float_control(push), (pop) and (option [, on | off] [, push]).
func (p *parser) floatControl(at source.Pos, operands []string) {
	if lists.Contains(operands, "push") {
		p.contracts = append(p.contracts, p.contract)
	}
	switch top := len(p.contracts) - 1; {
	case operands[0] == "pop" && top >= 0:
		p.contract, p.contracts = p.contracts[top], p.contracts[:top]
	case operands[0] == "precise":
		p.contract = true // in both modes, as in clang
		if !lists.Contains(operands, "off") {
			p.needPrecision(at)
		}
	}
}

func (p *parser) needPrecision(at source.Pos) {
	if p.cfg.FastMath {
		p.log.Errorf(at, "fast math cannot be turned off for a part of a program; build without it")
	}
}

// pragmaPack obeys pack([n]) and pack(push | pop [, label] [, n]). Like clang, it
// passes over the whole of one that is malformed.
func (p *parser) pragmaPack(t pp.Token) {
	words := operands(t.Text())
	var action, label string
	if lists.Contains([]string{"push", "pop", "show"}, words[0]) {
		action, words = words[0], words[1:]
	}
	if action != "" && len(words) > 0 && words[0] > "9" {
		label, words = words[0], words[1:]
	}
	var n uint64
	valid := len(words) <= 1 && strs.HasPrefix(t.Text(), "pack (")
	if len(words) == 1 && words[0] != "" {
		number, err := pp.ParseInteger(words[0])
		n = number.Value
		valid = valid && err == nil && n <= 16 && n&(n-1) == 0
	}
	if !valid {
		p.log.Warnf(t.Pos, "#pragma pack(%s) is malformed, and is ignored; the size is 1, 2, 4, 8 or 16", strings.Join(operands(t.Text()), ", "))
		return
	}

	switch action {
	case "push":
		p.packs = append(p.packs, savedPack{label, p.pack})
	case "pop":
		p.popPack(t.Pos, label)
	}
	if len(words) == 1 {
		p.pack = int64(n)
	}
}

// popPack undoes the latest push, or all since the latest that has a label.
func (p *parser) popPack(at source.Pos, label string) {
	for i, saved := range slices.Backward(p.packs) {
		if p.count(1); label == "" || saved.label == label {
			p.pack, p.packs = saved.pack, p.packs[:i]
			return
		}
	}
	p.log.Warnf(at, "#pragma pack has nothing to pop")
}
