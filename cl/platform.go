package cl

import (
	"errors"
	"strings"
	"unsafe"

	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/dynlib"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// A platform is one platform of a driver, with its functions.
type platform struct {
	_ [0]func() // so no equality function is linked

	id      PlatformID
	name    string
	version int // 120 for OpenCL 1.2
	devices int

	// Every object of an installable driver starts with the address of the
	// dispatch table; under version 2 of that interface, data follows it.
	// The objects of any other library are opaque, and table is zero.
	table, data uintptr

	funcs [len(functions)]dynlib.Func
}

// icd2Tag in a table's first slot says that functions are found by name.
const icd2Tag uint64 = 0x4F50454E434C3331

// word reads the i'th pointer-sized word of C memory.
//
//go:noinline
func word(base uintptr, i int) uintptr {
	return unsafe.Slice((*uintptr)(dynlib.Pointer(base)), i+1)[i]
}

// owner returns the platform whose functions serve object, or nil.
func (s *state) owner(object uintptr) *platform {
	if object == 0 {
		return nil
	}
	if s.platforms[0].table == 0 {
		return s.platforms[0]
	}
	table := word(object, 0)
	var best *platform
	for _, p := range s.platforms {
		switch {
		case p.table != table:
		case p.data != 0 && p.data == word(object, 1):
			return p
		case best == nil || p.version > best.version:
			best = p
		}
	}
	if best != nil || table == 0 {
		return best
	}
	// A driver may keep several copies of its table.
	for _, p := range s.platforms {
		if word(p.table, int(fnGetPlatformInfo)) == word(table, int(fnGetPlatformInfo)) {
			return p
		}
	}
	return nil
}

// lookup calls a function that maps a name to a function.
func lookup(finder dynlib.Func, name string, before ...uintptr) dynlib.Func {
	if finder == 0 {
		return 0
	}
	f := newFrame(finder)
	defer f.end()
	return dynlib.Func(f.call(append(before, f.text(name))...))
}

// A library is a driver, a loader or a complete implementation of OpenCL.
type library struct{ dynlib.Library }

func (l library) extension(name string) dynlib.Func {
	if fn := lookup(l.Func("clGetExtensionFunctionAddress"), name); fn != 0 {
		return fn
	}
	return l.Func(name)
}

// probe returns the library's working platforms, and what was wrong with the
// others. It changes no state of this package.
func (l library) probe() ([]*platform, error) {
	list, bind := l.extension("clIcdGetPlatformIDsKHR"), l.bindTable
	if list == 0 {
		list, bind = l.Func("clGetPlatformIDs"), l.bindExports
	}
	if list == 0 {
		return nil, errors.New("not an OpenCL library: it has neither clIcdGetPlatformIDsKHR nor clGetPlatformIDs")
	}
	ids, err := platformIDs(list)
	if err != nil {
		return nil, errs.Errorf("listing its platforms: %w", err)
	}
	var good []*platform
	for _, id := range ids {
		p := &platform{id: id}
		failure := errors.New("it lists a null platform")
		if id != 0 {
			failure = bind(p)
		}
		if failure == nil {
			failure = p.countDevices()
		}
		if failure != nil {
			err = failure
			continue
		}
		good = append(good, p)
	}
	return good, err
}

func platformIDs(list dynlib.Func) ([]PlatformID, error) {
	const limit = 1024 // beyond it, the count is garbage
	f := newFrame(list)
	defer f.end()
	n := stage(f, new(uint32))
	if err := status(f.call(0, 0, addr(n))); err != nil {
		return nil, err
	}
	if *n == 0 {
		return nil, PLATFORM_NOT_FOUND_KHR
	}
	if *n > limit {
		return nil, errs.Errorf("it claims to have %d", *n)
	}
	ids := make([]PlatformID, *n)
	return ids, status(f.call(uintptr(*n), holdSlice(f, ids), 0))
}

// bindTable binds the functions of an installable driver.
func (l library) bindTable(p *platform) error {
	if p.table = word(uintptr(p.id), 0); p.table == 0 {
		return errors.New("its platform has no dispatch table")
	}
	if uint64(word(p.table, 0)) == icd2Tag {
		return l.bindByName(p)
	}
	p.funcs[fnGetPlatformInfo] = dynlib.Func(word(p.table, int(fnGetPlatformInfo)))
	if err := p.identify(); err != nil {
		return err
	}
	for id := range functions {
		p.funcs[id] = p.slot(id)
	}
	return nil
}

// slot reads the dispatch table, which in an older driver ends early.
func (p *platform) slot(id int) dynlib.Func {
	if fn := functions[id]; fn.name == "" || fn.since > p.version {
		return 0
	}
	return dynlib.Func(word(p.table, id))
}

// bindByName binds a driver that has version 2 of the ICD interface.
func (l library) bindByName(p *platform) error {
	finder := l.extension("clIcdGetFunctionAddressForPlatformKHR")
	for id, fn := range functions {
		if fn.name != "" {
			p.funcs[id] = lookup(finder, fn.name, uintptr(p.id))
		}
	}
	// Data that is already set belongs to a loader in this process.
	if set := l.extension("clIcdSetPlatformDispatchDataKHR"); set != 0 && word(uintptr(p.id), 1) == 0 {
		set.Call([]uintptr{uintptr(p.id), uintptr(p.id)})
	}
	p.data = word(uintptr(p.id), 1)
	return p.identify()
}

// bindExports binds the functions that a loader or a complete implementation
// exports.
func (l library) bindExports(p *platform) error {
	for id, fn := range functions {
		if fn.name != "" {
			p.funcs[id] = l.Func(fn.name)
		}
	}
	if err := p.identify(); err != nil {
		return err
	}
	extensions, _ := InfoString(p.info, p.id, PLATFORM_EXTENSIONS)
	if !lists.Contains(strings.Fields(extensions), "cl_khr_icd") {
		return nil
	}
	if p.table = word(uintptr(p.id), 0); p.table == 0 {
		return nil
	}
	if uint64(word(p.table, 0)) == icd2Tag {
		p.data = word(uintptr(p.id), 1)
		return nil
	}
	// A loader jumps through a slot without looking at it.
	for id := range functions {
		if p.slot(id) == 0 {
			p.funcs[id] = 0
		}
	}
	return nil
}

// info is GetPlatformInfo for a platform that is not listed yet.
func (p *platform) info(id PlatformID, param PlatformInfo, size uint, value unsafe.Pointer, sizeRet *uint) error {
	f, err := p.begin(fnGetPlatformInfo)
	if err != nil {
		return err
	}
	defer f.end()
	return status(f.call(uintptr(id), uintptr(param), uintptr(size), f.hold(value), f.hold(unsafe.Pointer(sizeRet))))
}

func (p *platform) identify() error {
	version, err := InfoString(p.info, p.id, PLATFORM_VERSION)
	if err == nil {
		p.name, err = InfoString(p.info, p.id, PLATFORM_NAME)
	}
	if err != nil {
		return errs.Errorf("querying its platform: %w", err)
	}
	p.version = lang.OpenCLVersion(version)
	if p.version < 100 {
		return errs.Errorf("platform %q has the malformed version %q", p.name, version)
	}
	return nil
}

func (p *platform) countDevices() error {
	f, err := p.begin(fnGetDeviceIDs)
	if err == nil {
		defer f.end()
		n := stage(f, new(uint32))
		if err = status(f.call(uintptr(p.id), DEVICE_TYPE_ALL, 0, 0, addr(n))); err == nil {
			p.devices = int(*n)
		}
	}
	if err != nil && !errors.Is(err, DEVICE_NOT_FOUND) {
		return errs.Errorf("listing the devices of %q: %w", p.name, err)
	}
	return nil
}
