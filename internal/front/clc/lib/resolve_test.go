package lib

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/lang"
)

// parseType reads a name such as float4, global:int or image2d_t.
func parseType(name string) *types.Type {
	for s := lang.Private; s <= lang.Generic; s++ {
		if elem, ok := strings.CutPrefix(name, s.String()+":"); ok {
			return types.PointerTo(types.Builtin(elem).In(s))
		}
	}
	if name == "image2d_t" {
		return types.ImageOf(lang.Image2D, lang.ReadOnly)
	}
	return types.Builtin(name)
}

func TestResolve(t *testing.T) {
	for call, want := range map[string]string{
		"sqrt float4":                          "float4",
		"sqrt half":                            "half",
		"sqrt int":                             "float, ambiguous",
		"fmax float int":                       "float",
		"pow float double":                     "double, ambiguous",
		"max int uint":                         "uint, ambiguous",
		"max int float":                        "float, ambiguous",
		"min char char":                        "char",
		"min uchar int":                        "int, ambiguous",
		"atomic_add global:long int":           "long",
		"clamp float4 int double":              "float4",
		"min float4 int4":                      "",
		"min float4 float2":                    "",
		"min int":                              "",
		"abs short3":                           "ushort3",
		"abs float4":                           "",
		"upsample int2 uint2":                  "long2",
		"upsample short int":                   "int",
		"select float4 float4 int":             "float4, ambiguous",
		"shuffle int4 uint":                    "",
		"nan ushort2":                          "half2",
		"nan uint":                             "float",
		"isnan double":                         "int",
		"isnan half8":                          "short8",
		"ldexp double2 int":                    "double2",
		"select float float bool":              "float",
		"select float4 float4 long4":           "",
		"dot float8 float8":                    "",
		"cross float2 float2":                  "",
		"shuffle char2 uchar16":                "char16",
		"shuffle char3 uchar4":                 "",
		"native_sin double2":                   "",
		"convert_uchar4_sat_rte float4":        "uchar4",
		"convert_int4 float2":                  "",
		"vload4 int constant:uchar":            "uchar4",
		"vload4 int global:float4":             "",
		"vstore2 int2 int constant:int":        "",
		"vloada_half3 int local:half":          "float3",
		"sincos float2 private:float2":         "float2",
		"sincos float2 private:double2":        "",
		"atomic_add global:uint int":           "uint",
		"atomic_add global:float float":        "",
		"to_local generic:int":                 "local int *",
		"read_imageui image2d_t int float2":    "uint4",
		"read_imagef image2d_t sampler_t int4": "",
		"write_imagef image2d_t int2 float4":   "",
		"get_image_depth image2d_t":            "",
		"get_image_width int":                  "",
		"printf constant:char float4 bool":     "int",
		"printf constant:char image2d_t":       "",
		"printf":                               "",
	} {
		words := strings.Fields(call)
		var args []*types.Type
		for _, w := range words[1:] {
			args = append(args, parseType(w))
		}
		got := ""
		if c, err := Lookup(words[0]).Resolve(args); err == nil {
			if got = c.Result.String(); c.Ambiguous {
				got += ", ambiguous"
			}
		}
		if got != want {
			t.Errorf("%s gives %q, want %q", call, got, want)
		}
	}
}

func TestNamesThatAreNotBuiltIn(t *testing.T) {
	for _, name := range strings.Fields(`convert_ convert_float_sat convert_int5 convert_int04 convert_int1 convert_bool
		convert_void convert_int_rte_sat convert_event_t convert_int99999999999999999999 vload vload1 vloada4 vload4_rte vload_half_rtz
		vstore4_rtz vstore_half7 _half 4 native_tanh`) {
		if Lookup(name) != nil {
			t.Errorf("%s is built in", name)
		}
	}
}

// randomTypes returns argument types that mostly have one kind and length, so
// that many calls resolve.
func randomTypes(r *rand.Rand) []*types.Type {
	kind := func() types.Kind { return types.Char + types.Kind(r.IntN(11)) }
	k, n := kind(), []int{1, 1, 2, 3, 4, 4, 8, 16}[r.IntN(8)]
	args := make([]*types.Type, r.IntN(7))
	for i := range args {
		same := types.Vec(k, n)
		args[i] = []*types.Type{
			same, same, same, types.Scalar(kind()), types.Scalar(types.Int), types.Scalar(types.Bool), types.Vec(kind(), n),
			types.PointerTo(same), types.PointerTo(types.Scalar(k)), types.PointerTo(types.Vec(types.Int, n)),
			types.PointerTo(types.Scalar(types.Event)), types.Scalar(types.Sampler), types.Scalar(types.Event),
			types.ImageOf(lang.ImageShape(r.IntN(8)), lang.ImageAccess(r.IntN(3))),
		}[r.IntN(14)]
	}
	return args
}

