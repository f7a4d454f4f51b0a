package opencl

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/device/wait"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/trace"
)

var imageTypes = [...]cl.MemObjectType{
	lang.Image1D: cl.MEM_OBJECT_IMAGE1D, lang.Image1DArray: cl.MEM_OBJECT_IMAGE1D_ARRAY,
	lang.Image1DBuffer: cl.MEM_OBJECT_IMAGE1D_BUFFER,
	lang.Image2D:       cl.MEM_OBJECT_IMAGE2D, lang.Image2DArray: cl.MEM_OBJECT_IMAGE2D_ARRAY,
	lang.Image3D: cl.MEM_OBJECT_IMAGE3D,
}

// NewImage implements [driver.Device].
func (d *Device) NewImage(desc *driver.ImageDesc, data []byte) (driver.Memory, error) {
	if d.Remote && (desc.Shape == lang.Image1DArray || desc.Shape == lang.Image2DArray) {
		return nil, errs.Errorf("%w: PoCL-Remote loses the pixels of an array of images", errors.ErrUnsupported)
	}
	format := cl.ImageFormat{ImageChannelOrder: cl.ChannelOrder(desc.Order), ImageChannelDataType: cl.ChannelType(desc.Type)}
	shape := cl.ImageDesc{
		ImageType: imageTypes[desc.Shape], ImageArraySize: uint(desc.Layers),
		ImageWidth: uint(desc.Width), ImageHeight: uint(desc.Height), ImageDepth: uint(desc.Depth),
	}
	if data == nil {
		// Untouched pages cost nothing, and drivers get clEnqueueFillImage wrong
		// for the rarer formats.
		data = make([]byte, desc.Size())
	}
	var handle cl.Mem
	err := d.makeRoom(func() (err error) {
		// Some drivers create any format, and fail only when a kernel uses it.
		formats := list(func(out []cl.ImageFormat, n *uint32) error {
			return cl.GetSupportedImageFormats(d.context, cl.MEM_READ_WRITE, shape.ImageType, out, n)
		})
		if formats != nil && !slices.Contains(formats, format) {
			return errs.Errorf("%w: the device lacks the format", errors.ErrUnsupported)
		}
		defer d.tracer.output().Time().Stop(trace.Transfers, trace.Write, "", len(data))
		handle, err = cl.CreateImage(d.context, cl.MEM_READ_WRITE|cl.MEM_COPY_HOST_PTR, &format, &shape, pointer(data))
		return err
	})
	if err != nil {
		return nil, err
	}
	m := d.newMemory(handle, desc.Size())
	m.image = desc
	return m, nil
}

// imageRegion returns the whole image; layers count as the next dimension.
//
//go:noinline
func imageRegion(d *driver.ImageDesc) *[3]uint {
	if d.Shape == lang.Image1DArray {
		return &[3]uint{uint(d.Width), uint(d.Layers), 1}
	}
	return &[3]uint{uint(d.Width), uint(d.Height), uint(d.Depth * d.Layers)}
}

// Copy implements [driver.Device].
func (d *Device) Copy(ctx context.Context, dst, src driver.Region) error {
	return d.run(ctx, new(wait.History), func() (e cl.Event, err error) {
		err = enqueueCopy(d.main, dst, src, &e)
		return e, err
	})
}

func enqueueCopy(q cl.CommandQueue, dst, src driver.Region, e *cl.Event) (err error) {
	to, from, origin := dst.Memory.(*memory), src.Memory.(*memory), &[3]uint{}
	image := cmp.Or(to.image, from.image)
	switch {
	case to.host != nil || from.host != nil:
		return copyPinned(q, dst, src, e)
	case image == nil:
		return enqueueCopyBuffer(q, from.handle, to.handle, src.Offset, dst.Offset, src.Size, e)
	case to.d.MisplacesImageCopies && src.Offset+dst.Offset != 0:
		return copyThroughScratch(q, dst, src, e)
	}
	t := follow(q, trace.Copy, src.Size)
	switch e := t.event(e); {
	case from.image == nil:
		err = cl.EnqueueCopyBufferToImage(q, from.handle, to.handle, uint(src.Offset), origin, imageRegion(image), nil, e)
	case to.image == nil:
		err = cl.EnqueueCopyImageToBuffer(q, from.handle, to.handle, origin, imageRegion(image), uint(dst.Offset), nil, e)
	default:
		err = cl.EnqueueCopyImage(q, from.handle, to.handle, origin, origin, imageRegion(image), nil, e)
	}
	if errors.Is(err, cl.INVALID_VALUE) {
		// NVIDIA's driver refuses a valid copy from an array of 1D images.
		return copyThroughHost(q, dst, src, e)
	}
	return t.queued(e, err)
}

// copyThroughScratch queues a copy in two steps, by way of a new buffer.
func copyThroughScratch(q cl.CommandQueue, dst, src driver.Region, e *cl.Event) error {
	scratch, err := dst.Memory.(*memory).d.createBuffer(src.Size, nil)
	if err != nil {
		return err
	}
	defer scratch.Close()
	between := driver.Region{Memory: scratch, Size: src.Size}
	if err := enqueueCopy(q, between, src, nil); err != nil {
		return err
	}
	return enqueueCopy(q, dst, between, e)
}

// copyThroughHost keeps its place in the queue, but waits for it.
func copyThroughHost(q cl.CommandQueue, dst, src driver.Region, e *cl.Event) error {
	data := make([]byte, src.Size)
	if err := src.Memory.(*memory).enqueueRead(q, true, src.Offset, data, nil); err != nil {
		return err
	}
	return dst.Memory.(*memory).enqueueWrite(q, true, dst.Offset, data, e)
}
