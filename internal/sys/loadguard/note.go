package loadguard

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/cleat-go/cleat/internal/store/cache"
)

// A state is what the last process to load a library left in its note.
type state string

const (
	unknown state = ""
	loading state = "loading"
	loaded  state = "loaded"
	// A process that is killed leaves the same note as one that crashes. So a
	// library that has loaded before gets a second chance.
	reloading state = "reloading"
	crashed   state = "crashed"
	hung      state = "hung"
)

// A hang may pass, as when a GPU is being reset, so it counts only this long.
const hangCounts = time.Minute

var cacheDir atomic.Pointer[string]

// UseCache keeps the notes in that cache, which is named as for [cache.Open].
func UseCache(dir string) { cacheDir.Store(&dir) }

// A note is the file about one library. The zero note is kept nowhere.
type note struct {
	path    string
	version string // of the library; a note about another does not count
	lock    *flock.Flock
}

func openNote(library string) *note {
	var dir string
	if chosen := cacheDir.Load(); chosen != nil {
		dir = *chosen
	}
	c, _ := cache.Open(dir) // opening a device says what is wrong with it
	if c == nil || os.MkdirAll(c.NotesDir(), 0o700) != nil {
		return &note{}
	}
	n := &note{path: filepath.Join(c.NotesDir(), cache.NewKey(library).String()), version: versionOf(library)}
	// Whoever holds the lock is alive and loading, and the note is theirs to write.
	lock := flock.New(n.path + ".lock")
	if held, _ := lock.TryLock(); held {
		n.lock = lock
	}
	return n
}

func (n *note) close() {
	if n.lock != nil {
		_ = n.lock.Close() // the end of the process unlocks it too
	}
}

// versionOf returns a text that changes when a library does. For a bare name it
// covers the places from which the system finds one.
func versionOf(library string) string {
	paths := []string{library}
	if filepath.Base(library) == library {
		paths = []string{"/etc/ld.so.cache", filepath.Join(os.Getenv("SystemRoot"), "System32", library)}
		for _, dir := range filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")) {
			paths = append(paths, filepath.Join(dir, library))
		}
	}
	version := "1" // of the note's format
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			version += fmt.Sprint(" ", info.Size(), "@", info.ModTime().UnixNano())
		}
	}
	return version
}

// begin notes that loading starts, or says why it must not.
func (n *note) begin() error {
	text, _ := os.ReadFile(n.path) // without a note, nothing is known
	last := unknown
	if rest, ok := strings.CutPrefix(string(text), n.version+": "); ok {
		last = state(rest)
	}
	switch info, _ := os.Stat(n.path); {
	case last == crashed, last == loading && n.lock != nil:
		n.write(crashed)
		return ErrCrashed
	case last == hung && info != nil && time.Since(info.ModTime()) < hangCounts:
		return errHung()
	case last == loaded:
		n.write(reloading)
	default:
		n.write(loading)
	}
	return nil
}

func (n *note) write(s state) {
	if n.lock != nil {
		_ = os.WriteFile(n.path, []byte(n.version+": "+string(s)), 0o600) // a note that is cut short says nothing
	}
}