// layout returns the IR types of a value.
func layout(t *types.Type) []ir.Type {
	switch t.Kind {
	case types.Void:
		return nil
	case types.Pointer:
		return []ir.Type{ir.Reg, ir.I64}
	case types.Image:
		return []ir.Type{ir.Reg}
	case types.Event:
		return []ir.Type{ir.I64}
	}
	return slices.Repeat([]ir.Type{Types[t.Lane()]}, t.Lanes())
}

func TestEveryCallThatResolvesGivesValidIR(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	lists := make([][]*types.Type, 1500)
	for i := range lists {
		lists[i] = randomTypes(r)
	}
	var funcs []*Func
	for _, name := range strings.Fields("convert_half3_rtn convert_ulong_sat vload8 vload_half vstore2 vstorea_half3_rtz") {
		funcs = append(funcs, Lookup(name))
	}
	for _, f := range slices.AppendSeq(funcs, maps.Values(functions().named)) {
		name := f.Name
		for _, list := range lists {
			call, err := f.Resolve(list)
			if err != nil {
				continue
			}
			b := ir.NewBuilder(ir.NewFunc(name))
			args := make([]Value, len(list))
			for i, p := range call.Params {
				for _, typ := range layout(p) {
					args[i] = append(args[i], b.Emit(ir.OpArg, typ, uint64(b.Func.NumValues())))
				}
			}
			result := call.Emit(&Env{B: b}, args)
			if !slices.EqualFunc(result, layout(call.Result), func(v *ir.Value, typ ir.Type) bool { return v.Type == typ }) {
				t.Fatalf("%s%v gives %v, which is no %v", name, list, result, call.Result)
			}
			for _, v := range result {
				b.Emit(ir.OpKeep, ir.Void, 0, v)
			}
			b.Func.Finish()
			if err := b.Func.Verify(); err != nil {
				t.Fatalf("%v: %v", list, err)
			}
		}
	}
}

func TestNamesGiveIdentities(t *testing.T) {
	for name, want := range map[string]Identity{
		"convert_uchar4_sat_rte":            {Op: Conversion, Elem: types.UChar, Lanes: 4, Saturate: true, Rounding: ToEven},
		"convert_half_rtn":                  {Op: Conversion, Elem: types.Half, Lanes: 1, Rounding: Downward},
		"vstorea_half16_rtp":                {Op: VstoreaHalf, Lanes: 16, Rounding: Upward},
		"sin":                               {Op: Sin, Lanes: 1},
		"native_sin":                        {Op: Sin, Lanes: 1, Accuracy: NativeAccuracy},
		"half_recip":                        {Op: Recip, Lanes: 1, Accuracy: HalfAccuracy},
		"sub_group_scan_exclusive_max":      {Op: GroupMax, Lanes: 1, Scope: SubGroup, Scan: Exclusive},
		"work_group_reduce_add":             {Op: GroupAdd, Lanes: 1, Scope: WorkGroup},
		"get_num_sub_groups":                {Op: NumSubGroups, Lanes: 1, Scope: SubGroup},
		"atom_add":                          {Op: AtomicAdd, Lanes: 1},
		"atomic_fetch_add":                  {Op: AtomicAdd, Lanes: 1, Ordered: true},
		"atomic_flag_test_and_set_explicit": {Op: AtomicFlagTestAndSet, Lanes: 1, Ordered: true, Explicit: true},
		"to_local":                          {Op: ToSpace, Lanes: 1, Space: lang.Local},
		"write_imageui":                     {Op: WriteImage, Elem: types.UInt, Lanes: 1},
	} {
		if got := Lookup(name).Identity; got != want {
			t.Errorf("%s is %+v, want %+v", name, got, want)
		}
	}
}

func TestEachOpHasARowAndItsOwnNames(t *testing.T) {
	for op := Op(1); op < NumOps; op++ {
		if table[op].emitter == nil || len(op.Funcs()) == 0 {
			t.Fatalf("operation %d has no row; run go generate", op)
		}
		for _, f := range op.Funcs() {
			if got := Lookup(f.Name); got == nil || *got != *f {
				t.Errorf("%s is %+v, want %+v", f.Name, got, f)
			}
		}
	}
}
