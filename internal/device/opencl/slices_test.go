package opencl

import (
	"testing"

	"github.com/cleat-go/cleat/internal/test/testenv"
)

func TestSliceIsLentOnceAtATime(t *testing.T) {
	adapters := Adapters()
	if len(adapters) == 0 {
		testenv.Missing(t, "no OpenCL driver")
	}
	var devices [2]*Device
	for i := range devices {
		dev, err := adapters[0].Open()
		if err != nil {
			t.Fatal(err)
		}
		defer dev.Close()
		devices[i] = dev.(*Device)
	}
	const half = 1 << 16 // Go aligns so long a slice to a page
	slice := make([]byte, 2*half)
	lends := func(d *Device, part []byte) bool {
		b, err := d.Borrow(part)
		if err != nil {
			t.Fatal(err)
		}
		if b != nil {
			b.Close()
		}
		return b != nil
	}
	first, err := devices[0].Borrow(slice[:half])
	if first == nil {
		t.Fatal("not lent: ", err)
	}
	if lends(devices[0], slice[:half]) || lends(devices[1], slice) || !lends(devices[0], slice[half:]) {
		t.Error("while a part is lent, only the rest should be")
	}
	first.Close()
	if !lends(devices[1], slice) {
		t.Error("it is not lent after it has come back")
	}
}
