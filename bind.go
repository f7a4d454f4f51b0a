package cleat

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cleat-go/cleat/internal/device/driver"
)

// bind checks argument i against its parameter and adds it to the launch. An
// Arg's inline bytes travel apart from its operand, which keeps them off the heap.
func (c *call) bind(i int, a *operand, inline *[16]uint64) error {
	c.launch.Args = append(c.launch.Args, driver.Arg{})
	out, p := &c.launch.Args[i], &c.k.sig.Params[i]
	var err error
	switch t := p.Type; {
	case t.Kind == driver.Pointer && t.Space == driver.Local:
		err = c.bindLocal(i, a, out)
	case t.Kind == driver.Pointer:
		err = c.bindPointer(i, a, out)
	case t.Kind == driver.Image:
		err = c.bindImage(t, a, out)
	case t.Kind == driver.SamplerType || t.Kind == driver.Unknown && a.kind == argSampler:
		err = bindSampler(a, inline, out)
	default:
		err = c.bindValue(i, a, inline, out)
	}
	if err == nil {
		return nil
	}
	if errors.Is(err, errMismatch) {
		err = nil
	}
	return &ArgError{Kernel: c.k.sig.Name, Index: i, Param: p.Name, Want: p.Type.String(), Got: a.typeName(), Err: err}
}

// room returns n zeroed bytes that live as long as the call.
func (c *call) room(n int) []byte {
	const align = 8
	start := (len(c.values) + align - 1) &^ (align - 1)
	c.values = slices.Grow(c.values, align+n)[:start+n]
	clear(c.values[start:])
	return c.values[start : start+n : start+n]
}

func (c *call) bindValue(i int, a *operand, inline *[16]uint64, out *driver.Arg) error {
	t := c.k.sig.Params[i].Type
	out.Kind = driver.ArgValue
	switch {
	case a.kind == argSlice && a.typ.raw && a.dir == dirByParam:
		if a.n == 0 || t.Kind != driver.Unknown && a.n != t.Size {
			return fmt.Errorf("it has %d bytes, not %d", a.n, t.Size)
		}
		out.Data = c.room(a.n)
		copy(out.Data, a.bytes())
		return nil
	case a.kind != argValue:
		return errMismatch
	case a.typ.number != driver.Unknown && t.Kind.IsScalar():
		out.Data = c.room(t.Size)
		if a.typ.number != t.Kind || a.typ.size != t.Size {
			return loadNumber(a.typ.number, a.value(inline)).store(t, out.Data)
		}
	case t.Kind == driver.Unknown:
		// Only the driver knows the size, and it checks it.
		if a.typ.err != nil {
			return a.typ.err
		}
		out.Data = c.room(a.typ.size)
	default:
		if err := c.checkValue(i, a.typ, t); err != nil {
			return err
		}
		out.Data = c.room(t.Size)
	}
	copy(out.Data, a.value(inline))
	return nil
}

func (c *call) checkValue(i int, g *goType, t *driver.Type) error {
	if c.k.matched[i].Load() == g {
		return nil
	}
	match := matchElement
	if t.Kind == driver.Vector {
		match = matchType // a lone 3-vector needs no padding
	}
	if err := match(g.Type, t); err != nil {
		return err
	}
	if g.err != nil {
		return g.err
	}
	c.k.matched[i].Store(g)
	return nil
}

// checkElements checks that a's elements suit pointer parameter i.
func (c *call) checkElements(i int, a *operand) error {
	g, elem := a.typ, c.k.sig.Params[i].Type.Elem
	switch {
	case c.k.matched[i].Load() == g:
		return nil
	case g.err != nil:
		return g.err
	case g.raw:
		if elem.Size > 0 && a.n%elem.Size != 0 {
			return fmt.Errorf("%d bytes are not a whole number of %v, which has %d", a.n, elem, elem.Size)
		}
		return nil
	case elem.Kind == driver.Vector && elem.Len != 3 && elem.Elem.Admits(g.number):
		if a.n%elem.Len != 0 {
			return fmt.Errorf("%d elements are not a whole number of %v", a.n, elem)
		}
		return nil
	}
	if err := matchElement(g.Type, elem); err != nil {
		return err
	}
	c.k.matched[i].Store(g)
	return nil
}

func (c *call) bindLocal(i int, a *operand, out *driver.Arg) error {
	if a.kind != argLocal {
		return errors.New("use cleat.Local")
	}
	if a.n < 0 {
		return fmt.Errorf("the length %d is negative", a.n)
	}
	if err := c.checkElements(i, a); err != nil {
		return err
	}
	if have := c.k.dev.info.LocalMemory; int64(a.n) > have/int64(a.typ.size) {
		return overLimit("%d elements are over the device's %d bytes of local memory", a.n, have)
	}
	// Drivers refuse a size of 0.
	out.Kind, out.Size = driver.ArgLocal, max(a.n*a.typ.size, 1)
	c.local += int64(out.Size)
	return nil
}

func (c *call) bindPointer(i int, a *operand, out *driver.Arg) error {
	if a.kind != argSlice && a.kind != argBuffer {
		return errMismatch
	}
	if err := c.checkElements(i, a); err != nil {
		return err
	}
	readOnly := c.k.sig.Params[i].Type.ReadOnly()
	if a.kind == argBuffer {
		return c.bindMemory(a.view(), !readOnly, out)
	}
	if a.dir == dirOut && readOnly {
		return errors.New("it is passed as Out, but the kernel cannot write to it")
	}
	if err := c.k.dev.checkSize(len(a.bytes()), 1); err != nil {
		return err
	}
	out.Kind, out.Data = driver.ArgHost, a.bytes()
	out.Writable, out.Zero = !readOnly && a.dir != dirIn, a.dir == dirOut
	c.slices++
	return nil
}

func (c *call) bindImage(t *driver.Type, a *operand, out *driver.Arg) error {
	if a.kind != argImage {
		return errMismatch
	}
	if shape := a.view().image.Shape; shape != t.Shape {
		return fmt.Errorf("the image is an %v", shape)
	}
	return c.bindMemory(a.view(), !t.ReadOnly(), out)
}

var errOtherDevice = errors.New("it was made on another device")

func (c *call) bindMemory(v *view, writable bool, out *driver.Arg) error {
	if err := v.acquire(); err != nil {
		return err
	}
	c.memories = append(c.memories, v.mem)
	if v.mem.dev != c.k.dev {
		return errOtherDevice
	}
	out.Kind, out.Region, out.Writable = driver.ArgMemory, v.region(), writable
	return nil
}

func bindSampler(a *operand, inline *[16]uint64, out *driver.Arg) error {
	if a.kind != argSampler {
		return errMismatch
	}
	var err error
	out.Kind = driver.ArgSampler
	out.Sampler, err = elementsOf[Sampler](a.value(inline))[0].resolve()
	return err
}
