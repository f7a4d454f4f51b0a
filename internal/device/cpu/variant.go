package cpu

import (
	"errors"
	"slices"
	"sync"

	"github.com/cleat-go/cleat/internal/device/cpu/sched"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/builtin/texel"
	"github.com/cleat-go/cleat/internal/ir/launch"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// A variant is a kernel made for one combination of image formats and samplers.
// Once there are manyVariants, each new one serves for any samplers.
type variant struct {
	traits   []uint64 // one for each of kernel.special
	fn       *ir.Func
	code     launch.Kernel
	pace     sched.Pace
	bindings sync.Pool
	next     *variant
}

const (
	manyVariants = 4
	anySampler   = ^uint64(0) // as a trait
)

// trait returns what code is specialised to in an image or a sampler.
func trait(a *driver.Arg) uint64 {
	if a.Image != nil {
		return uint64(a.Image.Order)<<32 | uint64(a.Image.Type)
	}
	return samplerFlags(a.Sampler)
}

// samplerFlags returns s as OpenCL C's CLK_ flags.
func samplerFlags(s driver.Sampler) uint64 {
	const normalized, nearest, linear = 1, 0x10, 0x20
	flags := uint64(s.Address) << 1
	if s.Normalized {
		flags |= normalized
	}
	if s.Linear {
		return flags | linear
	}
	return flags | nearest
}

func (k *kernel) findVariant(args []driver.Arg) *variant {
search:
	for v := k.variants.Load(); v != nil; v = v.next {
		for i, param := range k.special {
			if v.traits[i] != anySampler && v.traits[i] != trait(&args[param]) {
				continue search
			}
		}
		return v
	}
	return nil
}

func (k *kernel) variantFor(args []driver.Arg) (*variant, error) {
	if v := k.findVariant(args); v != nil {
		return v, nil
	}
	k.loading.Lock()
	defer k.loading.Unlock()
	if v := k.findVariant(args); v != nil {
		return v, nil
	}
	fixSamplers := k.loaded < manyVariants
	f, err := k.specialise(args, fixSamplers)
	if err != nil {
		return nil, err
	}
	v := &variant{fn: f, next: k.variants.Load()}
	if v.code, err = k.program.engine.load(f); err != nil {
		return nil, err
	}
	for _, param := range k.special {
		if f.Params[param].Kind == ir.Sampler && !fixSamplers {
			v.traits = append(v.traits, anySampler)
		} else {
			v.traits = append(v.traits, trait(&args[param]))
		}
	}
	fixed := k.program.fixedMemory(f)
	v.bindings.New = func() any { return newBinding(f, fixed, k.program.settings.Lenient) }
	k.variants.Store(v)
	k.loaded++
	return v, nil
}

// specialise turns image operations into accesses, and may make samplers constant.
func (k *kernel) specialise(args []driver.Arg, fixSamplers bool) (*ir.Func, error) {
	if !lists.Any(k.fn.Funcs(), texel.Uses) {
		return k.fn, nil
	}
	f := k.fn.Clone()
	samplers, images := map[uint64]uint64{}, map[int]*driver.ImageDesc{}
	for _, i := range k.special {
		p, desc := f.Params[i], args[i].Image
		switch {
		case p.Kind == ir.Sampler:
			samplers[uint64(p.Word)] = samplerFlags(args[i].Sampler)
		case texel.Size(int64(desc.Order), int64(desc.Type)) != desc.PixelSize:
			return nil, errs.Errorf("the format of image %s: %w", p.Name, errors.ErrUnsupported)
		default:
			images[p.Region] = desc
		}
	}
	if fixSamplers && len(samplers) > 0 {
		f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
			if flags, ok := samplers[v.Aux]; ok && v.Op == ir.OpArg {
				return f.Const(ir.I32, flags)
			}
			return nil
		})
	}
	formats := func(region int) (order, channelType int64) {
		return int64(images[region].Order), int64(images[region].Type)
	}
	if err := texel.Expand(f, formats); err != nil {
		return nil, err
	}
	f.Callees = slices.Clone(f.Callees)
	for i, g := range f.Callees {
		if texel.Uses(g) {
			g = g.Clone()
			f.Within(g, func() { _ = texel.Expand(g, formats) }) // the formats have passed
			f.Callees[i] = g
		}
	}
	return f, nil
}
