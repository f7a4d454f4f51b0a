// Package cache keeps files that can be made again, in a folder of bounded size
// that many processes share without locks.
//
// An entry is one file, named after its key. It appears by a rename and carries
// a checksum, so a reader gets a whole entry or none.
package cache

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cleat-go/cleat/internal/sys/dynlib"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/replace"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

const (
	defaultLimit = 256 << 20
	// maxEntries bounds the time that a Put takes to find what to evict.
	maxEntries = 4096
	// A temporary file of this age has lost its writer.
	abandonedAfter = time.Hour
)

// A Cache is a folder of entries.
type Cache struct {
	Dir   string
	Limit int64 // bytes
}

// Open returns the cache in dir, or else in $CLEAT_CACHE, or else in the user's
// cache folder. It returns nil if the choice is "off". It touches no file.
func Open(dir string) (*Cache, error) {
	// Entries are code, and the environment also says where the user's folder is.
	distrusted := dir == "" && dynlib.Privileged()
	dir = cmp.Or(dir, os.Getenv("CLEAT_CACHE"))
	if dir == "off" {
		return nil, nil
	}
	if distrusted {
		return nil, errors.New("a setuid or elevated program must name its cache folder itself")
	}
	if dir == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return nil, errs.Errorf("no cache folder: %w", err)
		}
		dir = filepath.Join(user, "cleat")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	c := &Cache{Dir: dir, Limit: defaultLimit}
	if text := os.Getenv("CLEAT_CACHE_MIB"); text != "" {
		n, err := strconv.ParseUint(text, 10, 32)
		if err != nil {
			return nil, errs.Errorf("CLEAT_CACHE_MIB is %q, which is not a number of mebibytes", text)
		}
		c.Limit = int64(n) << 20
	}
	return c, nil
}

// NotesDir returns the folder for what is known about loading each driver.
func (c *Cache) NotesDir() string { return filepath.Join(c.Dir, "cleat-drivers") }

const suffix = ".cleat"

func (c *Cache) path(k Key) string { return filepath.Join(c.Dir, k.String()+suffix) }

// Get returns an entry, or nil if there is none that is whole.
func (c *Cache) Get(k Key) *Entry {
	e := c.read(c.path(k))
	if e == nil || e.key != k.String() {
		return nil
	}
	_ = os.Chtimes(c.path(k), time.Time{}, time.Now()) // a read-only cache still serves
	return e
}

func (c *Cache) read(path string) *Entry {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > max(c.Limit, defaultLimit) {
		return nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	return decode(data)
}

// Put stores an entry, and evicts those that were used longest ago.
func (c *Cache) Put(k Key, e *Entry) error {
	data, err := e.encode(k)
	if err != nil {
		return err
	}
	if int64(len(data)) > c.Limit {
		return errs.Errorf("an entry of %d bytes is over the cache's limit of %d", len(data), c.Limit)
	}
	// Entries are code that a driver will run, so they are the user's alone.
	if err := os.MkdirAll(c.Dir, 0o700); err != nil {
		return err
	}
	if err := replace.WriteIn(replace.Anywhere{}, c.path(k), data, 0o600); err != nil {
		return err
	}
	return c.trim()
}

// Remove removes an entry, if it can.
func (c *Cache) Remove(k Key) { _ = os.Remove(c.path(k)) }

// ownName matches entries and their temporary files. The folder may hold
// anything else, which is left alone.
func ownName(name string) bool {
	name, hidden := strs.CutPrefix(name, ".")
	key, number, ok := strings.Cut(name, ".cleat")
	return ok && len(key) == 64 && strings.Trim(key, "0123456789abcdef") == "" &&
		hidden == (number != "") && strings.Trim(number, "0123456789") == ""
}

// A file is an entry, or one that is being written.
type file struct {
	name string
	size int64
	used time.Time
}

func temporary(f *file) bool { return f.name[0] == '.' }

// files returns the cache's own files, the most recently used first.
func (c *Cache) files() ([]*file, error) {
	folder, err := os.Open(c.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer folder.Close()
	all, err := folder.ReadDir(0) // os.ReadDir would link a sort by name
	var files []*file
	for _, f := range all {
		if !f.Type().IsRegular() || !ownName(f.Name()) {
			continue
		}
		if info, err := f.Info(); err == nil { // else another process has removed it
			files = append(files, &file{info.Name(), info.Size(), info.ModTime()})
		}
	}
	slices.SortStableFunc(files, func(a, b *file) int { return b.used.Compare(a.used) })
	return files, err
}

func (c *Cache) remove(f *file) error {
	if err := os.Remove(filepath.Join(c.Dir, f.name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (c *Cache) trim() error {
	files, err := c.files()
	var total int64
	for i, f := range files {
		abandoned := temporary(f) && time.Since(f.used) > abandonedAfter
		if !abandoned {
			total += f.size
		}
		if abandoned || total > c.Limit || i >= maxEntries {
			err = errs.First(err, c.remove(f))
		}
	}
	return err
}

// An Item describes a stored entry. A damaged one has an empty Label.
type Item struct {
	Label
	Key  string
	Size int64
	Used time.Time
}

// List describes the entries, the most recently used first.
func (c *Cache) List() ([]Item, error) {
	files, err := c.files()
	var items []Item
	for _, f := range lists.DeleteFunc(files, temporary) {
		item := Item{Key: f.name[:len(f.name)-len(suffix)], Size: f.size, Used: f.used}
		if e := c.read(filepath.Join(c.Dir, f.name)); e != nil && e.key == item.Key {
			item.Label = e.Label
		}
		items = append(items, item)
	}
	return items, err
}

// Clear removes every entry, and returns their number and the bytes freed.
func (c *Cache) Clear() (entries int, bytes int64, err error) {
	files, err := c.files()
	err = errs.First(err, os.RemoveAll(c.NotesDir()))
	for _, f := range files {
		if failure := c.remove(f); failure != nil {
			err = errs.First(err, failure)
			continue
		}
		if bytes += f.size; !temporary(f) {
			entries++
		}
	}
	return entries, bytes, err
}
