package cleat

import (
	"io/fs"
	"maps"
	"path"
	"strings"
	"time"
)

// Files is [File] for a source that is held in strings, as "cleat gen" writes
// it. The keys are slash-separated paths, and name is one of them.
func Files(files map[string]string, name string) Source { return File(textFS(maps.Clone(files)), name) }

// A textFS is a file system without folders to list.
type textFS map[string]string

func (t textFS) Open(name string) (fs.File, error) {
	text, ok := t[name]
	if !ok {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return textFile{strings.NewReader(text), path.Base(name)}, nil
}

// A textFile is its own fs.FileInfo.
type textFile struct {
	*strings.Reader
	name string
}

func (f textFile) Stat() (fs.FileInfo, error) { return f, nil }
func (f textFile) Close() error               { return nil }
func (f textFile) Name() string               { return f.name }
func (f textFile) Mode() fs.FileMode          { return 0o444 }
func (f textFile) ModTime() time.Time         { return time.Time{} }
func (f textFile) IsDir() bool                { return false }
func (f textFile) Sys() any                   { return nil }
