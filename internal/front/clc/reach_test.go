package clc_test

import (
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/front/clc"
)

func TestWhatAKernelReachesIsRefusedAtItsPlace(t *testing.T) {
	declarations := readFile(t, "testdata/run/unreachable.h")
	declarations = "#line 100\n" + declarations + "\n#line 1\n"
	for body, want := range map[string]string{
		"*p = missing(1);":                                     "k.cl:2:6: error: function 'missing' is declared but never defined",
		"if (*p) missing(1);":                                  "k.cl:2:9: error: function 'missing'",
		"*p = pick(*p, 1);":                                    "error: function 'missing'",
		"*p = pick(1, 1) + pick(2, 1);":                        "error: function 'missing'",
		"for (int i = 0; i < *p; i++) if (i == 9) missing(i);": "k.cl:2:42: error: function 'missing'",
		"goto in; if (0) { in: missing(1); }":                  "k.cl:2:23: error: function 'missing'",
		"switch (*p) { case 0: return; case 1: missing(1); }":  "k.cl:2:39: error: function 'missing'",
		"*p = gcd(*p, p[1]);":                                  "error: recursion is not allowed in OpenCL C: gcd calls gcd",
		"*p = gcd(4, 2);":                                      "error: recursion",
		"*p = elsewhere;":                                      "k.cl:2:6: error: variable 'elsewhere' is declared but never defined",
		"*p = rows[*p];":                                       "k.cl:2:6: error: variable 'rows'",
		"*p = *indirect;":                                      "k.cl:2:7: error: variable 'elsewhere'",
		"*p = **twice[*p];":                                    "k.cl:2:8: error: variable 'elsewhere'",
		"constant int *a[] = {&elsewhere, 0};":                 "error: variable 'elsewhere'",
		"*p = lane();":                                         "error: inline assembly is not supported",
	} {
		text := declarations + "kernel void fine(void) {} kernel void k(global int *p) {\n" + body + "}"
		wantLog(t, "", text, want)
		if n := strings.Count(logOf(text, clc.Options{}), "error:"); n != 1 {
			t.Errorf("%s gave %d errors", body, n)
		}
	}
}
