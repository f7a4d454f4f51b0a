// Package bundled is how a program lies in a bundle: which sections there are,
// what their symbols hold, and which of them suit a device. The file
// docs/reference/bundle-format.md is the specification.
package bundled

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"github.com/cleat-go/cleat/bundle"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/jsondoc"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// The sections with fixed names, and the symbols.
const (
	ProgramSection = "program"
	SourceSection  = "source"
	SPIRVSection   = "spirv"

	programSymbol = "program.json"
	sourceSymbol  = "source.cl"
	spirvSymbol   = "module.spv"
	targetSymbol  = "target.json"
	binarySymbol  = "binary"
)

// A Program is what a bundle holds.
type Program struct {
	Name       string     `json:"name"` // the source file's, without its folder
	Options    Options    `json:"options"`
	Signatures Signatures `json:"signatures,omitempty"` // as the built-in compiler sees them
	// IncludeMacros are the names that chose the source's files; see [front.ChooseIncludes].
	IncludeMacros map[string]map[string]int `json:"include_macros,omitempty"`

	Source   []byte   `json:"-"` // with its includes, and without the defines
	SPIRV    []byte   `json:"-"`
	Binaries []Binary `json:"-"`
}

// Options are what every entry was built with.
type Options struct {
	Defines  []lang.Define `json:"defines,omitempty"`
	Standard string        `json:"standard,omitempty"` // such as "CL1.2"
	FastMath bool          `json:"fast_math,omitempty"`
}

// ForBuild returns the options in the form that a build takes.
func (o Options) ForBuild() *lang.Options {
	return &lang.Options{Defines: slices.Clone(o.Defines), Standard: o.Standard, FastMath: o.FastMath}
}

// The kinds of Binary.
const (
	AMD    = "amd"    // a code object
	Driver = "driver" // what a driver gave as its program's binary
)

// A Binary is machine code for one target.
type Binary struct {
	Section string `json:"-"`
	Code    []byte `json:"-"`

	Kind       string           `json:"kind"`
	Target     string           `json:"target"`             // a target ID of AMD's, or a device's name
	Platform   string           `json:"platform,omitempty"` // a driver's
	Version    string           `json:"version"`            // the driver's, or comgr's
	Signatures Signatures       `json:"signatures,omitempty"`
	Usage      map[string]Usage `json:"usage,omitempty"` // by kernel, where a driver tells
}

// Usage is what a driver says that a kernel needs. Memory is in bytes.
type Usage struct {
	Registers     int    `json:"registers,omitempty"`
	LocalMemory   int    `json:"local_memory,omitempty"`
	ScratchMemory int    `json:"scratch_memory,omitempty"`
	SpillBytes    int    `json:"spill_bytes,omitempty"`
	RequiredLocal [3]int `json:"required_local,omitzero"`
	Architecture  string `json:"architecture,omitempty"` // such as "sm_90"
}

// Is reports whether data starts as a bundle does, or any ZIP archive.
func Is(data []byte) bool { return bytes.HasPrefix(data, []byte("PK\x03\x04")) }

// HasGoKernels reports whether the program's kernels were written in Go.
func (p *Program) HasGoKernels() bool {
	return lang.Signatures(p.Signatures).HasGoKernels() || lang.HasGoKernels(p.Source)
}

// Parse reads the program in a bundle's file.
func Parse(data []byte) (*Program, error) {
	b, err := bundle.Parse(data)
	if err != nil {
		return nil, err
	}
	return Read(b)
}

// Read returns the program in a bundle. It passes over sections and kinds of
// binary that it does not know.
func Read(b *bundle.Bundle) (*Program, error) {
	p := new(Program)
	decode := func(section, symbol string, read func(jsondoc.Node) error) error {
		if text, ok := b.Symbol(section, symbol); ok {
			if err := jsondoc.Read(text, read); err != nil {
				return errs.Errorf("the bundle is malformed: %s/%s: %w", section, symbol, err)
			}
		}
		return nil
	}
	if err := decode(ProgramSection, programSymbol, p.read); err != nil {
		return nil, err
	}
	p.Source, _ = b.Symbol(SourceSection, sourceSymbol)
	p.SPIRV, _ = b.Symbol(SPIRVSection, spirvSymbol)
	for _, section := range b.Sections() {
		if !lists.Contains(b.Symbols(section), binarySymbol) {
			continue
		}
		bin := Binary{Section: section}
		if err := decode(section, targetSymbol, bin.read); err != nil {
			return nil, err
		}
		if bin.Kind == AMD || bin.Kind == Driver {
			bin.Code, _ = b.Symbol(section, binarySymbol)
			p.Binaries = append(p.Binaries, bin)
		}
	}
	return p, nil
}

