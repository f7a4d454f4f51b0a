package conformance

import (
	"testing"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

const particleSource = `typedef float real;
	typedef struct { uchar kind; float3 at; real mass[2]; struct { short a, b; } tag; } Particle;
	typedef struct { char flag; char pad[3]; int count; } Settings;
	enum mode { SLOW, FAST = 10 };
	kernel void k(global Particle *p, Settings s, real scale, enum mode m) {
		p += get_global_id(0);
		p->at.z += p->kind * scale;
		p->mass[1] = s.flag + s.count + m + p->tag.b;
	}`

type tag struct{ A, B int16 }

type particle struct {
	Kind uint8
	_    [15]byte
	At   cleat.Float3
	Mass [2]float32
	Tag  tag
	_    [4]byte
}

type settings struct {
	Flag  int8
	Count int32
}

func TestStructs(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k, p := r.kernel(particleSource), []particle{{}, {Kind: 3, At: cleat.Float3{1, 2, 3}, Tag: tag{B: 1000}}}
		r.run(k, cleat.Grid(2), p, settings{1, 100}, 2, 10)
		Equal(r, []float32{p[1].At[2], p[1].Mass[1]}, 9, 1111)
		Check(r, k.RunArgs(r.ctx, cleat.Grid(1), cleat.ArgOf(p), cleat.ArgOf(settings{2, 200}), cleat.ArgOf(0), cleat.ArgOf(0)))
		Equal(r, p[0].Mass[1:], 202)
		if got := k.Params(); got[0].Size != 48 || got[2].Scalar != "float" {
			r.Errorf("the parameters are %+v", got)
		}

		type unpadded struct {
			Kind uint8
			At   cleat.Float3
		}
		type short struct {
			Kind uint8
			_    [15]byte
			At   [3]float32
			_    float32
			Mass [2]float32
			Tag  tag
		}
		type wrongInside struct {
			Kind uint8
			_    [15]byte
			At   cleat.Float3
			Mass [2]float32
			Tag  struct {
				A int16
				B uint16
			}
			_ [4]byte
		}
		run := func(p, s any) error { return k.Run(r.ctx, cleat.Grid(1), p, s, 1, 1) }
		Refused(r, run([]unpadded{{}}, settings{}), "parameter p", "Particle", "unpadded", "At is at offset 4", "at is at offset 16")
		Refused(r, run([]short{{}}, settings{}), "44 bytes", "48")
		Refused(r, run([]wrongInside{{}}, settings{}), "field Tag: field B is uint16", "b is short")
		Refused(r, run(make([]float32, 12), settings{}), "Particle", "[]float32")
		Refused(r, run(p, struct{ Flag, Count int32 }{}), "parameter s", "Flag is int32", "char")
		Refused(r, run(p, struct{ Flag int8 }{}), "no field for count")
		Refused(r, run(p, int64(0)), "Settings", "int64")
	})
}

func TestLargeStructByValue(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k := r.kernel(`struct table { int v[100]; }; kernel void k(global int *out, struct table t) { *out += t.v[99]; }`)
		out, table := []int32{0}, struct{ V [100]int32 }{[100]int32{99: 7}}
		r.run(k, cleat.Grid(1), out, table)
		Check(r, k.RunArgs(r.ctx, cleat.Grid(1), cleat.ArgOf(out), cleat.ArgOf(table)))
		Equal(r, out, 14)
	})
}

func TestTypesThatDependOnTheDevice(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		const kernel = "\nkernel void k(global T *out, T v) { *out = v; }"
		for _, prelude := range []string{
			"#ifdef __CLEAT__\ntypedef short T;\n#else\ntypedef int T;\n#endif",
			"#ifdef __CLEAT__\n#error only a driver compiles this\n#endif\ntypedef int T;",
		} {
			if out := []int32{0}; r.info.Kind != cleat.Builtin {
				r.run(r.kernel(prelude+kernel), cleat.Grid(1), out, int32(1<<20))
				Equal(r, out, 1<<20)
			}
		}
		k := r.kernel("#if defined(cl_khr_subgroups) || !defined(cl_khr_fp64)\ntypedef short T;\n#else\ntypedef int T;\n#endif" + kernel)
		want := "int"
		if r.info.Has("cl_khr_subgroups") || !r.info.Has("cl_khr_fp64") {
			want = "short"
		}
		Equal(r, []string{k.Params()[1].Scalar}, want)
	})
}
