package turns_test

import (
	"testing"

	"github.com/cleat-go/cleat/internal/device/cpu/turns"
	"github.com/cleat-go/cleat/internal/front/clc"
	"github.com/cleat-go/cleat/internal/ir"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

func lower(t *testing.T, body string) *ir.Func {
	var options clc.Options
	Check(t, options.SetVersion("CL2.0"))
	program := Must(clc.Compile("k.cl", source(body), options))
	return Must(program.Lower(program.Kernels[0], clc.LowerOptions{}))
}

// These need nobody's help, so they keep their code and their speed.
func TestWhatIsLeftAlone(t *testing.T) {
	for _, body := range []string{
		"int old; do old = *m; while (atomic_cmpxchg(m, old, as_int(as_float(old) + 1)) != old);",
		"int old; do old = atomic_add(m + l, 0); while (atomic_cmpxchg(m + l, old, old * 3) != old);",
		"int old = m[l], was; do { was = old; old = atomic_cmpxchg(m + l, was, was * 3); } while (was != old);",
		"union { int i; float f; } a, b; do { a.i = m[g]; b.f = a.f + 1; } while (atomic_cmpxchg(m + g, a.i, b.i) != a.i);",
		"global atomic_float *a = (global atomic_float *)m; float e = atomic_load(a); while (!atomic_compare_exchange_weak(a, &e, e + 1)) {}",
		"for (int i = 0; i < n; i++) out[i] = atomic_fetch_add((global atomic_float *)m + i, 0.5f);",
		"LOCAL(int); atomic_fetch_max((local atomic_float *)t, l); SYNC; atomic_fetch_sub((global atomic_float *)m, t[0]);",
		"for (int i; (i = atomic_inc(m)) < n;) out[i] = i;",
		"for (int i = atomic_add(m, 4); i < n; i = atomic_add(m, 4)) out[i] = i;",
		"for (;;) { uint i = atomic_inc(m); if (i >= n) break; out[i] = i; }",
		"for (int i = 0; i < n; i++) if (atomic_inc(m) < 5) out[i] = 1;",
		"for (volatile int i = 0; i < n; i++) atomic_inc(m + i);",
		"while (!*m) out[id]++;",
		"LOCAL(int); atomic_inc(t + out[id]); SYNC; atomic_add(m + l, t[l]);",
	} {
		f := lower(t, body)
		if g, waiting := turns.Arrange(f, false); g != f || waiting != nil {
			t.Errorf("%s became\n%v", body, g.Listing())
		}
	}
}

func TestWaitsAreFound(t *testing.T) {
	for name, body := range waits {
		for _, checking := range []bool{false, true} {
			g, waiting := turns.Arrange(lower(t, body), checking)
			if err := g.Verify(); err != nil || waiting == nil {
				t.Errorf("%s: got %v and %v", name, waiting, err)
			}
		}
	}
}
