package load

import (
	"fmt"
	"go/ast"
	"go/types"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/cleat-go/cleat/internal/test/expect"
)

// In each case, $ stands for a variable of the case's own, and ends the names of its helpers.
var changeCases = []struct {
	changed     bool
	value, code string // code is a function's body, and then declarations after a line break
}{
	{false, "[4]int{}", "_ = $[0] + len($); for i, x := range $ { _, _ = i, x }; c := $; c[0] = 1"},
	{false, "[4]int{}", "s := $[1:]; s = s[1:]; p := &s[0]; _ = *p; copy(make([]int, 4), s); _ = append([]int{}, s...)"},
	{false, "[]int{1}", "fmt.Println($, &$); _ = slices.Max($) + slices.IndexFunc($, func(int) bool { return true })"},
	{false, "[]int{1}", "c := slices.Clone($); c[0] = 1; for range slices.Values($) {}"},
	{false, "[]int{1}", "a := [1]int($); a[0] = 1; _ = $ == nil; $ := []int{1}; $[0] = 2"},
	{false, "[]int{1}", "w := struct{ s []int; n int }{s: $}; w.n++; p := &w; p.n++; rows := [][]int{$}; rows[0] = nil"},
	{false, "[2][2]int{}", "_ = row$(0)[1]\nfunc row$(i int) []int { return $[i][:] }"},
	{false, "[]int{1}", "_ = same$($)[0]; same$([]int{1})[0] = 1\nfunc same$(s []int) []int { return s }"},
	{false, "[]int{1}", "_ = sum$($)\nfunc sum$(s []int) int { if len(s) == 0 { return 0 }; return s[0] + sum$(s[1:]) }"},
	{false, "[]int{1}", "_ = flip$(1)\nfunc flip$[T ~int](x T) T { w := struct{ s []int; n T }{$, x}; return ^w.n }"},
	{false, "[]int{1}", "_ = pass$(1, nil)\nfunc pass$[T ~int | ~uint8](x T, f func(T) T) T { w := struct{ s []int; n T }{$, x}; return f(w.n) }"},
	{true, "[]int{1}", "give$($, nil)\nfunc give$[T ~int | ~[]int](x T, f func(T)) { f(x) }"},
	{false, "point{}", "$.get(); $.copySet(); _ = struct{ $ int }{$: 1}.$"},
	{false, "[]int{1}", "_ = alias$[0]\nvar alias$ = $[:1]"},
	{false, "[4]int{}", "k := NewBindings(); k.Run($, $[0], Options{$: 1})"},
	{false, "map[int]int{}", "x, ok := $[1]; _, _ = x, ok"},
	{false, "cyclic{}", "_ = $"},
	{true, "1", "$ = 2"},
	{true, "1", "($)++"},
	{true, "1", "for $ = range 3 {}"},
	{true, "1", "c := make(chan int); select { case $ = <-c: }"},
	{true, "1", "fmt.Sscan(\"2\", &$)"},
	{true, "point{}", "fmt.Fprint(&$)"},
	{true, "func() {}", "$ = nil"},
	{true, "[4]int{}", "\nfunc init() { for i := range $ { $[i] = i } }"},
	{true, "[4]int{}", "\nvar _ = func() int { $[0]--; return 0 }()"},
	{true, "[4]int{}", "copy($[:], []int{1})"},
	{true, "[4]int{}", "p := &$; p[1] = 1"},
	{true, "[4]int{}", "*(*int)(unsafe.Pointer(&$)) = 1"},
	{true, "[4]int{}", "k := NewBindings(); k.Run($[:])"},
	{true, "[4]int{}", "s := $[:Missing]; s[0] = 1"},
	{true, "[]int{1}", "clear($)"},
	{true, "[]int{1}", "_ = append($[:0], 1)"},
	{true, "[]int{1}", "slices.Sort($)"},
	{true, "[]int{1}", "(*[1]int)($)[0] = 1"},
	{true, "[]int{1}", "var s []int; set := func() { s[0] = 1 }; s = $; set()"},
	{true, "[]int{1}", "var s []int; p := &s; *p = $; s[0] = 1"},
	{true, "[]int{1}", "var w struct{ s [1][]int }; w.s[0] = $; v := w; v.s[0][0] = 1"},
	{true, "[]int{1}", "for _, s := range [][]int{$} { s[0] = 1 }"},
	{true, "[]int{1}", "for _, w := range []*struct{ s []int }{{$}} { w.s[0] = 1 }"},
	{true, "[]int{1}", "var i any = $; i.([]int)[0] = 1"},
	{true, "[]int{1}", "switch s := any($).(type) { case []int: s[0] = 1 }"},
	{true, "[]int{1}", "make(chan []int) <- $"},
	{true, "[]int{1}", "func(s []int) { s[0] = 1 }($)"},
	{true, "[]int{1}", "func() []int { return $ }()[0] = 1"},
	{true, "[]int{1}", "set$(nil, $)\nfunc set$(s ...[]int) { s[1][0] = 1 }"},
	{true, "[]int{1}", "_, s := get$(); s[0] = 1\nfunc get$() (n int, s []int) { s = $; return }"},
	{true, "[]int{1}", "f := get$; f()[0] = 1\nfunc get$() []int { return $ }"},
	{true, "[]int{1}", "_ = a$($); a$($)[0] = 1\nfunc a$(s []int) []int { return b$(s) }; func b$(s []int) []int { return s }"},
	{true, "[]int{1}", "var i interface{ get$() []int } = point{}; i.get$()[0] = 1\nfunc (point) get$() []int { return $ }"},
	{true, "[]int{1}", "alias$[0] = 1\nvar alias$ = $[:1]"},
	{true, "[][]int{{1}}", "c := slices.Clone($); c[0][0] = 1"},
	{true, "[1][]int{{1}}", "c := $; c[0][0] = 1"},
	{true, "[]*point{{}}", "for _, p := range $ { p.x = 1 }"},
	{true, "point{}", "$.set()"},
	{true, "point{}", "f := $.set; f()"},
	{true, "point{}", "(*point).set(&$)"},
	{true, "struct{ point }{}", "$.set()"},
	{true, "struct{ *point }{}", "c := $; c.x = 1"},
	{true, "map[int]int{}", "delete($, 1)"},
}

