package opencl

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// describe asks the driver for the kernel's limits and parameters.
func (k *kernel) describe(exact func() []lang.Param) error {
	get := func(h cl.Kernel, name cl.KernelWorkGroupInfo, size uint, value unsafe.Pointer, sizeRet *uint) error {
		return cl.GetKernelWorkGroupInfo(h, k.d.id, name, size, value, sizeRet)
	}
	maxGroup, err1 := cl.InfoValue[int](get, k.handle, cl.KERNEL_WORK_GROUP_SIZE)
	required, err2 := cl.InfoValue[[3]int](get, k.handle, cl.KERNEL_COMPILE_WORK_GROUP_SIZE)
	preferred, err3 := cl.InfoValue[int](get, k.handle, cl.KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)
	local, err4 := cl.InfoValue[int64](get, k.handle, cl.KERNEL_LOCAL_MEM_SIZE)
	n, err5 := cl.InfoValue[uint32](cl.GetKernelInfo, k.handle, cl.KERNEL_NUM_ARGS)
	if err := errs.Join(err1, err2, err3, err4, err5); err != nil {
		return err
	}
	if k.d.UnderstatesGroups {
		maxGroup = k.d.Adapter.Info.MaxGroupSize
	}
	k.sig.MaxGroupSize, k.sig.RequiredLocal, k.sig.PreferredGroup, k.sig.LocalMemory = maxGroup, required, preferred, int(local)
	var err error
	k.sig.Params, err = k.params(n, exact)
	if err == nil && k.d.narrow {
		return checkNarrow(k.sig.Params)
	}
	return err
}

// params reads the source only if the driver's answer is not enough.
func (k *kernel) params(n uint32, exact func() []lang.Param) ([]lang.Param, error) {
	if complete(k.sig.Params, n) {
		return k.sig.Params, nil
	}
	params := make([]lang.Param, n)
	for i := range n {
		var err error
		if params[i], err = k.param(i); err == nil {
			name := params[i].Name
			params[i].Name = k.d.sourceName(name, func() bool {
				return lists.Any(exact(), func(p lang.Param) bool { return p.Name == name })
			})
			continue
		}
		if all := exact(); len(all) == len(params) && !lists.Any(all, func(p lang.Param) bool { return p.Type.Kind == lang.Unknown }) {
			return all, nil
		}
		return nil, errs.Errorf("parameter %d: %w", i, err)
	}
	// No driver tells which accessors a kernel uses on an image.
	if lists.Any(params, func(p lang.Param) bool { return vague(p.Type) || p.Type.Kind == lang.Image }) {
		refine(params, exact())
	}
	return params, nil
}

// spaceOf translates an argument's address qualifier. A private one has no space.
func spaceOf(qualifier uint32) lang.Space {
	switch qualifier {
	case cl.KERNEL_ARG_ADDRESS_GLOBAL:
		return lang.Global
	case cl.KERNEL_ARG_ADDRESS_CONSTANT:
		return lang.Constant
	case cl.KERNEL_ARG_ADDRESS_LOCAL:
		return lang.Local
	}
	return lang.NoSpace
}

// accessOf translates an argument's access qualifier, if it has one.
func accessOf(qualifier uint32) (mode lang.ImageAccess, ok bool) {
	switch qualifier {
	case cl.KERNEL_ARG_ACCESS_READ_ONLY:
		return lang.ReadOnly, true
	case cl.KERNEL_ARG_ACCESS_WRITE_ONLY:
		return lang.WriteOnly, true
	case cl.KERNEL_ARG_ACCESS_READ_WRITE:
		return lang.ReadWrite, true
	}
	return mode, false
}

