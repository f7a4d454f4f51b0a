package cpu

import (
	"io"
	"slices"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/builtin/printf"
	"github.com/cleat-go/cleat/internal/ir/launch"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/errs"
)

// A binding is a launch of one variant. Bindings are pooled.
type binding struct {
	launch.Launch
	output []byte // what printf appends to, or nil

	// The last local size that was chosen, and the grid that it was for.
	chosen, chosenFor [3]int
}

// fixedMemory returns the regions of f as they are in every launch.
func (p *program) fixedMemory(f *ir.Func) []launch.Memory {
	regions := make([]launch.Memory, len(f.Regions))
	for i := range regions {
		r, m := &f.Regions[i], &regions[i]
		m.Number = i
		switch r.Origin {
		case ir.Static:
			m.Data, m.ReadOnly = p.static(r), r.Space == lang.Constant
		case ir.Literal:
			m.Data, m.ReadOnly = r.Init, true
			if int64(len(r.Init)) != r.Size {
				m.Data = alignedBytes(r.Size)
				copy(m.Data, r.Init)
			}
		}
	}
	return regions
}

func newBinding(f *ir.Func, fixed []launch.Memory, lenient bool) *binding {
	b := new(binding)
	b.Words, b.Regions, b.Lenient = make([]uint64, f.NumWords()), slices.Clone(fixed), lenient
	for i, r := range f.Regions {
		if r.Origin == ir.Output {
			b.output = alignedBytes(printf.BufferSize)
			b.Regions[i].Data = b.output
		}
	}
	return b
}

func (b *binding) setGrid(k *kernel, l *driver.Launch) {
	local := &l.Local
	if local[0] == 0 {
		if b.chosenFor != l.Global {
			b.chosen, b.chosenFor = chooseLocal(l.Global, k.sig.MaxGroupSize, k.seesGroups), l.Global
		}
		local = &b.chosen
	}
	b.Dims = l.Dims
	for d := range 3 {
		b.Global[d], b.Offset[d], b.Local[d] = int64(l.Global[d]), int64(l.Offset[d]), int64(local[d])
	}
}

func (b *binding) bind(f *ir.Func, args []driver.Arg) {
	for i := range f.Params {
		switch p, a := &f.Params[i], &args[i]; {
		case p.Kind == ir.ByValue:
			for j := range p.Count {
				b.Words[p.Word+j] = p.Cell.Load(a.Data[j*int(p.Cell.Size()):])
			}
		case p.Kind == ir.Sampler:
			b.Words[p.Word] = samplerFlags(a.Sampler)
		case a.Kind == driver.ArgLocal:
			b.Regions[p.Region].Size = int64(a.Size)
		default:
			b.bindMemory(p.Region, a, f.Params[:i])
		}
	}
}

func (b *binding) bindMemory(region int, a *driver.Arg, earlier []ir.Param) {
	m := &b.Regions[region]
	m.Data, m.ReadOnly, m.Number = a.Data, !a.Writable, region
	if len(a.Data) == 0 {
		m.Number = 0
	}
	for i := range earlier {
		// An address names the first of the regions with this memory, so that
		// one must allow whatever any of them does.
		if first := &b.Regions[earlier[i].Region]; driver.SameMemory(first.Data, m.Data) {
			m.Number, first.ReadOnly = first.Number, first.ReadOnly && m.ReadOnly
			break
		}
	}
	if d := a.Image; d != nil {
		row := int64(d.Width) * int64(d.PixelSize)
		m.Image = [...]int64{
			ir.ImageWidth: int64(d.Width), ir.ImageHeight: int64(d.Height), ir.ImageDepth: int64(d.Depth),
			ir.ImageLayers: int64(d.Layers), ir.ImageRowPitch: row, ir.ImageSlicePitch: row * int64(d.Height),
			ir.ImageOrder: int64(d.Order), ir.ImageChannelType: int64(d.Type), ir.ImagePixelSize: int64(d.PixelSize),
		}
	}
}

// unbind lets go of the caller's memory.
func (b *binding) unbind(f *ir.Func) {
	for i := range f.Params {
		b.Regions[f.Params[i].Region].Data = nil
	}
}

// print writes what the launch printed, and empties the buffer.
func (b *binding) print(w io.Writer) error {
	if b.output == nil {
		return nil
	}
	defer clear(b.output) // all of it, since a kernel can forge a pointer to it
	if err := printf.Write(w, b.output, b.Regions); err != nil {
		return errs.Errorf("printf: %w", err)
	}
	return nil
}
