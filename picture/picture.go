// Package picture reads PNG, JPEG and TIFF files as a viewer shows them, upright
// and in sRGB, and writes them. [image.Decode] gives the pixels as they are
// stored, which for a phone's photograph is sideways and in other colours.
//
// A program that does not import this package links none of it.
package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/image/tiff"

	"github.com/cleat-go/cleat/internal/sys/replace"
)

// maxPixels bounds a picture, whose file can be far smaller than its pixels.
const maxPixels = 1 << 29

// Decode returns the picture in a file's bytes, turned as its EXIF data says and
// converted to sRGB from its colour profile. Without a profile the numbers stay
// as they are stored. Alpha and the depth of 8 or 16 bits are kept: the result
// is an [*image.Gray], [*image.Gray16], [*image.NRGBA] or [*image.NRGBA64] that
// starts at 0,0.
//
// It refuses a file of several pages or frames, and one of over 2²⁹ pixels.
func Decode(file []byte) (image.Image, error) {
	config, format, err := image.DecodeConfig(bytes.NewReader(file))
	readNotes := noteReaders[format]
	switch {
	case readNotes == nil:
		return nil, errors.New("not a PNG, JPEG or TIFF picture")
	case err != nil:
		return nil, damaged(err)
	case float64(config.Width)*float64(config.Height) > maxPixels:
		return nil, fmt.Errorf("%dx%d is over the limit of %d pixels", config.Width, config.Height, maxPixels)
	}
	n, err := readNotes(file)
	if err != nil {
		return nil, err
	}
	stored, _, err := image.Decode(bytes.NewReader(file))
	if err != nil {
		return nil, damaged(err)
	}
	shown, err := n.show(stored)
	if err != nil {
		return nil, fmt.Errorf("its colour profile cannot be used; mend or remove it: %w", err)
	}
	return shown, nil
}

func damaged(err error) error { return fmt.Errorf("damaged or unsupported picture: %w", err) }

// ReadFile is [Decode] for the file at a path.
func ReadFile(path string) (image.Image, error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	m, err := Decode(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// Encode writes a picture in the format that a file's name ends in: .png, .tif
// or .tiff, or .jpg or .jpeg at quality 95. A JPEG must be opaque.
func Encode(w io.Writer, name string, m image.Image) error {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".png":
		return png.Encode(w, m)
	case ".tif", ".tiff":
		return tiff.Encode(w, m, &tiff.Options{Compression: tiff.Deflate})
	case ".jpg", ".jpeg":
		if m, ok := m.(interface{ Opaque() bool }); ok && !m.Opaque() {
			return fmt.Errorf("%s: a JPEG cannot hold the picture's transparency; use .png", name)
		}
		return jpeg.Encode(w, m, &jpeg.Options{Quality: 95})
	}
	return fmt.Errorf("%s: a picture's name ends in .png, .jpg or .tif", name)
}

// WriteFile is [Encode] to the file at a path, which it replaces in one step.
func WriteFile(path string, m image.Image) error {
	var file bytes.Buffer
	if err := Encode(&file, path, m); err != nil {
		return err
	}
	return replace.WriteFile(path, file.Bytes(), 0o666)
}
