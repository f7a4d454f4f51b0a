package opt_test

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/irtext"
	"github.com/cleat-go/cleat/internal/ir/opt"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

var lengthen = opt.Pass{Name: "lengthen", Run: func(f *ir.Func, c *opt.Config) bool { return opt.Lengthen(opt.Walks(f), 8).Run(f, c) }}

// TestPasses runs one pass on each case of testdata/passes.txt, which says how they are written.
func TestPasses(t *testing.T) {
	passes := slices.Concat([]opt.Pass{opt.Tidy, opt.Limbs, opt.Spread(4, false), lengthen}, opt.Early, opt.Late)
	cases, tested := strings.Split(string(Must(os.ReadFile("testdata/passes.txt"))), "\n=== "), map[string]bool{}
	head := cases[0] + "\n"
	for _, c := range cases[1:] {
		title, text, _ := strings.Cut(c, "\n")
		before, after, _ := strings.Cut(text, "\n---")
		name, _, _ := strings.Cut(title, ":")
		tested[name] = true
		t.Run(title, func(t *testing.T) {
			config := opt.Config{Aliased: strings.Contains(title, "(aliased)"), Lenient: strings.Contains(title, "(lenient)"), After: irtext.Verify}
			if name == "relay" {
				opt.LowerRelays(t)
			}
			f := irtext.Read(t, head+before)
			config.Run(f, passes[slices.IndexFunc(passes, func(p opt.Pass) bool { return p.Name == name })])
			irtext.Want(t, f, head+cmp.Or(after, before))
		})
	}
	for _, p := range passes {
		if !tested[p.Name] {
			t.Errorf("the pass %s has no case", p.Name)
		}
	}
}
