package spv

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Line returns the line of the disassembly that holds an instruction.
func Line(index int) int { return index + headerWords + 1 }

// Disassemble returns the module in the syntax of Khronos's assembler, with a
// line for each instruction and numbers for IDs.
func (b *Binary) Disassemble() (string, error) {
	var out strings.Builder
	fmt.Fprintf(&out, "; SPIR-V\n; Version: %d.%d\n; Generator: %d; %d\n; Bound: %d\n; Schema: 0\n",
		b.Version/100, b.Version%100/10, b.Generator>>16, b.Generator&0xffff, b.Bound)
	err := b.Walk(func(i int, operands []Operand) error {
		in, result := &b.Instructions[i], ""
		if in.Result != 0 {
			result = fmt.Sprintf("%%%d = ", in.Result)
		}
		name := in.Op.String()
		if !in.Op.Known() {
			name = fmt.Sprintf("!%#08x", uint32(len(in.Args)+1)<<16|uint32(in.Op))
		}
		fmt.Fprintf(&out, "%11s%s", result, name)
		if in.Type != 0 {
			fmt.Fprintf(&out, " %%%d", in.Type)
		}
		for _, o := range operands {
			out.WriteString(" " + o.String())
		}
		out.WriteByte('\n')
		return nil
	})
	if err != nil {
		return "", err
	}
	return out.String(), nil
}

// String returns the operand in the assembler's syntax. A control character in
// a string, which has no escape there, is shown as Go would write it.
func (o Operand) String() string {
	switch w := o.Words[0]; {
	case o.Kind.IsID():
		return "%" + strconv.FormatUint(uint64(w), 10)
	case o.Kind == KindLiteralString:
		s, _ := CutString(o.Words)
		return strconv.Quote(s)
	case o.Kind == KindLiteralContextDependentNumber:
		return o.number.format(o.Words)
	case o.name != "":
		return strings.TrimPrefix(o.name, map[Kind]string{KindLiteralSpecConstantOpInteger: "Op"}[o.Kind])
	case w != 0:
		return strings.Join(o.Kind.Names(w), "|")
	default:
		return o.Kind.Name(w)
	}
}

func (n numeric) format(words []uint32) string {
	if len(words) > 2 {
		text := "0x"
		for _, w := range slices.Backward(words) {
			text += fmt.Sprintf("%08x", w)
			if len(text) > 1024 {
				return text + "..."
			}
		}
		return text
	}
	bits := Bits(words)
	switch {
	case n.float && n.bits == 16:
		return hexFloat(bits, 5, 10)
	case n.float && n.bits == 32:
		return floatText(float64(math.Float32frombits(words[0])), 32, hexFloat(bits, 8, 23))
	case n.float && n.bits == 64:
		return floatText(math.Float64frombits(bits), 64, hexFloat(bits, 11, 52))
	case n.signed && len(words) == 1:
		return strconv.Itoa(int(int32(bits)))
	case n.signed:
		return strconv.FormatInt(int64(bits), 10)
	}
	return strconv.FormatUint(bits, 10)
}

// Bits returns the low 64 bits of a literal number.
func Bits(words []uint32) uint64 {
	if len(words) > 1 {
		return uint64(words[1])<<32 | uint64(words[0])
	}
	return uint64(words[0])
}

// floatText is decimal, except where the assembler would not read that back.
func floatText(f float64, size int, hex string) string {
	if math.IsNaN(f) || math.IsInf(f, 0) || f != 0 && math.Abs(f) < 0x1p-126 {
		return hex
	}
	return strconv.FormatFloat(f, 'g', -1, size)
}

// hexFloat writes an infinity or a NaN with the exponent after the largest.
func hexFloat(bits uint64, exponentBits, fractionBits int) string {
	sign := [...]string{"", "-"}[bits>>(exponentBits+fractionBits)&1]
	bias, exponent := 1<<(exponentBits-1)-1, int(bits>>fractionBits)&(1<<exponentBits-1)
	fraction := bits & (1<<fractionBits - 1)
	if exponent == 0 {
		return sign + strconv.FormatFloat(math.Ldexp(float64(fraction), 1-bias-fractionBits), 'x', -1, 64)
	}
	digits := strings.TrimRight(fmt.Sprintf(".%016x", fraction<<(64-fractionBits)), "0")
	return fmt.Sprintf("%s0x1%sp%+d", sign, strings.TrimSuffix(digits, "."), exponent-bias)
}
