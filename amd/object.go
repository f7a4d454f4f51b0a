package amd

import (
	"bytes"
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"slices"
)

// A CodeObject is an ELF file for an AMD GPU: an Object or an Executable.
type CodeObject struct {
	Target   string // a target ID, such as "gfx90a:xnack-"
	Version  int    // of the code object's format: 3 or later
	Kernels  []Kernel
	Sections []Section
	Symbols  []Symbol // those that lie in a section, by section and address

	data   []byte
	file   *elf.File
	byName map[string]Symbol
}

// A Section is a part of a code object.
type Section struct {
	Name          string
	Address, Size uint64
}

// A Symbol is a named part of a section. A kernel has two: its code under its
// own name, and its descriptor under that name and ".kd".
type Symbol struct {
	Name, Section string
	Address, Size uint64
	Function      bool

	index elf.SectionIndex
}

// Parse reads a code object, and keeps no reference to data.
func Parse(data []byte) (*CodeObject, error) {
	const osHSA = 64
	if !bytes.HasPrefix(data, []byte(elf.ELFMAG)) {
		return nil, errors.New("not an AMD code object: it is not an ELF file")
	}
	o := &CodeObject{data: bytes.Clone(data), byName: map[string]Symbol{}}
	var err error
	if o.file, err = elf.NewFile(bytes.NewReader(o.data)); err != nil {
		return nil, fmt.Errorf("the code object is truncated or damaged: %w", err)
	}
	if o.file.Machine != elf.EM_AMDGPU || o.file.Class != elf.ELFCLASS64 {
		return nil, fmt.Errorf("not an AMD code object: it is an ELF file for %v", o.file.Machine)
	}
	if o.Version = int(o.file.ABIVersion) + 2; o.file.OSABI != osHSA || o.Version < 3 {
		return nil, fmt.Errorf("%w: only code objects for HSA, of version 3 or later, can be read", errors.ErrUnsupported)
	}
	if err = o.readTables(); err == nil {
		err = o.readMetadata()
	}
	if err != nil {
		return nil, fmt.Errorf("the code object is truncated or damaged: %w", err)
	}
	return o, nil
}

func (o *CodeObject) readTables() error {
	for _, s := range o.file.Sections {
		if s.Type != elf.SHT_NULL {
			o.Sections = append(o.Sections, Section{s.Name, s.Addr, s.Size})
		}
	}
	symbols, err := o.file.Symbols()
	if errors.Is(err, elf.ErrNoSymbols) {
		symbols, err = o.file.DynamicSymbols()
	}
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return err
	}
	for _, s := range symbols {
		if s.Name == "" || s.Section == elf.SHN_UNDEF || int(s.Section) >= len(o.file.Sections) {
			continue
		}
		symbol := Symbol{s.Name, o.file.Sections[s.Section].Name, s.Value, s.Size, elf.ST_TYPE(s.Info) == elf.STT_FUNC, s.Section}
		o.Symbols, o.byName[s.Name] = append(o.Symbols, symbol), symbol
	}
	slices.SortStableFunc(o.Symbols, func(a, b Symbol) int {
		return cmp.Or(cmp.Compare(a.index, b.index), cmp.Compare(a.Address, b.Address))
	})
	return nil
}

// Section returns a copy of a section's bytes, as the file has them.
func (o *CodeObject) Section(name string) ([]byte, error) {
	if o.file == nil || o.file.Section(name) == nil {
		return nil, fmt.Errorf("the code object has no section %q", name)
	}
	data, err := o.stored(o.file.Section(name))
	return bytes.Clone(data), err
}

// Symbol returns a copy of a symbol's bytes.
func (o *CodeObject) Symbol(name string) ([]byte, error) {
	_, data, err := o.symbol(name)
	return data, err
}

func (o *CodeObject) symbol(name string) (Symbol, []byte, error) {
	s, ok := o.byName[name]
	if !ok {
		return s, nil, fmt.Errorf("the code object has no symbol %q", name)
	}
	section := o.file.Sections[s.index]
	data, err := o.stored(section)
	if err != nil {
		return s, nil, err
	}
	data, ok = within(data, s.Address-section.Addr, s.Size)
	if !ok {
		return s, nil, fmt.Errorf("symbol %s lies outside its section", name)
	}
	return s, bytes.Clone(data), nil
}

func (o *CodeObject) stored(s *elf.Section) ([]byte, error) {
	if s.Type == elf.SHT_NOBITS {
		return nil, fmt.Errorf("section %s starts as zeros, and has no bytes in the file", s.Name)
	}
	data, ok := within(o.data, s.Offset, s.FileSize)
	if !ok {
		return nil, fmt.Errorf("section %s lies outside the file", s.Name)
	}
	return data, nil
}

func within(data []byte, offset, size uint64) ([]byte, bool) {
	if n := uint64(len(data)); offset > n || size > n-offset {
		return nil, false
	}
	return data[offset : offset+size], true
}
