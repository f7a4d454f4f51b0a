// Package spv is the binary form of SPIR-V: its grammar, and the decoding,
// encoding and disassembly of instructions. It knows nothing of their meaning.
package spv

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/cleat-go/cleat/internal/sys/lists"
)

//go:generate go run ./gen /usr/include/spirv/unified1 tables.go

// ID names a result.
type ID = uint32

// Op is an opcode.
type Op uint16

// Kind is a kind of operand.
type Kind uint8

// NumKinds is above every Kind.
const NumKinds = Kind(len(kinds))

// In a list of operands, a Kind may carry one of these.
const (
	optional Kind = 1 << 6
	repeated Kind = 1 << 7
)

type category uint8

const (
	categoryId category = iota
	categoryLiteral
	categoryComposite
	categoryValueEnum
	categoryBitEnum
)

type kindInfo struct {
	name     string
	category category
	values   table
}

// An entry is an instruction or an enumerant, with the operands that follow it.
type entry struct {
	number   uint32
	name     string
	operands []Kind
}

// A row is an entry as it is stored. With a string and a slice of its own, each
// would take four times the room in every program.
type row struct {
	number         uint32
	name, operands span // of allNames and allOperands
}

type span struct{ from, to uint16 }

func (r row) entry() entry {
	return entry{r.number, allNames[r.name.from:r.name.to], allOperands[r.operands.from:r.operands.to]}
}

// A table is sorted by number.
type table []row

func (t table) find(number uint32) (e entry, ok bool) {
	i, ok := slices.BinarySearchFunc(t, number, func(r row, n uint32) int { return cmp.Compare(r.number, n) })
	if ok {
		e = t[i].entry()
	}
	return e, ok
}

//go:noinline
func (t table) named(name string) (e entry, ok bool) {
	i := slices.IndexFunc(t, func(r row) bool { return allNames[r.name.from:r.name.to] == name })
	if i < 0 {
		return e, false
	}
	return t[i].entry(), true
}

func (t table) name(number uint32) string {
	if e, ok := t.find(number); ok {
		return e.name
	}
	return strconv.FormatUint(uint64(number), 10)
}

// String returns the opcode's name, or its number if it has none.
func (op Op) String() string { return instructions.name(uint32(op)) }

// Known reports whether op is in the grammar.
func (op Op) Known() bool {
	_, ok := instructions.find(uint32(op))
	return ok
}

// Name returns the name of one of k's values, or the number if it has none.
func (k Kind) Name(value uint32) string { return kinds[k].values.name(value) }

// Names is [Kind.Name] for a kind that may be a set of flags: it names each.
func (k Kind) Names(value uint32) (names []string) {
	if kinds[k].category != categoryBitEnum {
		return []string{k.Name(value)}
	}
	for ; value != 0; value &= value - 1 {
		lists.Push(&names, k.Name(value&-value))
	}
	return names
}

// Value is the inverse of [Kind.Name].
func (k Kind) Value(name string) (uint32, bool) {
	e, ok := kinds[k].values.named(name)
	return e.number, ok
}

// Enumerants yields each value that the grammar names, with its kind.
func Enumerants(yield func(Kind, uint32) bool) {
	for k := range kinds {
		for _, e := range kinds[k].values {
			if !yield(Kind(k), e.number) {
				return
			}
		}
	}
}

func (k Kind) String() string { return kinds[k].name }

// IsID reports whether an operand of kind k is an ID.
func (k Kind) IsID() bool { return kinds[k].category == categoryId }

// OpenCLStd is the name of OpenCL's extended instruction set.
const OpenCLStd = "OpenCL.std"

// StdName returns the name of an instruction of OpenCL.std.
func StdName(number uint32) (string, bool) {
	e, ok := openCLStd.find(number)
	return e.name, ok
}

// StdNumber is the inverse of [StdName].
func StdNumber(name string) (uint32, bool) {
	e, ok := openCLStd.named(name)
	return e.number, ok
}
