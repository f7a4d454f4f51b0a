// Package printf carries a kernel's printf calls to the host.
//
// A call appends a record to the kernel's Output region with an atomic addition
// and plain stores, so engines need know nothing of it. After the launch,
// [Write] formats the records.
//
// The buffer is made of 64-bit little-endian words. The first counts the bytes
// that calls have asked for, and the records follow. A record is its length in
// words, the address of the format, and the arguments. An argument is the number
// of its components and a word for each: an extended integer, a double or an
// address. A length of zero stands for the first record that did not fit.
package printf

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/launch"
	"github.com/cleat-go/cleat/internal/lang"
)

// BufferSize is the size in bytes that OpenCL asks of the Output region.
const BufferSize = 1 << 20

const wordSize = 8

// Emit builds a call. Each argument is its components, as I64 or F64 values.
// The result is an I32: 0, or -1 if the buffer was full.
func Emit(b *ir.Builder, format ir.Pointer, args [][]*ir.Value) *ir.Value {
	words := []*ir.Value{nil, b.Address(format)}
	for _, a := range args {
		words = append(append(words, b.Int(ir.I64, int64(len(a)))), a...)
	}
	words[0] = b.Int(ir.I64, int64(len(words)))
	size := int64(wordSize * len(words))

	buffer := b.Base(output(b.Func))
	length := b.Emit(ir.OpRegionLen, ir.I64, 0, buffer.Region)
	record := b.Advance(b.Index(buffer, b.Atomic(ir.AtomicAdd, buffer, b.Int(ir.I64, size)), 1), wordSize)
	fits := b.Op(ir.OpLeU, b.Advance(record, size).Offset, length)
	b.IfElse(fits, func() {
		for i, w := range words {
			b.Store(ir.B64, b.Advance(record, int64(wordSize*i)), w, 0)
		}
	}, func() {
		b.If(b.Op(ir.OpLtU, record.Offset, length), func() { b.Store(ir.B64, record, b.Int(ir.I64, 0), 0) })
	})
	return b.Select(fits, b.Int(ir.I32, 0), b.Int(ir.I32, -1))
}

// output returns f's Output region, which it adds if need be.
func output(f *ir.Func) int {
	if i := slices.IndexFunc(f.Regions, func(r ir.Region) bool { return r.Origin == ir.Output }); i >= 0 {
		return i
	}
	return f.AddRegion(ir.Region{Name: "printf buffer", Space: lang.Global, Origin: ir.Output, ElemSize: 1})
}

// Write formats the records in buffer, and ends with a line that says so if
// some did not fit. It finds strings in the launch's regions. A kernel can
// write anything to the buffer, so nothing in it is trusted.
func Write(w io.Writer, buffer []byte, regions []launch.Memory) error {
	asked, records := binary.LittleEndian.Uint64(buffer), buffer[wordSize:]
	if asked == 0 {
		return nil
	}
	words := make([]uint64, min(asked, uint64(len(records)))/wordSize)
	for i := range words {
		words[i] = binary.LittleEndian.Uint64(records[wordSize*i:])
	}
	p := printer{bufio.NewWriter(w), regions}
	for len(words) > 0 && words[0] >= 2 && words[0] <= uint64(len(words)) {
		p.print(p.text(words[1]), words[2:words[0]])
		words = words[words[0]:]
	}
	if asked > uint64(len(records)) {
		p.put(fmt.Sprintf("\nprintf: output was lost: the launch needed a buffer of %d bytes and has %d\n", asked+wordSize, len(buffer)))
	}
	return p.out.Flush()
}

type printer struct {
	out     *bufio.Writer
	regions []launch.Memory
}

// put leaves an error for Flush to report.
func (p *printer) put(s string) { _, _ = p.out.WriteString(s) }

// text returns the string at an address. It ends with its region at the latest.
func (p *printer) text(address uint64) string {
	region, offset := address>>ir.AddressShift, address&(1<<ir.AddressShift-1)
	if region >= uint64(len(p.regions)) || offset >= uint64(len(p.regions[region].Data)) {
		return "(null)"
	}
	text, _, _ := bytes.Cut(p.regions[region].Data[offset:], []byte{0})
	return string(text)
}
