package picture

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// notes are what a file says about how its pixels are to be shown.
//
// They are read here, and not by imaging.Decode, which passes over a TIFF's
// profile and pages and over EXIF data after a PNG's pixels, cuts a turned
// picture to 8 bits, refuses a photograph for a flaw in any EXIF tag, and never
// returns from EXIF directories that form a ring.
type notes struct {
	orientation uint32 // EXIF's, 1 to 8; any other is upright
	profile     []byte // ICC
	codePoints  []byte // PNG's cICP, which overrides a profile
}

// noteReaders take a file whose start package image has recognised. They stop
// quietly where its structure is damaged, which its decoder then reports.
var noteReaders = map[string]func(file []byte) (notes, error){"jpeg": jpegNotes, "png": pngNotes, "tiff": tiffNotes}

const (
	exifStart    = "Exif\x00\x00"
	profileStart = "ICC_PROFILE\x00"
	maxProfile   = 16 << 20 // as much as a JPEG can hold
)

// jpegNotes reads the segments before the first scan.
func jpegNotes(file []byte) (n notes, err error) {
	const app1, app2, startOfScan = 0xE1, 0xE2, 0xDA
	var parts [256][]byte // of the profile, which are numbered from 1
	for rest := file[2:]; len(rest) >= 4; {
		// Decoders pass over padding, stray bytes and markers that have no length.
		marker := rest[1]
		if rest[0] != 0xFF || marker == 0xFF || marker == 0 || 0xD0 <= marker && marker <= 0xD7 {
			rest = rest[1:]
			continue
		}
		end := 2 + int(binary.BigEndian.Uint16(rest[2:]))
		if marker == startOfScan || end < 4 || end > len(rest) {
			break
		}
		data := rest[4:end]
		rest = rest[end:]
		if marker == app1 && n.orientation == 0 && bytes.HasPrefix(data, []byte(exifStart)) {
			n.orientation = exifOrientation(data)
		}
		if part, ok := bytes.CutPrefix(data, []byte(profileStart)); marker == app2 && ok && len(part) > 2 {
			parts[part[0]] = part[2:]
		}
	}
	n.profile = bytes.Join(parts[:], nil)
	return n, nil
}

// pngNotes reads all the chunks: some programs put eXIf after the pixels.
func pngNotes(file []byte) (n notes, err error) {
	const signature, framing = 8, 12 // a chunk has a length, a type and a checksum
	for rest := file[signature:]; len(rest) >= framing; {
		length, kind := binary.BigEndian.Uint32(rest), string(rest[4:8])
		if kind == "IEND" || int64(length) > int64(len(rest)-framing) {
			break
		}
		data := rest[8:][:length]
		rest = rest[framing+length:]
		switch kind {
		case "acTL":
			return n, errors.New("it is animated; save the frame that you want as a file of its own, or all as .npy")
		case "eXIf":
			n.orientation = exifOrientation(data)
		case "cICP":
			n.codePoints = data
		case "iCCP":
			_, packed, _ := bytes.Cut(data, []byte{0, 0}) // the end of its name, and the one method
			if n.profile, err = inflate(packed); err != nil {
				return n, fmt.Errorf("its colour profile is damaged: %w", err)
			}
		}
	}
	return n, nil
}

func inflate(packed []byte) ([]byte, error) {
	r, err := zlib.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(r, maxProfile))
}

// The tags of TIFF, whose structure EXIF data has too.
const (
	tagSubfileType = 254 // its lowest bit marks a thumbnail
	tagOrientation = 274
	tagSamples     = 277
	tagPlanar      = 284
	tagProfile     = 34675
)

func exifOrientation(data []byte) uint32 {
	return firstDirectory(bytes.TrimPrefix(data, []byte(exifStart))).number(tagOrientation)
}

func tiffNotes(file []byte) (notes, error) {
	const maxThumbnails = 64 // it ends a ring of directories
	first := firstDirectory(file)
	switch {
	case first.number(tagSubfileType)&1 != 0:
		return notes{}, errors.New("its first picture is only a thumbnail; save the whole one as a file of its own")
	case first.number(tagPlanar) == 2 && first.number(tagSamples) > 1:
		return notes{}, errors.New("its channels lie in separate planes; save it with them interleaved")
	}
	for d, i := first, 0; d.next != 0; i++ {
		d = d.at(d.next)
		if d.number(tagSubfileType)&1 == 0 || i == maxThumbnails {
			return notes{}, errors.New("it has several pages; save the one that you want as a file of its own, or all as .npy")
		}
	}
	return notes{orientation: first.number(tagOrientation), profile: first.bytes(tagProfile)}, nil
}

// A directory is a list of tags in TIFF's structure. What lies outside the data
// is taken to be absent.
type directory struct {
	data    []byte
	order   binary.ByteOrder
	entries []byte
	next    uint32 // the offset of the following directory, or 0
}

// An entry has a tag and a type of 2 bytes, then a count and a value or offset of 4.
const entrySize = 12

func firstDirectory(data []byte) directory {
	if len(data) < 8 {
		return directory{}
	}
	d := directory{data: data, order: binary.LittleEndian}
	if data[0] == 'M' {
		d.order = binary.BigEndian
	}
	return d.at(d.order.Uint32(data[4:]))
}

// span returns as much of a range of the data as there is.
func (d directory) span(offset, length int64) []byte {
	size := int64(len(d.data))
	return d.data[min(offset, size):min(offset+length, size)]
}

// at returns another directory of the same data.
func (d directory) at(offset uint32) directory {
	other, start := directory{data: d.data, order: d.order}, int64(offset)
	if count := d.span(start, 2); len(count) == 2 {
		size := entrySize * int64(d.order.Uint16(count))
		other.entries = d.span(start+2, size)
		if next := d.span(start+2+size, 4); len(next) == 4 {
			other.next = d.order.Uint32(next)
		}
	}
	return other
}

func (d directory) entry(tag uint16) []byte {
	for e := d.entries; len(e) >= entrySize; e = e[entrySize:] {
		if d.order.Uint16(e) == tag {
			return e
		}
	}
	return nil
}

// number returns the value of a tag that is one integer, or 0.
func (d directory) number(tag uint16) uint32 {
	const short = 3
	e := d.entry(tag)
	switch {
	case e == nil:
		return 0
	case d.order.Uint16(e[2:]) == short:
		return uint32(d.order.Uint16(e[8:]))
	}
	return d.order.Uint32(e[8:])
}

// bytes returns the value of a tag that is a long run of bytes, or nil.
func (d directory) bytes(tag uint16) []byte {
	e := d.entry(tag)
	if e == nil {
		return nil
	}
	return d.span(int64(d.order.Uint32(e[8:])), int64(d.order.Uint32(e[4:])))
}
