package lib

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/once"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// A row's names are patterns, with spaces between them. Braces hold alternatives, as
// in a shell, and the one that a name takes goes into its identity:
//
//	{,half_,native_}sin    sin, half_sin and native_sin

// Lookup returns the built-in function with the given name, or nil.
func Lookup(name string) *Func {
	x := functions()
	if f := x.named[name]; f != nil {
		return f
	}
	for _, op := range x.unlisted {
		for _, f := range op.spell(name) {
			if f.Name == name {
				return f
			}
		}
	}
	return nil
}

// Funcs returns the operation under each of its names.
func (op Op) Funcs() []*Func { return op.spell("") }

// An index finds the functions that the table describes.
type index struct {
	named map[string]*Func
	// Names with a vector's length come by the hundred, and listing them would
	// delay the first build.
	unlisted []Op
}

var functions = once.Value(func() *index {
	x := &index{named: make(map[string]*Func, 2*NumOps)}
	for op := range NumOps {
		if strs.Contains(table[op].names, "16}") {
			x.unlisted = append(x.unlisted, op)
			continue
		}
		for _, f := range op.Funcs() {
			x.named[f.Name] = f
		}
	}
	return x
})

// spell returns the operation under those of its names with which wanted starts, or
// under all if that is empty.
func (op Op) spell(wanted string) (found []*Func) {
	room := make([]byte, 0, 48)
	for pattern := range strings.FieldsSeq(table[op].names) {
		id := Identity{Op: op, Lanes: 1, Ordered: strs.HasSuffix(pattern, explicit)}
		found = id.expand(found, room, pattern, wanted)
	}
	return found
}

// expand appends a function for each way in which the pattern can finish a name.
func (id Identity) expand(found []*Func, name []byte, pattern, wanted string) []*Func {
	plain, rest, varies := strings.Cut(pattern, "{")
	name = append(name, plain...)
	switch {
	case wanted != "" && !strs.HasPrefix(wanted, string(name)):
		return found
	case !varies:
		return append(found, &Func{string(name), id})
	}
	alternatives, rest, _ := strings.Cut(rest, "}")
	for word := range strings.SplitSeq(alternatives, ",") {
		found = id.with(word).expand(found, append(name, word...), rest, wanted)
	}
	return found
}

// with adds the meaning of a word in braces.
func (id Identity) with(word string) Identity {
	if scan, ok := strs.CutPrefix(word, "non_uniform_"); ok {
		id.NonUniform, word = true, scan
	}
	switch word {
	case "", "ic", "reduce", "bit_count", "strong", "weak": // these change nothing
	case "_rte", "_rtz", "_rtp", "_rtn":
		id.Rounding = ToEven + Rounding(slices.Index([]string{"_rte", "_rtz", "_rtp", "_rtn"}, word))
	case "_sat":
		id.Saturate = true
	case "half_":
		id.Accuracy = HalfAccuracy
	case "native_":
		id.Accuracy = NativeAccuracy
	case "work_group":
		id.Scope = WorkGroup
	case "sub_group":
		id.Scope = SubGroup
	case "clustered_reduce":
		id.NonUniform, id.Scan = true, Clustered
	case "clustered_":
		id.Scan = Clustered
	case "_uc", "_us", "_ui", "_ul":
		id.Elem = [...]types.Kind{'c': types.UChar, 's': types.UShort, 'i': types.UInt, 'l': types.ULong}[word[2]]
	case "scan_inclusive", "inclusive_scan":
		id.Scan = Inclusive
	case "scan_exclusive", "exclusive_scan":
		id.Scan = Exclusive
	case "_explicit":
		id.Explicit = true
	case "uu_uint", "ss_int", "us_int", "su_int":
		id.Signs, id.Elem = [2]bool{word[0] == 's', word[1] == 's'}, types.Builtin(word[len("uu_"):]).Kind
	case "global":
		id.Space = lang.Global
	case "local":
		id.Space = lang.Local
	case "private":
		id.Space = lang.Private
	case "f", "h", "i", "ui":
		id.Elem = [...]types.Kind{'f': types.Float, 'h': types.Half, 'i': types.Int, 'u': types.UInt}[word[0]]
	case "2", "3", "4", "8", "16":
		id.Lanes, _ = strconv.Atoi(word)
	default: // the type that a conversion gives
		id.Elem = types.Builtin(word).Kind
	}
	return id
}
