package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cmd/cleat/internal/array"
	"github.com/cleat-go/cleat/internal/lang"
)

// load reads the input of a pointer or an image, if it has one.
func (c *call) load(p *param) error {
	if p.in == nil || p.in.format() == zerosFormat {
		return nil
	}
	t, err := c.numberType(p)
	if err != nil {
		return err
	}
	if p.in.format() == textFormat {
		err = p.loadList(t)
	} else {
		err = p.loadFile(t)
	}
	if err == nil {
		err = p.checkBools(p.data.Data)
	}
	if err != nil {
		return err
	}
	for _, s := range []*spec{p.in, p.out} {
		if s == nil || s.size == nil {
			continue
		}
		if s.size.count() != p.size.count() {
			return fmt.Errorf("%s has %s, not %v", p.in.text, plural(p.size.count(), "element"), s.size)
		}
		// A photograph is often stored sideways, and then that size is the one that tools report.
		sideways := !slices.Equal(s.size, p.size) && slices.Equal(s.size, reversed(p.size))
		if sideways && p.in.format() == pictureFormat {
			return fmt.Errorf("%s is %v when upright, not %v; leave the size out", p.in.text, p.size, s.size)
		}
		p.size = s.size
	}
	return nil
}

// numberType returns the type of p's numbers on the device. It is zero for a
// struct, or a name that the driver does not explain.
func (c *call) numberType(p *param) (array.Type, error) {
	declared, given := array.TypeNamed(p.Scalar), p.suffixes().typ
	switch {
	case declared != 0 && given != 0 && given != declared:
		return 0, usagef("it holds %v, not %v", declared, given)
	case p.Kind != cleat.ImageParam || given != 0:
		return cmp.Or(declared, given), nil
	}
	switch cmp.Or(c.usage.images[p.Name], c.usage.images[""]) {
	case 0, lang.FloatAccessors:
		return array.F32, nil
	case lang.SignedAccessors:
		return array.I32, nil
	case lang.UnsignedAccessors:
		return array.U32, nil
	}
	return 0, usagef("the kernel may use images of several types; add :f32, :u8, :u16, :u32 or :i32")
}

// slots returns how many numbers an element of p takes on the device.
func (p *param) slots() int {
	switch {
	case p.Kind == cleat.ImageParam || p.isPadded():
		return 4
	case p.Lanes > 1:
		return p.Lanes
	}
	return max(p.channels, 1)
}

// isPadded reports whether p has OpenCL's vectors of three, which take the room of four.
func (p *param) isPadded() bool { return p.Lanes == 3 && p.inGo == nil }

// rank returns the number of an image's dimensions, counting its layers.
func (p *param) rank() int {
	if p.ImageArray {
		return p.ImageDims + 1
	}
	return p.ImageDims
}

var errNoType = usageError{errors.New("its type of number is not known; add a suffix such as :f32, or use a raw file")}

func (p *param) loadList(t array.Type) error {
	if t == 0 {
		return errNoType
	}
	a, err := array.Parse(p.in.text, t)
	switch lanes := max(p.Lanes, 1); {
	case err != nil:
		return usageError{p.named(err)}
	case p.Kind == cleat.ImageParam:
		return usagef("it needs a file, not %s", p.in.text)
	case a.Len() == 1 && p.in.text[len(p.in.text)-1] != ',':
		return usagef("it needs a file or a list, not the number %s; a list of one is written \"%[1]s,\"", p.in.text)
	case a.Len()%lanes != 0:
		return usagef("%d numbers are not whole vectors of %d", a.Len(), lanes)
	case lanes > 1:
		a.Shape = []int{a.Len() / lanes, lanes}
	}
	return p.takeVectors(a)
}

func (p *param) loadFile(t array.Type) error {
	file, err := readFile(p.in.text)
	if errors.Is(err, fs.ErrNotExist) && !p.ReadOnly && p.use.Writes && p.out == nil {
		return fmt.Errorf("%w (to write it, use -o %s=%s)", err, p.Name, p.in.typed)
	}
	if err != nil {
		return err
	}
	switch p.in.format() {
	case npyFormat:
		err = p.loadNPY(file, t)
	case pictureFormat:
		err = p.loadPicture(file, t)
	default:
		err = p.loadRaw(file, t)
	}
	return fileError(p.in.text, err)
}

func (p *param) loadNPY(file []byte, t array.Type) error {
	held, err := array.DecodeNPY(file)
	if err != nil {
		return err
	}
	white, _ := array.White(held.Type) // zero for a type that has none
	a, err := held.Convert(cmp.Or(t, held.Type))
	if err != nil {
		return fmt.Errorf("it holds %v, and %w", held.Type, p.named(err))
	}
	if p.Kind == cleat.BufferParam {
		return p.takeVectors(a)
	}
	if t.IsFloat() && white > 1 && !held.Boolean {
		for i := range a.Len() {
			a.Set(i, a.At(i)/white)
		}
	}
	return p.takePixels(a)
}

