package arm64

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/arm64/arm64text"
	"github.com/cleat-go/cleat/internal/target/native/isel"
)

func decode(t *testing.T, code ...word) string {
	t.Helper()
	var lines []string
	for _, w := range code {
		text, _, err := arm64text.Decode(binary.LittleEndian.AppendUint32(nil, uint32(w)), 0)
		if err != nil {
			t.Error(err)
		}
		lines = append(lines, text)
	}
	return strings.Join(lines, "; ")
}

func TestOpcodes(t *testing.T) {
	// Each group has the operands 1, 2 and, if it takes three, 3.
	for operands, group := range map[string]map[word]string{
		"w1, w2, w3": {add: "add", sub: "sub", subs: "subs", and: "and", ands: "ands", orr: "orr", eor: "eor", and | inverted: "bic",
			orr | inverted: "orn", eor | inverted: "eon", mul: "mul", udiv: "udiv", sdiv: "sdiv", lslv: "lsl", lsrv: "lsr", asrv: "asr", rorv: "ror"},
		"x1, x2, x3":       {add | x64: "add", smulh: "smulh", umulh: "umulh"},
		"x1, w2, w3":       {smull: "smull", umull: "umull"},
		"w1, w2, w3, w0":   {madd: "madd", msub: "msub"},
		"w1, w2, w3, eq":   {csel: "csel", csinc: "csinc"},
		"x1, x2, w3, sxtw": {add | x64 | extended | signedIndex: "add"},
		"w1, w2":           {rbit: "rbit", clz: "clz"},
		"x1, w2":           {sxtw: "sxtw"},
		"s1, w2":           {scvtfFrom: "scvtf", ucvtfFrom: "ucvtf"},
		"x1, d2":           {fcvtzsTo | x64 | double: "fcvtzs", fcvtzuTo | x64 | double: "fcvtzu"},
		"w1, [x2]":         {ldaxr: "ldaxr", stlr: "stlr"},
		"w3, w1, [x2]":     {stlxr: "stlxr"},
		"v1.16b, v2.16b, v3.16b": {vand: "and", vbic: "bic", vorr: "orr", vorr | vbic: "orn", veor: "eor", vbsl: "bsl", vbit: "bit", vbif: "bif",
			vuzp1.lanes(1): "uzp1"},
		"v1.16b, v2.16b": {vnot: "mvn", vcnt: "cnt"},
		"v1.4s, v2.4s, v3.4s": {vadd: "add", vsub: "sub", vmul: "mul", vmla: "mla", vmls: "mls", vsmax: "smax", vsmin: "smin", vumax: "umax",
			vumin: "umin", vsshl: "sshl", vushl: "ushl", vcmeq: "cmeq", vcmtst: "cmtst", vcmgt: "cmgt", vcmge: "cmge", vcmhi: "cmhi", vcmhs: "cmhs",
			vuzp1: "uzp1", vuzp2: "uzp2", vzip1: "zip1", vzip2: "zip2", vfadd: "fadd", vfsub: "fsub", vfmul: "fmul", vfdiv: "fdiv", vfmla: "fmla",
			vfmls: "fmls", vfmaxnm: "fmaxnm", vfminnm: "fminnm", vfcmeq: "fcmeq", vfcmge: "fcmge", vfcmgt: "fcmgt", vfrsqrts: "frsqrts"},
		"v1.2d, v2.2d, v3.2d":   {vadd | double: "add", vfdiv | double: "fdiv", vzip2 | double: "zip2"},
		"v1.4s, v2.4s, v3.s[0]": {vfmulLane: "fmul", vfmlaLane: "fmla", vfmlsLane: "fmls"},
		"v1.2d, v2.2s, v3.2s":   {vsmull: "smull", vumull: "umull", vumlal: "umlal"},
		"v1.4s, v2.4s": {vneg: "neg", vabs: "abs", vclz: "clz", vrev64: "rev64", vfneg: "fneg", vfabs: "fabs", vfsqrt: "fsqrt", vfrintn: "frintn",
			vfrintm: "frintm", vfrintp: "frintp", vfrintz: "frintz", vfrsqrte: "frsqrte", vscvtf: "scvtf", vucvtf: "ucvtf", vfcvtzs: "fcvtzs", vfcvtzu: "fcvtzu"},
		"s1, v2.4s":         {vaddv: "addv", vumaxv: "umaxv", vuminv: "uminv"},
		"v1.2d, v2.4s":      {vuaddlp: "uaddlp", vfcvtl | double | upper: "fcvtl2", vsshll | upper | 32<<16: "sxtl2", vushll | upper | 32<<16: "uxtl2"},
		"v1.2s, v2.2d":      {vxtn: "xtn", vfcvtn | double: "fcvtn"},
		"v1.8h, v2.8h":      {vrev32: "rev32"},
		"v1.4s, v2.4s, #7":  {vshl.by(ir.I32, 7): "shl", vsshr.by(ir.I32, 7): "sshr", vushr.by(ir.I32, 7): "ushr", vsri.by(ir.I32, 7): "sri"},
		"v1.2d, v2.2d, #63": {vshl.by(ir.I64, 63): "shl", vushr.by(ir.I64, 63): "ushr"},
		"v1.4s, v2.s[2]":    {vdup.lane(4, 2): "dup"},
		"v1.2d, x2":         {dupGeneral.lane(8, 0): "dup"},
		"x1, v2.s[1]":       {smov.lane(4, 1): "smov"},
		"x1, v2.d[1]":       {(umov | upper).lane(8, 1): "mov"},
	} {
		for code, name := range group {
			third := when(strings.Contains(operands, "w3") || strings.Contains(operands, "x3") || strings.Contains(operands, "v3"), 3)
			if got, want := decode(t, code.regs(1, 2, third)), name+" "+operands; got != want {
				t.Errorf("%#08x is %q, want %q", code, got, want)
			}
		}
	}
}

