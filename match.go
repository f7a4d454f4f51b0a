package cleat

import (
	"errors"
	"reflect"
	"strings"

	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// This file says whether an argument suits its parameter. It looks at types and
// lengths, and changes nothing.

// match checks operand a against parameter i.
func (k *Kernel) match(i int, a *operand) error {
	switch t := k.sig.Params[i].Type; {
	case t.Kind == lang.Pointer && t.Space == lang.Local:
		return k.matchLocal(i, a)
	case t.Kind == lang.Pointer:
		return k.matchPointer(i, a)
	case t.Kind == lang.Image:
		return matchImage(&k.sig.Params[i], a)
	case a.kind == argSampler && (t.Kind == lang.Sampler || t.Kind == lang.Unknown):
		return nil
	case t.Kind == lang.Sampler:
		return errMismatch
	}
	return k.matchValue(i, a)
}

func (k *Kernel) matchLocal(i int, a *operand) error {
	if a.kind != argLocal {
		return errors.New("use cleat.Local")
	}
	if a.n < 0 {
		return errs.Errorf("the length %d is negative", a.n)
	}
	return k.matchElements(i, a)
}

func (k *Kernel) matchPointer(i int, a *operand) error {
	if a.kind != argSlice && a.kind != argBuffer {
		return errMismatch
	}
	if err := k.matchElements(i, a); err != nil {
		return err
	}
	if a.dir == dirOut && k.sig.Params[i].Type.ReadOnly() {
		return errors.New("it is passed as Out, but the kernel never writes to it")
	}
	return nil
}

func matchImage(p *lang.Param, a *operand) error {
	if a.kind != argImage {
		return errMismatch
	}
	image := a.view().image
	if image.Shape != p.Type.Shape {
		return errs.Errorf("the image is an %v", image.Shape)
	}
	// A kernel that has several families may choose among them as it runs.
	if need := image.Type.Accessors(); p.Accessors != 0 && p.Accessors&need == 0 {
		if p.Type.Go {
			channel := [...]string{lang.FloatAccessors: "float32", lang.SignedAccessors: "int32", lang.UnsignedAccessors: "uint32"}
			return errs.Errorf("the image is read as %s; this kernel takes %s", channel[need], channelsFor[p.Accessors])
		}
		return errs.Errorf("the kernel uses read_image%s or write_image%[1]s, which take %s; this image needs read_image%s or write_image%[3]s",
			p.Accessors.Suffixes()[0], channelsFor[p.Accessors], need.Suffixes()[0])
	}
	return nil
}

// channelsFor says which images suit a kernel's accessors.
var channelsFor = map[lang.Accessors]string{
	lang.FloatAccessors:                           "floating-point channels, or 8- or 16-bit ones without ImageSpec.Integer",
	lang.SignedAccessors:                          "signed integer channels, with ImageSpec.Integer",
	lang.UnsignedAccessors:                        "unsigned integer channels, with ImageSpec.Integer",
	lang.SignedAccessors | lang.UnsignedAccessors: "integer channels, with ImageSpec.Integer",
	lang.FloatAccessors | lang.SignedAccessors:    "channels that are not unsigned integers",
	lang.FloatAccessors | lang.UnsignedAccessors:  "channels that are not signed integers",
}

func (k *Kernel) matchValue(i int, a *operand) error {
	t := k.sig.Params[i].Type
	switch {
	case a.kind == argSlice && a.typ.raw && a.dir == dirByParam:
		if a.n == 0 || t.Kind != lang.Unknown && a.n != t.Size {
			return errs.Errorf("it has %d bytes, not %d", a.n, t.Size)
		}
		return nil
	case a.kind != argValue:
		return errMismatch
	case a.typ.number != lang.Unknown && t.Kind.IsArithmetic():
		return nil // it is converted, if its value allows
	case t.Kind == lang.Unknown:
		return a.typ.errInC // only the driver knows the size, and it checks it
	case k.matched[i].Load() == a.typ:
		return nil
	}
	matchLayout := matchElement
	if t.Kind == lang.Vector {
		matchLayout = matchType // a lone 3-vector needs no padding
	}
	if err := errs.First(matchLayout(a.typ.Type, t), a.typ.errFor(t)); err != nil {
		return err
	}
	k.matched[i].Store(a.typ)
	return nil
}

// matchElements checks that a's elements suit pointer parameter i.
func (k *Kernel) matchElements(i int, a *operand) error {
	g, elem := a.typ, k.sig.Params[i].Type.Elem
	switch {
	case k.matched[i].Load() == g:
		return nil
	case g.errFor(elem) != nil:
		return g.errFor(elem)
	case g.raw:
		if elem.Size > 0 && a.n%elem.Size != 0 {
			return errs.Errorf("%d bytes are not a whole number of %v, which has %d", a.n, elem, elem.Size)
		}
		return nil
	case elem.Kind == lang.Vector && elem.Len != 3 && !elem.Go && elem.Elem.Admits(g.number):
		if a.n%elem.Len != 0 {
			return errs.Errorf("%d elements are not a whole number of %v", a.n, elem)
		}
		return nil
	}
	if err := matchElement(g.Type, elem); err != nil {
		return err
	}
	k.matched[i].Store(g)
	return nil
}

// errMismatch says that two types differ in a way that their names show.
var errMismatch = errors.New("the types differ")

// matchElement checks that arrays of g and of c have the same layout.
func matchElement(g reflect.Type, c *lang.Type) error {
	if c.Kind == lang.Unknown || c.Kind == lang.Void {
		return nil
	}
	if err := matchType(g, c); err != nil {
		return err
	}
	if int(g.Size()) != c.Size {
		return errs.Errorf("%v has %d bytes, but %v has %d", g, g.Size(), c, c.Size)
	}
	return nil
}

// matchType checks that g has c's members at c's offsets. Padding at the end
// is left to the caller: a struct's next field may supply it.
func matchType(g reflect.Type, c *lang.Type) error {
	if g.Kind() == reflect.Array && g.Elem() == reflect.TypeFor[Raw]() && g.Len() == c.Size {
		return nil
	}
	switch c.Kind {
	case lang.Vector:
		return matchVector(g, c)
	case lang.Struct:
		return matchStruct(g, c)
	case lang.Array:
		if g.Kind() != reflect.Array || g.Len() != c.Len {
			return errMismatch
		}
		return matchElement(g.Elem(), c.Elem)
	case lang.Union, lang.Pointer:
		// Go has nothing like these, so any bytes will do.
		if int(g.Size()) != c.Size {
			return errs.Errorf("%v has %d bytes, but %v has %d", g, g.Size(), c, c.Size)
		}
		return nil
	}
	kind := scalarKind(g)
	if c.Go {
		kind = kindInGo(g)
	}
	if !c.Admits(kind) {
		return errMismatch
	}
	return nil
}

func matchVector(g reflect.Type, c *lang.Type) error {
	kind, n := lanesOf(g)
	padded := c.Len == 3 && n == 4
	if c.Elem.Admits(kind) && (n == c.Len || padded) {
		return nil
	}
	if c.Len == 3 && c.Elem.Admits(scalarKind(g)) {
		return errs.Errorf("a %v has a fourth component of padding; use cleat.%s", c, goVectorName(c))
	}
	return errMismatch
}

func goVectorName(c *lang.Type) string {
	name := c.String()
	capitals := 1
	if name[0] == 'u' {
		capitals = 2
	}
	return strings.ToUpper(name[:capitals]) + name[capitals:]
}

func matchStruct(g reflect.Type, c *lang.Type) error {
	if g.Kind() != reflect.Struct {
		return errMismatch
	}
	fields := dataFields(g)
	for _, cf := range c.Fields {
		aligned := len(fields) > 0 && int(fields[0].Offset) == cf.Offset
		if cf.Type.Size == 0 || !aligned && !c.Go && isPadding(cf.Name) {
			continue
		}
		if len(fields) == 0 {
			return errs.Errorf("%v has no field for %s, at offset %d", g, cf.Name, cf.Offset)
		}
		gf := fields[0]
		fields = fields[1:]
		if !aligned {
			return errs.Errorf("field %s is at offset %d in Go, but %s is at offset %d in the kernel", gf.Name, gf.Offset, cf.Name, cf.Offset)
		}
		if err := matchType(gf.Type, cf.Type); errors.Is(err, errMismatch) {
			return errs.Errorf("field %s is %v in Go, but %s is %v in the kernel", gf.Name, gf.Type, cf.Name, cf.Type)
		} else if err != nil {
			return errs.Errorf("field %s: %w", gf.Name, err)
		}
	}
	if len(fields) > 0 {
		return errs.Errorf("field %s, at offset %d, is not in %v; name padding _", fields[0].Name, fields[0].Offset, c)
	}
	return nil
}

// isPadding reports whether a kernel's field is named as padding. C has no
// blank name, so such a field may face a _ in Go.
func isPadding(name string) bool {
	name = strings.ToLower(name)
	return strs.HasPrefix(name, "_") || strs.HasPrefix(name, "pad")
}
