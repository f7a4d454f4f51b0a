package cleat

import (
	"context"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/pool"
	"github.com/cleat-go/cleat/internal/pool/tiles"
)

// A pool's job may run again, or as a stream's trial, so the pool has to know what
// it changes. This file lends devices and memory to package pool, and describes
// each call on such a device by the memory that it uses.

// A pooledDevice is a [pool.Device].
type pooledDevice struct{ *Device }

func openPooled(found candidate, c config) (pool.Device, error) {
	drv, err := found.open()
	if err != nil {
		return nil, err
	}
	dev, err := startDevice(drv, found.index, c)
	if err != nil {
		return nil, err
	}
	dev.pooled, dev.ledger, dev.guard = true, pool.Note(pooledDevice{dev}), tiles.Compute
	dev.listUses = (*call).listUses
	return pooledDevice{dev}, nil
}

func (d pooledDevice) NewMemory(size int) (pool.Memory, error) {
	b, err := placeBuffer[Raw](d.Device, size, driver.Unshared)
	if err != nil {
		return nil, err
	}
	return b.v.mem, nil
}

func (d pooledDevice) Close() {
	if err := d.closeAll(); err != nil {
		d.config.Log.Warn("closing a device failed", "device", d.Name(), "error", err)
	}
}

// Hold implements [pool.Memory].
func (m *memory) Hold(ctx context.Context, do func(driver.Memory) error) error {
	all := view{mem: m, size: 1} // any size but 0, for which there is nothing to do
	return all.blocking(ctx, func() error { return do(m.drv) })
}

// Close implements [pool.Memory].
func (m *memory) Close() { _ = m.close() }

func (v *view) use(writes bool) pool.Use {
	return pool.Use{Memory: v.mem, Offset: v.offset, Size: v.size, Reads: !writes, Writes: writes}
}

// watch makes a launch, which do starts.
func (c *call) watch(ctx context.Context, do func() error) error {
	if !c.k.dev.pooled {
		return do()
	}
	c.k.dev.listUses(c)
	return c.k.dev.ledger.Call(ctx, c.uses, func() error { return c.k.dev.guard.Call(ctx, c.uses, do) })
}

func (c *call) listUses() {
	memories := c.memories // in the order of the arguments
	for i := range c.launch.Args {
		switch a := &c.launch.Args[i]; a.Kind {
		case driver.ArgMemory:
			c.uses = append(c.uses, pool.Use{Memory: memories[0], Offset: a.Offset, Size: a.Region.Size, Reads: true, Writes: a.Writable})
			memories = memories[1:]
		case driver.ArgHost:
			c.uses = append(c.uses, pool.Use{Host: a.Data, Reads: !a.Zero, Writes: a.Writable})
		}
	}
}

// watchCopy makes a copy, which do starts.
func watchCopy(ctx context.Context, dst, src *view, do func() error) error {
	if !dst.mem.dev.pooled {
		return do()
	}
	return dst.mem.dev.guard.Call(ctx, []pool.Use{dst.use(true), src.use(false)}, do)
}

// watchFill queues a fill, which do starts.
func watchFill(v *view, do func() error) error {
	if !v.mem.dev.pooled {
		return do()
	}
	return v.mem.dev.guard.Call(context.Background(), []pool.Use{v.use(true)}, do)
}

// transfer is v.blocking for a call that moves data between v and a slice.
func (v *view) transfer(ctx context.Context, slice pool.Use, do func() error) error {
	if v.mem != nil && v.mem.readOnly != nil && slice.Reads {
		return ErrReadOnly
	}
	if v.mem == nil || !v.mem.dev.pooled {
		return v.blocking(ctx, do)
	}
	if err := tiles.CheckSlices(ctx, slice); err != nil {
		return err
	}
	if err := tiles.Transfer(ctx, v.use(slice.Reads)); err != nil {
		return err
	}
	return v.mem.dev.ledger.Call(ctx, []pool.Use{slice}, func() error { return v.blocking(ctx, do) })
}

// lend calls use, which has v mapped at data.
func (v *view) lend(ctx context.Context, data []byte, use func() error) error {
	if !v.mem.dev.pooled {
		return use()
	}
	mapped := v.use(false)
	mapped.Host = data
	return tiles.Lend(ctx, mapped, use)
}

// willUpload precedes the making of a buffer or an image from a slice.
func (d *Device) willUpload(slice []byte) error { return d.willUse(pool.Use{Host: slice, Reads: true}) }

// willUse tells a pool of a slice that is used apart from any call with a context.
func (d *Device) willUse(slice pool.Use) error {
	if d == nil || !d.pooled {
		return nil
	}
	return d.ledger.Call(context.Background(), []pool.Use{slice}, func() error { return nil })
}
