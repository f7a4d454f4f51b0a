package loadguard

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/cleat-go/cleat/internal/store/cache"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// A state is what the last process to load a library left in its note.
type state string

// A process that is killed, if only by Ctrl-C, leaves the same note as one that
// crashes. So every library gets a last chance before it counts as crashed: at once
// if it has loaded before, and otherwise after a while as a suspect.
//
//	unknown → loading → suspect → lastChance → crashed
//	loaded → reloading → lastChance → crashed
const (
	unknown    state = ""
	loading    state = "loading"
	loaded     state = "loaded"
	reloading  state = "reloading"
	suspect    state = "suspect"
	lastChance state = "last chance"
	crashed    state = "crashed"
)

// hung is the state after a hang. It does not bind a process with other patience.
func hung() state { return state("hung for " + Patience().String()) }

const (
	hangCounts      = time.Minute // a hang may pass, as when a GPU is being reset
	suspicionCounts = time.Hour
)

var cacheDir atomic.Pointer[string]

// UseCache keeps the notes in that cache, which is named as for [cache.Open].
func UseCache(dir string) { cacheDir.Store(&dir) }

// A note is the file about one library. The zero note is kept nowhere.
type note struct {
	_ [0]func() // so no equality function is linked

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
	name := cache.Key(sha256.Sum256([]byte(library))) // the same in every program
	n := &note{path: filepath.Join(c.NotesDir(), name.String()), version: versionOf(library)}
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
			lists.Push(&paths, filepath.Join(dir, library))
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
	if rest, ok := strs.CutPrefix(string(text), n.version+": "); ok {
		last = state(rest)
	}
	var age time.Duration
	if info, err := os.Stat(n.path); err == nil {
		age = time.Since(info.ModTime())
	}
	abandoned := n.lock != nil // or else the note's writer may be alive, and loading
	switch {
	case last == crashed, last == lastChance && abandoned:
		n.write(crashed)
		return ErrCrashed
	case last == loading && abandoned:
		n.write(suspect)
		return ErrCrashed
	case last == suspect && age < suspicionCounts:
		return ErrCrashed
	case last == hung() && age < hangCounts:
		return errHung()
	case last == suspect, last == reloading:
		n.write(lastChance)
	case last == loaded:
		n.write(reloading)
	default:
		n.write(loading)
	}
	return nil
}

//go:noinline
func (n *note) write(s state) {
	if n.lock != nil {
		_ = os.WriteFile(n.path, []byte(n.version+": "+string(s)), 0o600) // a note that is cut short says nothing
	}
}

// Adopt copies the notes of one cache to another. It is for a caller that has
// watched the processes which left them, so a suspect has surely crashed.
func Adopt(from, to *cache.Cache) error {
	files, err := os.ReadDir(from.NotesDir())
	err = errs.First(err, os.MkdirAll(to.NotesDir(), 0o700))
	for _, f := range files {
		text, failure := os.ReadFile(filepath.Join(from.NotesDir(), f.Name()))
		if len(text) > 0 { // else it is a lock
			text = bytes.Replace(text, []byte(suspect), []byte(crashed), 1)
			failure = os.WriteFile(filepath.Join(to.NotesDir(), f.Name()), text, 0o600)
		}
		err = errs.First(err, failure)
	}
	return err
}
