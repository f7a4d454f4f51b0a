// Package replace writes files in one step, on every system: the bytes go to a
// hidden file in the same folder, which then takes the name. A reader, or a
// crash, finds the old contents or the new.
package replace

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat/internal/sys/errs"
)

// WriteFile is [os.WriteFile] in one step. Like it, it follows links, keeps the
// mode of a file that exists, and refuses one that is read-only. A device or a
// pipe is written to, not replaced.
func WriteFile(path string, data []byte, perm fs.FileMode) error {
	p, err := Prepare(path, data, perm)
	if err != nil {
		return err
	}
	return p.Commit()
}

// A Root is an [os.Root], or [Anywhere].
type Root interface {
	OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error)
	Rename(from, to string) error
	Remove(name string) error
}

// Anywhere is the Root for paths that need no fence. It links far less code.
type Anywhere struct{}

// OpenFile is [os.OpenFile].
func (Anywhere) OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	return os.OpenFile(name, flag, perm)
}

// Rename is [os.Rename].
func (Anywhere) Rename(from, to string) error { return os.Rename(from, to) }

// Remove is [os.Remove].
func (Anywhere) Remove(name string) error { return os.Remove(name) }

// WriteIn makes a new file under root. Whatever had its name is dropped, so no
// link is followed.
func WriteIn(root Root, name string, data []byte, perm fs.FileMode) error {
	temp := hiddenName(name)
	f, err := root.OpenFile(temp, createNew, perm)
	if err != nil {
		return err
	}
	if err = fill(f, data); err == nil {
		err = root.Rename(temp, name)
	}
	if err != nil {
		_ = root.Remove(temp) // the first error is the one to report
	}
	return err
}

// A Pending file is written, but does not have its name yet. Several files can
// so be made ready before any is replaced.
type Pending struct {
	path, temp string
	data       []byte // for a device or a pipe, which has no temp
}

// Prepare does all of [WriteFile] but the last step.
func Prepare(path string, data []byte, perm fs.FileMode) (*Pending, error) {
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, err
	case old.IsDir():
		return nil, &fs.PathError{Op: "write", Path: path, Err: errors.New("it is a folder")}
	case !old.Mode().IsRegular():
		return &Pending{path: path, data: data}, nil
	case old.Mode()&0o222 == 0:
		return nil, &fs.PathError{Op: "write", Path: path, Err: errors.New("it is read-only")}
	default:
		perm = old.Mode().Perm()
	}
	target := Target(path)
	p := &Pending{path: target, temp: hiddenName(target)}
	f, err := os.OpenFile(p.temp, createNew, perm)
	if err != nil {
		return nil, &fs.PathError{Op: "write", Path: path, Err: errors.Unwrap(err)}
	}
	if old != nil {
		// The umask may have taken bits away. Not every file system has modes.
		_ = f.Chmod(perm)
	}
	if err := fill(f, data); err != nil {
		p.Discard()
		return nil, err
	}
	return p, nil
}

// Commit gives the file its name.
func (p *Pending) Commit() error {
	if p.temp == "" {
		return os.WriteFile(p.path, p.data, 0)
	}
	defer p.Discard()
	return os.Rename(p.temp, p.path)
}

// Discard removes the file, unless it was committed.
func (p *Pending) Discard() {
	if p.temp != "" {
		_ = os.Remove(p.temp) // after a commit there is none
	}
}

// Target returns a path to the file that writing to path reaches. Its last
// element is no link, and need not exist.
func Target(path string) string {
	const maxLinks = 255 // more than any system follows
	for range maxLinks {
		link, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(link) {
			// Join would cancel ".." against a folder that may itself be a link.
			dir, _ := filepath.Split(path)
			link = dir + link
		}
		path = link
	}
	return path
}

const createNew = os.O_WRONLY | os.O_CREATE | os.O_EXCL

// hiddenName returns a name beside path: a dot, the start of its own, and digits.
func hiddenName(path string) string {
	const longest = 128 // leaves room for the digits in a name of 255 bytes
	dir, name := filepath.Split(path)
	name = strings.ToValidUTF8(name[:min(len(name), longest)], "")
	return dir + "." + name + strconv.FormatUint(rand.Uint64(), 10)
}

// fill writes data through to the disk, and closes f.
func fill(f *os.File, data []byte) error {
	_, err := f.Write(data)
	if err == nil && len(data) > 0 {
		err = f.Sync()
	}
	return errs.First(err, f.Close())
}
