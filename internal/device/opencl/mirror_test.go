package opencl

import (
	"testing"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
	. "github.com/cleat-go/cleat/internal/test/expect"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

// openAs opens the first device, with changes to what it says of itself.
func openAs(t *testing.T, change func(*Adapter)) *Device {
	adapters := Adapters()
	if len(adapters) == 0 {
		testenv.Missing(t, "no OpenCL driver")
	}
	change(adapters[0])
	d := Must(adapters[0].Open())
	t.Cleanup(d.Close)
	return d.(*Device)
}

func TestMirrorsOfADiscreteDeviceShareLockedMemory(t *testing.T) {
	d := openAs(t, func(a *Adapter) { a.Info.Kind, a.Info.SharedMemory = driver.GPU, false })
	source := &lang.Source{Name: "k.cl", Text: []byte(`kernel void k(global uchar *count) { count[1]++; }`)}
	p := Must(d.Build(t.Context(), source, &lang.Options{}, driver.Settings{}))
	defer p.Close()
	k, count := Must(p.Kernel("k")), Must(d.NewBuffer(2, nil))
	defer count.Close()
	arg := driver.Arg{Kind: driver.ArgMemory, Writable: true, Region: driver.Region{Memory: count, Size: 2}}

	launches := 0
	for range 2 { // the second time finds the memory of the first
		mirrors := map[int]driver.Buffer{}
		for range mirrorsPerLock + 1 {
			launches++
			mirrors[launches] = Must(d.NewMirror(2))
			Check(t, k.Run(t.Context(), &driver.Launch{Dims: 1, Global: [3]int{1, 1, 1}, Args: []driver.Arg{arg}, Mirror: mirrors[launches]}))
		}
		for want, m := range mirrors {
			got := make([]byte, 2)
			Check(t, m.Read(t.Context(), 0, got))
			Equal(t, got, 0, byte(want))
			m.Close()
		}
	}
	Equal(t, []int{len(d.mirrors.unlocks)}, 2)
}
