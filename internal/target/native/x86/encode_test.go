package x86

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/target/native/x86/x86text"
)

// registerName names register n of a size, as in a row's text.
func registerName(size byte, n int, level Level) string {
	switch wide := int(level - AVX2); size {
	case 'F':
		return []string{"ymm", "zmm"}[wide] + strconv.Itoa(n)
	case 'H':
		return []string{"xmm", "ymm"}[wide] + strconv.Itoa(n)
	case 'X':
		return "xmm" + strconv.Itoa(n)
	case 'K':
		return "k" + strconv.Itoa(n)
	}
	i := strings.IndexByte("QDWB", size)
	if n >= 8 {
		return fmt.Sprint("r", n, []string{"", "d", "w", "b"}[i])
	}
	return strings.Fields([]string{"rax rcx rdx rbx rsp rbp rsi rdi", "eax ecx edx ebx esp ebp esi edi",
		"ax cx dx bx sp bp si di", "al cl dl bl spl bpl sil dil"}[i])[n]
}

// An example is an instruction with random operands, and its text.
type example struct {
	*rand.Rand
	level Level
	fields
}

func (x *example) register(size byte) (int, string) {
	count := 16
	if size == 'K' {
		count = 8
	} else if strings.IndexByte("FHX", size) >= 0 && x.level == AVX512 {
		count = 32
	}
	n := x.IntN(count)
	return n, registerName(size, n, x.level)
}

// address picks a memory operand. The size of its index is Q but for a gather.
func (x *example) address(indexSize byte) string {
	base, baseName := x.register('Q')
	index, indexName := x.register(indexSize)
	disps := []int32{0, 4, 64, 127, 128, -4, -128, -129, 1 << 20, -1 << 30}
	x.rm = operand{kind: memory, base: base, index: index, scale: 1 << x.IntN(4), disp: disps[x.IntN(len(disps))]}
	if x.rm.scale > 1 {
		indexName = fmt.Sprint(x.rm.scale, "*", indexName)
	}
	text := baseName + "+" + indexName
	switch choice := x.IntN(5); {
	case indexSize != 'Q':
	case choice == 0:
		x.rm = operand{kind: pooled, index: -1, disp: 0x1000}
		return "[pool]"
	case choice == 1 || index == rsp:
		x.rm.index, text = -1, baseName
	case choice == 2:
		x.rm.kind, x.rm.base, text = scaled, 0, indexName
	}
	if x.rm.disp != 0 {
		text += fmt.Sprintf("%+#x", x.rm.disp)
	}
	return "[" + text + "]"
}

// operand fills the field that a word of a row names, and returns its text.
func (x *example) operand(word string) (text string) {
	var n int
	switch field, size := word[0], word[len(word)-1]; {
	case field == 'a', field == 'm' && x.IntN(2) == 0:
		return x.address('Q')
	case field == 'g':
		return x.address(size)
	case field == 'k':
		x.mask = 1 + x.IntN(7)
		return fmt.Sprintf("{k%d}", x.mask)
	case field == 'r':
		x.reg, text = x.register(size)
	case field == 'v':
		x.vvvv, text = x.register(size)
	case field == 'i':
		n, text = x.register(size)
		x.imm = int64(n) << 4
	default:
		n, text = x.register(size)
		x.rm = register(n)
	}
	return text
}

// factor matches an index and its scale, which the decoder writes in either order.
var factor = regexp.MustCompile(`(\w+)\*(\d)\b`)

// decoration is what the decoder's text has and the expected text has not.
var decoration = regexp.MustCompile(`(\w+ )?ptr |,`)

