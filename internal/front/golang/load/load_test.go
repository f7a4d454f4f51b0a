package load

import (
	"go/ast"
	"go/types"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/cleat-go/cleat/internal/test/expect"
)

// tree writes files, each after a line "-- NAME", and returns their folder. It adds a
// go.mod, unless there is one.
func tree(t testing.TB, text string) string {
	dir := filepath.Join(t.TempDir(), "été 1")
	for _, part := range strings.Split("\n-- go.mod\nmodule m\ngo 1.26\n"+text, "\n-- ")[1:] {
		name, content, _ := strings.Cut(part, "\n")
		path := filepath.Join(dir, name)
		Check(t, os.MkdirAll(filepath.Dir(path), 0o777))
		Check(t, os.WriteFile(path, []byte(content+"\n"), 0o666))
	}
	return dir
}

// reachAll reaches what the kernels use, as the translator does, and returns the errors.
func reachAll(p *Program) string {
	var errs []string
	seen := map[types.Object]bool{}
	var reach func(types.Object)
	reach = func(obj types.Object) {
		if obj == nil || seen[obj] {
			return
		}
		seen[obj] = true
		for _, e := range p.Reach(obj) {
			errs = append(errs, p.Position(e.Pos).String()+": "+e.Msg)
		}
		if f, ok := obj.(*types.Func); ok && p.Func(f) != nil {
			for n := range ast.Preorder(p.Func(f)) {
				name, _ := n.(*ast.Ident)
				reach(p.Info.Uses[name])
			}
		}
	}
	kernels, _ := p.Marked()
	for _, k := range kernels {
		reach(p.Info.Defs[k.Name])
	}
	return strings.Join(errs, "\n")
}

func TestStandardLibrary(t *testing.T) {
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
