package texel_test

import (
	"errors"
	"flag"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/test/kerneltest"
)

var (
	peer      = flag.String("peer", "PoCL", "the driver with which images are compared")
	allShapes = flag.Bool("all-shapes", false, "compare every type of image, not only image2d_t")
)

// comparison holds one kernel as the driver, first, and each engine built it.
type comparison []kerneltest.Kernel

func TestAgainstDriver(t *testing.T) {
	device := kerneltest.Driver(t, *peer)
	engines := append([]driver.Engine{device}, kerneltest.Engines(t)...)
	build := func(source string) (c comparison) {
		for _, e := range engines {
			c = append(c, kerneltest.Build(t, e, source, lang.Options{}))
		}
		return c
	}
	compared := 0
	for n, s := range shapes {
		if n > 0 && !*allShapes {
			break
		}
		for _, suffix := range []string{"f", "i", "ui"} {
			writers, readers := build(s.writer(suffix)), build(s.reader(suffix, "float"))
			for order := driver.R; order <= abgr; order++ {
				for typ := driver.SnormInt8; typ <= driver.FullFloat; typ++ {
					if desc := s.describe(order, typ); desc.PixelSize > 0 && order != depth && suffixOf(typ) == suffix && s.compare(t, device, desc, writers, readers) {
						compared++
					}
				}
			}
		}
	}
	if t.Logf("%d combinations of type and format", compared); compared == 0 {
		t.Error("the driver has none of the formats")
	}
}

// compare writes and samples an image everywhere. It reports false if the driver lacks the format.
func (s shape) compare(t *testing.T, device driver.Device, desc *driver.ImageDesc, writers, readers comparison) bool {
	// PoCL 3.1 garbles a lone half, and gives CL_R an alpha of 0 in the border
	// and as an integer, where the specification says 1.
	if *peer == "PoCL" && desc.Type == driver.HalfFloat && desc.PixelSize == 2 {
		return false
	}
	memory, err := device.NewImage(desc, nil)
	if errors.Is(err, errors.ErrUnsupported) {
		return false
	} else if err != nil {
		t.Fatal(err)
	}
	defer memory.Close()
	theirs := driver.Arg{Kind: driver.ArgMemory, Writable: true, Region: driver.Region{Memory: memory, Size: desc.Size()}}

	r, places := rand.New(rand.NewPCG(2, 2)), s.places(0)
	colours := make([]colour, len(places))
	for i := range 4 * len(colours) {
		if colours[i/4][i%4] = 2.4*r.Float32() - 1.2; suffixOf(desc.Type) != "f" {
			colours[i/4][i%4] *= float32(int(1) << r.IntN(20))
		}
	}
	writers[0].Run(len(places), theirs, kerneltest.Slice(places), kerneltest.Slice(colours))
	written := make([]byte, desc.Size())
	if err := memory.Read(t.Context(), 0, written); err != nil {
		t.Fatal(err)
	}
	for _, k := range writers[1:] {
		ours := imageArg(desc, make([]byte, desc.Size()))
		if k.Run(len(places), ours, kerneltest.Slice(places), kerneltest.Slice(colours)); !slices.Equal(ours.Data, written) {
			t.Errorf("%+v: wrote %v as\n%x, and the driver as\n%x", *desc, colours[0], ours.Data, written)
		}
	}
	for _, sampler := range samplers() {
		if sampler.Linear && suffixOf(desc.Type) != "f" {
			continue // undefined
		}
		if *peer == "PoCL" && s.layered && sampler.Normalized {
			continue // PoCL 3.1 scales the layer too
		}
		at := s.scatter(sampler)
		want := read(readers[0], theirs, sampler, at)
		for _, k := range readers[1:] {
			for i, got := range read(k, imageArg(desc, written), sampler, at) {
				if *peer == "PoCL" && desc.Order == driver.R {
					got[3] = want[i][3]
				}
				if !near(got, want[i], 1e-5) {
					t.Errorf("%+v, %+v: read %v at %v, and the driver %v", *desc, sampler, got, at[i], want[i])
					break
				}
			}
		}
	}
	return true
}
