package cleat

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/front/spirv"
	"github.com/cleat-go/cleat/internal/store/bundled"
)

// A Source is a program to compile.
type Source struct {
	name string
	data []byte
	fsys fs.FS
	file bool
}

// Text returns a source in OpenCL C. Diagnostics call it source.cl. It cannot
// include files.
func Text(text string) Source { return Source{name: "source.cl", data: []byte(text)} }

// File returns the source in a file, which is read by [Device.Compile].
// #include is resolved in the same file system: beside the including file,
// then in each [IncludeDir], then at the root.
func File(fsys fs.FS, name string) Source { return Source{name: name, fsys: fsys, file: true} }

// Bytes returns the source in a copy of data. The name is for diagnostics. It
// cannot include files.
func Bytes(name string, data []byte) Source { return Source{name: name, data: bytes.Clone(data)} }

func (s Source) load() (*driver.Source, error) {
	if s.file {
		if s.fsys == nil {
			return nil, fmt.Errorf("%s: the file system is nil", s.name)
		}
		var err error
		if s.data, err = fs.ReadFile(s.fsys, s.name); err != nil {
			return nil, err
		}
	}
	if s.name == "" {
		s.name = "source.cl"
	}
	if err := checkText(s.data); err != nil {
		return nil, fmt.Errorf("%s: %w", s.name, err)
	}
	return &driver.Source{Name: s.name, Text: s.data, FS: s.fsys}, nil
}

// checkText names what a file is if it is not source text.
func checkText(data []byte) error {
	starts := func(a, b string) bool { return bytes.HasPrefix(data, []byte(a)) || bytes.HasPrefix(data, []byte(b)) }
	switch {
	case bundled.Is(data), spirv.Is(data):
	case starts("\xff\xfe", "\xfe\xff"):
		return errors.New("the file is UTF-16; save it as UTF-8")
	case bytes.IndexByte(bytes.TrimRight(data, "\x00"), 0) >= 0:
		return errors.New("the file has NUL bytes, so it is not OpenCL C")
	}
	return nil
}
