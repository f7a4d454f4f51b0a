package picture

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	. "github.com/cleat-go/cleat/internal/test/expect"
)

var be = binary.BigEndian

func encode(name string, m image.Image) []byte {
	var b bytes.Buffer
	Must(0, Encode(&b, name, m))
	return b.Bytes()
}

func chunk(kind string, data []byte) []byte {
	body := append([]byte(kind), data...)
	return be.AppendUint32(append(be.AppendUint32(nil, uint32(len(data))), body...), crc32.ChecksumIEEE(body))
}

// Where a chunk or a segment can go.
const afterPNGHeader, afterJPEGStart = 33, 2

func pngWith(m image.Image, kind string, data []byte) []byte {
	return slices.Insert(encode(".png", m), afterPNGHeader, chunk(kind, data)...)
}

func segment(marker byte, data ...[]byte) []byte {
	body := slices.Concat(data...)
	return append(be.AppendUint16([]byte{0xFF, marker}, uint16(len(body)+2)), body...)
}

type tag struct {
	Tag, Type    uint16
	Count, Value uint32
}

func short(name uint16, value uint32) tag { return tag{name, 3, 1, value << 16} }

// appendDirectory adds a big-endian directory that leads to the one at next.
func appendDirectory(data []byte, next uint32, tags ...tag) []byte {
	slices.SortFunc(tags, func(a, b tag) int { return int(a.Tag) - int(b.Tag) })
	return be.AppendUint32(Must(binary.Append(be.AppendUint16(data, uint16(len(tags))), be, tags)), next)
}

// exif has flaws that cameras make: an empty tag, and a pointer to nowhere.
func exif(orientation uint32) []byte {
	return appendDirectory([]byte("MM\x00*\x00\x00\x00\x08"), 8, tag{270, 2, 0, 0}, short(tagOrientation, orientation), tag{34853, 4, 1, 1 << 30})
}

// tiffWith returns a file of m. Extra bytes lie at offset 8.
func tiffWith(m *image.NRGBA64, extra []byte, next uint32, tags ...tag) []byte {
	pixels := uint32(8 + len(extra))
	depths := pixels + uint32(len(m.Pix))
	file := slices.Concat(be.AppendUint32([]byte("MM\x00*"), depths+8), extra, m.Pix, bytes.Repeat([]byte{0, 16}, 4))
	return appendDirectory(file, next, append(tags,
		short(256, uint32(m.Rect.Dx())), short(257, uint32(m.Rect.Dy())), tag{258, 3, 4, depths}, short(262, 2),
		tag{273, 4, 1, pixels}, short(tagSamples, 4), tag{279, 4, 1, uint32(len(m.Pix))}, short(338, 2))...)
}

// numbered returns a picture of three by two cells, with the levels 1 to 6.
func numbered(side int, alpha uint16) *image.NRGBA64 {
	m := image.NewNRGBA64(image.Rect(0, 0, 3*side, 2*side))
	for y := range 2 * side {
		for x := range 3 * side {
			m.SetNRGBA64(x, y, cell(y/side*3+x/side+1, alpha))
		}
	}
	return m
}

func cell(n int, alpha uint16) color.NRGBA64 {
	v := uint16(n*10000 + 1)
	return color.NRGBA64{v, v, v, alpha}
}

func near(a, b color.NRGBA64, tolerance int) bool {
	within := func(x, y uint16) bool { return max(int(x)-int(y), int(y)-int(x)) <= tolerance }
	return within(a.R, b.R) && within(a.G, b.G) && within(a.B, b.B) && a.A == b.A
}

