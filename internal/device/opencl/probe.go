package opencl

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/store/cache"
	"github.com/cleat-go/cleat/internal/sys/errs"
)

// probeMemory makes a round trip through the device's memory.
func (d *Device) probeMemory() error {
	want := []byte("cleat's probe...")
	b, err := d.NewBuffer(len(want), want)
	if err != nil {
		return errs.Errorf("creating a buffer: %w", err)
	}
	defer b.Close()
	got := make([]byte, len(want))
	if err := b.Read(context.Background(), 0, got); err != nil {
		return errs.Errorf("reading a buffer: %w", err)
	}
	if !bytes.Equal(got, want) {
		return errors.New("a buffer did not hold what was written to it")
	}
	return nil
}

// OpenProbed is [Adapter.Open] that also builds and runs a kernel, until that has
// once worked. The cache in that folder (see [cache.Open]) keeps the kernel's binary.
func (a *Adapter) OpenProbed(cacheDir string) (driver.Device, error) {
	dev, err := a.Open()
	// Nothing is chosen in place of a simulator, and it would report on the kernel.
	if err != nil || a.Simulator || a.ranKernel.Load() {
		return dev, err
	}
	if cacher, ok := dev.(driver.Cacher); ok {
		c, _ := cache.Open(cacheDir) // the device's owner opens it too, and logs a failure
		cacher.UseCache(c, driver.NoLog)
	}
	if err := probeKernel(dev); err != nil {
		dev.Close()
		return nil, err
	}
	a.ranKernel.Store(true)
	return dev, nil
}

const probeSource = "kernel void probe(global uint *v) { v[0] = v[0] * 3 + 1; }"

func probeKernel(dev driver.Device) error {
	const before, after = 1000, 3001
	ctx := context.Background()
	p, err := dev.Build(ctx, &lang.Source{Name: "probe.cl", Text: []byte(probeSource)}, &lang.Options{}, driver.Settings{})
	if err != nil {
		// Not wrapped: a BuildError would say that the caller's source is at fault.
		return errs.Errorf("building a kernel: %v", err)
	}
	defer p.Close()
	k, err := p.Kernel("probe")
	if err != nil {
		return errs.Errorf("creating a kernel: %w", err)
	}

	word := binary.NativeEndian.AppendUint32(nil, before)
	b, err := dev.NewBuffer(len(word), word)
	if err != nil {
		return errs.Errorf("creating a buffer: %w", err)
	}
	defer b.Close()
	one := [3]int{1, 1, 1}
	arg := driver.Arg{Kind: driver.ArgMemory, Writable: true, Region: driver.Region{Memory: b, Size: len(word)}}
	if err := k.Run(ctx, &driver.Launch{Dims: 1, Global: one, Local: one, Args: []driver.Arg{arg}}); err != nil {
		return errs.Errorf("running a kernel: %w", err)
	}
	if err := b.Read(ctx, 0, word); err != nil {
		return errs.Errorf("reading a buffer: %w", err)
	}
	if got := binary.NativeEndian.Uint32(word); got != after {
		return errs.Errorf("a kernel computed %d in place of %d", got, after)
	}
	return nil
}
