package algo

import (
	"embed"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cl"
)

//go:embed kernels
var kernelFiles embed.FS

// A recipe is the start of a program: the caller's code, and then the macros
// that fit the kernel files to a type and a device. In that order, the macros
// cannot touch the caller's names.
type recipe struct {
	text   []byte
	double bool // it needs float64
	// The size of group to try first, and the least that the kernel works with.
	group, leastGroup int
}

// newRecipe starts a recipe with the macros that common.cl describes.
func newRecipe(code userCode, t numberType, l layout) *recipe {
	r := &recipe{text: append(make([]byte, 0, 512), code.text...), double: code.double || t.double(), group: l.group, leastGroup: 1}
	return r.define("T", t.name).number("RUN", l.run(t.size))
}

func (r *recipe) add(pieces ...string) *recipe {
	for _, p := range pieces {
		r.text = append(r.text, p...)
	}
	return r
}

func (r *recipe) define(name, value string) *recipe { return r.add("#define ", name, " ", value, "\n") }

func (r *recipe) number(name string, n int) *recipe { return r.define(name, strconv.Itoa(n)) }

func (r *recipe) flag(name string, on bool) *recipe {
	if on {
		return r.define(name, "1")
	}
	return r.define(name, "0")
}

// opaque defines V as a type of that size, for elements that are only moved.
func (r *recipe) opaque(size int) *recipe {
	word := min(size&-size, 8)
	name := unsignedOfSize(word).name
	switch {
	case size == word:
		return r.add("typedef ", name, " V;\n")
	case size == 16:
		return r.add("typedef uint4 V;\n")
	}
	return r.add("typedef struct { ", name, " words[", strconv.Itoa(size/word), "]; } V;\n")
}

// kernels builds the recipe with some kernel files, for groups of that size.
func (c *call) kernels(r *recipe, group int, files ...string) map[string]*cleat.Kernel {
	if c.err != nil {
		return nil
	}
	key := strings.Join(files, " ") + "\n" + strconv.Itoa(group) + "\n" + string(r.text)
	p := c.cached(key)
	if p == nil {
		if p, c.err = c.build(r, group, files); c.err != nil {
			return nil
		}
		c.keep(key, p)
	}
	return p.kernels
}

// roundingFlags make a GPU's float32 division and square root round as Go's do, if it
// can. OpenCL allows them an error of a few units, which processors do not make use of.
func roundingFlags(dev *cleat.Device) []string {
	id, _, ok := dev.OpenCL()
	if !ok || dev.Info().Kind != cleat.GPU {
		return nil
	}
	config, _ := cl.InfoValue[uint64](cl.GetDeviceInfo, id, cl.DEVICE_SINGLE_FP_CONFIG) // failing, it promises nothing
	if config&cl.FP_CORRECTLY_ROUNDED_DIVIDE_SQRT == 0 {
		return nil
	}
	return []string{"-cl-fp32-correctly-rounded-divide-sqrt"}
}

func (c *call) build(r *recipe, group int, files []string) (*program, error) {
	// Without contraction, a*b + c rounds twice on every device.
	source := []byte("#pragma OPENCL FP_CONTRACT OFF\n")
	if c.info.Has("cl_khr_fp64") {
		source = append(source, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"...)
	} else if r.double {
		return nil, fmt.Errorf("%w: the device has no float64", errors.ErrUnsupported)
	}
	source = fmt.Appendf(source, "%s#define GROUP %d\n", r.text, group)
	for _, name := range append([]string{"common"}, files...) {
		text, err := kernelFiles.ReadFile("kernels/" + name + ".cl")
		if err != nil {
			return nil, err
		}
		source = fmt.Appendf(source, "#line 1 \"algo/%s.cl\"\n%s", name, text)
	}
	// PoCL counts a build's warnings on the program's terminal.
	built, err := c.dev.Compile(c.ctx, cleat.Bytes("algo.cl", source), cleat.DriverFlags("-w"), cleat.DriverFlags(c.rounding...))
	if failed, ok := errors.AsType[*cleat.BuildError](err); ok && c.rewriting != nil {
		c.rewriting.relocate(failed)
	}
	if err != nil {
		return nil, err
	}
	defer built.Close()
	p := &program{kernels: map[string]*cleat.Kernel{}}
	for _, name := range built.KernelNames() {
		if p.kernels[name], err = built.Kernel(name); err != nil {
			return nil, err
		}
	}
	return p, nil
}
