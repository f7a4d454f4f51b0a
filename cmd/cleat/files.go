package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/cleat-go/cleat/internal/sys/replace"
)

// A ledger lists the files that a command uses, so that it writes over none.
type ledger struct {
	mu   sync.Mutex // devices may compile at the same time
	uses []fileUse
}

type fileUse struct {
	path string
	role string // such as "the source"
}

// reads notes a file that the command reads.
func (l *ledger) reads(path, role string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.uses = append(l.uses, fileUse{path, role})
}

// writes notes a file that the command will write, unless it has another use.
// All reads must have been noted.
func (l *ledger) writes(path, role string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil // a device or a pipe loses nothing
	}
	if trace := traceFile(); trace != "" && sameFile(trace, path) {
		return usagef("%s, %s, is also CLEAT_TRACE's file; name another", path, role)
	}
	for _, use := range l.uses {
		if sameFile(use.path, path) {
			return usagef("%s, %s, is also %s; name another file", path, role, use.role)
		}
	}
	l.uses = append(l.uses, fileUse{path, role})
	return nil
}

// sameFile reports whether two paths lead to one file, or will once it is written.
func sameFile(a, b string) bool {
	first, err1 := os.Stat(a)
	second, err2 := os.Stat(b)
	if err1 == nil || err2 == nil {
		return err1 == nil && err2 == nil && os.SameFile(first, second)
	}
	dirA, nameA := filepath.Split(replace.Target(a))
	dirB, nameB := filepath.Split(replace.Target(b))
	first, err1 = os.Stat(dirA + ".")
	second, err2 = os.Stat(dirB + ".")
	sameFolder := err1 == nil && err2 == nil && os.SameFile(first, second)
	return sameFolder && (nameA == nameB || strings.EqualFold(nameA, nameB) && foldsCase(dirA+"."))
}

// foldsCase reports whether a folder takes names that differ in case for one.
// That is up to its file system, so it is tried.
func foldsCase(dir string) bool {
	f, err := os.CreateTemp(dir, ".cleat")
	if err != nil {
		return false // nothing can be written there
	}
	f.Close()
	defer os.Remove(f.Name())
	dir, name := filepath.Split(f.Name())
	_, err = os.Stat(dir + strings.ToUpper(name))
	return err == nil
}

// checkWritable finds, before any time is spent, what would stop a file being written.
func checkWritable(path string) error {
	p, err := replace.Prepare(path, nil, 0o666)
	if err == nil {
		p.Discard()
	}
	return fileError(path, err)
}

// checkKind refuses to replace a file unless it is empty, or own says that its
// start is that of the kind that is to be written.
func checkKind(path, kind string, own func(start []byte) bool) error {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil // what else is wrong with it shows when it is written
	}
	f, err := os.Open(path)
	if err != nil {
		return fileError(path, err)
	}
	defer f.Close()
	start, err := io.ReadAll(io.LimitReader(f, 1024))
	if err == nil && !own(start) {
		err = fmt.Errorf("it exists and is not %s; remove it, or name another file", kind)
	}
	return fileError(path, err)
}

// traceFile returns the file that closing a device will write, or "".
func traceFile() string {
	switch name := os.Getenv("CLEAT_TRACE"); name {
	case "0", "off", "1", "-":
		return ""
	default:
		return name
	}
}

// checkTraceFile keeps the trace off the command's sources and inputs. It cannot
// wait until those are known, since a command that fails writes its trace too.
func checkTraceFile() error {
	err := checkKind(traceFile(), "a trace", func(start []byte) bool {
		return bytes.Contains(start, []byte(`"traceEvents"`)) || bytes.Contains(start, []byte("TOTAL ms"))
	})
	if err != nil {
		return fmt.Errorf("CLEAT_TRACE: %w", err)
	}
	return nil
}

// A sourceFS is a whole volume, and notes the files that a compiler opens in it.
type sourceFS struct {
	root  string
	files *ledger
}

const sourceRole = "the source, or a file that it includes"

func (s sourceFS) Open(name string) (fs.File, error) {
	f, err := os.DirFS(s.root).Open(name)
	if err == nil && s.files != nil {
		s.files.reads(filepath.Join(s.root, name), sourceRole)
	}
	return f, err
}

// Stat does not open the file, which would wait for a pipe's writer.
func (s sourceFS) Stat(name string) (fs.FileInfo, error) { return fs.Stat(os.DirFS(s.root), name) }

// readFile is os.ReadFile with an error of the form "PATH: cause".
func readFile(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	return data, fileError(path, err)
}

func fileError(path string, err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
