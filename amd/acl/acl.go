package acl

import (
	"bytes"
	"debug/elf"
	"unsafe"

	"github.com/cleat-go/cleat/internal/sys/dynlib"
)

type object struct{ addr uintptr }

// A Compiler is an aclCompiler.
type Compiler struct{ object }

// A Binary is an aclBinary: an ELF container for every stage of one program.
type Binary struct{ object }

// TargetInfo is an aclTargetInfo. Its numbers mean something only to the library.
type TargetInfo struct{ Arch, Chip uint32 }

// CompilerOptions name libraries to use in place of the compiler's own parts.
type CompilerOptions struct {
	Compiler, FrontEnd, Optimizer, Linker, CodeGenerator, BackEnd, ShaderCompiler string
}

// BinaryOptions are an aclBinaryOptions.
type BinaryOptions struct {
	Class          elf.Class // ELFCLASS64 if it is zero
	KernelArgAlign uint32
}

// The C structs, of version 0.8.1. Each starts with its own size.
type (
	targetInfo struct {
		size uintptr
		TargetInfo
	}
	compilerOptions struct {
		size        uintptr
		libraries   [7]uintptr
		alloc, free dynlib.Func
	}
	binaryOptions struct {
		size           uintptr
		class, order   uint32
		_              uintptr // a temporary file
		kernelArgAlign uint32
		alloc, free    dynlib.Func
	}
)

// binarySize is sizeof(aclBinary), by which aclBinaryInit tells the version.
const binarySize = 120

// GetTargetInfo looks up a device, such as "Tahiti", of an architecture such as
// "amdil", "amdil64", "hsail64" or "x86-64".
func GetTargetInfo(arch, device string) (info TargetInfo, err error) {
	err = do("aclGetTargetInfo", func(c *call) {
		if args := []uintptr{c.text(arch), c.text(device), dynlib.Addr(&c.Frame, &c.status)}; c.status == 0 {
			ids := uint64(state.funcs[c.name].CallPair(args)[1])
			info = TargetInfo{uint32(ids), uint32(ids >> 32)}
		}
	})
	return info, err
}

// CompilerInit makes a compiler. The options may be nil.
func CompilerInit(options *CompilerOptions) (*Compiler, error) {
	cl := new(Compiler)
	err := do("aclCompilerInit", func(c *call) {
		var raw *compilerOptions
		if o := options; o != nil {
			raw = &compilerOptions{size: unsafe.Sizeof(*raw), alloc: state.funcs["malloc"], free: state.funcs["free"]}
			for i, name := range []string{o.Compiler, o.FrontEnd, o.Optimizer, o.Linker, o.CodeGenerator, o.BackEnd, o.ShaderCompiler} {
				raw.libraries[i] = c.optional(name)
			}
		}
		cl.object = c.create(dynlib.Addr(&c.Frame, raw))
	})
	if err != nil {
		return nil, err
	}
	return cl, nil
}

// CompilerFini frees a compiler.
func CompilerFini(cl *Compiler) error {
	return do("aclCompilerFini", func(c *call) {
		if c.compiler(cl) != 0 {
			c.finish(&cl.object)
		}
	})
}

func newBinary(name string, args func(*call) []uintptr) (*Binary, error) {
	b := new(Binary)
	if err := do(name, func(c *call) { b.object = c.create(args(c)...) }); err != nil {
		return nil, err
	}
	return b, nil
}

// BinaryInit makes an empty binary for a target.
func BinaryInit(target TargetInfo, options BinaryOptions) (*Binary, error) {
	return newBinary("aclBinaryInit", func(c *call) []uintptr {
		if options.Class == elf.ELFCLASSNONE {
			options.Class = elf.ELFCLASS64
		}
		raw := &binaryOptions{
			size: unsafe.Sizeof(binaryOptions{}), class: uint32(options.Class), order: uint32(elf.ELFDATA2LSB),
			kernelArgAlign: options.KernelArgAlign, alloc: state.funcs["malloc"], free: state.funcs["free"],
		}
		return []uintptr{binarySize, dynlib.Addr(&c.Frame, &targetInfo{unsafe.Sizeof(targetInfo{}), target}), dynlib.Addr(&c.Frame, raw)}
	})
}

// ReadFromMem reads a binary from memory.
func ReadFromMem(data []byte) (*Binary, error) {
	return newBinary("aclReadFromMem", func(c *call) []uintptr { return []uintptr{c.Bytes(data), uintptr(len(data))} })
}

// ReadFromFile reads a binary from a file.
func ReadFromFile(path string) (*Binary, error) {
	return newBinary("aclReadFromFile", func(c *call) []uintptr { return []uintptr{c.text(path)} })
}

// BinaryFini frees a binary.
func BinaryFini(b *Binary) error {
	return do("aclBinaryFini", func(c *call) {
		if c.binary(b) != 0 {
			c.finish(&b.object)
		}
	})
}