func TestUpright(t *testing.T) {
	shown := [][]string{
		{"123", "456"}, {"123", "456"}, {"321", "654"}, {"654", "321"}, {"456", "123"},
		{"14", "25", "36"}, {"41", "52", "63"}, {"63", "52", "41"}, {"36", "25", "14"}, {"123", "456"},
	}
	const faint = 0x0102
	for o, rows := range shown {
		data, plain, photo := exif(uint32(o)), encode(".png", numbered(1, faint)), encode(".jpg", numbered(8, 0xFFFF))
		app1, xmp := segment(0xE1, []byte(exifStart), data), segment(0xE1, []byte("http://ns.adobe.com/xap/1.0/\x00<x/>"))
		for name, file := range map[string][]byte{
			"png":                 pngWith(numbered(1, faint), "eXIf", data),
			"png, after pixels":   slices.Insert(plain, len(plain)-12, chunk("eXIf", data)...),
			"png, with a prefix":  pngWith(numbered(1, faint), "eXIf", append([]byte(exifStart), data...)),
			"tiff":                tiffWith(numbered(1, faint), nil, 0, short(tagOrientation, uint32(o))),
			"jpeg":                slices.Concat(photo[:2], app1, photo[2:]),
			"jpeg, after XMP":     slices.Concat(photo[:2], xmp, []byte{0xFF, 0xFF}, app1, xmp, photo[2:]),
			"jpeg, after a frame": slices.Insert(slices.Clone(photo), bytes.Index(photo, []byte{0xFF, 0xDA}), app1...),
		} {
			side, alpha, tolerance := 1, uint16(faint), 0
			if name[0] == 'j' {
				side, alpha, tolerance = 8, 0xFFFF, 0x200
			}
			m := Must(Decode(file))
			if m.Bounds() != image.Rect(0, 0, side*len(rows[0]), side*len(rows)) {
				t.Fatalf("%s, orientation %d: the bounds are %v", name, o, m.Bounds())
			}
			for y, row := range rows {
				for x, n := range row {
					if got, want := asStored(m)(side*x, side*y), cell(int(n-'0'), alpha); !near(got, want, tolerance) {
						t.Errorf("%s, orientation %d: got %v at %d,%d, want %v", name, o, got, x, y, want)
					}
				}
			}
		}
	}
}

// linearProfile returns an ICC profile with no gamma: for "GRAY", or for "RGB "
// with the primaries of Display P3.
func linearProfile(space string) []byte {
	xyz := func(v ...float64) []byte {
		data := []byte("XYZ \x00\x00\x00\x00")
		for _, f := range v {
			data = be.AppendUint32(data, uint32(int32(f*65536)))
		}
		return data
	}
	white, line := xyz(0.9642, 1, 0.8249), []byte("curv\x00\x00\x00\x00\x00\x00\x00\x00")
	names := []string{"wtpt", "kTRC", "rTRC", "gTRC", "bTRC", "rXYZ", "gXYZ", "bXYZ"}
	tags := [][]byte{white, line, line, line, line, xyz(0.5151, 0.2412, -0.0011), xyz(0.2920, 0.6922, 0.0419), xyz(0.1571, 0.0666, 0.7841)}
	p := make([]byte, 128)
	copy(p[8:], "\x02\x10\x00\x00mntr"+space+"XYZ ")
	copy(p[36:], "acsp")
	copy(p[68:], white[8:])
	p = be.AppendUint32(p, uint32(len(tags)))
	offset := len(p) + 12*len(tags)
	for i, data := range tags {
		p = be.AppendUint32(be.AppendUint32(append(p, names[i]...), uint32(offset)), uint32(len(data)))
		offset += len(data)
	}
	p = append(p, slices.Concat(tags...)...)
	be.PutUint32(p, uint32(len(p)))
	return p
}

func pngWithProfile(m image.Image, profile []byte) []byte {
	packed := bytes.NewBufferString("name\x00\x00")
	w := zlib.NewWriter(packed)
	w.Write(profile)
	w.Close()
	return pngWith(m, "iCCP", packed.Bytes())
}

func dot(c color.NRGBA64) *image.NRGBA64 {
	m := image.NewNRGBA64(image.Rect(0, 0, 1, 1))
	m.SetNRGBA64(0, 0, c)
	return m
}

