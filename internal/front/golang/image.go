package golang

import (
	"fmt"
	"go/ast"
	"go/types"
	"strings"

	"github.com/cleat-go/cleat/internal/front/golang/code"
)

// A handle is an image parameter.
type handle struct {
	c             string
	dims          int
	channel       types.Type
	read, written bool
}

func init() {
	for typ, dims := range map[string]int{"Image": 2, "Image3D": 3} {
		methods := map[string]imageMethod{"At": (*kernel).pixelAt, "Set": (*kernel).setPixel, "Sample": (*kernel).sample}
		for axis, name := range []string{"Width", "Height", "Depth"}[:dims] {
			methods[name] = func(_ *kernel, m *handle, _ []value) []value { return []value{m.size(axis)} }
		}
		for name, method := range methods {
			intrinsics[kernPath+"."+typ+"."+name] = method.intrinsic
		}
	}
}

// An imageMethod is an intrinsic whose receiver is known.
type imageMethod func(k *kernel, m *handle, args []value) []value

func (f imageMethod) intrinsic(k *kernel, results *types.Tuple, args []value) []value {
	return k.dispatch(args[0], results, func(t *target) []value {
		refused := t.handle.read && t.handle.written
		out := f(k, t.handle, args[1:])
		if !refused && t.handle.read && t.handle.written {
			k.refuse("a kernel cannot both read and write the image %s; write to a second one, or use a slice", t.name)
		}
		return out
	})
}

// handleParameter declares an image by what the kernel turns out to do with it.
func (k *kernel) handleParameter(t types.Type, name, c string) (value, func() string) {
	m := &handle{c: c, dims: 2, channel: types.Unalias(t).(*types.Named).TypeArgs().At(0)}
	if KernName(t) == "Image3D" {
		m.dims = 3
	}
	image := k.newTarget(name)
	image.handle = m
	return reference(t, image), func() string {
		switch {
		case m.written && m.dims == 3:
			return "go_written_image3d " + c + ", "
		case m.written:
			return "write_only image2d_t " + c + ", "
		}
		return fmt.Sprintf("read_only image%dd_t %s, ", m.dims, c)
	}
}

// handleLiteral returns a literal of one of kern's opaque types.
func (k *kernel) handleLiteral(_ *ast.CompositeLit, t types.Type) value {
	return k.refused(t, "a kernel cannot make a %s; use the one that it is given", k.typeName(t))
}

func (m *handle) size(axis int) value {
	query := [...]string{"width", "height", "depth"}[axis]
	return value{typ: intType, c: fmt.Sprintf("((long)get_image_%s(%s))", query, m.c), stable: true}
}

// accessor returns the name of the function that reads or writes the image's channels.
func (k *kernel) accessor(verb string, m *handle) string {
	return verb + "_image" + map[string]string{"float": "f", "int": "i", "uint": "ui"}[k.ctype(m.channel)]
}

// vector joins two to four numbers as C's image functions take them.
func vector(scalar string, parts []value) string {
	var list []string
	for _, p := range parts {
		list = append(list, "("+scalar+")"+p.c)
	}
	if len(list) == 3 {
		list = append(list, "0")
	}
	return fmt.Sprintf("(%s%d)(%s)", scalar, len(list), strings.Join(list, ", "))
}

// checkPixel panics outside the image.
func (k *kernel) checkPixel(m *handle, point []value) (guard string) {
	for axis, i := range point {
		guard = both(guard, k.checkIndex(i, m.size(axis), "pixel"))
	}
	return guard
}

func (k *kernel) pixelAt(m *handle, point []value) []value {
	return k.readPixel(m, func(texel string) {
		k.when(k.checkPixel(m, point), func() {
			k.emit(code.Define, texel, fmt.Sprintf("%s = %s(%s, %s);", texel, k.accessor("read", m), m.c, vector("int", point)))
		})
	})
}

// readPixel returns the pixel that fill leaves in a vector, which starts as zeros.
func (k *kernel) readPixel(m *handle, fill func(texel string)) []value {
	m.read = true
	texel := k.declare("texel", k.ctype(m.channel)+"4").Name
	k.emit(code.Define, texel, texel+" = 0;")
	fill(texel)
	pixel := k.newVariable("pixel", types.NewArray(m.channel, 4))
	for c := range int64(4) {
		k.assign(pixel.item(intValue(c)), expression(m.channel, texel+".s"+itoa(c)))
	}
	return []value{pixel.frozen()}
}

func (k *kernel) setPixel(m *handle, args []value) []value {
	m.written = true
	point, pixel := args[:m.dims], args[m.dims]
	var channels []value
	for c := range int64(4) {
		channels = append(channels, pixel.item(intValue(c)))
	}
	k.when(k.checkPixel(m, point), func() {
		k.effect("%s(%s, %s, %s);", k.accessor("write", m), m.c, vector("int", point), vector(k.ctype(m.channel), channels))
	})
	return nil
}

// sample takes the steps of package kern's own body.
func (k *kernel) sample(m *handle, args []value) []value {
	normalized, linear, address := k.field(args[0], 0), k.field(args[0], 1), k.field(args[0], 2)
	if !is(m.channel, types.IsFloat) {
		linear = boolValue(false)
	}
	along := func(axis int) string { return fmt.Sprintf("(int)%s, %s, %s", m.size(axis).c, normalized.c, address.c) }
	var point []value
	for axis, x := range args[1:] {
		shifted := fmt.Sprintf("go_in_pixels(%s, %s) - (%s ? 0.5f : 0.0f)", x.c, along(axis), linear.c)
		point = append(point, k.stable(expression(float32Type, shifted)))
	}

	// Each bit of a corner chooses between the two neighbours along one axis.
	corner := func(bits int) (read, weight string) {
		var at []value
		var weights []string
		for axis, x := range point {
			step, share := bits>>axis&1, fmt.Sprintf("(%s - floor(%[1]s))", x.c)
			if step == 0 {
				share = "(1 - " + share + ")"
			}
			at, weights = append(at, expression(runeType, fmt.Sprintf("go_tap(%s, %d, %s)", x.c, step, along(axis)))), append(weights, share)
		}
		return fmt.Sprintf("%s(%s, go_bordered, %s)", k.accessor("read", m), m.c, vector("int", at)), strings.Join(weights, " * ")
	}
	return k.readPixel(m, func(texel string) {
		first, weight := corner(0)
		k.emit(code.Define, texel, texel+" = "+first+";")
		if isFalse(linear) {
			return
		}
		k.when(linear.c, func() {
			k.emit(code.Define, texel, texel+" *= "+weight+";")
			for bits := 1; bits < 1<<m.dims; bits++ {
				read, weight := corner(bits)
				k.emit(code.Define, texel, texel+" += "+weight+" * "+read+";")
			}
		})
	})
}
