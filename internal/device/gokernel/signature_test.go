package gokernel

import (
	"testing"

	"github.com/cleat-go/cleat/internal/lang"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

func TestVariableName(t *testing.T) {
	for c, want := range map[string]string{"": "", "g_x": "x", "g_x_2": "x_2", "x2_10": "x2", "x_2_10": "x_2", "g_10": "g", "_U0003C0_10": "π"} {
		Equal(t, []string{VariableName(c)}, want)
	}
}

func TestParamsRefusesOtherText(t *testing.T) {
	number := lang.Scalar(lang.Long)
	slice := lang.Param{Name: "g_x", Type: &lang.Type{Kind: lang.Pointer, Elem: number}}
	length, fault := lang.Param{Name: "len_x", Type: number}, lang.Param{Name: lang.GoNoFaultParam, Type: number}
	Equal(t, []string{Must(Params([]lang.Param{slice, length, fault}))[0].Type.String()}, "[]int64")
	for _, params := range [][]lang.Param{nil, {slice}, {slice, length}, {slice, fault}, {length, fault}} {
		Refused(t, Second(Params(params)), "cleat gen")
	}
}
