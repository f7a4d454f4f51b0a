package clc_test

import (
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/front/clc"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

func TestWhatStaysACall(t *testing.T) {
	work := strings.Repeat("x = x * x + 1;", 200)
	for _, c := range []struct {
		why, attribute, body, kernel string
		calls                        int
		called                       bool
	}{
		{why: "a small kernel", body: work, calls: 50},
		{why: "a large kernel", body: work, calls: 500, called: true},
		{why: "a tiny function", body: "x++;", calls: 500, kernel: "x = g(x);"},
		{why: "noinline", attribute: "noinline", calls: 1, called: true},
		{why: "always_inline", attribute: "always_inline", body: work, calls: 250},
		{why: "a barrier", attribute: "noinline", body: "barrier(0);", calls: 1},
		{why: "an atomic", attribute: "noinline", body: "atomic_inc(p);", calls: 1},
		{why: "an atomic elsewhere", attribute: "noinline", kernel: "atomic_inc(&((volatile global int *)p)[1]);", body: "*p = 1;", calls: 1, called: true},
		{why: "a volatile access to other memory", attribute: "noinline", kernel: "*q = 1;", body: "*p = 1;", calls: 1, called: true},
		{why: "a fence", attribute: "noinline", kernel: "local int t; t = 1; mem_fence(0);", body: "*p = 1;", calls: 1},
		{why: "a volatile access to the same", attribute: "noinline", kernel: "*(volatile global int *)p = 1;", body: "*p = 1;", calls: 1},
	} {
		source := "__attribute__((" + c.attribute + ")) int f(global int *p, int x) {" + c.body + " return x; }" +
			"int h(int x) {" + work + " return x; } int g(int x) {" + strings.Repeat("x = h(x);", 500) + " return x; }" +
			"kernel void k(global int *p, volatile global int *q) { int x = *p;" + c.kernel + strings.Repeat("x = f(p, x);", c.calls) + "*p = x; }"
		p := Must(clc.Compile("k.cl", source, clc.Options{}))
		called := false
		for _, f := range Must(p.Lower(p.Kernels[0], clc.LowerOptions{})).Funcs() {
			Check(t, f.Verify())
			called = called || f.Name == "f"
		}
		if called != c.called {
			t.Errorf("%s: f is called: %v, want %v", c.why, called, c.called)
		}
	}
}
