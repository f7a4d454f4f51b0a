package pp

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/front/clc/source"
)

var headers = map[string]string{
	"src/near.h": "near", "inc/near.h": "far", "inc/once.h": "#pragma once\nonce __FILE__",
	"inc/sub/a.h": `#include "../sub/b.h"`, "inc/sub/b.h": "b",
}

// preprocess returns the tokens with a space between them, then the messages.
func preprocess(text string) string {
	log := &source.Log{Set: &source.Set{}}
	p := New(log, Config{IncludeDirs: []string{"inc"}, ReadFile: func(path string) ([]byte, error) {
		if text, ok := headers[path]; ok {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	}})
	var out []string
	log.Run(func() {
		p.Start("src/k.cl", strings.ReplaceAll(text, "¶", "\n"))
		for t := p.Next(); t.Kind != EOF; t = p.Next() {
			out = append(out, t.Text())
		}
	})
	for _, d := range log.Diagnostics {
		if d.Severity != "note" {
			out = append(out, "<"+d.Message+">")
		}
	}
	return strings.Join(out, " ")
}

func TestPreprocess(t *testing.T) {
	for text, want := range map[string]string{ // ¶ stands for a newline
		"a+++b<<=c...1e+5.x ->*":        "a ++ + b <<= c ... 1e+5.x -> *",
		"<: :> <% %> ??( a\\¶b /\\¶/ c": "[ ] { } [ ab",
		`"a//b" '"' /* x¶y */ z`:        `"a//b" '"' z`,

		"#define a a b¶#define b a¶a b":                               "a a a b",
		"#define f(x) x*g¶#define g(x) f(x)¶f(2)(9)":                  "2 * 9 * g",
		"#define f(x) x¶f f¶(f)(1) f(f(2))":                           "f f ( 1 ) 2",
		"#define f(x) <x>¶#define L (¶#define id(x) x¶id(f L 1) ) f(": "< 1 > <unterminated use of macro 'f'>",
		"#define E¶#define f() 1¶#define id(x) x¶f E() id(f E())":     "f ( ) 1",
		"#define f(x,y) y x¶f((a,b),[c)":                              "[ c ( a , b )",
		"#define f(x) x¶f(a¶#if 0¶b¶#endif¶c)":                        "a c",

		`#define s(x) #x¶s( a  +b "c\n" '"' ) s()`:                    `"a +b \"c\\n\" '\"'" ""`,
		"#define s(x) #x¶#define xs(x) s(x)¶#define N 4¶s(N) xs(a N)": `"N" "a 4"`,
		"#define c(a,b,d) a##b##d¶c(x,,z) c(,,) c(,1,2) c(<,<,=)":     "xz 12 <<=",
		"#define c(a,b) q a##b¶#define xy 1¶#define x 2¶c(x,y) c(,y)": "q 1 q y",
		"#define c(a,b) a##b¶c(+,/)":                                  "+ / <pasting formed '+/', an invalid preprocessing token>",
		"#define h # ## #¶h":                                          "##",

		"#define v(f,...) f(0,##__VA_ARGS__)¶v(a) v(b,1,2)": "a ( 0 ) b ( 0 , 1 , 2 )",
		"#define v(r...) #r¶v(1, 2)":                        `"1, 2"`,
		"#define v(a,...) a __VA_OPT__((+a)) z¶v(1) v(1,2)": "1 z 1 ( + 1 ) z",

		"#if -1 < 0u¶a¶#elif 'a' == 97 && (1 ? 2 : 1/0) && -7/2 == -3¶b¶#else¶c¶#endif": "b",
		"#define D defined(D)¶#if D && !defined X && !X && 1 << 40¶a¶#endif":            "a",
		"#if 0¶don't¶#if 1¶#else¶#bad¶#endif¶/*¶#endif */¶ # else¶a¶#endif":             "a",
		"#if 1¶a¶#elif 1/0¶b¶#else¶c¶#endif¶#":                                          "a",
		"#define A¶#undef A¶#ifndef A¶a¶#endif¶#else":                                   "a <#else without #if>",
		"#define A 1¶#define A  1¶#define A 2¶#error it's  over":                        "<'A' macro redefined> <it's  over>",

		`#include "near.h"¶#include <near.h>¶#include "sub\a.h"`:                "near far b",
		"#define H <once.h>¶#include H¶#include H¶__FILE__":                     `once "inc/once.h" "src/k.cl"`,
		`#if __has_include("near.h") && !__has_include(<no.h>)¶a¶#endif`:        "a",
		`#define L __LINE__¶¶L¶#line 50 "x.c"¶L __FILE__¶# 7¶L`:                 `3 50 "x.c" 7`,
		`__COUNTER__ __COUNTER__ _Pragma("OPENCL FP_CONTRACT OFF")`:             "0 1 OPENCL FP_CONTRACT OFF",
		`#define A 1¶#pragma push_macro("A")¶#undef A¶#pragma pop_macro("A")¶A`: "1",
	} {
		if got := preprocess(text); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}
