// Package x86text disassembles the code that package x86 generates. It stands
// apart so that the library does not link a decoder's tables.
package x86text

import (
	"bytes"
	"fmt"
	"strings"

	"golang.org/x/arch/x86/x86asm"
)

// Decode returns the instruction at an offset of code, in Intel's syntax, and
// its length. Jumps and constants are given by their offsets in code.
func Decode(code []byte, offset int) (text string, size int, err error) {
	src := code[offset:]
	if bytes.HasPrefix(src, []byte{0xc5, 0xf8, 0x77}) { // x86asm takes the next byte for an operand
		return "vzeroupper", 3, nil
	}
	if text, size, ok := decodeShift(src, offset); ok {
		return text, size, nil
	}
	inst, err := x86asm.Decode(src, 64)
	if err != nil || inst.Op == 0 {
		return "", 0, fmt.Errorf("no instruction at %#x: % x", offset, src[:min(len(src), 15)])
	}
	return format(inst, offset), inst.Len, nil
}

func format(inst x86asm.Inst, offset int) string {
	end := offset + inst.Len
	for i, arg := range inst.Args {
		switch a := arg.(type) {
		case x86asm.Rel:
			return fmt.Sprintf("%s %#x", strings.Fields(x86asm.IntelSyntax(inst, 0, nil))[0], end+int(a))
		case x86asm.Mem:
			// After a VEX or EVEX prefix, x86asm leaves RIP out; without one, the sign.
			a.Disp = int64(int32(a.Disp))
			if a.Base == x86asm.RIP || a.Base == 0 && a.Scale == 0 {
				a = x86asm.Mem{Disp: a.Disp + int64(end)}
			}
			inst.Args[i] = a
		}
	}
	text := x86asm.IntelSyntax(inst, 0, nil)
	if strings.HasPrefix(text, "vpmovm2") { // x86asm takes its source for a write mask
		text, _, _ = strings.Cut(text, " {")
		return text + ", " + strings.ToLower(inst.Args[1].String())
	}
	return text
}

// decodeShift decodes BMI2's shifts, which x86asm lacks, by way of a mov with
// the same operands.
func decodeShift(src []byte, offset int) (text string, size int, ok bool) {
	const head = 4 // the prefix and the opcode
	if len(src) <= head || src[0] != 0xc4 || src[2]&4 != 0 {
		return "", 0, false
	}
	name := map[[3]byte]string{
		{2, 1, 0xf7}: "shlx", {2, 2, 0xf7}: "sarx", {2, 3, 0xf7}: "shrx", {3, 3, 0xf0}: "rorx",
	}[[3]byte{src[1] & 31, src[2] & 3, src[3]}]
	if name == "" {
		return "", 0, false
	}
	w := src[2] >> 7
	inst, err := x86asm.Decode(append([]byte{0x40 | w<<3 | ^src[1]>>5, 0x8b}, src[head:min(len(src), 15)]...), 64)
	size = head + inst.Len - 2
	last := strings.TrimPrefix(x86asm.IntelSyntax(x86asm.Inst{Op: x86asm.INC, Mode: 64,
		Args: x86asm.Args{[]x86asm.Reg{x86asm.EAX, x86asm.RAX}[w] + x86asm.Reg(^src[2]>>3&15)}}, 0, nil), "inc ")
	if name == "rorx" && size < len(src) {
		last = fmt.Sprintf("%#x", src[size])
		size++
	}
	_, operands, _ := strings.Cut(format(inst, offset+size-inst.Len), "mov ")
	return name + " " + operands + ", " + last, size, err == nil
}
