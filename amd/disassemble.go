package amd

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/cleat-go/cleat/internal/sys/dynlib"
)

// An Instruction is one of a GPU's machine instructions.
type Instruction struct {
	Address uint64
	Code    []byte
	Text    string // in LLVM's syntax; ".long" and a number if Code is no instruction
}

// decoding is the disassembly in progress.
var decoding struct {
	start uintptr // the address of code
	code  []byte
	text  string
}

var (
	readCode = callback(func(from, to, size, _ uintptr) uintptr {
		offset := min(from-decoding.start, uintptr(len(decoding.code)))
		return uintptr(copy(dynlib.View(to, size), decoding.code[offset:]))
	})
	takeText   = callback(func(text, _ uintptr) uintptr { decoding.text = dynlib.GoString(text); return 0 })
	ignoreNote = callback(func(_, _ uintptr) uintptr { return 0 })
)

// Disassemble returns the instructions of a kernel, or of another function
// among the object's symbols.
func (c *Compiler) Disassemble(o *CodeObject, name string) ([]Instruction, error) {
	symbol, code, err := o.symbol(name)
	if err != nil {
		return nil, err
	}
	if !symbol.Function {
		return nil, fmt.Errorf("symbol %s is not a function", name)
	}
	isa, err := c.isa(o.Target)
	if err != nil {
		return nil, err
	}
	var list []Instruction
	err = c.with(func(s *session) {
		info := s.own("create_disassembly_info", "destroy_disassembly_info", s.String(isa), readCode(), takeText(), ignoreNote())
		decoding.start, decoding.code = uintptr(symbol.Address), code
		defer func() { decoding.code = nil }()
		const word = 4
		size := new(uint64)
		sizeAddr := dynlib.Addr(&s.Frame, size)
		for rest, at := code, symbol.Address; len(rest) >= word && s.err == nil; rest, at = rest[*size:], at+*size {
			if s.try("disassemble_instruction", info, uintptr(at), 0, sizeAddr) != 0 || *size == 0 || *size > uint64(len(rest)) {
				*size, decoding.text = word, fmt.Sprintf(".long 0x%08x", binary.LittleEndian.Uint32(rest))
			}
			list = append(list, Instruction{at, rest[:*size:*size], strings.TrimSpace(decoding.text)})
		}
	})
	return list, err
}