func TestLogicConstants(t *testing.T) {
	for period := 2; period <= 64; period *= 2 {
		for ones := 1; ones < period; ones++ {
			var run uint64
			for at := 0; at < 64; at += period {
				run |= (1<<ones - 1) << at
			}
			for turn := range period {
				x := bits.RotateLeft64(run, turn)
				w, ok := logicConstant(eor, ir.I64, x)
				if got, want := decode(t, w.regs(1, 2, 0)), fmt.Sprintf("eor x1, x2, #%#x", x); !ok || got != want {
					t.Fatalf("got %q, want %q", got, want)
				}
			}
		}
	}
	for _, x := range []uint64{0, 5, 0xffffffff, 0x12345678, 0x00ff00fe} {
		if w, ok := logicConstant(and, ir.I32, x); ok {
			t.Errorf("%#x became %s", x, decode(t, w))
		}
	}
}

func TestSequences(t *testing.T) {
	whole := access(load|toVector, vectorBytes)
	for want, build := range map[string]func(*assembler){
		"ldr q3, [x4,#65520]":                    func(a *assembler) { a.transfer(whole, 3, 4, 65520) },
		"ldur q3, [x4,#-4]":                      func(a *assembler) { a.transfer(whole, 3, 4, -4) },
		"mov x16, #0x101; ldr q3, [x4,x16]":      func(a *assembler) { a.transfer(whole, 3, 4, 257) },
		"strh w3, [x1,#6]":                       func(a *assembler) { a.transfer(access(store, 2), 3, frame, 1<<20+6) },
		"ldp q5, q3, [x4,#-16]":                  func(a *assembler) { a.transfer(whole, 3, 4, 0); a.transfer(whole, 5, 4, -16) },
		"ldr q3, [x4,#1024]; ldr q5, [x4,#1040]": func(a *assembler) { a.transfer(whole, 3, 4, 1024); a.transfer(whole, 5, 4, 1040) },
		"mov x3, #0x0":                           func(a *assembler) { a.constant(3, 0) },
		"mov x3, #0xffffffffffffffff":            func(a *assembler) { a.constant(3, 1<<64-1) },
		"mov x3, #0x5; movk x3, #0x9, lsl #32":   func(a *assembler) { a.constant(3, 9<<32|5) },
	} {
		a := &assembler{tailStart: 1 << 20}
		if build(a); decode(t, a.code...) != want {
			t.Errorf("got %q, want %q", decode(t, a.code...), want)
		}
	}
}

func TestBranchesReachBeyondAMegabyte(t *testing.T) {
	blocks := isel.Layout[op]{
		{Code: []instr{{Op: op{form: formBranch, code: compareWithZero}}}, Succs: []int{1, 2}},
		{Code: slices.Repeat([]instr{{Op: op{code: dmb}}}, 1<<18)},
		{Code: []instr{{Op: op{code: dmbLoad}}}},
	}
	a := &assembler{pool: new(isel.Pool), blocks: blocks}
	if _, ok := a.assemble(); ok {
		t.Fatal("a short branch reached")
	}
	a = &assembler{pool: new(isel.Pool), blocks: blocks, far: true}
	_, ok := a.assemble()
	if got := decode(t, a.code[3:5]...); !ok || got != "cbz w0, 0x8; b 0x100008" || a.code[4+0x100008/4] != dmbLoad {
		t.Errorf("got %q, %v", got, ok)
	}
}
