package irtext_test

import (
	"testing"
	"unsafe"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/irtext"
	"github.com/cleat-go/cleat/internal/ir/opt"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

const oneRegion = "region 1: global argument \"a\"\nentry:\n"

func TestPromisesAreRead(t *testing.T) {
	text := oneRegion + `
		x:f32 = load.b32 1:region 4:i64 span.32.16.4
		y:i32 = load.b32 1:region 0:i64 sync.acquire.subgroup.li volatile atomic
		z:f32 = math.pown.fast x y
		w:i64 = load.b64 1:region 0:i64`
	v := irtext.Named(irtext.Read(t, text), text)
	Equal(t, []ir.Span{v["x"].Span(), v["w"].Span()}, ir.Span{Align: 32, Width: 16, At: 4}, ir.Span{Align: 1})
	Equal(t, []int64{v["x"].Align(), v["y"].Align(), v["w"].Align()}, 4, 4, 1)
	Equal(t, []ir.Sync{v["y"].Sync()}, ir.Sync{Order: ir.Acquire, Scope: ir.SubGroup, Covers: ir.LocalMemory | ir.ImageMemory})
	Equal(t, []ir.Math{v["z"].Math()}, ir.Math{Function: ir.Pown, Accuracy: ir.Fast})

	if strongest := (ir.Sync{Order: ir.SeqCst, Scope: ir.AllDevices, Covers: ir.AllMemories}); strongest.Promise() != 0 {
		t.Error("a fence that says nothing is not the strongest")
	}
	if size := unsafe.Sizeof(ir.Promise(0)); size != 1 {
		t.Errorf("a promise takes %d bytes of each value", size)
	}
}

func TestImpossiblePromisesAreRefused(t *testing.T) {
	for line, why := range map[string]string{
		"x:i32 = load.b32 1:region 0:i64 sync.release.device.g volatile atomic": "impossible",
		"store.b32 1:region 0:i64 0:i32 sync.acqrel.device.g volatile atomic":   "impossible",
		"x:i64 = load.b64 1:region 0:i64 span.16.16.12":                         "impossible",
		"x:i32 = add 1:i32 2:i32 span.4":                                        "impossible",
		"x:i32 = load.b32 1:region 0:i64 sync.acquire.device.g":                 "no promise",
		"fence span.4":                   "no promise",
		"x:f32 = math.pow.precise 1:f32": "wrong types",
		"x:f32 = math.sin.precise 1:f64": "wrong types",
	} {
		Refused(t, Second(irtext.Parse(oneRegion+line)), why)
	}
}

func TestMergedStorePromisesWhatBothDid(t *testing.T) {
	f := irtext.Read(t, oneRegion+`
		i:i64 = arg.0
		c:bool = ne i 3:i64
		check i i c
		if c yes no
	yes:
		store.b32 1:region i 1:i32 span.16.16.0
		jump end
	no:
		store.b32 1:region i 2:i32 span.2
		jump end
	end:`)
	new(opt.Config).Run(f, opt.Early...)
	var spans []ir.Span
	for v := range f.Values() {
		if v.Op == ir.OpStore {
			spans = append(spans, v.Span())
		}
	}
	Equal(t, spans, ir.Span{Align: 2})
}
