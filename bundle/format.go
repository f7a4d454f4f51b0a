package bundle

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// A bundle is a ZIP archive. In every version its first member is versionFile,
// and its comment, which ends the file, is the SHA-256 of all that precedes it.
// Members are not compressed, so the bytes depend on no compressor's version.
const (
	version     = 1
	versionFile = "cleat-bundle"
	sumPrefix   = "sha256:"
	sumSize     = len(sumPrefix) + 2*sha256.Size
	headerSize  = 30 // of a ZIP member, up to its name

	maxSize    = 1 << 30
	maxSymbols = 50_000
)

var (
	errTooLarge = errs.Errorf("the bundle is over the limit of %d GiB", maxSize>>30)
	errTooMany  = errs.Errorf("the bundle is over the limit of %d symbols", maxSymbols)
)

// Bytes returns the bundle's file. Equal bundles give equal bytes.
func (b *Bundle) Bytes() ([]byte, error) {
	size, count := 0, 0
	for _, symbols := range b.sections {
		for _, data := range symbols {
			if len(data) > maxSize-size {
				return nil, errTooLarge
			}
			size, count = size+len(data), count+1
		}
	}
	if count > maxSymbols {
		return nil, errTooMany
	}
	out := bytes.NewBuffer(make([]byte, 0, size+256*(count+1)))
	w := zip.NewWriter(out)
	err := addMember(w, versionFile, fmt.Appendln(nil, version))
	for _, section := range b.Sections() {
		for _, name := range b.Symbols(section) {
			err = errors.Join(err, addMember(w, section+"/"+name, b.sections[section][name]))
		}
	}
	if err := errors.Join(err, w.SetComment(strings.Repeat(" ", sumSize)), w.Close()); err != nil {
		return nil, err
	}
	if out.Len() > maxSize {
		return nil, errTooLarge
	}
	body := out.Bytes()[:out.Len()-sumSize]
	return append(body, checksum(body)...), nil
}

func addMember(w *zip.Writer, name string, data []byte) error {
	const zipVersion, firstOf1980 = 10, 0x21
	size := uint64(len(data))
	member, err := w.CreateRaw(&zip.FileHeader{
		Name: name, CreatorVersion: zipVersion, ReaderVersion: zipVersion,
		ModifiedDate: firstOf1980, // CreateRaw reads no other date
		CRC32:        crc32.ChecksumIEEE(data), CompressedSize64: size, UncompressedSize64: size,
	})
	if err == nil {
		_, err = member.Write(data)
	}
	return err
}

func checksum(body []byte) string {
	sum := sha256.Sum256(body)
	return sumPrefix + hex.EncodeToString(sum[:])
}

// Parse reads a bundle from memory, and keeps no reference to data. The error
// for a bundle of a later version wraps [errors.ErrUnsupported].
func Parse(data []byte) (*Bundle, error) {
	if err := checkFrame(data); err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, errs.Errorf("the bundle is malformed: %w", err)
	}
	if len(archive.File) == 0 || archive.File[0].Name != versionFile {
		return nil, errs.Errorf("the bundle is malformed: its first member is not %s", versionFile)
	}
	if len(archive.File) > maxSymbols+1 {
		return nil, errTooMany
	}
	b, left := new(Bundle), len(data)
	for i, f := range archive.File {
		content, err := readMember(f, left)
		switch {
		case err != nil:
		case i == 0:
			if err := checkVersion(string(content)); err != nil {
				return nil, err
			}
		default:
			err = b.adopt(f.Name, content)
		}
		if err != nil {
			return nil, errs.Errorf("the bundle is malformed: member %.260q: %w", f.Name, err)
		}
		left -= len(content)
	}
	return b, nil
}

// checkFrame checks what can be told without reading the archive.
func checkFrame(data []byte) error {
	if len(data) > maxSize {
		return errTooLarge
	}
	body, sum := data[:max(len(data)-sumSize, 0)], string(data[max(len(data)-sumSize, 0):])
	// The start of a bundle is told by as much of its first name as is there.
	name := data[min(headerSize, len(data)):min(headerSize+len(versionFile), len(data))]
	starts := bytes.HasPrefix(data, []byte("PK\x03\x04")) && strs.HasPrefix(versionFile, string(name))
	switch ends := strs.HasPrefix(sum, sumPrefix); {
	case !starts && !ends:
		return errors.New("the file is not a cleat bundle")
	case !ends:
		return errors.New("the bundle is truncated or damaged: it does not end in its checksum")
	case sum != checksum(body):
		return errors.New("the bundle is damaged: its checksum does not match")
	}
	return nil
}

func checkVersion(text string) error {
	switch n, err := strconv.Atoi(strs.TrimSuffix(text, "\n")); {
	case err != nil || n < 1:
		return errs.Errorf("the bundle is malformed: its version is %.20q", text)
	case n > version:
		return errs.Errorf("the bundle has format version %d, and this cleat reads up to %d; use a newer cleat: %w",
			n, version, errors.ErrUnsupported)
	}
	return nil
}

// readMember reads at most limit bytes, so that members that overlap or lie
// about their size cannot take more memory than the file does.
func readMember(f *zip.File, limit int) ([]byte, error) {
	if f.Method != zip.Store {
		return nil, errors.New("it is compressed")
	}
	if f.UncompressedSize64 > uint64(limit) {
		return nil, errors.New("it is larger than the file")
	}
	r, err := f.OpenRaw() // the bundle's checksum has vouched for the bytes
	if err != nil {
		return nil, err
	}
	content := make([]byte, f.UncompressedSize64)
	_, err = io.ReadFull(r, content)
	return content, err
}

func (b *Bundle) adopt(path string, content []byte) error {
	section, name, _ := strings.Cut(path, "/")
	if err := checkNames(section, name); err != nil {
		return err
	}
	if _, ok := b.sections[section][name]; ok {
		return errors.New("it comes twice")
	}
	b.put(section, name, content)
	return nil
}
