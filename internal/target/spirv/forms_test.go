package spirv_test

import (
	"bytes"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/front/clc/lib"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/target/spirv"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

// argumentLists returns lists of which some suit each built-in function, with
// numbers of the given type where it has the choice.
func argumentLists(t *types.Type) [][]*types.Type {
	shared := func(t *types.Type) *types.Type { return types.PointerTo(t.In(lang.Global)) }
	n, p, local := types.Scalar(types.Int), shared(t), types.PointerTo(t.In(lang.Local))
	unsigned, ints := types.Vec(t.Lane().Unsigned(), t.Lanes()), shared(types.Vec(types.Int, t.Lanes()))
	lanes, halves := shared(types.Scalar(t.Lane())), shared(types.Scalar(types.Half))
	event, at := types.Scalar(types.Event), types.Vec(types.Int, 4)
	volume, layers := types.ImageOf(lang.Image3D, lang.ReadWrite), types.ImageOf(lang.Image2DArray, lang.ReadOnly)
	return [][]*types.Type{
		{}, {t}, {t, t}, {t, t, t}, {t, n}, {t, unsigned}, {t, t, unsigned}, {t, p}, {t, ints}, {t, t, ints},
		{n, lanes}, {n, halves}, {t, n, lanes}, {t, n, halves},
		{p}, {p, t}, {p, t, t}, {p, p, t}, {p, p, t, n, n}, {local, p, n, event}, {local, p, n, n, event},
		{n, types.PointerTo(event)}, {types.PointerTo(types.Scalar(types.Char).In(lang.Constant)), t},
		{types.Vec(types.Char, 4), types.Vec(types.UChar, 4), n}, {volume}, {layers}, {volume, at}, {volume, at, n},
		{types.Vec(types.UInt, 4)}, {types.Vec(types.UInt, 4), n}, {lanes}, {lanes, t},
	}
}

// callOf returns a call of f, or "" if no list of arguments suits it.
func callOf(f *lib.Func, lists [][]*types.Type) string {
	for _, list := range lists {
		if c, err := f.Resolve(list); err != nil || c.Ambiguous {
			continue
		}
		var args []string
		for _, t := range list {
			switch {
			case t.Kind == types.Image:
				args = append(args, "an_"+t.Shape.String())
			case t.Kind == types.Event:
				args = append(args, "0")
			default:
				args = append(args, fmt.Sprintf("(%v)0", t))
			}
		}
		return fmt.Sprintf("%s(%s);\n", f.Name, strings.Join(args, ", "))
	}
	return ""
}

func TestEveryBuiltInFunctionHasAForm(t *testing.T) {
	var calls strings.Builder
	var funcs []*lib.Func
	for op := range lib.NumOps {
		funcs = append(funcs, op.Funcs()...)
	}
	for _, f := range funcs {
		before := calls.Len()
		for _, k := range []types.Kind{types.Int, types.UInt, types.Float, f.BlockElem()} {
			for _, lanes := range []int{f.Lanes, 4} {
				calls.WriteString(callOf(f, argumentLists(types.Vec(k, lanes))))
			}
		}
		if calls.Len() == before {
			t.Errorf("argumentLists has nothing for %s", f.Name)
		}
	}
	text := "kernel void k(read_write image3d_t an_image3d_t, image2d_array_t an_image2d_array_t) {\n" + calls.String() + "}"
	module, err := spirv.Compile(&lang.Source{Name: "k.cl", Text: []byte(text)}, &lang.Options{Standard: "CL3.0"})
	if err != nil {
		t.Fatalf("%+v", err)
	}
	validator := exec.Command(testenv.Tool(t, "spirv-val"), "-")
	validator.Stdin = bytes.NewReader(module)
	if out, err := validator.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
