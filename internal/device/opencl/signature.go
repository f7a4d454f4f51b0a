package opencl

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/driver"
)

// describe asks the driver for the kernel's limits and parameters.
func (k *kernel) describe(exact func() []driver.Param) error {
	get := func(h cl.Kernel, name cl.KernelWorkGroupInfo, size uint, value unsafe.Pointer, sizeRet *uint) error {
		return cl.GetKernelWorkGroupInfo(h, k.d.id, name, size, value, sizeRet)
	}
	maxGroup, err1 := cl.InfoValue[int](get, k.handle, cl.KERNEL_WORK_GROUP_SIZE)
	required, err2 := cl.InfoValue[[3]int](get, k.handle, cl.KERNEL_COMPILE_WORK_GROUP_SIZE)
	preferred, err3 := cl.InfoValue[int](get, k.handle, cl.KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)
	local, err4 := cl.InfoValue[int64](get, k.handle, cl.KERNEL_LOCAL_MEM_SIZE)
	n, err5 := cl.InfoValue[uint32](cl.GetKernelInfo, k.handle, cl.KERNEL_NUM_ARGS)
	if err := errors.Join(err1, err2, err3, err4, err5); err != nil {
		return err
	}
	if k.d.nvidia() {
		// It answers 256 for nearly any kernel, and runs larger groups.
		maxGroup = k.d.Adapter.Info.MaxGroupSize
	}
	k.sig.MaxGroupSize, k.sig.RequiredLocal, k.sig.PreferredGroup, k.sig.LocalMemory = maxGroup, required, preferred, int(local)
	var err error
	k.sig.Params, err = k.params(n, exact)
	return err
}

// params reads the source only if the driver's answer is not enough.
func (k *kernel) params(n uint32, exact func() []driver.Param) ([]driver.Param, error) {
	if complete(k.sig.Params, n) {
		return k.sig.Params, nil
	}
	params := make([]driver.Param, n)
	for i := range n {
		var err error
		if params[i], err = k.param(i); err == nil {
			continue
		}
		if all := exact(); len(all) == len(params) && !slices.ContainsFunc(all, func(p driver.Param) bool { return p.Type.Kind == driver.Unknown }) {
			return all, nil
		}
		return nil, fmt.Errorf("parameter %d: %w", i, err)
	}
	if slices.ContainsFunc(params, func(p driver.Param) bool { return vague(p.Type) }) {
		refine(params, exact())
	}
	return params, nil
}

var (
	spaces = map[uint32]driver.Space{
		cl.KERNEL_ARG_ADDRESS_GLOBAL: driver.Global, cl.KERNEL_ARG_ADDRESS_CONSTANT: driver.Constant,
		cl.KERNEL_ARG_ADDRESS_LOCAL: driver.Local,
	}
	accesses = map[uint32]driver.Access{
		cl.KERNEL_ARG_ACCESS_READ_ONLY: driver.ReadOnly, cl.KERNEL_ARG_ACCESS_WRITE_ONLY: driver.WriteOnly,
		cl.KERNEL_ARG_ACCESS_READ_WRITE: driver.ReadWrite,
	}
)

func (k *kernel) param(i uint32) (driver.Param, error) {
	get := func(h cl.Kernel, name cl.KernelArgInfo, size uint, value unsafe.Pointer, sizeRet *uint) error {
		return cl.GetKernelArgInfo(h, i, name, size, value, sizeRet)
	}
	name, err := cl.InfoString(get, k.handle, cl.KERNEL_ARG_NAME)
	if err != nil {
		return driver.Param{}, err
	}
	typeName, err1 := cl.InfoString(get, k.handle, cl.KERNEL_ARG_TYPE_NAME)
	space, err2 := cl.InfoValue[uint32](get, k.handle, cl.KERNEL_ARG_ADDRESS_QUALIFIER)
	access, err3 := cl.InfoValue[uint32](get, k.handle, cl.KERNEL_ARG_ACCESS_QUALIFIER)
	qualifiers, err4 := cl.InfoValue[uint64](get, k.handle, cl.KERNEL_ARG_TYPE_QUALIFIER)
	if err := errors.Join(err1, err2, err3, err4); err != nil {
		return driver.Param{}, err
	}
	t := namedType(typeName)
	mode, opaque := accesses[access]
	switch {
	case t.Kind == driver.Image:
		t.Access = mode
	case opaque && t.Kind == driver.Unknown && !strings.Contains(typeName, "*") ||
		qualifiers&cl.KERNEL_ARG_TYPE_PIPE != 0 || typeName == "queue_t":
		return driver.Param{}, fmt.Errorf("%w: %s has the type %s", errors.ErrUnsupported, name, typeName)
	case spaces[space] != driver.Private && t.Kind != driver.SamplerType:
		t = &driver.Type{Kind: driver.Pointer, Size: 8, Elem: t, Space: spaces[space], Const: qualifiers&cl.KERNEL_ARG_TYPE_CONST != 0}
	}
	return driver.Param{Name: name, Type: t}, nil
}

// namedType returns the type that a driver names, or what it points to.
func namedType(name string) *driver.Type {
	name = strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(name), "*"))
	for _, prefix := range []string{"__read_only ", "__write_only ", "__read_write "} {
		name = strings.TrimPrefix(name, prefix)
	}
	if rest, ok := strings.CutPrefix(name, "unsigned "); ok {
		name = "u" + rest
	}
	if t, ok := standardTypes()[name]; ok {
		return &t
	}
	return &driver.Type{Kind: driver.Unknown, Name: name}
}

var standardTypes = sync.OnceValue(func() map[string]driver.Type {
	types := map[string]driver.Type{"sampler_t": {Kind: driver.SamplerType}}
	for kind := driver.Void; kind <= driver.Double; kind++ {
		scalar := driver.Scalar(kind)
		types[scalar.String()] = *scalar
		for _, n := range []int{2, 3, 4, 8, 16} {
			if kind > driver.Bool {
				types[scalar.String()+strconv.Itoa(n)] = *driver.VectorOf(kind, n)
			}
		}
	}
	for shape := driver.Image1D; shape <= driver.Image3D; shape++ {
		types[shape.String()] = driver.Type{Kind: driver.Image, Shape: shape}
	}
	return types
})
