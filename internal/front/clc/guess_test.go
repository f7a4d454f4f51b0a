package clc_test

import (
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/front/clc"
)

// wantLog checks that a build prints some text, or nothing if that is "".
func wantLog(t *testing.T, flags, text, want string) {
	t.Helper()
	var o clc.Options
	_ = o.Parse(flags) // as the built-in device does
	got := logOf(text, o)
	if !strings.Contains(got, want) || want == "" && got != "" || strings.HasPrefix(want, "warning") && strings.Contains(got, "error:") {
		t.Errorf("%s %s\ngot %q, want %q", flags, text, got, want)
	}
}

// clang refuses each of these expressions.
func TestWhatClangRefusesPassesOnlyIfNoValueChanges(t *testing.T) {
	const harmless, lossy, typed, floating = "warning: ", "could change its value", "depends on the types", "in float or in double"
	for want, expressions := range map[string]string{
		harmless: `clamp(f, 0, 1); clamp(b, 0, 300); clamp(u, 0, 7); min(n, 5); max(b, i); max(f, 0); max(f, -3); max(f, b); max(d, i); min(i, l);
			pow(f, 2.0); fmax(f, 0.1); mad24(u, 3, 1); select(f, 0, i); select(0.0f, 1.0f, i4); vstore_half(0, 0, h); max(f, i > 0);
			f4 * 2.0; 0.5 * f4; f4 < (double)INFINITY; b4 + 255; b4 /= 2; i4 + 1u; i4 * -1L; i ? f4 : 1.0`,
		"use 'fabs'": `abs(f); abs(-300.25f); abs(d); abs(2.0f)`,
		lossy: `max(i, u); min(n, i); min(n, -1); max(f, i); max(f, 16777217); max(f, -16777217); max(d, ULONG_MAX); clamp(i, 0.0f, 1.0f); abs_diff(f, f);
			mul24(l, l); mad24(u, 3, -1); select(f, 0, f); isnan(l); vstore_half(i, 0, h);
			b4 / 300; b4 * -1; b4 += 256; 300 > b4; i4 / u; i4 & 0x80000000; i4 + l; f4 * 0.1; f4 * d; f4 * 1e39; i ? b4 : 256`,
		"suffix 'f'": `f4 <= 0.1`,
		typed: `add_sat(b, 10); sub_sat(b, 10); mad_sat(b, b, 1); add_sat(u, 1); mul_hi(u, 3); mad_hi(b, 2, 1); rotate(b, 1); rotate(u, 5);
			clz(f); popcount(d); any(u); all(n); bitselect(f, f, 0x80000000); nextafter(f, 1.0); nan(1);
			read_imagef(image, CLK_FILTER_NEAREST, i)`,
		floating:      `sqrt(2); sqrt(i); pow(2, 10); fabs(b); ldexp(1, i); pown(2, 3); dot(i, i)`,
		"'c ? b : a'": `select(f4, f4, i); select(i4, i4, i > 0); select(b4, b4, 1)`,
		"no matching": `shuffle(f4, 1u)`,
	} {
		for e := range strings.SplitSeq(expressions, ";") {
			text := `void g(uchar b, int i, uint u, long l, size_t n, float f, double d, uchar4 b4, int4 i4, float4 f4,
				global half *h, image2d_t image) { ` + e + "; }"
			wantLog(t, "", text, want)
			if want != harmless {
				wantLog(t, "-w", text, "error: ")
			}
		}
	}
}

func TestOverloadsOfABuiltInFunction(t *testing.T) {
	const own = "#define OWN __attribute__((overloadable))\n"
	for text, want := range map[string]string{
		"OWN char abs(double); _Static_assert(sizeof(abs(1.0f)) == 1 && sizeof(abs(1)) == 4);":                               "",
		"OWN char sqrt(long); _Static_assert(sizeof(sqrt(1L)) == 1 && sizeof(sqrt(1.0)) == 8);":                              "",
		"OWN char fmax(int, int); _Static_assert(sizeof(fmax(1.0f, 2.0f)) == 4 && sizeof(fmax('a', true)) == 1);":            "",
		"OWN char sqrt(long); OWN short sqrt(ulong); constant int n = sizeof(sqrt(1));":                                      "error: call to 'sqrt' is ambiguous",
		"OWN char atomic_inc(volatile global int *); void f(global int *p) { char c[sizeof(atomic_inc(p)) == 1 ? 1 : -1]; }": "",
	} {
		wantLog(t, "", own+text, want)
	}
}