// WriteToMem returns a binary's file.
func WriteToMem(b *Binary) (data []byte, err error) {
	err = do("aclWriteToMem", func(c *call) {
		var addr, size uintptr
		if c.run(c.binary(b), dynlib.Addr(&c.Frame, &addr), dynlib.Addr(&c.Frame, &size)); c.status != 0 {
			return
		}
		data = bytes.Clone(dynlib.View(addr, size))
		if free := state.funcs["aclFreeMem"]; free != 0 {
			free.Call([]uintptr{b.addr, addr})
		} else if free := state.funcs["free"]; free != 0 {
			free.Call([]uintptr{addr})
		}
	})
	return data, err
}

// WriteToFile writes a binary to a file.
func WriteToFile(b *Binary, path string) error {
	return do("aclWriteToFile", func(c *call) { c.run(c.binary(b), c.text(path)) })
}

// InsertSection adds data to a binary as a section.
func InsertSection(cl *Compiler, b *Binary, data []byte, section Section) error {
	return do("aclInsertSection", func(c *call) {
		c.run(c.compiler(cl), c.binary(b), c.Bytes(data), uintptr(len(data)), uintptr(section))
	})
}

// InsertSymbol adds data to a section as a symbol.
func InsertSymbol(cl *Compiler, b *Binary, data []byte, section Section, symbol string) error {
	return do("aclInsertSymbol", func(c *call) {
		c.run(c.compiler(cl), c.binary(b), c.Bytes(data), uintptr(len(data)), uintptr(section), c.text(symbol))
	})
}

// ExtractSection returns a copy of a section.
func ExtractSection(cl *Compiler, b *Binary, section Section) (data []byte, err error) {
	err = do("aclExtractSection", func(c *call) { data = c.extract(cl, b, uintptr(section)) })
	return data, err
}

// ExtractSymbol returns a copy of a symbol.
func ExtractSymbol(cl *Compiler, b *Binary, section Section, symbol string) (data []byte, err error) {
	err = do("aclExtractSymbol", func(c *call) { data = c.extract(cl, b, uintptr(section), c.text(symbol)) })
	return data, err
}

func (c *call) extract(cl *Compiler, b *Binary, what ...uintptr) []byte {
	size := new(uintptr)
	addr := c.get(append([]uintptr{c.compiler(cl), c.binary(b), dynlib.Addr(&c.Frame, size)}, what...)...)
	if c.status != 0 {
		return nil
	}
	return bytes.Clone(dynlib.View(addr, *size))
}

// RemoveSection removes a section.
func RemoveSection(cl *Compiler, b *Binary, section Section) error {
	return do("aclRemoveSection", func(c *call) { c.run(c.compiler(cl), c.binary(b), uintptr(section)) })
}

// RemoveSymbol removes a symbol.
func RemoveSymbol(cl *Compiler, b *Binary, section Section, symbol string) error {
	return do("aclRemoveSymbol", func(c *call) { c.run(c.compiler(cl), c.binary(b), uintptr(section), c.text(symbol)) })
}

// QueryInfo returns the answer to a query as the library lays it out. The
// kernel is "" for a query about the whole binary.
func QueryInfo(cl *Compiler, b *Binary, query Query, kernel string) (data []byte, err error) {
	err = do("aclQueryInfo", func(c *call) {
		size := new(uintptr)
		ask := func(into uintptr) {
			c.run(c.compiler(cl), c.binary(b), uintptr(query), c.optional(kernel), into, dynlib.Addr(&c.Frame, size))
		}
		if ask(0); c.status == 0 {
			data = make([]byte, *size)
			ask(c.Bytes(data))
		}
	})
	if err != nil {
		return nil, err
	}
	return data, nil
}

// DbgAddArgument adds a parameter to a kernel's metadata, for a debugger.
func DbgAddArgument(cl *Compiler, b *Binary, kernel, name string, byValue bool) error {
	return do("aclDbgAddArgument", func(c *call) {
		c.run(c.compiler(cl), c.binary(b), c.text(kernel), c.text(name), map[bool]uintptr{true: 1}[byValue])
	})
}

// Compile takes a binary from one stage to another. It returns what the
// compiler reported, whether it succeeds or not.
func Compile(cl *Compiler, b *Binary, options string, from, to Type) (log string, err error) {
	err = do("aclCompile", func(c *call) {
		log = c.logged(c.compiler(cl), c.binary(b), c.text(options), uintptr(from), uintptr(to))
	})
	return log, err
}

// Disassemble returns a kernel's machine code as text.
func Disassemble(cl *Compiler, b *Binary, kernel string) (text string, err error) {
	err = do("aclDisassemble", func(c *call) { text = c.logged(c.compiler(cl), c.binary(b), c.text(kernel)) })
	return text, err
}
