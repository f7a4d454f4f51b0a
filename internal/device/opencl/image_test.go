package opencl

import (
	"bytes"
	"errors"
	"testing"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

func TestCopyThroughHost(t *testing.T) {
	adapters := Adapters()
	if len(adapters) == 0 {
		testenv.Missing(t, "no OpenCL driver")
	}
	for _, a := range adapters {
		t.Run(a.Info.Platform, func(t *testing.T) {
			dev, err := a.Open()
			if err != nil || !a.Info.Images {
				t.Skip("no images: ", err)
			}
			defer dev.Close()
			desc := &driver.ImageDesc{Shape: lang.Image1DArray, Width: 2, Height: 1, Depth: 1, Layers: 2, Order: driver.RGBA, Type: driver.UnormInt8, PixelSize: 4}
			pixels := []byte("0123456789abcdef")
			first, err1 := dev.NewImage(desc, pixels)
			last, err2 := dev.NewImage(desc, nil)
			buffer, err3 := dev.NewBuffer(20, nil)
			if err := errors.Join(err1, err2, err3); err != nil {
				t.Fatal(err)
			}
			defer func() { first.Close(); last.Close(); buffer.Close() }()
			q, part, got := dev.(*Device).transfer, driver.Region{Memory: buffer, Offset: 4, Size: 16}, make([]byte, 16)
			err = errors.Join(
				copyThroughHost(q, part, driver.Region{Memory: first, Size: 16}, nil),
				copyThroughHost(q, driver.Region{Memory: last, Size: 16}, part, nil),
				last.Read(t.Context(), 0, got))
			if err != nil || !bytes.Equal(got, pixels) {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
}
