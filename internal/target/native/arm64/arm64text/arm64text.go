// Package arm64text disassembles the code that package arm64 generates.
package arm64text

import (
	"encoding/binary"
	"fmt"
	"io"
	"strings"

	"golang.org/x/arch/arm64/arm64asm"
)

// Decode returns the instruction at an offset, in the GNU assembler's syntax,
// and its size. A branch names its target by offset.
func Decode(code []byte, offset int) (text string, size int, err error) {
	const width = 4
	if len(code)-offset < width {
		return "", 0, io.ErrUnexpectedEOF
	}
	if text, ok := atomic(binary.LittleEndian.Uint32(code[offset:])); ok {
		return text, width, nil
	}
	if text, ok := dot(binary.LittleEndian.Uint32(code[offset:])); ok {
		return text, width, nil
	}
	inst, err := arm64asm.Decode(code[offset:])
	if err != nil {
		return "", 0, fmt.Errorf("%#x: % x: %w", offset, code[offset:][:width], err)
	}
	text = strings.TrimSpace(arm64asm.GNUSyntax(inst))
	for _, arg := range inst.Args {
		if distance, ok := arg.(arm64asm.PCRel); ok {
			before := text[:strings.LastIndexByte(text, ' ')]
			text = fmt.Sprintf("%s %#x", before, offset+int(distance))
		}
	}
	return text, width, nil
}

// dot decodes the dot products of Armv8.2, which arm64asm does not know.
func dot(w uint32) (string, bool) {
	const sdot, unsigned, operands = 0x4e809400, 1 << 29, 0x1f03ff
	text := fmt.Sprintf("%cdot v%d.4s, v%d.16b, v%d.16b", "su"[w/unsigned&1], w&31, w>>5&31, w>>16&31)
	return text, w&^(unsigned|operands) == sdot
}

// atomics are the instructions of Armv8.1 that arm64asm does not know.
var atomics = map[uint32]string{0xb8e00000: "ldaddal", 0xb8e08000: "swpal", 0x88e0fc00: "casal"}

func atomic(w uint32) (string, bool) {
	const wide, operands = 1 << 30, 0x1f03ff
	name, ok := atomics[w&^(wide|operands)]
	size := "wx"[w/wide&1]
	return fmt.Sprintf("%s %c%d, %c%d, [x%d]", name, size, w>>16&31, size, w&31, w>>5&31), ok
}