func (k *kernel) param(i uint32) (lang.Param, error) {
	get := func(h cl.Kernel, name cl.KernelArgInfo, size uint, value unsafe.Pointer, sizeRet *uint) error {
		return cl.GetKernelArgInfo(h, i, name, size, value, sizeRet)
	}
	name, err := cl.InfoString(get, k.handle, cl.KERNEL_ARG_NAME)
	if err != nil {
		return lang.Param{}, err
	}
	typeName, err1 := cl.InfoString(get, k.handle, cl.KERNEL_ARG_TYPE_NAME)
	space, err2 := cl.InfoValue[uint32](get, k.handle, cl.KERNEL_ARG_ADDRESS_QUALIFIER)
	access, err3 := cl.InfoValue[uint32](get, k.handle, cl.KERNEL_ARG_ACCESS_QUALIFIER)
	qualifiers, err4 := cl.InfoValue[uint64](get, k.handle, cl.KERNEL_ARG_TYPE_QUALIFIER)
	if err := errs.Join(err1, err2, err3, err4); err != nil {
		return lang.Param{}, err
	}
	t := namedType(typeName)
	mode, opaque := accessOf(access)
	switch {
	case t.Kind == lang.Image:
		t.Access = mode
	case opaque && t.Kind == lang.Unknown && !strs.Contains(typeName, "*") ||
		qualifiers&cl.KERNEL_ARG_TYPE_PIPE != 0 || typeName == "queue_t":
		return lang.Param{}, errs.Errorf("%w: %s has the type %s", errors.ErrUnsupported, name, typeName)
	case spaceOf(space) != lang.NoSpace && t.Kind != lang.Sampler:
		t = &lang.Type{Kind: lang.Pointer, Size: 8, Elem: t, Space: spaceOf(space), Const: qualifiers&cl.KERNEL_ARG_TYPE_CONST != 0}
	}
	return lang.Param{Name: name, Type: t}, nil
}

// namedType returns the type that a driver names, or what it points to.
func namedType(name string) *lang.Type {
	name = strings.TrimSpace(strs.TrimSuffix(strings.TrimSpace(name), "*"))
	for _, prefix := range []string{"__read_only ", "__write_only ", "__read_write "} {
		name = strs.TrimPrefix(name, prefix)
	}
	if rest, ok := strs.CutPrefix(name, "unsigned "); ok {
		name = "u" + rest
	}
	if name == "sampler_t" {
		return &lang.Type{Kind: lang.Sampler}
	}
	for kind := lang.Void; kind <= lang.Double; kind++ {
		switch lanes, ok := strs.CutPrefix(name, kind.String()); {
		case ok && lanes == "":
			return lang.Scalar(kind)
		case ok && kind > lang.Bool && lists.Contains(vectorLengths, lanes):
			n, _ := strconv.Atoi(lanes)
			return lang.VectorOf(kind, n)
		}
	}
	for shape := lang.Image1D; shape <= lang.Image3D; shape++ {
		if name == shape.String() {
			return &lang.Type{Kind: lang.Image, Shape: shape}
		}
	}
	return &lang.Type{Kind: lang.Unknown, Name: name}
}

var vectorLengths = []string{"2", "3", "4", "8", "16"}

// vague reports whether a driver's description of a type lacks something.
func vague(t *lang.Type) bool {
	return t.Kind == lang.Unknown || t.Kind == lang.Pointer && t.Elem.Kind == lang.Unknown
}

// refine replaces the driver's vague types with the front end's, if the two
// speak of the same parameters.
func refine(params, exact []lang.Param) {
	if !slices.EqualFunc(params, exact, func(a, b lang.Param) bool { return a.Name == b.Name }) {
		return
	}
	for i, p := range params {
		t := exact[i].Type
		params[i].Accessors = exact[i].Accessors
		agree := t.Kind == lang.Image || t.Kind == lang.Sampler ||
			(t.Kind == lang.Pointer) == (p.Type.Kind == lang.Pointer) && t.Space == p.Type.Space
		if vague(p.Type) && !vague(t) && agree {
			params[i].Type = t
		}
	}
}
