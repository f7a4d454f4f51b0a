package spv

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"

	"github.com/cleat-go/cleat/internal/sys/errs"
)

const (
	magic       = 0x07230203
	headerWords = 5

	// MaxBytes is the size of the largest module that is decoded.
	MaxBytes = 64 << 20
	// MaxID is the largest ID, which is the specification's universal limit.
	MaxID = 1<<22 - 1
	// MaxOperands is the most words that can follow an opcode.
	MaxOperands = 1<<16 - 2
)

// Is reports whether data starts as a module does, in either byte order.
func Is(data []byte) bool {
	return len(data) >= 4 && (binary.LittleEndian.Uint32(data) == magic || binary.BigEndian.Uint32(data) == magic)
}

// Binary is a module as a list of instructions.
type Binary struct {
	Version      int // 140 for SPIR-V 1.4
	Generator    uint32
	Bound        ID // above every ID
	Instructions []Instruction
}

// Instruction is one instruction. Type and Result are zero where it has none,
// and where its opcode is unknown.
type Instruction struct {
	Op           Op
	Type, Result ID
	Args         []uint32 // the other operands
}

// Decode splits a module into its instructions. It checks no more than their
// lengths; see [Binary.Walk].
func Decode(data []byte) (*Binary, error) {
	switch {
	case !Is(data):
		return nil, errors.New("not a SPIR-V module")
	case len(data) > MaxBytes:
		return nil, errs.Errorf("the module is over the limit of %d MiB", MaxBytes>>20)
	case len(data) < 4*headerWords || len(data)%4 != 0:
		return nil, errs.Errorf("the module is truncated: it ends within a word or its header, after %d bytes", len(data))
	}
	words := make([]uint32, len(data)/4)
	for i := range words {
		if words[i] = binary.LittleEndian.Uint32(data[4*i:]); data[0] != magic&0xff {
			words[i] = bits.ReverseBytes32(words[i])
		}
	}
	b := &Binary{Version: int(words[1]>>16&0xff*100 + words[1]>>8&0xff*10), Generator: words[2], Bound: words[3]}
	count := 0
	for at := headerWords; at < len(words); at += int(words[at] >> 16) {
		if count++; words[at]>>16 == 0 {
			return nil, errs.Errorf("the module is damaged: the instruction at byte %d has no length", 4*at)
		} else if at+int(words[at]>>16) > len(words) {
			return nil, errs.Errorf("the module is truncated: it ends within the %v at byte %d", Op(words[at]), 4*at)
		}
	}
	b.Instructions = make([]Instruction, 0, count)
	for at := headerWords; at < len(words); at += int(words[at] >> 16) {
		end := at + int(words[at]>>16)
		in := Instruction{Op: Op(words[at]), Args: words[at+1 : end : end]}
		if !in.takeResult() || max(in.Type, in.Result) >= min(b.Bound, MaxID+1) {
			return nil, errs.Errorf("the module is damaged: the %v at byte %d has no valid result", in.Op, 4*at)
		}
		b.Instructions = append(b.Instructions, in)
	}
	return b, nil
}

func (in *Instruction) takeResult() bool {
	e, _ := instructions.find(uint32(in.Op))
	for _, k := range e.operands {
		field := &in.Type
		if k == KindIdResult {
			field = &in.Result
		} else if k != KindIdResultType {
			break
		}
		if len(in.Args) == 0 || in.Args[0] == 0 {
			return false
		}
		*field, in.Args = in.Args[0], in.Args[1:]
	}
	return true
}

// Encode returns the module's bytes, least significant first.
func (b *Binary) Encode() []byte {
	words := []uint32{magic, uint32(b.Version/100<<16 | b.Version%100/10<<8), b.Generator, b.Bound, 0}
	for _, in := range b.Instructions {
		start := len(words)
		words = append(words, uint32(in.Op))
		for _, id := range [...]ID{in.Type, in.Result} {
			if id != 0 {
				words = append(words, id)
			}
		}
		words = append(words, in.Args...)
		words[start] |= uint32(len(words)-start) << 16
	}
	data := make([]byte, 0, 4*len(words))
	for _, w := range words {
		data = binary.LittleEndian.AppendUint32(data, w)
	}
	return data
}

// CutString splits a literal string off the start of words.
func CutString(words []uint32) (s string, rest []uint32) {
	n := stringWords(words)
	var text bytes.Buffer
	for _, w := range words[:n] {
		for shift := 0; shift < 32 && byte(w>>shift) != 0; shift += 8 {
			text.WriteByte(byte(w >> shift))
		}
	}
	return text.String(), words[n:]
}

// stringWords returns the length of the string that words start with, or 0 if
// it has no end.
func stringWords(words []uint32) int {
	return 1 + slices.IndexFunc(words, func(w uint32) bool { return w>>24 == 0 })
}

// AppendString appends a literal string.
func AppendString(words []uint32, s string) []uint32 {
	for i := 0; i <= len(s); i += 4 {
		var w [4]byte
		copy(w[:], s[i:])
		words = append(words, binary.LittleEndian.Uint32(w[:]))
	}
	return words
}

// Literal returns the words of a literal number of a size in bytes.
func Literal(bits uint64, size int) []uint32 {
	bits &= ^uint64(0) >> (64 - 8*size)
	return []uint32{uint32(bits), uint32(bits >> 32)}[:(size+3)/4]
}

// OrderBlocks returns the blocks that can be reached from the first, in reverse
// postorder. Each then follows those that dominate it, as a function must have them.
func OrderBlocks[B comparable](first B, targets func(B) []B) (order []B) {
	untried := map[B][]B{first: targets(first)} // for each block that has been seen
	for path := []B{first}; len(path) > 0; {
		b := path[len(path)-1]
		last := len(untried[b]) - 1
		if last < 0 {
			order, path = append(order, b), path[:len(path)-1]
			continue
		}
		next := untried[b][last]
		untried[b] = untried[b][:last]
		if _, seen := untried[next]; !seen {
			untried[next], path = targets(next), append(path, next)
		}
	}
	slices.Reverse(order)
	return order
}
