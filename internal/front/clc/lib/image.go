package lib

import (
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/builtin/texel"
	"github.com/cleat-go/cleat/internal/lang"
)

var shapes = [...]texel.Shape{
	lang.Image1D:           {Dims: 1},
	lang.Image1DArray:      {Dims: 1, Layered: true},
	lang.Image1DBuffer:     {Dims: 1},
	lang.Image2D:           {Dims: 2},
	lang.Image2DArray:      {Dims: 2, Layered: true},
	lang.Image3D:           {Dims: 3},
	lang.Image2DDepth:      {Dims: 2},
	lang.Image2DArrayDepth: {Dims: 2, Layered: true},
}

func (t table) addImage() {
	// add derives a function's forms from the type of its first argument.
	add := func(name string, forms func(image *types.Type) []form) {
		t[name] = &Func{name: name, derive: func(args []*types.Type) []form {
			if len(args) == 0 || args[0].Kind != types.Image {
				return nil
			}
			return forms(args[0])
		}}
	}
	for suffix, k := range map[string]types.Kind{"f": types.Float, "h": types.Half, "i": types.Int, "ui": types.UInt} {
		add("read_image"+suffix, func(image *types.Type) []form { return readForms(image, k) })
		add("write_image"+suffix, func(image *types.Type) []form {
			colour := colourType(image, k)
			if image.Access == lang.ReadOnly || colour == "" {
				return nil
			}
			return []form{{sig: "void = " + coordinateType(image, types.Int) + " " + colour, emit: writeImage(k)}}
		})
	}
	query := func(name, result string, field ir.ImageField, has func(texel.Shape) bool) {
		add(name, func(image *types.Type) []form {
			if has != nil && !has(shapes[image.Shape]) {
				return nil
			}
			return []form{{sig: result + " =", emit: imageInfo(field)}}
		})
	}
	query("get_image_width", "int", ir.ImageWidth, nil)
	query("get_image_height", "int", ir.ImageHeight, func(s texel.Shape) bool { return s.Dims >= 2 })
	query("get_image_depth", "int", ir.ImageDepth, func(s texel.Shape) bool { return s.Dims == 3 })
	query("get_image_array_size", "ulong", ir.ImageLayers, func(s texel.Shape) bool { return s.Layered })
	query("get_image_channel_order", "int", ir.ImageOrder, nil)
	query("get_image_channel_data_type", "int", ir.ImageChannelType, nil)
	add("get_image_dim", func(image *types.Type) []form {
		return [...][]form{
			2: {{sig: "int2 =", emit: imageInfo(ir.ImageWidth, ir.ImageHeight)}},
			3: {{sig: "int4 =", emit: imageInfo(ir.ImageWidth, ir.ImageHeight, ir.ImageDepth)}},
		}[shapes[image.Shape].Dims]
	})
}

// colourType names the type of an image's texels, or none if they cannot be of kind k.
func colourType(image *types.Type, k types.Kind) string {
	switch {
	case image.Shape != lang.Image2DDepth && image.Shape != lang.Image2DArrayDepth:
		return k.String() + "4"
	case k == types.Float:
		return "float"
	}
	return ""
}

func coordinateType(image *types.Type, k types.Kind) string {
	return k.String() + [...]string{1: "", 2: "2", 3: "4"}[shapes[image.Shape].Coordinates()]
}

func readForms(image *types.Type, k types.Kind) []form {
	colour, whole := colourType(image, k), coordinateType(image, types.Int)
	if image.Access == lang.WriteOnly || colour == "" {
		return nil
	}
	forms := []form{{sig: colour + " = " + whole, emit: readImage}}
	if image.Access == lang.ReadOnly && image.Shape != lang.Image1DBuffer {
		for _, at := range []string{whole, coordinateType(image, types.Float)} {
			forms = append(forms, form{sig: colour + " = sampler_t " + at, emit: readImage})
		}
	}
	return forms
}

// channelKind returns the kind in which package texel handles channels of kind k.
func channelKind(k types.Kind) types.Kind {
	if k == types.Half {
		return types.Float
	}
	return k
}

func readImage(s *site) Value {
	shape, k, sampler := shapes[s.Params[0].Shape], s.Result.Lane(), s.B.Int(ir.I32, 0)
	if len(s.args) == 3 {
		sampler = s.args[1][0]
	}
	c := texel.Read(s.B, shape, irType(channelKind(k)), s.args[0][0], sampler, s.vector(len(s.args)-1, shape.Coordinates()))
	return convertAll(s.B, c[:s.Result.Lanes()], channelKind(k), k)
}

func writeImage(k types.Kind) emitter {
	return func(s *site) Value {
		shape, c := shapes[s.Params[0].Shape], convertAll(s.B, s.vector(2, 4), k, channelKind(k))
		texel.Write(s.B, shape, s.args[0][0], s.vector(1, shape.Coordinates()), texel.Colour(c))
		return nil
	}
}

// imageInfo gives the fields as the result's components, and zero for any others.
func imageInfo(fields ...ir.ImageField) emitter {
	return func(s *site) Value {
		out := make(Value, s.Result.Lanes())
		for i := range out {
			out[i] = s.B.Int(ir.I64, 0)
			if i < len(fields) {
				out[i] = s.B.Emit(ir.OpImageInfo, ir.I64, uint64(fields[i]), s.args[0][0])
			}
		}
		return convertAll(s.B, out, types.ULong, s.Result.Lane())
	}
}
