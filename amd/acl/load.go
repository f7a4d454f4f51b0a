// Package acl is a thin binding to ACL, the compiler library of AMD's older
// OpenCL drivers. Its functions are those of acl.h, version 0.8, without their
// prefix. They are safe from many goroutines, and take turns.
//
// The binding follows AMD's headers and is tested against a stand-in library
// written in C. It has met no real driver. For current GPUs, use package
// [github.com/cleat-go/cleat/amd].
package acl

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"

	"github.com/cleat-go/cleat/internal/sys/dynlib"
)

// ErrNotLoaded is the error of a call before [Load] or after [Unload].
var ErrNotLoaded = errors.New("the ACL library is not loaded")

const symbolVersion = "ACL_0.8"

var (
	libraryNames = []string{"amdocl12cl64", "amdoclcl64", "amdhsacl64", "amdocl64", "amdocl-orca64"}
	entryPoints  = []string{
		"aclGetTargetInfo", "aclCompilerInit", "aclCompilerFini", "aclReadFromMem", "aclReadFromFile",
		"aclBinaryInit", "aclBinaryFini", "aclWriteToMem", "aclWriteToFile",
		"aclInsertSection", "aclExtractSection", "aclRemoveSection", "aclInsertSymbol", "aclExtractSymbol", "aclRemoveSymbol",
		"aclQueryInfo", "aclDbgAddArgument", "aclCompile", "aclDisassemble",
	}
)

var state struct {
	sync.Mutex
	library dynlib.Library
	funcs   map[string]dynlib.Func // nil unless loaded
	objects int                    // compilers and binaries that are not finished
	log     []byte                 // what the running call has reported
}

// Load loads the first of the named libraries that has every entry point, and
// does nothing if one is loaded already. With no names it tries those of AMD's
// drivers: libamdocl12cl64.so, libamdoclcl64.so, libamdhsacl64.so,
// libamdocl64.so and libamdocl-orca64.so, or on Windows amdocl12cl64.dll and so on.
func Load(names ...string) error {
	state.Lock()
	defer state.Unlock()
	if state.funcs != nil {
		return nil
	}
	if len(names) == 0 {
		format := map[bool]string{false: "lib%s.so", true: "%s.dll"}[runtime.GOOS == "windows"]
		for _, name := range libraryNames {
			names = append(names, fmt.Sprintf(format, name))
		}
	}
	var errs []error
	for _, name := range names {
		var err error
		if dynlib.KeepSignals(func() { err = open(name) }); err == nil {
			return nil
		}
		errs = append(errs, fmt.Errorf("  %s: %w", name, err))
	}
	return fmt.Errorf("cannot load AMD's older compiler, ACL. Tried:\n%w\n"+
		"It comes only with AMD's Catalyst driver, and with AMDGPU-PRO's legacy OpenCL", errors.Join(errs...))
}

func open(name string) error {
	if name == "" || strings.ContainsRune(name, 0) {
		return dynlib.ErrNotFound
	}
	library, err := dynlib.Open(name)
	if err != nil {
		return err
	}
	funcs := map[string]dynlib.Func{}
	for _, f := range entryPoints {
		if funcs[f] = library.VersionedFunc(f, symbolVersion); funcs[f] == 0 {
			return errors.Join(fmt.Errorf("it has no %s@%s", f, symbolVersion), library.Close())
		}
	}
	// These may be missing. The C library's are found through ACL's link to it.
	funcs["aclFreeMem"] = library.VersionedFunc("aclFreeMem", symbolVersion)
	funcs["malloc"], funcs["free"] = library.Func("malloc"), library.Func("free")
	state.library, state.funcs = library, funcs
	return nil
}

// IsLoaded reports whether the library is loaded.
func IsLoaded() bool {
	state.Lock()
	defer state.Unlock()
	return state.funcs != nil
}

// Unload unloads the library, if it is loaded. It fails while a [Compiler] or a
// [Binary] is not finished.
func Unload() (err error) {
	state.Lock()
	defer state.Unlock()
	if state.objects > 0 {
		return fmt.Errorf("cannot unload ACL: %d compilers and binaries are not finished", state.objects)
	}
	if state.funcs != nil {
		dynlib.KeepSignals(func() { err = state.library.Close() })
		state.funcs = nil
	}
	return err
}

// A call is one use of an entry point. A bad argument keeps it from running.
type call struct {
	dynlib.Frame
	name   string
	status Error
}

// do runs body with the library to itself, and returns the call's status.
func do(name string, body func(*call)) error {
	state.Lock()
	defer state.Unlock()
	if state.funcs == nil {
		return ErrNotLoaded
	}
	c := &call{name: name}
	defer c.Release()
	dynlib.KeepSignals(func() { body(c) })
	if c.status != 0 {
		return fmt.Errorf("%s: %w", name, c.status)
	}
	return nil
}

// run calls a function that returns its status.
func (c *call) run(args ...uintptr) {
	if c.status == 0 {
		c.status = Error(state.funcs[c.name].Call(args))
	}
}

// get calls a function that stores its status through its last parameter.
func (c *call) get(args ...uintptr) uintptr {
	if c.status != 0 {
		return 0
	}
	return state.funcs[c.name].Call(append(args, dynlib.Addr(&c.Frame, &c.status)))
}

// create is get for a compiler or a binary.
func (c *call) create(args ...uintptr) object {
	addr := c.get(args...)
	if addr == 0 {
		c.status = cmp.Or(c.status, errGeneral)
	} else if c.status == 0 {
		state.objects++
	}
	return object{addr}
}

// text passes a string, and optional passes a null pointer for an empty one.
func (c *call) text(s string) uintptr {
	if strings.ContainsRune(s, 0) {
		c.status = errArgument
	}
	return c.String(s)
}

func (c *call) optional(s string) uintptr {
	if s == "" {
		return 0
	}
	return c.text(s)
}

func (c *call) compiler(cl *Compiler) uintptr {
	if cl == nil || cl.addr == 0 {
		c.status = errCompiler
		return 0
	}
	return cl.addr
}

func (c *call) binary(b *Binary) uintptr {
	if b == nil || b.addr == 0 {
		c.status = errBinary
		return 0
	}
	return b.addr
}

// finish calls a function that frees o.
func (c *call) finish(o *object) {
	c.run(o.addr)
	o.addr = 0
	state.objects--
}

// logEntry is the aclLogFunction, which has no parameter for a context.
var logEntry = sync.OnceValue(func() dynlib.Func {
	return dynlib.Callback(func(message, size uintptr) uintptr {
		state.log = append(state.log, strings.TrimRight(string(dynlib.View(message, size)), "\x00")...)
		return 0
	})
})

// logged is run for a function whose last parameter is an aclLogFunction.
func (c *call) logged(args ...uintptr) string {
	defer func() { state.log = nil }()
	c.run(append(args, uintptr(logEntry()))...)
	return string(state.log)
}
