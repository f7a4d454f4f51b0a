package cpu

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/cleat-go/cleat/internal/device/cpu/jit"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/lang"
)

// assumedValue stands for each number that a [Preview] is not given.
const assumedValue = 1000

// A Preview is an imagined launch, for seeing the code that it would run.
// Buffers are small and apart. Images have four 32-bit channels, and samplers
// take the nearest pixel and clamp to the edge.
type Preview struct {
	Compiler      jit.Compiler
	Global, Local []int // Local may be nil
	Lenient       bool
	// Values holds, by parameter name, integers and the bytes of local arguments.
	Values map[string]int64
}

// Compile returns the code for the first launch of f.
func (p *Preview) Compile(f *ir.Func) (*jit.Compiled, error) {
	k := newKernel(&program{statics: map[string][]byte{}}, f, nil)
	l := driver.Launch{Dims: len(p.Global), Global: [3]int{1, 1, 1}, Local: f.GroupSize}
	copy(l.Global[:], p.Global)
	if p.Local != nil {
		l.Local = [3]int{1, 1, 1}
		copy(l.Local[:], p.Local)
	}
	if x := l.Local; slices.Max(x[:]) > maxGroupSize || x[0]*x[1]*x[2] > k.sig.MaxGroupSize {
		return nil, fmt.Errorf("a group of %s has at most %d work-items", f.Name, k.sig.MaxGroupSize)
	}
	if f.GroupSize[0] != 0 && l.Local != f.GroupSize {
		return nil, fmt.Errorf("%s requires the local size %v", f.Name, f.GroupSize)
	}
	for i := range f.Params {
		a := p.argument(f, &f.Params[i])
		if a.Kind == driver.ArgLocal && (a.Size < 1 || a.Size > maxLocalMemory) {
			return nil, fmt.Errorf("local argument %s must have from 1 to %d bytes", f.Params[i].Name, maxLocalMemory)
		}
		l.Args = append(l.Args, a)
	}
	// From here on it is a real launch, up to running the code.
	f, err := k.specialise(l.Args, true)
	if err != nil {
		return nil, err
	}
	b := newBinding(f, k.program.fixedMemory(f), p.Lenient)
	b.setGrid(k, &l)
	b.bind(f, l.Args)
	return p.Compiler.Compile(f, &b.Launch)
}

func (p *Preview) argument(f *ir.Func, param *ir.Param) driver.Arg {
	value, given := p.Values[param.Name]
	if !given {
		value = assumedValue
	}
	switch {
	case param.Kind == ir.ByValue:
		cell := binary.LittleEndian.AppendUint64(nil, uint64(value))[:param.Cell.Size()]
		return driver.Arg{Data: slices.Repeat(cell, param.Count)}
	case param.Kind == ir.Sampler:
		return driver.Arg{Kind: driver.ArgSampler, Sampler: driver.Sampler{Address: driver.AddressClampToEdge}}
	case f.Regions[param.Region].Space == lang.Local:
		return driver.Arg{Kind: driver.ArgLocal, Region: driver.Region{Size: int(value)}}
	}
	a := driver.Arg{Kind: driver.ArgHost, Data: make([]byte, 16), Writable: true}
	if param.Kind == ir.Image {
		a.Image = &driver.ImageDesc{Width: 1, Height: 1, Depth: 1, Layers: 1, Order: driver.RGBA, Type: channelType(f, param.Region), PixelSize: 16}
	}
	return a
}

// channelType returns a type that suits what f reads from or writes to an image.
func channelType(f *ir.Func, region int) driver.ChannelType {
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			access, channel := v, v
			switch v.Op {
			case ir.OpExtract:
				access = v.Args[0]
			case ir.OpImageWrite:
				channel = v.Args[len(v.Args)-1]
			default:
				continue
			}
			if channel.Type.IsInt() && access.Args[0].Is(int64(region)) {
				return driver.SignedInt32
			}
		}
	}
	return driver.FullFloat
}
