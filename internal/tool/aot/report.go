package aot

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cleat-go/cleat/amd"
	"github.com/cleat-go/cleat/bundle"
	"github.com/cleat-go/cleat/internal/device/gokernel"
	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/front/spirv"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/store/bundled"
)

// A Report describes a file. Its JSON is the output of "cleat inspect".
type Report struct {
	Format   string          `json:"format"` // "bundle", "spirv" or "amd"
	Name     string          `json:"name,omitempty"`
	Options  bundled.Options `json:"options,omitzero"`
	Kernels  []Kernel        `json:"kernels"`
	Entries  []Entry         `json:"entries"`
	Sections []Part          `json:"sections,omitempty"`
}

// A Kernel is a signature.
type Kernel struct {
	Name   string  `json:"name"`
	Params []Param `json:"params"`
	Go     bool    `json:"go,omitempty"` // it was written in Go
}

// A Param has its type in the kernel's language.
type Param struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// A Part is a section or a symbol.
type Part struct {
	Name    string `json:"name"`
	Size    uint64 `json:"size"`
	Symbols []Part `json:"symbols,omitempty"`
}

// An Entry is the program in one form.
type Entry struct {
	Name         string     `json:"name"`
	Kind         string     `json:"kind"` // "source", "spirv", "amd" or "driver"
	Size         int        `json:"size"`
	Target       string     `json:"target,omitempty"`
	Platform     string     `json:"platform,omitempty"`
	Version      string     `json:"version,omitempty"` // SPIR-V's, comgr's or the driver's
	Capabilities []string   `json:"capabilities,omitempty"`
	Extensions   []string   `json:"extensions,omitempty"`
	Constants    []Constant `json:"constants,omitempty"`
	Kernels      []Cost     `json:"kernels,omitempty"`
}

// A Constant is a specialisation constant.
type Constant struct {
	ID uint32 `json:"id"`
	Param
}

// A Cost is what a kernel takes on one target. What is nil is not known.
type Cost struct {
	Name            string   `json:"name"`
	VectorRegisters *int     `json:"vector_registers,omitempty"`
	ScalarRegisters *int     `json:"scalar_registers,omitempty"`
	Spills          *int     `json:"spills,omitempty"` // registers
	LocalMemory     int      `json:"local_memory"`
	ScratchMemory   *int     `json:"scratch_memory,omitempty"`
	WavefrontSize   *int     `json:"wavefront_size,omitempty"`
	Occupancy       *float64 `json:"occupancy,omitempty"` // 0 to 1
}

// IsCodeObject reports whether data starts as an ELF file does.
func IsCodeObject(data []byte) bool { return bytes.HasPrefix(data, []byte("\x7fELF")) }

// Inspect describes a bundle, a SPIR-V module or an AMD code object.
func Inspect(ctx context.Context, data []byte) (*Report, error) {
	r := &Report{Kernels: []Kernel{}, Entries: []Entry{}}
	switch {
	case bundled.Is(data):
		r.Format = "bundle"
		return r, r.addBundle(ctx, data)
	case spirv.Is(data):
		r.Format = "spirv"
		return r, r.addModule(ctx, data)
	case !IsCodeObject(data):
		return nil, errors.New("not a bundle, a SPIR-V module or an AMD code object; cleat build makes those of Go or OpenCL C")
	}
	o, err := amd.Parse(data)
	if err != nil {
		return nil, err
	}
	r.Format = bundled.AMD
	r.addObject(Entry{Name: o.Target, Kind: bundled.AMD, Size: len(data), Target: o.Target}, o)
	for _, s := range o.Sections {
		r.Sections = append(r.Sections, Part{Name: s.Name, Size: s.Size})
	}
	index := map[string]int{}
	for i, s := range r.Sections {
		index[s.Name] = i
	}
	for _, s := range o.Symbols {
		if i, ok := index[s.Section]; ok {
			r.Sections[i].Symbols = append(r.Sections[i].Symbols, Part{Name: s.Name, Size: s.Size})
		}
	}
	return r, nil
}

func (r *Report) addBundle(ctx context.Context, data []byte) error {
	b, err := bundle.Parse(data)
	if err != nil {
		return err
	}
	p, err := bundled.Read(b)
	if err != nil {
		return err
	}
	r.Name, r.Options = p.Name, p.Options
	r.addSignatures(p.Signatures)
	for _, bin := range p.Binaries {
		if err := r.addBinary(bin); err != nil {
			return fmt.Errorf("entry %s: %w", bin.Section, err)
		}
	}
	if p.SPIRV != nil {
		if err := r.addModule(ctx, p.SPIRV); err != nil {
			return fmt.Errorf("entry %s: %w", bundled.SPIRVSection, err)
		}
	}
	if p.Source != nil {
		r.Entries = append(r.Entries, Entry{Name: bundled.SourceSection, Kind: "source", Size: len(p.Source)})
	}
	for _, name := range b.Sections() {
		section := Part{Name: name}
		for _, symbol := range b.Symbols(name) {
			data, _ := b.Symbol(name, symbol)
			section.Size += uint64(len(data))
			section.Symbols = append(section.Symbols, Part{Name: symbol, Size: uint64(len(data))})
		}
		r.Sections = append(r.Sections, section)
	}
	return nil
}