// read fills in the fields that have a name in JSON.
func (p *Program) read(n jsondoc.Node) (err error) {
	p.Name = n.Get("name").Text()
	options := n.Get("options")
	p.Options = Options{Standard: options.Get("standard").Text(), FastMath: options.Get("fast_math").Bool()}
	for _, d := range options.Get("defines").List() {
		p.Options.Defines = append(p.Options.Defines, lang.Define{Name: d.Get("name").Text(), Value: d.Get("value").Text()})
	}
	if macros := n.Get("include_macros"); macros.Exists() {
		p.IncludeMacros = map[string]map[string]int{}
		macros.Each(func(name string, choices jsondoc.Node) {
			p.IncludeMacros[name] = map[string]int{}
			choices.Each(func(value string, choice jsondoc.Node) { p.IncludeMacros[name][value] = choice.Int() })
		})
	}
	p.Signatures, err = ReadSignatures(n.Get("signatures"))
	return err
}

// read fills in the fields that have a name in JSON.
func (b *Binary) read(n jsondoc.Node) (err error) {
	b.Kind, b.Target = n.Get("kind").Text(), n.Get("target").Text()
	b.Platform, b.Version = n.Get("platform").Text(), n.Get("version").Text()
	if usage := n.Get("usage"); usage.Exists() {
		b.Usage = map[string]Usage{}
		usage.Each(func(kernel string, u jsondoc.Node) { b.Usage[kernel] = readUsage(u) })
	}
	b.Signatures, err = ReadSignatures(n.Get("signatures"))
	return err
}

func readUsage(n jsondoc.Node) Usage {
	u := Usage{
		Registers: n.Get("registers").Int(), LocalMemory: n.Get("local_memory").Int(), ScratchMemory: n.Get("scratch_memory").Int(),
		SpillBytes: n.Get("spill_bytes").Int(), Architecture: n.Get("architecture").Text(),
	}
	for i, size := range n.Get("required_local").List() {
		if i < len(u.RequiredLocal) {
			u.RequiredLocal[i] = size.Int()
		}
	}
	return u
}

// Bundle returns the program as a bundle.
func (p *Program) Bundle() (*bundle.Bundle, error) {
	b := new(bundle.Bundle)
	encode := func(section, symbol string, value any) error {
		text, err := json.Marshal(value)
		return errors.Join(err, b.InsertSymbol(section, symbol, append(text, '\n')))
	}
	err := encode(ProgramSection, programSymbol, p)
	if p.Source != nil {
		err = errors.Join(err, b.InsertSymbol(SourceSection, sourceSymbol, p.Source))
	}
	if p.SPIRV != nil {
		err = errors.Join(err, b.InsertSymbol(SPIRVSection, spirvSymbol, p.SPIRV))
	}
	for _, bin := range p.Binaries {
		err = errors.Join(err, encode(bin.Section, targetSymbol, bin), b.InsertSymbol(bin.Section, binarySymbol, bin.Code))
	}
	return b, err
}

// SourceEntry returns the source, and the options that it was built with.
func (p *Program) SourceEntry() (*lang.Source, *lang.Options) {
	return &lang.Source{Name: p.Name, Text: p.Source}, p.Options.ForBuild()
}

// Entries lists the sections that hold the program in some form.
func (p *Program) Entries() []string {
	var names []string
	for _, bin := range p.Binaries {
		lists.Push(&names, bin.Section)
	}
	if p.SPIRV != nil {
		lists.Push(&names, SPIRVSection)
	}
	if p.Source != nil {
		lists.Push(&names, SourceSection)
	}
	return names
}

// Bytes returns the program as a bundle's file.
func (p *Program) Bytes() ([]byte, error) {
	b, err := p.Bundle()
	if err != nil {
		return nil, err
	}
	return b.Bytes()
}
