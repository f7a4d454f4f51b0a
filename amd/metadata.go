package amd

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// A Kernel is what a code object says of an entry point. Memory is in bytes.
type Kernel struct {
	Name   string
	Params []Param // without the hidden ones that the driver fills in

	ScalarRegisters int // SGPRs, for each wavefront
	VectorRegisters int // VGPRs, for each work-item; it covers the accumulators
	Accumulators    int // AGPRs
	ScalarSpills    int // registers that did not fit
	VectorSpills    int
	LocalMemory     int // for each work-group, without local parameters
	ScratchMemory   int // private memory, for each work-item
	WavefrontSize   int // 32 or 64
	MaxGroupSize    int
	RequiredLocal   [3]int // its reqd_work_group_size, or zeros

	// Waves estimates how many of the kernel's wavefronts a SIMD unit holds at
	// once, given its registers, its LocalMemory and groups of MaxGroupSize.
	// MaxWaves is the unit's own limit. Both are 0 for a processor that this
	// package has no figures for.
	Waves, MaxWaves int
}

// A Param is a parameter of a kernel. Its strings are spelled as in AMD's
// metadata, and are empty where that says nothing.
type Param struct {
	Name, Type   string
	Kind         string // such as "by_value", "global_buffer" or "image"
	AddressSpace string // of a pointer: "global", "constant" or "local"
	Access       string // of an image, such as "read_only"
	Const        bool
	Offset, Size int // in the block of arguments
}

// metadata has the keys of LLVM's "User Guide for AMDGPU Backend".
type metadata struct {
	Target  string           `msgpack:"amdhsa.target"`
	Kernels []kernelMetadata `msgpack:"amdhsa.kernels"`
}

type kernelMetadata struct {
	Name          string   `msgpack:".name"`
	SGPRs         uint32   `msgpack:".sgpr_count"`
	VGPRs         uint32   `msgpack:".vgpr_count"`
	AGPRs         uint32   `msgpack:".agpr_count"`
	SGPRSpills    uint32   `msgpack:".sgpr_spill_count"`
	VGPRSpills    uint32   `msgpack:".vgpr_spill_count"`
	Local         uint32   `msgpack:".group_segment_fixed_size"`
	Scratch       uint32   `msgpack:".private_segment_fixed_size"`
	WavefrontSize uint32   `msgpack:".wavefront_size"`
	MaxGroupSize  uint32   `msgpack:".max_flat_workgroup_size"`
	RequiredLocal []uint32 `msgpack:".reqd_workgroup_size"`
	Args          []struct {
		Name         string `msgpack:".name"`
		Type         string `msgpack:".type_name"`
		Kind         string `msgpack:".value_kind"`
		AddressSpace string `msgpack:".address_space"`
		Access       string `msgpack:".access"`
		Const        bool   `msgpack:".is_const"`
		Offset       uint32 `msgpack:".offset"`
		Size         uint32 `msgpack:".size"`
	} `msgpack:".args"`
}

// maxMetadata is room for some ten thousand kernels.
const maxMetadata = 16 << 20

// readMetadata reads every note, since a linker keeps one for each object.
func (o *CodeObject) readMetadata() error {
	notes, err := o.metadataNotes()
	if err != nil {
		return err
	}
	o.Target = o.targetFromFlags()
	for _, note := range notes {
		var m metadata
		if err := checkValue(msgpack.NewDecoder(bytes.NewReader(note)), 0); err != nil {
			return fmt.Errorf("its metadata: %w", err)
		}
		if err := msgpack.Unmarshal(note, &m); err != nil {
			return fmt.Errorf("its metadata: %w", err)
		}
		_, id, _ := strings.Cut(m.Target, "--")
		o.Target = cmp.Or(id, o.Target)
		for _, k := range m.Kernels {
			o.Kernels = append(o.Kernels, k.kernel(o.Target))
		}
	}
	return nil
}