// addSignatures lists the kernels, unless an earlier part of the file has.
func (r *Report) addSignatures(all bundled.Signatures) {
	if len(r.Kernels) > 0 {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		k, params := newKernel(name), all[name]
		if inGo, err := gokernel.Params(params); k.Go && err == nil {
			params = inGo
		}
		for _, p := range params {
			k.Params = append(k.Params, Param{p.Name, p.Type.String()})
		}
		r.Kernels = append(r.Kernels, k)
	}
}

func newKernel(symbol string) Kernel {
	name, inGo := lang.GoName(symbol, lang.GoKernelPrefix)
	return Kernel{name, []Param{}, inGo}
}

func (r *Report) addModule(ctx context.Context, data []byte) error {
	m, err := spirv.Parse(data)
	if err != nil {
		return err
	}
	e := Entry{
		Name: bundled.SPIRVSection, Kind: "spirv", Size: len(data), Version: fmt.Sprintf("%d.%d", m.Version/100, m.Version%100/10),
		Capabilities: m.Capabilities, Extensions: m.Extensions,
	}
	for _, c := range m.Constants {
		e.Constants = append(e.Constants, Constant{c.ID, Param{c.Name, c.Type.String()}})
	}
	r.Entries = append(r.Entries, e)
	if len(r.Kernels) > 0 {
		return nil
	}
	r.addSignatures(bundled.Signatures((&front.Module{Module: m}).Signatures()))
	return nil
}

func (r *Report) addBinary(b bundled.Binary) error {
	e := Entry{Name: b.Section, Kind: b.Kind, Size: len(b.Code), Target: b.Target, Platform: b.Platform, Version: b.Version}
	// The binary of AMD's driver is a code object too.
	if o, err := amd.Parse(b.Code); err == nil {
		r.addObject(e, o)
		return nil
	} else if b.Kind == bundled.AMD {
		return err
	}
	r.addSignatures(b.Signatures)
	for _, name := range slices.Sorted(maps.Keys(b.Usage)) {
		u := b.Usage[name]
		c := Cost{Name: newKernel(name).Name, LocalMemory: u.LocalMemory, Occupancy: share(warps(u))}
		if u.Registers > 0 {
			const registerSize = 4
			c.VectorRegisters, c.ScratchMemory, c.Spills, c.WavefrontSize = &u.Registers, &u.ScratchMemory, new(u.SpillBytes/registerSize), new(warpSize)
		}
		e.Kernels = append(e.Kernels, c)
	}
	r.Entries = append(r.Entries, e)
	return nil
}

func (r *Report) addObject(e Entry, o *amd.CodeObject) {
	listed := len(r.Kernels) > 0
	for _, k := range slices.SortedFunc(slices.Values(o.Kernels), func(a, b amd.Kernel) int { return cmp.Compare(a.Name, b.Name) }) {
		e.Kernels = append(e.Kernels, Cost{
			newKernel(k.Name).Name, &k.VectorRegisters, &k.ScalarRegisters, new(k.ScalarSpills + k.VectorSpills),
			k.LocalMemory, &k.ScratchMemory, &k.WavefrontSize, share(k.Waves, k.MaxWaves),
		})
		if !listed {
			r.Kernels = append(r.Kernels, signature(k))
		}
	}
	r.Entries = append(r.Entries, e)
}

func signature(k amd.Kernel) Kernel {
	out := newKernel(k.Name)
	for _, p := range k.Params {
		if out.Go {
			// A code object has only the names that OpenCL C has for the types.
			if name, declared := lang.GoParamName(p.Name); declared {
				out.Params = append(out.Params, Param{name, cmp.Or(p.Type, p.Kind)})
			}
			continue
		}
		words := []string{p.AddressSpace, "", cmp.Or(p.Type, p.Kind)}
		if p.Kind == "image" || p.Kind == "sampler" {
			words[0] = p.Access
		} else if p.Const && p.AddressSpace != "constant" {
			words[1] = "const"
		}
		out.Params = append(out.Params, Param{p.Name, strings.Join(strings.Fields(strings.Join(words, " ")), " ")})
	}
	return out
}

func share(part, whole int) *float64 {
	if whole == 0 {
		return nil
	}
	return new(float64(part) / float64(whole))
}
