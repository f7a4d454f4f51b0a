package cl

// The functions whose Go form does not follow from their C declaration.

import (
	"encoding/binary"
	"unsafe"

	"github.com/cleat-go/cleat/internal/sys/dynlib"
)

// GetPlatformIDs is clGetPlatformIDs (OpenCL 1.0). It lists the platforms of
// all loaded drivers.
func GetPlatformIDs(platforms []PlatformID, numPlatforms *uint32) error {
	all := current().platforms
	if numPlatforms != nil {
		*numPlatforms = uint32(len(all))
	}
	switch {
	case len(all) == 0:
		return PLATFORM_NOT_FOUND_KHR
	case len(platforms) == 0 && numPlatforms == nil:
		return INVALID_VALUE
	}
	for i := range min(len(platforms), len(all)) {
		platforms[i] = all[i].id
	}
	return nil
}

// platformIn returns the platform that a property list names, else the first.
func platformIn(properties []ContextProperties) uintptr {
	for i := 0; i+1 < len(properties); i += 2 {
		if properties[i] == CONTEXT_PLATFORM {
			return uintptr(properties[i+1])
		}
	}
	if all := current().platforms; len(all) > 0 {
		return uintptr(all[0].id)
	}
	return 0
}

// CreateProgramWithSource is clCreateProgramWithSource (OpenCL 1.0).
func CreateProgramWithSource(context Context, sources []string) (Program, error) {
	f, err := begin(fnCreateProgramWithSource, uintptr(context), INVALID_CONTEXT)
	if err != nil {
		return 0, err
	}
	defer f.end()
	lengths := make([]uint, len(sources))
	for i, s := range sources {
		lengths[i] = uint(len(s))
	}
	code := stage(f, new(int32))
	r := f.call(uintptr(context), uintptr(len(sources)), f.texts(sources), holdSlice(f, lengths), addr(code))
	return Program(r), status(uintptr(*code))
}

// CreateProgramWithBinary is clCreateProgramWithBinary (OpenCL 1.0). There is
// one binary for each device, and one status unless binaryStatus is empty.
func CreateProgramWithBinary(context Context, devices []DeviceID, binaries [][]byte, binaryStatus []int32) (Program, error) {
	f, err := begin(fnCreateProgramWithBinary, uintptr(context), INVALID_CONTEXT)
	if err != nil {
		return 0, err
	}
	defer f.end()
	if len(binaries) != len(devices) || len(binaryStatus) != 0 && len(binaryStatus) != len(devices) {
		return 0, INVALID_VALUE
	}
	lengths, addrs := make([]uint, len(binaries)), make([]uintptr, len(binaries))
	for i, b := range binaries {
		lengths[i], addrs[i] = uint(len(b)), holdSlice(f, b)
	}
	code := stage(f, new(int32))
	r := f.call(uintptr(context), uintptr(len(devices)), copySlice(f, devices),
		holdSlice(f, lengths), holdSlice(f, addrs), holdSlice(f, binaryStatus), addr(code))
	return Program(r), status(uintptr(*code))
}

// EnqueueNativeKernel is clEnqueueNativeKernel (OpenCL 1.0). It passes
// userFunc a copy of args that holds, at each of memOffsets, the address of
// the corresponding buffer of memList.
func EnqueueNativeKernel(commandQueue CommandQueue, userFunc func(args unsafe.Pointer), args []byte, memList []Mem, memOffsets []uint, eventWaitList []Event, event *Event) error {
	f, err := begin(fnEnqueueNativeKernel, uintptr(commandQueue), INVALID_COMMAND_QUEUE)
	if err != nil {
		return err
	}
	defer f.end()
	if userFunc == nil || len(memOffsets) != len(memList) {
		return INVALID_VALUE
	}
	block := append(make([]byte, nativeHeader), args...)
	base := holdSlice(f, block)
	places := make([]uintptr, len(memList))
	for i, offset := range memOffsets {
		if len(args) < 8 || offset > uint(len(args)-8) {
			return INVALID_VALUE
		}
		binary.NativeEndian.PutUint64(block[nativeHeader+offset:], uint64(memList[i]))
		places[i] = base + nativeHeader + uintptr(offset)
	}
	c := register(entryNative, callback{run: func(args, _, _ uintptr) { userFunc(dynlib.Pointer(args)) }})
	binary.NativeEndian.PutUint64(block, uint64(c.key))
	eventOut := stage(f, event)
	r := f.call(uintptr(commandQueue), c.fn, base, uintptr(len(block)), uintptr(len(memList)), copySlice(f, memList),
		holdSlice(f, places), uintptr(len(eventWaitList)), copySlice(f, eventWaitList), addr(eventOut))
	unstage(event, eventOut)
	return c.settle(status(r))
}

// A Func is an extension function of a driver.
type Func uintptr

// Call calls a function whose parameters are integers and pointers, and
// returns its raw result. Convert a pointer to uintptr in the argument list
// itself, as for a system call; it then stays valid during the call.
//
//go:uintptrescapes
func (fn Func) Call(args ...uintptr) uintptr { return dynlib.Func(fn).Call(args) }

// GetExtensionFunctionAddressForPlatform is
// clGetExtensionFunctionAddressForPlatform (OpenCL 1.2). A name that the
// platform does not know is [INVALID_OPERATION].
func GetExtensionFunctionAddressForPlatform(platform PlatformID, funcName string) (Func, error) {
	f, err := begin(fnGetExtensionFunctionAddressForPlatform, uintptr(platform), INVALID_PLATFORM)
	if err != nil {
		return 0, err
	}
	defer f.end()
	if r := f.call(uintptr(platform), f.text(funcName)); r != 0 {
		return Func(r), nil
	}
	return 0, lacks(funcName)
}

// GetExtensionFunctionAddress is clGetExtensionFunctionAddress (OpenCL 1.0).
// It answers from the first platform that knows the name. A name that none
// knows is [INVALID_OPERATION].
func GetExtensionFunctionAddress(funcName string) (Func, error) {
	for _, p := range current().platforms {
		if fn := lookup(p.funcs[fnGetExtensionFunctionAddress], funcName); fn != 0 {
			return Func(fn), nil
		}
	}
	return 0, lacks(funcName)
}