func (o *CodeObject) metadataNotes() (notes [][]byte, err error) {
	const header, metadataNote = 12, 32
	padded := func(n uint64) uint64 { return (n + 3) &^ 3 }
	total := 0
	for _, s := range o.file.Sections {
		if s.Type != elf.SHT_NOTE {
			continue
		}
		rest, err := o.stored(s)
		if err != nil {
			return nil, err
		}
		if total += len(rest); total > maxMetadata {
			return nil, fmt.Errorf("its notes are over the limit of %d MiB", maxMetadata>>20)
		}
		for len(rest) >= header {
			field := func(i int) uint64 { return uint64(binary.LittleEndian.Uint32(rest[4*i:])) }
			start := header + padded(field(0))
			body, ok := within(rest, start, field(1))
			if !ok {
				return nil, errors.New("a note lies outside its section")
			}
			if string(rest[header:header+field(0)]) == "AMDGPU\x00" && field(2) == metadataNote {
				notes = append(notes, body)
			}
			rest = rest[min(start+padded(field(1)), uint64(len(rest))):]
		}
	}
	return notes, nil
}

// checkValue walks one value. The decoder allocates whatever length a list
// claims and recurses without limit, so it must see only what has passed this.
func checkValue(d *msgpack.Decoder, depth int) error {
	const maxDepth = 32
	code, err := d.PeekCode()
	n, width := 0, 1
	switch {
	case err != nil:
	case depth > maxDepth:
		err = errors.New("it is nested too deeply")
	case msgpcode.IsFixedMap(code) || code == msgpcode.Map16 || code == msgpcode.Map32:
		n, err = d.DecodeMapLen()
		width = 2
	case msgpcode.IsFixedArray(code) || code == msgpcode.Array16 || code == msgpcode.Array32:
		n, err = d.DecodeArrayLen()
	default:
		err = d.Skip()
	}
	for i := int64(0); i < int64(n)*int64(width) && err == nil; i++ {
		err = checkValue(d, depth+1)
	}
	return err
}

func (m *kernelMetadata) kernel(target string) Kernel {
	k := Kernel{
		Name: m.Name, ScalarRegisters: int(m.SGPRs), VectorRegisters: int(m.VGPRs), Accumulators: int(m.AGPRs),
		ScalarSpills: int(m.SGPRSpills), VectorSpills: int(m.VGPRSpills), LocalMemory: int(m.Local),
		ScratchMemory: int(m.Scratch), WavefrontSize: int(m.WavefrontSize), MaxGroupSize: int(m.MaxGroupSize),
	}
	for i := range min(len(m.RequiredLocal), len(k.RequiredLocal)) {
		k.RequiredLocal[i] = int(m.RequiredLocal[i])
	}
	for _, a := range m.Args {
		if !strings.HasPrefix(a.Kind, "hidden_") {
			k.Params = append(k.Params, Param{a.Name, a.Type, a.Kind, a.AddressSpace, a.Access, a.Const, int(a.Offset), int(a.Size)})
		}
	}
	k.Waves, k.MaxWaves = occupancy(target, &k)
	return k
}

// processors names the low byte of an ELF header's flags. It is needed only for
// version 3, whose metadata has no target, so it ends where that version did.
var processors = map[byte]string{
	0x20: "gfx600", 0x21: "gfx601", 0x22: "gfx700", 0x23: "gfx701", 0x24: "gfx702", 0x25: "gfx703", 0x26: "gfx704",
	0x28: "gfx801", 0x29: "gfx802", 0x2a: "gfx803", 0x2b: "gfx810", 0x2c: "gfx900", 0x2d: "gfx902", 0x2e: "gfx904",
	0x2f: "gfx906", 0x30: "gfx908", 0x31: "gfx909", 0x32: "gfx90c", 0x33: "gfx1010", 0x34: "gfx1011", 0x35: "gfx1012",
	0x36: "gfx1030", 0x37: "gfx1031", 0x38: "gfx1032", 0x39: "gfx1033", 0x3a: "gfx602", 0x3b: "gfx705", 0x3c: "gfx805",
	0x3d: "gfx1035", 0x3e: "gfx1034", 0x3f: "gfx90a", 0x40: "gfx940", 0x41: "gfx1100", 0x42: "gfx1013", 0x44: "gfx1103",
	0x45: "gfx1036", 0x46: "gfx1101", 0x47: "gfx1102",
}

func (o *CodeObject) targetFromFlags() string {
	const flagsOffset = 48 // debug/elf does not expose e_flags
	return processors[o.data[flagsOffset]]
}
