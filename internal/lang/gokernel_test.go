package lang

import (
	"math"
	"strings"
	"testing"
	"unsafe"
)

func TestGoNamesSurviveC(t *testing.T) {
	seen := map[string]string{}
	for _, name := range []string{"x", "_", "Größe", "π2", "变量", "𝛼", "_U", "_U0000E4", "ä", "a__Ub", "U_", "äb", "_Uä"} {
		escaped := EscapeGoName(name)
		if back, ok := GoName(GoParamPrefix+escaped, GoParamPrefix); !ok || back != name || !isIdentifier(escaped) {
			t.Errorf("%s becomes %s, and then %s", name, escaped, back)
		}
		if other, taken := seen[escaped]; taken {
			t.Errorf("%s and %s are both %s", name, other, escaped)
		}
		seen[escaped] = name
	}
	for _, foreign := range []string{"x", "g_a_U", "g_a_Uxyz"} {
		if name, ok := GoName(foreign, GoParamPrefix); ok || name != foreign {
			t.Errorf("%s is taken for Go's %s", foreign, name)
		}
	}
}

func TestGoSitesSpeakAsGoDoes(t *testing.T) {
	s, three, five, negative, zero := make([]int, 3, 4), 3, 5, -1, 0
	for key, c := range map[string]struct {
		a, b   int64
		panics func()
	}{
		"index":  {3, 3, func() { _ = s[three] }},
		"cap":    {5, 4, func() { _ = s[:five] }},
		"len":    {5, 3, func() { _ = "abc"[:five] }},
		"low":    {5, 3, func() { _ = s[five:three] }},
		"cap3":   {5, 4, func() { _ = s[:1:five] }},
		"high3":  {5, 3, func() { _ = s[:five:three] }},
		"low3":   {5, 3, func() { _ = s[five:three:4] }},
		"array":  {3, 5, func() { _ = [5]int(s) }},
		"make":   {-1, 0, func() { _ = make([]int, negative) }},
		"divide": {0, 0, func() { _ = five / zero }},
		"shift":  {0, 0, func() { _ = five << negative }},
	} {
		func() {
			defer func() {
				want := strings.TrimPrefix(recover().(error).Error(), "runtime error: ")
				if got := GoSite("a.go:1\n"+key).Fault("K", [3]int{}, c.a, c.b).Detail; got != want {
					t.Errorf("%s gives %q, and Go %q", key, got, want)
				}
			}()
			c.panics()
		}()
	}
}

func TestGoFaultRecord(t *testing.T) {
	var r GoFaultRecord
	if size := unsafe.Sizeof(r); size != 1024 || r.Fault() != nil {
		t.Fatalf("an empty record has %d bytes, and the fault %v", size, r.Fault())
	}
	for text, want := range map[string]string{
		"K\nC:/a b/k.go:7\nuindex":              "C:/a b/k.go:7: kernel K: panic: work-item [1 2 3]: index out of range [18446744073709551615] with length 9223372036854775807",
		"K\nlib/x.go:7\npanic\nk.go:2\ntwo\n$A": "lib/x.go:7: kernel K: panic: work-item [1 2 3]: two\n$A (called from k.go:2)",
		"K\ncut sho":                            "kernel K: panic: work-item [1 2 3]",
	} {
		r = GoFaultRecord{Claimed: 1, A: -1, B: math.MaxInt64, Item: [3]int64{1, 2, 3}}
		copy(r.Text[:], text)
		if got := r.Fault().Error(); got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}