func (x *example) check(r row, text string) error {
	x.fields = fields{reg: r.code.digit(), imm: 0x2a}
	want := strings.Fields(text)
	for i := strings.Count(text, "lock ") + 1; i < len(want); i++ {
		want[i] = x.operand(want[i])
	}
	if r.code&imm8 != 0 && !strings.Contains(text, " i") {
		want = append(want, "0x2a")
	}
	e := encoder{evex: x.level == AVX512}
	e.put(r.code, x.fields)
	got, size, err := x86text.Decode(append(e.code, make([]byte, 16)...), 0)
	got = strings.Replace(decoration.ReplaceAllString(got, ""), fmt.Sprintf("[%#x]", 0x1000+size), "[pool]", 1)
	got = strings.ReplaceAll(factor.ReplaceAllString(got, "$2*$1"), "1*", "")
	if err != nil || size != len(e.code) || got != strings.Join(want, " ") {
		return fmt.Errorf("%s: % x is %q (%d bytes, %v), want %q", x.level.Name(), e.code, got, size, err, strings.Join(want, " "))
	}
	if x.rm.kind == pooled && (len(e.fixups) != 1 || e.fixups[0].end != size || e.code[e.fixups[0].at+1] != 0x10) {
		return fmt.Errorf("% x has the fixups %v", e.code, e.fixups)
	}
	return nil
}

func TestOpcodesDecode(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, r := range append(allRows(t), maskedRows...) {
		texts := strings.Split(r.text, "|")
		for i, level := range []Level{AVX2, AVX512} {
			x, text := example{Rand: random, level: level}, strings.TrimSpace(texts[min(i, len(texts)-1)])
			for n := 0; n < 200 && text != ""; n++ {
				if err := x.check(r, text); err != nil {
					t.Error(err)
					break
				}
			}
		}
	}
}

// TestEveryOpcodeHasARow looks for each name of an instruction or a table of
// them among the rows.
func TestEveryOpcodeHasARow(t *testing.T) {
	identifiers := func(name string, visit func(ast.Node) bool) {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		ast.Inspect(file, visit)
	}
	used := map[string]bool{"avx512Only": true, "roundings": true, "predicates": true} // these hold no opcode
	identifiers("opcodes_test.go", func(n ast.Node) bool {
		if id, ok := n.(*ast.Ident); ok {
			used[id.Name] = true
		}
		return true
	})
	inside, seen := false, 0
	identifiers("opcodes.go", func(n ast.Node) bool {
		switch spec := n.(type) {
		case *ast.TypeSpec:
			inside = inside && spec.Name.Name != "cc"
		case *ast.ValueSpec:
			inside = inside || spec.Names[0].Name == "vmovups"
			for _, id := range spec.Names {
				if seen += int(bit(inside)); inside && !used[id.Name] {
					t.Errorf("%s has no row in opcodes_test.go", id.Name)
				}
			}
		}
		return true
	})
	if seen == 0 {
		t.Error("no opcode was found")
	}
}

func decodeAll(t *testing.T, code []byte) (lines []string) {
	t.Helper()
	for at := 0; at < len(code); {
		text, size, err := x86text.Decode(code, at)
		if err != nil {
			t.Fatal(err)
		}
		lines, at = append(lines, text), at+size
	}
	return lines
}

func TestImmediatesJumpsAndPadding(t *testing.T) {
	var e encoder
	e.withImm(add|wide, register(9), 127)
	e.withImm(sub, register(1), 128)
	land := e.shortJump(lessOrEqual)
	e.withImm(cmp|wide, inFrame(8), -128)
	land()
	e.withImm(and|wide, register(15), -129)
	const want = "add r9, 0x7f; sub ecx, 0x80; jle 0x11; cmp qword ptr [rbx+0x8], -0x80; and r15, -0x81"
	if got := strings.Join(decodeAll(t, e.code), "; "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	for used := 1; used <= 32; used++ {
		e := encoder{code: make([]byte, used)}
		if e.align(32); len(e.code) != 32 {
			t.Errorf("%d bytes were padded to %d", used, len(e.code))
		}
		for _, text := range decodeAll(t, e.code[used:]) {
			if !strings.Contains(text, "nop") {
				t.Errorf("the padding has %s", text)
			}
		}
	}
}
