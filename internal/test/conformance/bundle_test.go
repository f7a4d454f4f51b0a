package conformance

import (
	"errors"
	"strconv"
	"testing"
	"testing/fstest"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/store/bundled"
	. "github.com/cleat-go/cleat/internal/test/expect"
	"github.com/cleat-go/cleat/internal/tool/aot"
)

const bundledText = `#include "point.h"
kernel void k(global point *p, int n) { p->weight = BASE + n; }`

type bundledPoint struct {
	Tag    int32
	Weight float32
}

// heldProgram has a source and SPIR-V, built with BASE as 100.
func heldProgram(t *testing.T) *bundled.Program {
	files := fstest.MapFS{"point.h": {Data: []byte("typedef struct { int tag; float weight; } point;")}}
	options := bundled.Options{Defines: []lang.Define{{Name: "BASE", Value: "100"}}}
	p, _, err := aot.Prepare(t.Context(), files, "k.cl", []byte(bundledText), nil, options)
	Check(t, err)
	p.SPIRV, _, err = aot.SPIRV(p)
	Check(t, err)
	return p
}

func (r *rig) compileHeld(p *bundled.Program, options ...cleat.BuildOption) (*cleat.Program, error) {
	return r.dev.Compile(r.Context(), cleat.Bytes("k.cleat", Must(p.Bytes())), options...)
}

// wantEntry checks which entry is taken, what it computes, and that its
// arguments are checked.
func (r *rig) wantEntry(p *bundled.Program, entry string, base float32, options ...cleat.BuildOption) {
	r.Helper()
	prog, err := r.compileHeld(p, options...)
	Check(r, err)
	k, points := Must(prog.Kernel("k")), make([]bundledPoint, 1)
	r.run(k, cleat.Grid(1), points, 5)
	if prog.Entry() != entry || points[0].Weight != base+5 {
		r.Errorf("entry %q gives %v, want %q and %v", prog.Entry(), points[0].Weight, entry, base+5)
	}
	Refused(r, k.Run(r.Context(), cleat.Grid(1), make([]struct{ A, B float32 }, 1), 5), "parameter p")
}

func TestBundleFallsBack(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		p := heldProgram(t)
		p.Binaries = []bundled.Binary{
			{Section: "gfx600", Kind: bundled.AMD, Target: "gfx600", Code: []byte("for another GPU")},
			{Section: "old", Kind: bundled.Driver, Platform: r.info.Platform, Target: r.info.Name, Version: "0", Code: []byte("for another driver")},
		}
		r.wantEntry(p, "spirv", 100)
		r.wantEntry(p, "spirv", 100, cleat.Define("BASE", 100))
		r.wantEntry(p, "source", 200, cleat.Define("BASE", 200))
		_, err := r.compileHeld(p, cleat.Define("BASE", "missing"))
		if e, ok := errors.AsType[*cleat.BuildError](err); !ok || e.Diagnostics[0].Pos.File != "k.cl" || e.Diagnostics[0].Pos.Line != 2 {
			r.Errorf("got %+v", err)
		}
		p.SPIRV = p.SPIRV[:40]
		r.wantEntry(p, "source", 100)
		p.Source = nil
		Refused(r, Second(r.compileHeld(p)), "module is truncated")
		Refused(r, Second(r.compileHeld(p, cleat.Define("BASE", 200))), "other options", "no source")
		p.SPIRV, p.Binaries = nil, p.Binaries[:1]
		Refused(r, Second(r.compileHeld(p)), "nothing for", "gfx600")
	})
}

func TestBundleBinary(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		p := heldProgram(t)
		binary, _, err := aot.Driver(r.Context(), p, strconv.Itoa(r.info.Index))
		if r.info.Kind == cleat.Builtin {
			Refused(r, err, "takes no binary")
			p.Binaries = []bundled.Binary{{
				Section: "forged", Kind: bundled.Driver, Platform: r.info.Platform, Target: r.info.Name, Version: r.info.DriverVersion, Code: []byte{0xcc},
			}}
			r.wantEntry(p, "spirv", 100)
			return
		}
		Check(r, err)
		p.Binaries = []bundled.Binary{binary}
		r.wantEntry(p, binary.Section, 100, cleat.LenientBounds())
		r.wantEntry(p, "source", 100, cleat.FastMath())
		r.wantEntry(&bundled.Program{Binaries: p.Binaries}, binary.Section, 100)
		// The driver refuses this one, and the next is tried.
		p.Binaries[0].Code, p.SPIRV = nil, nil
		r.wantEntry(p, "source", 100)
	})
}

func TestBadBundle(t *testing.T) {
	dev := Must(cleat.Open(cleat.Select("builtin")))
	defer dev.Close()
	p := heldProgram(t)
	good := Must(p.Bytes())
	Refused(t, Second(dev.Compile(t.Context(), cleat.Bytes("k.cleat", good[:len(good)/2]))), "k.cleat", "truncated")
	p.Options.Defines[0].Value = "1\n#include <x>"
	Refused(t, Second(dev.Compile(t.Context(), cleat.Bytes("k.cleat", Must(p.Bytes())))), "malformed", "one line")
	if entry := Must(dev.Compile(t.Context(), cleat.Text(""))).Entry(); entry != "" {
		t.Errorf("a plain source is entry %q", entry)
	}
}