func TestChanged(t *testing.T) {
	kernel, host := "package k\n//cleat:kernel\nfunc K() {", ""
	for i, c := range changeCases {
		body, decls, _ := strings.Cut(c.code, "\n")
		name := fmt.Sprint("v", i)
		kernel += "_ = " + name + ";"
		host += strings.ReplaceAll("var $ = "+c.value+"; func use$() { "+body+" }; "+decls+"\n", "$", name)
	}
	p := Must(Load(t.Context(), filepath.Join(tree(t, "\n-- k.go\n"+kernel+`}
-- host.go
package k
import ("fmt"; "slices"; "unsafe")
type cyclic struct{ c [1]cyclic }
type point struct{ x int }
func (p *point) get() int { return p.x }
func (p *point) Write([]byte) (int, error) { p.x++; return 0, nil }
func (p *point) set() { p.x = 1 }
func (p point) copySet() { p.x = 1 }
`+host), "k.go")))
	for i, c := range changeCases {
		pos := p.Changed(p.Package.Scope().Lookup(fmt.Sprint("v", i)).(*types.Var))
		if pos.IsValid() != c.changed || c.changed && !p.Own(pos) {
			t.Errorf("%s with %s: changed at %q", c.code, c.value, p.Position(pos))
		}
	}
}

func TestChangedFromElsewhere(t *testing.T) {
	p := Must(Load(t.Context(), filepath.Join(tree(t, `
-- k.go
package k
import (_ "embed"; "image/color"; "os")
var Set, Read, Dotted, tested, tagged [2]int
//go:embed go.mod
var embedded string
var a, b = func() ([]int, []int) { s := []int{1}; return s, s }()
//cleat:kernel
func K() { _, _, _, _, _, _, _, _, _, _ = Set, Read, Dotted, tested, tagged, embedded, a, color.White, color.Black, os.Args }
-- k_test.go
package k
func init() { tested[0] = 1 }
-- tagged.go
//go:build other

package k
func init() { tagged[0] = 1 }
-- cmd/a.go
package main
import (other "m"; "image/color")
func main() { other.Set[0] = other.Read[0]; color.White.Y = 0 }
-- cmd/b.go
package main
import . "m"
func init() { Dotted[0]++ }`), "k.go")))
	var got []string
	kernels, _ := p.Marked()
	for n := range ast.Preorder(kernels[0]) {
		name, _ := n.(*ast.Ident)
		if v, ok := p.Info.Uses[name].(*types.Var); ok {
			got = append(got, v.Name()+" "+p.Position(p.Changed(v)).File)
		}
	}
	Equal(t, got, "Set cmd/a.go", "Read ", "Dotted cmd/b.go", "tested ", "tagged tagged.go", "embedded k.go", "a k.go", "White cmd/a.go", "Black ", "Args os/proc.go")
}

func TestTablesOfTheStandardLibrary(t *testing.T) {
	p := Must(Load(t.Context(), filepath.Join(tree(t, `
-- k.go
package k
import ("encoding/binary"; "fmt"; "image"; "image/color"; "math"; "math/bits"; "math/cmplx"; "math/rand/v2"; "slices"; "sort"; "strings"; "sync/atomic"; "unicode"; "unicode/utf8")
//cleat:kernel
func K(b []byte, x []float64, n *atomic.Int32) {
	r, _ := utf8.DecodeRune(b)
	_ = unicode.IsLetter(r) && unicode.IsGraphic(unicode.ToUpper(r)) && unicode.Is(unicode.Greek, r) && unicode.IsSpace(unicode.SimpleFold(r))
	x[0] = math.Gamma(x[1]) + math.Pow10(bits.Len8(b[0])+bits.TrailingZeros32(binary.LittleEndian.Uint32(b))) + math.J0(math.Tan(x[0])) + cmplx.Abs(1i)
	color.Black.RGBA()
	color.RGBToYCbCr(1, 2, bits.Reverse8(3))
	rand.NewPCG(1, 2).Uint64()
	slices.Sort(x)
	n.Add(int32(sort.SearchFloat64s(x, 1) + strings.Count("a", "b") + image.Pt(1, 2).X))
	fmt.Println()
}`), "k.go")))
	Equal(t, []string{reachAll(p)}, "")
	tables := 0
	for _, obj := range p.Info.Uses {
		v, ok := obj.(*types.Var)
		if !ok || v.Kind() != types.PackageVar {
			continue
		}
		switch v.Pkg().Path() {
		case "unicode", "unicode/utf8", "math", "math/bits", "encoding/binary", "image/color":
			tables++
			if pos := p.Changed(v); pos.IsValid() {
				t.Errorf("%v is changed at %v", v, p.Position(pos))
			}
		}
	}
	if tables < 20 {
		t.Errorf("only %d uses of tables", tables)
	}
}
