// Package bundle reads and writes cleat's bundles: files that hold one program
// for many targets.
//
// A bundle is a set of named sections, and a section is a set of named symbols,
// each a string of bytes. "cleat build" makes a section for the source, for
// SPIR-V and for each binary, and Compile in package cleat chooses among them.
// Other sections and symbols are yours. The file docs/reference/bundle-format.md
// in the repository describes the format and the sections.
package bundle

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/replace"
)

// A Bundle is a set of sections. The zero Bundle is empty and ready to use. It
// copies the data that goes in and out, and may be read from many goroutines
// while none changes it.
type Bundle struct {
	sections map[string]map[string][]byte // none is empty
}

// Sections lists the sections in alphabetical order.
func (b *Bundle) Sections() []string { return lists.SortedKeys(b.sections) }

// Symbols lists a section's symbols in alphabetical order.
func (b *Bundle) Symbols(section string) []string {
	return lists.SortedKeys(b.sections[section])
}

// Section returns a section's symbols, and whether the section exists.
func (b *Bundle) Section(name string) (map[string][]byte, bool) {
	symbols, ok := b.sections[name]
	return cloneSymbols(symbols), ok
}

// Symbol returns a symbol's data, and whether the symbol exists.
//
//go:noinline
func (b *Bundle) Symbol(section, name string) ([]byte, bool) {
	data, ok := b.sections[section][name]
	return bytes.Clone(data), ok
}

// InsertSection adds a section of at least one symbol, or replaces it whole.
//
// A name has 1 to 128 ASCII letters, digits and the characters _ + - and dot,
// and does not start or end with a dot.
func (b *Bundle) InsertSection(name string, symbols map[string][]byte) error {
	if len(symbols) == 0 {
		return errs.Errorf("section %q has no symbols", name)
	}
	for _, symbol := range lists.SortedKeys(symbols) {
		if err := checkNames(name, symbol); err != nil {
			return err
		}
	}
	b.RemoveSection(name)
	for symbol, data := range symbols {
		b.put(name, symbol, bytes.Clone(data))
	}
	return nil
}

// InsertSymbol adds or replaces a symbol, and adds its section if need be.
// Names are as for [Bundle.InsertSection].
func (b *Bundle) InsertSymbol(section, name string, data []byte) error {
	if err := checkNames(section, name); err != nil {
		return err
	}
	b.put(section, name, bytes.Clone(data))
	return nil
}

// RemoveSection removes a section, and reports whether it existed.
func (b *Bundle) RemoveSection(name string) bool {
	_, ok := b.sections[name]
	delete(b.sections, name)
	return ok
}

// RemoveSymbol removes a symbol, and reports whether it existed. A section goes
// with its last symbol.
func (b *Bundle) RemoveSymbol(section, name string) bool {
	_, ok := b.sections[section][name]
	delete(b.sections[section], name)
	if len(b.sections[section]) == 0 {
		delete(b.sections, section)
	}
	return ok
}

// ReadFile reads the bundle in a file.
func ReadFile(path string) (*Bundle, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errs.Errorf("%s is not a regular file", path)
	}
	if info.Size() > maxSize {
		return nil, errs.Errorf("%s: %w", path, errTooLarge)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	b, err := Parse(data)
	if err != nil {
		return nil, errs.Errorf("%s: %w", path, err)
	}
	return b, nil
}

// WriteFile writes the bundle to a file. It replaces the file in one step.
// A link is followed, and the file keeps its mode.
func (b *Bundle) WriteFile(path string) error {
	data, err := b.Bytes()
	if err != nil {
		return err
	}
	return replace.WriteFile(path, data, 0o666)
}

// Extract writes each symbol to the file dir/SECTION/SYMBOL, and makes dir if
// need be. Each file is replaced in one step. It follows no link out of dir.
func (b *Bundle) Extract(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, section := range b.Sections() {
		if err := root.MkdirAll(section, 0o777); err != nil {
			return err
		}
		for name, data := range b.sections[section] {
			if err := replace.WriteIn(root, filepath.Join(section, name), data, 0o666); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *Bundle) put(section, name string, data []byte) {
	if b.sections == nil {
		b.sections = map[string]map[string][]byte{}
	}
	if b.sections[section] == nil {
		b.sections[section] = map[string][]byte{}
	}
	b.sections[section][name] = data
}

func cloneSymbols(symbols map[string][]byte) map[string][]byte {
	out := maps.Clone(symbols)
	for name, data := range out {
		out[name] = bytes.Clone(data)
	}
	return out
}

const maxName = 128

// checkNames accepts only names that stay one element of a path on every system.
func checkNames(section, symbol string) error {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_+-."
	for _, name := range []string{section, symbol} {
		if name == "" || len(name) > maxName || strings.Trim(name, allowed) != "" || strings.Trim(name, ".") != name {
			return errs.Errorf("the name %.140q is not 1 to %d letters, digits, '_', '+', '-' and inner dots", name, maxName)
		}
	}
	if section == versionFile {
		return errs.Errorf("the section name %q is reserved", section)
	}
	return nil
}