func TestColours(t *testing.T) {
	p3, gray := linearProfile("RGB "), linearProfile("GRAY")
	// By the matrix from P3 to sRGB, (0.6, 0.2, 0.2) is (0.690, 0.183, 0.192) before gamma.
	stored, shown := color.NRGBA64{39321, 13107, 13107, 0xFFFF}, color.NRGBA64{55622, 30486, 31165, 0xFFFF}
	faint := func(c color.NRGBA64) color.NRGBA64 { c.A = 3; return c }
	middle := color.NRGBA64{48192, 48192, 48192, 0xFFFF} // 0.5 before gamma
	part := func(n byte, data []byte) []byte { return segment(0xE2, []byte(profileStart), []byte{n, 2}, data) }
	for name, c := range map[string]struct {
		file      []byte
		want      color.NRGBA64
		kind      string
		tolerance int
	}{
		"png":         {pngWithProfile(dot(faint(stored)), p3), faint(shown), "*image.NRGBA64", 30},
		"code points": {pngWith(dot(stored), "cICP", []byte{12, 8, 0, 1}), shown, "*image.NRGBA64", 30},
		"sRGB":        {pngWith(dot(stored), "cICP", []byte{1, 13, 0, 1}), stored, "*image.NRGBA64", 0},
		"tiff":        {tiffWith(dot(faint(stored)), p3, 0, tag{tagProfile, 7, uint32(len(p3)), 8}), faint(shown), "*image.NRGBA64", 30},
		"jpeg":        {slices.Insert(encode(".jpg", dot(stored)), afterJPEGStart, slices.Concat(part(2, p3[99:]), part(1, p3[:99]))...), shown, "*image.NRGBA", 0x200},
		"gray":        {pngWithProfile(&image.Gray16{Pix: []byte{0x80, 0}, Stride: 2, Rect: image.Rect(0, 0, 1, 1)}, gray), middle, "*image.Gray16", 30},
		"gray, alpha": {pngWithProfile(dot(color.NRGBA64{0x8000, 0x8000, 0x8000, 3}), gray), faint(middle), "*image.NRGBA64", 30},
	} {
		m := Must(Decode(c.file))
		if got := asStored(m)(0, 0); !near(got, c.want, c.tolerance) || fmt.Sprintf("%T", m) != c.kind {
			t.Errorf("%s: got %v in a %T, want %v", name, got, m, c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	m, huge := numbered(1, 0xFFFF), encode(".png", numbered(1, 0))
	be.PutUint64(huge[16:], 30000<<32|30000)
	be.PutUint32(huge[29:], crc32.ChecksumIEEE(huge[12:29]))
	manyTags := linearProfile("RGB ")
	be.PutUint32(manyTags[128:], 1<<32-1)
	thumbnail := tag{tagSubfileType, 4, 1, 1}
	for _, c := range []struct {
		file []byte
		want string
	}{
		{[]byte("GIF89a"), "not a PNG"},
		{huge, "30000x30000 is over the limit"},
		{pngWith(m, "acTL", make([]byte, 8)), "animated"},
		{tiffWith(m, appendDirectory(nil, 0, short(256, 3)), 8), "several pages"},
		{tiffWith(m, appendDirectory(nil, 8, thumbnail), 8), "several pages"}, // a ring
		{tiffWith(m, nil, 0, thumbnail), "thumbnail"},
		{tiffWith(m, nil, 0, short(tagPlanar, 2)), "planes"},
		{pngWith(m, "iCCP", []byte("name\x00\x00text")), "colour profile"},
		{pngWithProfile(m, manyTags), "colour profile"},
		{pngWithProfile(dot(color.NRGBA64{1, 2, 3, 4}), linearProfile("GRAY")), "colour profile"},
		{pngWith(m, "cICP", []byte{99, 99, 0, 1}), "not supported"},
	} {
		Refused(t, Second(Decode(c.file)), c.want)
	}
	Check(t, Second(Decode(tiffWith(m, appendDirectory(nil, 0, thumbnail), 8))))
}

func TestDamagedFiles(t *testing.T) {
	random, m, p3 := rand.New(rand.NewPCG(1, 2)), numbered(1, 0xFFFF), linearProfile("RGB ")
	jpegNotes := slices.Concat(segment(0xE1, []byte(exifStart), exif(6)), segment(0xE2, []byte(profileStart), []byte{1, 1}, p3))
	file := slices.Insert(encode(".jpg", m), afterJPEGStart, jpegNotes...)
	for range 3000 {
		damaged := slices.Clone(file)
		damaged[afterJPEGStart+random.IntN(len(jpegNotes))] = byte(random.Uint32())
		if got, err := Decode(damaged); err == nil && got.Bounds().Dx()*got.Bounds().Dy() != 6 {
			t.Fatalf("%q gives %v", damaged, got.Bounds())
		}
	}
	for _, whole := range [][]byte{file, pngWithProfile(m, p3), tiffWith(m, nil, 0)} {
		for n := range len(whole) - 4 { // a TIFF's last word only says that no page follows
			if _, err := Decode(whole[:n]); err == nil {
				t.Fatalf("%q was read", whole[:n])
			}
		}
	}
}

func TestFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	m := numbered(1, 7)
	for _, name := range []string{"été.PNG", "a.tiff"} {
		Check(t, WriteFile(name, m))
		Equal(t, Must(ReadFile(name)).(*image.NRGBA64).Pix, m.Pix...)
	}
	Refused(t, WriteFile("a.jpg", m), "transparency")
	Refused(t, WriteFile("a.go", m), ".png")
	if files := Must(os.ReadDir(".")); len(files) != 2 {
		t.Errorf("the folder holds %v", files)
	}
}
