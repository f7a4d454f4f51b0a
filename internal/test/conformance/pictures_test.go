package conformance

import "github.com/cleat-go/cleat/kern"

//go:generate go tool cleat gen --name pictures pictures_test.go

// mirror also stretches each pixel's values, so that they must be rounded and clamped.
func mirror[T float32 | int32 | uint32](it kern.Item, from, to kern.Image[T], read [][4]T) {
	x, y := it.Global(0), it.Global(1)
	pixel := from.At(x, y)
	read[y*from.Width()+x] = pixel
	for c := range pixel {
		pixel[c] *= 3
	}
	to.Set(to.Width()-1-x, to.Height()-1-y, pixel)
}

//cleat:kernel
func mirrorFloats(it kern.Item, from, to kern.Image[float32], read [][4]float32) {
	mirror(it, from, to, read)
}

//cleat:kernel
func mirrorSigned(it kern.Item, from, to kern.Image[int32], read [][4]int32) {
	mirror(it, from, to, read)
}

//cleat:kernel
func mirrorUnsigned(it kern.Item, from, to kern.Image[uint32], read [][4]uint32) {
	mirror(it, from, to, read)
}

//cleat:kernel
func sample(it kern.Item, flat kern.Image[float32], solid kern.Image3D[float32], s kern.Sampler, points [][3]float32, out [][2][4]float32) {
	p := points[it.Global(0)]
	out[it.Global(0)] = [2][4]float32{flat.Sample(s, p[0], p[1]), solid.Sample(s, p[0], p[1], p[2])}
}

//cleat:kernel
func sampleIntegers(it kern.Item, m kern.Image[uint32], s kern.Sampler, x, y float32, out [][4]uint32) {
	out[0] = m.Sample(s, x, y)
	out[1] = m.Sample(kern.Sampler{Normalized: true, Address: kern.Repeat}, x, y)
	s.Address = kern.Repeat // which cannot apply
	out[2] = m.Sample(s, x+1, y)
}

// slab copies a slice of whichever image is asked for.
//
//cleat:kernel
func slab(it kern.Item, a, b kern.Image3D[float32], second bool, z int32, to kern.Image[float32]) {
	from := a
	if second {
		from = b
	}
	x, y := it.Global(0), it.Global(1)
	to.Set(x, y, from.At(x, y, from.Depth()-1-int(z)))
}