// takeVectors finds a pointer's elements in an array.
func (p *param) takeVectors(a array.Array) error {
	lanes, last := p.Lanes, len(a.Shape)-1
	switch n := a.Shape[last]; {
	case lanes <= 1:
		return p.takeScalars(a)
	case last > 0 && (n == lanes || n == p.slots()):
	case p.isPadded() || n%lanes != 0:
		return fmt.Errorf("its shape is %v, and the last axis should be %d", a.Shape, lanes)
	default:
		a.Shape = append(slices.Clone(a.Shape[:last]), n/lanes, lanes)
	}
	p.take(a)
	return nil
}

// takePixels finds an image's pixels in an array.
func (p *param) takePixels(a array.Array) error {
	if len(a.Shape) == p.rank() {
		a.Shape = append(a.Shape, 1)
	}
	if len(a.Shape) != p.rank()+1 || a.Shape[p.rank()] < 1 || a.Shape[p.rank()] > 4 {
		return fmt.Errorf("its shape is %v, and the image needs %d axes and then at most 4 channels", a.Shape, p.rank())
	}
	p.take(a)
	// Only RGBA is on every device. This is how the others would read.
	for i := 3; p.channels < 4 && i < p.data.Len(); i += 4 {
		p.data.Set(i, 1)
	}
	return nil
}

// take makes a, whose last axis is the channels, p's data.
func (p *param) take(a array.Array) {
	last := len(a.Shape) - 1
	p.size, p.channels = reversed(a.Shape[:last]), a.Shape[last]
	p.data = a.Resize(p.slots())
}

func (p *param) loadPicture(file []byte, t array.Type) error {
	if t == 0 {
		return errNoType
	}
	picture, err := array.DecodePicture(file)
	if err != nil {
		return err
	}
	channels := p.in.channels
	switch {
	case p.Kind == cleat.ImageParam:
		channels = cmp.Or(channels, 4)
	case p.Lanes > 1 && channels == 1:
		return usagef(":gray gives one number for each pixel, and the parameter takes %d", p.Lanes)
	case p.Lanes == 3 || p.Lanes == 4:
		channels = p.Lanes
	case p.Lanes > 1:
		return fmt.Errorf("a picture has 1, 3 or 4 channels, not %d", p.Lanes)
	case channels == 0 && !picture.Gray:
		return usagef("it has colour, and the parameter does not say how many channels it wants; add :gray, :rgb or :rgba")
	}
	p.deep, p.transparent = picture.Deep, picture.Transparent && channels == 4
	read := t
	if p.Kind == cleat.ImageParam && (t == array.U32 || t == array.I32) {
		read = levelType(p.deep)
	}
	a, err := picture.Array(read, max(channels, 1))
	if err == nil {
		a, err = a.Convert(t)
	}
	if err != nil {
		return err
	}
	if p.Kind == cleat.ImageParam {
		return p.takePixels(a)
	}
	p.take(a)
	return nil
}

// levelType returns the type that holds a picture's channels unscaled.
func levelType(deep bool) array.Type {
	if deep {
		return array.U16
	}
	return array.U8
}

// loadRaw takes bytes that are laid out as on the device.
func (p *param) loadRaw(file []byte, t array.Type) error {
	if array.IsNPY(file) && !p.in.raw {
		return errors.New("it is a NumPy file, whose header would be taken for numbers; name it .npy, or add :raw")
	}
	p.channels = cmp.Or(p.in.channels, max(p.Lanes, 1))
	if p.Kind == cleat.ImageParam {
		p.channels = cmp.Or(p.in.channels, 4)
	}
	t = cmp.Or(t, array.U8)
	numbers := p.channels
	switch {
	case p.Lanes > 1:
		numbers, p.channels = p.slots(), p.Lanes
	case p.Scalar == "" && p.Size > 0:
		numbers = max(p.Size/t.Size(), 1)
	}
	element := numbers * t.Size()
	if len(file)%element != 0 {
		return fmt.Errorf("%d bytes are not whole elements of %d bytes", len(file), element)
	}
	a := array.Array{Type: t, Shape: []int{len(file) / element, numbers}, Data: file}
	if p.Kind == cleat.BufferParam {
		p.size, p.data = a.Shape[:1], a
		return nil
	}
	if size := p.in.size; len(size) == p.rank() && size.count() == a.Shape[0] {
		a.Shape = append(reversed(size), numbers)
	} else if p.rank() > 1 {
		return fmt.Errorf("it has %d pixels; add their size in %d dimensions, as in :640x480", a.Shape[0], p.rank())
	}
	return p.takePixels(a)
}
